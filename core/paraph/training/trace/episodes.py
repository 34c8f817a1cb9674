"""Drawing episodes for the trace engine. Each rehearses a verification of an invented writer."""

from dataclasses import dataclass

import numpy as np

from paraph.signatures import Floats
from paraph.training.samples import WriterSamples, draw, shuffled
from paraph.training.trace.variation import (
    add_or_omit,
    another_sitting,
    change_tablet,
    duration,
    excerpt,
    hurry,
    imitate,
    invent_writer,
    sign_again,
    without_pressure,
)

REFERENCES, GENUINE, FORGED = 5, 4, 4  # in an episode
WITH_STRANGER, ONE_SITTING = 0.25, 0.5  # shares of the episodes, as are the next four
WITHOUT_PRESSURE, PRACTISED, OTHER_SITTING, OTHER_TABLET = 0.3, 0.5, 0.4, 0.25
ALTERED = 0.05  # the share of queries, genuine or not, that add or omit a part
AMPLE = 20  # signatures of a writer; more make that writer no more likely to be drawn
EXCERPT_FRAMES = (120, 600)


@dataclass(frozen=True)
class Cast:
    """Who appears in an episode. `imitated` are genuine signatures that stand in for missing forgeries."""

    references: list[Floats]
    genuine: list[Floats]
    imitated: list[Floats]
    others: list[Floats]

    @property
    def samples(self) -> list[Floats]:
        return self.references + self.genuine + self.imitated + self.others

    @property
    def imitations(self) -> slice:
        """Where `imitated` lie among `samples`."""
        start = len(self.references) + len(self.genuine)
        return slice(start, start + len(self.imitated))


def worth(writer: WriterSamples[Floats]) -> float:
    """Real forgeries teach far more than imitations do."""
    return min(len(writer.genuine), AMPLE) * (min(len(writer.forged), AMPLE) + 0.5)


def draw_cast(writer: WriterSamples[Floats], stranger: WriterSamples[Floats], rng: np.random.Generator) -> Cast:
    own, count = shuffled(writer.genuine, ONE_SITTING, rng), min(REFERENCES, len(writer.genuine) - 1)
    real = min(FORGED, len(writer.forged))
    others = draw(writer.forged, real, rng) + draw(stranger.genuine, int(rng.random() < WITH_STRANGER), rng)
    return Cast(own[:count], draw(own[count:], GENUINE, rng), draw(own[count:], FORGED - real, rng), others)


def vary(cast: Cast, rng: np.random.Generator) -> list[Floats]:
    """The samples of a cast, as a new writer's."""
    paths = cast.samples
    references, queries = slice(len(cast.references)), slice(len(cast.references), None)
    forged = slice(cast.imitations.start, None)
    paths[cast.imitations] = [imitate(path, rng) for path in cast.imitated]
    if rng.random() < PRACTISED:
        usual = np.mean([duration(path) for path in cast.references])
        paths[forged] = [hurry(path, usual * rng.lognormal(0.05, 0.2)) for path in paths[forged]]
    if (frames := int(rng.integers(*EXCERPT_FRAMES))) < len(paths[0]):
        paths = excerpt(paths, frames, rng)
    paths = [sign_again(path, rng) for path in invent_writer(paths, rng)]
    if rng.random() < OTHER_SITTING:
        paths[references] = another_sitting(paths[references], rng)
    paths[queries] = [add_or_omit(path, rng) if rng.random() < ALTERED else path for path in paths[queries]]
    if rng.random() < OTHER_TABLET:
        side = queries if rng.random() < 0.5 else references
        paths[side] = change_tablet(paths[side], rng)
    return [without_pressure(path) for path in paths] if rng.random() < WITHOUT_PRESSURE else paths
