"""The core's terms in a clerk's words."""

from datetime import datetime, timedelta
from decimal import Decimal

from paraph.signatures import Kind
from paraph.vault import Document, Particulars, Verification, Writer
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Tone

OUTCOMES = {Outcome.ACCEPT: "Accepted", Outcome.REVIEW: "Needs review", Outcome.REJECT: "Rejected"}
TONES = {Outcome.ACCEPT: Tone.GOOD, Outcome.REVIEW: Tone.WARNING, Outcome.REJECT: Tone.BAD}
ADVICE = {
    Outcome.ACCEPT: "The signature matches the specimens.",
    Outcome.REVIEW: "A person needs to compare and decide.",
    Outcome.REJECT: "The signature does not match the specimens.",
}
DOCUMENT_ADVICE = {
    Outcome.ACCEPT: "It is signed as the mandate asks.",
    Outcome.REVIEW: "A person needs to look and decide.",
    Outcome.REJECT: "It is not signed as the mandate asks.",
}
ERASED_SIGNATORY = "An erased signatory"
KINDS = {Kind.SCAN: "on paper", Kind.TRACE: "on screen"}


def local_time(time: datetime) -> str:
    local = time.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def money(amount: Decimal | None) -> str:
    return "" if amount is None else f"{amount:,}"


def duration(age: timedelta) -> str:
    """In its largest whole unit."""
    minutes = age // timedelta(minutes=1)
    return (
        counted(age.days, "day")
        if age.days > 0
        else f"{minutes // 60} h"
        if minutes >= 60
        else f"{max(minutes, 0)} min"
    )


def drawn_on(given: Particulars) -> str:
    """The account, or else the writer."""
    return given.account or given.writer


def document_title(document: Document) -> tuple[str, str]:
    """A heading, and a line to go under it."""
    given = document.particulars
    heading = (drawn_on(given) or "No account", money(given.amount))
    details = (f"Document {document.id}", given.reference and f"Serial {given.reference}", given.purpose)
    return "  ·  ".join(filter(None, heading)), "  ·  ".join(filter(None, details))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def display_name(writer: Writer) -> str:
    return writer.name or writer.number


def listed_name(writer: Writer) -> str:
    """With the mark that a writer with one or two specimens has in every list."""
    return display_name(writer) + " (few specimens)" * writer.has_few_specimens


def few_specimens_tone(writer: Writer) -> Tone | None:
    return Tone.WARNING if writer.has_few_specimens else None


def number_and_accounts(writer: Writer) -> str:
    return "  ·  ".join([writer.number, *writer.accounts[:2], *["…"] * (len(writer.accounts) > 2)])


def specimen_summary(writer: Writer) -> str:
    """Such as "5 on paper, 3 on screen"."""
    return ", ".join(f"{len(writer.references(kind))} {KINDS[kind]}" for kind in writer.kinds)


def own_outcome(record: Verification | Document) -> Outcome:
    """Paraph's verdict, whatever people have decided since."""
    return record.verdict if isinstance(record, Document) else record.verdict.outcome


def last_word(record: Verification | Document) -> str:
    """The last word on it, and whose it is."""
    if isinstance(record, Document) and record.replaced_by:
        return "Checked again"
    return OUTCOMES[record.outcome] + (f" by {record.decided_by}" if record.decisions else "")


def odds(likelihood_ratio: float) -> str:
    times = max(likelihood_ratio, 1 / likelihood_ratio)
    if times < 2:
        return "The writer and a skilled forger match like this about equally often."
    more, less = ("The writer", "a skilled forger") if likelihood_ratio > 1 else ("A skilled forger", "the writer")
    return f"{more} matches like this about {_roughly(times)} times as often as {less}."


def short_odds(likelihood_ratio: float) -> str:
    times, whom = max((likelihood_ratio, "the writer"), (1 / likelihood_ratio, "a forger"))
    return "The evidence points neither way." if times < 2 else f"Evidence of {_roughly(times)} to 1 for {whom}."


def _roughly(times: float) -> str:
    return f"{float(f'{times:.2g}'):,.0f}"
