"""Choosing between the engine for scans and the one for traces."""

from dataclasses import replace

from paraph.signatures import Kind, Signature, Trace


def engine_kind(*sides: Signature | Kind) -> Kind:
    """The engine that can compare all of these: for traces only if every one is a trace with timing."""
    timed = (side.timed if isinstance(side, Trace) else side == Kind.TRACE for side in sides)
    return Kind.TRACE if all(timed) else Kind.SCAN


def for_engine(kind: Kind, signature: Signature) -> Signature:
    """The signature as that engine takes it: for scans, a trace is drawn as ink."""
    if kind == Kind.SCAN and isinstance(signature, Trace):
        from paraph.traces.drawing import draw  # brings SciPy, which most verdicts do not need

        return replace(draw(signature), name=signature.name, drawn=True)
    return signature


def plain_form(signature: Signature) -> Signature:
    """A trace without timing is drawn as ink, since its shape is all that it has."""
    return for_engine(engine_kind(signature), signature)
