"""Ink on warm paper by day, and the same room with the lights down."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from paraph_desktop.models.shift import Tone

HERE = Path(__file__).parent
TIGHT, GAP, WIDE, MARGIN = 4, 8, 16, 24  # the spacing scale, in pixels
RADIUS = 8
HUES = (215, 25, 145, 330, 45, 270, 185, 0, 95, 300)
INK, PAPER_RULE, PAPER_QUIET = "#16306B", "#D8D4CA", "#5F6672"  # signatures lie on paper in both themes


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    paper: str
    rail: str
    text: str
    quiet: str
    faint: str
    rule: str
    edge: str
    accent: str
    strong: str
    tint: str
    good: str
    good_tint: str
    warning: str
    warning_tint: str
    bad: str
    bad_tint: str

    def of(self, tone: Tone) -> str:
        return self.quiet if tone is Tone.PLAIN else getattr(self, tone)


LIGHT = Colours(
    window="#F5F4F0",
    surface="#FFFFFF",
    paper="#FFFFFF",
    rail="#15233F",
    text="#1C2330",
    quiet="#5C6370",
    faint="#9DA2AB",
    rule="#E3E0D8",
    edge="#C6C4BD",
    accent="#1F4788",
    strong="#1F4788",
    tint="#E7ECF6",
    good="#1B6B44",
    good_tint="#E3F2E9",
    warning="#855400",
    warning_tint="#FBF0D7",
    bad="#AE251D",
    bad_tint="#FBE8E6",
)
DARK = Colours(
    window="#15181E",
    surface="#1E232C",
    paper="#E9E7E1",
    rail="#0D1015",
    text="#E7E9EE",
    quiet="#A0A8B6",
    faint="#636B79",
    rule="#2D3440",
    edge="#465061",
    accent="#94B7F5",
    strong="#3A67BA",
    tint="#26334B",
    good="#74D3A0",
    good_tint="#183127",
    warning="#EFC163",
    warning_tint="#372D15",
    bad="#F5968D",
    bad_tint="#3C201F",
)

_current = [LIGHT]


def colours() -> Colours:
    return _current[0]


def series_colour(number: int) -> str:
    """For telling writers or traces apart."""
    return QColor.fromHsl(HUES[number % len(HUES)], 165, 165 if colours() is DARK else 108).name()


def choose(appearance: str) -> Colours:
    follows_dark = appearance == "system" and QApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
    return DARK if appearance == "dark" or follows_dark else LIGHT


def font(pixels: int = 14, bold: bool = False) -> QFont:
    chosen = QFont(_family())
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return chosen


def apply(app: QApplication, chosen: Colours) -> None:
    """Icons and plots keep the colours that they were made in, so build the screens again afterwards."""
    _current[0] = chosen
    QDir.setSearchPaths("look", [str(HERE)])
    palette, role = QPalette(QColor(chosen.surface), QColor(chosen.window)), QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.AlternateBase, role.ToolTipBase), chosen.surface),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText), chosen.text),
        ((role.PlaceholderText,), chosen.quiet),
        ((role.Highlight,), chosen.tint),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setFont(font())
    app.setPalette(palette)
    app.setStyleSheet(Template((HERE / "style.qss").read_text("utf-8")).substitute(asdict(chosen)))


@cache
def _family() -> str:
    ids = [QFontDatabase.addApplicationFont(str(path)) for path in sorted((HERE / "fonts").glob("*.otf"))]
    return QFontDatabase.applicationFontFamilies(ids[0])[0]
