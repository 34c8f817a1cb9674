"""Choices that belong to this computer, not to the vault."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from paraph_common.files import write_whole
from paraph_desktop.models.view_model import ViewModel

IDLE_MINUTES = (1, 2, 5, 10, 15, 30, 60)


@dataclass(frozen=True)
class Choices:
    """Stored as JSON under these names: a field may be added with a default, but never renamed."""

    format: int = 1
    vault: str = ""
    appearance: Literal["system", "light", "dark"] = "system"
    idle_minutes: Annotated[int, msgspec.Meta(ge=1, le=max(IDLE_MINUTES))] = 5
    device: str = "auto"
    scanner: str = ""
    scanner_options: str = ""
    listen: bool = False
    listen_host: str = "0.0.0.0"
    listen_port: int = 8743
    tablet: str = ""
    watched_folder: str = ""
    watched_for: str = ""  # the vault that the folder feeds


def default_path() -> Path:
    return platformdirs.user_config_path("paraph", appauthor=False) / "desktop.json"


class Preferences(ViewModel):
    """A missing or damaged file gives the defaults, which are the safe choices."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self.now = msgspec.json.decode(path.read_text("utf-8-sig"), type=Choices)
        except (OSError, UnicodeDecodeError, msgspec.DecodeError):
            self.now = Choices()

    def set(self, **choices: Any) -> None:
        before, self.now = self.now, replace(self.now, **choices)
        if self.now != before:
            self.changed.emit()
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(self._path, msgspec.json.format(msgspec.json.encode(self.now)), 0o600)
