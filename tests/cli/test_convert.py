import numpy as np
import pytest

import paraph
from paraph.synthetic import SyntheticWriter
from paraph.traces.drawing import draw

WRITER = SyntheticWriter(1)


@pytest.fixture
def source(tmp_path, save):
    return save(WRITER.genuine_trace(0), tmp_path)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.txt", b"# paraph"),
        ("a.tsv", b"x\ty"),
        ("a.CSV", b"x,y"),
        ("a.inkml", b"<?xml"),
        ("a.json", b"[{"),
        ("a.iso", b"SDI"),
    ],
)
def test_the_extension_chooses_the_format(run_paraph, source, tmp_path, name, start):
    assert run_paraph("convert", source, tmp_path / name).status == 0
    assert (tmp_path / name).read_bytes().startswith(start)
    assert paraph.read_signature(tmp_path / name).duration == pytest.approx(WRITER.genuine_trace(0).duration, abs=1e-3)


def test_a_trace_is_drawn_as_an_image(run_paraph, source, tmp_path):
    result = run_paraph("convert", source, tmp_path / "ink.png", "--dpi", 150)
    scan = paraph.read_signature(tmp_path / "ink.png")
    assert scan.dpi == 150
    assert np.array_equal(scan.grey, draw(paraph.read_signature(source), 150).grey)
    assert "shape alone" in result.err


def test_what_a_format_cannot_hold_is_said_and_nothing_else(run_paraph, source, tmp_path):
    assert run_paraph("convert", source, tmp_path / "whole.txt").err == ""
    assert (tmp_path / "whole.txt").read_bytes() == source.read_bytes()
    lost = run_paraph("convert", source, tmp_path / "bare.csv").err
    assert "the date of signing; which way y points; the notes on device, tool, unit" in lost
    (tmp_path / "hover.hwr").write_text("1 1 500\n2 2 600\n3 3 0\n4 4 0\n5 5 500\n")
    assert "path in the air" in run_paraph("convert", tmp_path / "hover.hwr", tmp_path / "hover.inkml").err


def test_a_trace_without_timing_is_converted_only_where_it_can_stay_so(run_paraph, tmp_path):
    (tmp_path / "note.inkml").write_text("<ink><trace>1 1, 5 9, 9 2</trace></ink>")
    assert "no timing" in run_paraph("convert", tmp_path / "note.inkml", tmp_path / "note.txt").err
    assert not paraph.read_signature(tmp_path / "note.txt").timed
    assert run_paraph("convert", tmp_path / "note.inkml", tmp_path / "note.iso").status == 2
    assert not (tmp_path / "note.iso").exists()


def test_a_file_is_replaced_only_on_request_and_the_input_never(run_paraph, source, tmp_path):
    original, other = source.read_bytes(), tmp_path / "other.csv"
    other.write_text("kept")
    assert (run_paraph("convert", source, other).status, other.read_text()) == (2, "kept")
    assert (run_paraph("convert", source, other, "--force").status, other.read_text()[:3]) == (0, "x,y")
    assert (run_paraph("convert", source, source, "--force").status, source.read_bytes()) == (2, original)


def test_what_cannot_be_converted_is_explained(run_paraph, source, save, tmp_path):
    assert "only a trace" in run_paraph("convert", save(WRITER.genuine_scan(0), tmp_path), tmp_path / "a.txt").err
    assert "must be one of .txt" in run_paraph("convert", source, tmp_path / "a.docx").err
    assert "a.csv: cannot be written" in run_paraph("convert", source, tmp_path / "gone" / "a.csv").err
