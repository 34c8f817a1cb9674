import csv
from datetime import timedelta

import pytest

from paraph.vault import Action, AuditFilter, TamperedError
from paraph.vault.storage import transaction


@pytest.fixture
def busy(enrolled, hand):
    """Entry 1 creates the vault, 2 enrols, 3 and 4 verify, and 5 decides on 4."""
    enrolled.verifications.verify("C-1", hand(1).forged(0))
    enrolled.verifications.decide(enrolled.verifications.verify("C-1", hand(1).genuine(0)).verification.id, "reject")
    assert enrolled.audit.verify().ok
    return enrolled


@pytest.mark.parametrize(
    ("statements", "finding"),
    [
        (["UPDATE audit SET operator = 0 WHERE number = 3"], "Entry 3 has been altered"),
        (["UPDATE audit SET sealed = hash WHERE number = 3"], "Entry 3 has been altered"),
        (["DELETE FROM audit WHERE number = 3"], "missing between 2 and 4"),
        ([f"UPDATE audit SET number = {to} WHERE number = {at}" for at, to in [(3, 9), (4, 3), (9, 4)]], "moved"),
        (["DELETE FROM audit WHERE number = 5"], "cut off"),
        (["DELETE FROM verifications WHERE id = 3"], "Verification 3 is missing"),
        (["UPDATE verifications SET pending = true WHERE id = 4"], "Verification 4 has been altered"),
        (["DELETE FROM signatures WHERE id = (SELECT min(id) FROM signatures)"], "Specimen 3 is missing"),
        (["DELETE FROM signatures WHERE id = (SELECT max(id) FROM signatures)"], "Query 9 is missing"),
        (["DELETE FROM writers"], "never erased"),
    ],
)
def test_tampering_is_found(busy, sql, statements, finding):
    for statement in statements:
        sql(statement)
    assert finding in busy.audit.verify().problems[0]


def test_a_cut_off_end_stays_visible_as_work_goes_on(busy, sql):
    sql("DELETE FROM audit WHERE number = 5")
    busy.settings.set_policy("strict")
    assert "missing between 4 and 6" in busy.audit.verify().problems[0]


def test_checkpoints_catch_someone_who_has_the_key(busy, sql, tmp_path):
    [(head,)] = sql("SELECT hash FROM audit WHERE number = 5")
    busy.settings.set_policy("lenient")
    sql("DELETE FROM audit WHERE number = 6")
    with busy._session.writing() as tx:
        tx.state.entries, tx.state.head = 5, bytes(head)
    assert "cut off" in busy.audit.verify().problems[0]

    busy.settings.set_policy("strict")
    assert "Entry 6 differs from its checkpoint" in busy.audit.verify().problems[0]
    kept = busy.checkpoints.rename(tmp_path / "in the safe")
    assert busy.audit.verify().oldest_checkpoint is None
    assert not busy.audit.verify([kept]).ok


def test_checkpoints_of_an_earlier_version_still_count(busy):
    lines = [" ".join(line.split()[:2]) for line in busy.checkpoints.read_text().splitlines()]
    busy.checkpoints.write_text("\n".join(lines))
    busy.settings.set_policy("strict")
    report = busy.audit.verify()
    assert (report.ok, report.checkpoints, report.oldest_checkpoint) == (True, 6, 1)
    busy.checkpoints.write_text(f"9 {report.head}")
    assert "cut off" in busy.audit.verify().problems[0]


def test_a_forgers_specimen_cannot_be_swapped_into_a_writers_row(enrolled, hand, sql):
    theirs = enrolled.specimens.enrol("C-2", hand(2).specimens(3)).writer.specimens[0].id
    ours = enrolled.writers.get("C-1").specimens[0].id
    sql(f"UPDATE signatures SET sealed = (SELECT sealed FROM signatures WHERE id = {theirs}) WHERE id = {ours}")
    sql("DELETE FROM templates")
    with pytest.raises(TamperedError):
        enrolled.verifications.verify("C-1", hand(2).genuine(5))


def test_entries_are_filtered_and_paged(busy, clerk, wait):
    wait(hours=2)
    clerk.specimens.view("C-1")
    an_hour_ago = transaction.now() - timedelta(hours=1)

    def numbers(*arguments, **where):
        return [entry.number for entry in busy.audit.entries(AuditFilter(**where), *arguments)]

    assert numbers(3) + numbers(3, 6) + numbers(3, 3) == [8, 7, 6, 5, 4, 3, 2, 1]
    assert numbers(actions=[Action.VERIFY, Action.DECIDE]) == [5, 4, 3]
    assert numbers(operator="BO") == [8, 7]
    assert numbers(writer="C-1", until=an_hour_ago) == [5, 4, 3, 2]
    assert numbers(since=an_hour_ago) == [8]
    assert numbers(writer="C-404") == numbers(operator="nobody") == []


def test_awkward_names_come_back_unchanged_and_stay_text_in_csv(vault, hand, tmp_path):
    names = ["=1+1", "<b>x</b>", "O'Brien-Şahin", '"; DROP TABLE writers; --', "@SUM(A1)"]
    for seed, name in enumerate(names):
        vault.specimens.enrol(name, hand(seed).specimens(3), name=name)
        found = vault.writers.search(name)[0]
        assert found.number == found.name == name
    vault.audit.export(tmp_path / "audit.csv", AuditFilter([Action.ENROL]))
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["'=1+1", *names[1:4], "'@SUM(A1)"]
