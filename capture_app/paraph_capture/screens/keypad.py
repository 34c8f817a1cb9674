"""Entering and choosing the operator's PIN."""

from functools import partial

from kivy.core.window import Keyboard
from kivy.metrics import dp, sp
from kivy.uix.anchorlayout import AnchorLayout
from kivy.uix.gridlayout import GridLayout

from paraph_capture import pages
from paraph_capture.kiosk import Kiosk
from paraph_capture.pin import MAX_DIGITS, MIN_DIGITS
from paraph_capture.screens import theme
from paraph_capture.screens.screen import SHORT_WINDOW, Screen
from paraph_capture.screens.widgets import Stack, Text

KEYPAD_WIDTH = 288
KEYS = Keyboard.keycodes


class KeypadScreen(Screen):
    def __init__(self, kiosk: Kiosk, page: pages.EnterPin | pages.ChoosePin) -> None:
        super().__init__(kiosk)
        self._digits = ""
        self._dots = Text(" ", 30, theme.ACCENT, halign="center")
        match page:
            case pages.ChoosePin(first=None):
                title = "Choose an operator’s PIN"
                self.say(f"{MIN_DIGITS} to {MAX_DIGITS} digits. It keeps customers out of stored signatures.")
                if page.mismatched:
                    self.say("The two PINs differed. Please start again.", theme.DANGER)
            case pages.ChoosePin():
                title = "Enter the PIN again"
            case _:
                title = "Operator’s PIN"
        words = Stack(Text(title, 22, bold=True, halign="center"), self.message, self._dots, spacing=6)
        if kiosk.pin.is_set:
            words.add_widget(self.button("Back", kiosk.go_back, "quiet"), index=3)
        words.pos_hint = {"center_y": 0.5}
        self._parts = Stack(words, self._keypad(), spacing=16, size_hint_x=None)
        centre = AnchorLayout()
        centre.add_widget(self._parts)
        self.add_widget(centre)
        self.bind(size=self._arrange)

    def press_key(self, key: int) -> None:
        if key in (KEYS["enter"], KEYS["numpadenter"]):
            self.attempt(self._submit)
        elif key == KEYS["backspace"]:
            self._erase()
        for digit in "0123456789":
            if key in (KEYS[digit], KEYS[f"numpad{digit}"]):
                self._type(digit)

    def _keypad(self) -> GridLayout:
        grid = GridLayout(cols=3, spacing=dp(8), size_hint_y=None, pos_hint={"center_y": 0.5})
        grid.bind(minimum_height=grid.setter("height"))
        key = partial(self.button, size_hint_x=1, height=dp(60))
        digits = [key(digit, partial(self._type, digit), font_size=sp(22)) for digit in "1234567890"]
        for button in (*digits[:9], key("Delete", self._erase, "quiet"), digits[9], key("OK", self._submit, "primary")):
            grid.add_widget(button)
        return grid

    def _type(self, digit: str) -> None:
        self._set((self._digits + digit)[:MAX_DIGITS])

    def _erase(self) -> None:
        self._set(self._digits[:-1])

    def _submit(self) -> None:
        digits = self._digits
        self._set("")
        if digits:
            self.kiosk.enter_pin(digits)

    def _set(self, digits: str) -> None:
        self._digits = digits
        self._dots.text = " ".join("•" * len(digits)) or " "

    def _arrange(self, *changed: object) -> None:
        side_by_side = self.height < dp(SHORT_WINDOW) < self.width
        self._parts.orientation = "horizontal" if side_by_side else "vertical"
        self._parts.width = min(dp(KEYPAD_WIDTH) * (2 if side_by_side else 1), self.width - dp(32))
