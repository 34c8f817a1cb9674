"""What anyone who holds the tablet may see, besides the pad."""

from collections.abc import Sequence
from typing import Any

from kivy.metrics import dp
from kivy.uix.image import Image
from kivy.uix.widget import Widget

from paraph_capture import pages
from paraph_capture.icon import ICON
from paraph_capture.kiosk import Kiosk
from paraph_capture.link.courier import Delivery, Status
from paraph_capture.pens.events import PenEvent
from paraph_capture.screens import theme
from paraph_capture.screens.screen import FormScreen, Screen
from paraph_capture.screens.widgets import Card, Paragraphs, Row, Text, TickBox
from paraph_capture.wording import Phrase

LINK_STATUS = {
    Status.UNPAIRED: ("Not paired with a desk", theme.QUIET),
    Status.OFFLINE: ("Looking for the desk…", theme.QUIET),
    Status.CONNECTED: ("Connected to the desk", theme.GOOD),
    Status.REVOKED: ("The desk has revoked this tablet", theme.DANGER),
    Status.WRONG_CERTIFICATE: ("The desk’s certificate is not the paired one", theme.DANGER),
}
DELIVERY = {
    Delivery.WAITING: ("Thank you", "Your signature is saved, and on its way to the desk."),
    Delivery.DELIVERED: ("Thank you", "Your signature has reached the desk."),
    Delivery.REFUSED: ("Not delivered", "The desk had closed this request, so your signature was deleted."),
}


class Announcement(Screen):
    """A few words in the middle of the screen."""

    def __init__(self, kiosk: Kiosk, title: str, text: str, *footer: Any) -> None:
        super().__init__(kiosk)
        self.title = Text(title, 32, bold=True, halign="center")
        self.words = Text(text, 18, theme.QUIET, halign="center")
        emblem = Image(source=str(ICON), size_hint_y=None, height=dp(84), mipmap=True, fit_mode="contain")
        gap = Widget(size_hint_y=None, height=dp(4))
        for part in (Widget(), emblem, gap, self.title, self.words, Widget(), Row(*footer)):
            self.add_widget(part)


class HomeScreen(Announcement):
    def __init__(self, kiosk: Kiosk, page: pages.Home) -> None:
        self._status = Text(points=14, padding=(dp(12), 0))
        operator = self.button("Operator", kiosk.ask_for_pin, "quiet")
        words = "When it is time to sign, the pad will appear here."
        super().__init__(kiosk, "Welcome", words, self._status, operator)

    def update(self, events: Sequence[PenEvent]) -> None:
        self._status.text, self._status.color = LINK_STATUS[self.kiosk.courier.status]


class NoticeScreen(Announcement):
    def __init__(self, kiosk: Kiosk, page: pages.Notice) -> None:
        super().__init__(kiosk, page.title, page.text, Widget(), self.button(page.close, kiosk.go_home, "quiet"))


class SendingScreen(NoticeScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Sending) -> None:
        super().__init__(kiosk, pages.Notice(*DELIVERY[Delivery.WAITING]))
        self._request_id = page.request_id

    def update(self, events: Sequence[PenEvent]) -> None:
        self.title.text, self.words.text = DELIVERY[self.kiosk.courier.delivery(self._request_id)]


class ConsentScreen(FormScreen):
    def __init__(self, kiosk: Kiosk, page: pages.Consent) -> None:
        plan = page.plan
        self.wording = wording = plan.wording
        super().__init__(kiosk, wording(Phrase.BEFORE_YOU_SIGN), back=None)
        imitation = TickBox(wording(Phrase.IMITATION_CONSENT))
        self.body.add(
            Text(wording(Phrase.YOUR_CODE, code=plan.signer, count=plan.count), 16, theme.QUIET),
            Card(Paragraphs(plan.consent, 16)),
        )
        if not plan.forger:
            self.body.add(imitation)
        self.offer(Phrase.DECLINE, kiosk.stop_signing)
        self.offer(Phrase.AGREE, lambda: kiosk.agree(may_be_imitated=imitation.checked), "primary")
