"""Made-up cheques and specimen cards, and a clearing file of cheques."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from paraph.signatures import Scan

DPI, SIZE, PAPER = 300, (2500, 1100), 244
SIGNING_PLACES = ((1830, 780), (690, 780))  # the middle of each signature, in pixels
CLEARING_DPI, INK_BELOW = 200, 170
ROUTING = "000000000"
CARD_SIZE, CARD_BOX = (2480, 1950), (1060, 520)
CARD_PLACES = [(x, y) for y in (520, 1040, 1560) for x in (710, 1770)]


@dataclass(frozen=True)
class SyntheticCheque:
    """It has room for two `signatures`, which are scans at 300 dpi."""

    account: str
    serial: str
    amount: Decimal
    signatures: Sequence[Scan] = ()
    payee: str = "Harbour Street Bakery"

    def scan(self) -> Scan:
        page = Image.new("L", SIZE, PAPER)
        draw, large, small = ImageDraw.Draw(page), ImageFont.load_default(58), ImageFont.load_default(36)
        draw.text((90, 70), "EXAMPLE SAVINGS BANK", 40, large)
        draw.text((1950, 90), "Date  4 January 2027", 60, small)
        for y, label, words in ((220, "Pay to the order of", self.payee), (340, "The sum of", f"{self.amount:,} only")):
            draw.text((90, y), label, 60, small)
            draw.text((480, y - 6), words, 30, small)
            draw.line((450, y + 44, 1850, y + 44), 110, 2)
        draw.rectangle((1950, 290, 2400, 385), outline=90, width=2)
        draw.text((1980, 305), f"{self.amount:,}", 30, large)
        draw.text((90, 1005), f"{self.serial}   {ROUTING}   {self.account}", 30, large)
        return _signed(page, self.signatures, SIGNING_PLACES, f"cheque-{self.serial}")

    def clearing_image(self) -> bytes:
        """As banks exchange it: a TIFF in 1 bit at 200 dpi."""
        image, file = Image.fromarray(self.scan().grey), io.BytesIO()
        small = image.resize([side * CLEARING_DPI // DPI for side in SIZE], Image.Resampling.BOX)
        one_bit = small.point(lambda grey: 255 * (grey >= INK_BELOW), "1")
        one_bit.save(file, "TIFF", compression="group4", dpi=(CLEARING_DPI,) * 2)
        return file.getvalue()


def specimen_card(name: str, signatures: Sequence[Scan]) -> Scan:
    """It has six boxes, for scans at 300 dpi."""
    page, (width, height) = Image.new("L", CARD_SIZE, PAPER), CARD_BOX
    draw = ImageDraw.Draw(page)
    draw.text((180, 120), f"Specimen signatures of {name}", 40, ImageFont.load_default(58))
    for x, y in CARD_PLACES:
        draw.rectangle((x - width // 2, y - height // 2, x + width // 2, y + height // 2), outline=90, width=3)
    return _signed(page, signatures, CARD_PLACES, "card")


def encode_cash_letter(cheques: Sequence[SyntheticCheque], encoding: str = "cp037") -> bytes:
    """An X9.37 file of one bundle. Only the fields that Paraph reads are filled in."""

    def record(text: str, image: bytes = b"") -> bytes:
        data = text.ljust(80).encode(encoding) + image
        return len(data).to_bytes(4) + data

    records = [record(f"0103T{ROUTING}{ROUTING}"), record("10"), record("20")]
    for number, cheque in enumerate(cheques, 1):
        image, on_us = cheque.clearing_image(), f"{cheque.account}/{cheque.serial}"
        records += [
            record(f"25{'':16}{ROUTING}{on_us:>20}{int(cheque.amount * 100):010}{number:015}"),
            record(f"50{'':29}0"),
            record(f"52{'':99}{0:04}{0:05}{len(image):07}", image),
        ]
    count, cents = len(cheques), int(sum(cheque.amount for cheque in cheques) * 100)
    records += [record(f"70{count:04}{cents:012}"), record(f"90{1:06}{count:08}{cents:014}")]
    return b"".join([*records, record(f"99{1:06}{len(records) + 1:08}{count:08}{cents:016}")])


def _signed(page: Image.Image, signatures: Sequence[Scan], places: Sequence[tuple[int, int]], name: str) -> Scan:
    grey = np.asarray(page)
    for signature, (x, y) in zip(signatures, places[: len(signatures)], strict=True):
        layer, ink = Image.new("L", page.size, 255), Image.fromarray(signature.grey)
        layer.paste(ink, (x - ink.width // 2, y - ink.height // 2))
        grey = np.minimum(grey, np.asarray(layer))
    return Scan(grey, DPI, name)
