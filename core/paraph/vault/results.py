"""A vault's results as other programs get them, in JSON and CSV. Keys may be added, but never renamed."""

import re
from collections.abc import Iterable
from dataclasses import asdict

from paraph.errors import ParaphError
from paraph.reading.files import StrPath
from paraph.rules.verification import Verification
from paraph.storage import Output, starts_with
from paraph.vault.audit.integrity import AuditReport
from paraph.vault.records import Writer
from paraph.vault.verifying.batch import BatchResult
from paraph.vault.verifying.spreadsheets import encode_csv
from paraph.vault.verifying.verifications import Verified
from paraph.vault.writers.identification import Candidate
from paraph.verdicts.results import Record, reasons_record, verdict_record

BATCH_COLUMNS = (
    *("line", "writer", "file", "reference", "purpose", "verdict", "score", "likelihood_ratio", "reasons"),
    *("verification", "error", "engine_verdict", "decided_by"),
)
RESULTS = Output("a file of results", starts_with(re.escape(encode_csv(BATCH_COLUMNS[:7], []).rstrip())))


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
    }


def verified_record(verified: Verified) -> Record:
    recent = [{"id": one.id, "time": one.time.isoformat(), "outcome": one.outcome} for one in verified.recent]
    return verification_record(verified.verification) | {"recent": recent}


def batch_record(done: BatchResult) -> Record:
    row = done.row
    if isinstance(done.result, ParaphError):
        return {"file": row.file, "error": f"Line {row.line}: {done.result}", "line": row.line, "writer": row.writer}
    return verification_record(done.result) | {"file": row.file, "line": row.line, "resumed": done.resumed}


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
    }


def report_record(report: AuditReport) -> Record:
    return {"ok": report.ok, **asdict(report)}


def write_batch(path: StrPath, results: Iterable[BatchResult]) -> None:
    """The results as CSV, which only the file's owner may read."""
    rows = ([cells.get(column) for column in BATCH_COLUMNS] for cells in map(_batch_cells, results))
    RESULTS.write(path, encode_csv(BATCH_COLUMNS, rows))


def _batch_cells(done: BatchResult) -> Record:
    """The list's own cells stay as they were typed."""
    if isinstance(done.result, ParaphError):
        return vars(done.row) | {"error": str(done.result)}
    return batch_record(done) | vars(done.row) | {"reasons": " ".join(done.result.reasons)}
