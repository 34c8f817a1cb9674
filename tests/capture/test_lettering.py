"""Text in any script. Kivy measures in a process of its own, because it opens a window."""

import json
import os
import random
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont

from paraph_capture.lettering.coverage import covers
from paraph_capture.lettering.runs import Fonts, runs

KIVY_FONTS = Path(find_spec("kivy").origin).with_name("data") / "fonts"
ROBOTO = KIVY_FONTS / "Roboto-Regular.ttf"
NOTO, WQY = Path("/usr/share/fonts/truetype/noto"), Path("/usr/share/fonts/truetype/wqy")
BUNDLED = Fonts(ROBOTO, (str(KIVY_FONTS),))
WIDTHS = """
import json, sys
from paraph_capture.app import configure_kivy
configure_kivy()
from paraph_capture.screens.any_script import AnyScript
print(json.dumps([AnyScript(text, 40).get_extents(text)[0] for text in json.load(sys.stdin)]))
"""


@pytest.fixture
def system(require):
    require(NOTO.exists() and WQY.exists(), "Debian's Noto and WenQuanYi fonts are not installed")
    return Fonts(ROBOTO, (str(NOTO), str(WQY)))


def as_seen(line, right_to_left):
    """Capitals stand for Hebrew letters. Brackets are not mirrored here."""
    hebrew = {ord("A") + n: 0x5D0 + n for n in range(26)}
    found = runs(line.translate(hebrew), BUNDLED, right_to_left)
    return "".join(run.text[:: -1 if run.right_to_left else 1] for run in found).translate(
        {b: a for a, b in hebrew.items()}
    )


@pytest.mark.parametrize(
    ("line", "right_to_left", "seen"),
    [
        ("pay ABC DEF now", False, "pay FED CBA now"),
        ("ABC 1,250.00 DEF.", True, ".FED 1,250.00 CBA"),
        ("ABC ann lee 12, DEF", True, "FED ,ann lee 12 CBA"),
        ("to ABC 25% DEF", False, "to FED 25% CBA"),
        ("ABC ann (lee)", True, "ann (lee) CBA"),
        ("pay \u202e100 now", False, "pay 100 now"),
    ],
)
def test_words_and_numbers_stand_in_reading_order(line, right_to_left, seen):
    assert as_seen(line, right_to_left) == seen


def test_any_line_keeps_its_characters_and_the_order_of_a_numbers_digits():
    rng = random.Random(0)
    for _ in range(300):
        line = "407".join("".join(rng.choices("abAB1 ,.-%()[", k=rng.randrange(8))) for _ in range(2))
        seen = as_seen(line, rng.random() < 0.5)
        assert (sorted(seen), "407" in seen) == (sorted(line), True), line


def test_each_script_gets_a_font_that_has_it_and_a_word_stays_whole(system):
    found = runs("Zoë क्षत्रिय স্বাক্ষর 王小明 தமிழ் می\u200cکند", system, False)

    assert [
        (run.text.strip(), run.font.stem.removesuffix("-Regular"), run.script) for run in found if run.text != " "
    ] == [
        ("Zoë", "Roboto", "Latn"),
        ("क्षत्रिय", "NotoSansDevanagari", "Deva"),
        ("স্বাক্ষর", "NotoSansBengali", "Beng"),
        ("王小明", "wqy-microhei", "Cjkx"),
        ("தமிழ்", "NotoSansTamil", "Taml"),
        ("می\u200cکند", "NotoNaskhArabic", "Arab"),
    ]


def test_kivy_joins_letters_and_forms_conjuncts(system):
    """Either makes a word much narrower than its letters. Boxes would be equally wide."""
    words = ["ببببب", "क्ष्म", "ক্ষ্ম"]
    texts = json.dumps([*words, *("\u200c".join(word) for word in words)])
    environment = os.environ | {"SDL_VIDEODRIVER": "offscreen"}

    printed = subprocess.check_output(
        [sys.executable, "-c", WIDTHS], input=texts, env=environment, text=True, timeout=60
    )

    widths = json.loads(printed)
    assert all(joined < 0.8 * apart for joined, apart in zip(widths[:3], widths[3:], strict=True))


@pytest.mark.parametrize("name", ["Roboto-Regular.ttf", "DejaVuSans.ttf"])
def test_a_fonts_characters_are_those_that_fonttools_finds(name):
    with TTFont(KIVY_FONTS / name) as font:
        expected = {code for code, glyph in font.getBestCmap().items() if font.getGlyphID(glyph)}
    near = {code + step for code in expected for step in (0, 1)}
    assert {code for code in near if covers(KIVY_FONTS / name, chr(code))} == expected


def test_a_damaged_font_is_passed_over(tmp_path):
    rng, whole = random.Random(0), ROBOTO.read_bytes()
    for number in range(40):
        data = bytearray(whole[: rng.randrange(len(whole) - 4) * (number > 0)])
        for place in rng.sample(range(400), 3) if len(data) > 400 else ():
            data[place] = rng.randrange(256)
        (path := tmp_path / f"{number}.ttf").write_bytes(data)
        assert not covers(path, "a")
