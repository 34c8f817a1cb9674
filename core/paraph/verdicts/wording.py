"""Reasons in words. Nothing else depends on how they are put."""

from collections.abc import Callable
from datetime import datetime

from paraph.verdicts.reasons import Code, Reason

NEVER_TWICE = "nobody signs identically twice."
AMOUNTS = {1.25: "a quarter", 1.33: "a third", 1.5: "a half", 1.67: "two thirds"}


def in_words(reason: Reason) -> str:
    if reason.words:
        return reason.words
    sentence = SENTENCES[reason.code]
    return sentence.format_map(reason.values) if isinstance(sentence, str) else sentence(**reason.values)


def _strength(likelihood_ratio: float) -> str:
    """On the verbal scale that forensic examiners use."""
    odds = max(likelihood_ratio, 1 / likelihood_ratio)
    if odds < 2:
        return "The evidence points neither way."
    strength = "Weak" if odds < 10 else "Moderate" if odds < 100 else "Strong" if odds < 999 else "Very strong"
    return f"{strength} evidence that this is {'' if likelihood_ratio > 1 else 'not '}the writer's own signature."


def _copy_of_query(verification: int, time: str, reference: str, mismatch: str = "") -> str:
    local = datetime.fromisoformat(time).astimezone()
    under = f"under reference “{reference}”" if reference else "with no reference"
    under += {"": "", "purpose": " but for another purpose", "placeholder": ", which names no transaction"}[mismatch]
    return (
        f"This is a copy of a signature that was presented before, on {local.day} {local:%b %Y at %H:%M %Z} {under} "
        f"(verification {verification}); {NEVER_TWICE}"
    )


def _more(times: float, comparative: str, plain: str) -> str:
    if times > 1.75:
        return f"{times:.1f} times as {plain} as"
    return f"{AMOUNTS[min(AMOUNTS, key=lambda amount: abs(amount - times))]} {comparative} than"


def _climb(degrees: float) -> str:
    way = "uphill" if degrees > 0 else "downhill"
    return f"It runs {abs(degrees):.0f}° more {way} than any specimen, unless the paper lay askew."


def _gap(share: float) -> str:
    if share > 0:
        return "It has a wider gap between its parts than any specimen."
    return "Its parts stand closer together than in any specimen."


def _other_rejects(count: int) -> str:
    counted = "1 other signature in this name was" if count == 1 else f"{count} other signatures in this name were"
    return f"{counted} rejected in the last 24 hours."


def _rule_not_met(needs: str, found: int, signed: int) -> str:
    has = "one signature" if found == 1 else f"{found} signatures"
    if signed == found:
        return f"It needs {needs}, and has {has}."
    sure = {0: "no signatory has", 1: "only one signatory has"}.get(signed, f"only {signed} signatories have")
    return f"It needs {needs}. It has {has}, and {sure} surely signed."


def _second_presentation(verification: int, outcome: str) -> str:
    fate = {"accept": "was accepted", "reject": "was rejected", "review": "still waits for a decision"}[outcome]
    return f"This is a second presentation: document {verification} has the same account and serial, and {fate}."


SENTENCES: dict[Code, str | Callable[..., str]] = {
    Code.STRENGTH: _strength,
    Code.COPY_OF_REFERENCE: f"This is a copy of one of the writer's known signatures; {NEVER_TWICE}",
    Code.COPY_OF_SPECIMEN: f"This is a copy of a specimen; {NEVER_TWICE}",
    Code.COPY_OF_QUERY: _copy_of_query,
    Code.COPY_PROVES_NOTHING: "How well a copy matches says nothing about who presented it.",
    Code.NO_PEN: "This was signed without a pen, but the writer's known signatures were signed with one.",
    Code.NO_PRESSURE: "It has no pen pressure, so only shape and timing were compared.",
    Code.DRAWN: (
        "A trace was drawn as ink for this comparison, because the other side is paper or a trace has no timing. "
        "Only the shape was compared, so it takes a person to accept it."
    ),
    Code.CUT_SHORT: "Its beginning or its end is missing: every known signature has more.",
    Code.COARSE: (
        "This signature has too few pixels to judge, because coarse images all look alike; scan it at 300 dpi."
    ),
    Code.COARSE_REFERENCE: (
        "A known signature has too few pixels to judge by; it must be replaced by a scan at 300 dpi."
    ),
    Code.DOUBTED_REFERENCE: "It is most like a known signature that is unlike most of the others.",
    Code.MIXED_REFERENCES: (
        "The known signatures look like more than one person's; a supervisor must retire those of anyone else."
    ),
    Code.FEW_REFERENCES: "With fewer than three known signatures, verdicts are less sure.",
    Code.SHARED_PRINT: "A mark that is the same on every known signature was taken for print, and is no evidence.",
    Code.OBSCURED: "Print or a seal hides part of this signature or of a known one, which may be why they differ.",
    Code.HIDDEN: "Print or a seal hides too much of this signature, or of the known ones, to be sure.",
    Code.NO_SIGNATURE: "No signature was found.",
    Code.TEMPO: "It took {times:.1f} times as long as usual.",
    Code.STROKES: "Its number of strokes is {count}, where {usual:.0f} is usual.",
    Code.WIDER: lambda times: f"For its height, it is {_more(times, 'wider', 'wide')} any specimen.",
    Code.TALLER: lambda times: f"For its width, it is {_more(times, 'taller', 'tall')} any specimen.",
    Code.LEAN: lambda degrees: (
        f"Its strokes lean more to the {'right' if degrees > 0 else 'left'} than in any specimen."
    ),
    Code.CLIMB: _climb,
    Code.GAP: _gap,
    Code.CHECKED_BEFORE: "This signature was checked before for the same transaction.",
    Code.REFUSED_BEFORE: "A person has already rejected this signature.",
    Code.ATTEMPTS: "{count} other attempts in the last 24 hours were not accepted.",
    Code.OTHER_REJECTS: _other_rejects,
    Code.DECIDED: lambda outcome, operator, verdict: (
        f"{'Accepted' if outcome == 'accept' else 'Rejected'} by {operator}; Paraph's verdict was {verdict}."
    ),
    Code.RULE_MET: "The rule “{rule}” is met.",
    Code.RULE_NOT_MET: _rule_not_met,
    Code.OVER_LIMIT: "No rule of this account covers more than {limit}.",
    Code.NO_RULE: "The account has no signing rule, so a person must decide.",
    Code.NO_AMOUNT: "The signatures suffice only up to a limit, and no amount was given.",
    Code.ALWAYS_REFER: "This account is marked “always refer”.",
    Code.INSTRUCTIONS: "Instructions: {text}",
    Code.SECOND_PERSON: "At this amount, a second person must decide.",
    Code.SECOND_PRESENTATION: _second_presentation,
    Code.SIGNATURE_IN_DOUBT: "Signature {signature} is in doubt.",
    Code.SIGNATURE_UNKNOWN: "Signature {signature} is like none of the signatories'.",
    Code.SIGNATURE_AMBIGUOUS: "Signature {signature} matches more than one signatory.",
    Code.NOT_CURRENT: "Signature {signature} is by a signatory who may not sign today.",
    Code.MANY_SIGNATORIES: "With {count} signatories a forger has more chances, so accepting it takes more evidence.",
    Code.MAY_HAVE_MISSED: "Another mark on the page may be a signature.",
    Code.UNSIGNED: "No signature was found; if there is one, crop it.",
    Code.UNREADABLE: "It could not be checked: {problem}.",
    Code.NO_ACCOUNT: "No account was given.",
    Code.ACCOUNT_UNREAD: "The account's number could not be read.",
    Code.SERIAL_UNREAD: "The serial could not be read, so this cheque may have been presented before.",
    Code.UNKNOWN_ACCOUNT: "There is no account with this number.",
    Code.UNKNOWN_WRITER: "No writer is enrolled under this customer number.",
    Code.ERASED: "Its writer was erased.",
}
