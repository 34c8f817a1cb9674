"""What the desk remembers across a restart: its tablets and its requests. It holds no signature."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Literal

import msgspec

from paraph.link.errors import LinkError
from paraph_common.files import write_private


class RequestStage(StrEnum):
    OPEN = "open"
    EXPIRED = "expired"  # no longer shown, but a signature made in time may yet arrive
    ANSWERED = "answered"


@dataclass(frozen=True)
class TabletEntry:
    id: str
    name: str
    token_hash: str
    paired_at: float


@dataclass(frozen=True)
class RequestEntry:
    """A cancelled or declined request has no entry: what the desk does not know, it refuses."""

    id: str
    tablet_id: str
    purpose: str
    note: str
    writer: str
    step: int
    steps: int
    expires_at: float
    stage: RequestStage = RequestStage.OPEN

    def expired(self, now: float) -> "RequestEntry":
        return replace(self, stage=RequestStage.EXPIRED, purpose="", expires_at=min(self.expires_at, now))

    def answered(self) -> "RequestEntry":
        return replace(self, stage=RequestStage.ANSWERED, purpose="", note="", writer="")


@dataclass(frozen=True)
class LedgerFile:
    format: Literal[1]
    tablets: list[TabletEntry]
    requests: list[RequestEntry]


class Ledger:
    """Memory changes only after the file has, so a failed write leaves both as they were."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.tablets: dict[str, TabletEntry] = {}
        self.requests: dict[str, RequestEntry] = {}
        if path.exists():
            self._load()

    def update(self, *entries: TabletEntry | RequestEntry, forget: Iterable[str] = ()) -> None:
        """Add or replace `entries` and drop the ids in `forget`, all or nothing."""
        tablets = self.tablets | {entry.id: entry for entry in entries if isinstance(entry, TabletEntry)}
        requests = self.requests | {entry.id: entry for entry in entries if isinstance(entry, RequestEntry)}
        for key in forget:
            tablets.pop(key, None)
            requests.pop(key, None)
        if (tablets, requests) == (self.tablets, self.requests):
            return
        try:
            write_private(self._path, msgspec.json.encode(LedgerFile(1, [*tablets.values()], [*requests.values()])))
        except OSError as error:
            raise LinkError(f"{self._path} cannot be written: {error.strerror}.") from error
        self.tablets, self.requests = tablets, requests

    def _load(self) -> None:
        try:
            stored = msgspec.json.decode(self._path.read_bytes(), type=LedgerFile)
        except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
            advice = "restore it, or delete it and pair the tablets again"
            raise LinkError(f"{self._path} is damaged, or comes from a newer Paraph: {advice}.") from error
        self.tablets = {entry.id: entry for entry in stored.tablets}
        self.requests = {entry.id: entry for entry in stored.requests}
