import io
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from paraph.errors import ParaphError
from paraph.storage import Output, starts_with
from paraph.synthetic import SyntheticWriter

NOTE = Output("a note", starts_with(rb"Note:"))

on_posix = pytest.mark.skipif(os.name != "posix", reason="it makes links or pipes")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("before", [b"Note: old", b""])
def test_an_output_replaces_one_of_its_kind_or_an_empty_file(before):
    Path("out").write_bytes(before)
    NOTE.write("out", b"Note: new")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"out": b"Note: new"}


def test_any_other_file_is_refused_even_if_it_appears_during_the_work():
    with pytest.raises(ParaphError, match="is not a note that Paraph wrote"), NOTE.open("out") as file:
        file.write(b"Note: new")
        Path("out").write_bytes(b"a specimen")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"out": b"a specimen"}


def test_an_input_is_refused_though_it_is_of_the_kind():
    NOTE.write("out", b"Note: old")
    with pytest.raises(ParaphError, match="input"):
        NOTE.check("out", [Path("out").absolute()])


@pytest.mark.parametrize("name", ["vault.db-wal", "vault.db-shm", "V.DB-JOURNAL", "vault.db.checkpoints"])
def test_the_names_of_a_vaults_files_are_refused_before_they_exist(name):
    with pytest.raises(ParaphError, match="a vault keeps its own files"):
        NOTE.check(name)


@on_posix
def test_a_link_is_judged_by_where_it_leads_and_stays_a_link():
    Path("vault.db").write_bytes(b"SQLite")
    os.mkfifo("pipe")
    for target in ("vault.db", "vault.db-wal", "pipe", "."):
        Path(f"to {target}!").symlink_to(target)
        with pytest.raises(ParaphError, match="choose another"):
            NOTE.write(f"to {target}!", b"Note: new")
    NOTE.write("out", b"Note: old")
    Path("latest").symlink_to("out")
    NOTE.write("latest", b"Note: new")
    assert Path("latest").is_symlink() and Path("out").read_bytes() == b"Note: new"


@on_posix
def test_refusing_a_vault_in_use_does_not_drop_its_locks():
    rival = "import sqlite3; sqlite3.connect('vault.db', timeout=0).execute('PRAGMA journal_mode = DELETE')"
    with closing(sqlite3.connect("vault.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE writers (id)")
        os.link("vault.db", "another name")
        for name in ("vault.db", "another name"):
            with pytest.raises(ParaphError, match="already exists"):
                NOTE.check(name)
        assert b"locked" in subprocess.run([sys.executable, "-c", rival], capture_output=True).stderr


def test_an_abandoned_draft_is_removed_and_one_in_use_is_not():
    Path("paraph-0123456789abcdef.unfinished").write_bytes(b"half")
    Path("paraph-letter.unfinished").write_bytes(b"Dear Sir")
    with NOTE.open("first") as file:
        NOTE.write("second", b"Note: 2")
        file.write(b"Note: 1")
    assert sorted(path.name for path in Path().iterdir()) == ["first", "paraph-letter.unfinished", "second"]


def test_a_name_outside_a_pipes_code_page_changes_no_exit_status(run_paraph, save, monkeypatch):
    references = [save(SyntheticWriter(1).genuine_trace(n), Path("genuine")) for n in range(6)]
    query = references.pop().rename("Şahin 署名.txt")
    expected = run_paraph("compare", query, "--references", "genuine").status
    monkeypatch.setattr("sys.stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert run_paraph("compare", query, "--references", "genuine").status == expected < 2
    assert rb"\u015eahin \u7f72\u540d.txt" in pipe.buffer.getvalue()
