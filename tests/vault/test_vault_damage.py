import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from paraph.vault import DatabaseError, Vault, VaultError
from paraph.vault.errors import DamagedVaultError

PASSWORD = "correct horse"
PAGE_BYTES = 4096

on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@pytest.fixture
def busy(enrolled, hand, sure):
    """Entry 2 enrols C-1, whose specimens are 3 to 7. Entry 3 verifies their query 8, and entry 4 enrols C-2."""
    enrolled.verifications.verify("C-1", sure("accept")[0], reference="317")
    enrolled.specimens.enrol("C-2", hand(2).specimens(3))
    enrolled.inbox.put("tablet", b"strokes")
    return enrolled


@pytest.fixture
def damage(sql):
    """Change one byte of a row."""

    def flip(table, where="true"):
        [(sealed,)] = sql(f"SELECT sealed FROM {table} WHERE {where}")
        damaged = sealed[:20] + bytes([sealed[20] ^ 1]) + sealed[21:]
        sql(f"UPDATE {table} SET sealed = :damaged WHERE sealed = :sealed", damaged=damaged, sealed=sealed)

    return flip


@pytest.fixture(params=["restore", "rotation"])
def rescue(request, busy, tmp_path):
    """Gives the vault as a restore or a new key leaves it."""

    def run():
        if request.param == "rotation":
            busy.rotate_key()
            return busy
        with pytest.raises(DamagedVaultError):
            busy.backup(tmp_path / "backup")
        restored = Vault.restore(tmp_path / "backup", tmp_path / "restored.db", "ada", PASSWORD)
        request.addfinalizer(restored.close)
        return restored

    return run


def test_a_backup_of_a_damaged_vault_is_written_and_names_the_damage(busy, damage, tmp_path):
    damage("signatures", "id = 4")
    with pytest.raises(DamagedVaultError) as failure:
        busy.backup(tmp_path / "backup")
    assert failure.value.problems == ("C-1: Specimen 4 is missing.",)
    assert "C-1" not in str(failure.value)
    assert (tmp_path / "backup").exists()


@on_sqlite
def test_a_backup_that_does_not_read_back_is_not_kept(busy, hand, tmp_path):
    def spoil(stage, done, total):
        if (stage, done) == ("Reading the copy back", 0):
            [draft] = tmp_path.glob("*.unfinished")
            draft.write_bytes(draft.read_bytes().replace(b"enrol", b"enroL"))

    with pytest.raises(DatabaseError, match="does not read back"):
        busy.backup(tmp_path / "backup", spoil)
    assert [path.name for path in tmp_path.iterdir()] == ["vault"]


def test_a_damaged_specimen_costs_only_itself(damage, rescue, sure, hand, tmp_path):
    damage("signatures", "id = 4")
    vault = rescue()
    assert vault.losses == ("C-1: Specimen 4 is missing.",)
    assert [specimen.id for specimen, _ in vault.specimens.view("C-1")] == [3, 5, 6, 7]
    assert vault.verifications.verify("C-1", sure("accept")[1]).verification.references == (3, 5, 6, 7)
    assert len(vault.verifications.evidence(3).references) == 4
    vault.specimens.add("C-1", [hand(1).genuine(20)])

    report = vault.audit.verify()
    assert report.ok and "records the loss of: specimen 4." in report.losses[0]
    vault.backup(tmp_path / "next backup")
    vault.rotate_key()
    assert vault.losses == ()


@on_sqlite
@pytest.mark.parametrize(
    ("table", "where", "losses", "writers"),
    [
        ("signatures", "id = 8", ["C-1: Query 8 is missing."], 2),
        ("verifications", "true", ["C-1: Verification 3 is missing."], 2),
        ("writers", "id = 2", ["The writer of entry 3 is missing with all their records, but was never erased."], 1),
        ("audit", "number = 3", ["Entries are missing between 2 and 4."], 2),
    ],
)
def test_any_damaged_record_is_listed_and_the_others_are_saved(damage, rescue, hand, table, where, losses, writers):
    damage(table, where)
    vault = rescue()
    assert (list(vault.losses), vault.writers.count()) == (losses, writers)
    assert [item.data for item in vault.inbox.items()] == [b"strokes"]
    assert vault.verifications.verify("C-2", hand(2).genuine(5)).verification.writer == "C-2"
    assert vault.audit.verify().ok and vault.audit.entries()


@on_sqlite
def test_a_damaged_item_in_the_inbox_is_listed(busy, damage, tmp_path):
    damage("inbox")
    assert "inbox" in busy.audit.verify().problems[0]
    with pytest.raises(DamagedVaultError) as failure:
        busy.backup(tmp_path / "backup")
    busy.rotate_key()
    assert busy.losses == failure.value.problems == ("A signature that waited in the inbox is lost.",)
    assert busy.inbox.items() == []


@on_sqlite
@pytest.mark.parametrize("row", ["kind = 'trace'", "kind = 'trace marks'", "kind = 'trace fingerprint' AND page = 3"])
def test_damaged_search_data_is_built_again(busy, damage, rescue, sure, row):
    damage("sketches", f"writer = 2 AND {row}")
    damage("summaries", "writer = 2")
    assert len(busy.audit.verify().problems) == 2
    vault = rescue()
    assert vault.losses == ()
    assert vault.identify(sure("accept")[1])[0].writer.number == "C-1"
    assert vault.verifications.verify("C-1", sure("accept")[0], reference="317").verdict.outcome == "accept"
    assert "copy" in vault.verifications.verify("C-1", sure("accept")[0], reference="318").verdict.reasons[0]
    assert vault.audit.verify().ok


@on_sqlite
def test_a_recorded_loss_hides_no_later_tampering(busy, damage, sql):
    damage("audit", "number = 4")
    busy.rotate_key()
    assert busy.audit.verify().ok
    sql("DELETE FROM audit WHERE number = 3")
    assert busy.audit.verify().problems == ("Entries are missing between 2 and 5.",)


@on_sqlite
def test_a_new_key_does_not_make_an_older_record_current(busy, sql, sure):
    [old] = sql("SELECT entry, sealed FROM writers WHERE id = 2")
    busy.writers.edit("C-1", accounts=[])
    sql("UPDATE writers SET entry = :entry, sealed = :sealed WHERE id = 2", **old._asdict())
    busy.rotate_key()
    assert "not as the trail last left them" in busy.losses[0]
    with pytest.raises(VaultError, match="older than the audit trail"):
        busy.writers.get("C-1")


@on_sqlite
def test_a_damaged_page_costs_only_its_rows(busy, location, tmp_path):
    busy.close()
    with closing(sqlite3.connect(location)) as connection:
        [(sealed,)] = connection.execute("SELECT sealed FROM signatures WHERE id = 4")
    content = bytearray(Path(location).read_bytes())
    page = content.index(sealed[len(sealed) // 2 :][:32]) // PAGE_BYTES * PAGE_BYTES
    content[page] = 0x7F  # its pointer to the specimen's next page
    Path(location).write_bytes(content)

    with Vault(location) as vault:
        vault.sign_in("ada", PASSWORD)
        with pytest.raises(DatabaseError, match="restore that to a new place"):
            vault.rotate_key()
        with pytest.raises(DamagedVaultError):
            vault.backup(tmp_path / "backup")
    for source in (Path(location), tmp_path / "backup"):
        with Vault.restore(source, tmp_path / f"from {source.name}", "ada", PASSWORD) as restored:
            assert restored.losses == ("C-1: Specimen 4 is missing.",)


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_a_row_that_the_server_cannot_read_costs_only_itself(busy, sql, tmp_path):
    sql("CREATE FUNCTION unreadable() RETURNS bytea AS 'BEGIN RAISE data_corrupted; END' LANGUAGE plpgsql")
    sql("ALTER TABLE signatures RENAME TO stored")
    columns = "id, writer, CASE id WHEN 3 THEN unreadable() ELSE sealed END AS sealed"
    sql(f"CREATE VIEW signatures AS SELECT {columns} FROM stored")
    with pytest.raises(DamagedVaultError) as failure:
        busy.backup(tmp_path / "backup")
    assert failure.value.problems == ("C-1: Specimen 3 is missing.",)


@on_sqlite
def test_a_backup_that_was_cut_short_gives_what_it_still_has(busy, tmp_path):
    busy.backup(tmp_path / "backup")
    whole, losses = (tmp_path / "backup").read_bytes(), []
    while not any(losses):  # the last pages hold only search data
        (tmp_path / "short").write_bytes(whole[: -2 * PAGE_BYTES * (len(losses) + 1)])
        with Vault.restore(tmp_path / "short", tmp_path / f"{len(losses)}.db", "ada", PASSWORD) as restored:
            losses.append(restored.losses)
    assert losses[-1] == ("C-2: Specimen 12 is missing.",)


@on_sqlite
def test_whichever_byte_of_a_backup_is_damaged_each_specimen_is_saved_or_listed(busy, tmp_path):
    busy.backup(tmp_path / "backup")
    whole, rng = (tmp_path / "backup").read_bytes(), random.Random(1)
    for trial in range(20):
        content = bytearray(whole)
        content[rng.randrange(0, len(whole), PAGE_BYTES) + rng.randrange(rng.choice([12, PAGE_BYTES]))] ^= 0x55
        (tmp_path / "damaged").write_bytes(content)
        try:
            restored = Vault.restore(tmp_path / "damaged", tmp_path / f"{trial}.db", "ada", PASSWORD)
        except VaultError:  # the byte was one of those that signing in needs
            assert not Vault.exists(tmp_path / f"{trial}.db")
            continue
        with restored:
            saved = sum(len(writer.references("trace")) for writer in restored.writers.search())
            assert saved == 8 or restored.losses
            assert restored.audit.verify().ok


@on_sqlite
def test_the_commands_list_the_damage_and_exit_with_2(busy, damage, location, run_paraph, monkeypatch, tmp_path):
    for name, value in {"VAULT": location, "OPERATOR": "ada", "PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(f"PARAPH_{name}", value)
    damage("signatures", "id = 4")
    backup = run_paraph("backup", tmp_path / "backup")
    restore = run_paraph("restore", tmp_path / "backup", "--vault", tmp_path / "new.db")
    rotation = run_paraph("operators", "rotate-key")
    for finished in (backup, restore, rotation):
        assert finished.status == 2 and "C-1: Specimen 4 is missing.\n" in finished.err
    assert "Writers: 2" in restore.out and "Recovery key" in rotation.out
    checked = run_paraph("audit", "--verify")
    assert checked.status == 0 and "specimen 4" in checked.err
