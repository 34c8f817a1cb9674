"""The stored indexes spare a command from opening every writer, and never change its answer."""

import random
from dataclasses import replace

import pytest

from paraph.vault import Action, Vault, Writer, read_customers
from paraph.vault.storage import schema
from paraph.vault.storage.rows import all_rows, open_row
from paraph.vault.writers import indexes
from paraph.vault.writers.search import SearchIndex
from paraph.vault.writers.stored import StoredWriter, require_writer, save_writer

PASSWORD = "correct horse"

on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(indexes, "PAGE", 2)
    monkeypatch.setattr(indexes, "SAVE_AFTER", 3)


@pytest.fixture
def cold(location):
    """Run one command in a session of its own, and count the writers that the indexes read for it."""

    def run(command):
        read, real = [], indexes.WriterIndex.read_again
        with pytest.MonkeyPatch.context() as patch, Vault(location) as fresh:
            patch.setattr(indexes.WriterIndex, "read_again", lambda *own: read.extend(own[2]) or real(*own))
            fresh.sign_in("ada", PASSWORD)
            return command(fresh), len(read)

    return run


def named(vault, number, name):
    """A writer without specimens, who is quick to make."""
    with vault._session.writing() as tx:
        stored = StoredWriter(tx.new_id(), Writer(number, name, (), tx.now))
        save_writer(tx, stored, tx.record(Action.ENROL, stored.id))


def search(text):
    return lambda vault: {writer.number for writer in vault.writers.search(text, 100)}


def stored_bytes(vault):
    with vault._session.reading() as tx:
        return b"".join(open_row(schema.indexes, tx.key, row) for row in all_rows(tx.connection, schema.indexes))


def test_searches_at_two_desks_follow_any_changes(vault, colleague, cold):
    rng, names, desks = random.Random(0), {}, [vault, colleague("bo", "supervisor")]
    for step in range(40):
        desk, name, dice = rng.choice(desks), rng.choice(["ann", "anton", "bea"]), rng.random()
        if dice < 0.6 or not names:
            named(desk, number := f"C-{step}", name)
        else:
            desk.writers.edit(number := rng.choice(sorted(names)), name=name)
        names[number] = name
        if dice > 0.9:
            desk.writers.erase(number)
            del names[number]
        expected = {number for number, name in names.items() if name.startswith("an")}
        assert search("an")(rng.choice(desks)) == expected
        if step % 5 == 4:
            found, read = cold(search("an"))
            assert (found, read < 6) == (expected, True)


@on_sqlite
def test_new_writers_leave_the_other_pages_as_they_are(vault, sql):
    for number in range(20):
        named(vault, f"C-{number}", "ann")
    vault.writers.prepare_search()
    before = set(sql("SELECT page, sealed FROM indexes"))
    for number in range(20, 23):
        named(vault, f"C-{number}", "ann")
    vault.writers.prepare_search()
    written = set(sql("SELECT page, sealed FROM indexes")) - before
    assert (len(before), len(written)) == (11, 3)  # two new pages, and the head


@on_sqlite
@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM indexes",
        "DELETE FROM indexes WHERE page = 0",
        "UPDATE indexes SET sealed = 'text' WHERE page = 0",
        "UPDATE indexes SET sealed = x'00' WHERE page = -1",
        "UPDATE indexes SET page = 'first' WHERE page = 0",
        "UPDATE indexes SET version = :version, sealed = :sealed WHERE page = 0",
    ],
)
def test_damage_costs_one_rebuild(vault, cold, sql, damage):
    for number in range(6):
        named(vault, f"C-{number}", "ann")
    vault.writers.prepare_search()
    [older] = sql("SELECT version, sealed FROM indexes WHERE page = 0")
    for number in range(3):
        vault.writers.edit(f"C-{number}", name="bea")
    vault.writers.prepare_search()
    sql(damage, **older._asdict())
    assert [cold(search("bea")) for _ in range(2)] == [({"C-0", "C-1", "C-2"}, read) for read in (6, 0)]


@on_sqlite
def test_an_index_of_a_trail_that_was_rolled_back_is_not_trusted(vault):
    named(vault, "C-1", "ann")
    index = vault._session.index(SearchIndex)
    with pytest.raises(KeyboardInterrupt), vault._session.writing() as tx:
        stored = require_writer(tx, "C-1")
        stored.writer = replace(stored.writer, name="bea")
        save_writer(tx, stored, tx.record(Action.EDIT_WRITER, stored.id))
        index._refresh(tx, "")
        raise KeyboardInterrupt
    named(vault, "C-2", "ann")
    assert search("ann")(vault) == {"C-1", "C-2"}


def test_an_import_leaves_both_indexes_ready_and_erasure_leaves_nothing_in_them(vault, hand, cold, sql, tmp_path):
    rows = ["writer,name,file"]
    for seed, name in enumerate(["Quillfeather", "Aalto", "Endo", "Okafor"], 1):
        (tmp_path / name).write_bytes(hand(seed).genuine(0).data)
        rows.append(f"C-{seed},{name},{name}")
    (tmp_path / "list.csv").write_text("\n".join(rows))
    list(vault.import_customers(read_customers(tmp_path / "list.csv")))

    def identify(vault):
        return {candidate.writer.number for candidate in vault.identify(hand(1).genuine(5))}

    assert (cold(search("quill")), cold(identify)) == (({"C-1"}, 0), ({"C-1", "C-2", "C-3", "C-4"}, 0))
    with vault._session.reading() as tx:
        stored = require_writer(tx, "C-1")
        row = tx.connection.execute(schema.summaries.select().filter_by(writer=stored.id)).one()
    traces = b"quillfeather", open_row(schema.summaries, stored.key, row)
    assert all(trace in stored_bytes(vault) for trace in traces)
    sql("INSERT INTO indexes SELECT 'misnamed', page, version, sealed FROM indexes WHERE name = 'words'")

    vault.writers.erase("C-1")

    assert not any(trace in stored_bytes(vault) for trace in traces)
    assert (cold(search("quill")), cold(identify)) == ((set(), 0), ({"C-2", "C-3", "C-4"}, 0))
    vault.rotate_key()
    assert (sql("SELECT * FROM indexes"), cold(search("endo"))[0], len(identify(vault))) == ([], {"C-3"}, 3)


@on_sqlite
def test_catching_up_does_not_read_through_the_verdicts_since(vault):
    def steps():
        counted = []
        with vault._session.reading() as tx:
            tx.connection.connection.set_progress_handler(lambda: counted.append(1), 1)
            indexes.changed_since(tx, 0, (Action.ENROL, Action.EDIT_WRITER, Action.ERASE))
            tx.connection.connection.set_progress_handler(None, 1)
        return len(counted)

    before = steps()
    with vault._session.writing() as tx:
        for _ in range(300):
            tx.record(Action.VERIFY)
    assert steps() < before + 100
