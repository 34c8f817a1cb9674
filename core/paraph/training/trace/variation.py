"""Inventing traces: new writers, signings, tablets and imitations.

Each function takes and gives rows of x, y, pressure and seconds. They are resampled once, after all changes.
"""

import numpy as np

from paraph.signatures import Floats, stroke_ends
from paraph.traces.alignment import COARSE, align
from paraph.traces.frames import LEAST_FRAMES, RATE
from paraph.traces.time_functions import PRESSURE, time_functions

X_AND_Y, FORCE, TIME = slice(2), 2, 3


def duration(path: Floats) -> float:
    return float(path[-1, TIME] - path[0, TIME])


def excerpt(paths: list[Floats], frames: int, rng: np.random.Generator) -> list[Floats]:
    """The same part of every path, `frames` long in the first: the signature of someone who writes less."""
    start = rng.integers(len(paths[0]) - frames + 1)
    coarse = [np.ascontiguousarray(time_functions(path)[::COARSE, :PRESSURE]) for path in paths]
    parts = []
    for path, functions in zip(paths, coarse, strict=True):
        ours, theirs = COARSE * align(coarse[0], functions).T
        begin, end = np.interp([start, start + frames], ours, theirs).astype(int).tolist()
        parts.append(path[max(0, min(begin, end - 2 * LEAST_FRAMES)) : max(end, 2 * LEAST_FRAMES)])
    return parts


def hurry(path: Floats, seconds: float) -> Floats:
    """A forgery by someone who has practised until it takes no more than this."""
    return path * [1, 1, 1, min(1, seconds / duration(path))]


def invent_writer(paths: list[Floats], rng: np.random.Generator) -> list[Floats]:
    """The same change of shape and tempo for every path makes them another person's."""
    shape = (np.eye(2) + rng.normal(0, 0.15, (2, 2))) * np.where(rng.random(2) < 0.25, -1, 1)
    stretch = rng.lognormal(0, 0.15)
    return [_reshape(_retime(path, stretch), shape) for path in paths]


def another_sitting(paths: list[Floats], rng: np.random.Generator) -> list[Floats]:
    """As they would all be on another day: at another slant, and with some parts larger or slower than now."""
    shape, stretch = np.eye(2) + rng.normal(0, 0.07, (2, 2)), rng.lognormal(-0.03, 0.08)
    habits, changed = rng.lognormal(0, 0.1, (2, 8)), []
    for path in paths:
        slowness, size = (np.interp(np.linspace(0, 7, len(path) - 1), np.arange(8), habit) for habit in habits)
        rows = _retime(path, stretch * slowness)
        rows[1:, X_AND_Y] = rows[0, X_AND_Y] + (np.diff(rows[:, X_AND_Y], axis=0) * size[:, None]).cumsum(0)
        changed.append(_reshape(rows, shape))
    return changed


def sign_again(path: Floats, rng: np.random.Generator) -> Floats:
    """The small differences between one signing and the next."""
    slowness = np.exp(_wander(len(path) - 1, 20, 0.05, rng) + rng.normal(0, 0.04))
    return _reshape(_retime(path, slowness), np.eye(2) + rng.normal(0, 0.04, (2, 2)))


def add_or_omit(path: Floats, rng: np.random.Generator) -> Floats:
    """With its end left off, or with a part of it written again after a lift."""
    frames = int(len(path) * rng.uniform(0.05, 0.25)) + 1
    if rng.random() < 0.5:
        return path[: max(len(path) - frames, LEAST_FRAMES)]
    extra = path[rng.integers(len(path) - frames) :][:frames]
    shift = (path[-1] - extra[0] + [0, 0, 0, 0.1]) * [1, 1, 0, 1]
    return np.concatenate([path, path[-1:] * [1, 1, 0, 1], extra + shift])


def change_tablet(paths: list[Floats], rng: np.random.Generator) -> list[Floats]:
    """As another tablet would record them: more slowly or with uneven stamps, and with its own response to pressure."""
    share, jitter, response = rng.uniform(0.5, 1), rng.uniform(0, 0.3) / RATE, rng.lognormal(0, 0.2)
    recorded = []
    for path in paths:
        kept = (np.diff(np.arange(len(path) + 1) * share // 1) > 0) | (path[:, FORCE] == 0)
        kept[np.concatenate(stroke_ends(path[:, FORCE]))] = True
        rows = path[kept]
        rows[:, FORCE] **= response
        rows[:, TIME] += rng.uniform(-jitter, jitter, len(rows))
        recorded.append(rows)
    return recorded


def without_pressure(path: Floats) -> Floats:
    return np.column_stack([path[:, X_AND_Y], path[:, FORCE] > 0, path[:, TIME]])


def imitate(path: Floats, rng: np.random.Generator) -> Floats:
    """As a forger would write it: slower, more even in speed, and a little off in shape and pressure."""
    steps = np.diff(path[:, 0] + 1j * path[:, 1])
    slowness = (np.abs(steps) / np.abs(steps).mean() + 0.1) ** rng.uniform(0, 0.5)
    slowness *= np.exp(_wander(len(steps), 8, rng.uniform(0.15, 0.45), rng))
    steps = steps * np.exp(_wander(len(steps), 12, 0.2, rng) + 1j * _wander(len(steps), 12, 0.12, rng))
    points, pressure = np.append(0, steps.cumsum()), path[:, FORCE]
    if np.ptp(pressure[pressure > 0]) > 0:
        pressure = pressure * np.exp(_wander(len(path), 12, 0.25, rng))
    imitation = np.column_stack([points.real, points.imag, pressure, path[:, TIME]])
    return _retime(imitation, slowness / slowness.mean() * rng.uniform(0.9, 1.65))


def _wander(length: int, spacing: int, sigma: float, rng: np.random.Generator) -> Floats:
    """Smooth noise, with a random knot every `spacing` frames."""
    knots = rng.normal(0, sigma, length // spacing + 2)
    return np.interp(np.arange(length) / spacing, np.arange(len(knots)), knots)


def _reshape(path: Floats, matrix: Floats) -> Floats:
    return np.concatenate([path[:, X_AND_Y] @ matrix, path[:, FORCE:]], 1)


def _retime(path: Floats, slowness: Floats | float) -> Floats:
    """Each step takes so many times as long."""
    retimed = path.copy()
    retimed[1:, TIME] = path[0, TIME] + ((path[1:, TIME] - path[:-1, TIME]) * slowness).cumsum()
    return retimed
