"""When two things that people typed are the same."""

import unicodedata


def folded(text: str) -> str:
    """The form in which customer numbers, references and operators' names are compared."""
    return unicodedata.normalize("NFKC", text).strip().casefold()
