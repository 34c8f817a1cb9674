from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from paraph_common.files import write_whole


def test_threads_that_write_one_file_leave_one_of_their_contents_and_nothing_else(tmp_path):
    contents = [bytes([n]) * 100_000 for n in range(16)]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda data: write_whole(tmp_path / "file", data), contents))

    [path] = tmp_path.iterdir()
    assert path.read_bytes() in contents


def test_a_file_may_have_the_longest_name_that_the_system_allows(tmp_path):
    write_whole(path := tmp_path / ("x" * 255), b"whole")
    assert path.read_bytes() == b"whole"


def hold_open(monkeypatch, tries):
    """As Windows does: refuse to replace a file while a reader has it."""
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")] * tries

    def try_replacing(self, target):
        if refusals:
            raise refusals.pop()
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", try_replacing)
    monkeypatch.setattr("paraph_common.files.REPLACE_WAITS", (0, 0, 0))


def test_a_file_that_a_reader_has_open_is_replaced_once_it_is_closed(tmp_path, monkeypatch):
    hold_open(monkeypatch, 3)
    write_whole(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"


def test_a_file_that_stays_open_keeps_its_content_and_the_failure_is_told(tmp_path, monkeypatch):
    (tmp_path / "file").write_bytes(b"old")
    hold_open(monkeypatch, 99)
    with pytest.raises(PermissionError):
        write_whole(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_failure_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as failure:
        write_whole(tmp_path / "nowhere" / "report.pdf", b"")
    assert failure.value.filename == str(tmp_path / "nowhere" / "report.pdf")
