"""From file to recorded verdict, through each interface: `python -m benchmarks.clearing DATA [PART...]`.

DATA holds the research corpora. Signatures come from the test sets. It runs on Linux, in a clone, with nothing else
at work. By default it runs every part that this machine and the options allow.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.clearing import batches, cluster, service, verdicts, writers
from benchmarks.clearing.bench import Bench

import paraph  # noqa: F401  before torch, so that idle threads sleep

PARTS = [
    batches.cheques,
    verdicts.compare,
    verdicts.single,
    verdicts.recording,
    batches.memory,
    writers.writers,
    service.service,
]
ON_A_SERVER, ON_A_GPU = [cluster.cluster, cluster.kills], [batches.gpu]


def main():
    import torch

    parts = {part.__name__: part for part in PARTS + ON_A_SERVER + ON_A_GPU}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--server", help="the URL of a PostgreSQL server on which databases may be made")
    parser.add_argument("--each", type=int, default=20, help="cheques of each writer")
    parser.add_argument("--rows", type=int, default=500, help="of a batch that is timed on two cores")
    parser.add_argument("--clones", type=int, default=12, help="of each account, where more rows are needed")
    parser.add_argument("--items", type=int, default=50_000, help="of the batch whose memory is watched")
    parser.add_argument("--seconds", type=int, default=300, help="of load on the service")
    parser.add_argument("--writers", type=int, default=100_000, help="in the large vault")
    options = parser.parse_args()
    able = PARTS + ON_A_SERVER * bool(options.server) + ON_A_GPU * torch.cuda.is_available()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options)
        for part in [parts[name] for name in options.parts] or able:
            print(part.__name__, flush=True)
            part(bench)


if __name__ == "__main__":
    main()
