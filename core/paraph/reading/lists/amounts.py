"""Amounts of money as people type them. One that could be either of two values is refused."""

import re
import unicodedata
from decimal import Decimal

from paraph.errors import ParaphError

MOST_DIGITS, MOST_DECIMALS = 15, 4
LONGEST = 60  # characters
# A sign such as £ or US$, a code in capitals, or one of the usual short words. "5k" and "5 mil" are no currencies.
CURRENCY = r"(?:[A-Z]{0,3}¤|(?!MIL|MIO|MLN|BIL|LAC)[A-Z]{3}|R|(?i:usd|eur|gbp|inr|chf|rs|kr|fr|zł|kč|ft)\.?)"
AMOUNT = re.compile(rf"(?:{CURRENCY} ?)?(?P<number>[\d.,' ]+?)(?:[/.,][-=])? ?{CURRENCY}?")
# Thousands, or lakhs and crores, with one mark between the groups; then another before the decimals.
NUMBER = re.compile(
    r"(?P<whole>\d*|[1-9]\d{0,2}(?P<mark>[.,' ])(?:(?:\d{3}(?P=mark))*|(?:\d{2}(?P=mark))*)\d{3})"
    rf"(?:(?!(?P=mark))[.,](?P<decimals>\d{{1,{MOST_DECIMALS}}}))?"
)
COMMA_AND_THREE, POINT_AND_THREE = (re.compile(rf"[1-9]\d{{0,2}}{mark}\d{{3}}") for mark in (",", r"\."))


def read_amount(text: str) -> Decimal:
    """With at least two decimals. `1,000` is a thousand, but `1.000` is refused: software writes one that way."""
    match = AMOUNT.fullmatch(_plain(text)) if len(text) <= LONGEST else None
    number = match["number"].strip() if match else ""
    if POINT_AND_THREE.fullmatch(number):
        whole, fraction = number.replace(".", ""), f"{Decimal(number).normalize():f}"
        raise ParaphError(f"The amount “{text}” could be {fraction} or {whole}; write it with two decimals or none.")
    parts = NUMBER.fullmatch(number.replace(",", "") if COMMA_AND_THREE.fullmatch(number) else number)
    if not (number and parts):
        raise ParaphError(f"“{text[:LONGEST]}” is no amount that can be read; write it like 1250.00.")
    whole = re.sub(r"\D", "", parts["whole"]).lstrip("0")
    if len(whole) > MOST_DIGITS:
        raise ParaphError(f"The amount “{text}” has more than the limit of {MOST_DIGITS} digits.")
    return Decimal(f"{whole or 0}.{(parts['decimals'] or '').rstrip('0'):0<2}")


def to_amount(value: Decimal | int | str | None) -> Decimal | None:
    """From a program or a form. An empty text is no amount."""
    if isinstance(value, float):
        raise ParaphError("An amount is a Decimal or a text, never a floating-point number.")
    if isinstance(value, Decimal | int):
        return read_amount(f"{Decimal(value):.{MOST_DECIMALS}f}")
    return read_amount(value) if value and value.strip() else None


def _plain(text: str) -> str:
    """With ASCII digits, spaces and apostrophes, and ¤ for any currency's sign."""
    marks = {"’": "'", "–": "-", "\u066b": ".", "\u066c": ","}
    return "".join(
        "¤" if unicodedata.category(one) == "Sc" else str(unicodedata.decimal(one, marks.get(one, one)))
        for one in " ".join(unicodedata.normalize("NFKC", text).split())
    )
