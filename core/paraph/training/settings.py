"""What a user chooses about training."""

from dataclasses import dataclass
from enum import StrEnum
from os import PathLike

from paraph.errors import ParaphError


class Labels(StrEnum):
    """The classes that a vanilla network learns: one for each of K writers, and for forgeries one, K or none."""

    K_PLUS_ONE = "k+1"
    K_TIMES_TWO = "kx2"
    GENUINE = "genuine"


class Network(StrEnum):
    """The networks that read paper for every engine."""

    DETECTOR = "detector"
    SCOUT = "scout"
    CLEANER = "cleaner"


@dataclass(frozen=True)
class TrainingSettings:
    """Training fine-tunes `engine` unless `from_scratch`. What is left as None, the engine's recipe chooses."""

    engine: str | PathLike[str] = "default"
    from_scratch: bool = False
    steps: int | None = None
    episodes: int | None = None
    seed: int = 0
    folds: int = 3
    device: str | None = None
    epochs: int | None = None
    labels: Labels | None = None
    rate: float | None = None

    def refuse(self, *names: str, of: str = "") -> None:
        """A setting that a recipe would ignore is an error."""
        for name in names:
            if getattr(self, name):
                raise ParaphError(f"--{name} has no meaning for {of or f'the engine {self.engine}'}.")
