"""The functions of time that the trace engine compares: direction, speed, curvature, lifts and pressure."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paraph.signatures import Floats
from paraph.traces.frames import RATE

CUTOFF_HZ = 15  # the hand moves no faster; what is above is the tablet's noise
REACH = 16  # frames each way, beyond which the filter's response is negligible
TREND_FRAMES = 11  # the standard deviation of the blur that leaves a function's trend; the rest is its detail
LIMIT = 5
TINY = 1e-9

# Each function's name, and how much it counts in the distance between frames.
VECTORS = {"velocity": 0.6, "direction": 1.0, "position": 0.7, "acceleration": 0.8, "detail of position": 0.7}
SCALARS = {"speed": 0.9, "log radius": 0.3, "change of speed": 0.9, "centripetal acceleration": 0.75, "lifted": 0.5}
PRESSURES = {"pressure": 1.3, "detail of pressure": 0.8}

# Columns. A vector has two, x and y, and turns with the tablet.
VELOCITY, POSITION = (2 * list(VECTORS).index(name) for name in ("velocity", "position"))
VECTOR_COLUMNS = 2 * len(VECTORS)
PRESSURE = VECTOR_COLUMNS + len(SCALARS)
WEIGHTS = np.concatenate([np.repeat([*VECTORS.values()], 2), [*SCALARS.values()], [*PRESSURES.values()]])

Signal = NDArray[Any]  # real, or x + iy


def _low_pass_kernel() -> Floats:
    """The impulse response of a third-order Butterworth filter run forwards and backwards."""
    warped = np.tan(np.pi * np.fft.rfftfreq(255)) / np.tan(np.pi * CUTOFF_HZ / RATE)
    kernel = np.roll(np.fft.irfft(1 / (1 + warped**6), 255), REACH)[: 2 * REACH + 1]
    return kernel / kernel.sum()


LOW_PASS = _low_pass_kernel()
BLUR = np.exp(-(np.linspace(-3, 3, 6 * TREND_FRAMES + 1) ** 2) / 2)
BLUR /= BLUR.sum()


def time_functions(path: Floats) -> NDArray[np.float32]:
    """From a path (see `resample`) to weighted (frames, channels). Unit and offset do not matter.

    The channels are `VECTORS`, `SCALARS` and, if the tool senses pressure, `PRESSURES`.
    """
    position = _standardise(_low_pass(path[:, 0] + 1j * path[:, 1]))
    velocity = _scale(_gradient(position))
    speed, down = np.abs(velocity), path[:, 2] > 0
    turns = np.angle(velocity[1:] * velocity[:-1].conj())
    turn = _gradient(np.append(0, turns.cumsum()))
    log_radius = np.log((speed / (speed.mean() + TINY) + 0.02) / (np.abs(turn) + 0.05))
    vectors = [velocity, velocity / (speed + TINY), position, _scale(_gradient(velocity)), _detail(position)]
    scalars = [*map(_standardise, (speed, log_radius, _gradient(speed), speed * turn)), ~down]
    if np.ptp(felt := path[down, 2]) > TINY:
        pressure = np.interp(np.arange(len(path)), down.nonzero()[0], _standardise(felt))
        scalars += [pressure, _detail(pressure)]
    functions = np.concatenate([np.array(vectors).T.copy().view(np.float64), np.array(scalars).T], 1)
    return (functions.clip(-LIMIT, LIMIT) * WEIGHTS[: functions.shape[1]]).astype(np.float32, "C")


def seen_from_the_pen(functions: NDArray[np.float32]) -> NDArray[np.float32]:
    """The time functions with each vector measured from the pen's direction, so no turn of the tablet changes them.

    Two columns fewer: the pen's turn since the frame before takes the place of both velocity and direction.
    """
    _, direction, *others = np.ascontiguousarray(functions[:, :VECTOR_COLUMNS]).view(np.complex64).T
    turn = direction * np.append(direction[0], direction[:-1]).conj()
    vectors = np.column_stack([*(vector * direction.conj() for vector in others), turn])
    return np.hstack([vectors.view(np.float32), functions[:, VECTOR_COLUMNS:]])


def _low_pass(points: Signal) -> Signal:
    """The ends are continued by reflection through them, which keeps their speed."""
    points, steps = points - points[0], np.arange(1, REACH + 1)
    before, after = -points.take(steps[::-1], mode="clip"), 2 * points[-1] - points[::-1].take(steps, mode="clip")
    return np.convolve(np.concatenate([before, points, after]), LOW_PASS, "valid")


def _detail(values: Signal) -> Signal:
    padded = values.take(np.arange(len(values) + len(BLUR) - 1) - len(BLUR) // 2, mode="clip")
    return _scale(values - np.convolve(padded, BLUR, "valid"))


def _gradient(values: Signal) -> Signal:
    """As `np.gradient`, whose options cost more than this sum."""
    return np.concatenate([values[1:2] - values[:1], (values[2:] - values[:-2]) / 2, values[-1:] - values[-2:-1]])


def _standardise(values: Signal) -> Signal:
    return _scale(values - values.sum() / len(values))


def _scale(values: Signal) -> Signal:
    """To a root mean square of 1."""
    return values / (float(np.vdot(values, values).real / len(values)) ** 0.5 or 1)
