"""Tables without a header, whose columns are known only by what they hold."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.reading.traces.formats import decode_shape
from paraph.synthetic import SyntheticWriter


def columns_of(trace):
    """The samples that touch, in a tablet's whole units, under a letter each."""
    down = trace.pressure > 0
    (x, y), count = (100 * trace.xy[down]).round().T, down.sum()
    starts = np.isin(np.flatnonzero(down), [stroke.start for stroke in trace.strokes])
    sway, milliseconds = np.sin(np.arange(count) / 20), (1000 * trace.time[down]).round()
    return {
        "x": x,
        "y": y,
        "t": milliseconds,
        "e": 1.8e12 + milliseconds,
        "c": [
            (datetime(2027, 1, 2) + timedelta(milliseconds=step)).isoformat("T", "milliseconds")
            for step in milliseconds
        ],
        "p": np.ceil(1023 * trace.pressure[down]),
        "b": 1 - starts,
        "w": np.where(starts, "down", "move"),
        "s": starts.cumsum(),
        "n": np.arange(count),
        "0": np.zeros(count),
        "a": (1400 + 50 * sway).round(),
        "h": (600 - 50 * sway).round(),
        "u": np.random.default_rng(0).integers(8, 40, count),
        "j": np.random.default_rng(0).integers(2, 40, count).cumsum(),
    }


def table(columns, order, counted=False, separator=" "):
    cells = ([cell if isinstance(cell, str) else f"{cell:.0f}" for cell in columns[key]] for key in order)
    rows = [separator.join(row) for row in zip(*cells, strict=True)]
    return "\n".join([str(len(rows))] * counted + rows).encode()


def read(data):
    return paraph.decode_signature(data, "table.txt")


TRACE = SyntheticWriter(1).genuine_trace(0)
COLUMNS = columns_of(TRACE)
TIMED = [
    "xyt",
    "txy",
    "xyc",
    "xytp",
    "xypt",
    "exyp",
    "cxyp",
    "xytb",
    "xybt",
    "xytw",
    "xytbp",
    "nxyep",
    "nxye",
    "xype",
    "sxyt0",
    "xytbahp",
]


@pytest.mark.parametrize("order", TIMED)
@given(st.integers(0, 3), st.booleans(), st.sampled_from([" ", ",", "\t"]))
def test_common_orders_are_read_by_what_the_columns_hold(order, seed, counted, separator):
    signed = SyntheticWriter(seed).genuine_trace(0)
    columns = columns_of(signed)
    columns["t"] = columns["t"] * 1.2  # not SVC2004's rate
    trace = read(table(columns, order, counted, separator))
    down = trace.pressure > 0
    assert trace.xy[down].tolist() == np.c_[columns["x"], columns["y"]].tolist()
    assert trace.time[down] == pytest.approx(signed.time[signed.pressure > 0] * (1.2 if "t" in order else 1), abs=2e-3)
    assert trace.pressure[down] == pytest.approx(columns["p"] / 1023 if "p" in order else 1)
    assert (trace.timed, trace.y_known, len(trace.strokes)) == (True, False, len(signed.strokes))


@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize("order", ["xy", "xyb", "xyp", "xys", "xyn", "nxy", "xybp", "xynb", "xyp0n"])
def test_a_table_without_a_clock_gets_none(order, counted):
    trace = read(table(COLUMNS, order, counted))
    assert not trace.timed
    assert trace.xy[trace.pressure > 0].tolist() == np.c_[COLUMNS["x"], COLUMNS["y"]].tolist()


def test_a_table_without_a_clock_is_never_accepted(verifier):
    *references, query = (read(table(columns_of(SyntheticWriter(1).genuine_trace(n)), "xyb")) for n in range(4))
    assert verifier.verify(verifier.build_template(references), query).outcome == "review"


@pytest.mark.parametrize("first", [0, 1])
def test_a_button_may_also_be_off_while_the_pen_is_in_the_air(first):
    rows = np.c_[100 * TRACE.xy, 1000 * TRACE.time, TRACE.pressure > 0]
    rows = np.r_[rows[:1] * [1, 1, 1, 0], rows][first:]
    trace = read(table(dict(zip("xytb", rows.T, strict=True)), "xytb"))
    assert [len(trace.time[stroke]) for stroke in trace.strokes] == [len(TRACE.time[s]) for s in TRACE.strokes]


def test_a_title_that_ends_in_a_number_is_no_count():
    assert read(b"Signature 1\n" + table(COLUMNS, "xytbp")).timed


AMBIGUOUS = {
    "xytpah": "column 4, 5 or 6 could be the pressure",
    "xytbpah": "column 5, 6 or 7 could be the pressure",
    "xyte": "column 3 or 4 could be the time",
    "xytu": "column 4 is neither a time, a pressure nor a button",
    "jxy": "column 1 could be the time or x",
    "xtb": "unclear which columns are x and y",
    "xtyp": "unclear which columns are x and y",
}


@pytest.mark.parametrize("order", AMBIGUOUS)
def test_an_ambiguous_table_is_refused_with_the_doubt_and_the_cure(order):
    with pytest.raises(paraph.ParaphError, match=f"{AMBIGUOUS[order]}: add a header row"):
        read(table(COLUMNS, order))


def test_the_shape_of_an_ambiguous_table_can_still_be_had():
    trace = decode_shape(table(COLUMNS, "xytpahb", counted=True), "table.txt")
    assert not trace.timed
    assert trace.xy[trace.pressure > 0].tolist() == np.c_[COLUMNS["x"], COLUMNS["y"]].tolist()


def test_the_research_corpora_have_all_the_marks_of_their_formats(real_data):
    for path in (real_data / "online").glob("*.zip"):
        for writer in paraph.read_corpus(path).writers:
            for trace in (file.read() for file in (*writer.genuine[:1], *writer.forged[:1])):
                assert trace.timed and trace.y_known, trace.name


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("resting-pen.txt", "accept"),
        ("tablet-mouse.txt", "review"),
        ("x-y-button.txt", "review"),
        ("x-y-time-pressure.txt", "accept"),
        ("x-y-time-button.txt", "accept"),
        ("vendor-columns.csv", "accept"),
    ],
)
def test_a_real_signing_gets_its_verdict_as_other_programs_save_it(real_data, run_paraph, name, outcome):
    cases = real_data.parent / "cases" / "trace"
    [record] = run_paraph("compare", cases / name, "--references", cases / "specimens", "--json").records
    assert record["verdict"] == outcome
