"""Pages, by file, clipboard and scanner."""

import math
import shutil
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from paraph.progress import silent
from paraph.reading.scanners import Naps2, Sane, ScannerError
from paraph.scans.ink import find_ink
from paraph.signatures import Scan
from paraph.synthetic import SyntheticWriter
from paraph_desktop.models.intake.frames import Frame
from paraph_desktop.widgets.drawing import to_image
from paraph_desktop.widgets.intake.page_view import PageView
from paraph_desktop.widgets.intake.rubber import Rubbable
from paraph_desktop.widgets.paper import Paper

from .branch import PAPER, typical
from .clerk import LEFT, card, cheque


@pytest.fixture
def sane(require, tmp_path, monkeypatch):
    """Only SANE's two simulated scanners, so that nothing searches the network."""
    require(shutil.which("scanimage"), "SANE's scanimage is not installed")
    (tmp_path / "dll.conf").write_text("pnm\ntest\n")
    monkeypatch.setenv("SANE_CONFIG_DIR", str(tmp_path))


def drag(view, start, end):
    QTest.mousePress(view, LEFT, pos=view.on_screen(np.array(start)).toPoint())
    QTest.mouseRelease(view, LEFT, pos=view.on_screen(np.array(end)).toPoint())


def test_a_scanned_cheque_has_its_signature_proposed_and_verified(sane, clerk, tmp_path):
    page, middle = cheque(typical("scan", PAPER))
    Image.fromarray(page.grey).save(tmp_path / "on the glass.pgm")
    clerk.go("Settings")
    clerk.press("Find")
    clerk.choose("Scanner", "Noname PNM file reader")
    clerk.type("Scanner options", f"--filename '{tmp_path}/on the glass.pgm'", Qt.Key.Key_Return)
    clerk.serve("P-1")

    clerk.press("Scan")
    clerk.see("Mark the signature")
    clerk.wait_for_work()
    assert clerk.top.cropping.frame.holds(np.array(middle))
    assert clerk.top.cropping.current.crop.lifted.grey.size < page.grey.size / 4
    clerk.press("Use this signature")

    assert clerk.verdict() == "Accepted"


@pytest.mark.parametrize(
    ("status", "advice"), [("JAMMED", "Clear the feeder"), ("NO_DOCS", "feeder is empty"), ("COVER_OPEN", "Close it")]
)
def test_scanner_trouble_says_what_to_do(sane, status, advice):
    with pytest.raises(ScannerError, match=advice):
        Sane().scan("test:0", f"--read-return-value SANE_STATUS_{status}", silent)


@pytest.mark.skipif(sys.platform == "win32", reason="a shell script stands in for SANE, which Windows lacks")
def test_a_driver_that_hangs_after_a_jam_is_stopped(tmp_path, monkeypatch):
    """SANE's own test driver does so now and then; this script stands in for it."""
    program = tmp_path / "scanimage"
    program.write_text("#!/bin/sh\necho 'scanimage: sane_read: Document feeder jammed' >&2\nexec sleep 60\n")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr("paraph.reading.scanners.PATIENCE_SECONDS", 0.2)
    with pytest.raises(ScannerError, match="Clear the feeder"):
        Sane().scan("", "", silent)


def test_a_missing_scanner_is_explained_and_a_slow_one_can_be_cancelled(sane, clerk):
    clerk.serve("P-1")
    clerk.station.preferences.set(scanner="test:9")
    clerk.press("Scan")
    clerk.see("No scanner answered")

    clerk.station.preferences.set(scanner="test:0", scanner_options="--read-delay=yes --read-delay-duration 200000")
    clerk.press("Scan")
    clerk.press("Cancel")
    clerk.wait_for_work()

    assert clerk.top is clerk.window
    assert clerk.can_press("Scan")


def test_the_file_that_naps2_needs_is_private_and_short_lived(tmp_path):
    """The program here only stands in for NAPS2's console."""
    (program := tmp_path / "console.py").write_text(
        "import pathlib, sys\n"
        "path = pathlib.Path(sys.argv[sys.argv.index('--output') + 1])\n"
        "path.write_text(f'{path.parent.stat().st_mode & 0o777:o} {path}')\n"
    )
    mode, path = Naps2([sys.executable, str(program)], "wia").scan("Any", "", silent).decode().split(" ", 1)

    assert sys.platform == "win32" or mode == "700"
    assert not (tmp_path / path).parent.exists()


def test_the_clerk_draws_moves_and_turns_the_crop(clerk, file_of):
    signature = typical("scan", PAPER)
    page, (x, y) = cheque(signature, degrees=30)
    across, down = signature.grey.shape[1] / 2, signature.grey.shape[0] / 2
    clerk.serve("P-1")
    clerk.drop(file_of(page))
    view, cropping = clerk.find(PageView), clerk.top.cropping
    clerk.wait_for_work()

    drag(view, (100, 420), (500, 660))
    clerk.see("Move the frame")
    assert not clerk.can_press("Use this signature")
    drag(view, cropping.frame.corners[2], (100 + 2 * across, 420 + 2 * down))
    drag(view, cropping.frame.centre, (x, y))
    clerk.press("Zoom in or out")
    assert (view.on_screen(cropping.frame.centre).toPoint() - view.rect().center()).manhattanLength() < 4
    clerk.press("Zoom in or out")
    drag(view, view.knob(cropping.frame), (x - 300 * math.sin(math.pi / 6), y - 300 * math.cos(math.pi / 6)))
    assert (cropping.frame.x, cropping.frame.y, cropping.frame.angle) == pytest.approx((x, y, -30), abs=5)
    clerk.press("Use this signature")
    assert clerk.verdict() == "Accepted"


def test_the_clerk_rubs_out_what_is_no_part_of_the_signature_and_can_undo_it(clerk, file_of):
    page, (x, y) = cheque(typical("scan", PAPER))
    tick = cv2.polylines(page.grey.copy(), [np.add([[0, 0], [14, 22], [30, 4], [52, -26]], [x, y + 225])], False, 30, 4)
    clerk.serve("P-1")
    clerk.drop(file_of(replace(page, grey=tick)))
    view, cropping = clerk.find(PageView), clerk.top.cropping
    clerk.wait_for_work()
    drag(view, (x - 480, y - 230), (x + 480, y + 265))
    clerk.wait_for_work()
    rubber, whole = clerk.find(Rubbable), cropping.current.crop.lifted.grey
    rows, columns = np.nonzero(whole[-75:] < 128)
    assert clerk.find(Paper, "As scanned").subject.shape == whole.shape and len(rows) > 100

    for row in range(len(whole) - 70, len(whole), 20):
        QTest.mousePress(rubber, LEFT, pos=rubber.on_screen(columns.min() - 9, row).toPoint())
        QTest.mouseRelease(rubber, LEFT, pos=rubber.on_screen(columns.max() + 9, row).toPoint())
    clerk.wait_for_work()
    rubbed = cropping.current.crop
    assert rubbed.file.decode().grey[-75:].min() > 200 > clerk.find(Paper, "As scanned").subject[-75:].min()
    assert "rubbed out" in rubbed.file.name
    signature = find_ink(typical("scan", PAPER)).sum()
    assert find_ink(rubbed.file.decode()).sum() == pytest.approx(signature, rel=0.06)

    clerk.press("Undo my changes")
    clerk.wait_for_work()
    assert np.array_equal(cropping.current.crop.lifted.grey, whole)


def test_a_frame_drawn_on_a_page_that_is_upside_down_is_turned_with_it(clerk, file_of):
    page, (x, y) = cheque(typical("scan", PAPER))
    x, y = page.grey.shape[1] - x, page.grey.shape[0] - y
    clerk.serve("P-1")
    clerk.drop(file_of(replace(page, grey=np.rot90(page.grey, 2).copy())))
    view, cropping = clerk.find(PageView), clerk.top.cropping
    clerk.wait_for_work()
    proposed = cropping.current

    drag(view, (x + 480, y + 265), (x - 480, y - 230))
    clerk.press("Undo my changes")
    assert cropping.pieces == [proposed] == [cropping.current]

    drag(view, (x + 480, y + 265), (x - 480, y - 230))
    assert cropping.current is not proposed
    clerk.press("Use this signature")
    assert clerk.verdict() == "Accepted"


def test_a_card_is_enrolled_in_one_go_without_the_signature_that_the_clerk_unticks(clerk, file_of):
    signatures = [SyntheticWriter(7 if number == 2 else 5).genuine_scan(number) for number in range(6)]
    clerk.begin_enrolment("N-1", "New Customer")
    clerk.drop(file_of(card(signatures)))
    clerk.find(QAbstractButton, "Use these 6 signatures")
    clerk.press("Signature 3")
    clerk.press("Use these 5 signatures")
    clerk.press("Finish enrolling")
    clerk.see("N-1 is enrolled")
    specimens = clerk.station.vault.writers.get("N-1").specimens
    assert [specimen.name for specimen in specimens] == [f"card (crop {number}).png" for number in (1, 2, 4, 5, 6)]


def test_a_page_is_cropped_again_from_the_keyboard_without_counting_as_a_copy(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(cheque(typical("scan", PAPER))[0]))
    clerk.press("Use this signature")
    assert clerk.verdict() == "Accepted"

    clerk.press("Adjust crop")
    view = clerk.find(PageView)
    clerk.wait_for_work()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down) * 5:
        QTest.keyClick(view, key, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(view, Qt.Key.Key_BracketLeft)
    assert clerk.top.cropping.frame.angle == -1
    clerk.press("Use this signature")

    clerk.see("checked before for the same transaction")
    assert clerk.verdict() == "Accepted"


def test_a_page_without_a_signature_asks_for_a_frame(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(cheque(Scan(np.full((9, 9), 255, np.uint8)))[0]))

    clerk.see("No signature was found here")
    clerk.press("Cancel")
    assert clerk.station.vault.verifications.history("P-1") == []


def test_a_picture_can_be_pasted_and_a_file_opened(clerk, file_of):
    clerk.serve("P-1")
    QGuiApplication.clipboard().setText("hello")
    clerk.press("Paste")
    clerk.see("no signature in that")
    QGuiApplication.clipboard().setImage(to_image(typical("scan", PAPER).grey))
    clerk.press("Paste")
    assert clerk.verdict() == "Accepted"
    QGuiApplication.clipboard().clear()

    clerk.press("Another signature")
    clerk.press("Open")
    clerk.name_file(file_of(typical("scan", PAPER, 1)))
    assert clerk.verdict() == "Accepted"


@given(st.floats(-500, 500), st.floats(16, 900), st.floats(16, 900), st.floats(-180, 180))
def test_a_frame_is_the_one_that_its_opposite_corners_span(x, width, height, angle):
    frame = Frame(0, x, -x, width, height, angle)
    spanned = replace(frame, width=0, height=0).spanning(frame.corners[0], frame.corners[2])

    assert np.allclose(spanned.corners, frame.corners)
    assert frame.holds(0.99 * frame.corners[1] + 0.01 * frame.centre)
    assert not frame.holds(1.01 * frame.corners[1] - 0.01 * frame.centre)
