"""Run Paraph from a clone, with nothing but Python: `python run.py demo`, or `python run.py test`.

The first run makes an environment in `.venv`. Any other arguments go to `paraph`, or after `test` to pytest.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    """Install the project, unless that was done since its requirements last changed. `[dev]` includes the rest."""
    requirements, stamp = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed{extra}"
    if any(one.exists() and one.read_bytes() == requirements for one in (stamp, ENVIRONMENT / "installed[dev]")):
        return
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    print("Installing Paraph and its libraries in .venv; this takes a few minutes, once.", file=sys.stderr)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit(2)
    stamp.write_bytes(requirements)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "paraph", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
