"""Loading the engine behind the window, without freezing it."""

import ctypes
import os
import sys
import threading
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from paraph.errors import ModelError
from paraph.progress import Progress
from paraph.signatures import Kind
from paraph.vault import Vault

LARGE_LIBRARIES = {"torch": "lib/libtorch_cpu.so", "llvmlite": "binding/libllvmlite.so"}
LOADING, STEPS = "Loading the engine", 4
MODULES = (
    "verdicts.verifier",
    "pages.detection",
    "scans.cleaning.inference",
    "synthetic",
    "evaluation.figures",
    "evaluation.projection",
)

_importing = threading.Lock()


def import_engine() -> None:
    """Call this before any other import of the numeric libraries, which fail if two threads import them at once.

    Python holds its lock while it links a library, which for torch's would freeze the window. A foreign call does not.
    """
    if sys.platform == "linux":
        for package, library in LARGE_LIBRARIES.items():
            if (spec := find_spec(package)) and spec.origin:
                ctypes.CDLL(None).dlopen(os.fsencode(Path(spec.origin).parent / library), os.RTLD_NOW)
    with _importing:
        for module in MODULES:
            import_module(f"paraph.{module}")


def warm_engine(vault: Vault, progress: Progress) -> None:
    """Judge a made-up signature of each kind, because the first call compiles and allocates."""
    progress(LOADING, 0, STEPS)
    import_engine()
    from paraph.pages import locate
    from paraph.synthetic import SyntheticWriter

    verifier, writer = vault.settings.verifier(), SyntheticWriter(0)
    lacking = []
    for done, kind, sign in ((1, Kind.SCAN, writer.genuine_scan), (2, Kind.TRACE, writer.genuine_trace)):
        progress(LOADING, done, STEPS)
        try:
            engine = verifier.model(kind).engine
        except ModelError as error:  # an engine may serve one kind only
            lacking.append(error)
            continue
        first, second = engine.describe([sign(0), sign(1)])
        engine.score(engine.assemble_template([first])[0], [second])
    progress(LOADING, STEPS - 1, STEPS)
    locate(writer.genuine_scan(2))
    if len(lacking) == len(Kind):
        raise lacking[0]
