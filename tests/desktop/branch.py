"""The people of the vault that most tests start from."""

from functools import cache

from paraph import Verifier
from paraph.synthetic import SyntheticWriter

SUPERVISOR, CLERK, PASSWORD = "ada", "ben", "a long password"
WRITERS = {
    "P-1": ("Zoë <b>Paper</b> & Co", 1, "scan"),
    "P-2": ("Second Paper", 2, "scan"),
    "T-1": ("Tariq Tablet", 3, "trace"),
}
PAPER, OTHER_PAPER, TABLET = (SyntheticWriter(seed) for _, seed, _ in WRITERS.values())
NEWCOMER = SyntheticWriter(4)


def typical(kind, writer, rank=0):
    """One of the writer's later signings, the most typical first, so that no test hangs on a borderline score."""
    return _ranked(kind, writer)[rank]


@cache
def _ranked(kind, writer):
    verifier, signings = Verifier(), [getattr(writer, f"genuine_{kind}")(n) for n in range(10)]
    template = verifier.build_template(signings[:5])
    return sorted(signings[5:], key=lambda signing: -verifier.verify(template, signing).score)
