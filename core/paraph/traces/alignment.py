"""Dynamic time warping: which frame of one trace goes with which of another."""

import numba
import numpy as np
from numpy.typing import NDArray

from paraph.traces.time_functions import VECTOR_COLUMNS

BAND = 0.3  # how far the path may stray from the diagonal, as a share of the second trace
LEAST_BAND = 16  # frames
COARSE = 3  # frames to one
ANGLE_VOTES = np.array([1, 0, 2])  # velocity, direction, position


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"})
def align(first: NDArray[np.float32], second: NDArray[np.float32]) -> NDArray[np.int64]:
    """The cheapest path between two (frames, channels) arrays under the L1 cost, as rows of index pairs."""
    rows, columns = len(first), len(second)
    reach = max(int(BAND * columns), LEAST_BAND) + columns // rows
    by_channel = np.ascontiguousarray(second.T)  # so that the innermost loop runs along memory
    total = np.full((2, columns + 1), np.inf, np.float32)
    total[0, 0] = 0
    moves = np.empty((rows, columns), np.uint8)
    for i in range(rows):
        centre = (2 * i + 1) * columns // (2 * rows)
        start, stop = max(0, centre - reach), min(columns, centre + reach + 1)
        cost = np.zeros(stop - start, np.float32)
        for channel in range(first.shape[1]):
            value, others = first[i, channel], by_channel[channel, start:stop]
            for j in range(len(cost)):
                cost[j] += abs(value - others[j])
        above, here, move = total[i % 2, start:], total[1 - i % 2, start:], moves[i, start:]
        here[0] = left = np.float32(np.inf)
        for j in range(len(cost)):
            best = min(above[j], above[j + 1])
            move[j] = 2 if left < best else above[j + 1] < above[j]
            here[j + 1] = left = min(best, left) + cost[j]

    path = np.empty((rows + columns, 2), np.int64)
    i, j, step = rows - 1, columns - 1, len(path)
    while i >= 0 and j >= 0:
        step -= 1
        path[step, 0], path[step, 1] = i, j
        i, j = i - (moves[i, j] != 2), j - (moves[i, j] != 1)
    return path[step:]


def angle_between(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    """How far to turn `second` to lie along `first`, in radians. Both start with x and y of each of `VECTORS`.

    People hold a tablet differently each time. A coarse alignment is enough to tell by how much.
    """
    first, second = np.ascontiguousarray(first[::COARSE]), np.ascontiguousarray(second[::COARSE])
    rows, columns = align(first, second).T
    ours, theirs = (frames[:, :VECTOR_COLUMNS].view(np.complex64) for frames in (first[rows], second[columns]))
    return float(np.angle((ours * theirs.conj()).sum(0) @ ANGLE_VOTES))
