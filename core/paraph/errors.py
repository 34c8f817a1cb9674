"""What can go wrong, as sentences that a user can act on."""


class ParaphError(Exception):
    """A problem with what the user gave. The message is one sentence, fit to show as it is."""


class FileError(ParaphError):
    """A problem with one file, which the message names."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name = name
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}."


class UnreadableFileError(FileError):
    """The file is missing, damaged, too large or of an unknown format."""


class NotASignatureError(FileError):
    """The file reads well but holds no signature: blank paper, a dot, a straight line."""


class WrongKindError(FileError):
    """A scan among traces, or a trace among scans."""


class OutlierError(FileError):
    """A reference that looks like another person's hand."""


class ModelError(ParaphError):
    """A model folder that is missing, incomplete or of another format."""
