"""Printing for people and for programs. Users' text is never read as markup or as terminal codes."""

import io
import json
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars
from rich.table import Column, Table
from rich.text import Text

from paraph.progress import Progress

DONE, NOT_ACCEPTED, ERROR = 0, 1, 2
LOG_SECONDS = 15
MOST_WRAPPED_ROWS = 1000  # wrapping takes a second for every few thousand


def escape_what_streams_cannot_encode() -> None:
    """A pipe on Windows has a code page. A name outside it must not turn a verdict on record into an error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def plain(text: str, style: str = "") -> Text:
    return Text(_printable(text), style)


def say(text: str) -> None:
    Console().print(plain(text), soft_wrap=True)


def complain(text: str) -> None:
    Console(stderr=True).print(plain(text), soft_wrap=True)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """Wrapped to fit a terminal. For a file or a pipe, or if there are very many, each row is one line."""
    rows = list(rows)
    if not sys.stdout.isatty() or len(rows) > MOST_WRAPPED_ROWS:
        _print_lines([[_printable(str(cell)) for cell in row] for row in (headings, *rows)])
        return
    table = Table(*(Column(plain(h), overflow="fold") for h in headings), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    Console().print(table)


def _print_lines(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False))
        print("   ".join(cells).rstrip())


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each stage and then one now and again."""
    if not sys.stderr.isatty():
        yield _ProgressLog()
        return
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Bars(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task("")

        def show(stage: str, done: int, total: int) -> None:
            (bars.update if done else bars.reset)(task, description=plain(stage).plain, completed=done, total=total)

        yield show


class _ProgressLog:
    def __init__(self) -> None:
        self.stage, self.printed = "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage != self.stage or time.monotonic() - self.printed > LOG_SECONDS:
            complain(f"{stage}: {done}/{total}")
            self.stage, self.printed = stage, time.monotonic()
