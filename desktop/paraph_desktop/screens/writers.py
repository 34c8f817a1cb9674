"""Writers: a writer's specimens, state and history."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from paraph.errors import ParaphError
from paraph.rules.specimen_counts import are_full_set
from paraph.rules.text import folded
from paraph.signatures import Signature
from paraph.vault import WANTED_SPECIMENS, Specimen, Verification, Writer
from paraph_desktop.look.theme import GAP, WIDE
from paraph_desktop.models.wording import (
    KINDS,
    TONES,
    display_name,
    last_word,
    local_time,
    number_and_accounts,
    specimen_summary,
)
from paraph_desktop.models.workspace import Place, Workspace
from paraph_desktop.screens.frame import Header, lay_out
from paraph_desktop.screens.plots import offer_plots
from paraph_desktop.widgets.dialogs import Form, choose_target
from paraph_desktop.widgets.paper import Paper, Viewer
from paraph_desktop.widgets.parts import (
    Line,
    button,
    card,
    column,
    empty,
    entry,
    follow,
    grid,
    label,
    menu_button,
    row,
    scrolling,
    shortcut,
)
from paraph_desktop.widgets.status import Blank
from paraph_desktop.widgets.table import Column, RecordTable
from paraph_desktop.widgets.writer_list import NAME, WriterList

ACROSS, ROW_HEIGHT = 5, 150


class WritersScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._profile, self._shift = workspace, workspace.profile, workspace.shift
        self._list = WriterList(
            workspace.search, [NAME.bare, Column("", lambda writer: writer.number, 90)], workspace.preparing
        )
        self._list.setFixedWidth(340)
        self._list.table.selected.connect(self._profile.show)
        self._list.table.opened.connect(self._profile.show)
        self.setFocusProxy(self._list)
        shortcut(self, "Ctrl+F", self._list.setFocus)

        self._name, self._number_and_accounts = Line(look="heading"), Line(look="quiet")
        self._state = label(look="small", wrap=True)
        changes = {
            "Add specimens": lambda: workspace.add_specimens(self._writer),
            "Edit name and accounts…": self._edit,
            "Export their data…": self._export,
            "Erase…": self._erase,
        }
        manage = [menu_button("Manage", "more", changes)] if self._shift.is_supervisor else []
        verify = button("Verify", lambda: workspace.verify(self._writer), "verify", "primary")
        self._grid = grid(GAP)
        self._shelf = scrolling(self._grid)
        self._tiled: object = None
        self._history: RecordTable[Verification] = RecordTable(
            "History",
            [
                Column("When", lambda record: local_time(record.time), 160),
                Column("Outcome", last_word, tone=lambda record: TONES[record.outcome]),
                Column("Reference", lambda record: record.reference, 120),
                Column("Purpose", _purpose),
            ],
            Blank("audit", "No history yet", "Each check of this writer’s signature will be listed here."),
        )
        self._history.opened.connect(lambda record: workspace.examine(record.id))
        self._details = card(
            row((column(self._name, self._number_and_accounts, gap=2), 1), *manage, verify),
            self._state,
            (self._shelf, 2),
            (self._history, 1),
        )
        self._nobody = Blank("search", "Choose a writer", "Their specimens and history appear here.", look="card")
        self._pages = QStackedWidget()
        self._pages.addWidget(self._nobody)
        self._pages.addWidget(self._details)
        enrol = button("Enrol a writer", lambda: workspace.go(Place.ENROL), "enrol")
        header = Header("Writers", "Everyone whose signature is enrolled", enrol)
        lay_out(self, header, (row(self._list, (self._pages, 1), gap=WIDE), 1))
        follow(self, self._show, self._profile)

    @property
    def _writer(self) -> Writer:
        assert self._profile.writer
        return self._profile.writer

    def _show(self) -> None:
        profile, writer = self._profile, self._profile.writer
        self._pages.setCurrentWidget(self._details if writer else self._nobody)
        self._history.fill(profile.history)
        if writer:
            self._name.setText(display_name(writer))
            self._number_and_accounts.setText(number_and_accounts(writer))
            self._state.setText(_state(writer))
        if self._tiled is not profile.specimens:
            self._tiled = profile.specimens
            empty(self._grid)
            self._shelf.setMaximumHeight(ROW_HEIGHT * (1 + (len(profile.specimens) > ACROSS)))
            for place, (specimen, signature) in enumerate(sorted(profile.specimens, key=lambda pair: pair[0].kind)):
                paper = Paper(KINDS[specimen.kind].capitalize(), signature)
                paper.setAccessibleName(f"Specimen {place + 1}")
                paper.setMinimumSize(60, 96)
                paper.make_pressable()
                paper.pressed.connect(partial(self._view, specimen, signature))
                self._grid.addWidget(paper, *divmod(place, ACROSS))

    def _view(self, specimen: Specimen, signature: Signature) -> None:
        def retire() -> None:
            viewer.accept()
            Form(
                self,
                self._shift,
                "Retire this specimen?",
                "Signatures will no longer be compared with it. It is kept for earlier verdicts.",
                verb="Retire the specimen",
                work=partial(self._shift.vault.specimens.retire, self._writer.number, specimen.id),
                done=lambda _: self._shift.recorded.emit(),
                is_grave=True,
            )

        actions = [button("Retire…", retire, look="danger")] if self._shift.is_supervisor else []
        remark = f"{specimen.name}, added {local_time(specimen.added)}"
        viewer = Viewer(self, f"A specimen of {display_name(self._writer)}", remark, signature, actions=actions)
        named = {
            one.id: (f"{display_name(self._writer)}, specimen {one.id}", its) for one, its in self._profile.specimens
        }
        offer_plots(viewer, self._workspace, named.pop(specimen.id), [*named.values()][::-1])

    def _edit(self) -> None:
        writer, writers = self._writer, self._shift.vault.writers
        Form(
            self,
            self._shift,
            "Edit name and accounts",
            fields=[entry("Full name", text=writer.name), entry("Accounts", text=", ".join(writer.accounts))],
            verb="Save",
            work=lambda name, accounts: writers.edit(writer.number, name=name, accounts=accounts.split(",")),
            done=lambda _: self._shift.recorded.emit(),
        )

    def _export(self) -> None:
        shift, number = self._shift, self._writer.number

        def export(path: Path) -> None:
            saved = f"Exported to {path.name}. That file is not encrypted."
            shift.tasks.run(lambda: shift.vault.writers.export(number, path), lambda _: shift.confirm(saved))

        choose_target(self, "Export the writer’s data", "writer.zip", export, is_new=True)

    def _erase(self) -> None:
        writer, workspace = self._writer, self._workspace

        def erase(typed: str) -> None:
            if folded(typed) != folded(writer.number):
                raise ParaphError("That is not this writer’s customer number.")
            workspace.shift.vault.writers.erase(writer.number)

        Form(
            self,
            self._shift,
            f"Erase {display_name(writer)}?",
            f"Every specimen and every checked signature is destroyed for good. Type {writer.number} to confirm.",
            fields=[entry("Customer number")],
            verb="Erase for good",
            work=erase,
            done=lambda _: workspace.forget(writer),
            is_grave=True,
        )


def _purpose(record: Verification) -> str:
    return f"Document {record.document}  ·  {record.purpose}" if record.document else record.purpose


def _state(writer: Writer) -> str:
    sentences = [f"Enrolled {local_time(writer.enrolled)}.", f"Specimens: {specimen_summary(writer)}."]
    sentences += [f"Those {KINDS[kind]} are {word}." for kind, word in writer.consistency.items()]
    if not all(are_full_set(len(writer.references(kind))) for kind in writer.kinds):
        sentences.append(f"With {WANTED_SPECIMENS}, verdicts would be surer.")
    return " ".join(sentences)
