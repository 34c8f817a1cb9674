import re
import shutil


def test_a_report_stands_alone_and_keeps_names_as_text(run_paraph, traces, tmp_path):
    corpus = shutil.copytree(traces, tmp_path / "corpus")
    writer = (corpus / "writer-0").rename(corpus / "O'Brien & Søn")
    shutil.copy(next((writer / "forged").iterdir()), writer / "forged" / "again.txt")
    options = ("--first", "--references", 2, "--change", "60 Hz", "--report", tmp_path / "report.html")
    result = run_paraph("evaluate", corpus, *options, "--json")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Warning: the figures for corpus may flatter" in result.err
    assert result.records[0]["leaks"] == ["duplicates"]
    assert re.findall(r'<svg[^>]* aria-label="([^"]+)"', page) == ["DET curves", "Score histograms", "Map of features"]
    assert page.count("<circle") == 2 * (6 + 3) + 1
    assert all(text in page for text in ("<td>O'Brien &amp; Søn</td>", "repeat another", "60 Hz"))
    assert f"<td>{result.records[0]['cllr']:.2f}</td>" in page
    assert not re.search(r"\b(src|href|nan|inf)\b|url\(|<script", page)
