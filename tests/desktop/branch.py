"""The people of the vault that most tests start from."""

from paraph.synthetic import SyntheticWriter

SUPERVISOR, CLERK, PASSWORD = "ada", "ben", "a long password"
WRITERS = {
    "P-1": ("Zoë <b>Paper</b> & Co", 1, "scan"),
    "P-2": ("Second Paper", 2, "scan"),
    "T-1": ("Tariq Tablet", 3, "trace"),
}
PAPER, OTHER_PAPER, TABLET = (SyntheticWriter(seed) for _, seed, _ in WRITERS.values())
NEWCOMER = SyntheticWriter(4)
