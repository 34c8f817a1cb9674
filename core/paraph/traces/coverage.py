"""Whether a trace has all of a reference, from its beginning to its end.

Time warping stretches a part over the whole. A forger could therefore leave out what they do worst, and gain time too.
"""

from collections.abc import Sequence

import numpy as np

from paraph.signatures import Floats
from paraph.traces.alignment import DETOUR, Frames, kernel
from paraph.traces.time_functions import SCALARS, VECTOR_COLUMNS

# The share of a reference that may be missing, with one, two and more references: writers also leave out a last dot or
# dash. Fitted to the training corpora.
MOST_MISSING = (0.25, 0.1, 0.05)
LEAST_STEP, MOST_FRAMES = 2, 400  # frames are taken at a step that leaves no more than the second
SIGNED = VECTOR_COLUMNS + list(SCALARS).index("centripetal acceleration")  # the one scalar that a mirror changes


def covers(query: Frames, references: Sequence[Frames]) -> bool:
    """Whether the query has all of at least one reference. Each is given by its time functions."""
    most = MOST_MISSING[: len(references)][-1]
    return any(missing(query, reference) <= most for reference in references)


def missing(query: Frames, reference: Frames) -> float:
    """The share of the reference that lies before the query begins or after it ends, however it lies."""
    channels = min(query.shape[1], reference.shape[1])
    step = max(LEAST_STEP, 1 + max(len(query), len(reference)) // MOST_FRAMES)
    own, theirs = (frames[::step, :channels].copy() for frames in (query, reference))
    for frames in (own, theirs):
        frames[:, SIGNED] = np.abs(frames[:, SIGNED])
    costs = _costs(own[:, VECTOR_COLUMNS:].copy(), theirs[:, VECTOR_COLUMNS:].T.copy())
    return (_unreached(costs) + _unreached(costs[::-1, ::-1].copy())) / len(theirs)


@kernel
def _costs(own: Frames, by_channel: Frames) -> Frames:
    costs = np.zeros((len(own), by_channel.shape[1]), np.float32)
    for i in range(len(own)):
        for channel in range(len(by_channel)):
            for j in range(costs.shape[1]):
                costs[i, j] += abs(own[i, channel] - by_channel[channel, j])
    return costs


@kernel
def _unreached(costs: Frames) -> int:
    """The columns that are left after the path of least mean cost, which may end anywhere in the last row."""
    rows, columns = costs.shape
    total: Floats = np.full(columns + 1, np.inf, np.float32)
    total[0] = 0
    for i in range(rows):
        diagonal, total[0] = total[0], np.inf
        for j in range(columns):
            best = min(diagonal + costs[i, j], min(total[j], total[j + 1]) + DETOUR)
            diagonal, total[j + 1] = total[j + 1], best + costs[i, j]
    return int(columns - 1 - np.argmin(total[1:] / (rows + np.arange(1, columns + 1))))
