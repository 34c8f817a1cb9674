"""Dynamic time warping: which frame of one trace goes with which of another."""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from paraph.traces.time_functions import POSITION, VECTOR_COLUMNS, VELOCITY

BAND = 0.25  # how far the path may stray from the diagonal, as a share of the second trace
LEAST_BAND = 16  # frames
DETOUR = np.float32(1.5)  # the cost of a step that holds one trace still
COARSE = 3  # frames to one
ANGLE_VOTES = ((VELOCITY, 1), (POSITION, 2))

Frames = NDArray[np.float32]
Pairs = NDArray[np.int64]

kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "arcp"})


@kernel
def align(first: Frames, second: Frames) -> Pairs:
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
            best = min(above[j], above[j + 1] + DETOUR)
            move[j] = 2 if left < best else best < above[j]
            here[j + 1] = min(best, left) + cost[j]
            left = min(best, left) + (cost[j] + DETOUR)

    path = np.empty((rows + columns, 2), np.int64)
    i, j, step = rows - 1, columns - 1, len(path)
    while i >= 0 and j >= 0:
        step -= 1
        path[step, 0], path[step, 1] = i, j
        i, j = i - (moves[i, j] != 2), j - (moves[i, j] != 1)
    return path[step:]


@kernel
def angle_between(first: Frames, second: Frames) -> float:
    """How far to turn the time functions of `second` to lie along those of `first`, in radians.

    People hold a tablet differently each time. A coarse alignment is enough to tell by how much.
    """
    first, second = np.ascontiguousarray(first[::COARSE]), np.ascontiguousarray(second[::COARSE])
    agreement = 0j
    for i, j in align(first, second):
        for x, votes in ANGLE_VOTES:
            agreement += votes * complex(first[i, x], first[i, x + 1]) * complex(second[j, x], -second[j, x + 1])
    return math.atan2(agreement.imag, agreement.real)


@kernel
def lay(query: Frames, reference: Frames) -> tuple[Frames, Frames, Frames, float, Pairs]:
    """Turn and warp a reference onto a query.

    For each frame of the query, this gives the mean of the reference's frames that it met, of their costs and of
    their indices. Then come the distance, which is the path's cost over both lengths, and the path.
    """
    angle, turned = angle_between(query, reference), reference.copy()
    turn = complex(math.cos(angle), math.sin(angle))
    for j in range(len(turned)):
        for x in range(0, VECTOR_COLUMNS, 2):
            vector = turn * complex(turned[j, x], turned[j, x + 1])
            turned[j, x], turned[j, x + 1] = vector.real, vector.imag

    path, met, total = align(query, turned), np.zeros_like(query), 0.0
    visits, costs, places = np.zeros((3, len(query)), np.float32)
    for i, _ in path:
        visits[i] += 1
    for i, j in path:
        cost, share = np.float32(0), np.float32(1) / visits[i]
        for channel in range(query.shape[1]):
            cost += abs(query[i, channel] - turned[j, channel])
            met[i, channel] += share * turned[j, channel]
        costs[i] += share * cost
        places[i] += share * j
        total += float(cost)
    return met, costs, places, total / (len(query) + len(turned)), path
