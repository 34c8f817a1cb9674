"""Pairing with a desk, and leaving it."""

from collections.abc import Sequence
from functools import partial

from paraph_capture import pages
from paraph_capture.kiosk import Kiosk
from paraph_capture.link.client import Credentials
from paraph_capture.pens.events import PenEvent
from paraph_capture.screens import theme
from paraph_capture.screens.customer import LINK_STATUS
from paraph_capture.screens.screen import FormScreen
from paraph_capture.screens.widgets import Action, Card, Field, Text


class DeskLinkScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.DeskLink) -> None:
        super().__init__(kiosk, "Desk link")
        self._status, self._backlog = Text(bold=True), Text(points=15, color=theme.QUIET)
        if credentials := kiosk.courier.credentials:
            self._show_desk(credentials)
        else:
            self._show_form()

    def update(self, events: Sequence[PenEvent]) -> None:
        courier = self.kiosk.courier
        self._status.text, self._status.color = LINK_STATUS[courier.status]
        self._backlog.text = f"Signatures waiting for the desk: {courier.undelivered}"
        super().update(events)

    def _show_form(self) -> None:
        address = Field("Desk’s address", "192.168.1.20:8743")
        code = Field("Pairing code", "XXXX-XXXX-XXXX")
        name = Field("This tablet’s name", text="Tablet")
        advice = Text("At the desk, begin pairing a tablet. Then type what it shows.", 16, theme.QUIET)
        self.body.add(advice, address, code, name)

        def pair() -> None:
            self._call_desk(partial(self.kiosk.courier.pair, address.value, code.value, name.value))

        address.input.bind(on_text_validate=lambda _: setattr(code.input, "focus", True))
        for field in (code, name):
            field.input.bind(on_text_validate=lambda _: pair())
        for field in (address, code, name):
            field.input.bind(text=lambda *_: None if self.is_busy else self.say(""))
        self.offer("Pair", pair, "primary")

    def _show_desk(self, credentials: Credentials) -> None:
        courier = self.kiosk.courier
        address = Field("Desk’s address", text=credentials.address)
        self.body.add(Card(self._status, self._backlog, spacing=4), address)
        unpairing = pages.Confirm(
            "Unpair from the desk?",
            "Any signature that is still waiting for the desk will be deleted. Revoke this tablet at the desk too.",
            "Unpair",
            courier.forget_desk,
            then=pages.DeskLink(),
        )
        self.offer("Unpair", partial(self.kiosk.open, unpairing))
        self.offer("Save address", lambda: self._call_desk(partial(courier.move, address.value)))

    def _call_desk(self, call: Action) -> None:
        self.in_background("Calling the desk…", call, lambda _: self.kiosk.open(pages.DeskLink()))
