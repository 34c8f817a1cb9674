"""From a form to its record, or to the one that its idempotency key already has."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import UploadFile

from paraph.service.forms import ClearForm, EnrolForm, VerifyForm
from paraph.vault import Action, Repeat, SignatureFile, Vault, Verified, split_card
from paraph.vault.records import checked
from paraph.vault.results import document_record, verified_record, writer_record
from paraph.verdicts.results import Record

LOOKALIKES = "This matched the signature of a writer who was already enrolled."


@dataclass(frozen=True)
class Recorded:
    record: Record
    is_repeat: bool


def enrol(vault: Vault, form: EnrolForm, key: str | None) -> Recorded:
    files = _read(form.file)

    def do() -> Record:
        specimens = [specimen for file in files for specimen in split_card(file)]
        enrolment = vault.specimens.enrol(form.writer, specimens, name=form.name, accounts=form.account)
        return writer_record(enrolment.writer) | {"warnings": enrolment.check.warnings}

    def again(number: int) -> Record:
        """Warnings name other writers, so they are not stored. The audit entry knows of the gravest."""
        [entry] = vault.audit.entries(limit=1, before=number + 1)
        warnings = [LOOKALIKES] if "lookalikes" in entry.details else []
        return writer_record(vault.writers.get(entry.writer)) | {"warnings": warnings}

    return _once(vault, key, Action.ENROL, [form.model_dump(exclude={"file"}), files], do, again)


def verify(vault: Vault, form: VerifyForm, key: str | None) -> Recorded:
    [file], fields = _read([form.file]), form.model_dump(exclude={"file", "writer"})

    def do() -> Record:
        return verified_record(vault.verifications.verify(form.writer, file, **fields))

    def again(number: int) -> Record:
        recent = tuple(one for one in vault.verifications.recent(form.writer) if one.id < number)
        return verified_record(Verified(vault.verifications.get(number), vault.writers.get(form.writer), recent))

    return _once(vault, key, Action.VERIFY, [form.writer, fields, file], do, again)


def clear(vault: Vault, form: ClearForm, key: str | None) -> Recorded:
    files, fields = _read(form.file), form.model_dump(exclude={"file"})

    def do() -> Record:
        return document_record(vault.documents.clear(files=files, **fields))

    def again(number: int) -> Record:
        return document_record(vault.documents.get(number))

    return _once(vault, key, Action.CLEAR, [fields, files], do, again)


def _once(
    vault: Vault,
    key: str | None,
    action: Action,
    asked: object,
    do: Callable[[], Record],
    again: Callable[[int], Record],
) -> Recorded:
    result = vault.once(key, action, asked, do) if key else do()
    return Recorded(again(result.entry), True) if isinstance(result, Repeat) else Recorded(result, False)


def _read(uploads: list[UploadFile]) -> list[SignatureFile]:
    return [SignatureFile(checked(one.filename or "", "file's name") or "file", one.file.read()) for one in uploads]
