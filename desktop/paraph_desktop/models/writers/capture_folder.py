"""Enrolling the writers of a tablet's capture folder, once or as they appear."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from paraph.errors import ParaphError
from paraph.progress import Progress, track
from paraph.reading.corpora.corpus import CorpusWriter, read_corpus
from paraph.rules.specimen_counts import MOST_SPECIMENS, are_full_set
from paraph.vault import EnrolmentError
from paraph_desktop.models.intake.signature_files import from_corpus
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.tasks import Activity, explain
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine
from paraph_desktop.models.wording import counted
from paraph_desktop.models.writers.lookup import find_writer

Listing = dict[str, tuple[str, ...]]  # each writer's file names


@dataclass(frozen=True)
class Captured:
    writer: str
    tone: Tone
    result: str
    remark: str = ""


class CaptureFolder(ViewModel):
    """A writer's code becomes their customer number. Forgeries are ignored, and enrolled writers are never changed."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self.importing, self._looking = Activity(shift.tasks), Activity(shift.tasks)
        self.imported: dict[str, Captured] = {}
        self.problem = ""
        self._seen: Listing = {}
        self._tried: Listing = {}

    @property
    def watched(self) -> str:
        choices = self._shift.preferences.now
        return choices.watched_folder if choices.watched_for == self._shift.vault.name else ""

    def bring_in(self, path: Path) -> None:
        if self.importing.running:
            self._shift.refuse("An import is still running. Wait for it, or cancel it.")
            return
        self.imported = {}
        self.importing.start("Enrolling", lambda progress: self._enrol(read_corpus(path).writers, progress))
        self.changed.emit()

    def watch(self, folder: Path | None) -> None:
        self._looking.cancel()
        self._seen, self._tried, self.problem = {}, {}, ""
        self._shift.preferences.set(watched_folder=str(folder or ""), watched_for=self._shift.vault.name)
        self.look()
        self.changed.emit()

    def look(self) -> None:
        """A writer is taken once they have a full set of signatures that has not changed since the last look."""
        if (folder := self.watched) and not self._looking.running:
            self._looking.start("Looking", lambda _: read_corpus(folder).writers, self._take_unchanged, self._miss)

    def _take_unchanged(self, writers: Sequence[CorpusWriter]) -> None:
        before, self._seen = self._seen, {w.name: tuple(file.name for file in w.genuine) for w in writers}
        full = (writer for writer in writers if are_full_set(len(writer.genuine)))
        unchanged = [w for w in full if before.get(w.name) == self._seen[w.name] != self._tried.get(w.name)]
        self.problem = ""
        if unchanged:
            tried = {writer.name: self._seen[writer.name] for writer in unchanged}
            self._looking.start("Enrolling", partial(self._enrol, unchanged), lambda _: self._tried.update(tried))
        self.changed.emit()

    def _miss(self, error: Exception) -> None:
        self.problem = explain(error)
        self.changed.emit()

    def _enrol(self, writers: Sequence[CorpusWriter], progress: Progress) -> None:
        import_engine()
        for writer in track(writers, "Enrolling", progress):
            self._shift.tasks.post(partial(self._note, self._enrol_one(writer)))

    def _enrol_one(self, writer: CorpusWriter) -> Captured:
        vault = self._shift.vault
        try:
            if find_writer(vault, writer.name):
                return Captured(writer.name, Tone.PLAIN, "Left alone", "This customer number is enrolled already.")
            files = [from_corpus(file) for file in writer.genuine[-MOST_SPECIMENS:]]
            enrolment = vault.specimens.enrol(writer.name, files)
        except ParaphError as error:
            checks = error.check.specimens if isinstance(error, EnrolmentError) else ()
            problems = [f"{Path(check.name).name}: {check.problem}." for check in checks if check.problem]
            return Captured(writer.name, Tone.BAD, "Not enrolled", " ".join(problems) or str(error))
        remark = " ".join([f"{counted(len(enrolment.writer.specimens), 'specimen')}.", *enrolment.check.warnings])
        return Captured(writer.name, Tone.WARNING if enrolment.check.warnings else Tone.GOOD, "Enrolled", remark)

    def _note(self, imported: Captured) -> None:
        self.imported[imported.writer] = imported
        self.changed.emit()
        if imported.tone in (Tone.GOOD, Tone.WARNING):
            self._shift.recorded.emit()
