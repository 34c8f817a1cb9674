"""A vault's results as other programs get them, in JSON and CSV. Keys may be added, but never renamed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import msgspec

from paraph.errors import ParaphError
from paraph.reading.files import StrPath
from paraph.reading.lists.spreadsheets import encode_csv
from paraph.rules.document import Document
from paraph.rules.verification import Verification
from paraph.storage import Output, starts_with
from paraph.vault.accounts.stored import Account
from paraph.vault.audit.integrity import AuditReport
from paraph.vault.operations.batches import BatchSummary
from paraph.vault.operations.clearing import BatchResult
from paraph.vault.operations.overview import Overview
from paraph.vault.records import Writer
from paraph.vault.verifying.verifications import Verified
from paraph.vault.writers.identification import Candidate
from paraph.vault.writers.importing import Imported
from paraph.verdicts.results import Record, reasons_record, verdict_record

BATCH_COLUMNS = (
    *("line", "writer", "file", "reference", "purpose", "verdict", "score", "likelihood_ratio", "reasons"),
    *("verification", "error", "engine_verdict", "decided_by", "account", "amount", "rule"),
)
RESULTS = Output("a file of results", starts_with(re.escape(encode_csv(BATCH_COLUMNS[:7], []).rstrip())))
OUTCOME_COLUMNS = (
    *("verification", "outcome", "account", "writer", "amount", "reference", "purpose", "file"),
    *("time", "decided_by", "decided", "batch", "rule", "reasons", "codes", "note", "replaces"),
)
OUTCOMES = Output("a list of outcomes", starts_with(re.escape(encode_csv(OUTCOME_COLUMNS[:4], []).rstrip())))
IMPORT_COLUMNS = ("line", "writer", "specimens", "resumed", "error", "warnings")
IMPORTED = Output("the result of an import", starts_with(re.escape(encode_csv(IMPORT_COLUMNS[:3], []).rstrip())))
WAITING = "waiting"


def item_record(record: Verification | Document) -> Record:
    return document_record(record) if isinstance(record, Document) else verification_record(record)


def document_record(document: Document) -> Record:
    particulars = document.particulars
    return {
        "file": document.file,
        "verdict": document.outcome,
        **reasons_record(document.grounds),
        "verification": document.id,
        "time": document.time.isoformat(),
        "account": particulars.account,
        "writer": particulars.writer or None,
        "amount": None if particulars.amount is None else str(particulars.amount),
        "reference": particulars.reference,
        "purpose": particulars.purpose,
        "rule": document.rule,
        "mandate": document.mandate or None,
        "policy": document.policy,
        "signatures": [
            vars(one) | {"box": one.box and [one.box.x, one.box.y, one.box.width, one.box.height]}
            for one in document.signatures
        ],
        "engine_verdict": document.verdict,
        "decided_by": document.decided_by,
        "replaces": document.replaces or None,
        "replaced_by": document.replaced_by or None,
        "waiting": document.is_waiting,
    }


def account_record(account: Account, version: int = 0) -> Record:
    """By default its latest version."""
    version = version or account.version
    made = account.versions[version - 1]
    signatories = [
        {"writer": one.writer or None, "group": one.group or None, "from": one.start, "until": one.end}
        for one in made.mandate.signatories
    ]
    return {
        "account": account.number,
        "version": version,
        "signatories": msgspec.to_builtins(signatories),
        "rules": [str(rule) for rule in made.mandate.rules],
        "in_words": made.mandate.in_words,
        "instructions": made.mandate.instructions,
        "always_refer": made.mandate.always_refer,
        "operator": made.operator,
        "time": made.time.isoformat(),
    }


def import_record(done: Imported) -> Record:
    listed = {"writer": done.customer.number, "line": done.customer.line}
    if isinstance(done.result, ParaphError):
        return {**listed, "error": str(done.result)}
    count = sum(len(done.result.references(kind)) for kind in done.result.kinds)
    return {**listed, "specimens": count, "resumed": done.resumed, "warnings": done.warnings}


def summary_record(summary: BatchSummary) -> Record:
    record: Record = msgspec.to_builtins(summary)
    return {"batch": record.pop("id"), **record}


def overview_record(overview: Overview) -> Record:
    return {**msgspec.to_builtins(overview), "verdicts": overview.verdicts, "rates": overview.rates}


def verification_record(record: Verification) -> Record:
    """Its verdict and reasons are those that stand, with a person's word first."""
    return {
        "file": record.file,
        **verdict_record(record.verdict),
        "verdict": record.outcome,
        **reasons_record(record.grounds),
        "verification": record.id,
        "time": record.time.isoformat(),
        "writer": record.writer,
        "reference": record.reference,
        "purpose": record.purpose,
        "engine_verdict": record.verdict.outcome,
        "decided_by": record.decided_by,
        "waiting": record.is_waiting,
    }


def verified_record(verified: Verified) -> Record:
    recent = [{"id": one.id, "time": one.time.isoformat(), "outcome": one.outcome} for one in verified.recent]
    return verification_record(verified.verification) | {"recent": recent}


def batch_record(done: BatchResult) -> Record:
    row = done.row
    if isinstance(done.result, ParaphError):
        failed = {"file": row.file, "error": f"Line {row.line}: {done.result}", "line": row.line, "writer": row.writer}
        return {**failed, "queued": done.queued and done.queued.id}
    return item_record(done.result) | {"file": row.file, "line": row.line, "resumed": done.resumed}


def candidate_record(candidate: Candidate) -> Record:
    writer, verdict = candidate.writer, candidate.verdict
    fit = {"score": verdict.score, "likelihood_ratio": verdict.likelihood_ratio}
    return {"writer": writer.number, "name": writer.name, **fit}


def writer_record(writer: Writer) -> Record:
    return {
        "writer": writer.number,
        "name": writer.name,
        "accounts": writer.accounts,
        "enrolled": writer.enrolled.isoformat(),
        "specimens": {kind: len(writer.references(kind)) for kind in writer.kinds},
        "consistency": writer.consistency,
        "few_specimens": writer.has_few_specimens,
    }


def report_record(report: AuditReport) -> Record:
    return {"ok": report.ok, **asdict(report)}


def write_batch(path: StrPath, results: Iterable[BatchResult]) -> None:
    """The results as CSV, which only the file's owner may read."""
    _write(RESULTS, path, BATCH_COLUMNS, map(_batch_cells, results))


def write_imported(path: StrPath, results: Iterable[Imported]) -> None:
    _write(
        IMPORTED, path, IMPORT_COLUMNS, (import_record(one) | {"warnings": " ".join(one.warnings)} for one in results)
    )


def write_outcomes(path: StrPath, records: Iterable[Verification | Document]) -> Counter[str]:
    """What a person has yet to look at is `waiting`, and neither to be paid nor returned."""
    totals = Counter[str]()

    def cells(record: Verification | Document) -> Record:
        outcome = WAITING if record.is_waiting else record.outcome.value
        totals[outcome] += 1
        last = record.decisions[-1] if record.decisions else None
        decided = {"decided": last.time.isoformat(), "note": last.note} if last else {}
        why = {"reasons": " ".join(record.reasons), "codes": " ".join(reason.code for reason in record.grounds)}
        return item_record(record) | {"outcome": outcome, "batch": record.batch or None, **decided, **why}

    _write(OUTCOMES, path, OUTCOME_COLUMNS, map(cells, records))
    return totals


def _write(output: Output, path: StrPath, columns: Sequence[str], records: Iterable[Record]) -> None:
    output.write(path, encode_csv(columns, ([record.get(column) for column in columns] for record in records)))


def _batch_cells(done: BatchResult) -> Record:
    """The list's own cells stay as they were typed."""
    listed = {column: getattr(done.row, column) for column in BATCH_COLUMNS[:5]}
    if isinstance(done.result, ParaphError):
        return listed | {"error": str(done.result)}
    return batch_record(done) | listed | {"reasons": " ".join(done.result.reasons)}
