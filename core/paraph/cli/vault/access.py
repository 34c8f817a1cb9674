"""Creating a vault, signing in to it, and keeping it safe."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli.output import ERROR, complain, print_json, print_table, say, show_progress
from paraph.errors import ParaphError

if TYPE_CHECKING:
    from paraph.vault import Operator, Vault

commands = typer.Typer()

Location = Annotated[
    str | None,
    typer.Option(
        "--vault",
        metavar="PATH_OR_URL",
        help="A file or a postgresql:// URL.",
        show_default="PARAPH_VAULT, or a file in your data folder",
    ),
]
TrialEngine = Annotated[
    str | None,
    typer.Option("--engine", help="For supervisors: a shipped engine or a model folder.", show_default="the vault's"),
]


@commands.command()
def init(location: Location = None) -> None:
    """Create a vault and its first supervisor."""
    from paraph.vault import Vault

    operator = ask("PARAPH_OPERATOR", "First supervisor's name")
    vault, recovery_key = Vault.create(location, operator, ask_new_password("PARAPH_PASSWORD"))
    with vault:
        say(f"Created the vault {vault.name}, with {operator} as its supervisor.")
        show_recovery_key(recovery_key)


@commands.command()
def backup(
    file: Annotated[Path | None, typer.Argument(show_default="paraph-DATE-TIME.backup")] = None,
    location: Location = None,
) -> None:
    """Copy the vault to one encrypted file, while it is in use, and check the copy."""
    from paraph.vault.errors import DamagedVaultError

    file = file or dated("paraph", ".backup")
    try:
        with signed_in(location) as vault, show_progress() as progress:
            vault.backup(file, progress)
    except DamagedVaultError as error:
        for problem in error.problems:
            complain(problem)
        complain("`paraph operators rotate-key` mends the vault, by dropping what is damaged.")
        raise
    say(f"Wrote {file}. It opens with today's passwords and recovery key.")


@commands.command()
def restore(file: Path, location: Location = None) -> None:
    """Make a vault of a backup, where there is none yet. Damaged records are listed and left out."""
    from paraph.vault import Vault

    operator, password = ask_credentials()
    with _tidying_up_if_terminated(), show_progress() as progress:
        vault = Vault.restore(file, location, operator, password, progress)
    with vault:
        say(f"Restored to {vault.name}. Writers: {vault.writers.count():,}.")
    report_losses(vault.losses)


@contextmanager
def signed_in(
    location: str | None, engine: str | None = None, device: str | None = None, *, workers: bool = False
) -> Iterator["Vault"]:
    from paraph.vault import OpenVault, Vault

    with (
        _tidying_up_if_terminated(),
        OpenVault(location, device=device, workers=workers) as opened,
        Vault(opened, engine=engine) as vault,
    ):
        vault.sign_in(*ask_credentials())
        yield vault


@contextmanager
def _tidying_up_if_terminated() -> Iterator[None]:
    """A scheduler or a shutdown ends a command with SIGTERM, on which Python would leave half-written files behind."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def list_roles(heading: str, members: Sequence["Operator"], as_json: bool) -> None:
    if as_json:
        for member in members:
            print_json(asdict(member))
    else:
        print_table([heading, "Role"], ([member.name, member.role] for member in members))


def report_losses(losses: Sequence[str]) -> None:
    for loss in losses:
        complain(loss)
    if losses:
        complain("Every sound record was saved, but those above were damaged. The audit trail records the loss.")
        raise typer.Exit(ERROR)


def ask(variable: str, prompt: str, *, secret: bool = False, twice: bool = False) -> str:
    """From the environment, or else from the keyboard. Never from an option, which other users could see."""
    if value := os.environ.get(variable):
        return value
    try:
        return typer.prompt(prompt, hide_input=secret and sys.stdin.isatty(), confirmation_prompt=twice, err=True)
    except typer.Abort:  # whose own exit status, 1, would read as a verdict
        raise ParaphError(f"Nothing was typed; answer the prompt or set {variable}.") from None


def ask_credentials() -> tuple[str, str]:
    return ask("PARAPH_OPERATOR", "Operator"), ask("PARAPH_PASSWORD", "Password", secret=True)


def ask_new_password(variable: str = "PARAPH_NEW_PASSWORD") -> str:
    return ask(variable, "New password", secret=True, twice=sys.stdin.isatty())


def show_recovery_key(recovery_key: str) -> None:
    say(f"Recovery key: {recovery_key}")
    say("Keep it in a safe. It is not shown again, and it opens the vault if every password is lost.")


def dated(stem: str, suffix: str) -> Path:
    return Path(f"{stem}-{datetime.now():%Y%m%d-%H%M%S}{suffix}")
