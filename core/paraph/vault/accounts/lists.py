"""A list of many accounts' mandates. An account may have many rows, each with a signatory, a rule or both."""

from collections import defaultdict

from paraph.errors import ParaphError
from paraph.reading.files import StrPath
from paraph.reading.lists.dates import read_date
from paraph.reading.lists.spreadsheets import ACCOUNT, WRITER, Cells, ListLayout, on_line, read_list
from paraph.rules.mandates import Signatory, account_key
from paraph.rules.signing_rules import Rule, read_rule
from paraph.vault.accounts.accounts import MandateChange
from paraph.vault.accounts.mandates import listed_account

LAYOUT = ListLayout(
    {
        "account": ACCOUNT,
        "signatory": ("signatory", *WRITER),
        "group": ("group", "panel"),
        "from": ("from", "start", "validfrom", "startdate"),
        "until": ("until", "end", "to", "validuntil", "validto", "enddate", "expires", "expiry"),
        "rule": ("rule", "rules", "signingrule"),
        "instructions": ("instructions", "instruction"),
        "always_refer": ("alwaysrefer", "refer"),
    },
    {"account"},
    exact=True,
)
ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def read_mandates(path: StrPath) -> list[MandateChange]:
    """A part for which an account's rows have no cell stays as it is."""
    by_account: dict[str, dict[int, Cells]] = defaultdict(dict)
    for line, cells in read_list(path, LAYOUT)[1].items():
        with on_line(path, line):
            by_account[account_key(listed_account(cells["account"]))][line] = cells
    return [_change(path, rows) for rows in by_account.values()]


def read_signatory(writer: str, group: str = "", start: str = "", end: str = "") -> Signatory:
    if not writer.strip():
        raise ParaphError("A group or a date needs its signatory's customer number.")
    return Signatory(writer, group, *(read_date(day) if day.strip() else None for day in (start, end)))


def _change(path: StrPath, rows: dict[int, Cells]) -> MandateChange:
    signatories: dict[Signatory, None] = {}
    rules: list[Rule] = []
    answers = []
    for line, cells in rows.items():
        with on_line(path, line):
            if any(parts := [cells[column] for column in ("signatory", "group", "from", "until")]):
                signatories[read_signatory(*parts)] = None
            rules += map(read_rule, filter(str.strip, cells["rule"].replace("\n", ";").split(";")))
            if answer := cells["always_refer"].casefold():
                if answer not in ANSWERS:
                    raise ParaphError(f"“Always refer” is yes or no, not “{cells['always_refer']}”.")
                answers.append(ANSWERS[answer])
    instructions = " ".join(dict.fromkeys(cells["instructions"] for cells in rows.values() if cells["instructions"]))
    account = next(iter(rows.values()))["account"]
    return MandateChange(
        account, signatories or None, rules or None, instructions or None, any(answers) if answers else None
    )
