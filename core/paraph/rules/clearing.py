"""A document's verdict, from its signatures' verdicts, its account's mandate and its past."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from paraph.rules.document import Document
from paraph.rules.mandates import Mandate, is_met
from paraph.rules.occasions import is_placeholder
from paraph.rules.signing_rules import Rule
from paraph.rules.text import folded
from paraph.rules.verification import Particulars
from paraph.verdicts.reasons import Code, Reason
from paraph.verdicts.verdict import Outcome, Policy

UNREAD = "*"  # a digit of a cheque's code line that could not be read

Fits = Mapping[str, Outcome]  # one signature's verdict against each signatory, by customer number


@dataclass(frozen=True)
class Limits:
    """Above these amounts the policy is strict, and a second person must decide. An unknown amount is above both."""

    strict_above: Decimal | None = None
    second_person_above: Decimal | None = None

    def policy(self, usual: Policy, amount: Decimal | None) -> Policy:
        return Policy.STRICT if _is_above(amount, self.strict_above) else usual

    def needs_second_person(self, amount: Decimal | None) -> bool:
        return _is_above(amount, self.second_person_above)


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome
    grounds: tuple[Reason, ...]
    rule: Rule | None = None

    def at_best_review(self, reasons: Iterable[Reason]) -> "Ruling":
        reasons = tuple(reasons)
        outcome = Outcome.REVIEW if reasons and self.outcome is Outcome.ACCEPT else self.outcome
        return replace(self, outcome=outcome, grounds=(*reasons, *self.grounds))


def referred(code: Code) -> Ruling:
    return Ruling(Outcome.REVIEW, (Reason(code),))


def rule_on(
    mandate: Mandate, amount: Decimal | None, day: date, signatures: Sequence[Fits], *, saw_all: bool
) -> Ruling:
    """`saw_all` says that nothing else on the document may be a signature."""
    ruling = _by_rules(mandate, amount or None, day, signatures, saw_all)  # a cheque that was not encoded says 0
    ruling = ruling.at_best_review([Reason(Code.ALWAYS_REFER)] * mandate.always_refer)
    if mandate.instructions:
        return replace(ruling, grounds=(*ruling.grounds, Reason(Code.INSTRUCTIONS, {"text": mandate.instructions})))
    return ruling


def signer(fits: Fits) -> str | None:
    """Whose signature this surely is. One that is accepted as two people's is in doubt."""
    accepted = [writer for writer, outcome in fits.items() if outcome is Outcome.ACCEPT]
    return accepted[0] if len(accepted) == 1 else None


def serial(reference: str) -> str:
    """The form in which serials are compared, or an empty text for a reference that names no one document."""
    return "" if is_placeholder(reference) or UNREAD in reference else folded(reference).lstrip("0")


def may_come_back(earlier: Document, particulars: Particulars) -> bool:
    """Only what Paraph rejected at the counter may, for the same amount, as with a missing signature added."""
    is_plain_reject = earlier.outcome is Outcome.REJECT and not (earlier.is_waiting or earlier.decisions)
    return is_plain_reject and earlier.particulars.amount == particulars.amount


def doubts_from_the_past(particulars: Particulars, earlier: Iterable[Document]) -> Iterator[Reason]:
    """`earlier` have the same account and serial."""
    if UNREAD in particulars.reference:
        yield Reason(Code.SERIAL_UNREAD)
    for other in earlier:
        if not may_come_back(other, particulars):
            standing = Outcome.REVIEW if other.is_waiting else other.outcome
            yield Reason(Code.SECOND_PRESENTATION, {"verification": other.id, "outcome": standing})


def _by_rules(mandate: Mandate, amount: Decimal | None, day: date, signatures: Sequence[Fits], saw_all: bool) -> Ruling:
    if not signatures:
        return referred(Code.UNSIGNED)
    current = mandate.current(day)
    able = {one.writer for one in current}
    doubts = tuple(filter(None, (_doubt(number, fits, able) for number, fits in enumerate(signatures, 1))))
    if not mandate.rules_in_force:
        return Ruling(Outcome.REVIEW, (Reason(Code.NO_RULE), *doubts))

    sure = [{writer} for writer in map(signer, signatures) if writer]
    covering = [rule for rule in mandate.rules_in_force if rule.covers(amount)]
    if met := next((rule for rule in covering if is_met(rule, current, sure)), None):
        return Ruling(Outcome.ACCEPT, (Reason(Code.RULE_MET, {"rule": str(met)}),), met).at_best_review(doubts)

    open_rules = covering if amount else mandate.rules_in_force
    if not open_rules:
        limit = max(rule.limit or 0 for rule in mandate.rules)
        return Ruling(Outcome.REJECT, (Reason(Code.OVER_LIMIT, {"limit": f"{limit:,}"}), *doubts))
    signed = len({writer for (writer,) in sure} & able)
    needs = ", or ".join(dict.fromkeys(rule.who for rule in open_rules))
    missing = Reason(Code.RULE_NOT_MET, {"needs": needs, "found": len(signatures), "signed": signed})
    if not amount and any(is_met(rule, current, sure) for rule in open_rules):
        return Ruling(Outcome.REVIEW, (Reason(Code.NO_AMOUNT), *doubts))
    possible = [{writer for writer, outcome in fits.items() if outcome is not Outcome.REJECT} for fits in signatures]
    if any(is_met(rule, current, possible) for rule in open_rules):
        return Ruling(Outcome.REVIEW, (*doubts, missing))
    are_too_few = not any(is_met(rule, current, [able] * len(signatures)) for rule in open_rules)
    grounds = (missing, *doubts) if are_too_few else (*doubts, missing)
    return (
        Ruling(Outcome.REJECT, grounds) if saw_all else Ruling(Outcome.REVIEW, (*grounds, Reason(Code.MAY_HAVE_MISSED)))
    )


def _doubt(number: int, fits: Fits, able: set[str]) -> Reason | None:
    outcomes = set(fits.values())
    if writer := signer(fits):
        code = None if writer in able else Code.NOT_CURRENT
    elif Outcome.ACCEPT in outcomes:
        code = Code.SIGNATURE_AMBIGUOUS
    else:
        code = Code.SIGNATURE_IN_DOUBT if Outcome.REVIEW in outcomes else Code.SIGNATURE_UNKNOWN
    return Reason(code, {"signature": number}) if code else None


def _is_above(amount: Decimal | None, limit: Decimal | None) -> bool:
    return limit is not None and (not amount or amount > limit)
