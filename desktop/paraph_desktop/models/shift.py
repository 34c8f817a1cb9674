"""What all models share from an operator's signing in until the app locks."""

from dataclasses import dataclass, field
from enum import StrEnum

from psygnal import SignalInstance

from paraph.vault import Operator, Role, Vault
from paraph_desktop.models.preferences import Preferences
from paraph_desktop.models.tasks import Tasks


class Tone(StrEnum):
    PLAIN = "plain"
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"


@dataclass(frozen=True)
class Shift:
    """`noticed` gives the operator a sentence in a tone.

    `recorded` tells the other models that one of them has changed writers or verifications.
    """

    vault: Vault
    operator: Operator
    tasks: Tasks
    preferences: Preferences
    noticed: SignalInstance
    recorded: SignalInstance = field(default_factory=SignalInstance)

    @property
    def is_supervisor(self) -> bool:
        return self.operator.role is Role.SUPERVISOR

    def confirm(self, sentence: str) -> None:
        self.noticed.emit(sentence, Tone.GOOD)

    def refuse(self, sentence: str) -> None:
        self.noticed.emit(sentence, Tone.BAD)
