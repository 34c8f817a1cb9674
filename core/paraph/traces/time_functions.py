"""The functions of time that the trace engine compares: direction, speed, curvature, pauses and pressure."""

import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats
from paraph.traces.frames import RATE

CUTOFF_HZ = 15  # the hand moves no faster; what is above is the tablet's noise
REACH = 16  # frames each way, beyond which the filter's response is negligible
LIMIT = 5

# Each function's name, and how much it counts in the distance between frames before any training.
VECTORS = {"velocity": 1.0, "direction": 1.0, "position": 0.7}  # x and y each; they turn with the tablet
SCALARS = {
    "speed": 1.0,
    "log radius": 0.7,
    "acceleration": 1.0,
    "centripetal acceleration": 1.0,
    "turn": 0.2,
    "log speed": 0.1,
    "outward speed": 0.1,
    "orbital speed": 0.1,
    "lifted": 1.0,
    "pause": 0.2,
    "pressure": 1.0,
    "d pressure": 0.2,
}
VECTOR_COLUMNS = 2 * len(VECTORS)
PAUSE, PRESSURE = (VECTOR_COLUMNS + list(SCALARS).index(name) for name in ("pause", "pressure"))


def _low_pass_kernel() -> Floats:
    """The impulse response of a third-order Butterworth filter run forwards and backwards."""
    warped = np.tan(np.pi * np.fft.rfftfreq(255)) / np.tan(np.pi * CUTOFF_HZ / RATE)
    kernel = np.roll(np.fft.irfft(1 / (1 + warped**6), 255), REACH)[: 2 * REACH + 1]
    return kernel / kernel.sum()


LOW_PASS = _low_pass_kernel()


def time_functions(path: Floats) -> NDArray[np.float32]:
    """From a path (see `to_path`) to (frames, 18): `VECTORS`, then `SCALARS`. Unit and offset do not matter.

    The pressure functions are zero where the tool senses none.
    """
    points, pressure, pause = path[:, 0] + 1j * path[:, 1], path[:, 2], path[:, 3]
    padded = np.pad(points - points.mean(), REACH, "reflect", reflect_type="odd")
    position = _standardise(np.convolve(padded, LOW_PASS, "valid"))
    velocity = np.gradient(position)
    speed, heading = np.abs(velocity), np.angle(velocity)
    turn = np.gradient(np.unwrap(heading))
    log_radius = np.log((speed / speed.mean() + 0.02) / (np.abs(turn) + 0.05))
    velocity *= np.sqrt(2 / np.mean(speed**2))
    around = velocity * position.conj()
    down = pressure > 0
    force = _standardise(pressure[down]) * (np.ptp(pressure[down]) > 1e-9)
    force = np.interp(np.arange(len(down)), np.flatnonzero(down), force)
    vectors = np.column_stack([velocity, 1.4 * np.exp(1j * heading), position]).view(np.float64)
    scalars = [
        *map(_standardise, (speed, log_radius, np.gradient(speed), speed * turn)),
        np.tanh(3 * turn),
        np.log(speed + 0.002) + 3,
        around.real,
        around.imag,
        1.5 * ~down,
        pause,
        force,
        3 * np.gradient(force),
    ]
    return np.column_stack([vectors, *scalars]).clip(-LIMIT, LIMIT).astype(np.float32)


def _standardise(values: NDArray[np.inexact]) -> NDArray[np.inexact]:
    return (values - values.mean()) / (values.std() or 1)
