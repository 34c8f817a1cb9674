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
JOINT = "55-20"


def typical(kind, writer, rank=0):
    """One of the writer's later signings, the most typical first, so that no test hangs on a borderline score."""
    return _ranked(kind, writer, (writer,), "genuine")[rank]


def poor_forgery(kind, writer):
    return _ranked(kind, writer, (writer,), "forged")[-1]


def strangers(kind, writer):
    """Of some other people's own signatures, the least like this writer's."""
    return _ranked(kind, writer, (SyntheticWriter(20), SyntheticWriter(21)), "genuine")[-1]


@cache
def _ranked(kind, writer, signers, truth):
    verifier = Verifier()
    template = verifier.build_template([getattr(writer, f"genuine_{kind}")(n) for n in range(5)])
    signings = [getattr(signer, f"{truth}_{kind}")(n) for signer in signers for n in range(5, 10)]
    return sorted(signings, key=lambda signing: -verifier.verify(template, signing).score)
