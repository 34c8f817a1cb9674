"""Why a verdict is what it is. Programs go by a reason's code and values; `wording` puts them into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

Value = str | int | float


class Code(StrEnum):
    """These are stored and printed, so a code is never renamed."""

    STRENGTH = "strength"
    COPY_OF_REFERENCE = "copy-of-reference"
    COPY_OF_SPECIMEN = "copy-of-specimen"
    COPY_OF_QUERY = "copy-of-query"
    COPY_PROVES_NOTHING = "copy-proves-nothing"

    # What limits the verdict.
    NO_PEN = "no-pen"
    NO_PRESSURE = "no-pressure"
    DRAWN = "drawn"
    CUT_SHORT = "cut-short"
    COARSE = "coarse"
    COARSE_REFERENCE = "coarse-reference"
    DOUBTED_REFERENCE = "doubted-reference"
    MIXED_REFERENCES = "mixed-references"
    FEW_REFERENCES = "few-references"
    SHARED_PRINT = "shared-print"
    OBSCURED = "obscured"
    HIDDEN = "hidden"
    NO_SIGNATURE = "no-signature"

    # What a person can check.
    TEMPO = "tempo"
    STROKES = "strokes"
    WIDER = "wider"
    TALLER = "taller"
    LEAN = "lean"
    CLIMB = "climb"
    GAP = "gap"

    # What a vault remembers.
    CHECKED_BEFORE = "checked-before"
    REFUSED_BEFORE = "refused-before"
    ATTEMPTS = "attempts"
    OTHER_REJECTS = "other-rejects"
    DECIDED = "decided"
    OTHER = "other"  # stored words that no code fits

    # A document and its account.
    RULE_MET = "rule-met"
    RULE_NOT_MET = "rule-not-met"
    OVER_LIMIT = "over-limit"
    NO_RULE = "no-rule"
    NO_AMOUNT = "no-amount"
    ALWAYS_REFER = "always-refer"
    INSTRUCTIONS = "instructions"
    SECOND_PERSON = "second-person"
    SECOND_PRESENTATION = "second-presentation"
    SIGNATURE_IN_DOUBT = "signature-in-doubt"
    SIGNATURE_UNKNOWN = "signature-unknown"
    SIGNATURE_AMBIGUOUS = "signature-ambiguous"
    NOT_CURRENT = "not-current"
    MANY_SIGNATORIES = "many-signatories"
    MAY_HAVE_MISSED = "may-have-missed"
    UNSIGNED = "unsigned"
    UNREADABLE = "unreadable"
    NO_ACCOUNT = "no-account"
    ACCOUNT_UNREAD = "account-unread"
    SERIAL_UNREAD = "serial-unread"
    UNKNOWN_ACCOUNT = "unknown-account"
    UNKNOWN_WRITER = "unknown-writer"
    ERASED = "erased"


COPIES = (Code.COPY_OF_REFERENCE, Code.COPY_OF_SPECIMEN, Code.COPY_OF_QUERY)


@dataclass(frozen=True)
class Reason:
    """One that was read from a vault has the `words` that it was given with."""

    code: Code
    values: Mapping[str, Value] = field(default_factory=dict, hash=False)
    words: str = field(default="", compare=False)
