# mypy: allow-subclassing-any
"""The Kivy app: once a frame it reads the pen, and shows the screen for the kiosk's page."""

import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kivy.app import App
from kivy.clock import Clock
from kivy.core.window import Keyboard, Window
from kivy.uix.boxlayout import BoxLayout
from kivy.utils import platform

from paraph_capture import pages
from paraph_capture.kiosk import Kiosk
from paraph_capture.pens.choice import open_sources
from paraph_capture.pens.events import PenSource
from paraph_capture.screens import customer, desk_link, keypad, operator, review, settings, signing, theme
from paraph_capture.screens.screen import Screen

SCREENS: dict[type[pages.Page], Callable[[Kiosk, Any], Screen]] = {
    pages.Home: customer.HomeScreen,
    pages.Notice: customer.NoticeScreen,
    pages.Sending: customer.SendingScreen,
    pages.Consent: customer.ConsentScreen,
    pages.Answering: signing.AnsweringScreen,
    pages.Collecting: signing.CollectingScreen,
    pages.PenCheck: signing.PenCheckScreen,
    pages.EnterPin: keypad.KeypadScreen,
    pages.ChoosePin: keypad.KeypadScreen,
    pages.Menu: operator.MenuScreen,
    pages.NewSession: operator.NewSessionScreen,
    pages.NewForgeries: operator.NewForgeriesScreen,
    pages.ReusedCode: operator.ReusedCodeScreen,
    pages.SessionList: review.SessionListScreen,
    pages.SessionDetails: review.SessionDetailsScreen,
    pages.SignatureDetails: review.SignatureScreen,
    pages.StudySettings: settings.StudyScreen,
    pages.PhraseList: settings.PhraseListScreen,
    pages.Rewording: settings.RewordingScreen,
    pages.Confirm: operator.ConfirmScreen,
    pages.DeskLink: desk_link.DeskLinkScreen,
}


class CaptureApp(App):
    title = "Paraph"
    name = "paraph-capture"

    def __init__(self, storage: Path | None) -> None:
        super().__init__()
        self.kiosk = Kiosk(storage or self._private_storage(), _android_exports() if platform == "android" else None)
        self._page: pages.Page | None = None
        self._sources: list[PenSource] = []
        self.screen = Screen(self.kiosk)

    def build(self) -> Any:
        Window.clearcolor = theme.BACKGROUND
        Window.softinput_mode = "below_target"
        Window.bind(on_key_down=self._key_pressed, on_touch_down=lambda *_: self.kiosk.touched())
        Window.bind(on_textinput=lambda *_: self.kiosk.touched())  # an on-screen keyboard sends no keys
        Window.bind(on_minimize=lambda *_: self.on_pause())
        return BoxLayout()

    def on_start(self) -> None:
        self._sources = open_sources(Window, platform)
        self.kiosk.courier.start()
        gc.freeze()  # what Kivy made as it loaded lives for good, and a collection that walks it drops frames
        Clock.schedule_interval(self._frame, 0)

    def on_pause(self) -> bool:
        self.screen.pause()
        self.kiosk.pause()
        return True

    def on_stop(self) -> None:
        while self._sources:
            self._sources.pop().close()
        self.kiosk.courier.stop()

    def open_settings(self, *arguments: object) -> None:
        """Kivy's F1 panel is no place for a customer."""

    def _frame(self, seconds: float) -> None:
        self.screen.update([event for source in self._sources for event in source.drain()])
        self.kiosk.tick()
        if (page := self.kiosk.page) is not self._page:
            Window.release_all_keyboards()
            self._page, self.screen = page, SCREENS[type(page)](self.kiosk, page)
            self.root.clear_widgets()
            self.root.add_widget(self.screen)

    def _key_pressed(self, window: Any, key: int, *details: object) -> bool:
        self.kiosk.touched()
        if key == Keyboard.keycodes["escape"]:  # Android's back key too, which would leave the app
            self.kiosk.go_back()
            return True
        if self.kiosk.page is self._page:
            self.screen.press_key(key)
        return False

    def _private_storage(self) -> Path:
        """Kivy's own choice would roam with a Windows profile, and lie among Linux's settings."""
        if platform == "win":
            return Path(os.environ["LOCALAPPDATA"], self.name)
        if platform == "linux":
            return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", self.name)
        return Path(self.user_data_dir, "storage")


def _android_exports() -> Path:
    """The app's folder that a computer can reach over USB, and other apps cannot."""
    from jnius import autoclass

    activity = autoclass("org.kivy.android.PythonActivity").mActivity
    return Path(activity.getExternalFilesDir("exports").getAbsolutePath())
