"""A verification or a document on paper, or as a PDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QSize, QUrl
from PySide6.QtGui import QFont, QImage, QPagedPaintDevice, QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtPrintSupport import QPrinter

from paraph.storage import Output, starts_with
from paraph.vault import Document, Signatory, Verification
from paraph.verdicts.wording import in_words
from paraph_desktop.look.theme import LIGHT, font
from paraph_desktop.models.verifying.comparison import Comparison, ScanComparison, TraceComparison
from paraph_desktop.models.verifying.exhibits import CaseFile, Exhibit
from paraph_desktop.models.verifying.method import method
from paraph_desktop.models.wording import OUTCOMES, TONES, money, odds, own_outcome
from paraph_desktop.widgets.clearing.sheet import render_page
from paraph_desktop.widgets.drawing import render

LARGE, SMALL = QSize(900, 420), QSize(360, 200)
PAGE, PAGE_LETTERS = QSize(1840, 1500), 28
PIXELS_PER_POINT = 3.25
CREATOR = "Paraph"
REPORT = Output("a report", starts_with(rb"%PDF-.*/Creator \(\xfe\xff" + CREATOR.encode("utf-16-be") + rb"\)"))
CAUTION = "This report holds biometric data: keep it as you would the specimens."
STYLE = f"""
body {{ color: {LIGHT.text}; }} h1 {{ font-size: 17pt; }} h2 {{ font-size: 11pt; margin: 12px 0 4px; }}
p {{ margin: 2px 0; }} td {{ padding: 1px 12px 1px 0; white-space: pre-wrap; }}
.quiet {{ color: {LIGHT.quiet}; }} .small {{ color: {LIGHT.quiet}; font-size: 8pt; }}
"""


@dataclass(frozen=True)
class Report:
    file: CaseFile

    @property
    def title(self) -> str:
        record = self.file.record
        return f"{'Document' if isinstance(record, Document) else 'Signature verification'} {record.id}"

    def save(self, path: Path, layout: QPageLayout | None = None) -> None:
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        pdf = QPdfWriter(buffer)
        pdf.setTitle(self.title)
        pdf.setCreator(CREATOR)
        pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        if layout:
            pdf.setPageLayout(layout)
        self._paint(pdf)
        REPORT.write(path, bytes(buffer.data().data()))

    def print(self, printer: QPrinter) -> None:
        """Told to print to a file, Qt itself would write over whatever is there."""
        if name := printer.outputFileName():
            self.save(Path(name), printer.pageLayout())
        else:
            self._paint(printer)

    def _paint(self, device: QPagedPaintDevice) -> None:
        record = self.file.record
        document, face = QTextDocument(), font()
        face.setPointSizeF(9.5)
        face.setFeature(QFont.Tag("calt"), 0)  # Inter's raised - and : beside digits are other characters in a PDF
        document.setDefaultFont(face)
        document.setDefaultStyleSheet(STYLE)
        checked = f"{record.time.astimezone():%Y-%m-%d %H:%M:%S %Z} by {record.operator}"
        given = {"Reference": record.particulars.reference, "Purpose": record.particulars.purpose}
        facts = {**self._subject(), **given, "File": record.file, "Checked": checked}
        decisions = [
            (f"{d.time.astimezone():%Y-%m-%d %H:%M %Z}", f"{OUTCOMES[d.outcome]} by {d.operator}. {d.note}")
            for d in record.decisions
        ]
        if isinstance(record, Document):
            policy, reasons, body = record.policy, [*map(in_words, record.findings)], self._document(document)
        else:
            policy, reasons = record.verdict.policy, _reasons(record)
            body = [_exhibit(document, self.file.exhibits[0])]
        parts = [
            f'<p class="quiet">Paraph · {self.title}</p>',
            f'<h1 style="color: {LIGHT.of(TONES[record.outcome])}">{OUTCOMES[record.outcome]}</h1>',
            _table([(name, value) for name, value in facts.items() if value]),
            f"<h2>Paraph’s verdict: {OUTCOMES[own_outcome(record)].lower()}</h2>{_paragraphs(reasons)}",
            f"<h2>Decisions</h2>{_table(decisions)}" if decisions else "",
            *body,
            "<h2>The method</h2>",
            _paragraphs(method(policy, (exhibit.evidence for exhibit in self.file.exhibits.values()))),
            f'<br><p class="small">{CAUTION}</p>',
        ]
        document.setHtml(f"<body>{''.join(parts)}</body>")
        document.print_(device)

    def _subject(self) -> dict[str, str]:
        if not isinstance(record := self.file.record, Document):
            writer = self.file.exhibits[0].evidence.writer
            return {"Writer": writer.name, "Customer number": writer.number}
        return {
            "Account": record.particulars.account,
            "Customer number": record.particulars.writer,
            "Amount": money(record.particulars.amount) or "Not given",
            "Rule met": record.rule or "None for sure",
            "Mandate": f"Version {record.mandate}" if record.mandate else "None",
            "Checked again as": str(record.replaced_by or ""),
        }

    def _document(self, document: QTextDocument) -> list[str]:
        """Its mandate, its pages, and each of its signatures."""
        file, parts = self.file, []
        if mandate := file.view.mandate if file.view else None:
            signatories = [(file.name(one.writer), _standing(one)) for one in mandate.signatories]
            parts += ["<h2>The mandate</h2>", _paragraphs(mandate.in_words), _table(signatories)]
        pages = [(f"Page {n}", render_page(file, n, PAGE, PAGE_LETTERS)) for n in range(1, len(file.pages) + 1)]
        gone = _paragraphs(["They are missing, cannot be read, or are no longer kept."])
        parts += ["<h2>The pages</h2>", _gallery(document, pages, 1) if pages else gone]
        for index in range(len(file.signatures)):
            if not (exhibit := file.exhibits.get(index)):
                parts += [f"<h2>Signature {escape(file.label(index))}</h2><p>There are no specimens for it.</p>"]
                continue
            writer = exhibit.evidence.writer
            against = f"Compared with the specimens of {' '.join(filter(None, (writer.name, writer.number)))}."
            parts += [
                f'<h2 style="page-break-before: always">Signature {escape(file.label(index))}</h2>',
                _paragraphs([against, *_reasons(exhibit.evidence.verification)]),
                _exhibit(document, exhibit),
            ]
        return parts


def _standing(signatory: Signatory) -> str:
    parts = {"": signatory.writer, "group ": signatory.group, "from ": signatory.start, "until ": signatory.end}
    return ", ".join(f"{word}{value}" for word, value in parts.items() if value)


def _reasons(record: Verification) -> list[str]:
    verdict = record.verdict
    return [*verdict.reasons, *([] if verdict.is_copy else [odds(verdict.likelihood_ratio)])]


def _exhibit(document: QTextDocument, exhibit: Exhibit) -> str:
    evidence = exhibit.evidence
    record, verdict = evidence.verification, evidence.verification.verdict
    specimens = [
        (f"Specimen {number}<br>added {specimen.added.astimezone():%Y-%m-%d}", render(reference, SMALL))
        for number, (specimen, reference) in enumerate(zip(evidence.specimens, evidence.references, strict=True), 1)
    ]
    basis = f"Audit entry {record.id}. Policy {verdict.policy}, model {verdict.model}."
    if not verdict.is_copy:
        basis += f" Score {verdict.score:.3f}, likelihood ratio {verdict.likelihood_ratio:.4g}."
    if evidence.model != verdict.model:
        basis += f" The differences were drawn by a later model, {evidence.model}."
    pictures = [("As presented", render(evidence.query, LARGE)), *_differences(exhibit.comparison)]
    return (
        f"<h2>The signature</h2>{_gallery(document, pictures, 2)}"
        f'<h2>The specimens</h2>{_gallery(document, specimens, 5)}<p class="small">{escape(basis)}</p>'
    )


def _differences(comparison: Comparison) -> list[tuple[str, QImage]]:
    if isinstance(comparison, ScanComparison):
        closest = f"Specimen {(comparison.nearest or 0) + 1}, the closest"
        pictures = {
            f"{closest}, bent to fit: the pale band": comparison.overlay,
            "Orange to red: strokes that are unusual for this writer": comparison.unusual,
            f"{closest}. Blue: what the signature lacks": comparison.lacking,
        }
        return [(caption, render(picture, LARGE)) for caption, picture in pictures.items()]
    if isinstance(comparison, TraceComparison):
        image = render(comparison.query.frames, LARGE, comparison.differences)
        return [("Thicker and redder where it differs more than usual", image)]
    return []


def _paragraphs(texts: Sequence[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _table(rows: Sequence[tuple[str, str]]) -> str:
    cells = (
        f'<tr><td class="quiet" width="150">{escape(name)}</td><td>{escape(text)}</td></tr>' for name, text in rows
    )
    return f'<table width="100%">{"".join(cells)}</table>'


def _gallery(document: QTextDocument, pictures: Sequence[tuple[str, QImage]], across: int) -> str:
    cells = []
    for caption, image in pictures:
        name = f"picture-{image.cacheKey()}"
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        size = image.size() / PIXELS_PER_POINT
        picture = f'<img src="{name}" width="{size.width()}" height="{size.height()}">'
        cells.append(f'<td class="small">{picture}<br>{caption}</td>')
    rows = ("".join(cells[start : start + across]) for start in range(0, len(cells), across))
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
