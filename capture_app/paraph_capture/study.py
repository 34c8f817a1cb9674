"""A study's settings, which the operator edits on the tablet."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from paraph_capture.errors import CaptureError
from paraph_capture.wording import BLANK, LANGUAGES, Phrase, Wording
from paraph_common.files import write_private

MAX_COUNT = 50
ENOUGH_TO_EVALUATE = 8  # `paraph evaluate` takes five references and three queries
CONSENTS = {
    Phrase.WRITER_CONSENT: "Writer’s consent",
    Phrase.IMITATION_CONSENT: "Consent to be imitated",
    Phrase.FORGER_CONSENT: "Forger’s consent",
}
LONGEST_CONSENT, LONGEST_PHRASE = 4000, 120  # characters


@dataclass(frozen=True)
class Study:
    """`count` is for writers, and leaves two to drop. `attempts` is for forgers. `edits` are by language."""

    count: int = ENOUGH_TO_EVALUATE + 2
    attempts: int = 5
    language: str = "en"
    edits: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def wording(self) -> Wording:
        return Wording(self.language, self.edits.get(self.language, {}))

    def reworded(self, phrase: Phrase, typed: str) -> "Study":
        """In the study's language. Other languages keep their own wording."""
        text = typed.strip() if phrase in CONSENTS else " ".join(typed.split())
        longest = LONGEST_CONSENT if phrase in CONSENTS else LONGEST_PHRASE
        if not 0 < len(text) <= longest:
            raise CaptureError(f"This takes 1 to {longest} characters, and has {len(text)}.")
        if lost := [blank[0] for blank in BLANK.finditer(phrase) if blank[0] not in text]:
            raise CaptureError(f"Keep {' and '.join(lost)}, for the tablet to fill in.")
        return replace(self, edits={**self.edits, self.language: {**self.wording.edits, phrase.name: text}})


class StudyFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Study:
        """A damaged file is an error: the standard wording in its place might be the wrong consent."""
        try:
            study = Study(**json.loads(self._path.read_bytes()))
            texts = [text for edits in study.edits.values() for text in edits.values()]
            counts = {study.count, study.attempts} <= set(range(1, MAX_COUNT + 1))
            if not (counts and study.language in LANGUAGES and all(isinstance(text, str) for text in texts)):
                raise ValueError("out of range")
        except FileNotFoundError:
            return Study()
        except (ValueError, TypeError, AttributeError) as error:
            raise CaptureError("The study’s settings are damaged. Set them again in Study settings.") from error
        return study

    def write(self, study: Study) -> None:
        write_private(self._path, json.dumps(asdict(study), indent=1).encode())
