"""Every command, from a cold start, at a usual size and at ten times that: `python benchmarks/vault/commands.py`.

Times are seconds of processor time, workers included, so other work on the machine hardly changes them.
Signatures are synthetic scans, and the vaults are filled as in scale.py. Training is timed with the models.
"""

import argparse
import io
import os
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps
from scale import OPERATOR, PASSWORD, fill, scan_file

from paraph.reading.images.raster import encode_png
from paraph.reading.traces.formats import WRITERS
from paraph.synthetic import SyntheticWriter
from paraph.vault import Vault

QUERIES, PAGES, CORPUS_WRITERS = 20, 2, 1  # at the usual size


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def on_page(data):
    """Under lines of print on a sheet of A4, at 200 dpi."""
    signature, page = Image.open(io.BytesIO(data)).convert("L"), Image.new("L", (1654, 2339), "white")
    signature = ImageOps.autocontrast(ImageOps.contain(signature, (500, 260)), cutoff=(0, 50))
    text = "Please pay the sum below from my account to the account of the same name at your branch.\n" * 20
    ImageDraw.Draw(page).text((170, 400), f"{text}\nYours faithfully,", font_size=30, spacing=18)
    page.paste(signature, (200, 1500))
    page.save(buffer := io.BytesIO(), "JPEG", dpi=(200, 200))
    return buffer.getvalue()


def lay_out(folder, scale, writers):
    for number in range(5 + QUERIES * scale):
        write(folder / ("references" if number < 5 else "queries") / f"{number}.png", scan_file(0, number).data)
    for number in range(PAGES * scale):
        write(folder / "pages" / f"{number}.jpg", on_page(scan_file(0, number).data))
    for writer in map(SyntheticWriter, range(CORPUS_WRITERS * scale)):
        for truth, count in (("genuine", 8), ("forged", 4)):
            for number in range(count):
                scan = getattr(writer, f"{truth}_scan")(number)
                write(folder / "corpus" / writer.name / truth / f"{number}.png", encode_png(scan))
    write(folder / "trace.txt", WRITERS[".txt"].encode(SyntheticWriter(0).genuine_trace(0)))
    (folder / "list.csv").write_text("".join(f"P0,queries/{n}.png\n" for n in range(5, 5 + QUERIES * scale)))
    with Vault.create(folder, OPERATOR, PASSWORD)[0] as vault:
        fill(vault, writers * scale)


COMMANDS = [
    "init --vault new.db",
    "convert trace.txt trace.inkml",
    "compare queries -r references",
    "locate pages",
    "evaluate corpus",
    "enroll P0 references",
    "batch list.csv",
    "verify P0 references/0.png",
    "identify references/0.png",
    "writers",
    "writers an",
    "reviews",
    "amend P0 --name Endo",
    "export P0",
    "audit",
    "audit --verify",
    "backup backup",
    "restore backup --vault restored.db",
    "erase P0",
    "operators rotate-key",
]


def processor_seconds(command, folder):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    done = subprocess.run([sys.executable, "-m", "paraph", *command.split()], cwd=folder, capture_output=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{command}: {done.stderr.decode()}")
    return spent() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=10_000, help="in the vault of the usual size")
    writers, seconds = parser.parse_args().writers, defaultdict(list)
    os.environ.update(PARAPH_OPERATOR=OPERATOR, PARAPH_PASSWORD=PASSWORD, PARAPH_VAULT="vault.db")
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            lay_out(Path(folder), scale, writers)
            for command in COMMANDS:
                seconds[command].append(processor_seconds(command, folder))
    print("| Command | Usual | Tenfold |\n|---|--:|--:|")
    for command, (usual, tenfold) in seconds.items():
        print(f"| `{command}` | {usual:.1f} | {tenfold:.1f} |")


if __name__ == "__main__":
    main()
