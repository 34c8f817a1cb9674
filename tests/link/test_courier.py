import time

import pytest

from paraph.link import RequestDeclinedError
from paraph_capture.errors import CaptureError
from paraph_capture.link.client import DeskClient, UnreachableError
from paraph_capture.link.courier import Courier, Delivery, Status
from paraph_capture.recording import decode_recording

from .office import eventually, scribble


@pytest.fixture
def courier(office, tmp_path):
    courier = Courier(tmp_path / "tablet")
    courier.pair(office.address, office.desk.begin_pairing().code, "Counter 1")
    eventually(lambda: courier.status == Status.CONNECTED)
    yield courier
    courier.stop()


@pytest.fixture
def outbox(tmp_path):
    return lambda: list((tmp_path / "tablet" / "outbox").iterdir())


@pytest.fixture
def shown(office, courier):
    request = office.ask()
    eventually(lambda: courier.request, seconds=5)  # sooner than a poll would end by itself
    return request


def test_a_signature_is_delivered_and_then_deleted(courier, shown, outbox):
    courier.answer(shown.id, scribble())

    assert len(decode_recording(shown.signature.result(10)).samples) == 101
    eventually(lambda: courier.delivery(shown.id) == Delivery.DELIVERED)
    assert (outbox(), courier.request) == ([], None)


def test_a_cancelled_request_leaves_the_tablet(office, courier, shown):
    office.desk.cancel(shown.id)
    eventually(lambda: courier.request is None, seconds=5)


def test_declining_reaches_the_desk(courier, shown):
    courier.decline(shown.id)
    assert isinstance(shown.signature.exception(10), RequestDeclinedError)


def test_a_signature_outlives_both_apps_and_its_request(office, courier, shown, outbox, tmp_path):
    office.desk.stop()
    courier.answer(shown.id, scribble())
    courier.stop()
    assert len(outbox()) == 1

    office.seconds_ahead = 3600
    office.open()
    restarted = Courier(tmp_path / "tablet")
    restarted.start()
    eventually(lambda: restarted.delivery(shown.id) == Delivery.DELIVERED)
    restarted.stop()

    assert (office.inbox.puts, outbox()) == ([shown.id], [])


def test_a_lost_acknowledgement_delivers_nothing_twice(office, courier, shown, outbox, monkeypatch):
    answer = DeskClient.answer

    def answer_and_lose_the_reply(*arguments):
        answer(*arguments)
        raise UnreachableError

    monkeypatch.setattr(DeskClient, "answer", answer_and_lose_the_reply)
    courier.answer(shown.id, scribble())

    eventually(lambda: courier.delivery(shown.id) == Delivery.DELIVERED)
    assert (office.inbox.puts, outbox()) == ([shown.id], [])


def test_a_request_runs_out_on_a_tablet_that_slept_out_of_reach(office, courier, shown, monkeypatch):
    office.desk.stop()
    later = time.time() + 121
    monkeypatch.setattr(time, "time", lambda: later)

    assert courier.request is None
    with pytest.raises(CaptureError, match="has ended"):
        courier.answer(shown.id, scribble())


def test_a_signature_for_a_request_cancelled_meanwhile_is_deleted(office, courier, shown, outbox):
    office.desk.stop()
    courier.answer(shown.id, scribble())
    office.desk.cancel(shown.id)
    office.open()

    eventually(lambda: courier.delivery(shown.id) == Delivery.REFUSED)
    assert (office.inbox.puts, outbox()) == ([], [])


def test_revoking_clears_the_tablet_at_once(office, courier, shown):
    office.desk.revoke(shown.tablet_id)
    eventually(lambda: courier.status == Status.REVOKED and courier.request is None, seconds=5)


def test_a_desk_with_another_certificate_gets_no_signature(office, courier, shown, outbox):
    office.desk.stop()
    courier.answer(shown.id, scribble())
    (office.folder / "desk.pem").unlink()
    office.open()

    eventually(lambda: courier.status == Status.WRONG_CERTIFICATE)
    assert (office.inbox.puts, len(outbox())) == ([], 1)

    courier.forget_desk()
    assert (courier.status, outbox()) == (Status.UNPAIRED, [])


def test_a_tablet_follows_its_desk_to_a_new_address(office, courier, shown):
    office.port = 0
    office.restart()
    courier.answer(shown.id, scribble())

    courier.move(office.address)

    eventually(lambda: office.inbox.puts == [shown.id])
