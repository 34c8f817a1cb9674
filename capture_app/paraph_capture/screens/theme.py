"""Colours: ink on warm paper."""

from kivy.utils import get_color_from_hex

Colour = list[float]

BACKGROUND: Colour = get_color_from_hex("#F4F2ED")
PAPER: Colour = get_color_from_hex("#FFFFFF")
RULE: Colour = get_color_from_hex("#D8D4CA")
TEXT: Colour = get_color_from_hex("#1C2330")
QUIET: Colour = get_color_from_hex("#5F6672")
ACCENT: Colour = get_color_from_hex("#1F4788")
TINT: Colour = get_color_from_hex("#E4EAF5")
INK: Colour = get_color_from_hex("#16306B")
GOOD: Colour = get_color_from_hex("#25744C")
DANGER: Colour = get_color_from_hex("#B3261E")
NONE: Colour = [0, 0, 0, 0]
