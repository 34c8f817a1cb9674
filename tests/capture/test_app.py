"""The real app in its own process, worked by pointer and keyboard through the X server."""

import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

import paraph
from paraph.synthetic import SyntheticWriter
from paraph_capture.wording import Phrase

from ..link.office import Office, eventually
from .driver import loops, strokes_of


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path / "desk")
    yield office
    office.desk.stop()


def begin_session(app, writer):
    app.tap("New capture session")
    app.fill("Writer’s code", writer)
    app.tap("Start")
    app.tap(Phrase.IMITATION_CONSENT)
    app.tap("I agree")


def saved(app, kind="genuine"):
    return [paraph.read_signature(path) for path in sorted(app.storage.glob(f"corpus/*/{kind}/*"))]


def test_hundreds_of_moves_a_second_all_reach_the_file(tablet_app):
    begin_session(tablet_app, "W17")

    visited = tablet_app.sign(loops(400), rate=1000)  # xdotool falls well short of that on a busy machine
    tablet_app.tap("Done")

    [trace] = saved(tablet_app)
    [rows] = trace.strokes
    sent = np.array([visited[0], *(after for before, after in pairwise(visited) if after != before)])
    kept = {tuple(point) for point in (trace.xy[rows] - trace.xy[0] + sent[0]).round().tolist()}
    assert len(sent) == 400
    assert sum(tuple(point) in kept for point in sent.tolist()) >= 0.99 * len(sent)
    assert (np.diff(trace.time[rows]) > 0).all()
    assert (trace.metadata["tool"], trace.metadata["pressure"]) == ("pointer", "none")


def test_an_operator_collects_signatures_and_forgeries_then_exports_and_deletes(tablet_app):
    app = tablet_app
    begin_session(app, "W17")
    app.sign([[(0.5, 0.5)]])
    app.tap("Done")
    app.wait_for("A dot or a line is not enough")
    app.tap("Clear")
    app.sign()
    app.resize(740, 360)
    app.sign()
    app.tap("Done")
    app.wait_for("2 of 10")
    writers_pad = app.look()["pad"]
    assert [len(trace.strokes) for trace in saved(app)] == [2]
    app.tap("Cancel")
    app.tap("Close")

    app.unlock()
    app.tap("Forgery attempts")
    app.fill("Forger’s code", "F2")
    app.tap("W17")
    app.tap("I agree")
    app.tap("Pause")
    app.wait_for("Play")
    assert app.look()["pad"] == writers_pad
    app.sign()
    app.tap("Done")
    assert len(saved(app, "forged")) == 1
    app.tap("Cancel")
    app.tap("Close")

    app.unlock()
    app.tap("Pen check")
    app.resize(360, 740)
    app.sign()
    app.wait_for(" a second")
    app.tap("Back")
    app.tap("Capture sessions")
    app.tap("Export all")
    app.wait_for("Exported to")
    assert len(paraph.read_corpus(app.storage / "exports" / "paraph-all.zip").writers[0].forged) == 1
    app.tap("Forgeries of W17 by F2")
    app.wait_for("5 · missing")
    app.tap(next(text for text in app.texts() if text.startswith("1 · ")))
    for text in ("Pause", "Drop", "Drop for good"):
        app.tap(text)
    app.wait_for("1 · missing")
    for text in ("Delete", "Delete for good"):
        app.tap(text)
    app.wait_for("Export all")
    assert (len(saved(app)), saved(app, "forged")) == (1, [])


def test_a_participant_meets_the_studys_language_and_consent(tablet_app):
    app = tablet_app
    for text in ("Study settings", "Español", "Writer’s consent"):
        app.tap(text)
    app.tap(next(text for text in app.texts() if text.startswith("Esta tableta")))
    app.xdotool("key", "ctrl+a")
    app.xdotool("type", "Vale")
    for text in ("Save", "Back", "New capture session"):
        app.tap(text)
    app.fill("Writer’s code", "W17")
    app.tap("Start")

    assert {"Antes de firmar", "Vale"} <= set(app.texts())
    for text in ("Acepto", "Listo"):
        app.tap(text)
    app.wait_for("Primero firme sobre la línea.")


def test_the_desk_enrols_five_signatures_and_verifies_a_sixth_though_the_tablet_dies(tablet_app, office, verifier):
    app, writer = tablet_app, SyntheticWriter(1)
    app.pair(office.address, office.desk.begin_pairing().code)

    for step in range(1, 6):
        request = office.ask("[b]Opening[/b] an account", step=step, steps=5)
        app.wait_for(f"{step} of 5")
        assert "[b]Opening[/b] an account" in app.texts()
        app.sign(strokes_of(writer.genuine_trace(step)))
        if step == 3:
            office.desk.stop()
        app.tap("Done")
        if step == 3:
            app.wait_for("on its way")
            app.kill()
            office.open()
            app.start()
        eventually(lambda: request.id in office.inbox.kept)  # noqa: B023
    template = verifier.build_template([paraph.decode_signature(i.data, i.key) for i in office.desk.waiting()])

    verdicts = []
    for signature in (writer.genuine_trace(6), SyntheticWriter(2).genuine_trace(1)):
        request = office.ask(f"Withdrawal {len(verdicts) + 1}")
        app.wait_for(request.purpose)
        app.sign(strokes_of(signature))
        app.tap("Done")
        verdicts.append(verifier.verify(template, paraph.decode_signature(request.signature.result(30), "query")))

    app.wait_for("has reached the desk")
    own, strangers = verdicts  # a busy machine distorts xdotool's rhythm, so only their order is certain
    assert own.score > strangers.score
    assert strangers.outcome != "accept"
    assert len(office.inbox.puts) == len(set(office.inbox.puts)) == 7
    assert list(app.storage.rglob("*.txt")) == []


def test_the_next_request_finds_an_empty_pad(tablet_app, office):
    tablet_app.pair(office.address, office.desk.begin_pairing().code)
    office.ask("First customer")
    tablet_app.sign()
    assert tablet_app.look()["samples"] > 0

    office.ask("Second customer")
    tablet_app.wait_for("Second customer")

    assert tablet_app.look()["samples"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_without_a_screen_the_app_says_so(tmp_path):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "SDL" not in name}
    command = [sys.executable, "-m", "paraph_capture", "--storage", tmp_path]

    finished = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)

    assert (finished.returncode, "needs a screen" in finished.stderr) == (2, True)


def test_enter_pairs_and_a_correction_clears_the_error(tablet_app, office):
    app = tablet_app
    app.tap("Desk link")
    app.fill("Desk’s address", office.address)
    app.fill("Pairing code", "AB")
    app.xdotool("key", "Return")
    app.wait_for("letters and digits")

    app.fill("Pairing code", office.desk.begin_pairing().code)
    assert not any("letters and digits" in text for text in app.texts())
    app.xdotool("key", "Return")
    app.wait_for("Connected to the desk")
