from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.storage import write_whole


def test_threads_that_write_one_file_leave_one_of_their_contents_and_nothing_else(tmp_path):
    contents = [bytes([n]) * 100_000 for n in range(16)]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda data: write_whole(tmp_path / "file", data), contents))

    [path] = tmp_path.iterdir()
    assert path.read_bytes() in contents


def test_a_file_may_have_the_longest_name_that_the_system_allows(tmp_path):
    write_whole(path := tmp_path / ("x" * 255), b"whole")
    assert path.read_bytes() == b"whole"


def test_a_failure_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as failure:
        write_whole(tmp_path / "nowhere" / "report.pdf", b"")
    assert failure.value.filename == str(tmp_path / "nowhere" / "report.pdf")
