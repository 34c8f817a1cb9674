"""Everything that the score of a trace is made from."""

import numpy as np

from paraph.signatures import Floats
from paraph.traces.alignment import Frames
from paraph.traces.closeness import CLOSENESS, Laid, closeness, running_means
from paraph.traces.time_functions import PRESSURE
from paraph.traces.traits import OF_PRESSURE, TRAITS

# The traits that tell how much a writer varies and how well forgers do, with their usual value and deviation.
# With more of them, the score learns to know the writers of its training.
OF_THE_WRITER = {"jerkiness": (-1.0, 0.2), "elongation": (0.75, 0.2), "landing speed": (-0.5, 0.4)}
TELLING = [list(TRAITS).index(name) for name in OF_THE_WRITER]

# The usual value and deviation of each term. The last three are: without pressure, one reference, and 1 / references.
SCALES = np.array(
    [*CLOSENESS.values(), *((0, usual) for usual in TRAITS.values()), *OF_THE_WRITER.values(), *[(0.3, 0.4)] * 3]
)
TERMS = len(SCALES)
FIRST_WEIGHTS = (-5.0, 1.5)  # of the first terms, before training


def terms(laid: Laid, spreads: Floats, references: Frames, query: Frames) -> Frames:
    """(references, `TERMS`), standardised. Row n uses the first n + 1 references. The last two arguments are traits."""
    counts = np.arange(1, len(references) + 1)
    usual = running_means(len(references)) @ references
    changes, blind = query - usual, laid.frames.shape[2] == PRESSURE
    changes[:, OF_PRESSURE] *= not blind
    circumstances = [np.full(len(counts), blind), counts == 1, 1 / counts]
    values = np.column_stack([closeness(laid, spreads), changes, usual[:, TELLING], *circumstances])
    return ((values - SCALES[:, 0]) / SCALES[:, 1]).astype(np.float32)
