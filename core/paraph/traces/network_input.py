"""A trace as the default engine takes it. Nothing here needs PyTorch, so worker processes start quickly."""

from paraph.signatures import Floats, Signature, Trace
from paraph.traces.fingerprint import fingerprint_of
from paraph.traces.frames import to_path
from paraph.traces.time_functions import time_functions
from paraph.traces.traits import traits


def trace_input(signature: Signature) -> dict[str, Floats]:
    assert isinstance(signature, Trace)
    path = to_path(signature)
    return path_input(path) | fingerprint_of(signature, path)


def path_input(path: Floats) -> dict[str, Floats]:
    functions = time_functions(path)
    return {"frames": functions, "traits": traits(path, functions)}
