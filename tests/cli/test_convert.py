import numpy as np
import pytest

import paraph
from paraph.cli.convert import IMAGES
from paraph.reading.traces.formats import WRITERS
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
    (tmp_path / "hover.hwr").write_text("x y p\n1 1 500\n2 2 600\n3 3 0\n4 4 0\n5 5 500\n")
    assert "path in the air" in run_paraph("convert", tmp_path / "hover.hwr", tmp_path / "hover.inkml").err


def test_a_trace_without_timing_is_converted_only_where_it_can_stay_so(run_paraph, tmp_path):
    (tmp_path / "note.inkml").write_text("<ink><trace>1 1, 5 9, 9 2</trace></ink>")
    assert "no timing" in run_paraph("convert", tmp_path / "note.inkml", tmp_path / "note.txt").err
    assert not paraph.read_signature(tmp_path / "note.txt").timed
    assert run_paraph("convert", tmp_path / "note.inkml", tmp_path / "note.iso").status == 2
    assert not (tmp_path / "note.iso").exists()


@pytest.mark.parametrize("extension", [*WRITERS, *IMAGES])
def test_an_earlier_conversion_is_replaced_on_request(run_paraph, source, save, tmp_path, extension):
    target = tmp_path / f"out{extension}"
    run_paraph("convert", save(WRITER.genuine_trace(1), tmp_path), target)
    earlier = target.read_bytes()
    assert (run_paraph("convert", source, target).status, target.read_bytes()) == (2, earlier)
    assert run_paraph("convert", source, target, "--force").status == 0
    assert target.read_bytes() != earlier


def test_neither_the_input_nor_a_list_nor_a_scan_is_replaced_by_force(run_paraph, source, save, tmp_path):
    (tmp_path / "list.csv").write_text("writer,file\nC-1,cheque.png\n")
    for target in (source, tmp_path / "list.csv", save(WRITER.genuine_scan(0), tmp_path)):
        original = target.read_bytes()
        assert (run_paraph("convert", source, target, "--force").status, target.read_bytes()) == (2, original)


def test_what_cannot_be_converted_is_explained(run_paraph, source, save, tmp_path):
    assert "only a trace" in run_paraph("convert", save(WRITER.genuine_scan(0), tmp_path), tmp_path / "a.txt").err
    assert "must be one of .txt" in run_paraph("convert", source, tmp_path / "a.docx").err
    assert "a.csv: cannot be written" in run_paraph("convert", source, tmp_path / "gone" / "a.csv").err
