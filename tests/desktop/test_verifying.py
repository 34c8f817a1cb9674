import csv
import stat
import sys
import threading

import numpy as np
import pypdfium2
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QTabBar

from paraph_desktop.models.writers import capture_folder
from paraph_desktop.widgets.status import Toast
from paraph_desktop.widgets.verifying.curves import Curves
from paraph_desktop.widgets.verifying.evidence import EvidenceView
from paraph_desktop.widgets.verifying.verdict import Strength

from .branch import CLERK, OTHER_PAPER, PAPER, TABLET, poor_forgery, strangers, typical
from .clerk import LEFT


def pdf_text(path):
    document = pypdfium2.PdfDocument(path)
    try:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in document).split())
    finally:
        document.close()


def test_a_scan_is_shown_beside_over_and_against_its_closest_specimen(clerk, file_of):
    clerk.serve("zoe")
    clerk.drop(file_of(poor_forgery("scan", PAPER)))
    clerk.see("evidence")
    clerk.wait_for_work()
    evidence = clerk.find(EvidenceView)
    assert evidence.reference.caption.endswith("the closest")

    clerk.tab("Where it differs")
    forged = evidence.query.subject
    clerk.press("Another signature")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.wait_for_work()
    genuine = evidence.query.subject
    clerk.tab("Overlay")

    def redness(picture):
        return (picture[..., 0].astype(int) - picture[..., 2]).clip(0).mean()

    assert redness(forged) > redness(genuine)
    assert evidence.picture.isVisible() and evidence.picture.subject is not None


def test_both_sides_zoom_in_step(clerk, file_of):
    clerk.serve("zoe")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.wait_for_work()
    evidence = clerk.find(EvidenceView)

    def seen():
        return [paper.grab().toImage() for paper in (evidence.query, evidence.reference)]

    whole = seen()
    QTest.mouseDClick(evidence.query, Qt.MouseButton.LeftButton)
    enlarged = seen()
    QTest.keyClick(evidence.reference, Qt.Key.Key_Right)
    for one, other, third in zip(whole, enlarged, seen(), strict=True):
        assert one != other != third
    for _ in range(3):
        clerk.press("Zoom out")
    assert seen() == whole


def test_the_first_trace_has_every_view(clerk, file_of):
    clerk.serve("T-1")
    clerk.drop(file_of(TABLET.genuine_trace(5)))
    clerk.verdict()
    clerk.wait_for_work()

    (views,) = [bar for bar in clerk.find(EvidenceView).findChildren(QTabBar) if bar.isVisible()]
    assert [views.tabAt(views.tabRect(index).center()) for index in range(4)] == [0, 1, 2, 3]
    assert views.rect().contains(views.tabRect(3).center())


def test_one_cursor_links_the_curves_to_both_pens_and_replay_moves_it(clerk, file_of):
    clerk.serve("T-1")
    clerk.drop(file_of(TABLET.forged_trace(0)))
    clerk.see("times as long as usual")
    curves, evidence = clerk.find(Curves), clerk.find(EvidenceView)

    QTest.keyClick(curves, Qt.Key.Key_PageDown)
    assert evidence.query.cursor_at == 20
    assert evidence.reference.cursor_at == clerk.workspace.counter.case.comparison.partner[20]
    clerk.see("0.20 s")

    clerk.tab("Speed")
    assert len(evidence.query.shades) == len(evidence.query.subject.xy)
    clerk.press("Replay")
    clerk.until(lambda: curves.frame > 30)


def test_the_pad_records_a_pens_pressure_and_a_mouse_reaches_review_at_best(clerk):
    clerk.serve("T-1")
    clerk.press("Sign here")
    clerk.sign(signed := typical("trace", TABLET))
    clerk.press("Done")
    assert clerk.verdict() == "Accepted"
    recorded = clerk.workspace.counter.arrival.signature
    assert np.allclose(recorded.pressure[recorded.pressure > 0], signed.pressure[signed.pressure > 0], atol=1e-3)
    assert abs(recorded.duration - signed.duration) < 0.002

    clerk.tab("Pressure")
    clerk.press("Another signature")
    clerk.press("Sign here")
    clerk.sign(typical("trace", TABLET, 1), with_pen=False)
    clerk.press("Done")

    assert clerk.verdict() != "Accepted"
    clerk.see("signed without a pen")
    clerk.wait_for_work()
    views = clerk.find(QTabBar, "Colour by")
    assert [views.tabText(n) for n in range(views.count()) if views.isTabVisible(n)] == ["Ink", "Speed", "Difference"]
    assert "Pressure" not in clerk.workspace.counter.case.comparison.shared


def test_a_review_is_decided_with_a_note_and_the_report_shows_text_as_it_was_typed(clerk, file_of, tmp_path):
    clerk.serve("P-1")
    clerk.type("Purpose", "<i>Loan</i>")
    clerk.drop(file_of(PAPER.genuine_scan(0)))
    assert clerk.verdict() == "Needs review"

    clerk.go("Queue")
    clerk.click_row("Queue", "copy")
    clerk.type("Note", "<img src=x> photocopy")
    clerk.press("Reject")
    clerk.see("Nothing waits for a decision")
    assert clerk.all(Toast)[0].property("tone") == "plain"

    clerk.go("Verify")
    clerk.see(f"Rejected by {CLERK}")
    assert not clerk.can_press("Accept")
    clerk.press("Save report")
    clerk.name_file(tmp_path / "report")
    clerk.see("saved as report.pdf")
    text = pdf_text(tmp_path / "report.pdf")
    for said in ("Zoë <b>Paper</b> & Co", "<i>Loan</i>", "Rejected by ben. <img src=x> photocopy", "Specimen 5"):
        assert said in text
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "report.pdf").stat().st_mode) == 0o600
    entry = clerk.station.vault.audit.entries()[0]
    assert (entry.action, entry.operator, entry.writer, entry.details["to"]) == ("export-report", CLERK, "P-1", "file")


def test_the_review_queue_follows_a_change_of_name(supervisor, file_of):
    supervisor.serve("P-2")
    supervisor.drop(file_of(OTHER_PAPER.genuine_scan(0)))
    supervisor.verdict()
    supervisor.go("Queue")
    supervisor.until(lambda: supervisor.rows("Queue"))

    supervisor.station.vault.writers.edit("P-2", name="New Name", accounts=[])
    supervisor.workspace.queue.refresh()
    supervisor.wait_for_work()

    assert [row[1] for row in supervisor.rows("Queue")] == ["P-2  New Name"]


def test_every_row_of_a_long_batch_is_listed_in_order(clerk, tmp_path):
    (tmp_path / "list.csv").write_text("".join(f"T-1,missing-{n}.txt\n" for n in range(350)))
    clerk.workspace.batch.run(tmp_path / "list.csv")
    clerk.wait_for_work()

    clerk.go("Batch")

    clerk.until(lambda: [row[2] for row in clerk.rows("Results")] == [f"missing-{n}.txt" for n in range(350)])


def test_only_a_supervisor_with_a_note_accepts_a_rejected_signature(supervisor, file_of):
    supervisor.serve("P-1")
    supervisor.drop(file_of(strangers("scan", PAPER)))
    assert supervisor.verdict() == "Rejected"

    supervisor.press("Accept")
    supervisor.see("Say why in the note")
    supervisor.type("Note", "Passport seen")
    supervisor.press("Accept")

    supervisor.see("Paraph said: rejected")
    assert supervisor.verdict() == "Accepted"


def test_a_bad_file_takes_the_last_verdict_off_the_screen(clerk, file_of, tmp_path):
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    assert clerk.verdict() == "Accepted"

    (tmp_path / "empty.png").touch()
    clerk.drop(tmp_path / "empty.png")

    clerk.see("empty.png: the file is empty")
    assert "Accepted" not in clerk.texts()


def test_a_signature_on_its_way_never_reaches_the_next_customer(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.workspace.counter.serve(clerk.station.vault.writers.get("P-2"))
    clerk.wait_for_work()

    assert clerk.station.vault.verifications.history("P-2") == []
    clerk.see("Bring the signature")


def test_a_batch_can_be_cancelled_resumed_and_saved(clerk, file_of, tmp_path):
    rows = [f"T-1,{file_of(TABLET.genuine_trace(n))},=ref{n}" for n in range(5, 25)]
    (tmp_path / "list.csv").write_text("\n".join(["writer,file,reference", *rows, "T-1,missing.txt,"]))
    clerk.go("Batch")
    clerk.press("Open a list")
    clerk.name_file(tmp_path / "list.csv")
    clerk.press("Cancel")
    clerk.wait_for_work()
    assert len(clerk.rows("Results")) < 21

    clerk.press("Resume")
    clerk.see("Finished")
    clerk.press("Save results")
    clerk.name_file(tmp_path / "results.csv")
    clerk.see("saved as results.csv")

    saved = list(csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines()))
    assert [bool(row["verdict"]) for row in saved] == [True] * 20 + [False]
    assert saved[0]["reference"] == "'=ref5"
    assert clerk.station.vault.verifications.get(int(saved[0]["verification"])).reference == "=ref5"
    assert len(clerk.station.vault.verifications.history("T-1")) == 20


def test_a_batchs_table_and_saved_results_follow_decisions_made_here_and_elsewhere(clerk, file_of, tmp_path):
    (tmp_path / "list.csv").write_text("".join(f"T-1,{file_of(typical('trace', TABLET, n))}\n" for n in range(2)))
    clerk.go("Batch")
    clerk.workspace.batch.run(tmp_path / "list.csv")
    clerk.see("Finished  ·  Accepted: 2")
    clerk.click_row("Results", "Accepted", then=Qt.Key.Key_Return)
    clerk.press("Reject")
    clerk.go("Batch")
    clerk.see("Accepted: 1  ·  Needs review: 0  ·  Rejected: 1")
    [outcome, why] = clerk.rows("Results")[0][4:]
    assert (outcome, why.startswith(f"Rejected by {CLERK}; Paraph's verdict was accept.")) == ("Rejected", True)

    clerk.wait_for_work()
    clerk.station.vault.verifications.decide(clerk.workspace.batch.results[1].result.id, "reject")
    clerk.press("Save results")
    clerk.name_file(tmp_path / "results.csv")
    clerk.see("saved as results.csv")
    saved = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert [(row["verdict"], row["engine_verdict"]) for row in saved] == [("reject", "accept")] * 2


def test_a_second_list_does_not_cancel_the_first(clerk, tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).write_text(f"T-1,{name}.txt")
        clerk.workspace.batch.run(tmp_path / name)
    clerk.see("A list is still running")
    clerk.wait_for_work()
    assert [done.row.file for done in clerk.workspace.batch.results] == ["first.txt"]


def test_no_second_import_can_begin_until_the_first_has_ended(clerk, tmp_path, make_corpus, monkeypatch):
    make_corpus(tmp_path / "tablet", "trace", [5], genuine=5, forged=0)
    may_go_on = threading.Event()
    monkeypatch.setattr(capture_folder, "import_engine", may_go_on.wait)
    clerk.go("Batch")
    clerk.tab("Enrol from a capture folder")
    clerk.press("Import a folder")
    clerk.name_file(tmp_path / "tablet")
    offered = [clerk.can_press(name) for name in ("Import a folder", "Import a zip")]
    may_go_on.set()
    clerk.wait_for_work()

    assert offered == [False, False]
    assert [row[:2] for row in clerk.rows("Writers of the capture folder")] == [["writer-5", "Enrolled"]]
    assert clerk.can_press("Import a zip")


def test_the_audit_trail_is_filtered_checked_and_leads_to_the_verification(clerk, file_of):
    clerk.serve("P-1")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()
    clerk.go("Audit trail")

    clerk.choose("What", "Enrolled")
    clerk.until(lambda: [row[3] for row in clerk.rows("Audit entries")] == ["Enrolled"] * 3)
    clerk.type("Operator", CLERK)
    clerk.see("No entries match")
    clerk.choose("What", "Verified")
    clerk.press("Check the trail")
    clerk.see("The trail is whole")
    clerk.click_row("Audit entries", "P-1", then=Qt.Key.Key_Return)

    clerk.see("The signature matches the specimens")


def test_paper_is_checked_against_a_writer_who_enrolled_on_screen(clerk, file_of):
    clerk.serve("T-1")
    clerk.drop(file_of(TABLET.genuine_scan(7)))

    assert clerk.verdict() != "Accepted"
    clerk.tab("Overlay")
    assert clerk.find(EvidenceView).picture.subject is not None


@pytest.mark.skipif(sys.platform == "win32", reason="the print dialog is Windows's own, which Qt cannot work")
def test_a_report_is_printed(clerk, file_of, tmp_path):
    clerk.serve("T-1")
    clerk.drop(file_of(typical("trace", TABLET)))
    clerk.press("Print")
    clerk.top.findChild(QLineEdit, "filename").setText(str(tmp_path / "printed.pdf"))
    clerk.top.accept()
    clerk.wait_for_work()

    assert "Tariq Tablet" in pdf_text(tmp_path / "printed.pdf")
    entry = clerk.station.vault.audit.entries()[0]
    assert (entry.action, entry.details["to"]) == ("export-report", "printer")


def test_a_click_or_key_meant_for_one_review_does_not_decide_the_next(clerk, file_of):
    for specimen in (0, 1):
        clerk.serve("T-1")
        clerk.drop(file_of(TABLET.genuine_trace(specimen)))
        clerk.verdict()
    clerk.go("Queue")
    clerk.wait_for_work()
    assert [row[1] for row in clerk.rows("Queue")] == ["T-1  Tariq Tablet"] * 2
    clerk.press("Start at the top")
    accept = clerk.find(QAbstractButton, "Accept")
    accept.setFocus()

    for _ in range(2):
        QTest.mouseClick(accept, LEFT)
        clerk.wait_for_work()
        clerk.keys("Return", "A", "R")
        clerk.wait_for_work()

    assert clerk.station.vault.queue.length() == 1
    clerk.press("Accept")
    clerk.see("Nothing waits for a decision")


def test_a_copys_score_is_shown_as_evidence_neither_on_screen_nor_in_the_report(clerk, file_of, tmp_path):
    clerk.serve("P-1")
    clerk.drop(file_of(PAPER.genuine_scan(0)))
    clerk.see("How well a copy matches says nothing")
    assert clerk.all(Strength) == []
    clerk.press("Save report")
    clerk.name_file(tmp_path / "report")
    clerk.see("saved as report.pdf")

    for text in (" ".join(clerk.texts()), pdf_text(tmp_path / "report.pdf")):
        assert not any(claim in text for claim in ("evidence that", "times as often", "likelihood ratio"))


@pytest.mark.parametrize("reference", ["317", "N/A"])
def test_a_reference_reaches_the_next_signature_only_if_the_clerk_says_that_it_is_the_same(clerk, file_of, reference):
    cheque = file_of(typical("scan", PAPER))
    clerk.serve("P-1")
    clerk.type("Reference", reference)
    clerk.type("Purpose", "Rent")
    for way in (None, "Same transaction", None, "Another signature"):
        if way:
            clerk.press(way)
        clerk.drop(cheque)
        clerk.wait_for_work()

    history = reversed(clerk.station.vault.verifications.history("P-1"))
    filed = [(record.reference, record.purpose, record.outcome) for record in history]
    assert filed == [(reference, "Rent", "accept")] * 2 + [("", "", "review")] * 2
