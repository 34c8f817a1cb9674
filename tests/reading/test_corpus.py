import shutil
from pathlib import Path

import pytest

import paraph


def listing(corpus):
    return {
        w.name: [[Path(file.name).name for file in files] for files in (w.genuine, w.forged)] for w in corpus.writers
    }


def test_a_zipped_folder_reads_as_the_folder_does(tmp_path, make_corpus):
    folder = make_corpus(tmp_path / "bank", "trace", [0, 1], genuine=2, forged=1)
    zipped = paraph.read_corpus(shutil.make_archive(str(folder), "zip", tmp_path, "bank"))
    assert listing(zipped) == listing(paraph.read_corpus(folder))
    assert (zipped.name, zipped.kind, len(zipped.writers)) == ("bank", "trace", 2)


def test_files_come_in_natural_order_without_clutter(tmp_path, make_corpus):
    genuine = make_corpus(tmp_path, "trace", [0], genuine=1, forged=0) / "writer-0" / "genuine"
    first = next(genuine.iterdir()).rename(genuine / "2.txt")
    for name in ("10.txt", "Thumbs.db", ".DS_Store"):
        shutil.copy(first, genuine / name)
    assert listing(paraph.read_corpus(tmp_path)) == {"writer-0": [["2.txt", "10.txt"], []]}


def test_what_is_no_corpus_is_refused(tmp_path):
    with pytest.raises(paraph.ParaphError, match="no corpus"):
        paraph.read_corpus(tmp_path)
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(paraph.ParaphError, match=r"cut\.zip: "):
        paraph.read_corpus(tmp_path / "cut.zip")
