import json
import os
import threading
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph_capture.codes import next_free
from paraph_capture.errors import CaptureError
from paraph_capture.sessions import SessionStore
from paraph_capture.wording import Phrase

from .hand import stroke, written

SIGNATURE = written(stroke()).finish()


@pytest.fixture
def store(tmp_path):
    return SessionStore(tmp_path)


def collect(store, writer, count=2, forger=None, may_be_imitated=False):
    session = store.begin(store.plan(writer, count, forger), may_be_imitated=may_be_imitated)
    for number in range(1, count + 1):
        store.save(session, number, SIGNATURE)
    return session


def contents(corpus):
    return {writer.name: (len(writer.genuine), len(writer.forged)) for writer in paraph.read_corpus(corpus).writers}


def files_under(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_the_folder_and_its_export_are_a_corpus(store):
    collect(store, "W17", 5, may_be_imitated=True)
    collect(store, "w17", 3, forger="F2")
    collect(store, "Zoë", 1)

    assert contents(store.corpus) == contents(store.export()) == {"W17": (5, 3), "Zoë": (1, 0)}
    assert len(files_under(store.corpus)) == 9


def test_an_export_of_one_session_holds_its_consent_and_nobody_elses(store):
    collect(store, "W18")
    session = collect(store, "W17", may_be_imitated=True)

    with zipfile.ZipFile(store.export(session)) as archive:
        [record] = json.loads(archive.read("consent.json"))

    assert (record["writer"], record["consent"]) == ("W17", f"{Phrase.WRITER_CONSENT}\n\n{Phrase.IMITATION_CONSENT}")
    assert contents(store.export(session)) == {"W17": (2, 0)}


def test_deleting_leaves_nothing_of_a_session_not_even_in_exports(store, tmp_path):
    collect(store, "W18")
    before = files_under(tmp_path)
    session = collect(store, "W17")
    store.export(session)
    store.export()

    store.delete(session)

    assert files_under(tmp_path) == before
    assert not (store.corpus / "W17").exists()


@pytest.mark.parametrize("change", [SessionStore.drop, lambda *which: SessionStore.save(*which, SIGNATURE)])
def test_no_export_keeps_a_signature_that_was_dropped_or_retaken(store, change):
    other, session = collect(store, "W18"), collect(store, "W17")
    exports = [store.export(one) for one in (other, session, None)]

    change(store, session, 1)

    assert [path.exists() for path in exports] == [True, False, False]


def test_the_other_signatures_keep_their_numbers_when_one_is_dropped(store):
    session = collect(store, "W17", 3, may_be_imitated=True)

    store.drop(session, 2)

    [writer] = paraph.read_corpus(store.export()).writers
    assert [file.name[-6:] for file in writer.genuine] == ["01.txt", "03.txt"]
    assert (store.missing(session), len(store.specimens("W17")), store.totals()) == ([2], 2, {"W17": 2})


def test_an_export_under_way_does_not_bring_back_a_session_that_is_deleted_meanwhile(store, tmp_path, monkeypatch):
    session, fsync = collect(store, "W17"), os.fsync
    deleting = threading.Thread(target=store.delete, args=[session])

    def delete_midway(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        deleting.start()
        deleting.join(0.2)

    monkeypatch.setattr(os, "fsync", delete_midway)
    store.export()
    deleting.join()

    assert files_under(tmp_path) == []


def test_a_failed_retake_keeps_the_old_signature_and_a_watcher_never_sees_a_part(store, tmp_path, monkeypatch):
    session = collect(store, "W17", 1)
    before = {path: path.read_bytes() for path in files_under(tmp_path)}
    seen_midway = []

    def power_cut(descriptor):
        seen_midway.extend(files_under(store.corpus))
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(os, "fsync", power_cut)
    with pytest.raises(OSError, match="Input/output"):
        store.save(session, 1, written(stroke(), stroke(start=1001)).finish())

    assert seen_midway == store.signatures(session)
    assert {path: path.read_bytes() for path in files_under(tmp_path)} == before


def test_what_a_crash_left_half_written_is_removed_at_the_next_start(store, tmp_path):
    (tmp_path / ".abc.partial").write_text("# paraph-trace: 1")
    SessionStore(tmp_path)
    assert files_under(tmp_path) == []


@pytest.mark.skipif(os.name != "posix", reason="Windows has no mode bits")
def test_only_the_user_can_read_what_is_stored(store, tmp_path):
    collect(store, "W17")
    store.export()
    assert not any(path.stat().st_mode & 0o077 for path in [store.corpus, *files_under(tmp_path)])


@pytest.mark.skipif(os.name != "posix", reason="Windows has no mode bits")
def test_adb_can_read_an_export_in_androids_usb_folder_through_its_group(tmp_path):
    store = SessionStore(tmp_path / "storage", tmp_path / "usb")
    collect(store, "W17")
    umask = os.umask(0o077)  # an Android app's
    try:
        assert store.export().stat().st_mode & 0o777 == 0o660
    finally:
        os.umask(umask)


def test_only_a_writer_whose_latest_word_allows_it_can_be_imitated(store):
    collect(store, "W17", may_be_imitated=True)
    collect(store, "W18", may_be_imitated=True)
    collect(store, "W18")

    assert list(store.targets()) == ["W17"]
    assert [len(specimen.samples) for specimen in store.specimens("W17")] == [61, 61]
    with pytest.raises(CaptureError, match="not agreed"):
        store.plan("W18", forger="F2")
    with pytest.raises(CaptureError, match="own target"):
        store.plan("W17", forger="w17")


@pytest.mark.parametrize(
    "code", ["", "..", "../x", "/etc", "a/b", "a\\b", "C:x", ".x", "x.", "a\nb", "NUL", "com1.x", "Genuine", "x" * 41]
)
def test_a_code_that_is_no_plain_folder_name_is_refused(store, code):
    with pytest.raises(CaptureError, match="code"):
        store.plan(code)


@pytest.mark.parametrize(
    ("known", "typed"),
    [
        ("W17", " w 17"),
        ("W17", "\uff37\uff11\uff17"),
        ("Zoë", "ZOE\u0308"),
        ("علی۱۷", "علی\u200c17"),
        ("राम1", "राम १"),
    ],
)
def test_a_code_is_known_again_in_another_case_spacing_or_form(store, known, typed):
    collect(store, known, 1)
    assert store.plan(typed).writer == known


def test_the_next_free_code_counts_on():
    assert [next_free(code, ["P07", "p08", "Ann"]) for code in ("P07", "Ann", "99")] == ["P09", "Ann2", "100"]


def test_no_code_leads_out_of_the_corpus(store):
    @given(st.text("aZ9é\u2100\uff0e\u0301./\\:~ \0-_", max_size=6))
    def check(code):
        with suppress(CaptureError):
            assert (store.corpus / store.plan(code).writer).resolve().parent == store.corpus.resolve()

    check()
