"""What it means for a verdict that its signature was seen before."""

from paraph.rules.occasions import Occasion, is_placeholder
from paraph.rules.text import folded
from paraph.rules.verification import Verification
from paraph.verdicts.reasons import Code, Reason, Value
from paraph.verdicts.verdict import Verdict


def presented_again(
    verdict: Verdict, first: Verification | None, occasion: Occasion, *, is_same_transaction: bool
) -> Verdict:
    """`first` is the verification whose query this repeats, or None if it repeats a specimen."""
    if first and is_same_transaction:
        return verdict.noting(Reason(Code.CHECKED_BEFORE))
    if verdict.is_copy:
        return verdict
    return verdict.as_copy(_copy_of(first, occasion) if first else Reason(Code.COPY_OF_SPECIMEN))


def _copy_of(earlier: Verification, occasion: Occasion) -> Reason:
    """It quotes a reference, so it belongs in the verification and not in the audit chain."""
    values: dict[str, Value] = {"verification": earlier.id, "time": earlier.time.isoformat()}
    values["reference"] = earlier.reference
    if earlier.reference and folded(earlier.reference) == folded(occasion.reference):
        if folded(earlier.purpose) != folded(occasion.purpose):
            values["mismatch"] = "purpose"
        elif is_placeholder(earlier.reference):
            values["mismatch"] = "placeholder"
    return Reason(Code.COPY_OF_QUERY, values)
