"""The functions of time that the trace network reads: direction, speed, curvature and pressure."""

import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats
from paraph.traces.frames import RATE

CUTOFF_HZ = 15  # the hand moves no faster; what is above is the tablet's noise
REACH = 16  # frames each way, beyond which the filter's response is negligible
LIMIT = 5

# Each function's name, and how much it counts in the distance between frames before any training.
INITIAL_WEIGHTS = {
    "dx": 1.0,
    "dy": 1.0,
    "speed": 1.0,
    "log radius": 1.0,
    "acceleration": 1.0,
    "centripetal acceleration": 1.0,
    "cos direction": 1.0,
    "sin direction": 1.0,
    "lifted": 1.0,
    "x": 0.5,
    "y": 0.5,
    "turn": 0.3,
    "log speed": 0.1,
    "pressure": 1.0,
    "d pressure": 0.3,
}
PRESSURE_FUNCTIONS = slice(-2, None)


def _low_pass_kernel() -> Floats:
    """The impulse response of a third-order Butterworth filter run forwards and backwards."""
    warped = np.tan(np.pi * np.fft.rfftfreq(255)) / np.tan(np.pi * CUTOFF_HZ / RATE)
    kernel = np.roll(np.fft.irfft(1 / (1 + warped**6), 255), REACH)[: 2 * REACH + 1]
    return kernel / kernel.sum()


LOW_PASS = _low_pass_kernel()


def time_functions(xy: Floats, pressure: Floats) -> NDArray[np.float32]:
    """(frames, 15) in the order of `INITIAL_WEIGHTS`, the same for any unit and offset of `xy`.

    The pressure functions are zero where the tool senses none.
    """
    padded = np.pad(xy - xy.mean(axis=0), ((REACH, REACH), (0, 0)), "reflect", reflect_type="odd")
    smooth = np.array([np.convolve(column, LOW_PASS, "valid") for column in padded.T])
    x, y = smooth / np.sqrt(smooth.var(axis=1).sum())
    dx, dy = np.gradient(x), np.gradient(y)
    speed = np.hypot(dx, dy)
    direction = np.arctan2(dy, dx)
    turn = np.gradient(np.unwrap(direction))
    log_radius = np.log((speed / speed.mean() + 0.02) / (np.abs(turn) + 0.05))
    down = pressure > 0
    force = _standardise(pressure) * (np.ptp(pressure[down]) > 1e-9)
    functions = [
        *map(_standardise, (dx, dy, speed, log_radius, np.gradient(speed), speed * turn)),
        1.4 * np.cos(direction),
        1.4 * np.sin(direction),
        1.5 * (down - 1.0),
        x,
        y,
        np.tanh(3 * turn),
        np.log(speed + 0.002) + 3,
        force,
        3 * np.gradient(force),
    ]
    return np.column_stack(functions).clip(-LIMIT, LIMIT).astype(np.float32)


def _standardise(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() + 1e-9)
