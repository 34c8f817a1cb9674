"""Fetches the desk's requests and delivers the answers, whatever the network does."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from paraph_capture.errors import CaptureError
from paraph_capture.link import client
from paraph_capture.link.client import Credentials, DeskClient, DeskRefusedError, WrongCertificateError
from paraph_capture.recording import Recording, encode_recording
from paraph_common.files import discard_partial_files, make_private_folder, write_private
from paraph_common.protocol import Prompt, Refusal
from paraph_common.trace_file import read_header

FORMAT = 1
RETRY_SECONDS = 1.0
# After these the desk will never take the signature, so to keep it would only put it at risk.
FINAL_REFUSALS = {Refusal.REQUEST_CLOSED, Refusal.MALFORMED, Refusal.TOO_LARGE}


class Status(Enum):
    UNPAIRED = auto()
    OFFLINE = auto()
    CONNECTED = auto()
    REVOKED = auto()
    WRONG_CERTIFICATE = auto()


class Delivery(Enum):
    WAITING = auto()
    DELIVERED = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class Stopwatch:
    """The monotonic clock stops while a tablet sleeps, and the wall clock can be set back: ask both."""

    monotonic: float = field(default_factory=time.monotonic)
    wall: float = field(default_factory=lambda: time.time())

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self.monotonic, time.time() - self.wall)


class Courier:
    """Two threads do the waiting. The screens read `status` and `request`, which never block."""

    def __init__(self, folder: Path) -> None:
        self._credentials_file = make_private_folder(folder) / "desk.json"
        self._outbox = make_private_folder(folder / "outbox")
        for place in (folder, self._outbox):
            discard_partial_files(place)
        self.credentials = self._load_credentials()
        self.status = Status.UNPAIRED
        self._latest: tuple[Prompt, Stopwatch] | None = None
        self._deliveries = {path.stem: Delivery.WAITING for path in self._outbox.glob("*.txt")}
        self._declined: set[str] = set()
        self._client: DeskClient | None = None
        self._threads: list[threading.Thread] = []
        self._stopping, self._work = threading.Event(), threading.Event()

    def start(self) -> None:
        if self.credentials and not self._client:
            self._client = desk = DeskClient(self.credentials)
            self.status = Status.OFFLINE
            self._stopping.clear()
            loops = (self._fetch_requests, self._deliver_answers)
            self._threads = [threading.Thread(target=loop, args=[desk], daemon=True) for loop in loops]
            for thread in self._threads:
                thread.start()

    def stop(self) -> None:
        if self._client:
            self._stopping.set()
            self._work.set()
            self._client.close()
            for thread in self._threads:
                thread.join()
            self._client = self._latest = None

    def pair(self, address: str, code: str, name: str) -> None:
        """Blocks for as long as the desk takes to answer."""
        self._use(client.pair(address, code, name))

    def move(self, address: str) -> None:
        """Look for the same desk, with the same certificate, at another address."""
        client.split_address(address)
        if self.credentials:
            self._use(replace(self.credentials, address=address))

    def forget_desk(self) -> None:
        """Unpair, and delete the signatures that were waiting for that desk."""
        self.stop()
        for path in self._outbox.glob("*.txt"):
            path.unlink()
        self._credentials_file.unlink(missing_ok=True)
        self.credentials, self.status = None, Status.UNPAIRED
        self._deliveries.clear()

    @property
    def request(self) -> Prompt | None:
        """What to show now. A request runs out here too, in case the desk cannot say so."""
        return self._open_request()[0]

    @property
    def undelivered(self) -> int:
        return list(self._deliveries.values()).count(Delivery.WAITING)

    def delivery(self, request_id: str) -> Delivery:
        return self._deliveries.get(request_id, Delivery.REFUSED)

    def answer(self, request_id: str, recording: Recording) -> None:
        """Put a signature in the outbox, where it stays until the desk has kept it."""
        request, desk_time = self._open_request()
        if request is None or request.id != request_id or not request_id.isalnum():
            raise CaptureError("This request has ended. Please ask the clerk for a new one.")
        data = encode_recording(recording, request=request_id, signed=f"{desk_time:.3f}")
        write_private(self._outbox / f"{request_id}.txt", data)
        self._deliveries.setdefault(request_id, Delivery.WAITING)  # it may be delivered already
        self._work.set()

    def decline(self, request_id: str) -> None:
        self._deliveries[request_id] = Delivery.REFUSED
        self._declined.add(request_id)
        self._work.set()

    def _open_request(self) -> tuple[Prompt | None, float]:
        """The request, and the time now on the desk's clock."""
        if latest := self._latest:
            prompt, age = latest
            desk_time = prompt.sent_at + age.seconds
            if desk_time < prompt.expires_at and prompt.id not in self._deliveries:
                return prompt, desk_time
        return None, 0.0

    def _use(self, credentials: Credentials) -> None:
        write_private(self._credentials_file, json.dumps({"format": FORMAT, **asdict(credentials)}).encode())
        self.stop()
        self.credentials = credentials
        self.start()

    def _load_credentials(self) -> Credentials | None:
        try:
            stored = json.loads(self._credentials_file.read_bytes())
            return Credentials(stored["address"], stored["fingerprint"], stored["token"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def _fetch_requests(self, desk: DeskClient) -> None:
        known = None
        while not self._stopping.is_set():
            call = Stopwatch()
            try:
                prompt = desk.poll(known)
            except CaptureError as error:
                known, self.status = None, _status_after(error)
                if self.status == Status.REVOKED:
                    self._latest = None
                    return
                self._stopping.wait(RETRY_SECONDS)
                continue
            self.status = Status.CONNECTED
            if call.seconds > client.CONNECT_SECONDS + client.REPLY_SECONDS:
                known = None  # the tablet slept, so the reply is stale
            else:
                known, self._latest = (prompt.id, (prompt, Stopwatch())) if prompt else ("", None)

    def _deliver_answers(self, desk: DeskClient) -> None:
        while not self._stopping.is_set():
            self._work.clear()
            for path in self._outbox.glob("*.txt"):
                with suppress(CaptureError, OSError):
                    self._deliver(desk, path)
            for request_id in self._declined.copy():
                with suppress(CaptureError):
                    with suppress(DeskRefusedError):
                        desk.decline(request_id)
                    self._declined.discard(request_id)
            self._work.wait(RETRY_SECONDS)

    def _deliver(self, desk: DeskClient, path: Path) -> None:
        data = path.read_bytes()
        signed = read_header(data).get("signed")
        outcome = Delivery.DELIVERED
        try:
            desk.answer(path.stem, data, float(signed) if signed else None)
        except DeskRefusedError as error:
            if error.reason in FINAL_REFUSALS:
                outcome = Delivery.REFUSED
            elif error.reason != Refusal.ALREADY_ANSWERED:  # that one repeats a lost acknowledgement
                raise
        path.unlink()
        self._deliveries[path.stem] = outcome


def _status_after(error: CaptureError) -> Status:
    if isinstance(error, WrongCertificateError):
        return Status.WRONG_CERTIFICATE
    if isinstance(error, DeskRefusedError) and error.reason == Refusal.NOT_PAIRED:
        return Status.REVOKED
    return Status.OFFLINE
