"""The desk's end of the tablet link, for one shift."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

import msgspec
from psygnal import Signal

from paraph.errors import FileError, ParaphError
from paraph.link import Desk, Invitation, SignatureRequest, StoredItem, Tablet, link_folder
from paraph.vault import SignatureFile
from paraph_desktop.models.intake.intake import Arrival
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.view_model import ViewModel


class Use(StrEnum):
    ENROL = "enrol"
    VERIFY = "verify"
    DOCUMENT = "document"


@dataclass(frozen=True)
class Errand:
    """What a signature is asked for. It travels with the request as JSON, so it outlives a restart.

    One for a document has an `account` and an `amount` as they were typed, and no `writer`.
    """

    use: Use
    writer: str
    purpose: str
    reference: str = ""
    step: int = 1
    steps: int = 1
    account: str = ""
    amount: str = ""


@dataclass(frozen=True)
class TabletSignature:
    errand: Errand
    arrival: Arrival


class Tablets(ViewModel):
    """`arrived` gives the answer to the open `request`. Any other signature is `late`, and waits for the clerk."""

    arrived = Signal(TabletSignature)

    def __init__(self, shift: Shift, folder: Path | None = None) -> None:
        self._shift, self._folder = shift, folder or link_folder(shift.vault.name)
        self._desk: Desk | None = None
        self.addresses: tuple[str, ...] = ()
        self.paired: list[Tablet] = []
        self.invitation: Invitation | None = None
        self.request: SignatureRequest | None = None
        self.errand: Errand | None = None
        self._waiting: list[TabletSignature] = []
        self._released: set[str] = set()
        self._audited: set[str] = set()
        self._switch(shift.preferences.now.listen)

    @property
    def chosen(self) -> Tablet | None:
        """The tablet at this counter."""
        wanted = self._shift.preferences.now.tablet
        return max(self.paired, key=lambda tablet: (tablet.id == wanted, tablet.paired_at), default=None)

    @property
    def late(self) -> list[TabletSignature]:
        taken = {*self._released, self.request.id if self.request else ""}
        return [signed for signed in self._waiting if signed.arrival.key not in taken]

    def listen(self, on: bool) -> None:
        self._switch(on)
        self._shift.preferences.set(listen=on)

    def pair(self) -> None:
        self._do(Desk.begin_pairing)

    def cancel_pairing(self) -> None:
        self._do(Desk.cancel_pairing)

    def revoke(self, tablet: Tablet) -> None:
        def revoke(desk: Desk) -> None:
            desk.revoke(tablet.id)
            self._shift.vault.audit.record_tablet(tablet.id, is_paired=False)

        self._do(revoke)

    def ask(self, errand: Errand) -> None:
        if not (tablet := self.chosen) or not self.addresses:
            self._shift.refuse("No tablet is ready. In Settings, under Tablets, turn on listening and pair one.")
            return

        def send() -> SignatureRequest:
            note = msgspec.json.encode(errand).decode()
            return self._opened().request_signature(
                tablet.id, errand.purpose, note=note, writer=errand.writer, step=errand.step, steps=errand.steps
            )

        def sent(request: SignatureRequest) -> None:
            if self.errand is not errand:
                self._do(lambda desk: desk.cancel(request.id))
                return
            self.request = request
            request.signature.add_done_callback(lambda _: self._shift.tasks.post(partial(self._answered, request)))

        self.errand = errand
        self._shift.tasks.run(send, sent, self._give_up)
        self.changed.emit()

    def cancel(self) -> None:
        request, self.request, self.errand = self.request, None, None
        if request:
            self._do(lambda desk: desk.cancel(request.id))
        self.changed.emit()

    def discard(self, signed: TabletSignature) -> None:
        self._shift.tasks.run(signed.arrival.kept)

    def suspend(self) -> None:
        """An open request stays open: its signature waits on the tablet, and comes in as a late one."""
        self.request = self.errand = None
        self._shift.tasks.run(self._stop)

    def _give_up(self, error: Exception) -> None:
        self.cancel()
        self._shift.tasks.failed(error)

    def _stop(self) -> None:
        if self._desk:
            self._desk.stop()
            self._audit_pairings(self._desk.tablets())

    def _audit_pairings(self, paired: list[Tablet]) -> None:
        """A pairing is completed by the tablet, so the desk learns of it by finding a new one."""
        for tablet in paired:
            if tablet.id not in self._audited:
                self._shift.vault.audit.record_tablet(tablet.id, is_paired=True)
                self._audited.add(tablet.id)

    def _answered(self, request: SignatureRequest) -> None:
        errand, future = self.errand, request.signature
        if request is not self.request or not errand:
            return

        def hand_over(signed: TabletSignature) -> None:
            if request is self.request:
                self.request = self.errand = None
                self.arrived.emit(signed)
                self.changed.emit()

        self._shift.tasks.run(lambda: self._decode(request.id, _trace_file(future), errand), hand_over, self._give_up)

    def _decode(self, key: str, data: bytes, errand: Errand) -> TabletSignature:
        file, release = SignatureFile("tablet.txt", data), partial(self._release, key)
        try:
            return TabletSignature(errand, Arrival(file, file.decode(), key=key, kept=release))
        except FileError:
            release()  # it is no trace, and never will be
            raise

    def _release(self, key: str) -> None:
        self._opened().release(key)
        self._released.add(key)

    def _switch(self, on: bool) -> None:
        choices = self._shift.preferences.now
        self._do(lambda desk: desk.start(choices.listen_host, choices.listen_port) if on else desk.stop())

    def _do(self, action: Callable[[Desk], object]) -> None:
        self._shift.tasks.run(lambda: action(self._opened()))
        self._refresh()

    def _opened(self) -> Desk:
        if self._desk is None:
            self._desk = Desk(self._shift.vault.inbox, self._folder, lambda: self._shift.tasks.post(self._refresh))
            self._audited = {tablet.id for tablet in self._desk.tablets()}
        return self._desk

    def _refresh(self) -> None:
        def read() -> tuple[tuple[str, ...], list[Tablet], Invitation | None, list[TabletSignature]]:
            desk = self._opened()
            self._audit_pairings(paired := desk.tablets())
            waiting = [
                self._decode(item.key, item.data, errand) for item in desk.waiting() if (errand := _errand(item))
            ]
            return desk.addresses, paired, desk.invitation, waiting

        def show(state: tuple[tuple[str, ...], list[Tablet], Invitation | None, list[TabletSignature]]) -> None:
            self.addresses, self.paired, self.invitation, self._waiting = state
            self.changed.emit()

        self._shift.tasks.run(read, show)


def _trace_file(future: Future[bytes]) -> bytes:
    if future.cancelled():
        raise ParaphError("The request was cancelled. Ask again if the customer still needs to sign.")
    return future.result()


def _errand(item: StoredItem) -> Errand | None:
    """None for what else lies in the inbox, such as unfinished enrolments."""
    try:
        return msgspec.json.decode(item.note, type=Errand)
    except msgspec.DecodeError:
        return None
