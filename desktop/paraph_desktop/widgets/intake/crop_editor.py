"""The dialog in which the clerk checks what is taken from a page."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from paraph.pages.finding import MOST_ON_CARD
from paraph_desktop.look.theme import GAP, TIGHT, WIDE
from paraph_desktop.models.intake.cropping import Cropping, Piece
from paraph_desktop.models.shift import Tone
from paraph_desktop.widgets.dialogs import Dialog
from paraph_desktop.widgets.intake.page_view import HELP, PageView
from paraph_desktop.widgets.intake.rubber import Rubbable
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.parts import (
    Choice,
    button,
    column,
    empty,
    field,
    follow,
    grid,
    label,
    panel,
    row,
    scrolling,
)
from paraph_desktop.widgets.status import Note, Working

SIDE_WIDTH = 400
TICKS_ACROSS = 6


class Ticks(QWidget):
    """A box for each signature of a card, numbered as on the page."""

    def __init__(self, cropping: Cropping) -> None:
        super().__init__()
        self._cropping, self._grid = cropping, grid(GAP)
        self._boxes: dict[Piece, QCheckBox] = {}
        self.setLayout(column(label("Ticked signatures are used", "caption"), self._grid, gap=TIGHT))
        follow(self, self._show, cropping)

    def _show(self) -> None:
        pieces = self._cropping.pieces
        if pieces != list(self._boxes):
            empty(self._grid)
            self._boxes = {piece: QCheckBox(str(number)) for number, piece in enumerate(pieces, 1)}
            for place, (piece, box) in enumerate(self._boxes.items()):
                box.setAccessibleName(f"Signature {place + 1}")
                box.clicked.connect(partial(self._tick, piece))
                self._grid.addWidget(box, *divmod(place, TICKS_ACROSS))
        for piece, box in self._boxes.items():
            box.setChecked(piece.is_ticked)
        self.setVisible(self._cropping.several and len(pieces) > 1)

    def _tick(self, piece: Piece) -> None:
        self._cropping.tick(piece, not piece.is_ticked)


class CropEditor(Dialog):
    def __init__(self, parent: QWidget, cropping: Cropping) -> None:
        super().__init__(parent, "Mark the signatures" if cropping.several else "Mark the signature")
        self.cropping, self.page = cropping, PageView(cropping)
        self._scanned, self._lifted = Paper("As scanned"), Rubbable("What will be used. Drag to rub out", cropping.rub)
        self._note = Note()
        self._pieces = Choice("Found on the page", chosen=cropping.choose)
        self._pages = Choice("Page", [(f"Page {n + 1}", n) for n in range(len(cropping.pages))], cropping.turn_to)
        self._finds, pages = panel(field(self._pieces)), panel(field(self._pages))
        self._use = button("Use this signature", self.accept, "tick", "primary")
        self._undo = button("Undo my changes", cropping.undo, keys="Ctrl+Z")
        for paper in (self._scanned, self._lifted):
            paper.setMinimumHeight(130)
        choices = panel(column(Ticks(cropping), row(self._finds, pages)))
        shelf = scrolling(column((self._scanned, 1), (self._lifted, 1), self._note, choices))
        shelf.setFixedWidth(SIDE_WIDTH)
        zoom = button("Zoom in or out", self.page.toggle_zoom, "search", keys="Z")
        quarter, working = button("Quarter turn", self._turn, "again"), Working(cropping.finding, may_cancel=False)
        self.lay_out(
            (row((column((self.page, 1), label(HELP, "small", wrap=True)), 1), shelf, gap=WIDE), 1),
            buttons=[zoom, quarter, self._undo, working, None, button("Cancel", self.reject), self._use],
            default=self._use,
        )
        pages.setVisible(len(cropping.pages) > 1)
        follow(self, self._show, cropping)
        self.finished.connect(lambda result: cropping.end(use=bool(result)))
        self.resize(parent.window().size() * 0.92)
        self.open()
        self.page.setFocus()

    def _turn(self) -> None:
        if frame := self.cropping.frame:
            self.cropping.place(replace(frame, width=frame.height, height=frame.width, angle=frame.angle + 90))

    def _show(self) -> None:
        cropping, piece = self.cropping, self.cropping.current
        crop = piece.crop if piece else None
        self._scanned.display((piece.unrubbed or crop.scan).pixels if piece and crop else None)
        self._lifted.display(crop.lifted if crop else None)
        use = f"Use these {len(cropping.chosen)} signatures" if len(cropping.chosen) > 1 else "Use this signature"
        self._use.setText(f" {use}")
        self._use.setAccessibleName(use)
        self._use.setEnabled(cropping.is_ready)
        self._undo.setEnabled(bool(piece and piece.is_changed))
        self._pages.select(cropping.page)
        numbered = enumerate(cropping.pieces, 1)
        self._pieces.offer(
            [(f"Signature {n}" + " (your frame)" * (not one.proposal), one) for n, one in numbered], piece
        )
        self._finds.setVisible(len(cropping.pieces) > 1)
        self._note.say(*self._advice())

    def _advice(self) -> tuple[str, Tone]:
        cropping = self.cropping
        for piece in (cropping.current, *cropping.chosen):
            if piece and piece.crop and piece.crop.problem:
                if not cropping.several or len(cropping.pieces) == 1:
                    return f"{piece.crop.problem} Move the frame, or draw another.", Tone.BAD
                return (
                    f"{cropping.pieces.index(piece) + 1}: {piece.crop.problem} Move the frame, or untick it.",
                    Tone.BAD,
                )
        if cropping.views and not cropping.frame:
            return "No signature was found here. Drag a frame around it.", Tone.WARNING
        if len(cropping.chosen) > MOST_ON_CARD:
            return f"Up to {MOST_ON_CARD} signatures can be taken at a time. Untick some.", Tone.WARNING
        if not cropping.several and sum(bool(piece.proposal) for piece in cropping.pieces) > 1:
            return "There may be several signatures. Check that this is the one.", Tone.PLAIN
        return "", Tone.PLAIN
