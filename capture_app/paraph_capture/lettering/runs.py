"""A line of text as runs, with a font for each."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from paraph_capture.lettering import bidi
from paraph_capture.lettering.coverage import covers

JOINERS = "\u200c\u200d"
# The fonts that systems use for their own screens, by the start of the file's name: Windows, then Linux and Android.
FAMILIES = ("segoeui", "nirmala", "leelaw", "msyh", "malgun", "wqy", "notonaskh", "notosans", "")
# ISO 15924 codes that shaping depends on, and that are not the first four letters of the script's name.
SCRIPT_CODES = {
    "adlam": "Adlm",
    "chakma": "Cakm",
    "gujarati": "Gujr",
    "gurmukhi": "Guru",
    "hanifi": "Rohg",
    "kannada": "Knda",
    "khmer": "Khmr",
    "lao": "Laoo",
    "malayalam": "Mlym",
    "meetei": "Mtei",
    "myanmar": "Mymr",
    "nko": "Nkoo",
    "oriya": "Orya",
    "syriac": "Syrc",
    "tamil": "Taml",
    "tibetan": "Tibt",
}
LATIN = "Latn"


@dataclass(frozen=True)
class Run:
    text: str
    font: Path
    script: str = LATIN
    right_to_left: bool = False


@dataclass(frozen=True, eq=False)
class Fonts:
    """The app's `own` font, and the folders to search for what it lacks."""

    own: Path
    folders: tuple[str, ...]
    bold: bool = False


def runs(line: str, fonts: Fonts, right_to_left: bool) -> list[Run]:
    """From left to right."""
    clusters = list(_clusters(unicodedata.normalize("NFC", line)))
    levels = bidi.levels("".join(cluster[0] for cluster in clusters), right_to_left)
    styles = (
        (cluster, _font_and_script(cluster, fonts), level) for cluster, level in zip(clusters, levels, strict=True)
    )
    found = [
        (Run("".join(one[0] for one in group), style[0], style[1], level % 2 == 1), level)
        for (style, level), group in groupby(styles, itemgetter(1, 2))
        if style
    ]
    return [found[index][0] for index in bidi.visual_order([level for _, level in found])]


def _clusters(line: str) -> Iterator[str]:
    """Each character with the marks and joiners after it, which must be drawn in the same font."""
    joined = "".join("+" if one in JOINERS or unicodedata.category(one)[0] == "M" else " " for one in line)
    return (line[match.start() : match.end()] for match in re.finditer(r".\+*", joined))


@lru_cache(8192)
def _font_and_script(cluster: str, fonts: Fonts) -> tuple[Path, str] | None:
    """None for a control character, which is not drawn."""
    if not (visible := "".join(one for one in cluster if unicodedata.category(one) != "Cf")):
        return None
    script = _script_name(visible[0])
    for wanted in (visible, visible[0]):
        if covers(fonts.own, wanted):
            break
        for font in _likeliest_first(fonts, script):
            if covers(font, wanted):
                return font, SCRIPT_CODES.get(script, script[:4].ljust(4, "x").title())
    return fonts.own, LATIN


def _script_name(character: str) -> str:
    """The standard library knows no scripts, but a letter's name begins with its script's."""
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return "cjk"
    return re.split("[ -]", unicodedata.name(character, "unknown").lower().removeprefix("extended "))[0]


@cache
def _likeliest_first(fonts: Fonts, script: str) -> list[Path]:
    def rank(font: Path) -> tuple[bool, int, bool, int, str]:
        name = font.stem.lower().removesuffix("-regular")
        family = next(place for place, start in enumerate(FAMILIES) if name.startswith(start))
        return script not in name, family, ("bold" in name) != fonts.bold, len(name), name

    return sorted(_font_files(fonts.folders), key=rank)


@cache
def _font_files(folders: tuple[str, ...]) -> list[Path]:
    return [
        path for folder in folders for path in Path(folder).glob("*") if path.suffix.lower() in (".ttf", ".otf", ".ttc")
    ]
