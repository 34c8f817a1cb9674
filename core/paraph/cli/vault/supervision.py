"""Operators, settings and the audit trail."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from paraph.cli import options
from paraph.cli.output import ERROR, complain, print_json, print_table, say, show_progress
from paraph.cli.vault.access import (
    Location,
    ask,
    ask_new_password,
    list_roles,
    report_losses,
    show_recovery_key,
    signed_in,
)
from paraph.errors import ParaphError
from paraph.verdicts.verdict import Policy

if TYPE_CHECKING:
    from paraph.vault import AuditEntry, AuditReport

commands = typer.Typer()

Deed = Literal["list", "add", "remove", "set-role", "reset-password", "change-password", "rotate-key", "recover"]


@commands.command()
def operators(
    deed: Annotated[Deed, typer.Argument(metavar="[ACTION]")] = "list",
    name: Annotated[str, typer.Argument(help="The operator to act on.", show_default=False)] = "",
    role: Annotated[Literal["clerk", "supervisor"] | None, typer.Option(help="For add and set-role.")] = None,
    location: Location = None,
    as_json: options.Json = False,
) -> None:
    """List operators, or: add, remove, set-role, reset-password, change-password, rotate-key, recover.

    New passwords come from a prompt or PARAPH_NEW_PASSWORD, and the recovery key likewise or PARAPH_RECOVERY_KEY.
    """
    from paraph.vault import Role, Vault

    if (deed in ("list", "change-password", "rotate-key")) == bool(name):
        raise ParaphError(f"`paraph operators {deed}` takes {'no' if name else 'an operator’s'} name.")
    if deed == "set-role" and not role:
        raise ParaphError("Say which role with --role.")
    if deed == "recover":
        with Vault(location) as vault:
            vault.recover(ask("PARAPH_RECOVERY_KEY", "Recovery key", secret=True), name, ask_new_password())
        say(f"{name} is now a supervisor, with the new password.")
        return
    with signed_in(location) as vault:
        match deed:
            case "add":
                vault.operators.add(name, ask_new_password(), Role(role or Role.CLERK))
            case "remove":
                vault.operators.remove(name)
                complain("Removed. If they may have kept a key, run `paraph operators rotate-key`.")
            case "set-role":
                vault.operators.set_role(name, Role(role or Role.CLERK))
            case "reset-password":
                vault.operators.reset_password(name, ask_new_password())
            case "change-password":
                vault.operators.change_password(ask("PARAPH_PASSWORD", "Old password", secret=True), ask_new_password())
            case "rotate-key":
                with show_progress() as progress:
                    show_recovery_key(vault.rotate_key(progress))
                report_losses(vault.losses)
        if deed != "list":
            say("Done.")
        else:
            list_roles("Operator", vault.operators.all(), as_json)


@commands.command()
def settings(
    policy: Annotated[Policy | None, typer.Option(help="The loosest policy that a verification may use.")] = None,
    engine: Annotated[str | None, typer.Option(help="A shipped engine's name, or a model folder.")] = None,
    strict_above: Annotated[
        str | None, typer.Option(help="The amount above which the policy is strict, or 'none'.")
    ] = None,
    second_person_above: Annotated[
        str | None, typer.Option(help="The amount above which a second person must decide, or 'none'.")
    ] = None,
    page_days: Annotated[int | None, typer.Option(help="How many days documents keep their pages.")] = None,
    location: Location = None,
) -> None:
    """Show or change the vault's policy, engine and limits."""
    from paraph.reading.lists.amounts import read_amount

    typed = {"strict_above": strict_above, "second_person_above": second_person_above}
    limits = {name: None if text.lower() == "none" else read_amount(text) for name, text in typed.items() if text}
    with signed_in(location) as vault:
        if engine:
            vault.settings.set_engine(engine)
        if policy:
            vault.settings.set_policy(policy)
        if limits:
            vault.settings.set_limits(replace(vault.settings.limits, **limits))
        if page_days is not None:
            vault.settings.set_page_days(page_days)
        say(f"Policy: {vault.settings.policy}")
        say(f"Engine: {vault.settings.engine}")
        for name, amount in vars(vault.settings.limits).items():
            say(f"{name.replace('_', ' ').capitalize()}: {'none' if amount is None else f'{amount:,}'}")
        say(f"Pages are kept for {vault.settings.page_days:,} days.")


@commands.command()
def audit(
    actions: Annotated[list[str] | None, typer.Option("--action", help="Such as verify or erase. May repeat.")] = None,
    operator: Annotated[str, typer.Option(help="Only this operator's entries.")] = "",
    writer: Annotated[str, typer.Option(help="Only entries about this customer number.")] = "",
    account: Annotated[str, typer.Option(help="Only entries about this account and its documents.")] = "",
    reference: Annotated[str, typer.Option(help="Only entries about this reference or serial.")] = "",
    since: Annotated[datetime | None, typer.Option(metavar="DATE", help="From this local date or time.")] = None,
    until: Annotated[datetime | None, typer.Option(metavar="DATE", help="Before this local date or time.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="List this many of the latest entries.")] = 200,
    csv: Annotated[Path | None, typer.Option(help="Export every matching entry to this file.")] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Check the whole chain and the records.")] = False,
    checkpoints: Annotated[list[Path] | None, typer.Option(help="Also check against this file. May repeat.")] = None,
    location: Location = None,
    as_json: options.Json = False,
) -> None:
    """List, export or verify the audit trail."""
    from paraph.vault import Action, AuditFilter

    if not set(actions or ()) <= set(Action):
        raise ParaphError(f"The actions are {', '.join(Action)}.")
    where = AuditFilter(
        [Action(action) for action in actions or ()], operator, writer, since, until, account, reference
    )
    with signed_in(location) as vault:
        if csv:
            complain(f"Wrote {vault.audit.export(csv, where):,} entries to {csv}.")
        if verify or checkpoints:
            with show_progress() as progress:
                found = vault.audit.verify(checkpoints or (), progress)
            _print_report(found, as_json)
        elif not csv:
            entries = vault.audit.entries(where, limit + 1)
            _print_entries(entries[:limit][::-1], as_json)
            if len(entries) > limit:
                complain(f"These are the latest {limit}; --limit shows more.")


def _print_entries(entries: list["AuditEntry"], as_json: bool) -> None:
    if as_json:
        for entry in entries:
            print_json(entry.record())
        return
    rows = (
        [
            *(str(e.number), f"{e.time.astimezone():%Y-%m-%d %H:%M:%S}", e.operator, e.action, e.writer, e.outcome),
            "; ".join(filter(None, (e.account and f"account {e.account}", e.reference, e.purpose, e.note, e.summary))),
        ]
        for e in entries
    )
    print_table(["Entry", "Time", "Operator", "Action", "Writer", "Outcome", "Details"], rows)


def _print_report(found: "AuditReport", as_json: bool) -> None:
    from paraph.vault.results import report_record

    if as_json:
        print_json(report_record(found))
    elif found.ok:
        whole = "whole, but for the losses that it records" if found.losses else "whole"
        say(f"The audit trail is {whole}: {found.entries:,} entries, ending in {found.head}.")
        say(f"It agrees with {found.checkpoints:,} checkpoints, the oldest of entry {found.oldest_checkpoint}.")
    if found.ok and found.oldest_checkpoint != 1:
        complain("These checkpoints do not go back to the vault's start; --checkpoints takes older files of them.")
    for sentence in (*found.losses, *found.problems):
        complain(sentence)
    if not found.ok:
        raise typer.Exit(ERROR)
