"""Tokens, idempotency keys and the list of changes, below the service."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.vault import (
    Action,
    AuditFilter,
    ConflictError,
    ErasedError,
    LockedError,
    NotAllowedError,
    Operator,
    Repeat,
    SignatureFile,
    SignInError,
    TamperedError,
    TokenError,
    Vault,
    VaultError,
)

PASSWORD = "correct horse"
UNREADABLE = SignatureFile("cheque.png", b"no image")

on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


def clear(vault, key, account="5520"):
    return vault.once(key, Action.CLEAR, account, lambda: vault.documents.clear(account, UNREADABLE))


def count(vault, action):
    return len(vault.audit.entries(AuditFilter([action])))


@on_sqlite
def test_a_caller_works_under_its_own_name_until_it_is_revoked(vault, clerk):
    token = vault.callers.issue("cards")
    cards = clerk.for_caller(token)
    assert vault.callers.all() == [cards.operator] == [Operator("cards", "payments")]
    assert cards.documents.clear("5520", UNREADABLE).operator == vault.audit.entries()[0].operator == "cards"
    for refused in (lambda: clerk.callers.issue("x"), lambda: vault.for_caller(token).callers.revoke("cards")):
        with pytest.raises(NotAllowedError):
            refused()

    vault.callers.revoke("CARDS")
    for refused in (cards.writers.count, lambda: vault.for_caller(token), lambda: vault.for_caller("")):
        with pytest.raises(TokenError):
            refused()
    assert (count(vault, Action.ISSUE_TOKEN), count(vault, Action.REVOKE_TOKEN), vault.callers.all()) == (1, 1, [])

    renewed = clerk.for_caller(vault.callers.issue("cards"))
    vault.operators.remove("bo")
    with pytest.raises(LockedError, match="withdrawn"):
        renewed.writers.count()


@on_sqlite
def test_a_caller_never_becomes_a_person_and_has_no_grant_of_the_key(vault, location, sql):
    grants, token = sql("SELECT * FROM credentials"), vault.callers.issue("cards", "onboarding")
    for refused in (
        lambda: vault.operators.add("Cards", PASSWORD),
        lambda: vault.operators.set_role("cards", "supervisor"),
        lambda: vault.operators.reset_password("cards", PASSWORD),
        lambda: vault.operators.add("bo", PASSWORD, "payments"),
        lambda: vault.recover(vault.recovery_key, "cards", PASSWORD),
        lambda: vault.callers.issue("ada"),
        lambda: vault.callers.issue("boss", "supervisor"),
        lambda: vault.callers.revoke("ada"),
    ):
        with pytest.raises(VaultError):
            refused()
    with Vault(location) as locked:
        with pytest.raises(SignInError):
            locked.sign_in("cards", token)
        with pytest.raises(LockedError):
            locked.for_caller(token)
    assert (sql("SELECT * FROM credentials"), vault.operators.all()) == (grants, [Operator("ada", "supervisor")])


def test_tokens_and_keys_outlive_a_new_key_and_a_restore(vault, tmp_path):
    token = vault.callers.issue("cards")
    cards = vault.for_caller(token)
    first = clear(cards, "k")
    vault.rotate_key()
    assert clear(cards, "k") == Repeat(first.id)
    vault.backup(tmp_path / "backup")
    with Vault.restore(tmp_path / "backup", tmp_path / "restored.db", "ada", PASSWORD) as restored:
        assert clear(restored.for_caller(token), "k") == Repeat(first.id)
        assert (restored.audit.verify().ok, restored.losses, vault.losses) == (True, (), ())


@on_sqlite
def test_a_key_belongs_to_one_request_of_one_caller(vault, sql):
    cards, loans = (vault.for_caller(vault.callers.issue(name)) for name in ("cards", "loans"))
    first = clear(cards, "k")
    assert clear(loans, "k").id > first.id
    with pytest.raises(ConflictError):
        clear(cards, "k", "another account")
    vault.callers.revoke("cards")
    cards = vault.for_caller(vault.callers.issue("cards"))
    assert clear(cards, "k") == Repeat(first.id)

    sql("UPDATE requests SET sealed = x'00'")
    with pytest.raises(TamperedError):
        clear(cards, "k")
    assert "idempotency key" in vault.audit.verify().problems[0]
    assert count(vault, Action.CLEAR) == 2


@pytest.mark.parametrize("action", [Action.CLEAR, Action.ENROL])
def test_twins_at_two_services_are_recorded_once(vault, clerk, hand, action):
    token, both_found_nothing = vault.callers.issue("cards"), threading.Barrier(2, timeout=60)

    def send(service):
        def do():
            both_found_nothing.wait()
            if action is Action.CLEAR:
                return cards.documents.clear("5520", UNREADABLE)
            return cards.specimens.enrol("C-1", hand(1).specimens(3))

        cards = service.for_caller(token)
        return cards.once("k", action, "the same", do)

    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(send, (vault, clerk)))
    [entry] = vault.audit.entries(AuditFilter([action]))
    assert results.count(Repeat(entry.number)) == 1


@on_sqlite
def test_a_key_is_used_exactly_if_its_record_is_on_disk(enrolled, hand, sql):
    def verify():
        return enrolled.verifications.verify("C-1", hand(1).genuine(5))

    def crash_after(do):
        do()
        raise KeyboardInterrupt

    sql("DELETE FROM templates")
    with pytest.raises(KeyboardInterrupt):
        enrolled.once("k", Action.VERIFY, "", lambda: crash_after(lambda: enrolled.verifications.prepare("C-1")))
    assert (len(sql("SELECT * FROM templates")), sql("SELECT * FROM requests")) == (1, [])
    sql("DELETE FROM templates")
    with pytest.raises(KeyboardInterrupt):
        enrolled.once("k", Action.VERIFY, "", lambda: crash_after(verify))
    [record] = enrolled.verifications.history("C-1")
    assert enrolled.once("k", Action.VERIFY, "", verify) == Repeat(record.id)


def test_erasure_empties_a_writers_requests_and_takes_what_waits_for_their_account(vault, hand, sql):
    def enrol():
        return vault.specimens.enrol("C-1", hand(1).specimens(3), accounts=["55-20"])

    vault.once("enrol", Action.ENROL, "", enrol)
    clear(vault, "theirs")
    other = clear(vault, "other", "7001")
    for key, note in {"theirs": '{"account": "5520"}', "other": '{"account": "7001"}', "plain": "5520"}.items():
        vault.inbox.put(key, b"strokes", note)

    vault.writers.erase("C-1")

    for late in (lambda: vault.once("enrol", Action.ENROL, "", enrol), lambda: clear(vault, "theirs")):
        with pytest.raises(ErasedError):
            late()
    assert sql("SELECT length(sealed) FROM requests ORDER BY entry") == [(28,), (28,), (60,)]  # 28 is just the seal
    assert (clear(vault, "other", "7001"), vault.changes().records) == (Repeat(other.id), (other,))
    assert [item.key for item in vault.inbox.items()] == ["other", "plain"]


def test_changes_come_in_pages_and_again_when_they_are_decided(vault, hand, monkeypatch):
    def read_on(cursor):
        pages = [vault.changes(cursor, 2)]
        while pages[-1].more:
            pages.append(vault.changes(pages[-1].cursor, 2))
        return [[record.id for record in page.records] for page in pages], pages[-1].cursor

    monkeypatch.setattr("paraph.vault.operations.changes.IDS_PER_QUERY", 3)
    vault.specimens.enrol("C-1", hand(1).specimens(3), accounts=["5520"])
    signed = vault.documents.clear("5520", hand(1).genuine(5)).id
    alone = vault.verifications.verify("C-1", hand(1).genuine(6)).verification.id
    first, second, third = (vault.documents.clear("5520", UNREADABLE).id for _ in range(3))
    pages, cursor = read_on("")
    assert pages == [[signed, alone], [first, second], [third]]
    assert read_on(cursor) == ([[]], cursor)

    vault.documents.view(third)
    vault.documents.decide(second, "reject")
    again = vault.documents.check_again(first, account="7001").id
    assert read_on(cursor)[0] == [[second, again], [first]]
    assert vault.changes(cursor).records[0].outcome == "reject"


@on_sqlite
def test_a_cursor_misses_nothing_that_follows_a_restore(vault, tmp_path):
    clear(vault, "kept")
    vault.backup(tmp_path / "backup")
    for key in "abcd":
        clear(vault, key)
    cursor = vault.changes().cursor
    with Vault.restore(tmp_path / "backup", tmp_path / "restored.db", "ada", PASSWORD) as restored:
        new = clear(restored, "new")
        assert restored.changes(cursor).records == (new,)
        for foreign in (restored.changes().cursor, f"{cursor}0", "17"):
            with pytest.raises(VaultError, match="no such cursor"):
                vault.changes(foreign)
