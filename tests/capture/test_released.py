"""A tablet's storage as each release left it. `released/make.py` says what it holds."""

import json
import math
import queue
import shutil
import zipfile
from pathlib import Path

import pytest

import paraph
from paraph_capture.errors import CaptureError
from paraph_capture.kiosk import Kiosk
from paraph_capture.link.client import DeskClient, UnreachableError
from paraph_capture.link.courier import Delivery
from paraph_capture.recording import decode_recording, encode_recording
from paraph_common.trace_file import read_header

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(RELEASED.glob("*.zip")), ids=lambda path: path.stem)
def storage(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_pin_still_unlocks_and_no_other_does(storage):
    pin = Kiosk(storage).pin
    pin.check("2468")
    with pytest.raises(CaptureError, match="not the PIN"):
        pin.check("2469")


def test_every_capture_session_is_there_with_its_signatures(storage):
    store = Kiosk(storage).store

    sessions = [(s.writer, s.forger, s.count, len(store.signatures(s))) for s in store.sessions()]

    assert sessions == [("Zoë", None, 3, 1), ("W17", "F2", 1, 1), ("W17", None, 2, 2)]
    assert [(s.language, store.missing(s)) for s in store.sessions()] == [("en", [2, 3]), ("en", []), ("en", [])]
    assert list(store.targets()) == ["W17"]
    heights = [specimen.samples[3].y for specimen in store.specimens("W17")]
    assert heights == pytest.approx([5 * math.sin(1), 10 * math.sin(1)], abs=1e-3)


def test_a_new_export_holds_the_same_consent_and_signatures_as_the_old_one(storage):
    before = unzipped(storage / "exports" / "paraph-all.zip")
    assert len(before) == 5
    assert unzipped(Kiosk(storage).store.export()) == before


def test_the_tablet_writes_the_same_bytes_as_it_did_and_the_core_reads_them(storage):
    files = [path.read_bytes() for path in storage.rglob("*.txt")]
    assert len(files) == 5
    for data in files:
        assert encode_recording(decode_recording(data)) == data
        trace = paraph.decode_signature(data, "signature.txt")
        assert (len(trace.time), trace.metadata["device"]) == (41, "Zoë’s tablet")


def test_the_signature_in_the_outbox_still_goes_to_the_paired_desk(storage, monkeypatch):
    [waiting] = (storage / "link" / "outbox").iterdir()
    data, paired = waiting.read_bytes(), json.loads((storage / "link" / "desk.json").read_bytes())
    answers = queue.Queue()

    def no_requests(*arguments):
        raise UnreachableError

    monkeypatch.setattr(DeskClient, "poll", no_requests)
    monkeypatch.setattr(DeskClient, "answer", lambda client, *answer: answers.put((client.credentials, *answer)))
    courier = Kiosk(storage).courier
    assert courier.delivery(waiting.stem) == Delivery.WAITING

    courier.start()
    try:
        desk, *answer = answers.get(timeout=20)
    finally:
        courier.stop()

    assert (desk.address, desk.fingerprint, desk.token) == (paired["address"], paired["fingerprint"], paired["token"])
    assert answer == [waiting.stem, data, float(read_header(data)["signed"])]
    assert courier.delivery(waiting.stem) == Delivery.DELIVERED
