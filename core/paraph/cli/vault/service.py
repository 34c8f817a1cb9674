"""The HTTP service, and its callers' tokens."""

import logging
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer

from paraph.cli import options
from paraph.cli.output import complain, print_json, say
from paraph.cli.vault.access import Location, list_roles, signed_in
from paraph.errors import ParaphError

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="Any other than loopback takes a certificate.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    certificate: Annotated[Path | None, typer.Option(help="For TLS, as PEM.")] = None,
    key: Annotated[Path | None, typer.Option(help="Its private key, unless that is in the same file.")] = None,
    megabytes: Annotated[int | None, typer.Option(min=1, help="The largest request.", show_default="32")] = None,
    rate: Annotated[
        float | None, typer.Option(min=0.01, help="Requests a second, for each caller.", show_default="2000")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="Requests that are worked on at once.", show_default="16 a core, up to 48")
    ] = None,
    location: Location = None,
    device: options.Device = None,
) -> None:
    """Answer the bank's other systems over HTTP, until stopped. /openapi.json describes how."""
    from paraph.service import Capacity, Server

    given = {"megabytes": megabytes, "rate": rate, "threads": threads}
    capacity = Capacity(**{name: value for name, value in given.items() if value})  # type: ignore[arg-type]
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("paraph.service").setLevel(logging.INFO)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes from malformed bodies
    with signed_in(location, None, device, workers=True) as vault:
        server = Server(vault, host, port, certificate=certificate, key=key, capacity=capacity)
        with ExitStack() as stack:
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: server.stop()))
            say(f"Serving {vault.name} at {server.url}")
            server.run()


@commands.command()
def callers(
    deed: Annotated[Literal["list", "issue", "revoke"], typer.Argument(metavar="[ACTION]")] = "list",
    name: Annotated[str, typer.Argument(help="The system that calls.", show_default=False)] = "",
    role: Annotated[
        Literal["monitor", "payments", "onboarding"],
        typer.Option(help="monitor reads metrics; payments also verifies and clears; onboarding also enrols."),
    ] = "payments",
    location: Location = None,
    as_json: options.Json = False,
) -> None:
    """List the service's callers, or: issue, revoke a token."""
    from paraph.vault import Role

    if (deed == "list") == bool(name):
        raise ParaphError(f"`paraph callers {deed}` takes {'no' if name else 'a caller’s'} name.")
    with signed_in(location) as vault:
        if deed == "issue":
            token = vault.callers.issue(name, Role(role))
            print_json({"name": name.strip(), "role": role, "token": token}) if as_json else say(token)
            complain("Hand this token over in private. It is not shown again.")
        elif deed == "revoke":
            vault.callers.revoke(name)
            complain("Revoked.")
        else:
            list_roles("Caller", vault.callers.all(), as_json)
