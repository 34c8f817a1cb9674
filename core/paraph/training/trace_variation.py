"""Inventing traces: new writers, new signings and imitations. Each function takes and gives paths (see `to_path`)."""

import numpy as np

from paraph.signatures import Floats
from paraph.traces.alignment import COARSE, align
from paraph.traces.frames import LEAST_FRAMES
from paraph.traces.time_functions import time_functions


def excerpt(paths: list[Floats], frames: int, rng: np.random.Generator) -> list[Floats]:
    """The same part of every path, `frames` long in the first: the signature of someone who writes less."""
    start = rng.integers(len(paths[0]) - frames + 1)
    coarse = [np.ascontiguousarray(time_functions(path)[::COARSE]) for path in paths]
    parts = []
    for path, functions in zip(paths, coarse, strict=True):
        ours, theirs = COARSE * align(coarse[0], functions).T
        begin, end = np.interp([start, start + frames], ours, theirs).astype(int).tolist()
        parts.append(path[max(0, min(begin, end - 2 * LEAST_FRAMES)) : max(end, 2 * LEAST_FRAMES)])
    return parts


def hurry(path: Floats, frames: float) -> Floats:
    """A forgery by someone who has practised until it takes no more than this."""
    return _retime(path, np.ones(len(path) - 1), min(1, frames / len(path)))


def invent_writer(paths: list[Floats], rng: np.random.Generator) -> list[Floats]:
    """The same change of shape, tempo and direction for every path makes them another person's."""
    shape = (np.eye(2) + rng.normal(0, 0.15, (2, 2))) * np.where(rng.random(2) < 0.25, -1, 1)
    stretch, direction = rng.lognormal(0, 0.15), -1 if rng.random() < 0.3 else 1
    return [_reshape(_retime(path[::direction], np.ones(len(path) - 1), stretch), shape) for path in paths]


def sign_again(path: Floats, rng: np.random.Generator) -> Floats:
    """The small differences between one signing and the next."""
    durations = np.exp(_wander(len(path) - 1, 20, 0.05, rng))
    return _reshape(_retime(path, durations, rng.lognormal(0, 0.04)), np.eye(2) + rng.normal(0, 0.04, (2, 2)))


def imitate(path: Floats, rng: np.random.Generator) -> Floats:
    """As a forger would write it: slower, more even in speed, and a little off in shape and pressure."""
    steps = np.diff(path[:, 0] + 1j * path[:, 1])
    evenness = rng.uniform(0, 0.5)
    durations = (np.abs(steps) / np.abs(steps).mean() + 0.1) ** evenness
    durations *= np.exp(_wander(len(steps), 8, rng.uniform(0.15, 0.45), rng))
    steps = steps * np.exp(_wander(len(steps), 12, 0.2, rng) + 1j * _wander(len(steps), 12, 0.12, rng))
    points = np.append(0, steps.cumsum())
    pressure, pause = path[:, 2], path[:, 3] * np.exp(_wander(len(path), 25, 0.3, rng))
    if np.ptp(pressure[pressure > 0]) > 0:
        pressure = pressure * np.exp(_wander(len(path), 12, 0.25, rng))
    return _retime(np.column_stack([points.real, points.imag, pressure, pause]), durations, rng.uniform(0.9, 1.65))


def _wander(length: int, spacing: int, sigma: float, rng: np.random.Generator) -> Floats:
    """Smooth noise, with a random knot every `spacing` frames."""
    knots = rng.normal(0, sigma, length // spacing + 2)
    return np.interp(np.arange(length) / spacing, np.arange(len(knots)), knots)


def _reshape(path: Floats, matrix: Floats) -> Floats:
    return np.column_stack([path[:, :2] @ matrix, path[:, 2:]])


def _retime(path: Floats, durations: Floats, stretch: float) -> Floats:
    """Resample, with each step lasting its relative duration and the whole `stretch` times as long."""
    time = np.append(0, durations.cumsum())
    ticks = np.linspace(0, time[-1], max(round(len(path) * stretch), LEAST_FRAMES))
    down = path[:, 2] > 0
    x, y, touching, pause = (np.interp(ticks, time, column) for column in (path[:, 0], path[:, 1], down, path[:, 3]))
    pressure = np.interp(ticks, time[down], path[down, 2]) * (touching >= 0.5)
    return np.column_stack([x, y, pressure, pause * (touching < 0.5)])
