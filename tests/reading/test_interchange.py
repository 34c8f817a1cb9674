"""InkML, signature_pad's JSON and ISO/IEC 19794-7."""

import json
import struct
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.reading.limits import MAX_SAMPLES
from paraph.reading.traces.formats import WRITERS
from paraph.synthetic import SyntheticWriter

EXTENSIONS = [".txt", ".tsv", ".csv", ".json", ".inkml", ".iso"]
TRACE = SyntheticWriter(1).genuine_trace(0)
SHORT = paraph.Trace(TRACE.xy[:8], TRACE.time[:8], TRACE.pressure[:8], metadata=TRACE.metadata)


def read(data):
    return paraph.decode_signature(data if isinstance(data, bytes) else data.encode(), "ink")


def inked(trace):
    return np.c_[trace.xy, trace.pressure, trace.time][trace.pressure > 0]


def ink(body, channels=""):
    format = f"<traceFormat><channel name='X'/><channel name='Y'/>{channels}</traceFormat>" if channels else ""
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{format}{body}</ink>'


def record(mask, descriptions, count, body, version=b" 10\0"):
    return b"SDI\0" + version + mask.to_bytes(2) + descriptions + b"\0\0" + count.to_bytes(3) + body


@pytest.mark.parametrize("extension", EXTENSIONS)
@given(st.integers(0, 50), st.sampled_from([None, datetime(2026, 12, 31, 23, 59, 59)]))
def test_each_format_gives_back_the_signing(extension, seed, started):
    trace = replace(SyntheticWriter(seed).genuine_trace(0), started=started)
    copy = read(WRITERS[extension].encode(trace))
    before, after = inked(trace), inked(copy)
    assert len(copy.strokes) == len(trace.strokes)
    assert np.allclose(after[:, :2] - after[0, :2], before[:, :2] - before[0, :2], atol=0.02)
    assert np.allclose(after[:, 2:], before[:, 2:], atol=2e-4)


def test_each_format_gets_the_clean_files_verdict_and_very_nearly_its_score(verifier):
    writer = SyntheticWriter(1)
    template = verifier.build_template([writer.genuine_trace(number) for number in range(1, 6)])
    for query in (TRACE, writer.forged_trace(0)):
        clean = verifier.verify(template, query)
        for extension in EXTENSIONS:
            verdict = verifier.verify(template, read(WRITERS[extension].encode(query)))
            assert (verdict.outcome, verdict.score) == (clean.outcome, pytest.approx(clean.score, abs=0.1)), extension


@pytest.mark.parametrize("extension", [".txt", ".csv", ".json", ".inkml"])
def test_a_trace_without_timing_never_gains_any(extension):
    copy = read(WRITERS[extension].encode(replace(TRACE, timed=False)))
    assert (copy.timed, len(copy.strokes)) == (False, len(TRACE.strokes))


@pytest.mark.parametrize("extension", [".txt", ".inkml"])
def test_notes_and_doubts_survive_where_the_format_has_room(extension):
    trace = replace(TRACE, y_known=False, metadata={"tool": "finger", "device": "<Zoë's & \x1b>"})
    copy = read(WRITERS[extension].encode(trace))
    assert (copy.y_known, copy.metadata["tool"], copy.metadata["device"][:8]) == (False, "finger", "<Zoë's &")


def test_inkml_differences_hold_until_the_next_prefix():
    trace = read(ink("""<trace>10 20,'1'-2,2 0,"1"-1,0-1,* *,!5!#A</trace>"""))
    assert inked(trace)[:, :2].tolist() == [[10, 20], [11, 18], [13, 18], [16, 17], [19, 15], [22, 12], [5, 10]]
    assert not trace.timed and trace.y_known


def test_inkml_channels_come_from_the_traces_context_with_their_units():
    source = """<definitions><traceFormat><channel name="X"/><channel name="Y"/></traceFormat>
        <context xml:id="pen"><inkSource><traceFormat>
            <channel name="T" units="s"/><channel name="X" units="cm"/><channel name="Y" orientation="-ve"/>
            <intermittentChannels><channel name="F" max="200"/></intermittentChannels></traceFormat>
        <channelProperties><channelProperty channel="Y" name="resolution" value="100" units="1/in"/></channelProperties>
        </inkSource></context><context xml:id="same" contextRef="#pen"/></definitions>"""
    trace = read(
        ink(f"{source}<traceGroup contextRef='#same'><trace>0 1 100 50, 0.01 2 0, 0.02 3 0 100</trace></traceGroup>")
    )
    assert np.allclose(inked(trace), [[10, -25.4, 0.25, 0], [20, 0, 0.25, 0.01], [30, 0, 0.5, 0.02]])
    assert trace.metadata == {"unit": "mm"}


@pytest.mark.parametrize(
    ("body", "times"),
    [
        ("<trace>0 0 0, 1 1 10</trace><trace>2 2 500, 3 3 510</trace>", [0, 10, 500, 510]),
        ("<trace>2 2 500, 3 3 510</trace><trace>0 0 0, 1 1 10</trace>", [0, 10, 500, 510]),
        ("<trace>0 0 0, 1 1 10</trace><trace timeOffset='500'>2 2 0, 3 3 10</trace>", [0, 10, 500, 510]),
        ("<trace>0 0 0, 1 1 10</trace><trace>2 2 0, 3 3 10</trace>", [0, 10, 160, 170]),
    ],
)
def test_inkml_time_may_run_through_or_start_anew_with_each_stroke(body, times):
    trace = read(ink(body, "<channel name='T'/>"))
    assert np.allclose(inked(trace)[:, [0, 3]], np.c_[range(4), np.array(times) / 1000])


STAMPS = """<definitions>
    <timestamp xml:id="a" timeString="2027-01-02T09:30:01"/><timestamp xml:id="b" timestampRef="#a" timeOffset="500"/>
    <timestamp xml:id="circle" timestampRef="#circle"/><timestamp xml:id="noon" timeString="noon"/>
    <context xml:id="A" timestampRef="#a"/><context xml:id="B" timestampRef="#b"/>
    <context xml:id="as-B" contextRef="#B"/></definitions>"""
FIRST, SECOND = "0 0 0, 1 1 10", "2 2 0, 3 3 10"


@pytest.mark.parametrize(
    ("second", "begins"),
    [
        (f"<trace contextRef='#B'>{SECOND}</trace>", 0.5),
        (f"<trace contextRef='#B' timeOffset='100'>{SECOND}</trace>", 0.6),
        ("<trace contextRef='#B'>2 2 200, 3 3 210</trace>", 0.7),
        (f"<traceGroup contextRef='#as-B'><trace>{SECOND}</trace></traceGroup>", 0.5),
        (f"<context><timestamp timeString='2027-01-02T09:30:01.8'/></context><trace>{SECOND}</trace>", 0.8),
        (f"<trace contextRef='#A'>{SECOND}</trace>", 0.16),
        (f"<context timestampRef='#circle'/><trace>{SECOND}</trace>", 0.16),
        (f"<context timestampRef='#noon'/><trace>{SECOND}</trace>", 0.16),
    ],
)
def test_inkml_times_count_from_their_contexts_time_stamp(second, begins):
    trace = read(ink(f"{STAMPS}<trace contextRef='#A'>{FIRST}</trace>{second}", "<channel name='T' units='ms'/>"))
    assert inked(trace)[:, 3] == pytest.approx([0, 0.01, begins, begins + 0.01], abs=1e-5)


def test_an_inkml_time_channel_may_name_its_own_origin():
    body = f"{STAMPS}<trace contextRef='#A'>{FIRST}</trace>"
    trace = read(ink(body, "<channel name='T' units='ms' respectTo='#b'/>"))
    assert trace.started == datetime(2027, 1, 2, 9, 30, 1, 500_000)


def test_inkml_leaves_out_the_air_and_joins_continued_traces():
    body = "<trace>0 0</trace><trace continuation='end'>1 1</trace><trace type='penUp'>2 2</trace><trace>3 3</trace>"
    trace = read(ink(body))
    assert [trace.xy[stroke, 0].tolist() for stroke in trace.strokes] == [[0, 1], [3]]


POINTS = [{"x": 1, "y": 2, "time": 1000, "pressure": 0.5}, {"x": 3, "y": 4, "time": 1016, "pressure": 0}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("document", [[{"points": POINTS}], [POINTS], {"signature": [{"points": POINTS}], "id": 7}])
def test_signature_pad_reads_in_each_of_its_shapes(document, encoding):
    trace = read(json.dumps(document, indent=1).encode(encoding))
    assert inked(trace).tolist() == [[1, 2, 1, 0], [3, 4, 1, 0.016]]


@pytest.mark.parametrize("switch", ["B", "H"])
def test_an_iso_record_may_have_a_wrapper_a_fixed_rate_and_a_tip_switch(switch):
    per_metre, rate = struct.pack(">BH", 0x80, 0xCFA0), struct.pack(">BH", 0x84, 0xB480)  # 1000 and 100
    body = b"".join(struct.pack(f">HH{switch}", 32_768 + x, 32_768 + x, on) for x, on in ((0, 1), (10, 1), (20, 0)))
    trace = read(b"\x20\x04wrapper" + record(0xC0A0, 2 * per_metre + rate + b"\0", 3, body))
    assert np.allclose(inked(trace), [[0, 0, 1, 0], [10, -10, 1, 0.01]])
    assert (trace.metadata, trace.y_known) == ({"unit": "mm"}, False)


@pytest.mark.parametrize(
    ("name", "strokes", "timed"),
    [
        ("iso19794-7-wrapped.sign", 3, True),
        ("signature_pad.json", 3, True),
        ("inkml-10065.inkml", 12, False),
        ("inkml-inkmljs.xml", 13, False),
        ("inkml-word.xml", 1, False),
    ],
)
def test_other_programs_files_are_read(real_data, name, strokes, timed):
    trace = paraph.read_signature(real_data / "formats" / name)
    assert (len(trace.strokes), trace.timed) == (strokes, timed)


REFUSED = {
    "declares entities": "<!DOCTYPE ink [<!ENTITY a '1 1'>]><ink><trace>&a;</trace></ink>",
    "XML is nested deeper": ink("<traceGroup>" * 40 + "</traceGroup>" * 40),
    "tags and attributes": ink("<a/>" * 100_001),
    "XML is damaged or cut short": ink("<trace>1 1</trace>")[:-3],
    "0 <ink> elements": "<svg/>",
    "point 2 of trace 1 has '2 NaN'": ink("<trace>1 1, 2 NaN</trace>"),
    "point 1 of trace 1 has '1'": ink("<trace>1</trace>"),
    "values that no pen gives": ink("<trace>1 1e999</trace>"),
    "JSON is nested deeper": "[" * 40 + "]" * 40,
    "nested deeper than the limit of 32": "[" * 100_000,
    "1,500,000 values": "[" + "[[]]," * 600_000,
    "JSON is damaged or cut short": '[{"points": [',
    "not signature_pad's": '{"name": "Ann"}',
    "sample 1 has nothing where a number belongs": '[[{"x": 1}]]',
    "rubbed out": json.dumps([{"points": POINTS, "compositeOperation": "destination-out"}]),
    "no samples": "[]",
    "record is cut short": WRITERS[".iso"].encode(TRACE)[:-1],
    "another edition": record(0xC000, b"\0\0", 1, b"1234", b"020\0"),
    "larger than the limit of 16 MiB": b"1" * (16 * 2**20 + 1),
    "limit of 2,000 characters": "1," * 2000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(cause):
    with pytest.raises(paraph.ParaphError, match=rf"^ink: .*{cause}"):
        read(REFUSED[cause])


OVERLONG = {
    "InkML": lambda count: ink(f"<trace>{'1 1,' * count}</trace>"),
    "JSON": lambda count: json.dumps([[{"x": 1, "y": 1}] * count]),
    "ISO": lambda count: record(0xC000, b"\0\0", count, b""),
    "CSV": lambda count: "x,y\n" + "1,1\n" * count,
    "SigComp": lambda count: "1 1 1\n" * count,
}


@pytest.mark.parametrize("format", OVERLONG)
def test_every_format_has_the_same_limit_on_samples(format):
    with pytest.raises(paraph.ParaphError, match="limit of 120,000 samples"):
        read(OVERLONG[format](MAX_SAMPLES + 1))


@pytest.mark.parametrize("extension", EXTENSIONS)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4) | st.from_regex(rb"[-,;:\d\n\"e]+")))
)
def test_a_damaged_file_reads_as_a_sound_trace_or_is_refused(extension, damage):
    data = WRITERS[extension].encode(SHORT)
    for where, removed, inserted in damage[:3]:
        at = int(where * len(data))
        data = data[:at] + inserted + data[at + removed :]
    with suppress(paraph.ParaphError):
        trace = read(data)
        assert np.isfinite(np.c_[trace.xy, trace.time]).all()
        assert (np.diff(trace.time) >= 0).all()
        assert 0 <= trace.pressure.min() <= trace.pressure.max() <= 1
