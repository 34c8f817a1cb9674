import os
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks"


@pytest.mark.parametrize("folder", [FOLDER, FOLDER / "vault", FOLDER / "clearing"], ids=lambda folder: folder.name)
def test_every_benchmark_can_be_imported(folder):
    if folder.name == "vault" and sys.platform == "win32":
        pytest.skip("the vault's benchmarks fork, and read POSIX's counts of time and memory")
    names = ", ".join(sorted(path.stem for path in folder.glob("*.py")))
    env = os.environ | {"PYTHONPATH": str(FOLDER.parent)}
    subprocess.run([sys.executable, "-c", f"import {names}"], cwd=folder, env=env, check=True)
