import json
import os
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import settings

import paraph
from paraph.cli.app import main
from paraph.reading.images.raster import encode_png
from paraph.reading.traces.trace_file import encode_trace_file
from paraph.synthetic import SyntheticWriter

settings.register_profile("paraph", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("paraph")


@pytest.fixture(scope="session")
def require():
    """Skip for want of something on a user's machine. CI has everything, so there it fails."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def real_data(require):
    folder = os.environ.get("PARAPH_DATA")
    require(folder and Path(folder).is_dir(), "PARAPH_DATA does not name the folder of research corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def verifier():
    return paraph.Verifier()


@dataclass(frozen=True)
class Signer:
    """A synthetic writer who signs in one kind."""

    kind: str
    seed: int = 1

    def genuine(self, number):
        return getattr(SyntheticWriter(self.seed), f"genuine_{self.kind}")(number)

    def forged(self, number):
        return getattr(SyntheticWriter(self.seed), f"forged_{self.kind}")(number)

    def references(self, count=5):
        return [self.genuine(number) for number in range(count)]

    def other(self, seed):
        return Signer(self.kind, seed)


@pytest.fixture(params=["scan", "trace"])
def signer(request):
    return Signer(request.param)


@pytest.fixture(scope="session")
def save():
    """Write a signature into a folder, as a PNG or a trace file."""

    def write(signature, folder):
        folder.mkdir(parents=True, exist_ok=True)
        is_scan = signature.kind == "scan"
        path = folder / f"{signature.name}.{'png' if is_scan else 'txt'}"
        path.write_bytes(encode_png(signature) if is_scan else encode_trace_file(signature, datetime(2027, 1, 2, 9)))
        return path

    return write


@pytest.fixture(scope="session")
def make_corpus(save):
    def write(folder, kind, seeds, genuine=8, forged=4):
        for signer in (Signer(kind, seed) for seed in seeds):
            for number in range(genuine):
                save(signer.genuine(number), folder / f"writer-{signer.seed}" / "genuine")
            for number in range(forged):
                save(signer.forged(number), folder / f"writer-{signer.seed}" / "forged")
        return folder

    return write


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run_paraph(capsys, monkeypatch):
    """Run the command line in this process, which spares importing torch each time."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["paraph", *map(str, arguments)])
        monkeypatch.setattr("sys.excepthook", sys.excepthook)
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run
