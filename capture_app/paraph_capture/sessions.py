"""Capture sessions: signatures collected with no desk, and kept as a corpus."""

import io
import json
import secrets
import threading
import zipfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from paraph_capture.codes import parse_code
from paraph_capture.errors import CaptureError
from paraph_capture.recording import Recording, decode_recording, encode_recording
from paraph_capture.study import MAX_COUNT, StudyFile
from paraph_capture.wording import Phrase, Wording
from paraph_common.files import discard_partial_files, make_private_folder, write_private

USB_MODE = 0o660  # from Android 11, adb reads an app's external files through their group


@dataclass(frozen=True)
class Plan:
    """Who is to sign, and how often. With a `forger`, that person imitates `writer`."""

    writer: str
    count: int
    forger: str | None = None
    wording: Wording = field(default_factory=Wording)

    @property
    def signer(self) -> str:
        return self.forger or self.writer

    @property
    def consent(self) -> str:
        return self.wording(Phrase.FORGER_CONSENT if self.forger else Phrase.WRITER_CONSENT)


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
    language: str = "en"

    @property
    def signer(self) -> str:
        return self.forger or self.writer

    @property
    def numbers(self) -> range:
        return range(1, self.count + 1)


class SessionStore:
    """`corpus/` holds finished signatures and nothing else, so the desk can read or watch it as it is.

    `exports` is Android's folder for copying over USB. Without it, exports are as private as the rest.
    """

    def __init__(self, folder: Path, exports: Path | None = None) -> None:
        self._folder = make_private_folder(folder)
        self.corpus = make_private_folder(folder / "corpus")
        self.study = StudyFile(folder / "study.json")
        self._records = make_private_folder(folder / "sessions")
        self._exports = exports or folder / "exports"
        self._over_usb = exports is not None
        self._exporting = threading.Lock()
        for place in (folder, self._exports):
            discard_partial_files(place)

    def plan(self, writer: str, count: int | None = None, forger: str | None = None) -> Plan:
        """Check what the operator typed. The rest comes from the study's settings."""
        study, known = self.study.read(), self.codes()
        writer = parse_code(writer, known)
        if count is None:
            count = study.count if forger is None else study.attempts
        if not 1 <= count <= MAX_COUNT:
            raise CaptureError(f"A capture session collects 1 to {MAX_COUNT} signatures.")
        if forger is not None:
            if (forger := parse_code(forger, known)) == writer:
                raise CaptureError("A forger cannot be their own target.")
            if writer not in self.targets():
                raise CaptureError(f"{writer} has not agreed to be imitated.")
        return Plan(writer, count, forger, study.wording)

    def codes(self) -> list[str]:
        """Everyone who has signed. Writers come first, because their spelling names a folder."""
        sessions = self.sessions()
        return list(dict.fromkeys([*(one.writer for one in sessions), *(one.signer for one in sessions)]))

    def begin(self, plan: Plan, *, may_be_imitated: bool = False) -> CaptureSession:
        """Record that consent was given just now."""
        now = datetime.now().astimezone()
        session = CaptureSession(
            id=f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            writer=plan.writer,
            forger=plan.forger,
            count=plan.count,
            consent=plan.consent + (f"\n\n{plan.wording(Phrase.IMITATION_CONSENT)}" if may_be_imitated else ""),
            consented_at=now.isoformat(),
            may_be_imitated=may_be_imitated,
            language=plan.wording.language,
        )
        write_private(self._record(session), _as_json(asdict(session)), self._folder)
        return session

    def save(self, session: CaptureSession, number: int, recording: Recording) -> None:
        """Keep signature `number`, counted from 1. A retake replaces the old one, and removes exports that hold it."""
        path = self._file(session, number)
        if path.exists():
            with self._exporting:
                self._remove_exports(session)
                write_private(path, encode_recording(recording), self._folder)
        else:
            write_private(path, encode_recording(recording), self._folder)

    def drop(self, session: CaptureSession, number: int) -> None:
        """Remove one signature, and the exports that hold it. The others keep their numbers."""
        with self._exporting:
            self._remove_exports(session)
            self._file(session, number).unlink(missing_ok=True)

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
        return [path for number in session.numbers if (path := self._file(session, number)).exists()]

    def missing(self, session: CaptureSession) -> list[int]:
        """The numbers that were dropped, or never signed."""
        return [number for number in session.numbers if not self._file(session, number).exists()]

    def recording(self, session: CaptureSession, number: int) -> Recording:
        try:
            return decode_recording(self._file(session, number).read_bytes())
        except (OSError, ValueError) as error:
            raise CaptureError(f"Signature {number} of {session.signer} cannot be read.") from error

    def totals(self, *, forged: bool = False) -> Counter[str]:
        """How many signatures each writer has made, or how many forgeries there are of each."""
        folders = {one.writer: self._signatures_folder(one) for one in self.sessions() if bool(one.forger) == forged}
        return Counter({writer: len(list(folder.glob("*.txt"))) for writer, folder in folders.items()})

    def targets(self) -> dict[str, CaptureSession]:
        """The writers whose latest word is that they may be imitated, each with that capture session."""
        latest = {session.writer: session for session in reversed(self.sessions()) if not session.forger}
        return {
            writer: session
            for writer, session in sorted(latest.items())
            if session.may_be_imitated and any(self._file(session, number).exists() for number in session.numbers)
        }

    def specimens(self, writer: str) -> list[Recording]:
        """The signatures that a forger of `writer` may watch."""
        if not (session := self.targets().get(writer)):
            raise CaptureError(f"The signatures of {writer} cannot be shown.")
        missing = self.missing(session)
        return [self.recording(session, number) for number in session.numbers if number not in missing]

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
            self._remove_exports(session)
            for path in self.signatures(session):
                path.unlink(missing_ok=True)
            for folder in (self._signatures_folder(session), self.corpus / session.writer):
                with suppress(OSError):  # another capture session still uses it
                    folder.rmdir()
            self._record(session).unlink()

    def _zipped(self, sessions: Sequence[CaptureSession]) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            records = [json.loads(self._record(session).read_bytes()) for session in sessions]
            archive.writestr("consent.json", _as_json(records))
            for session in sessions:
                for path in self.signatures(session):
                    archive.write(path, path.relative_to(self.corpus))
        return buffer.getvalue()

    def _remove_exports(self, session: CaptureSession) -> None:
        for holder in (session, None):
            self._export_file(holder).unlink(missing_ok=True)

    def _file(self, session: CaptureSession, number: int) -> Path:
        return self._signatures_folder(session) / f"{session.id}-{number:02}.txt"

    def _signatures_folder(self, session: CaptureSession) -> Path:
        return self.corpus / session.writer / ("forged" if session.forger else "genuine")

    def _record(self, session: CaptureSession) -> Path:
        return self._records / f"{session.id}.json"

    def _export_file(self, session: CaptureSession | None) -> Path:
        return self._exports / f"paraph-{session.id if session else 'all'}.zip"


def _as_json(value: object) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False).encode()
