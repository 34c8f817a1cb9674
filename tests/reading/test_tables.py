"""One signature, as other programs and people save tables of it."""

import re
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.synthetic import SyntheticWriter

TRACE = SyntheticWriter(1).genuine_trace(0)
SAMPLES = np.c_[TRACE.xy, TRACE.pressure, TRACE.time].tolist()
TOUCHING = [sample for sample in SAMPLES if sample[2] > 0]
MORNING = datetime(2027, 1, 2, 9, 30, 1)

DATES = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d.%m.%Y",
    "%Y%m%d",
    "%d %b %Y",
    "%b %d, %Y",
    "%a %d %B %Y",
    "%Y年%m月%d日",
]
CLOCKS = ["%H:%M:%S.%f", "%H:%M:%S,{ms:03}", "%H:%M:%S:{ms:03}", "%H:%M:%S:{ms}", "%I:%M:%S.%f %p", "%H.%M.%S.%f"]
CLOCKS += ["%H:%M:%S.%fZ", "%H:%M:%S.%f+05:30", "%H:%M:%S.%f -0500", "%M:%S.%f"]
STARTS = [MORNING, *(datetime(2026, 12, 31, hour, 59, 59) for hour in (11, 12, 23))]
HEADERS = [
    [],
    ["x", "y", "pressure", "date", "time"],
    ["X", "Y", "P", "Date", "Time"],
    ["x", "y", "Druk", "Dag", "Tijd"],
]
TITLES = ["", "Signature 1\n\n", "# x and y are in pixels\n", "sep=;\nExported 2 Jan 2027 09:31:00\n", "[Signature]\n"]


def stamp(seconds, spelling, start=MORNING):
    moment = start + timedelta(seconds=seconds)
    spelling = spelling.format(ms=moment.microsecond // 1000)
    return re.sub("[ -~]+", lambda run: moment.strftime(run[0]), spelling)  # on Windows, strftime takes no Chinese


def five(samples=SAMPLES, date=DATES[0], clock=CLOCKS[0], start=MORNING):
    return [[x, y, pressure, stamp(t, date, start), stamp(t, clock, start)] for x, y, pressure, t in samples]


def read(rows, separator=",", title="", end="\n"):
    text = title + end.join(separator.join(map(str, row)) for row in rows)
    return paraph.decode_signature(text.encode(), "table.csv")


def assert_same_signing(trace, pressure=True):
    down, clean = trace.pressure > 0, TRACE.pressure > 0
    assert [len(trace.time[stroke]) for stroke in trace.strokes] == [len(TRACE.time[s]) for s in TRACE.strokes]
    assert np.allclose(trace.xy[down], TRACE.xy[clean])
    assert np.allclose(trace.time[down], TRACE.time[clean], atol=1.1e-3)
    assert np.allclose(trace.pressure[down], TRACE.pressure[clean] if pressure else 1, atol=1e-3)
    assert trace.timed and not trace.y_known


@pytest.mark.parametrize("separator", [" ", "   ", "\t", ",", ", ", ";", "|"])
@given(st.data())
def test_the_bare_five_columns_read_alike_in_any_spelling(separator, data):
    def choose(options):
        return data.draw(st.sampled_from(options))

    rows = five(choose([SAMPLES, TOUCHING]), choose(DATES), choose(CLOCKS), choose(STARTS))
    quoted = choose([False, True])
    if choose([False, True]) and (quoted or "," not in separator):
        rows = [[str(value).replace(".", ",") for value in row[:3]] + row[3:] for row in rows]
    rows = [choose(HEADERS), *rows]
    rows = [[f'"{value}"' for value in row] for row in rows] if quoted else rows
    assert_same_signing(read(rows, separator, choose(TITLES), choose(["\n", "\r\n", "\r", "\r\r\n"])))


@pytest.mark.parametrize("header", [[], ["x", "y", "pressure", "timestamp"], HEADERS[1]])
@pytest.mark.parametrize("spelling", ["%Y-%m-%dT%H:%M:%S.%f+01:00", "%Y%m%dT%H%M%S.%f", "%d/%m/%Y %I:%M:%S.%f %p"])
def test_date_and_time_may_share_a_column(header, spelling):
    assert_same_signing(read([header, *([x, y, p, stamp(t, spelling)] for x, y, p, t in SAMPLES)]))


@pytest.mark.parametrize("origin", [0, 1.8e9])
@pytest.mark.parametrize(("heading", "factor"), [("t", 1), ("Time", 1e3), ("timestamp", 1e9), ("Time (µs)", 1e6)])
def test_a_numeric_time_may_have_any_unit_and_origin(heading, factor, origin):
    rows = [[(t + origin) * factor, p, "note", y, x] for x, y, p, t in SAMPLES]
    trace = read([[heading, "Force", "Remark", "pen_y", "penX"], *rows])
    assert_same_signing(trace)
    assert trace.started == (datetime.fromtimestamp(origin) if origin else None)


def test_a_spreadsheets_fraction_of_a_day_may_cross_midnight():
    assert_same_signing(read([[x, y, p, 46389, (t - 1) / 86_400 % 1] for x, y, p, t in SAMPLES]))


def test_details_above_the_header_and_units_below_it_are_passed_over():
    assert_same_signing(read([["Screen", 1024, 768], [], HEADERS[1], ["mm", "mm", "-", "", ""], *five(), [""] * 5]))


@pytest.mark.parametrize(
    ("heading", "down", "up"),
    [("pen_down", 1, 0), ("isDown", "TRUE", "FALSE"), ("pen up", 0, 1), ("event", "down", "up")],
)
def test_a_column_may_say_when_the_pen_touches(heading, down, up):
    rows = [[x, y, t, down if p else up] for x, y, p, t in SAMPLES]
    assert_same_signing(read([["x", "y", "t", heading], *rows]), pressure=False)


def test_a_makers_own_names_are_known_by_their_key_word():
    header = ["idx", "TILT_X", "SPLINE_X", "SPLINE_Y", "barrelPressure", "SENSOR_TIMESTAMP", "SENSOR_PRESSURE"]
    assert_same_signing(read([header, *([0, y, x, y, 0.1, 1.7e12 + 1000 * t, p] for x, y, p, t in SAMPLES)]))


def test_a_column_may_number_the_strokes():
    rows = [[number, *sample] for number, stroke in enumerate(TRACE.strokes) for sample in SAMPLES[stroke]]
    assert_same_signing(read([["stroke_id", "x", "y", "pressure", "time"], *rows]))


@pytest.mark.parametrize("constant", [0, 0.5, 1, -1])
def test_a_constant_pressure_means_none(constant):
    assert_same_signing(read(five([[x, y, constant, t] for x, y, _, t in TOUCHING])), pressure=False)


@pytest.mark.parametrize("scale", [100, 255, 1023, 8191])
def test_pressure_may_be_on_a_devices_own_scale(scale):
    trace = read(five([[x, y, p / TRACE.pressure.max() * scale, t] for x, y, p, t in SAMPLES]))
    assert trace.pressure[: len(SAMPLES)] == pytest.approx(TRACE.pressure / TRACE.pressure.max())


@pytest.mark.parametrize("rate", [60, 125, 240])
@pytest.mark.parametrize("flaw", ["even", "jittered", "in batches"])
def test_only_true_lifts_are_read_into_gaps(rate, flaw):
    count = np.arange(300)
    ticks = {
        "even": count,
        "jittered": count + np.random.default_rng(0).uniform(0, 0.9, 300),
        "in batches": count // 2 * 2,
    }
    time = ticks[flaw] / rate + 0.15 * (count // 100)
    assert len(read(five([[n, n % 7, 0.5, t] for n, t in enumerate(time.tolist())])).strokes) == 3


def test_lengths_that_a_header_states_become_millimetres():
    trace = read([["X (cm)", "Y (cm)", "p", "t"], *([x / 10, y / 10, p, t] for x, y, p, t in SAMPLES)], " ")
    assert_same_signing(trace)
    assert trace.metadata == {"unit": "mm"}


def test_a_table_without_times_is_untimed_and_blank_rows_part_its_strokes():
    trace = read([["x", "y"], [1, 2], [2, 3], [3, 5], [], [7, 2], [8, 3], [9, 5]])
    assert (trace.timed, len(trace.strokes)) == (False, 2)


@pytest.mark.parametrize(
    ("date", "clock", "started"),
    [("%Y-%m-%d", CLOCKS[4], datetime(2027, 1, 2, 21)), ("%d/%m/%Y", CLOCKS[0], None)],
)
def test_the_date_is_kept_only_where_it_is_unambiguous(date, clock, started):
    assert read(five(date=date, clock=clock, start=datetime(2027, 1, 2, 21))).started == started


def changed(row, column, value):
    rows = five()
    rows[row][column] = value
    return rows


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (five(clock="%H:%M:%S"), "cut to whole seconds, as a spreadsheet"),
        (five(clock="%H:%M"), "cut to whole seconds"),
        ([[*row[:4], row[4][3:10]] for row in five()], "cut to tenths of a second"),
        ([["x", "y", "t"], *([x, y, int(t + 1.8e9)] for x, y, _, t in SAMPLES)], "cut to whole seconds"),
        ([["x", "y", "t"], *([x, y, n] for n, (x, y, _, _) in enumerate(SAMPLES))], "only count the samples"),
        (changed(0, 0, "#DIV/0!"), "line 1 has '#DIV/0!' where a number belongs"),
        (changed(4, 1, ""), "line 5 has nothing where a number belongs"),
        (changed(4, 2, 600), "line 5 has a pressure outside"),
        (changed(4, 4, "noon"), "line 5 has .*noon.* where a time belongs"),
        (five()[::-1], "time runs backwards"),
        ([HEADERS[1], *five(), HEADERS[1], *five()], f"line {len(SAMPLES) + 2} has"),
        ([[str(value).replace(".", ",") for value in row] for row in five()], "quote decimal commas"),
        ([[number, *row] for number, row in enumerate(five())], "name further columns"),
        ([["x", "y"], *([f'"{x:,}"', 5] for x in range(990, 1010))], "line 13 has '1,001', which seems to group"),
        ([["x", "y", "t (s)"], [1, 1, 0], [2, 2, 0.01], [3, 3, 1e18]], "more than a day"),
        ([HEADERS[1]], "no samples"),
    ],
)
def test_a_damaged_or_ambiguous_table_is_refused_with_its_cause(rows, cause):
    with pytest.raises(paraph.ParaphError, match=rf"^table\.csv: .*{cause}"):
        read(rows)
