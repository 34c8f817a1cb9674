"""Enrolling writers and looking after their records."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli import options
from paraph.cli.output import complain, print_json, print_table, say
from paraph.cli.vault.access import Location, TrialEngine, dated, signed_in
from paraph.errors import ParaphError

if TYPE_CHECKING:
    from paraph.vault import Enrolment, SignatureFile, Writer

commands = typer.Typer()

Number = Annotated[str, typer.Argument(metavar="WRITER", help="A customer number.")]
Accounts = Annotated[list[str] | None, typer.Option("--account", help="An account that they sign for. May repeat.")]


@commands.command()
def enroll(
    number: Number,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Five specimens, or at least three. A card may hold up to twelve."),
    ],
    name: Annotated[str, typer.Option(help="The writer's name.")] = "",
    accounts: Accounts = None,
    skipped: Annotated[
        list[int] | None, typer.Option("--skip", help="Leave out this specimen, counting in reading order. May repeat.")
    ] = None,
    location: Location = None,
    engine: TrialEngine = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Enrol a new writer from scans, traces or both."""
    with signed_in(location, engine, device) as vault:
        try:
            enrolment = vault.specimens.enrol(number, _read(paths, skipped or ()), name=name, accounts=accounts or ())
        except ParaphError as error:
            if as_json:
                print_json({"writer": number, "error": str(error)})
            raise
    _announce("Enrolled", enrolment, as_json)


@commands.command()
def writers(
    text: Annotated[str, typer.Argument(help="The start of a number, name or account.", show_default=False)] = "",
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, show_default="all")] = None,
    location: Location = None,
    as_json: options.Json = False,
) -> None:
    """List or search the enrolled writers."""
    from paraph.vault.results import writer_record

    with signed_in(location) as vault:
        found = vault.writers.search(text, limit or vault.writers.count())
    if as_json:
        for writer in found:
            print_json(writer_record(writer))
    elif found:
        rows = ([w.number, w.name, ", ".join(w.accounts), _specimens(w)] for w in found)
        print_table(["Writer", "Name", "Accounts", "Specimens"], rows)
    else:
        say("No writer matches." if text else "No writer is enrolled yet.")


@commands.command()
def amend(
    number: Number,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    accounts: Accounts = None,
    add: Annotated[list[Path] | None, typer.Option(help="A new specimen, or a folder of them. May repeat.")] = None,
    add_verified: Annotated[int | None, typer.Option(help="An accepted verification, as a new specimen.")] = None,
    retire: Annotated[int | None, typer.Option(help="A specimen to stop using.")] = None,
    location: Location = None,
    device: options.Device = None,
) -> None:
    """Change a writer's name, accounts or specimens, and list the specimens."""
    with signed_in(location, None, device) as vault:
        writer = vault.writers.get(number)
        if add_verified is not None:
            if vault.verifications.get(add_verified).writer != writer.number:
                raise ParaphError(f"Verification {add_verified} is of another writer.")
            _announce("Amended", vault.specimens.add_verified(add_verified))
        if add:
            _announce("Amended", vault.specimens.add(number, _read(add)))
        if retire is not None:
            vault.specimens.retire(number, retire)
        if name is not None or accounts:
            vault.writers.edit(number, name=name, accounts=accounts or None)
        writer = vault.writers.get(number)
    say(" ".join([writer.number, writer.name, *writer.accounts]))
    rows = (
        [str(s.id), s.kind, s.name, *(f"{day.astimezone():%Y-%m-%d}" if day else "" for day in (s.added, s.retired))]
        for s in writer.specimens
    )
    print_table(["Specimen", "Kind", "File", "Added", "Retired"], rows)


@commands.command()
def export(
    number: Number,
    file: Annotated[Path | None, typer.Argument(show_default="writer-DATE-TIME.zip")] = None,
    location: Location = None,
) -> None:
    """Write all of one writer's data to a zip file, unencrypted."""
    file = file or dated("writer", ".zip")
    with signed_in(location) as vault:
        vault.writers.export(number, file)
    say(f"Wrote {file}. It is not encrypted.")


@commands.command()
def erase(
    number: Number,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    location: Location = None,
) -> None:
    """Destroy a writer's data for good. At a terminal it asks first, unless PARAPH_PASSWORD is set."""
    with signed_in(location) as vault:
        writer = vault.writers.get(number)
        is_attended = sys.stdin.isatty() and not os.environ.get("PARAPH_PASSWORD")
        if is_attended and not yes:
            say(f"{writer.number} {writer.name}: {_specimens(writer)}")
            if not typer.confirm("Erase this writer for good?"):
                raise ParaphError("Nothing was erased.")
        vault.writers.erase(number)
    say("Erased. Backups made before now still hold this writer.")


def _read(paths: list[Path], skipped: Sequence[int] = ()) -> list["SignatureFile"]:
    from paraph.reading.files import list_files
    from paraph.vault import SignatureFile, split_card

    specimens = [specimen for file in list_files(paths) for specimen in split_card(SignatureFile.read(file))]
    if unknown := [number for number in skipped if not 1 <= number <= len(specimens)]:
        raise ParaphError(f"There is no specimen {unknown[0]} to skip: the files hold {len(specimens)}.")
    return [specimen for number, specimen in enumerate(specimens, 1) if number not in skipped]


def _announce(deed: str, enrolment: "Enrolment", as_json: bool = False) -> None:
    from paraph.vault.results import writer_record

    if as_json:
        print_json(writer_record(enrolment.writer) | {"warnings": enrolment.check.warnings})
    else:
        say(f"{deed} {enrolment.writer.number}: {_specimens(enrolment.writer)}.")
    for warning in enrolment.check.warnings:
        complain(warning)


def _specimens(writer: "Writer") -> str:
    counts = {kind: len(writer.references(kind)) for kind in writer.kinds}
    kinds = (f"{count} {kind}{'s' * (count > 1)}, {writer.consistency[kind]}" for kind, count in counts.items())
    return "; ".join(kinds) + " (few specimens)" * writer.has_few_specimens
