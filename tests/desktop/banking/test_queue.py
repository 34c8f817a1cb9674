from decimal import Decimal

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QAbstractButton

from paraph.synthetic.cheques import SyntheticCheque
from paraph.vault import MandateChange
from paraph_desktop.models.intake.signature_files import as_file
from paraph_desktop.widgets.paper import Paper
from paraph_desktop.widgets.verifying.evidence import EvidenceView

from ..branch import CLERK, JOINT, PAPER, SUPERVISOR, TABLET, typical

ENTER = Qt.Key.Key_Return


@pytest.fixture
def waiting(other_desk):
    """Each is a copy of a specimen, or on an unknown account, and so waits whatever the model."""
    drawn = ((JOINT, "900"), ("9", "10000"), ("10", "85.50"))
    return [
        other_desk.documents.clear(account, as_file(TABLET.genuine_trace(n), "cheque"), amount=amount, attended=False)
        for n, (account, amount) in enumerate(drawn)
    ]


def column(clerk, index):
    clerk.wait_for_work()
    return [row[index].strip() for row in clerk.rows("Queue")]


def test_the_queue_sorts_by_number_and_filters(clerk, waiting):
    clerk.go("Queue")
    assert column(clerk, 0) == ["10,000.00", "900.00", "85.50"]
    clerk.choose("Sort by", "Amount")
    assert column(clerk, 0) == ["85.50", "900.00", "10,000.00"]
    clerk.choose("Sort by", "Account")
    assert column(clerk, 1) == ["9", "10", JOINT]
    clerk.choose("Sort by", "Age")
    assert column(clerk, 1) == [JOINT, "9", "10"]
    clerk.choose("Why", "Unknown account")
    assert column(clerk, 1) == ["9", "10"]
    clerk.type("Amount from", "100")
    assert column(clerk, 1) == ["9"]
    clerk.choose("Waited", "An hour")
    clerk.see("Nothing matches")


def test_the_queue_is_emptied_by_keyboard_and_no_key_decides_from_the_note(clerk, waiting, other_desk, quick_glance):
    def reach(title):
        clerk.see(title)
        clerk.wait_for_work()
        clerk.find(QAbstractButton, "Reject")

    clerk.keys("Ctrl+3")
    assert len(column(clerk, 0)) == 3
    clerk.keys("Return")
    reach("9  ·  10,000.00")
    clerk.keys("S")
    reach(f"{JOINT}  ·  900.00")
    clerk.keys("2")
    assert clerk.find(EvidenceView).query.shades is not None
    clerk.keys("N", *"ra", "Esc", "N", "End", "s", "Return")
    clerk.wait_for_work()
    assert other_desk.queue.length() == 3
    clerk.keys("A")
    reach("10  ·  85.50")
    toast = clerk.window.toast
    papers = [QRect(paper.mapTo(clerk.window, paper.rect().topLeft()), paper.size()) for paper in clerk.all(Paper)]
    assert toast.isVisible() and papers and not any(map(toast.geometry().intersects, papers))
    clerk.keys("R")
    reach("9  ·  10,000.00")
    clerk.keys("R")

    clerk.see("Nothing waits for a decision")
    decisions = [other_desk.documents.get(document.id).decisions[0] for document in waiting]
    assert [(one.outcome, one.note) for one in decisions] == [("accept", "ras"), ("reject", ""), ("reject", "")]


def test_two_desks_are_not_handed_one_item_and_leaving_or_locking_frees_it(clerk, waiting, other_desk):
    def holders():
        clerk.wait_for_work()
        return [item.holder for item in other_desk.queue.items()]

    other_desk.queue.take([waiting[1].id])
    clerk.go("Queue")
    assert column(clerk, 5) == [SUPERVISOR, "", ""]
    clerk.press("Start at the top")
    clerk.see(f"{JOINT}  ·  900.00")
    assert holders() == [None, CLERK, None]
    clerk.go("Verify")
    assert holders() == [None] * 3

    clerk.workspace.examine(waiting[1].id)
    clerk.see("It is open at another desk.")
    other_desk.queue.release()
    clerk.wait_for_work()
    clerk.workspace.queue.hold_on()
    assert holders() == [CLERK, None, None]
    clerk.press("Lock")
    assert holders() == [None] * 3


def test_an_unsigned_cheque_is_scanned_again_cropped_and_assigned(clerk, other_desk, file_of):
    other_desk.accounts.change(MandateChange("31", ["P-1"]))
    cheque = SyntheticCheque("31", "105", Decimal(40))
    other_desk.documents.clear("3*", as_file(TABLET.genuine_trace(7), "wrong"), amount=40, reference="105")
    clerk.go("Queue")
    clerk.click_row("Queue", "could not be read")
    clerk.press("Open a new scan")
    clerk.name_file(file_of(SyntheticCheque(**vars(cheque) | {"signatures": [typical("scan", PAPER)]}).scan()))
    clerk.wait_for_work()
    clerk.press("Crop")
    clerk.press("Use this signature")
    clerk.wait_for_work()
    clerk.press("Assign")
    assert clerk.find(Paper).subject is clerk.workspace.queue.case.file.pages[0]  # in the dialog, which covers the page
    clerk.type("Account", "32", ENTER)
    clerk.see("There is no account with that number")
    clerk.type("Account", "31", ENTER)

    clerk.see("Signature 1 against Zoë")
    [document] = other_desk.documents.history("31")
    [signature] = document.signatures
    assert "(crop 1)" in other_desk.verifications.get(signature.verification).file
    assert signature.box.x < 1830 < signature.box.x + signature.box.width
    assert other_desk.queue.length() == int(document.is_waiting)
