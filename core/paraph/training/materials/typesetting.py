"""Print in many faces and scripts. The words mean nothing."""

import string
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from paraph.errors import ParaphError
from paraph.synthetic.names import personal_name
from paraph.training.materials.cutouts import Cutout, pick, trim

Font = ImageFont.FreeTypeFont

FONT_SIZE = 44

# The files' names begin so in the Debian packages that the models' cards list.
PRINT_FONTS = ("DejaVuS", "Liberation", "Nimbus", "URW", "C059", "P052", "FreeS", "FreeM", "NotoSans-", "NotoSerif-")
MACHINE_FONTS = ("OCR", "DejaVuSansMono", "NimbusMono")
HAND_FONTS = ("dkg", "Breip", "Humor", "Delphine", "SteveHand", "Rufscript", "ComicNeue-Light", "Kristi")
LOGO_FONTS = ("Dancing", "Z003")
SYMBOL_FONTS = ("DejaVuSans.",)
SYMBOLS = [*range(0x2600, 0x266F), *range(0x2720, 0x2767), *range(0x25A0, 0x25FF)]

# For each script: its fonts, its letters, and the signs that go above and below them.
SCRIPTS = [
    (("NotoSansDevanagari", "NotoSerifDevanagari", "FreeSerif."), range(0x915, 0x93A), range(0x93E, 0x94E)),
    (("NotoSansDevanagari", "FreeSans."), range(0x915, 0x93A), range(0x93E, 0x94E)),
    (("NotoSansBengali", "NotoSerifBengali"), range(0x995, 0x9A9), range(0x9BE, 0x9C3)),
    (("NotoSansArabic", "NotoNaskhArabic", "NotoKufiArabic"), [*range(0x627, 0x63B), *range(0x641, 0x64B)], []),
    (("wqy",), range(0x4E00, 0x9000), []),
    (("wqy",), [*range(0x3041, 0x3094), *range(0xAC00, 0xAD00)], []),
    (("NotoSansTamil-", "NotoSerifTamil-"), [0xB95, 0xB9A, 0xB9F, 0xBA4, *range(0xBAE, 0xBB6)], range(0xBBE, 0xBC3)),
    (("NotoSansTelugu", "NotoSerifTelugu"), range(0xC15, 0xC29), range(0xC3E, 0xC45)),
    (("NotoSansThai", "NotoLoopedThai"), range(0xE01, 0xE2F), range(0xE34, 0xE3A)),
    (("NotoSansHebrew", "NotoSerifHebrew"), range(0x5D0, 0x5EB), []),
    (("DejaVuS", "Liberation"), [*range(0x410, 0x450), *range(0x3B1, 0x3CA)], []),
]

PROSE = """the of and to in that for with as on by this will be from have your our account please enclosed letter
payment agreement committee meeting following regarding information company department request September review
customer conditions reference application transfer balance number branch address date amount bearer order
bank limited Ltd. Inc. & Co. trading holdings received paid approved director manager proprietor partner"""


class Typesetter:
    """Sets lines of random words in the fonts under a folder."""

    def __init__(self, folder: Path, rng: Generator) -> None:
        self.rng, self._folder = rng, folder
        self._files = sorted(folder.rglob("*.[ot]t[fc]"), key=lambda path: path.name)
        self.printed, self.machine, self.written, self.ornate, self._symbols = map(
            self._load, (PRINT_FONTS, MACHINE_FONTS, HAND_FONTS, LOGO_FONTS, SYMBOL_FONTS)
        )
        self._scripts = [(self._load(families), letters, signs) for families, letters, signs in SCRIPTS]

    def set(self, text: str, fonts: list[Font] | None = None) -> Cutout:
        font = pick(fonts or self.printed, self.rng)
        image = Image.new("L", (int(font.getlength(text)) + 2 * FONT_SIZE, 4 * FONT_SIZE))
        ImageDraw.Draw(image).text((FONT_SIZE, FONT_SIZE), text, 255, font)
        return trim(np.asarray(image))

    def words(self, most: int, least: int = 1, source: str = PROSE) -> str:
        return " ".join(self.rng.choice(source.split(), self.rng.integers(least, most + 1)))

    def name(self) -> str:
        usual = personal_name(int(self.rng.integers(10_000)))
        return pick([usual, usual, usual.upper()], self.rng)

    def label(self, most: int = 3, least: int = 1) -> Cutout:
        """A few words, a quarter of the time in a script other than Latin."""
        if self.rng.random() < 0.25:
            return self.foreign(most, least)
        text = pick([str.title, str.upper, str.upper, str.capitalize], self.rng)(self.words(most, least))
        return self.plotted(text) if self.rng.random() < 0.08 else self.set(text)

    def foreign(self, most: int, least: int = 1) -> Cutout:
        rng = self.rng
        fonts, letters, signs = pick(self._scripts, rng)

        def syllable() -> str:
            return chr(pick(letters, rng)) + (chr(pick(signs, rng)) if signs and rng.random() < 0.55 else "")

        lengths = rng.integers(2, 6, rng.integers(least, most + 1))
        return self.set(" ".join("".join(syllable() for _ in range(length)) for length in lengths), fonts)

    def plotted(self, text: str) -> Cutout:
        """In OpenCV's plain letters, whose even line is more like a pen's than any typeface's."""
        ink = np.zeros((4 * FONT_SIZE, (len(text) + 2) * FONT_SIZE), np.uint8)
        font, weight = pick([0, 2, 3, 4], self.rng), int(self.rng.integers(1, 4))
        cv2.putText(ink, text, (FONT_SIZE, 2 * FONT_SIZE), font, 1.3, (255,), weight, cv2.LINE_AA)
        return trim(ink)

    def digits(self) -> Cutout:
        text = "".join(self.rng.choice([*string.digits * 2, *"  :-/"], self.rng.integers(6, 26))) + "0"
        return self.set(text, pick([self.machine, self.printed], self.rng))

    def symbol(self) -> Cutout:
        return self.set(chr(pick(SYMBOLS, self.rng)), [font.font_variant(size=2 * FONT_SIZE) for font in self._symbols])

    def _load(self, families: tuple[str, ...]) -> list[Font]:
        if not (paths := [path for path in self._files if path.name.startswith(families)]):
            raise ParaphError(f"{self._folder} holds none of the fonts {', '.join(families)}.")
        return [ImageFont.truetype(path, FONT_SIZE) for path in paths]
