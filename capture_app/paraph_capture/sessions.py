"""Capture sessions: signatures collected with no desk, and kept as a corpus."""

import io
import json
import re
import secrets
import threading
import unicodedata
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from paraph_capture.errors import CaptureError
from paraph_capture.recording import Recording, decode_recording, encode_recording
from paraph_common.files import discard_partial_files, make_private_folder, write_private

DEFAULT_COUNT, MAX_COUNT = 5, 50
USB_MODE = 0o660  # from Android 11, adb reads an app's external files through their group
CODE = re.compile(r"[^\W_]([\w.-]{0,38}[^\W_])?")
# The corpus layout's own names, and the devices that Windows finds in every folder.
RESERVED = re.compile(r"genuine|forged|consent\.json|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)

WRITER_CONSENT = (
    "This tablet will record how you sign: the path of the pen, its timing and its pressure. "
    "This is biometric data. It is kept under your code, and is used to check signatures and to test and "
    "improve that checking.\n\nYou can stop at any time, and you can ask the operator to delete it."
)
FORGER_CONSENT = (
    "You will watch another person’s signature, with their permission, and try to imitate it. This tablet "
    "will record the path of your pen, its timing and its pressure, to test and improve signature checking."
    "\n\nYou agree to imitate it nowhere else. You can stop at any time, and you can ask the operator to "
    "delete your attempts."
)
IMITATION_CONSENT = "My signature may also be shown to people who try to imitate it in a test."


@dataclass(frozen=True)
class Plan:
    """Who is to sign, and how often. With a `forger`, that person imitates `writer`."""

    writer: str
    count: int = DEFAULT_COUNT
    forger: str | None = None

    @property
    def consent(self) -> str:
        return FORGER_CONSENT if self.forger else WRITER_CONSENT


@dataclass(frozen=True)
class CaptureSession:
    """A plan that was agreed to, and so the record of consent: the words shown, and when."""

    id: str
    writer: str
    forger: str | None
    count: int
    consent: str
    consented_at: str
    may_be_imitated: bool
    format: int = 1


class SessionStore:
    """`corpus/` holds finished signatures and nothing else, so the desk can read or watch it as it is.

    `exports` is Android's folder for copying over USB. Without it, exports are as private as the rest.
    """

    def __init__(self, folder: Path, exports: Path | None = None) -> None:
        self._folder = make_private_folder(folder)
        self.corpus = make_private_folder(folder / "corpus")
        self._records = make_private_folder(folder / "sessions")
        self._exports = exports or folder / "exports"
        self._over_usb = exports is not None
        self._exporting = threading.Lock()
        for place in (folder, self._exports):
            discard_partial_files(place)

    def plan(self, writer: str, count: int = DEFAULT_COUNT, forger: str | None = None) -> Plan:
        """Check what the operator typed."""
        writer = self._code(writer)
        if not 1 <= count <= MAX_COUNT:
            raise CaptureError(f"A capture session collects 1 to {MAX_COUNT} signatures.")
        if forger is None:
            return Plan(writer, count)
        if (forger := self._code(forger)) == writer:
            raise CaptureError("A forger cannot be their own target.")
        if writer not in self.targets():
            raise CaptureError(f"{writer} has not agreed to be imitated.")
        return Plan(writer, count, forger)

    def begin(self, plan: Plan, *, may_be_imitated: bool = False) -> CaptureSession:
        """Record that consent was given just now."""
        now = datetime.now().astimezone()
        session = CaptureSession(
            id=f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            writer=plan.writer,
            forger=plan.forger,
            count=plan.count,
            consent=plan.consent + (f"\n\n{IMITATION_CONSENT}" if may_be_imitated else ""),
            consented_at=now.isoformat(),
            may_be_imitated=may_be_imitated,
        )
        write_private(self._record(session), _as_json(asdict(session)), self._folder)
        return session

    def save(self, session: CaptureSession, number: int, recording: Recording) -> None:
        """Keep signature `number`, counted from 1. A retake replaces the one before it."""
        write_private(
            self._signatures_folder(session) / _file_name(session, number), encode_recording(recording), self._folder
        )

    def sessions(self) -> list[CaptureSession]:
        """Newest first."""
        found = []
        for path in self._records.glob("*.json"):
            try:
                found.append(CaptureSession(**json.loads(path.read_bytes())))
            except (ValueError, TypeError) as error:
                raise CaptureError(f"The record {path} is damaged. Restore or remove it.") from error
        return sorted(found, key=lambda session: datetime.fromisoformat(session.consented_at), reverse=True)

    def signatures(self, session: CaptureSession) -> list[Path]:
        folder = self._signatures_folder(session)
        paths = (folder / _file_name(session, number) for number in range(1, session.count + 1))
        return [path for path in paths if path.exists()]

    def targets(self) -> dict[str, CaptureSession]:
        """The writers whose latest word is that they may be imitated, each with that capture session."""
        latest = {session.writer: session for session in reversed(self.sessions()) if not session.forger}
        return {
            writer: session
            for writer, session in sorted(latest.items())
            if session.may_be_imitated and self.signatures(session)
        }

    def specimens(self, writer: str) -> list[Recording]:
        """The signatures that a forger of `writer` may watch."""
        try:
            return [decode_recording(path.read_bytes()) for path in self.signatures(self.targets()[writer])]
        except (KeyError, ValueError) as error:
            raise CaptureError(f"The signatures of {writer} cannot be shown.") from error

    def export(self, session: CaptureSession | None = None) -> Path:
        """Zip one capture session, or all of them, as a corpus with the records of consent at its top."""
        path = self._export_file(session)
        with self._exporting:
            write_private(path, self._zipped([session] if session else self.sessions()))
            if self._over_usb:
                path.chmod(USB_MODE)  # afterwards, because an app's umask takes the group's bits from a new file
        return path

    def delete(self, session: CaptureSession) -> None:
        """Remove its signatures and the exports that hold them. Its record goes last, to allow a retry."""
        with self._exporting:  # or an export under way would bring them back
            for path in [*self.signatures(session), self._export_file(session), self._export_file(None)]:
                path.unlink(missing_ok=True)
            for folder in (self._signatures_folder(session), self.corpus / session.writer):
                with suppress(OSError):  # another capture session still uses it
                    folder.rmdir()
            self._record(session).unlink()

    def _zipped(self, sessions: Sequence[CaptureSession]) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr("consent.json", _as_json([asdict(session) for session in sessions]))
            for session in sessions:
                for path in self.signatures(session):
                    archive.write(path, path.relative_to(self.corpus))
        return buffer.getvalue()

    def _code(self, typed: str) -> str:
        """A code that is one folder's name on every system. `w17` is `W17` if that is known already."""
        code = unicodedata.normalize("NFC", typed.strip())
        if not CODE.fullmatch(code):
            raise CaptureError("A code has up to 40 letters and digits, with only . _ or - between them.")
        if RESERVED.fullmatch(code):
            raise CaptureError(f"{code} cannot name a folder of signatures. Choose another code.")
        known = (session.writer for session in self.sessions())
        return next((writer for writer in known if writer.casefold() == code.casefold()), code)

    def _signatures_folder(self, session: CaptureSession) -> Path:
        return self.corpus / session.writer / ("forged" if session.forger else "genuine")

    def _record(self, session: CaptureSession) -> Path:
        return self._records / f"{session.id}.json"

    def _export_file(self, session: CaptureSession | None) -> Path:
        return self._exports / f"paraph-{session.id if session else 'all'}.zip"


def _file_name(session: CaptureSession, number: int) -> str:
    return f"{session.id}-{number:02}.txt"


def _as_json(value: object) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode()
