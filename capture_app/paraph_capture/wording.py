"""Every word that a participant in a study sees, in the study's language."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from pathlib import Path

LANGUAGES = {
    "en": "English",
    "es": "Español",
    "fr": "Français",
    "ar": "العربية",
    "fa": "فارسی",
    "hi": "हिन्दी",
    "bn": "বাংলা",
    "zh": "中文",
    "und": "Other",  # English, until the operator rewords it
}
BLANK = re.compile(r"\{(\w+)\}")


class Phrase(StrEnum):
    """The value is the English. The name is the key in `languages` and in a study's settings."""

    WRITER_CONSENT = (
        "This tablet will record how you sign: the path of the pen, its timing and its pressure. "
        "This is biometric data. It is kept under your code, and is used to check signatures and to test and "
        "improve that checking.\n\nYou can stop at any time, and you can ask the operator to delete it."
    )
    IMITATION_CONSENT = "My signature may also be shown to people who try to imitate it in a test."
    FORGER_CONSENT = (
        "You will watch another person’s signature, with their permission, and try to imitate it. This tablet "
        "will record the path of your pen, its timing and its pressure, to test and improve signature checking."
        "\n\nYou agree to imitate it nowhere else. You can stop at any time, and you can ask the operator to "
        "delete your attempts."
    )
    BEFORE_YOU_SIGN = "Before you sign"
    YOUR_CODE = "Your code is {code}. Number of signatures: {count}."
    AGREE = "I agree"
    DECLINE = "No, thank you"
    WRITER = "Writer {code}"
    FORGER = "Forger {code}"
    SIGN_AS_USUAL = "Sign as you usually do"
    IMITATE = "Watch, then imitate"
    PROGRESS = "{step} of {steps}"
    SIGN_HERE = "Sign above the line"
    CLEAR = "Clear"
    DONE = "Done"
    CANCEL = "Cancel"
    RETAKE = "Retake"
    PAUSE = "Pause"
    PLAY = "Play"
    NO_INK = "Please sign on the line first."
    TOO_LITTLE = "A dot or a line is not enough. Please write your full signature."
    TOO_LONG = "That is too long for a signature. Please press Clear and sign again."
    THANKS = "Thank you"
    STOPPED = "Stopped"
    HAND_BACK = "Please hand the tablet back."
    CLOSE = "Close"


@dataclass(frozen=True)
class Wording:
    """A language's phrases, with the operator's `edits` in place of some."""

    language: str = "en"
    edits: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, text: str, **blanks: object) -> str:
        """A phrase with its blanks filled. Any other text stays as it is."""
        if not isinstance(text, Phrase):
            return text
        worded = self.edits.get(text.name) or _translations(self.language).get(text.name, text.value)
        return BLANK.sub(lambda blank: str(blanks.get(blank[1], blank[0])), worded)


@cache
def _translations(language: str) -> dict[str, str]:
    file = Path(__file__).with_name("languages") / f"{language}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
