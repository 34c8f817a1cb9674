"""Traits of a whole trace. They outlast a change of its form, and a forger who has the form right may lack them."""

import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats, stroke_ends
from paraph.traces.frames import RATE
from paraph.traces.time_functions import POSITION, PRESSURE, TINY, VELOCITY, WEIGHTS

# Each trait's name, and how much it usually differs between a query and the references.
TRAITS = {
    "duration": 0.3,
    "strokes": 0.3,
    "frequency": 0.2,  # acceleration for each unit of speed
    "jerkiness": 0.15,  # jerk for each unit of acceleration
    "elongation": 0.12,  # 0 for a round signature, 1 for a line
    "landing speed": 0.4,
    "lifting speed": 0.4,
    "range of pressure": 0.2,
    "change of pressure": 0.2,
}
OF_PRESSURE = slice(-2, None)
STILL = 0.15  # of the root mean square speed; a slower pen counts as this fast


def traits(path: Floats, functions: NDArray[np.float32]) -> NDArray[np.float32]:
    """The `TRAITS` of a path with these time functions. All but elongation are logarithms."""
    velocity, position = (functions[:, x : x + 2].view(np.complex64)[:, 0] / WEIGHTS[x] for x in (VELOCITY, POSITION))
    acceleration = velocity[1:] - velocity[:-1]
    sharpness, jerk = np.abs(acceleration) + TINY, np.abs(acceleration[1:] - acceleration[:-1]) + TINY
    first, last = stroke_ends(path[:, 2])
    landing, lifting = np.log(np.abs(velocity.take([first + 1, last - 1], mode="clip")) + STILL).mean(1)
    of_pressure = np.zeros(2)
    if functions.shape[1] > PRESSURE:
        felt, pressure = path[path[:, 2] > 0, 2], functions[:, PRESSURE]
        of_pressure = np.log([felt.std() / felt.mean() + 0.03, np.abs(pressure[1:] - pressure[:-1]).mean() + 0.01])
    frequency = np.sqrt(sharpness @ sharpness / len(sharpness))
    sizes = np.log([float(np.ptp(path[:, 3])) or 1 / RATE, len(first) + 1, frequency, jerk.sum() / sharpness.sum()])
    return np.array([*sizes, abs(position @ position) / len(position), landing, lifting, *of_pressure], np.float32)
