import json
import math
import zipfile
from datetime import date
from decimal import Decimal

import pytest

from paraph.errors import ParaphError
from paraph.synthetic.cheques import SyntheticCheque
from paraph.vault import (
    AuditFilter,
    Cropped,
    Limits,
    MandateChange,
    NotAllowedError,
    Signatory,
    SignatureFile,
    TamperedError,
    VaultError,
)
from paraph.vault.documents import scoring

PASSWORD = "correct horse"
pytestmark = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def codes(document):
    return [reason.code for reason in document.grounds]


def test_either_holder_signs_alone_up_to_the_limit_and_both_above_it(joint, signed):
    (a, b, *_), (c, d, *_) = signed(1), signed(2)
    small, alone, both = (
        joint.documents.clear("55-20", files, amount=amount, reference=str(serial))
        for serial, (files, amount) in enumerate([(c, "£5,000"), (a, 9000), ([b, d], "9 000,00")], 1)
    )
    assert (small.outcome, small.rule, small.signatures[0].writer) == ("accept", "any 1 up to 5000.00", "C-2")
    assert (alone.outcome, alone.reasons) == ("reject", ("It needs any two signatories, and has one signature.",))
    assert (both.outcome, both.rule, both.mandate) == ("accept", "any 2", 1)
    assert [(one.page, one.writer) for one in both.signatures] == [(1, "C-1"), (2, "C-2")]
    assert joint.documents.history("5520") == [both, alone, small]
    assert joint.audit.verify().ok


def test_signatures_on_a_cheque_are_found_and_told_apart(vault, hand, signed):
    for seed in (1, 2):
        vault.specimens.enrol(f"C-{seed}", hand(seed, "scan").specimens(), accounts=["5520"])
    cheque = SyntheticCheque("5520", "7", Decimal(9000), [signed(seed, "scan")[0].decode() for seed in (1, 2)])
    unruled = vault.documents.clear("5520", hand.file(cheque.scan()), amount=9000, reference="7")
    assert (unruled.outcome, codes(unruled)[0]) == ("review", "no-rule")
    vault.accounts.change(MandateChange("5520", rules=["all"]))
    document = vault.documents.check_again(unruled.id)
    assert document.outcome == "accept"
    assert [(one.writer, one.box.x > 1200) for one in document.signatures] == [("C-2", False), ("C-1", True)]
    assert vault.documents.view(document.id).pages[0].grey.shape == cheque.scan().grey.shape
    assert vault.verifications.evidence(document.signatures[0].verification).explanation.strokes


def test_a_strangers_signature_beside_a_holders_holds_the_document_back(joint, signed, hand):
    document = joint.documents.clear("5520", [signed(1)[0], hand(3).genuine(0)], amount=10)
    assert (document.outcome, codes(document)) == ("review", ["signature-unknown", "rule-met"])
    assert [one.writer for one in document.signatures] == ["C-1", None]
    assert [item.record for item in joint.queue.items()] == [document]


def test_one_person_who_is_enrolled_twice_is_not_two_signatories(joint, signed, hand):
    joint.specimens.enrol("C-3", [hand(1).genuine(20 + number) for number in range(5)])
    joint.accounts.change(MandateChange("5520", ["C-1", "C-3"], ["any 2"]))
    assert joint.documents.clear("5520", signed(1)[:2], amount=10).outcome == "review"


def test_a_signatory_does_not_count_after_their_last_day(joint, signed, wait):
    joint.accounts.change(MandateChange("5520", [Signatory("C-1", end=date.today()), "C-2"]))
    assert joint.documents.clear("5520", signed(1)[0], amount=10).outcome == "accept"
    wait(days=1)
    late = joint.documents.clear("5520", signed(1)[1], amount=10)
    assert (late.outcome, codes(late)[0], late.mandate) == ("reject", "not-current", 2)


def test_more_signatories_ask_for_more_evidence(joint, signed, verifier, monkeypatch):
    """With a threshold that leaves the signature a likelihood ratio of 1.5 in hand."""
    scale = verifier.model("trace").calibration.scale(5)
    score = joint.verifications.verify("C-1", signed(1)[0], reference="1", purpose="Account 5520").verdict.score
    monkeypatch.setitem(scale.accept_above, "standard", score - math.log(1.5) / scale.slope)
    document = joint.documents.clear("5520", signed(1)[0], amount=10, reference="1")
    assert [reason.values for reason in document.grounds if reason.code == "many-signatories"] == [{"count": 2}]


def test_a_cheque_is_not_accepted_twice(joint, signed):
    first, again, forged_serial = (
        joint.documents.clear("5520", signed(1)[number], amount=10, reference=serial)
        for number, serial in [(0, "000317"), (1, "317"), (0, "318")]
    )
    assert (first.outcome, again.outcome, forged_serial.outcome) == ("accept", "review", "review")
    assert again.grounds[0].values == {"verification": first.id, "outcome": "accept"}
    assert codes(forged_serial)[:2] == ["signature-in-doubt", "copy-of-query"]


def test_a_cheque_that_lacked_a_signature_may_come_back_with_it(joint, signed):
    outcomes = [
        joint.documents.clear("5520", files, amount=9000, reference="7").outcome
        for files in ([signed(1)[0]], [signed(1)[0], signed(2)[0]])
    ]
    assert outcomes == ["reject", "accept"]
    back, first = joint.documents.history("5520")
    assert (back.replaces, first.replaced_by) == (first.id, back.id)


def test_what_cannot_be_judged_waits_and_a_clerk_can_mend_it(joint, clerk, signed, blank_cheque):
    unknown, unsigned, unreadable = (
        joint.documents.clear(account, file, amount=10)
        for account, file in [("55*0", signed(1)[0]), ("5520", blank_cheque), ("5520", SignatureFile("a", b"\0\1" * 9))]
    )
    assert [codes(item.record) for item in clerk.queue.items()] == [["account-unread"], ["unsigned"], ["unreadable"]]
    with pytest.raises(VaultError, match="takes a note"):
        clerk.documents.decide(unsigned.id, "accept")
    with pytest.raises(NotAllowedError, match="amount"):
        clerk.documents.check_again(unknown.id, amount=1)
    mended = [
        clerk.documents.check_again(unknown.id, account="5520"),
        clerk.documents.check_again(unsigned.id, crops=[Cropped(signed(1)[1])]),
        clerk.documents.check_again(unreadable.id, files=[signed(2)[0]]),
    ]
    assert ([one.outcome for one in mended], clerk.queue.length()) == (["accept"] * 3, 0)
    with pytest.raises(VaultError, match=f"decide on {mended[0].id}"):
        clerk.documents.decide(unknown.id, "reject")
    assert joint.audit.verify().ok


def test_large_amounts_take_a_stricter_policy_and_a_second_person(joint, clerk, signed):
    joint.settings.set_limits(Limits(strict_above=100, second_person_above=1000))
    documents = [
        clerk.documents.clear("5520", signed(1)[n], amount=amount) for n, amount in enumerate([100, 101, 1001])
    ]
    assert [one.policy for one in documents] == ["standard", "strict", "strict"]
    assert (documents[2].outcome, codes(documents[2])[0]) == ("review", "second-person")
    with pytest.raises(NotAllowedError, match="someone other"):
        clerk.queue.decide(documents[2].id, "accept")
    with pytest.raises(NotAllowedError, match="mandate"):
        clerk.documents.check_again(documents[2].id, writer="C-1")
    assert joint.queue.decide(documents[2].id, "accept").outcome == "accept"
    unknown = clerk.documents.clear("9", signed(2)[0], amount=1001)
    assert "second-person" in codes(clerk.documents.check_again(unknown.id, writer="C-2"))


def test_a_decision_on_a_document_holds_for_its_doubtful_signature(joint, hand):
    document = joint.documents.clear("5520", hand(1).genuine(0), amount=10)
    check = document.signatures[0].verification
    assert (joint.verifications.queue(), joint.queue.length()) == ([], 1)
    with pytest.raises(VaultError, match="decide on that"):
        joint.queue.decide(check, "accept")
    joint.queue.decide(document.id, "reject")
    assert (joint.verifications.get(check).outcome, joint.queue.length()) == ("reject", 0)


def test_pages_go_after_their_period_unless_they_wait(joint, signed, wait):
    joint.settings.set_page_days(30)
    done, waiting = (joint.documents.clear(account, signed(1)[0], amount=1) for account in ("5520", "1"))
    for days, kept in ((29, [True, True]), (2, [False, True])):
        wait(days=days)
        joint.sign_in("ada", PASSWORD)
        assert [bool(joint.documents.view(one.id).pages) for one in (done, waiting)] == kept
    assert joint.audit.verify().ok


def test_the_trail_is_searched_by_account_and_by_reference(joint, signed):
    joint.documents.clear("5520", signed(1)[0], amount=1, reference="000317")
    joint.documents.clear("9", signed(1)[1], amount=1, reference="318")
    by_account, by_reference = (
        joint.audit.entries(f) for f in (AuditFilter(account="55-20"), AuditFilter(reference="317"))
    )
    assert [(entry.action, entry.account) for entry in by_account] == [("clear", "5520"), ("set-mandate", "5520")]
    assert [entry.action for entry in by_reference] == ["clear", "verify"]


@pytest.mark.parametrize("table", ["accounts", "documents", "pages"])
def test_a_deleted_row_shows_in_the_audit(joint, signed, sql, table):
    joint.documents.clear("5520", signed(1)[0], amount=1, reference="7")
    sql(f"DELETE FROM {table}")
    assert "missing" in joint.audit.verify().problems[0]
    assert joint.documents.clear("5520", signed(1)[0], amount=1, reference="7").outcome == "review"


def test_an_older_mandate_cannot_be_put_back(joint, signed, sql):
    (old,) = sql("SELECT entry, sealed FROM accounts")
    joint.accounts.change(MandateChange("5520", rules=["all"]))
    sql("UPDATE accounts SET entry = :entry, sealed = :sealed", **old._asdict())
    with pytest.raises(TamperedError):
        joint.documents.clear("5520", signed(1)[0], amount=1)


def test_a_change_of_mandate_while_a_document_is_scored_counts(joint, clerk, signed, monkeypatch):
    score = scoring.judge_signings

    def meanwhile(*arguments):
        monkeypatch.setattr(scoring, "judge_signings", score)
        scored = score(*arguments)
        joint.accounts.change(MandateChange("5520", rules=["all"]))
        return scored

    monkeypatch.setattr(scoring, "judge_signings", meanwhile)
    assert clerk.documents.clear("5520", signed(1)[0], amount=1).outcome == "reject"


def test_every_version_is_kept_and_a_bad_change_changes_nothing(joint, clerk):
    for vault, changes in [
        (clerk, [MandateChange("5520", rules=["all"])]),
        (joint, [MandateChange("7", ["C-1"]), MandateChange("5520", rules=["any 3"])]),
        (joint, [MandateChange("5520", ["C-1", "C-9"])]),
    ]:
        with pytest.raises(ParaphError):
            vault.accounts.change_all(changes)
    with pytest.raises(ParaphError, match=r"any 2.*cannot be met"):
        joint.writers.edit("C-2", accounts=[])
    account = joint.accounts.change(MandateChange("55 20", ["c-1"], []))
    assert [len(version.mandate.signatories) for version in account.versions] == [2, 1]
    assert [joint.writers.get(number).accounts for number in ("C-1", "C-2")] == [("5520",), ()]
    assert joint.accounts.search() == joint.accounts.search("55") == [account]


def test_a_clerk_cannot_enrol_someone_into_an_account_with_rules(joint, clerk, hand):
    enrolment = clerk.specimens.enrol("C-3", hand(3).specimens(), accounts=["5520", "77"])
    assert enrolment.writer.accounts == ("77",) and "only a supervisor" in enrolment.check.warnings[-1]
    assert clerk.documents.clear("5520", hand(3).genuine(9), amount=1).outcome == "reject"


def test_erasure_and_export_cover_accounts_and_documents(joint, signed, tmp_path):
    joint.writers.edit("C-1", accounts=["5520", "88"])
    joint.accounts.change(MandateChange("5520", rules=["any 1 up to 5000", "all"]))
    own, shared, others = (
        joint.documents.clear(account, file, amount=1, reference="7")
        for account, file in [("88", signed(1)[0]), ("5520", signed(1)[1]), ("55-20", signed(2)[0])]
    )
    joint.writers.export("C-1", tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        new = {name: archive.read(name) for name in archive.namelist() if name.startswith(("accounts", "documents"))}
    assert new[f"documents/{shared.id}-1.txt"] == signed(1)[1].data and b"C-2" not in b"".join(new.values())
    assert {json.loads(data)["account"] for name, data in new.items() if "accounts" in name} == {"88", "5520"}

    joint.writers.erase("C-1")
    views = [joint.documents.view(one.id) for one in (own, shared, others)]
    assert [(view.document.particulars.account, len(view.files)) for view in views] == [
        ("", 0),
        ("5520", 0),
        ("55-20", 1),
    ]
    assert "C-1" not in repr([views, joint.accounts.search(), joint.audit.entries()])
    assert [account.number for account in joint.accounts.search()] == ["5520"]
    assert joint.documents.clear("5520", signed(2)[1], amount=9000).outcome == "reject"
    assert joint.audit.verify().ok


@pytest.mark.parametrize(
    ("table", "loss"), [("accounts", "The account of"), ("documents", "Document"), ("pages", "The pages of")]
)
def test_a_damaged_row_costs_only_itself(joint, signed, sql, table, loss):
    joint.documents.clear("5520", signed(1)[0], amount=1)
    sql(f"UPDATE {table} SET sealed = :damaged", damaged=b"\0" * 40)
    joint.rotate_key()
    assert [sentence.startswith(loss) for sentence in joint.losses] == [True]
    assert joint.audit.verify().ok
