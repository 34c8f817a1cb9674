"""A document's pages beside the list of its signatures, and what its account asks for."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QStackedWidget

from paraph.vault import DocumentView
from paraph.verdicts.reasons import Code
from paraph.verdicts.wording import in_words
from paraph_desktop.look.theme import GAP, TIGHT, WIDE
from paraph_desktop.models.shift import Tone
from paraph_desktop.models.verifying.case import Case
from paraph_desktop.models.verifying.exhibits import CaseFile
from paraph_desktop.models.wording import TONES, display_name
from paraph_desktop.widgets.clearing.sheet import FramedPage
from paraph_desktop.widgets.parts import Choice, button, column, follow, label, panel, row, rule, shortcut
from paraph_desktop.widgets.status import Blank, Note
from paraph_desktop.widgets.table import Column, RecordTable

LIST_WIDTH, LIST_HEIGHT = 270, 150  # beside the page, and under it


class PagesView(QFrame):
    """The page follows the chosen signature. `is_enlarged` asks for the room of the evidence too."""

    resized = Signal()

    def __init__(self, case: Case, *, has_keys: bool) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._case, self.sheet, self.is_enlarged = case, FramedPage(case), False
        self._shown: tuple[CaseFile | None, int] = (None, -1)
        self._absent, self._stage = Blank("audit", "", ""), QStackedWidget()
        self._stage.addWidget(self.sheet)
        self._stage.addWidget(self._absent)
        self._signatures: RecordTable[tuple[int, str, Tone]] = RecordTable(
            "Signatures", [Column("", lambda one: one[1], tone=lambda one: one[2])], Blank("pen", "", "")
        )
        self._signatures.selected.connect(lambda one: case.choose(one[0]))
        self._pages = Choice("Page", chosen=self.sheet.turn_to)
        self._pages.setMinimumContentsLength(7)
        self._enlarge = button("Enlarge", self._toggle, "search", "flat", key="P" * has_keys)
        self._caption = self._enlarge.text()
        self._next = button("Next signature", lambda: case.choose(case.chosen + 1), look="flat", key="T" * has_keys)
        self._heading = label("Signatures", "caption")
        side = column(
            row(self._heading, None, self._next), (self._signatures, 1), row(self._pages, None, self._enlarge), gap=0
        )
        self._side = panel(side)
        self._layout = row((self._stage, 1), self._side, gap=12, margin=GAP)
        self.setLayout(self._layout)
        for keys, step in (("PgDown", 1), ("PgUp", -1)):
            shortcut(self, keys, lambda step=step: self._turn(self.sheet.page + step))  # type: ignore[misc]
        follow(self, self._show, case)

    def spread(self, is_alone: bool) -> None:
        """Without the evidence under it, the page takes the whole width."""
        self._layout.setDirection(QBoxLayout.Direction.TopToBottom if is_alone else QBoxLayout.Direction.LeftToRight)
        self._enlarge.setText(self._caption.replace("Enlarge", "Compare") if is_alone else self._caption)
        self._side.setMinimumWidth(LIST_WIDTH)
        self._side.setMaximumSize(
            *((self.maximumWidth(), LIST_HEIGHT) if is_alone else (LIST_WIDTH, self.maximumHeight()))
        )

    def _toggle(self) -> None:
        self.is_enlarged = not self.is_enlarged
        self.resized.emit()

    def _turn(self, page: int) -> None:
        if self._case.file and 0 < page <= len(self._case.file.pages):
            self._pages.select(page)
            self.sheet.turn_to(page)

    def _show(self) -> None:
        file, chosen = self._case.file, self._case.chosen
        if self._shown == (file, chosen):
            return
        self._shown, self.is_enlarged = (file, chosen), self.is_enlarged and self._shown[0] is file
        signatures, count = file.signatures if file else (), len(file.pages) if file else 0
        self._signatures.fill([(n, file.label(n), TONES[s.verdict]) for n, s in enumerate(signatures)] if file else [])
        self._signatures.mark(lambda one: one[0] == chosen)
        self._signatures.setVisible(bool(signatures))
        self._heading.setVisible(bool(signatures))
        page = signatures[chosen].page if signatures else 1
        self._pages.offer([(f"Page {n} of {count}", n) for n in range(1, count + 1)], page)
        self._pages.setVisible(count > 1)
        self._next.setVisible(len(signatures) > 1)
        self._enlarge.setVisible(bool(count and file and chosen in file.exhibits))
        self.sheet.turn_to(page)
        self._absent.say("No page to show", "Its file is missing, cannot be read, or is no longer kept.")
        self._stage.setCurrentWidget(self._absent if file and not count else self.sheet)


class MandateTerms(QFrame):
    """The mandate that a document was judged under."""

    def __init__(self) -> None:
        super().__init__()
        self._version, self._words = label(look="caption"), label(look="small", wrap=True)
        self.setLayout(column(self._version, self._words, gap=2))

    def display(self, view: DocumentView | None) -> None:
        self.setVisible(bool(view and view.mandate))
        if view and view.mandate:
            self._version.setText(f"Mandate, version {view.document.mandate}")
            self._words.setText("\n".join(view.mandate.in_words))


class FindingsView(QFrame):
    """Why a document's verdict is what it is, and whose specimens are on show."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case, self._reasons, self._instructions = case, label(wrap=True), Note()
        self._chosen = label(look="caption", wrap=True)
        self._next = panel(column(rule(), self._chosen, gap=12))
        self.setLayout(column(self._instructions, self._reasons, self._next, gap=WIDE - TIGHT))
        follow(self, self._show, case)

    def _show(self) -> None:
        case = self._case
        mandate = case.file.view.mandate if case.file and case.file.view else None
        if not (document := case.document):
            return
        instructions = [in_words(one) for one in document.findings if one.code is Code.INSTRUCTIONS]
        below = case.evidence.verification.verdict.reasons if case.evidence else ()
        findings = (in_words(one) for one in document.findings if one.code is not Code.INSTRUCTIONS)
        self._reasons.setText("\n".join(words for words in findings if words not in below))
        if mandate and mandate.instructions:  # an unreadable document's findings lack them
            instructions = instructions or [mandate.instructions]
        self._instructions.say(" ".join(instructions))
        self._next.setVisible(case.writer is not None)
        if case.writer and case.file:
            nearest = "" if case.file.signatures[case.chosen].writer else ", the most alike"
            self._chosen.setText(f"Signature {case.chosen + 1} against {display_name(case.writer)}{nearest}")
