import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.vault import (
    Action,
    AuditFilter,
    LockedError,
    NotAllowedError,
    OpenVault,
    Operator,
    SignInError,
    TamperedError,
    Vault,
    VaultError,
)
from paraph.vault.writers.search import SearchIndex

PASSWORD = "correct horse"


def refusal(vault, name, password):
    with pytest.raises(SignInError) as refused:
        vault.sign_in(name, password)
    return str(refused.value)


def test_a_wrong_password_opens_nothing_and_tells_nothing(real_passwords, vault):
    vault.lock()
    assert refusal(vault, "ada", "incorrect horse") == refusal(vault, "nobody", PASSWORD)
    for read in (vault.writers.search, vault.audit.entries, vault.inbox.items, vault.operators.all):
        with pytest.raises(LockedError):
            read()
    assert vault.sign_in(" ADA", PASSWORD) == Operator("ada", "supervisor")


def test_guessing_is_throttled_even_in_parallel_and_goes_on_record(vault, wait):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda guess: refusal(vault, "ada", f"guess {guess}"), range(8)))
    assert sum("wrong" in answer for answer in answers) == 3
    assert "try again" in refusal(vault, "ada", PASSWORD)
    wait(seconds=16)
    assert "wrong" in refusal(vault, "ada", "one more guess")
    wait(seconds=16)
    assert "try again" in refusal(vault, "ada", PASSWORD)
    wait(seconds=16)
    vault.sign_in("ada", PASSWORD)
    assert [entry.operator for entry in vault.audit.entries(AuditFilter([Action.FAILED_SIGN_IN]))] == ["ada"] * 4


def test_a_clerk_cannot_do_a_supervisors_work(enrolled, clerk, hand, sure, location, other_model, tmp_path):
    accepted, rejected = (clerk.verifications.verify("C-1", sure(o)[0]).verification.id for o in ("accept", "reject"))
    entries = enrolled.audit.verify().entries
    for deed in [
        lambda: clerk.operators.add("cy", PASSWORD),
        lambda: clerk.operators.remove("ada"),
        lambda: clerk.operators.set_role("bo", "supervisor"),
        lambda: clerk.operators.reset_password("ada", PASSWORD),
        lambda: clerk.settings.set_policy("lenient"),
        lambda: clerk.settings.set_engine(other_model),
        lambda: clerk.specimens.add("C-1", [hand(1).genuine(20)]),
        lambda: clerk.specimens.add_verified(accepted),
        lambda: clerk.specimens.retire("C-1", clerk.writers.get("C-1").specimens[0].id),
        lambda: clerk.verifications.decide(rejected, "accept", "they looked honest"),
        lambda: clerk.verifications.override(rejected, "accept", "they looked honest"),
        lambda: clerk.verifications.verify("C-1", hand(1).genuine(20), policy="lenient"),
        lambda: clerk.writers.edit("C-1", accounts=["mine"]),
        lambda: clerk.writers.export("C-1", tmp_path / "out"),
        lambda: clerk.writers.erase("C-1"),
        lambda: clerk.audit.export(tmp_path / "out"),
        lambda: clerk.backup(tmp_path / "out"),
        clerk.rotate_key,
    ]:
        with pytest.raises(NotAllowedError):
            deed()
    clerk.settings.trial_engine = other_model
    with pytest.raises(NotAllowedError):
        clerk.verifications.verify("C-1", hand(1).genuine(20))
    assert enrolled.audit.verify().entries == entries
    assert not (tmp_path / "out").exists()


def test_demotion_reset_and_removal_reach_those_already_signed_in(vault, colleague):
    bo = colleague("bo", "supervisor")
    vault.operators.set_role("bo", "clerk")
    with pytest.raises(NotAllowedError):
        bo.settings.set_policy("lenient")
    vault.operators.reset_password("bo", "a new password")
    with pytest.raises(LockedError):
        bo.writers.count()
    refusal(bo, "bo", PASSWORD)
    bo.sign_in("bo", "a new password")
    vault.operators.remove("bo")
    with pytest.raises(LockedError):
        bo.writers.count()
    refusal(bo, "bo", "a new password")


def test_an_operator_changes_their_own_password(clerk):
    with pytest.raises(SignInError):
        clerk.operators.change_password("not the old one", "café au lait")
    clerk.operators.change_password(PASSWORD, "caf\u00e9 au lait")
    assert clerk.writers.count() == 0
    assert clerk.sign_in("bo", "cafe\u0301 au lait").role == "clerk"


def test_a_vault_keeps_a_supervisor_distinct_names_and_long_passwords(vault):
    for deed, complaint in [
        (lambda: vault.operators.remove("ada"), "needs a supervisor"),
        (lambda: vault.operators.set_role("ada", "clerk"), "needs a supervisor"),
        (lambda: vault.operators.add("Ada", PASSWORD), "already"),
        (lambda: vault.operators.add("bo", "short"), "at least 8"),
        (lambda: vault.operators.add(" ", PASSWORD), "empty"),
    ]:
        with pytest.raises(VaultError, match=complaint):
            deed()
    assert vault.operators.all() == [Operator("ada", "supervisor")]


def test_the_recovery_key_replaces_a_lost_password(vault):
    vault.lock()
    with pytest.raises(SignInError):
        vault.recover("AAAA-AAAA", "ada", "a new password")
    vault.recover(vault.recovery_key.lower().replace("-", " "), "ada", "a new password")
    assert vault.operators.all() == [Operator("ada", "supervisor")]
    refusal(vault, "ada", PASSWORD)


def test_an_older_role_cannot_be_put_back(vault, colleague, sql):
    bo = colleague("bo", "supervisor")
    [(older,)] = sql("SELECT sealed FROM state")
    vault.operators.set_role("bo", "clerk")
    sql("UPDATE state SET sealed = :older", older=older)
    with pytest.raises(TamperedError):
        bo.settings.set_policy("lenient")


def test_a_clerks_credentials_in_a_supervisors_row_open_nothing(clerk, sql):
    [_, (ada, _), (_, identity)] = sql("SELECT operator, identity FROM credentials ORDER BY operator")
    sql("UPDATE credentials SET identity = :identity WHERE operator = :ada", identity=identity, ada=ada)
    refusal(clerk, "ada", PASSWORD)


def test_after_rotation_old_keys_open_nothing_and_everyone_else_works_on(enrolled, clerk, sure, sql, location):
    enrolled.inbox.put("tablet", b"strokes")
    clerk.verifications.verify("C-1", sure("accept")[0])
    tables = ("state", "audit", "writers", "inbox", "signatures", "verifications", "sketches", "summaries")
    sealed = lambda: {bytes(row.sealed) for table in tables for row in sql(f"SELECT sealed FROM {table}")}  # noqa: E731
    before, old_keys = sealed(), dict(clerk._session._keys)

    recovery_key = enrolled.rotate_key()

    assert not before & sealed()
    assert "copy" in clerk.verifications.verify("C-1", sure("accept")[0]).verdict.reasons[0]
    assert [item.data for item in clerk.inbox.items()] == [b"strokes"]
    assert clerk.audit.verify().ok
    clerk._session._keys = {2: old_keys[1]}
    with pytest.raises(TamperedError):
        clerk.writers.count()
    with Vault(location) as fresh:
        with pytest.raises(SignInError):
            fresh.recover(enrolled.recovery_key, "cy", PASSWORD)
        fresh.recover(recovery_key, "cy", PASSWORD)


def test_a_cancelled_rotation_changes_nothing(enrolled):
    def cancel(stage, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        enrolled.rotate_key(cancel)
    assert enrolled.audit.verify().ok
    enrolled.recover(enrolled.recovery_key, "cy", PASSWORD)


def test_one_open_vault_serves_many_operators_each_with_their_own_rights(enrolled, clerk, location, sure):
    with OpenVault(location) as opened, Vault(opened) as ada, Vault(opened) as bo:
        ada.sign_in("ada", PASSWORD)
        with pytest.raises(LockedError):
            bo.writers.search("niamh")
        bo.sign_in("bo", PASSWORD)
        with pytest.raises(NotAllowedError):
            bo.settings.set_policy("lenient")
        ada.close()
        assert bo.verifications.verify("C-1", sure("accept")[0]).verification.operator == "bo"


def test_what_was_decrypted_for_searching_goes_when_the_last_operator_locks(enrolled, clerk, location):
    with OpenVault(location) as opened, Vault(opened) as ada, Vault(opened) as bo:
        ada.sign_in("ada", PASSWORD)
        bo.sign_in("bo", PASSWORD)
        assert ada.writers.search("niamh")
        index = weakref.ref(ada._session.index(SearchIndex))
        ada.lock()
        assert bo._session.index(SearchIndex) is index()
        bo.lock()
        assert index() is None
