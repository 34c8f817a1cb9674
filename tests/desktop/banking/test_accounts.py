from PySide6.QtCore import Qt

from paraph.vault import MandateChange

from ..branch import JOINT

ENTER = Qt.Key.Key_Return


def test_a_supervisor_writes_a_mandate_and_reads_each_rule_back(supervisor):
    supervisor.go("Accounts")
    supervisor.press("New account")
    supervisor.type("Account number", "55-20")
    supervisor.see("There is an account with this number already")
    supervisor.type("Account number", "77-01")
    for search in ("tariq", "T-2"):
        supervisor.type("Search", search, ENTER)
        supervisor.wait_for_work()
    supervisor.type("Group of T-1", "A")
    supervisor.type("Rule 1", "1 of A or 2")
    supervisor.see("give each alternative as a rule of its own")
    supervisor.type("Rule 1", "1 of A and 1 of B up to 50000")
    supervisor.see("One signatory of group A and one signatory of group B together may sign for up to 50,000.00.")
    supervisor.see("cannot be met: group B has no current signatory")
    assert not supervisor.can_press("Save the mandate")

    supervisor.type("Group of T-2", "B")
    supervisor.type("Until of T-2", "2099-12-31")
    supervisor.press("Always refer")
    supervisor.press("Save the mandate")

    supervisor.until(lambda: supervisor.rows("Signatories"))
    assert supervisor.rows("Signatories")[1] == ["Una <i>Second</i>", "T-2", "B", "", "2099-12-31"]
    supervisor.see("Always refer: nothing is accepted without a person.")


def test_two_supervisors_do_not_overwrite_each_other_and_an_erased_signatory_stays(supervisor, other_desk):
    other_desk.accounts.change(MandateChange(JOINT, rules=["any 1"]))
    other_desk.writers.erase("T-2")
    supervisor.go("Accounts")
    supervisor.type("Search", "tariq", ENTER)
    supervisor.press("Edit")
    supervisor.see("An erased signatory")
    supervisor.type("Instructions", "Mine")
    other_desk.accounts.change(MandateChange(JOINT, instructions="Theirs"))
    supervisor.press("Save the mandate")
    supervisor.see("Someone else has just changed this account")
    supervisor.press("Cancel")
    supervisor.see("Theirs")

    supervisor.press("Edit")
    supervisor.type("Instructions", "Mine")
    supervisor.press("Save the mandate")
    supervisor.see("saved as version 4")
    supervisor.wait_for_work()
    supervisor.choose("Version", "Version 1")
    supervisor.see("Ring <b>first</b>")
    assert [one.writer for one in other_desk.accounts.get(JOINT).mandate.signatories] == ["T-1", ""]


def test_mandates_are_loaded_from_a_list_all_or_none(supervisor, tmp_path):
    supervisor.go("Accounts")
    for second, said in (("nobody", "No account was changed"), ("P-2", "The mandates of 2 accounts are set")):
        (tmp_path / "mandates.csv").write_text(f"account,signatory\n1,P-1\n2,{second}\n")
        supervisor.press("Load a list")
        supervisor.name_file(tmp_path / "mandates.csv")
        supervisor.see(said)
    supervisor.until(lambda: [row[0] for row in supervisor.rows("Accounts found")] == [JOINT, "1", "2"])
