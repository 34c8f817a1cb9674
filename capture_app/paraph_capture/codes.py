"""A participant's code, which names their folder of signatures."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import count

from paraph_capture.errors import CaptureError

CODE = re.compile(r"[^\W_]([\w.-]{0,38}[^\W_])?")
# The corpus layout's own names, and the devices that Windows finds in every folder.
RESERVED = re.compile(r"genuine|forged|consent\.json|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def parse_code(typed: str, known: Collection[str]) -> str:
    """A code that is one folder's name on every system. `w 17` is `W17` if that is known already."""
    code = _tidy(typed)
    marks_as_letters = code[:1] + "".join("a" if unicodedata.category(one)[0] == "M" else one for one in code[1:])
    if not CODE.fullmatch(marks_as_letters):
        raise CaptureError("A code has up to 40 letters and digits, with only . _ or - between them.")
    if RESERVED.fullmatch(code):
        raise CaptureError(f"{code} cannot name a folder of signatures. Choose another code.")
    if typed.strip() in known:
        return typed.strip()
    wanted = folded(code)
    return next((one for one in known if folded(one) == wanted), code)


@lru_cache(4096)
def folded(text: str) -> str:
    """The same for texts that differ only by case, spaces, Unicode form or the script of their digits."""
    return "".join(str(unicodedata.decimal(one, one)) for one in _tidy(_tidy(text).casefold()))


def next_free(code: str, known: Collection[str]) -> str:
    """`P08` after `P07`, and `Ann2` after `Ann`."""
    stem, taken = re.sub(r"\d+$", "", code), set(map(folded, known))
    digits = code[len(stem) :] or "1"
    later = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    return next(one for one in later if folded(one) not in taken)


def _tidy(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text)
    return unicodedata.normalize(
        "NFC", "".join(one for one in plain if unicodedata.category(one) not in ("Zs", "Cf"))
    ).strip()
