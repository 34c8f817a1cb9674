"""What the scanning programs are asked, and what their answers mean. Scripts stand in where none is installed."""

import json
import shutil
import sys

import pytest

from paraph.progress import silent
from paraph.reading.files import decode_pages
from paraph.reading.scanners import Naps2, Sane, ScannerError

FEEDER = "--source 'Automatic Document Feeder' --test-picture Grid -x 20 -y 20"
ECHO = "output.write_text(json.dumps(sys.argv[1:]))"


@pytest.fixture
def sane(require, tmp_path, monkeypatch):
    """Only SANE's simulated scanner, so that nothing searches the network."""
    require(shutil.which("scanimage"), "SANE's scanimage is not installed")
    (tmp_path / "dll.conf").write_text("test\n")
    monkeypatch.setenv("SANE_CONFIG_DIR", str(tmp_path))
    monkeypatch.setattr("paraph.reading.scanners.IN_MEMORY", memory := tmp_path / "memory")
    memory.mkdir()
    return memory


@pytest.fixture
def scanimage(tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("a shell script stands in for SANE, which Windows lacks")

    def install(script):
        (tmp_path / "scanimage").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "scanimage").chmod(0o700)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    return install


@pytest.fixture
def naps2(tmp_path):
    def install(script, encoding="utf-8"):
        (program := tmp_path / "console.py").write_text(
            "import json, pathlib, sys\n"
            "output = '--output' in sys.argv and pathlib.Path(sys.argv[sys.argv.index('--output') + 1])\n" + script
        )
        return Naps2([sys.executable, str(program)], "wia", encoding)

    return install


def test_every_sheet_in_a_feeder_is_scanned_and_no_file_is_left(sane):
    pages = decode_pages(Sane().scan("test:0", FEEDER, silent), "scan")
    assert [(page.grey.shape, round(page.dpi)) for page in pages] == [((236, 236), 300)] * 10
    assert list(sane.iterdir()) == []


@pytest.mark.parametrize(("sheets", "status", "advice"), [(1, "jammed", "Clear"), (0, "out of documents", "is empty")])
def test_a_feeder_that_jams_or_is_empty_gives_no_pages(scanimage, sheets, status, advice):
    page = 'for word; do case $word in --batch=*) touch "$(printf "${word#*=}" 1)";; esac; done\n'
    scanimage(f"{page * sheets}echo 'scanimage: sane_start: Document feeder {status}' >&2; exit 6")
    with pytest.raises(ScannerError, match=advice):
        Sane().scan("", "--source=ADF", silent)


@pytest.mark.parametrize(("typed", "dpi"), [("", 300), ("--resolution 600", 600), ("--resolution=200", 200)])
def test_the_resolution_is_set_after_the_source(scanimage, typed, dpi):
    scanimage('echo "$@"')
    asked = Sane().scan("", f"{typed} --source Flatbed", silent).decode().split()
    assert asked == ["--format=png", "--source", "Flatbed", f"--resolution={dpi}"]


def test_naps2_is_asked_for_a_page_that_holds_both_a4_and_letter(naps2):
    asked = json.loads(naps2(ECHO).scan("Any", "", silent))
    width, height = map(float, asked[asked.index("--pagesize") + 1].removesuffix("in").split("x"))
    assert width >= 8.5 and height * 25.4 >= 297


def test_a_typed_option_takes_the_place_of_the_usual_one(naps2):
    asked = json.loads(naps2(ECHO).scan("Any", "--pagesize legal --dpi=600 --source feeder --noprofile", silent))
    for option, value in {"--pagesize": "legal", "--dpi": "600", "--source": "feeder"}.items():
        assert (asked.count(option), asked[asked.index(option) + 1]) == (1, value)
    assert asked.count("--noprofile") == 1


def test_a_windows_path_keeps_its_backslashes(naps2):
    asked = json.loads(naps2(ECHO).scan("", r'-i \\desk\scans\#1.pdf --encryptconfig "C:\My scans\a.xml"', silent))
    assert asked[-4:] == ["-i", r"\\desk\scans\#1.pdf", "--encryptconfig", r"C:\My scans\a.xml"]


def test_the_pages_that_naps2_saves_after_a_jam_are_not_taken_for_all(naps2):
    with pytest.raises(ScannerError, match=r"stopped before the last page\. Paper jam\."):
        naps2(f"{ECHO}; print('Paper jam.'); sys.exit(1)").scan("Any", "", silent)


def test_naps2_is_read_in_the_consoles_code_page(naps2):
    program = naps2("sys.stdout.buffer.write('B\\xfcro\\r\\n'.encode('cp850'))", "cp850")
    assert program.devices(silent) == {"Büro": "Büro"}
