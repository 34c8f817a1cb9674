"""What many writers add to a cold `enroll`, `identify` and `writers TEXT`."""

from collections import defaultdict
from statistics import median

from benchmarks.clearing.bench import OPERATOR, PASSWORD
from benchmarks.vault.scale import FEW, fill, scan_file

from paraph.synthetic.names import personal_name
from paraph.vault import Vault

ROUNDS = 5


def writers(bench):
    """The two vaults are timed turn about. Each round enrols, identifies and finds another writer."""
    vaults, seconds = {size: bench.path(".db") for size in (FEW, bench.options.writers)}, defaultdict(list)
    for size, location in vaults.items():
        with Vault.create(location, OPERATOR, PASSWORD)[0] as vault:
            fill(vault, size)
    for seed in range(ROUNDS):
        files, name = [bench.path(".png") for _ in range(6)], personal_name(seed)
        for number, file in enumerate(files):
            file.write_bytes(scan_file(seed, number).data)
        commands = {"enroll": [f"P{seed}", *files[:5], "--name", name], "identify": files[5:], "writers": [name]}
        for command, arguments in commands.items():
            for size, location in vaults.items():
                timed = bench.timed(command, *arguments, "--vault", location)
                assert f"P{seed}" in str(timed.records)
                seconds[command, size].append(timed.seconds[-1])
    for command in commands:
        print(f"  {command}:", "; ".join(f"{median(seconds[command, size]):.2f} s at {size:,}" for size in vaults))
