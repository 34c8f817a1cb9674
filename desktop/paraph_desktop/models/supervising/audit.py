"""The audit trail, a page at a time."""

from pathlib import Path

from paraph.vault import Action, AuditEntry, AuditFilter, AuditReport
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.view_model import ViewModel

PAGE = 100
ACTION_NAMES = {
    Action.CREATE: "Created the vault",
    Action.SIGN_IN: "Signed in",
    Action.FAILED_SIGN_IN: "Failed to sign in",
    Action.RECOVER: "Used the recovery key",
    Action.ENROL: "Enrolled",
    Action.EDIT_WRITER: "Edited details",
    Action.ADD_SPECIMENS: "Added specimens",
    Action.RETIRE_SPECIMEN: "Retired a specimen",
    Action.VIEW: "Saw signatures",
    Action.VERIFY: "Verified",
    Action.DECIDE: "Decided",
    Action.OVERRIDE: "Overrode",
    Action.IDENTIFY: "Identified",
    Action.EXPORT: "Exported a writer",
    Action.EXPORT_AUDIT: "Exported the trail",
    Action.EXPORT_REPORT: "Exported a report",
    Action.ERASE: "Erased a writer",
    Action.ADD_OPERATOR: "Added an operator",
    Action.REMOVE_OPERATOR: "Removed an operator",
    Action.SET_ROLE: "Changed a role",
    Action.SET_PASSWORD: "Set a password",
    Action.SET_POLICY: "Changed the policy",
    Action.SET_ENGINE: "Changed the engine",
    Action.PAIR_TABLET: "Paired a tablet",
    Action.REVOKE_TABLET: "Revoked a tablet",
    Action.ROTATE_KEY: "Renewed the key",
    Action.BACKUP: "Made a backup",
    Action.RESTORE: "Restored a backup",
    Action.SET_MANDATE: "Changed an account",
    Action.SET_LIMITS: "Changed the limits",
    Action.CLEAR: "Cleared a document",
    Action.DECIDE_DOCUMENT: "Decided a document",
    Action.OVERRIDE_DOCUMENT: "Overrode a document",
    Action.REPLACE_DOCUMENT: "Checked a document again",
    Action.DROP_PAGES: "Dropped old pages",
    Action.BATCH: "Began a batch",
    Action.EXPORT_OUTCOMES: "Exported outcomes",
    Action.EXPORT_MAP: "Exported a map",
    Action.ISSUE_TOKEN: "Issued a token",
    Action.REVOKE_TOKEN: "Revoked a token",
}


class AuditTrail(ViewModel):
    def __init__(self, shift: Shift) -> None:
        self._shift, self._audit = shift, shift.vault.audit
        self.reading, self.checking = Activity(shift.tasks, Lane.RECORDS), Activity(shift.tasks)
        self.where = AuditFilter()
        self.entries: list[AuditEntry] = []
        self.has_more = False
        self.report: AuditReport | None = None

    def filter(self, where: AuditFilter) -> None:
        self.where = where
        self._read([])

    def more(self) -> None:
        if self.has_more and not self.reading.running:
            self._read(self.entries)

    def check(self) -> None:
        def show(report: AuditReport | None) -> None:
            self.report = report
            self.changed.emit()

        show(None)
        self.checking.start("Checking the trail", lambda progress: self._audit.verify(progress=progress), show)

    def export(self, path: Path) -> None:
        where = self.where
        self.checking.start(
            "Exporting",
            lambda _: self._audit.export(path, where),
            lambda count: self._shift.confirm(f"Exported {count:,} of the trail’s entries to {path.name}."),
        )

    def _read(self, entries: list[AuditEntry]) -> None:
        where, before = self.where, entries[-1].number if entries else None

        def show(page: list[AuditEntry]) -> None:
            entries.extend(page)
            self.entries, self.has_more = entries, len(page) == PAGE
            self.changed.emit()

        self.reading.start("Reading", lambda _: self._audit.entries(where, PAGE, before), show)
