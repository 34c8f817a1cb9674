"""The stress conditions by name. Each change draws its particulars from the generator that it is given."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import TypeVar

from numpy.random import Generator

from paraph.errors import ParaphError
from paraph.evaluation.stress import overprints, scan_changes, trace_changes
from paraph.scans.pens import in_another_pen
from paraph.signatures import Kind, Scan, Signature, Trace

Change = Callable[[Signature, Generator], Signature]
OneKind = TypeVar("OneKind", Scan, Trace)

MOST_CHEQUES = 200
OTHER_PENS = "other pens"
SAME_SEAL = "same seal on everything"  # references too, and drawn once for each writer
REAL_CHEQUE = "real cheque's background"


def _changes(kind: type[OneKind], changes: dict[str, Callable[[OneKind, Generator], OneKind]]) -> dict[str, Change]:
    def apply(name: str, signature: Signature, rng: Generator) -> Signature:
        assert isinstance(signature, kind)
        return changes[name](signature, rng)

    return {name: partial(apply, name) for name in changes}


CHANGES: dict[Kind, dict[str, Change]] = {
    Kind.SCAN: _changes(
        Scan,
        {
            OTHER_PENS: in_another_pen,
            "1-bit at 200 dpi": scan_changes.one_bit,
            "thicker pen": scan_changes.thicker_pen,
            "turned +15°": partial(scan_changes.turn_scan, degrees=15),
            "turned -15°": partial(scan_changes.turn_scan, degrees=-15),
            "signing line": scan_changes.signing_line,
            "box": scan_changes.box,
            "caption": scan_changes.caption,
            "shadow": scan_changes.shadow,
            "patterned paper": scan_changes.patterned_paper,
            "half size": partial(scan_changes.resize, factor=0.5),
            "double size": partial(scan_changes.resize, factor=2),
            "seal on the query": overprints.seal,
            SAME_SEAL: overprints.seal,
            "barcode": overprints.barcode,
            "cheque background": overprints.cheque,
        },
    ),
    Kind.TRACE: _changes(
        Trace,
        {
            "60 Hz": trace_changes.sixty_hertz,
            "jittered times": trace_changes.jitter_times,
            "whole pixels": trace_changes.whole_pixels,
            "no pressure": trace_changes.no_pressure,
            "turned +15°": partial(trace_changes.turn_trace, degrees=15),
            "turned -15°": partial(trace_changes.turn_trace, degrees=-15),
        },
    ),
}


def changes_for(kind: Kind, cheques: Iterable[Scan] | None = None) -> dict[str, Change]:
    """With real, signed `cheques` there is one more change to scans."""
    if kind != Kind.SCAN or cheques is None:
        return CHANGES[kind]
    corners = list(islice(filter(None, map(overprints.signing_corner, cheques)), MOST_CHEQUES))
    if not corners:
        raise ParaphError("No signature was found on any of the cheques, which must be signed and upright.")
    return CHANGES[kind] | _changes(Scan, {REAL_CHEQUE: partial(overprints.real_cheque, corners=corners)})
