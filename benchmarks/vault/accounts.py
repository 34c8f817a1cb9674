"""Accounts under load: `python -m benchmarks.vault.accounts panels CORPUS CHEQUES`, or `import`.

`panels` lays a corpus's signatures on whole real cheques, in 1 bit at 200 dpi, and clears them on accounts of five
signatories under `any 1`. `import` imports synthetic customers, and kills the command twice on the way.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime
from itertools import count, cycle
from pathlib import Path

import numpy as np
from benchmarks.clearing.cheques import on_cheque, unsigned_cheques

from paraph import Outcome, read_corpus
from paraph.evaluation.slices import spread
from paraph.parallel import batched
from paraph.synthetic import SyntheticWriter
from paraph.vault import (
    Action,
    AuditFilter,
    EnrolmentError,
    MandateChange,
    SignatureFile,
    Vault,
    encode_trace_file,
)

PASSWORD, SPECIMENS, PANEL, SYNTHETIC_WRITERS = "a long password", 5, 5, 100


def panels(vault, folder, options):
    rng, serials, enrolled = np.random.default_rng(0), count(1), []
    cheques, tallies = cycle(unsigned_cheques(options.cheques, 4)), {"genuine": Counter(), "forged": Counter()}
    for writer in read_corpus(options.corpus).writers:
        with suppress(EnrolmentError):
            files = [SignatureFile(file.name, file.read_bytes()) for file in writer.genuine[:SPECIMENS]]
            vault.specimens.enrol(writer.name, files)
            enrolled.append(writer)
    for number, panel in enumerate(panel for panel in batched(enrolled, PANEL) if len(panel) == PANEL):
        vault.accounts.change(MandateChange(str(number), [writer.name for writer in panel], ["any 1"]))
        for writer in panel:
            queries = {"genuine": spread(writer.genuine[SPECIMENS:], options.genuine)}
            for truth, files in (queries | {"forged": spread(writer.forged, options.forged)}).items():
                for file in files:
                    cheque = SignatureFile("cheque.tiff", on_cheque(file.read(), *next(cheques), rng))
                    document = vault.documents.clear(str(number), cheque, reference=f"1{next(serials)}", attended=False)
                    tallies[truth].update([document.outcome, f"({document.grounds[0].code})"])
    for truth, tally in tallies.items():
        total = sum(tally[outcome] for outcome in Outcome)
        print(f"{total} {truth}:", ", ".join(f"{key} {100 * n / total:.1f}%" for key, n in tally.most_common()))


def import_(vault, folder, options):
    for seed in range(SYNTHETIC_WRITERS):
        trace = SyntheticWriter(seed).genuine_trace(0)
        (folder / f"{seed}.txt").write_bytes(encode_trace_file(trace, datetime(2027, 1, 2, 9)))
    rows = (f"C-{n},{n % SYNTHETIC_WRITERS}.txt,Customer {n},{1000 + n // 2}" for n in range(options.customers))
    (folder / "list.csv").write_text("\n".join(["writer,file,name,account", *rows]))
    command = [sys.executable, "-m", "paraph", "import", "list.csv", "--vault", vault.name]
    run = {"cwd": folder, "env": os.environ | {"PARAPH_OPERATOR": "benchmark", "PARAPH_PASSWORD": PASSWORD}}
    start = time.perf_counter()
    for share in (0.2, 0.6):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **run) as process:
            while process.poll() is None and vault.writers.count() < share * options.customers:
                time.sleep(0.5)
            process.kill()
        print(f"Killed with {vault.writers.count():,} enrolled.")
    subprocess.run(command, stderr=subprocess.DEVNULL, check=True, **run)
    seconds, enrolments = time.perf_counter() - start, vault.audit.entries(AuditFilter([Action.ENROL]), 10**9)
    panel_sizes = Counter(len(account.mandate.signatories) for account in vault.accounts.search(limit=10**9))
    print(f"{seconds:.0f} s: {len(enrolments):,} enrolments of {len({one.writer for one in enrolments}):,} writers.")
    print(f"Accounts by their number of signatories: {dict(panel_sizes)}. Audit whole: {vault.audit.verify().ok}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)
    (job := jobs.add_parser("panels")).set_defaults(job=panels)
    job.add_argument("corpus")
    job.add_argument("cheques", type=Path)
    job.add_argument("--genuine", type=int, default=3, help="cheques for each writer")
    job.add_argument("--forged", type=int, default=8)
    (job := jobs.add_parser("import")).set_defaults(job=import_)
    job.add_argument("--customers", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Vault.create(name, "benchmark", PASSWORD)[0] as vault:
        options.job(vault, Path(name), options)


if __name__ == "__main__":
    main()
