import re
import shutil
from xml.etree.ElementTree import tostring

import matplotlib
import numpy as np
import pytest

from paraph.evaluation.report import charts
from paraph.evaluation.trials import Truth


def test_a_report_stands_alone_and_keeps_names_as_text(run_paraph, traces, tmp_path):
    corpus = shutil.copytree(traces, tmp_path / "corpus")
    writer = (corpus / "writer-0").rename(corpus / "O'Brien & Søn $x^$")
    shutil.copy(next((writer / "forged").iterdir()), writer / "forged" / "again.txt")
    options = ("--first", "--references", 2, "--change", "60 Hz", "--report", tmp_path / "report.html")
    result = run_paraph("evaluate", corpus, *options, "--json")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Warning: the figures for corpus may flatter" in result.err
    assert result.records[0]["leaks"] == ["duplicates"]
    assert re.findall(r'<svg[^>]* aria-label="([^"]+)"', page) == ["DET curves", "Score histograms", "Map of features"]
    assert page.count("<title>O'Brien &amp; Søn $x^$</title>") == 6 + 3 + 1
    assert page.count("<title>writer-1</title>") == 6 + 3
    assert all(text in page for text in ("<td>O'Brien &amp; Søn $x^$</td>", "repeat another", "60 Hz"))
    assert f"<td>{result.records[0]['cllr']:.2f}</td>" in page
    assert not re.search(r'\b(src|http|nan|inf)\b|(href="|url\()(?!#)|<script', page)


@pytest.mark.parametrize("count", [1, 2, 300])
def test_each_point_of_the_map_has_its_own_name_and_colour(count):
    rng = np.random.default_rng(count)
    truths = [(Truth.GENUINE, Truth.FORGED)[side] for side in rng.integers(2, size=count)]
    svg = charts.scatter(rng.normal(size=(count, 2)), truths, [str(place) for place in range(count)])
    styles = {int(mark.findtext("title")): mark.get("style") for mark in svg.iterfind(".//*[title]")}
    assert all(charts.COLOURS[truth] in styles[place] for place, truth in enumerate(truths))


def test_the_same_scores_give_the_same_chart_whatever_the_users_settings():
    scores = {Truth.GENUINE: [1.0, 2.0, 2.5], Truth.FORGED: [-1.0, 1.5]}
    first = tostring(charts.histograms(scores))
    with matplotlib.rc_context({"text.usetex": True, "grid.linewidth": 9}):
        assert tostring(charts.histograms(scores)) == first
