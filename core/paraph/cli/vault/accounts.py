"""Accounts, and bringing a bank's customers in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli import options
from paraph.cli.output import ERROR, complain, print_json, print_table, say, show_progress
from paraph.cli.vault.access import Location, dated, signed_in
from paraph.errors import ParaphError

if TYPE_CHECKING:
    from paraph.vault import Account, Signatory, Vault

commands = typer.Typer()


@commands.command()
def account(
    number: Annotated[str | None, typer.Argument(metavar="[ACCOUNT]", show_default=False)] = None,
    signatories: Annotated[
        list[str] | None,
        typer.Option("--signatory", metavar="WRITER[:GROUP[:FROM[:UNTIL]]]", help="Replaces them all. May repeat."),
    ] = None,
    rules: Annotated[
        list[str] | None, typer.Option("--rule", help="Such as 'any 2 up to 5000'. Replaces them all. May repeat.")
    ] = None,
    no_rules: Annotated[bool, typer.Option("--no-rules", help="Remove every rule.")] = False,
    instructions: Annotated[str | None, typer.Option(help="Shown with every verdict.")] = None,
    always_refer: Annotated[bool | None, typer.Option(help="Accept nothing without a person.")] = None,
    source: Annotated[Path | None, typer.Option("--from", metavar="LIST", help="Set many accounts from CSV.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Show every version.")] = False,
    location: Location = None,
    as_json: options.Json = False,
) -> None:
    """Show an account's mandate, or replace the parts given."""
    from paraph.vault import MandateChange, read_mandates
    from paraph.vault.results import account_record

    is_change = any(part is not None for part in (signatories, rules, instructions, always_refer)) or no_rules
    if (number is None) == (source is None) or (source and is_change):
        raise ParaphError("Give either an account, or --from with nothing else.")
    options.refuse({"rule": rules and no_rules}, "with --no-rules")
    changes = read_mandates(source) if source else []
    with signed_in(location) as vault:
        if number is None:
            with show_progress() as progress:
                accounts = vault.accounts.change_all(changes, progress)
        elif is_change:
            panel = [_signatory(vault, text) for text in signatories] if signatories else None
            change = MandateChange(number, panel, [] if no_rules else rules, instructions, always_refer)
            accounts = [vault.accounts.change(change)]
        else:
            accounts = [vault.accounts.get(number)]
        for one in accounts if as_json or number else ():
            for version in range(1 if history else one.version, one.version + 1):
                print_json(account_record(one, version)) if as_json else _print_mandate(vault, one, version)
    if source and not as_json:
        say(f"Set the mandates of {len(accounts):,} account{'s' * (len(accounts) != 1)}.")


@commands.command("import")
def import_(
    path: Annotated[Path, typer.Argument(metavar="LIST", help="Columns: writer, file; perhaps name, account, group.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="For the result.", show_default="import-DATE-TIME.csv")
    ] = None,
    location: Location = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Enrol many customers from a list, each from one specimen or more. Run it again to resume."""
    from paraph.vault import ImportTotals, read_customers, write_imported
    from paraph.vault.results import IMPORTED, import_record

    customers, out, results = read_customers(path), out or dated("import", ".csv"), []
    IMPORTED.check(out, [path])
    with signed_in(location, None, device) as vault, show_progress() as progress:
        for done in vault.import_customers(customers, progress):
            results.append(done)
            if isinstance(done.result, ParaphError):
                complain(f"Line {done.customer.line}, {done.customer.number}: {done.result}")
            if as_json:
                print_json(import_record(done))
    write_imported(out, results)
    (complain if as_json else say)(f"{ImportTotals.of(results)} Wrote {out}.")
    if any(isinstance(done.result, ParaphError) for done in results):
        raise typer.Exit(ERROR)


@commands.command()
def specimens(
    keep: Annotated[list[int] | None, typer.Option(help="A verification to keep as a specimen. May repeat.")] = None,
    keep_all: Annotated[bool, typer.Option("--keep-all", help="Keep all that would be listed.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10**6)] = 200,
    location: Location = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """List accepted signatures of writers who have too few specimens, or keep them as specimens."""
    from paraph.vault.results import verification_record

    options.refuse({"json": as_json and (keep or keep_all)}, "when signatures are kept")
    with signed_in(location, None, device) as vault, show_progress() as progress:
        candidates = [] if keep and not keep_all else vault.specimens.candidates(limit)
        kept = vault.specimens.keep([one.id for one in candidates] if keep_all else keep or [], progress)
    refused = {id_: error for id_, error in kept.items() if isinstance(error, ParaphError)}
    for id_, error in refused.items():
        complain(f"Verification {id_}: {error}")
    if keep or keep_all:
        say(f"Kept {len(kept) - len(refused):,} of {len(kept):,} as specimens.")
        raise typer.Exit(ERROR if refused else 0)
    if as_json:
        for one in candidates:
            print_json(verification_record(one))
    elif candidates:
        rows = ([str(v.id), f"{v.time.astimezone():%Y-%m-%d}", v.writer, v.file, v.reasons[0]] for v in candidates)
        print_table(["Verification", "Day", "Writer", "File", "Why"], rows)
    else:
        say("No writer with too few specimens has an accepted signature.")


def _signatory(vault: "Vault", text: str) -> "Signatory":
    """A customer number may itself hold a colon."""
    from paraph.vault.accounts.lists import read_signatory

    parts = text.split(":")
    heads = (count for count in range(len(parts), 1, -1) if vault.writers.names([":".join(parts[:count])]))
    count = next(heads, 1)
    if len(parts) - count > 3:
        raise ParaphError(f"“{text}” has too many parts; a signatory is WRITER[:GROUP[:FROM[:UNTIL]]].")
    return read_signatory(":".join(parts[:count]), *parts[count:])


def _print_mandate(vault: "Vault", account: "Account", version: int) -> None:
    made = account.versions[version - 1]
    mandate, names = made.mandate, vault.writers.names(one.writer for one in made.mandate.signatories)
    time = made.time.astimezone()
    say(f"Account {account.number}, version {version}, set by {made.operator} on {time:%Y-%m-%d at %H:%M}.")
    rows = (
        [one.writer or "(erased)", names.get(one.writer, ""), one.group, str(one.start or ""), str(one.end or "")]
        for one in mandate.signatories
    )
    print_table(["Signatory", "Name", "Group", "From", "Until"], rows)
    for sentence in mandate.in_words:
        say(sentence)
    if mandate.instructions:
        say(f"Instructions: {mandate.instructions}")
