"""A verification on paper, or as a PDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QSize, QUrl
from PySide6.QtGui import QFont, QImage, QPagedPaintDevice, QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtPrintSupport import QPrinter

from paraph.storage import Output, starts_with
from paraph.vault import Evidence, Verification
from paraph_desktop.look.theme import LIGHT, font
from paraph_desktop.models.verifying.comparison import Comparison, ScanComparison, TraceComparison
from paraph_desktop.models.wording import OUTCOMES, TONES, odds
from paraph_desktop.widgets.drawing import render

LARGE, SMALL = QSize(900, 420), QSize(360, 200)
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
    verification: Verification
    evidence: Evidence
    comparison: Comparison

    def save(self, path: Path, layout: QPageLayout | None = None) -> None:
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        pdf = QPdfWriter(buffer)
        pdf.setTitle(f"Signature verification {self.verification.id}")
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
        record, writer, verdict = self.verification, self.evidence.writer, self.verification.verdict
        document, body = QTextDocument(), font()
        body.setPointSizeF(9.5)
        body.setFeature(QFont.Tag("calt"), 0)  # Inter's raised - and : beside digits are other characters in a PDF
        document.setDefaultFont(body)
        document.setDefaultStyleSheet(STYLE)
        facts = {
            "Writer": writer.name,
            "Customer number": writer.number,
            "Reference": record.reference,
            "Purpose": record.purpose,
            "File": record.file,
            "Checked": f"{record.time.astimezone():%Y-%m-%d %H:%M:%S %Z} by {record.operator}",
        }
        decisions = [
            (f"{d.time.astimezone():%Y-%m-%d %H:%M %Z}", f"{OUTCOMES[d.outcome]} by {d.operator}. {d.note}")
            for d in record.decisions
        ]
        specimens = [(f"Specimen {n}", render(each, SMALL)) for n, each in enumerate(self.evidence.references, 1)]
        basis, reasons = f"Audit entry {record.id}. Policy {verdict.policy}, model {verdict.model}.", verdict.reasons
        if not verdict.is_copy:
            basis += f" Score {verdict.score:.3f}, likelihood ratio {verdict.likelihood_ratio:.4g}."
            reasons += (odds(verdict.likelihood_ratio),)
        if self.evidence.model != verdict.model:
            basis += f" The differences were drawn by a later model, {self.evidence.model}."
        parts = [
            f'<p class="quiet">Paraph · Signature verification {record.id}</p>',
            f'<h1 style="color: {LIGHT.of(TONES[record.outcome])}">{OUTCOMES[record.outcome]}</h1>',
            _table([(name, value) for name, value in facts.items() if value]),
            f"<h2>Paraph’s verdict: {OUTCOMES[verdict.outcome].lower()}</h2>",
            *(f"<p>{escape(reason)}</p>" for reason in reasons),
            f"<h2>Decisions</h2>{_table(decisions)}" if decisions else "",
            "<h2>The signature</h2>",
            _gallery(document, [("As presented", render(self.evidence.query, LARGE)), *self._differences()], 2),
            "<h2>The specimens</h2>",
            _gallery(document, specimens, 5),
            f'<br><p class="small">{escape(basis)} {CAUTION}</p>',
        ]
        document.setHtml(f"<body>{''.join(parts)}</body>")
        document.print_(device)

    def _differences(self) -> list[tuple[str, QImage]]:
        comparison = self.comparison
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
