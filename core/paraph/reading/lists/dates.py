"""Dates as people type them. One that could be either of two days is refused."""

import re
from datetime import date, datetime

from dateutil import parser

from paraph.errors import ParaphError

LONGEST = 60  # characters
DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # a date that lacks a part comes out differently under each


def read_date(text: str) -> date:
    text = text.strip()
    unreadable = ParaphError(f"“{text[:LONGEST]}” is no date that can be read; write it like 2027-01-31.")
    if len(text) > LONGEST or not re.search(r"\d{4}", text):
        raise unreadable
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    try:
        readings = [
            {parser.parse(text, default=default, dayfirst=order, ignoretz=True).date() for default in DEFAULTS}
            for order in orders
        ]
    except (ValueError, ArithmeticError) as error:
        raise unreadable from error
    if any(len(days) > 1 for days in readings):
        raise unreadable
    first, *others = sorted(set().union(*readings))
    if others:
        raise ParaphError(f"The date “{text}” could be {first} or {others[0]}; write it as one of these.")
    return first
