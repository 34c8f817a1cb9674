"""The demo's writers and bank as files, for trying the commands."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from paraph.cli.output import print_table, say
from paraph.errors import ParaphError

commands = typer.Typer()

SPECIMENS = 5
CORPUS_WRITERS, CORPUS_GENUINE, CORPUS_FORGED = 3, 8, 4
# Typical signings, so that the first verdicts are clear. Each is used once, or the vault would take it for a copy.
GENUINE_QUERY, FORGED_QUERY, GENUINE_CHEQUE, FORGED_CHEQUE, JOINT_CHEQUE = 9, 2, 13, 6, 8
CONTENTS = (
    ("scans, traces", "C-1001’s specimens, a genuine signature and a forgery", "compare, enroll, verify"),
    ("cards", "a specimen card for each other customer", "enroll"),
    ("cheques", "a genuine one, a forged one, and one with two signatures", "verify, clear, locate"),
    ("customers.csv", "C-1003 to C-1006", "import"),
    ("mandates.csv", "their company’s account", "account --from"),
    ("queries.csv", "C-1001’s signatures and forgeries", "batch"),
    ("day.x937", "a night’s cheques, good and bad", "batch"),
    ("corpus", "genuine and forged traces of three writers", "evaluate"),
)

Files = Iterator[tuple[str, bytes]]


@commands.command()
def samples(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Write made-up signatures, cheques and lists, to try the other commands on."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ParaphError(f"{folder}: this already exists and is not an empty folder; choose another name.")
    for name, data in [*_signatures(), *_bank()]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(data)
    print_table(["Sample", "Holds", "For"], CONTENTS)
    say(f"Go into {folder}, and try this. The README goes on from there.")
    say("paraph compare scans/genuine.png scans/forged.png --references scans/specimens")


def _signatures() -> Files:
    from paraph.signatures import Kind
    from paraph_desktop.models.exploring.demo import synthetic_corpus

    for kind in Kind:
        writer = synthetic_corpus(kind).writers[0]
        for file in writer.genuine[:SPECIMENS]:
            yield f"{kind}s/specimens/{file.name}", file.read_bytes()
        for name, file in (("genuine", writer.genuine[GENUINE_QUERY]), ("forged", writer.forged[FORGED_QUERY])):
            yield f"{kind}s/{name}{Path(file.name).suffix}", file.read_bytes()
    for writer in synthetic_corpus(Kind.TRACE, CORPUS_WRITERS).writers:
        for truth, files in (("genuine", writer.genuine[:CORPUS_GENUINE]), ("forged", writer.forged[:CORPUS_FORGED])):
            yield from ((f"corpus/{writer.name}/{truth}/{file.name}", file.read_bytes()) for file in files)


def _bank() -> Files:
    from paraph.reading.images.raster import encode_png
    from paraph.reading.lists.spreadsheets import encode_csv
    from paraph.synthetic import SyntheticWriter
    from paraph.synthetic.cheques import encode_cash_letter, specimen_card
    from paraph_desktop.models.exploring import demo_bank as bank
    from paraph_desktop.models.exploring.demo import FIRST_NUMBER

    writers = {f"C-{FIRST_NUMBER + seed}": SyntheticWriter(seed) for seed in range(bank.WRITERS_NEEDED)}
    first, second, *officers = writers
    for number in (second, *officers):
        signatures = [writers[number].genuine_scan(signing) for signing in range(SPECIMENS)]
        yield f"cards/{number}.png", encode_png(specimen_card(writers[number].name, signatures))

    cheques = {
        "genuine": bank.SampleCheque(bank.JOINT, "240.00", [0]).written(GENUINE_CHEQUE),
        "forged": bank.SampleCheque(bank.JOINT, "3900.00", forged=[0]).written(FORGED_CHEQUE),
        "joint": bank.SampleCheque(bank.JOINT, "7500.00", [0, 1]).written(JOINT_CHEQUE),
    }
    yield from ((f"cheques/{name}.png", encode_png(cheque.scan())) for name, cheque in cheques.items())
    yield "day.x937", encode_cash_letter([one.written(n) for n, one in enumerate(bank.A_DAY, bank.FIRST_SERIAL)])

    customers = [(number, f"cards/{number}.png", writers[number].name) for number in officers]
    yield "customers.csv", encode_csv(["writer", "file", "name"], customers)
    mandate = [(bank.COMPANY, number, group, "") for number, group in zip(officers, bank.GROUPS, strict=True)]
    mandate += [(bank.COMPANY, "", "", rule) for rule in bank.COMPANY_RULES]
    yield "mandates.csv", encode_csv(["account", "signatory", "group", "rule"], mandate)
    queries = ("scans/genuine.png", "traces/genuine.txt", "scans/forged.png", "traces/forged.txt")
    yield "queries.csv", encode_csv(["writer", "file"], [(first, query) for query in queries])
