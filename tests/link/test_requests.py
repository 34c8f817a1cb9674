import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.link import Desk, LinkError, RequestDeclinedError, RequestExpiredError, ledger
from paraph_capture.link import client
from paraph_capture.link.client import DeskRefusedError
from paraph_common.protocol import MAX_SIGNATURE_BYTES, REQUESTS_PATH

from .office import answer_to


def refusal(call, *arguments):
    try:
        call(*arguments)
    except DeskRefusedError as error:
        return error.reason


def full_disk(*arguments):
    raise OSError(28, "No space left on device")


def test_a_signature_answers_its_request_and_waits_in_the_inbox(office, tablet):
    request = office.ask("Opening an account", note="enrol", writer="W17", step=2, steps=5)

    prompt = tablet.poll()
    tablet.answer(prompt.id, answer_to(request))

    assert (prompt.purpose, prompt.step, prompt.steps) == ("Opening an account", 2, 5)
    assert request.signature.result(0) == answer_to(request)
    assert office.desk.waiting() == [(request.id, answer_to(request), "enrol", "W17")]
    assert tablet.poll() is None
    remembered = (office.folder / "ledger.json").read_text()
    assert not any(text in remembered for text in ["W17", "Opening", "paraph-trace"])


def test_a_repeated_upload_is_refused_even_after_release_and_a_restart(office, tablet):
    request = office.ask()
    tablet.answer(request.id, answer_to(request))
    office.desk.release(request.id)
    office.restart()

    assert refusal(tablet.answer, request.id, answer_to(request)) == "already-answered"
    assert office.desk.waiting() == []


def test_of_simultaneous_uploads_one_is_kept(office, tablet):
    request = office.ask()
    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(lambda _: refusal(tablet.answer, request.id, answer_to(request)), range(6)))

    assert outcomes.count("already-answered") == 5
    assert office.inbox.puts == [request.id]


def test_a_signature_answers_no_other_request(office, tablet):
    first = office.ask()
    tablet.answer(first.id, answer_to(first))
    second = office.ask()

    assert refusal(tablet.answer, second.id, answer_to(first)) == "malformed"
    assert refusal(tablet.answer, second.id, b"\x89PNG") == "malformed"
    assert not second.signature.done()


def test_another_tablet_neither_sees_nor_answers_a_request(office, tablet):
    other = office.pair("Counter 2")
    request = office.ask()

    assert other.poll() is None
    assert refusal(other.answer, request.id, answer_to(request)) == "request-closed"
    assert refusal(other.decline, request.id) == "request-closed"


def test_a_cancelled_request_cannot_be_answered(office, tablet):
    request = office.ask()
    signed_at = time.time()

    assert office.desk.cancel(request.id)

    assert request.signature.cancelled()
    assert tablet.poll() is None
    assert refusal(tablet.answer, request.id, answer_to(request), signed_at) == "request-closed"


def test_cancelling_too_late_keeps_the_signature(office, tablet):
    request = office.ask()
    tablet.answer(request.id, answer_to(request))

    assert not office.desk.cancel(request.id)
    assert len(office.desk.waiting()) == 1


def test_a_customer_may_decline(office, tablet):
    request = office.ask()
    tablet.decline(request.id)
    assert isinstance(request.signature.exception(0), RequestDeclinedError)


@pytest.mark.parametrize("lateness", [None, 121, float("nan")])
def test_an_expired_request_cannot_be_answered(office, tablet, lateness):
    request = office.ask()
    office.seconds_ahead = 121

    assert tablet.poll() is None
    signed_at = lateness and time.time() + lateness
    assert refusal(tablet.answer, request.id, answer_to(request), signed_at) == "request-closed"
    assert isinstance(request.signature.exception(10), RequestExpiredError)


def test_a_signature_made_in_time_is_kept_late_and_never_answers_the_next_request(office, tablet):
    first = office.ask(note="verify W17")
    signed_at = time.time()
    office.seconds_ahead = 10
    second = office.ask(note="verify W18")

    assert refusal(tablet.answer, first.id, answer_to(first), signed_at + 20) == "request-closed"
    tablet.answer(first.id, answer_to(first), signed_at)

    assert isinstance(first.signature.exception(0), RequestExpiredError)
    assert [item.note for item in office.desk.waiting()] == ["verify W17"]
    assert not second.signature.done()


def test_a_request_survives_a_restart_of_the_desk(office, tablet):
    request = office.ask(note="enrol W17")
    office.restart()

    assert tablet.poll().id == request.id
    tablet.answer(request.id, answer_to(request))

    assert "stopped listening" in str(request.signature.exception(0))
    assert office.desk.waiting() == [(request.id, answer_to(request), "enrol W17", "")]


def test_a_desk_that_no_longer_listens_forgets_a_request_after_seven_days(office, tablet):
    office.ask(writer="W17")
    office.desk.stop()

    Desk(office.inbox, office.folder, clock=lambda: time.time() + 8 * 24 * 3600)

    assert "W17" not in (office.folder / "ledger.json").read_text()


def test_nothing_is_acknowledged_until_the_inbox_has_kept_it(office, tablet, monkeypatch):
    request = office.ask()
    with monkeypatch.context() as patch:
        patch.setattr(office.inbox, "put", full_disk)
        assert refusal(tablet.answer, request.id, answer_to(request)) == "not-kept"
    assert not request.signature.done()

    tablet.answer(request.id, answer_to(request))

    assert office.inbox.puts == [request.id]


@pytest.mark.parametrize("restart", [True, False])
def test_a_failure_between_the_inbox_and_the_ledger_delivers_once(office, tablet, monkeypatch, restart):
    request = office.ask()
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "write_private", full_disk)
        assert refusal(tablet.answer, request.id, answer_to(request)) == "not-kept"
    if restart:
        office.restart()

    assert refusal(tablet.answer, request.id, answer_to(request)) == ("already-answered" if restart else None)
    assert office.inbox.puts == [request.id]


def test_an_upload_that_is_cut_off_leaves_the_request_open(office, tablet):
    request = office.ask()
    data = answer_to(request)
    headers = {"Authorization": f"Bearer {tablet.credentials.token}", "Content-Length": str(len(data))}
    with client._connect(office.address) as (connection, _):
        connection.request("PUT", f"{REQUESTS_PATH}/{request.id}", data[:1000], headers)

    tablet.answer(request.id, data)

    assert request.signature.result(0) == data


def test_an_oversized_upload_is_refused(office, tablet):
    request = office.ask()
    data = answer_to(request).ljust(MAX_SIGNATURE_BYTES)

    assert refusal(tablet.answer, request.id, data + b" ") == "too-large"
    assert refusal(tablet.answer, request.id, data) is None


def test_a_flood_is_refused_and_spares_other_tablets(office, tablet, monkeypatch):
    monkeypatch.setattr("paraph.link.throttle.CALLS_PER_SECOND", 0)
    other = office.pair("Counter 2")

    assert [refusal(tablet.poll) for _ in range(42)] == [None] * 40 + ["too-fast"] * 2
    assert other.poll() is None


@pytest.mark.parametrize("purpose", [" ", "x" * 201])
def test_a_request_needs_a_purpose_that_fits_the_screen(office, tablet, purpose):
    with pytest.raises(LinkError, match="signing for"):
        office.ask(purpose)
