"""An evaluation as one HTML page that needs no other file. It holds names and scores, but no signature."""

from collections.abc import Sequence
from importlib.resources import files
from statistics import fmean
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from paraph.evaluation.assessment import Assessment
from paraph.evaluation.figures import SHARES, group, scores, summarise
from paraph.evaluation.projection import project
from paraph.evaluation.report.tables import LABELS, TextTable, count_references, number, omissions, tables
from paraph.evaluation.slices import spread
from paraph.evaluation.trials import Trial, Truth

WORST_WRITERS = 10
MAPPED_WRITERS, MAPPED_A_WRITER = 30, 40  # t-SNE is slow, and more points only hide one another
WRITER_FIGURES = ("eer_writer", *SHARES)


def render_report(engine: str, assessments: Sequence[Assessment]) -> str:
    page = Element("html", lang="en-GB")
    head, body = _add(page, "head"), _add(page, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", name="viewport", content="width=device-width")
    _add(head, "title", "Paraph evaluation")
    _add(head, "style", files(__package__).joinpath("report.css").read_text("utf-8"))
    _add(body, "h1", f"Evaluation of the engine “{engine}”")
    for assessment in assessments:
        _corpus_section(_add(body, "section"), assessment)
    return "<!DOCTYPE html>\n" + tostring(page, "unicode", method="html")


def _corpus_section(section: Element, assessment: Assessment) -> None:
    _add(section, "h2", assessment.corpus.name)
    protocol, policy = (assessment.records[0][key] for key in ("protocol", "policy"))
    _add(section, "p", f"Model {assessment.model}, protocol “{protocol}”, {policy} policy. ± is over the draws.")
    for leak in assessment.leaks:
        _add(section, "p", f"The figures may flatter. {leak.message}", class_="leak")
    figures, *stressed = tables(assessment.records)
    _table(section, figures)
    for sentence in omissions(assessment.records):
        _add(section, "p", sentence)
    for table in stressed:
        _add(section, "h3", "With changed queries")
        _table(section, table)
    for setting, trials in assessment.trials.items():
        if not setting.change:
            _add(section, "h3", f"With {count_references(setting.references)}")
            _charts(_add(section, "div", class_="charts"), trials)
            _add(section, "h4", "The worst writers")
            _table(section, _worst_writers(trials))


def _charts(parent: Element, trials: Sequence[Trial]) -> None:
    from paraph.evaluation.report import charts  # brings matplotlib, which only a report needs

    def add_figure(title: str, truths: Sequence[Truth], chart: Element) -> None:
        figure = _add(parent, "figure")
        legend = _add(_add(figure, "figcaption", title), "div")
        for truth in truths:
            _add(legend, "span", f"● {charts.SERIES[truth]}", style=f"color: {charts.COLOURS[truth]}")
        figure.append(chart)

    found = {truth: own for truth in Truth if (own := scores(trials, truth))}
    impostors = dict(found)
    genuine = impostors.pop(Truth.GENUINE)
    add_figure("DET curves, all draws together", [*impostors], charts.det_curves(genuine, impostors))
    add_figure("Scores", [*found], charts.histograms(found))
    mapped = [
        (trial.writer, attempt)
        for trial in spread(group(trials, "draw")[0], MAPPED_WRITERS)
        for attempt in spread([a for a in trial.attempts if a.truth is not Truth.RANDOM], MAPPED_A_WRITER)
    ]
    points = project(np.array([attempt.feature for _, attempt in mapped]))
    chart = charts.scatter(points, [attempt.truth for _, attempt in mapped], [writer for writer, _ in mapped])
    add_figure("t-SNE of features", [truth for truth in found if truth is not Truth.RANDOM], chart)


def _worst_writers(trials: Sequence[Trial]) -> TextTable:
    """By their own equal error rate, and then by how low their genuine signatures score."""
    writers = [(summarise(own[0].writer, own), fmean(scores(own, Truth.GENUINE))) for own in group(trials, "writer")]
    writers.sort(key=lambda writer: (-(writer[0].eer_writer or 0), writer[1]))
    rows = [
        [own.corpus, *(number(getattr(own, key)) for key in WRITER_FIGURES), number(usual)]
        for own, usual in writers[:WORST_WRITERS]
    ]
    return TextTable(["Writer", "EER (%)", *(LABELS[key] for key in SHARES), "Mean genuine score"], rows)


def _table(parent: Element, table: TextTable) -> None:
    element = _add(parent, "table")
    for tag, cells in [("th", table.headings), *(("td", row) for row in table.rows)]:
        row = _add(element, "tr", class_="aside" if cells[0].startswith(" ") else "")
        for cell in cells:
            _add(row, tag, cell)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    """A child element. Its text is escaped when it is written, so a name stays a name."""
    child = SubElement(parent, tag, {key.strip("_"): value for key, value in attributes.items()})
    child.text = text
    return child
