"""The list of commands, and what becomes of errors."""

import atexit
import gc
import sys
import traceback

import typer

from paraph.cli import apps, compare, convert, evaluate, locate, models, samples
from paraph.cli.output import ERROR, complain, escape_what_streams_cannot_encode
from paraph.cli.vault import access, accounts, operations, service, supervision, verifying, writers
from paraph.errors import ParaphError
from paraph.parallel import tune_process

app = typer.Typer(
    help="Verify handwritten signatures, from scans and from stylus traces.",
    epilog="Exit status: 0 all accepted or done, 1 some verdict is review or reject, 2 an error.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, which hold signatures
)
for module in (
    apps,
    samples,
    compare,
    convert,
    locate,
    access,
    writers,
    accounts,
    verifying,
    operations,
    supervision,
    service,
    evaluate,
    models,
):
    app.add_typer(module.commands)


def main() -> None:
    tune_process()
    atexit.register(gc.freeze)
    escape_what_streams_cannot_encode()
    try:
        app(prog_name="paraph")
    except ParaphError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except Exception:  # Python's own status, 1, would read as a verdict
        traceback.print_exc()
    sys.exit(ERROR)
