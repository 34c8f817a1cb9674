import io
import zipfile
from contextlib import suppress
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.reading.traces.trace_file import encode_trace_file
from paraph.synthetic import SyntheticWriter

PARAPH = """# paraph-trace: 1
# tool: stylus
x y pressure date time
1.5 2.5 0.3 2027-01-02 09:30:01.000000
2.5 3.5 0.6 2027-01-02 09:30:01.010000
2.5 3.5 0.0 2027-01-02 09:30:01.020000
"""
SVC = (
    "6\n10 20 5000 0 1 1 1023\n11 21 5000 1 1 1 0\n12 22 5010 1 1 1 9\n"
    "30 40 5310 2 1 1 500\n31 41 5320 3 1 1 500\n32 42 5330 1 1 1 500\n"
)
PRESSES = [f"{100 * n} {20 + n % 5} {93 * n}" for n in range(1, 12)]
SIGCOMP_2009 = "ABCDE-012_345 13\n" + "".join(f"\t{row} 1 1\n" for row in PRESSES) + "\t0 0 -4 0 0\n\t11 21 -3 1 1\n"
SIGCOMP_2011 = "".join(f"{row}\r\n" for row in ["-10 20 0", *PRESSES, "11 21 0", "12 22 0"])


def read(text):
    return paraph.decode_signature(text.encode(), "trace.txt")


@given(st.integers(0, 1000), st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)))
def test_a_written_trace_reads_back(seed, start):
    trace = SyntheticWriter(seed).genuine_trace(0)
    again = paraph.decode_signature(encode_trace_file(trace, start), "trace.txt")
    assert np.allclose(again.xy, trace.xy)
    assert np.allclose(again.time, trace.time, atol=2e-6)
    assert again.strokes == trace.strokes
    assert again.metadata == trace.metadata


def test_a_signature_may_cross_midnight():
    trace = SyntheticWriter(0).genuine_trace(0)
    data = encode_trace_file(trace, datetime(2026, 12, 31, 23, 59, 59))
    assert paraph.decode_signature(data, "late.txt").duration == pytest.approx(trace.duration, abs=1e-5)


def test_svc_strokes_start_at_even_buttons_and_tick_evenly():
    trace = read(SVC)
    assert trace.strokes == [slice(0, 3), slice(4, 7)]
    assert trace.time[trace.pressure > 0] == pytest.approx([0, 0.01, 0.02, 0.32, 0.33, 0.34])
    assert trace.xy[0].tolist() == [10, -20]


def test_svc_task_1_has_no_pressure():
    assert not read("2\n10 20 0 0\n11 21 10 1\n").has_pressure


def test_sigcomp_2009_drops_rows_out_of_range():
    trace = read(SIGCOMP_2009)
    assert trace.xy[-2:].tolist() == [[1100, -21], [11, -21]]
    assert trace.pressure[-2:].tolist() == [1, 0]


def test_sigcomp_2011_runs_at_200_hertz():
    trace = read(SIGCOMP_2011)
    assert trace.time == pytest.approx(np.arange(14) / 200)
    assert trace.strokes == [slice(1, 12)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PARAPH.replace("2.5 3.5 0.6", "NaN 3.5 0.6"), "line 5 has 'NaN'"),
        (PARAPH.replace("0.6", "600"), "line 5 has a pressure outside"),
        (PARAPH[:-20], "line 6"),
        (PARAPH[: PARAPH.rindex("2.5 3.5 0.0")], "cut short"),
        (PARAPH.replace("trace: 1", "trace: 2"), "newer Paraph"),
        (PARAPH.replace("01.010", "00.010"), "backwards at line 5"),
        (SVC[: SVC.rindex("32 42")], "announces 6 samples and has 5"),
        (SIGCOMP_2009[: SIGCOMP_2009.rindex("11 21")], "announces 13 samples and has 12"),
        (SIGCOMP_2011[:-4], "line 14 has 2 values"),
        ("Dear Sir,\n", "neither an image nor a trace"),
        ("", "empty"),
    ],
)
def test_a_bad_trace_is_refused_with_its_cause(text, cause):
    with pytest.raises(paraph.ParaphError, match=rf"^trace\.txt: .*{cause}"):
        read(text)


@pytest.mark.parametrize("text", [PARAPH, SVC, "x\ty\ttime\r\n1\t2\t0\r\n3\t4\t10\r\n"])
def test_a_table_saved_as_unicode_text_is_refused_with_the_cure(text):
    with pytest.raises(paraph.ParaphError, match=r'save it as "CSV UTF-8".*UTF-16'):
        paraph.decode_signature(text.encode("utf-16"), "trace.txt")


def zipped(member):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(member, "<a/>")
    return buffer.getvalue()


NOT_SIGNATURES = {
    "ASCII cash letter": (b"\0\0\0P" + b"0103T".ljust(9000), "X9.37 file of cheques"),
    "EBCDIC cash letter": (b"\0\0\0P" + "0103T".ljust(80).encode("cp037"), "X9.37 file of cheques"),
    "zip": (zipped("word/document.xml"), "zip archive or an office document"),
    "random bytes": (np.random.default_rng(0).bytes(5000), "binary file"),
    "binary that starts as JSON does": (b"{" + np.random.default_rng(0).bytes(5000), "binary file"),
    "zeros": (bytes(5000), "binary file"),
    "letter": (b"Dear Sir,\n", "neither an image nor a trace"),
}


@pytest.mark.parametrize("kind", NOT_SIGNATURES)
def test_a_file_that_is_no_table_is_named_for_what_it_is(kind):
    data, cause = NOT_SIGNATURES[kind]
    with pytest.raises(paraph.ParaphError, match=cause) as refusal:
        paraph.decode_signature(data, "file")
    assert "CSV" not in str(refusal.value)


def test_a_workbook_is_refused_with_the_cure():
    with pytest.raises(paraph.ParaphError, match=r"spreadsheet.*CSV UTF-8"):
        paraph.decode_signature(zipped("xl/workbook.xml"), "trace.xlsx")


@given(st.sampled_from([PARAPH, SVC, SIGCOMP_2009, SIGCOMP_2011]), st.integers(0, 180), st.integers(0, 9), st.text())
def test_a_damaged_trace_reads_as_finite_numbers_or_is_refused(text, at, removed, inserted):
    with suppress(paraph.ParaphError):
        trace = read(text[:at] + inserted + text[at + removed :])
        assert np.isfinite(np.c_[trace.xy, trace.time, trace.pressure]).all()
        assert (np.diff(trace.time) >= 0).all()
