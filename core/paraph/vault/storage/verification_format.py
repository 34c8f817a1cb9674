"""A verification as it is stored and exported: JSON in which each reason has its words and its code.

Version 0.1 stored only the words. Rows are sealed with keys that no migration holds, so its reasons get their codes
as they are read. The words stay as they were given.
"""

import re
from typing import Any

import msgspec

from paraph.rules.verification import Verification
from paraph.verdicts.reasons import Code
from paraph.verdicts.results import reasons_record

# How the sentences of version 0.1 begin. A group is a count.
BEGINNINGS = {
    Code.STRENGTH: "The evidence points|(?:Weak|Moderate|Strong|Very strong) evidence",
    Code.COPY_OF_REFERENCE: "This is a copy of (?:one of|a reference)",
    Code.COPY_OF_SPECIMEN: "This is a copy of a specimen",
    Code.COPY_OF_QUERY: r"This is a copy of (?:.*\(verification (?P<verification>\d+)\))?",
    Code.COPY_PROVES_NOTHING: "How well a copy matches",
    Code.NO_PEN: "This was signed without a pen",
    Code.NO_PRESSURE: "It has no pen pressure",
    Code.DRAWN: "A trace was drawn as ink",
    Code.CUT_SHORT: "Its beginning or its end",
    Code.COARSE: "This signature has too few pixels",
    Code.COARSE_REFERENCE: "A known signature has too few pixels",
    Code.DOUBTED_REFERENCE: "It is most like",
    Code.MIXED_REFERENCES: "The known signatures look like more",
    Code.FEW_REFERENCES: "With fewer than three",
    Code.SHARED_PRINT: "A mark that is the same",
    Code.OBSCURED: "Print or a seal hides part",
    Code.HIDDEN: "Print or a seal hides too much",
    Code.TEMPO: "It took",
    Code.STROKES: r"Its number of strokes is (?P<count>\d+), where (?P<usual>\d+)",
    Code.CHECKED_BEFORE: "This signature was checked before",
    Code.REFUSED_BEFORE: "A person has already rejected",
    Code.ATTEMPTS: r"(?P<count>\d+) other attempts",
    Code.OTHER_REJECTS: r"(?P<count>\d+) other signature",
    Code.OTHER: "",
}


def to_stored(record: Verification) -> dict[str, Any]:
    stored = msgspec.to_builtins(record)
    del stored["verdict"]["grounds"]
    stored["verdict"] |= reasons_record(record.verdict.grounds)
    return stored


def encode_verification(record: Verification) -> bytes:
    return msgspec.json.encode(to_stored(record))


def decode_verification(data: bytes) -> Verification:
    stored = msgspec.json.decode(data)
    verdict = stored["verdict"]
    codes = verdict.get("reason_codes") or map(_recognised, verdict["reasons"])
    verdict["grounds"] = [
        {"code": values.pop("code"), "values": values, "words": words}
        for values, words in zip(codes, verdict["reasons"], strict=True)
    ]
    return msgspec.convert(stored, Verification)


def _recognised(words: str) -> dict[str, Any]:
    code, match = next((code, m) for code, start in BEGINNINGS.items() if (m := re.match(start, words, re.DOTALL)))
    return {"code": code} | {name: int(value) for name, value in match.groupdict().items() if value}
