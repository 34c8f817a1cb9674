"""The core's terms in a clerk's words."""

from datetime import datetime

from paraph.signatures import Kind
from paraph.vault import Verification, Writer
from paraph.verdicts.verdict import Outcome
from paraph_desktop.models.shift import Tone

OUTCOMES = {Outcome.ACCEPT: "Accepted", Outcome.REVIEW: "Needs review", Outcome.REJECT: "Rejected"}
TONES = {Outcome.ACCEPT: Tone.GOOD, Outcome.REVIEW: Tone.WARNING, Outcome.REJECT: Tone.BAD}
ADVICE = {
    Outcome.ACCEPT: "The signature matches the specimens.",
    Outcome.REVIEW: "A person needs to compare and decide.",
    Outcome.REJECT: "The signature does not match the specimens.",
}
KINDS = {Kind.SCAN: "on paper", Kind.TRACE: "on screen"}


def local_time(time: datetime) -> str:
    local = time.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def display_name(writer: Writer) -> str:
    return writer.name or writer.number


def number_and_accounts(writer: Writer) -> str:
    return "  ·  ".join([writer.number, *writer.accounts[:2], *["…"] * (len(writer.accounts) > 2)])


def specimen_summary(writer: Writer) -> str:
    """Such as "5 on paper, 3 on screen"."""
    return ", ".join(f"{len(writer.references(kind))} {KINDS[kind]}" for kind in writer.kinds)


def last_word(verification: Verification) -> str:
    """The last word on a verification, and whose it is."""
    who = f" by {verification.decided_by}" if verification.decisions else ""
    return OUTCOMES[verification.outcome] + who


def odds(likelihood_ratio: float) -> str:
    times = max(likelihood_ratio, 1 / likelihood_ratio)
    if times < 2:
        return "The writer and a skilled forger match like this about equally often."
    more, less = ("The writer", "a skilled forger") if likelihood_ratio > 1 else ("A skilled forger", "the writer")
    return f"{more} matches like this about {float(f'{times:.2g}'):,.0f} times as often as {less}."
