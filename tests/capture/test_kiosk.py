import pytest

from paraph_capture import pages
from paraph_capture.errors import CaptureError
from paraph_capture.kiosk import Kiosk
from paraph_capture.link.courier import Courier
from paraph_capture.pin import PinLock
from paraph_capture.recording import decode_recording
from paraph_common.protocol import Prompt

from .hand import stroke, written

SHORT, LONG = written(stroke()).finish(), written(stroke(), stroke(start=1001)).finish()
REQUEST = Prompt("abc", "Withdrawal", 1, 1, 0, 120)


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def kiosk(tmp_path, clock):
    """Unlocked, with the PIN 2468."""
    kiosk = Kiosk(tmp_path, clock=clock)
    kiosk.enter_pin("2468")
    kiosk.enter_pin("2468")
    return kiosk


def test_a_new_tablet_does_nothing_until_a_pin_is_entered_twice(tmp_path):
    kiosk = Kiosk(tmp_path)
    kiosk.go_back()
    with pytest.raises(CaptureError, match="PIN first"):
        kiosk.open(pages.SessionList())
    with pytest.raises(CaptureError, match="4 to 12 digits"):
        kiosk.enter_pin("12")

    kiosk.enter_pin("2468")
    kiosk.enter_pin("2469")

    assert (kiosk.page, kiosk.pin.is_set) == (pages.ChoosePin(mismatched=True), False)


def test_a_session_collects_its_signatures_at_once_and_allows_a_retake(kiosk):
    kiosk.hand_over(kiosk.store.plan("W17", 2))
    kiosk.agree()
    [session] = kiosk.store.sessions()

    kiosk.sign(SHORT)
    kiosk.retake()
    assert len(kiosk.store.signatures(session)) == 1
    kiosk.sign(LONG)
    kiosk.sign(SHORT)

    assert [len(decode_recording(path.read_bytes()).samples) for path in kiosk.store.signatures(session)] == [122, 61]
    assert kiosk.page.title == "Thank you"


def finish_session(kiosk, *plan):
    kiosk.start(kiosk.store.plan(*plan))
    kiosk.agree(may_be_imitated=True)
    while isinstance(kiosk.page, pages.Collecting):
        kiosk.sign(SHORT)
    kiosk.enter_pin("2468")
    return kiosk.store.sessions()[0]


def test_the_operators_retake_replaces_a_signature_only_once_the_new_one_is_done(kiosk):
    session = finish_session(kiosk, "W17", 3)

    def lengths():
        return [len(kiosk.store.recording(session, number).samples) for number in session.numbers]

    kiosk.hand_back(session, [2])
    kiosk.stop_signing()
    assert lengths() == [61, 61, 61]
    with pytest.raises(CaptureError, match="PIN first"):
        kiosk.hand_back(session, [2])

    kiosk.enter_pin("2468")
    kiosk.hand_back(session, [2])
    kiosk.retake()  # there is no going back to a signature that the operator did not ask for
    kiosk.sign(LONG)
    assert (lengths(), kiosk.page.title) == ([61, 122, 61], "Thank you")


def test_a_forger_cannot_retake_once_the_writer_has_withdrawn(kiosk):
    genuine, forged = finish_session(kiosk, "W17", 1), finish_session(kiosk, "W17", 1, "F2")
    kiosk.store.delete(genuine)
    with pytest.raises(CaptureError, match="cannot be shown"):
        kiosk.hand_back(forged, [1])


def test_a_code_in_use_is_pointed_out_even_if_only_forgeries_of_it_are_left(kiosk):
    genuine, forged = finish_session(kiosk, "W17", 1), finish_session(kiosk, "W17", 1, "F2")
    kiosk.store.delete(genuine)

    for typed, code in [("w 17", "W17"), ("f2", "F2")]:
        kiosk.start(kiosk.store.plan(typed))
        assert (kiosk.page.plan.writer, kiosk.page.earlier) == (code, (forged,))
        kiosk.go_back()
        assert kiosk.page == pages.NewSession()


def test_without_consent_nothing_is_recorded(kiosk):
    kiosk.hand_over(kiosk.store.plan("W17"))
    kiosk.sign(SHORT)
    kiosk.stop_signing()

    assert (kiosk.store.sessions(), list(kiosk.store.corpus.iterdir())) == ([], [])


def test_a_customer_cannot_get_back_to_the_operators_pages(kiosk):
    kiosk.hand_over(kiosk.store.plan("W17"))

    for move in (kiosk.agree, kiosk.go_back, kiosk.stop_signing, kiosk.go_back, kiosk.ask_for_pin, kiosk.go_back):
        move()
        with pytest.raises(CaptureError, match="PIN first"):
            kiosk.open(pages.SessionList())
    with pytest.raises(CaptureError, match="not the PIN"):
        kiosk.enter_pin("0000")


def test_the_tablet_locks_when_left_alone_or_paused(kiosk, clock):
    clock.now += 100
    kiosk.tick()
    assert kiosk.page == pages.Menu()

    clock.now += 21
    kiosk.tick()
    assert kiosk.page == pages.Home()

    kiosk.enter_pin("2468")
    kiosk.pause()
    assert kiosk.page == pages.Home()


def test_an_abandoned_session_is_closed_before_someone_else_signs_in_it(kiosk, clock):
    kiosk.hand_over(kiosk.store.plan("W17"))
    kiosk.agree()
    kiosk.pause()
    assert isinstance(kiosk.page, pages.Collecting)

    clock.now += 301
    kiosk.tick()

    assert kiosk.page == pages.Home()


def test_a_request_locks_the_operator_out_and_ends_when_the_desk_says(kiosk, monkeypatch):
    monkeypatch.setattr(Courier, "request", REQUEST)
    kiosk.tick()
    assert kiosk.page == pages.Answering(REQUEST)

    monkeypatch.setattr(Courier, "request", None)
    kiosk.tick()
    assert kiosk.page.title == "This request has ended"


def test_a_request_waits_for_a_capture_session(kiosk, monkeypatch):
    kiosk.hand_over(kiosk.store.plan("W17", 1))
    kiosk.agree()
    monkeypatch.setattr(Courier, "request", REQUEST)

    kiosk.tick()
    kiosk.sign(SHORT)
    kiosk.tick()

    assert len(list(kiosk.store.corpus.glob("W17/genuine/*"))) == 1
    assert kiosk.page == pages.Answering(REQUEST)


def test_guessing_the_pin_slows_down_and_a_restart_does_not_help(tmp_path, clock):
    def enter(digits):
        PinLock(tmp_path / "pin.json", clock).check(digits)

    PinLock(tmp_path / "pin.json").choose("24681357")
    for tries, wait in [(5, 30), (1, 60)]:
        for _ in range(tries):
            with pytest.raises(CaptureError, match="not the PIN"):
                enter("0000")
        with pytest.raises(CaptureError, match=f"Wait {wait} seconds"):
            enter("24681357")
        clock.now += wait

    enter("24681357")
    assert "24681357" not in (tmp_path / "pin.json").read_text()


def test_a_damaged_pin_file_does_not_unlock_the_tablet(kiosk, tmp_path):
    (tmp_path / "pin.json").write_text("")
    restarted = Kiosk(tmp_path)
    with pytest.raises(CaptureError, match="stays locked"):
        restarted.enter_pin("2468")
