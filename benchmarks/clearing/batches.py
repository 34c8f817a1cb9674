"""`paraph batch` on this machine's cores: beside the first release, over a long list, and on a GPU."""

import subprocess
import tarfile
from collections import Counter
from pathlib import Path

from benchmarks.clearing.bench import megabytes
from benchmarks.clearing.cheques import cloned, write_list, write_night

RELEASE = "ffb59c4"
ENROL = """
import sys, pathlib
from paraph.vault import EnrolmentError, SignatureFile, Vault
with Vault(sys.argv[1]) as vault:
    vault.sign_in(*sys.argv[2:4])
    for folder in map(pathlib.Path, sys.argv[4:]):
        try:
            vault.specimens.enrol(folder.name, [SignatureFile.read(file) for file in sorted(folder.iterdir())])
        except EnrolmentError:
            pass
"""


def cheques(bench):
    """The release has no accounts, so it gets the list by writer."""
    some = bench.cheques[: bench.options.rows]
    by_writer, release = write_list(bench.path(".csv"), some, "writer"), _release(bench)
    bench.run("init", "--vault", vault := bench.path(".db"), environment=release)
    operator = (bench.environment[f"PARAPH_{name}"] for name in ("OPERATOR", "PASSWORD"))
    bench.start("-c", ENROL, vault, *operator, *{one.specimens for one in some}, environment=release).communicate()
    before = bench.timed("batch", by_writer, "--vault", vault, environment=release)
    _show("the release, by writer", before)
    for name, listed in (("by writer", by_writer), ("by account", write_list(bench.path(".csv"), some))):
        _show(name, now := bench.timed("batch", listed, "--vault", bench.vault(some), "--device", "cpu"))
        times, cold = now.rate / before.rate, before.seconds[-1] / now.seconds[-1]
        print(f"    {times:.1f} times the release's rate, or {cold:.1f} with the start of each command")


def memory(bench):
    """Traces, which are quick. The results are also written as CSV."""
    traces = write_night(bench.folder / "traces", bench.traces, None, 35)
    rows, sizes = cloned(traces, -(-bench.options.items // len(traces)))[: bench.options.items], []

    def weigh(process, done):
        if done % (len(rows) // 10) == 0 and done < len(rows):
            sizes.append(megabytes(process))

    listed = write_list(bench.path(".csv"), rows)
    timed = bench.timed("batch", listed, "--vault", bench.vault(rows), "--out", bench.path(".csv"), each=weigh)
    _show("traces", timed)
    print("    MiB of all processes after each tenth:", *sizes)


def gpu(bench):
    rows, verdicts = cloned(bench.cheques, bench.options.clones), []
    listed, vault = write_list(bench.path(".csv"), rows), Path(bench.vault(rows))
    for device in ("cuda", "cpu"):
        (own := bench.path(".db")).write_bytes(vault.read_bytes())
        _show(device, timed := bench.timed("batch", listed, "--vault", own, "--device", device))
        verdicts.append([record["verdict"] for record in timed.records])
    print("  verdicts on the GPU and on the CPU:", dict(Counter(zip(*verdicts, strict=True))))


def _release(bench):
    """The environment in which the first release runs."""
    folder, archive = bench.folder / "release", bench.path(".tar")
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=Path(__file__).parents[2], check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": ":".join(str(folder / part) for part in ("core", "models", "capture_app"))}


def _show(name, timed):
    tally = Counter(record.get("verdict", "error") for record in timed.records)
    print(f"  {name}: {timed.rate:.1f} a second; {len(timed.records):,} in {timed.seconds[-1]:.1f} s; {dict(tally)}")
    print(f"    the command's own process takes {timed.serial_milliseconds:.2f} ms an item")
