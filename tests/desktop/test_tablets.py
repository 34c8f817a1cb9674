"""Both real apps, on loopback."""

import socket

import pytest
from PySide6.QtWidgets import QLabel

from paraph.synthetic import SyntheticWriter
from paraph.vault import Action, AuditFilter
from paraph_desktop.models.wording import OUTCOMES

from ..capture.driver import strokes_of
from .branch import CLERK, PASSWORD
from .clerk import Clerk

WRITER = SyntheticWriter(1)


def pair(clerk, tablet):
    clerk.go("Settings")
    clerk.tab("Tablets")
    clerk.press("Listen for tablets")
    clerk.press("Pair a tablet")
    clerk.see("open Operator")
    shown = {each.accessibleDescription(): each.text() for each in clerk.all(QLabel)}
    tablet.pair(shown["Desk’s address"], shown["Pairing code"])
    clerk.until(lambda: clerk.rows("Paired tablets"))
    return int(shown["Desk’s address"].rpartition(":")[2])


def ask(clerk, tablet, shown):
    clerk.press("Sign on tablet")
    clerk.wait_for_work()
    tablet.wait_for(shown)


def test_the_desk_opens_no_port_until_told_to_and_closes_it_on_locking(clerk):
    clerk.serve("T-1")
    clerk.press("Sign on tablet")
    clerk.see("No tablet is ready")
    assert clerk.workspace.tablets.addresses == ()

    clerk.go("Settings")
    clerk.tab("Tablets")
    clerk.press("Listen for tablets")
    host, port = clerk.until(lambda: clerk.workspace.tablets.addresses)[0].split(":")
    clerk.see("Pair the tablet at this counter")
    socket.create_connection((host, port)).close()
    clerk.press("Lock")
    clerk.wait_for_work()

    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((host, port))


def test_a_customer_enrols_and_is_verified_on_the_tablet_though_the_desk_restarts(
    tablet_app, vault_path, tmp_path, verifier
):
    tablet = tablet_app
    with Clerk(tmp_path, vault_path) as clerk:
        clerk.sign_in(CLERK, PASSWORD)
        port = pair(clerk, tablet)
        clerk.begin_enrolment("N-1", "New Comer")
        for step in (1, 2):
            ask(clerk, tablet, f"{step} of 5")
            tablet.sign(strokes_of(WRITER.genuine_trace(step)))
            tablet.tap("Done")
            clerk.see(f"{step} of 5 so far")
        ask(clerk, tablet, "3 of 5")
        tablet.sign(strokes_of(WRITER.genuine_trace(3)))
    tablet.tap("Done")

    with Clerk(tmp_path, vault_path, listen_port=port) as clerk:
        clerk.sign_in(CLERK, PASSWORD)
        clerk.see("A tablet signature of N-1 waits")
        clerk.press("Use it")
        for step in (4, 5):
            clerk.until(lambda: clerk.workspace.enrolling.good == step - 1)  # noqa: B023
            ask(clerk, tablet, f"{step} of 5")
            tablet.sign(strokes_of(WRITER.genuine_trace(step)))
            tablet.tap("Done")
        clerk.until(lambda: clerk.workspace.enrolling.good == 5)
        clerk.press("Finish enrolling")
        clerk.see("5 on screen")

        clerk.press("Verify a signature")
        clerk.type("Purpose", "Withdrawal of 200")
        ask(clerk, tablet, "Withdrawal of 200")
        tablet.sign(strokes_of(WRITER.genuine_trace(6)))
        tablet.tap("Done")
        shown = clerk.verdict()
        # The pointer's timing follows the machine's load, so the verdict is held to the engine's, not to "accept".
        evidence = clerk.until(lambda: clerk.workspace.counter.case.evidence)
        verdict = verifier.verify(verifier.build_template(evidence.references), evidence.query)
        assert shown == OUTCOMES[verdict.outcome]
        assert evidence.verification.verdict.score == pytest.approx(verdict.score, abs=0.05)
        signed = [len(WRITER.genuine_trace(n).strokes) for n in range(1, 7)]
        assert [len(trace.strokes) for trace in (*evidence.references, evidence.query)] == signed

        clerk.press("Same transaction")
        ask(clerk, tablet, "Withdrawal of 200")
        clerk.press("Cancel the request")
        clerk.wait_for_work()
        tablet.wait_for("Welcome")
        clerk.go("Settings")
        clerk.tab("Tablets")
        clerk.click_row("Paired tablets", "Counter 1")
        clerk.press("Revoke")
        clerk.press("Revoke the tablet")
        clerk.see("No tablet is paired")

        vault = clerk.station.vault
        assert [record.purpose for record in vault.verifications.history("N-1")] == ["Withdrawal of 200"]
        revoked, paired = vault.audit.entries(AuditFilter([Action.PAIR_TABLET, Action.REVOKE_TABLET]))
        assert (paired.action, revoked.action, paired.details) == ("pair-tablet", "revoke-tablet", revoked.details)
        assert vault.inbox.items() == []
        assert list(tablet.storage.rglob("*.txt")) == []
