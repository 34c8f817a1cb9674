"""All that a person looks at to decide on a verification or a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from paraph.progress import Progress, track
from paraph.signatures import Signature
from paraph.vault import Document, DocumentSignature, DocumentView, Evidence, Vault, Verification
from paraph_desktop.models.verifying.comparison import Comparison, compare
from paraph_desktop.models.wording import ERASED_SIGNATORY, OUTCOMES

Checked = Verification | Document


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One signature against one writer's specimens."""

    evidence: Evidence
    comparison: Comparison


@dataclass(frozen=True, eq=False)
class CaseFile:
    """`exhibits` are by the signature's index, and lack one that was compared with nobody.

    A verification has one exhibit and no `view`. `names` are those of a document's signatories, by customer number.
    """

    record: Checked
    exhibits: Mapping[int, Exhibit]
    view: DocumentView | None = None
    names: Mapping[str, str] = field(default_factory=dict)

    @property
    def signatures(self) -> tuple[DocumentSignature, ...]:
        return self.view.document.signatures if self.view else ()

    @property
    def pages(self) -> tuple[Signature, ...]:
        return self.view.pages if self.view else ()

    def name(self, number: str) -> str:
        return self.names.get(number) or number or ERASED_SIGNATORY

    def label(self, index: int) -> str:
        """A signature's number, whose it is, and its verdict."""
        signature = self.signatures[index]
        whose = self.name(signature.writer) if signature.writer else "Unknown"
        return f"{index + 1} · {whose} · {OUTCOMES[signature.verdict]}"


def gather(vault: Vault, record: Checked, progress: Progress) -> CaseFile:
    """This goes into the audit trail."""
    if isinstance(record, Verification):
        exhibit = _exhibit(vault, record.id)
        return CaseFile(exhibit.evidence.verification, {0: exhibit})
    view = vault.documents.view(record.id)
    numbered = track(list(enumerate(view.document.signatures)), "Comparing", progress)
    exhibits = {index: _exhibit(vault, one.verification) for index, one in numbered if one.verification}
    signatories = view.mandate.signatories if view.mandate else ()
    numbers = [view.document.particulars.writer, *(one.writer for one in signatories)]
    return CaseFile(view.document, exhibits, view, vault.writers.names(filter(None, numbers)))


def _exhibit(vault: Vault, verification: int) -> Exhibit:
    evidence = vault.verifications.evidence(verification)
    return Exhibit(evidence, compare(evidence))
