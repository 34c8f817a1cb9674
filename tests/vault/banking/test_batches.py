import csv
from decimal import Decimal
from itertools import islice

import pytest

from paraph.errors import ParaphError
from paraph.synthetic.cheques import SyntheticCheque, encode_cash_letter
from paraph.vault import MandateChange, NotAllowedError, Vault, read_batch, read_customers, scanned_batch

PASSWORD = "correct horse"
on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def day(joint, signed, listed):
    """Accepted, lacking a signature, on an unknown account, and without its file."""
    rows = [("5520", signed(1)[0], 125, 1), ("5520", signed(2)[0], 9000, 2), ("77", signed(1)[1], 40, 3)]
    return read_batch(listed("account,file,amount,serial", *rows, ("5520", "late.txt", 50, 4)))


def test_a_day_is_cleared_decided_and_exported_and_survives_a_new_key(joint, clerk, day, tmp_path):
    assert [done.result.outcome for done in joint.batch(day)] == ["accept", "reject", "review", "review"]
    waiting = [item.record for item in clerk.queue.items()]
    assert [one.particulars.amount for one in waiting] == [9000, 50, 40]
    with pytest.raises(NotAllowedError):
        clerk.queue.decide(waiting[0].id, "accept")
    clerk.queue.decide(waiting[0].id, "reject")

    joint.rotate_key()
    joint.backup(tmp_path / "backup")
    with Vault.restore(tmp_path / "backup", tmp_path / "restored.db", "ada", PASSWORD) as vault:
        assert vault.audit.verify().ok and not vault.losses
        assert all(done.resumed for done in vault.batch(day))
        assert vault.documents.view(waiting[0].id).files[0].data == day[1].read().data
        assert vault.export_outcomes(tmp_path / "out.csv") == {"accept": 1, "reject": 1, "waiting": 2}
    assert [
        (row["reference"], row["amount"], row["outcome"], row["decided_by"]) for row in rows_of(tmp_path / "out.csv")
    ][:3] == [("1", "125.00", "accept", ""), ("2", "9000.00", "reject", "bo"), ("3", "40.00", "waiting", "")]

    (summary,), overview = joint.batches.history(), joint.overview()
    assert (summary.name, summary.rows, summary.total, summary.waiting) == ("list.csv", 4, 9215, 2) and summary.finished
    assert overview.verdicts == {"accept": 1, "review": 2, "reject": 1}
    assert (overview.decisions, overview.backlog["under an hour"]) == ({"bo": {"accept": 0, "reject": 1}}, 2)


@on_sqlite
def test_a_second_run_does_only_what_has_turned_up_since(joint, day, signed, tmp_path, monkeypatch):
    monkeypatch.setattr("paraph.parallel.RUN", 2)
    list(islice(joint.batch(day), 1))
    assert not joint.batches.history()[0].finished
    assert [done.resumed for done in joint.batch(day)] == [True, True, False, False]
    joint.accounts.change(MandateChange("77", ["C-1"]))
    (tmp_path / "late.txt").write_bytes(signed(2)[1].data)
    assert [(done.resumed, done.result.outcome) for done in joint.batch(day)][2:] == [(False, "accept")] * 2
    assert (len(joint.batches.items(joint.batches.history()[0].id)), joint.queue.length()) == (4, 1)


def test_two_desks_are_not_handed_the_same_item(joint, clerk, day, wait):
    list(joint.batch(day))
    order = [item.record.id for item in joint.queue.items()]
    assert [desk.queue.take(order).record.id for desk in (joint, clerk, joint)] == [order[0], order[1], order[0]]
    assert [item.holder for item in clerk.queue.items()] == ["ada", None, None]
    wait(minutes=11)
    assert clerk.queue.take(order).record.id == order[0]
    clerk.queue.decide(order[0], "reject")
    assert joint.queue.take(order).record.id == order[1]


@on_sqlite
def test_no_row_of_a_list_by_writer_vanishes(joint, signed, sure, listed, tmp_path):
    rows = read_batch(listed("writer,file", ("C-1", sure("reject")[0]), ("C-9", signed(2)[0]), ("C-1", "late.txt")))
    for _ in range(2):
        results = list(joint.batch(rows))
    assert [isinstance(done.result, ParaphError) for done in results] == [False, True, True]
    assert [item.record.id for item in joint.queue.items()] == [
        results[0].result.id,
        *(r.queued.id for r in results[1:]),
    ]
    assert joint.documents.check_again(results[1].queued.id, writer="C-2").outcome == "accept"
    (tmp_path / "late.txt").write_bytes(signed(1)[0].data)
    list(joint.batch(rows))
    assert joint.export_outcomes(tmp_path / "out.csv") == {"waiting": 1, "accept": 2}


@on_sqlite
def test_a_clearing_file_is_cleared_from_the_command_line(
    vault, location, hand, signed, run_paraph, tmp_path, monkeypatch
):
    for name, value in {"VAULT": location, "OPERATOR": "ada", "PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(f"PARAPH_{name}", value)
    vault.specimens.enrol("C-1", hand(1, "scan").specimens())
    shown = run_paraph("account", "5520", "--signatory", "C-1:A", "--rule", "1 of A up to 500").out
    assert "One signatory of group A may sign for up to 500.00." in shown
    signature = [signed(1, "scan")[0].decode()]
    cheques = [("5520", "1", 125, signature), ("5520", "2", 40, []), ("55*0", "3", 40, signature)]
    data = encode_cash_letter([SyntheticCheque(a, serial, Decimal(amount), s) for a, serial, amount, s in cheques])
    (tmp_path / "cut.x937").write_bytes(data[:-84])
    cut = run_paraph("batch", tmp_path / "cut.x937")
    assert (cut.status, "cut short" in cut.err, vault.batches.history()) == (2, True, [])

    (tmp_path / "day.x937").write_bytes(data)
    paid, *others = run_paraph("batch", tmp_path / "day.x937", "--json", "--out", tmp_path / "results.csv").records
    assert (paid["account"], paid["amount"], paid["reference"], paid["signatures"][0]["writer"]) == (
        "5520",
        "125.00",
        "1",
        "C-1",
    )
    assert [one["reason_codes"][0]["code"] for one in others] == ["unsigned", "account-unread"]
    assert [row["amount"] for row in rows_of(tmp_path / "results.csv")] == ["125.00", "40.00", "40.00"]
    assert run_paraph("decide", others[0]["verification"], "reject").out.startswith("Document")
    assert "could not be read" in run_paraph("reviews").out
    assert "3 verdicts" in run_paraph("overview").out and "day.x937" in run_paraph("batches").out
    assert run_paraph("overview", "--json").records[0]["decisions"] == {"ada": {"accept": 0, "reject": 1}}
    assert "1 rejected" in run_paraph("outcomes", tmp_path / "outcomes.csv").out
    assert "copy of" in run_paraph("assign", others[1]["verification"], "--account", "5520").out
    ambiguous = run_paraph("clear", tmp_path / "day.x937", "--account", "5520", "--amount", "1.000")
    assert (ambiguous.status, "could be 1 or 1000" in ambiguous.err) == (2, True)


@on_sqlite
def test_each_scanned_sheet_is_a_document_that_waits_for_its_account(joint, blank_cheque):
    (done,) = joint.batch(scanned_batch(blank_cheque))
    assert (done.result.grounds[0].code, joint.queue.length()) == ("no-account", 1)


@on_sqlite
def test_an_import_resumes_and_loses_or_doubles_nobody(vault, clerk, hand, listed):
    vault.specimens.enrol("C-4", hand(4).specimens())
    rows = [("C-1", hand(1).genuine(0), "5520", "A"), ("C-2", hand(2).genuine(0), "55-20", "B")]
    rows += [("C-3", "gone.txt", "", ""), ("c-2", hand(2).genuine(1), "", ""), ("C-4", hand(5).genuine(0), "5520", "")]
    rows += [("C-6", hand(seed).genuine(0), "", "") for seed in (6, 7)]
    customers = read_customers(listed("writer,file,account,group", *rows))
    with pytest.raises(NotAllowedError):
        next(clerk.import_customers(customers))
    next(vault.import_customers(customers))
    results = list(vault.import_customers(customers))
    assert [done.resumed for done in results] == [True, False, False, False, False]
    assert [len(done.result.specimens) for done in results[:2]] == [1, 2]
    for done, cause in zip(results[2:], ["cannot be read", "already enrolled", "another person's"], strict=True):
        assert cause in str(done.result)
    assert [(one.writer, one.group) for one in vault.accounts.get("5520").mandate.signatories] == [
        ("C-1", "A"),
        ("C-2", "B"),
    ]
    assert {one.number: one.has_few_specimens for one in vault.writers.search()} == {
        "C-1": True,
        "C-2": True,
        "C-4": False,
    }


@on_sqlite
def test_accepted_signatures_make_up_an_imported_writers_specimens(vault, hand, signed, listed):
    list(vault.import_customers(read_customers(listed("writer,file,account", ("C-1", hand(1).genuine(0), "7")))))
    for file in (*signed(1)[:2], hand(1).genuine(0)):
        document = vault.documents.clear("7", file, attended=False)
        if document.outcome == "review":
            vault.documents.decide(document.id, "accept")
    candidates = vault.specimens.candidates()
    assert [one.file for one in candidates] == [signed(1)[1].name, signed(1)[0].name]
    kept = vault.specimens.keep([one.id for one in candidates])
    assert [enrolment.writer.has_few_specimens for enrolment in kept.values()] == [True, False]
    assert vault.specimens.candidates() == []
