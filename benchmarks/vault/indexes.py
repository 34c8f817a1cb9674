"""What many writers add to a cold `enroll`, `identify` and `writers TEXT`: `python benchmarks/vault/indexes.py`.

The vaults are filled as in scale.py, and timed turn about. Each round enrols, identifies and finds another writer.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from scale import FEW, OPERATOR, PASSWORD, fill, scan_file

from paraph.synthetic.names import personal_name
from paraph.vault import Vault


class Seconds(NamedTuple):
    wall: float
    processor: float


def cold_seconds(many=100_000, rounds=3):
    """The median `Seconds` of each command, by the number of writers."""
    with tempfile.TemporaryDirectory() as folder:
        vaults = {size: Path(folder, f"{size}.db") for size in (FEW, many)}
        for size, location in vaults.items():
            with Vault.create(location, OPERATOR, PASSWORD)[0] as vault:
                fill(vault, size)
        return time_commands(vaults, Path(folder), range(rounds))


def time_commands(vaults, folder, seeds):
    runs = defaultdict(lambda: defaultdict(list))
    for seed in seeds:
        files, name = [scan_file(seed, number) for number in range(6)], personal_name(seed)
        for file in files:
            (folder / file.name).write_bytes(file.data)
        for command, *arguments in (
            ["enroll", f"P{seed}", *(file.name for file in files[:5]), "--name", name],
            ["identify", files[5].name],
            ["writers", name],
        ):
            for size, location in vaults.items():
                seconds, printed = _run([command, *arguments, "--vault", str(location)], folder)
                assert f"P{seed}" in printed, printed
                runs[command][size].append(seconds)
    return {
        command: {size: Seconds(*map(median, zip(*times, strict=True))) for size, times in by_size.items()}
        for command, by_size in runs.items()
    }


def _run(arguments, folder):
    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    env, before = os.environ | {"PARAPH_OPERATOR": OPERATOR, "PARAPH_PASSWORD": PASSWORD}, clocks()
    printed = subprocess.check_output([sys.executable, "-m", "paraph", *arguments], cwd=folder, env=env, text=True)
    return Seconds(*(end - start for start, end in zip(before, clocks(), strict=True))), printed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=100_000)
    many = parser.parse_args().writers
    print(f"| Seconds, wall (processor) | {FEW} writers | {many:,} writers |\n|---|--:|--:|")
    for command, by_size in cold_seconds(many).items():
        print(f"| `{command}` |", *(f"{wall:.2f} ({processor:.2f}) |" for wall, processor in by_size.values()))


if __name__ == "__main__":
    main()
