import shutil
from pathlib import Path

import pytest

import paraph
from paraph.synthetic import SyntheticWriter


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


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("genuine", "forged", "other", "writer"),
    [
        ("full_org/original_{w}_{n}.png", "full_forg/forgeries_{w}_{n}.png", "full_org/Readme.txt", "{w}"),
        ("00{w}/B-S-{w}-G-{n:02}.tif", "00{w}/B-S-{w}-F-{n:02}.tif", "list.genuine", "B-S-{w}"),
        ("Task2/U{w}S{n}.TXT", "Task2/U{w}S{late}.TXT", "Task2/README.TXT", "U{w}"),
        ("Genuine/{w}/{n}.tif", "Forgery/Skilled/{w}/{n}.tif", "Forgery/Opposite Hand/2/1.tif", "{w}"),
        ("Genuine/{w}/{n}.tif", "Forgery/Simple/{w}/{n}.tif", "notes.txt", "{w}"),
        ("train/{w:03}/{w:03}_{n}.PNG", "train/{w:03}_forg/0119{w:03}_{n}.png", "train_data.csv", "{w:03}"),
    ],
)
def test_public_sets_read_as_their_makers_name_them(tmp_path, save, zipped, genuine, forged, other, writer):
    sample = save(SyntheticWriter(0).genuine_trace(0), tmp_path)
    expected = {
        writer.format(w=w): [[kind.format(w=w, n=n, late=n + 20) for n in (1, 2, 20)] for kind in (genuine, forged)]
        for w in (2, 10)
    }
    folder = tmp_path / "set"
    for name in [other, *(name for kinds in expected.values() for names in kinds for name in names)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(sample, folder / name)
    corpus = paraph.read_corpus(shutil.make_archive(str(folder), "zip", tmp_path, "set") if zipped else folder)
    assert list(listing(corpus).items()) == [
        (name, [[Path(file).name for file in files] for files in kinds]) for name, kinds in expected.items()
    ]


def test_namesakes_in_different_folders_are_different_writers(tmp_path, make_corpus):
    for branch in ("north", "south"):
        make_corpus(tmp_path / branch, "trace", [0], genuine=1, forged=0)
    assert list(listing(paraph.read_corpus(tmp_path))) == ["north/writer-0", "south/writer-0"]


def test_numbered_folders_alone_are_not_taken_for_a_public_set(tmp_path, save):
    save(SyntheticWriter(0).genuine_trace(0), tmp_path / "2027")
    with pytest.raises(paraph.ParaphError, match="no corpus"):
        paraph.read_corpus(tmp_path)


def test_in_the_cross_media_set_namesakes_stand_in_for_forgers(tmp_path, save):
    sample = save(SyntheticWriter(0).genuine_scan(0), tmp_path)
    for folder in ("0/001", "0/002", "1/001"):
        (tmp_path / "set" / folder).mkdir(parents=True)
        for medium in ("paper", "tablet"):
            shutil.copy(sample, tmp_path / "set" / folder / f"{medium}.jpg")
    first, second, alone = paraph.read_corpus(tmp_path / "set").writers
    assert (first.name, len(first.genuine), first.forged, second.forged) == ("0-001", 2, second.genuine, first.genuine)
    assert (alone.name, alone.forged) == ("1-001", ())
