"""Everything that the score of a trace is made from."""

import numpy as np

from paraph.signatures import Floats
from paraph.traces.alignment import Frames
from paraph.traces.closeness import CLOSENESS, FrameCosts, closeness, running_means
from paraph.traces.traits import OF_PRESSURE, TRAITS

# The traits that tell how much a writer varies and how well forgers do, with their usual value and deviation.
# With more of them, the score learns to know the writers of its training.
OF_THE_WRITER = {"jerkiness": (-1.0, 0.2), "elongation": (0.75, 0.2), "landing speed": (-0.5, 0.4)}
TELLING = [list(TRAITS).index(name) for name in OF_THE_WRITER]
CHANGES = {name: (0, deviation) for name, deviation in TRAITS.items()}
CIRCUMSTANCES = dict.fromkeys(("without pressure", "one reference", "1 / references"), (0.3, 0.4))

SCALES = np.array([scale for group in (CLOSENESS, CHANGES, OF_THE_WRITER, CIRCUMSTANCES) for scale in group.values()])
TERMS = len(SCALES)
FIRST_WEIGHTS = (-5.0, 1.5)  # of the first terms, before training


def terms(laid: FrameCosts, spreads: Floats, references: Frames, query: Frames) -> Frames:
    """(references, `TERMS`), standardised. Row n uses the first n + 1 references. The last two arguments are traits."""
    counts = np.arange(1, len(references) + 1)
    usual = running_means(len(references)) @ references
    changes = query - usual
    changes[:, OF_PRESSURE] *= not laid.blind
    circumstances = [np.full(len(counts), laid.blind), counts == 1, 1 / counts]
    values = np.column_stack([closeness(laid, spreads), changes, usual[:, TELLING], *circumstances])
    return ((values - SCALES[:, 0]) / SCALES[:, 1]).astype(np.float32)
