# mypy: allow-subclassing-any
"""Text in any script. Kivy shapes one script in one font and one direction, with a box for what the font lacks."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from kivy.core.text.text_sdl2 import LabelSDL2
from kivy.uix import label, textinput

from paraph_capture.lettering.bidi import is_right_to_left
from paraph_capture.lettering.coverage import covers
from paraph_capture.lettering.runs import Fonts, Run, runs

MOST_PER_EM = 4  # characters; a line seldom holds as many


def install() -> None:
    """Every label and field made from now on draws with `AnyScript`."""
    label.CoreLabel = textinput.Label = AnyScript


class AnyScript(LabelSDL2):
    """Kivy still breaks and aligns the lines. Each line is then drawn run by run, on one baseline."""

    @staticmethod
    def find_base_direction(text: str) -> str:
        return "rtl" if is_right_to_left(text) else "ltr"

    def get_extents(self, text: str) -> tuple[int, int]:
        """To break a line, Kivy measures all that is left of a paragraph. A start that is too wide answers as well."""
        if (room := self.text_size[0]) and len(text) > (enough := int(MOST_PER_EM * room / self.options["font_size"])):
            start = self._extents(text[:enough])
            if start[0] > room:
                return start
        return self._extents(text)

    def _extents(self, text: str) -> tuple[int, int]:
        if not (pieces := self._pieces(text)):
            return super().get_extents(text)
        height = max(piece.above for piece in pieces) + max(piece.below for piece in pieces)
        return sum(piece.width for piece in pieces), height

    def _render_text(self, text: str, x: int, y: int) -> None:
        if not (pieces := self._pieces(text)):
            super()._render_text(text, x, y)
        for piece in pieces:
            piece.shaper.options["color"] = self.options["color"]
            self._surface.render(piece.shaper, piece.shaper.text, x, y + max(p.above for p in pieces) - piece.above)
            x += piece.width

    def _pieces(self, text: str) -> list["Piece"]:
        """Empty where Kivy's own way is right."""
        fonts, right_to_left = _fonts(self.options["font_name_r"], self.options["bold"]), is_right_to_left(self.text)
        if not right_to_left and (text.isascii() or covers(fonts.own, text)):
            return []
        return [_measured(run, self.options["font_size"]) for run in runs(text, fonts, right_to_left)]


@dataclass(frozen=True)
class Piece:
    """A run in pixels, `above` and `below` its baseline."""

    shaper: Any
    width: int
    above: int
    below: int


class Shaper(LabelSDL2):
    def _get_font_id(self) -> str:
        """An open font remembers its script and direction, so each pair needs its own."""
        return f"{super()._get_font_id()}|{self.options['font_script_name']}|{self.options['font_direction']}"


@cache
def _fonts(own: str, bold: bool) -> Fonts:
    return Fonts(Path(own), tuple(LabelSDL2.get_system_fonts_dir()), bold)


@lru_cache(2048)
def _measured(run: Run, size: float) -> Piece:
    direction = "rtl" if run.right_to_left else "ltr"
    shaper = Shaper(run.text, size, str(run.font), font_script_name=run.script, font_direction=direction)
    shaper._size = (1, 1)
    shaper._render_begin()
    shaper._render_text(" ", 0, 0)  # Kivy tells the font its script when it draws, but not when it measures
    width, height = shaper.get_extents(run.text)
    return Piece(shaper, width, shaper.get_ascent(), height - shaper.get_ascent())
