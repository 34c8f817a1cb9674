"""Scanning through SANE's `scanimage` on Linux, and through the NAPS2 console elsewhere."""

import io
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from natsort import natsorted
from PIL import Image

from paraph.errors import ParaphError
from paraph.progress import Progress
from paraph.reading.files import decode_pages
from paraph.reading.limits import MAX_PAGES

DPI = "300"
FEEDER_OPTION = "--source ADF" if sys.platform == "linux" else "--source feeder"
PATIENCE_SECONDS = 5  # for a cancelled or failed scanner to park its head
NO_SCANNER = "No scanner answered. Check that it is on and connected, and choose it in Settings."
NO_MORE_SHEETS = "Document feeder out of documents"
# By SANE's own words for each status, because a driver that hangs on its way out gives no exit code.
SANE_TROUBLES = {
    "Device busy": "The scanner is busy. Wait until it has finished, and scan again.",
    "Document feeder jammed": "The paper is jammed. Clear the feeder, and scan again.",
    NO_MORE_SHEETS: "The feeder is empty. Put the page in, and scan again.",
    "Scanner cover is open": "The scanner’s cover is open. Close it, and scan again.",
    "Error during device I/O": "The scanner stopped answering. Check its cable, and scan again.",
    "Access to resource has been denied": "This account may not use the scanner. Ask your administrator for access.",
}
SANE_FAILED = re.compile(r"sane_(start|read): ")
SANE_FEEDER = re.compile(r"adf|feeder|duplex", re.IGNORECASE)  # each driver has its own name for that source
IN_MEMORY = Path("/dev/shm")
OWN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # on Windows: hidden, and with the OEM code page
NAPS2_PAGE = "8.5x11.7in"  # as wide as US Letter and as long as A4; NAPS2's own default cuts the foot off A4
NAPS2_LINES = 5  # of a complaint; after a wrong option, all of its help follows
NAPS2_PLACES = (r"C:\Program Files\NAPS2\NAPS2.Console.exe", "/Applications/NAPS2.app/Contents/MacOS/NAPS2")


class ScannerError(ParaphError):
    pass


class Scanners(Protocol):
    def devices(self, progress: Progress) -> dict[str, str]:
        """Each scanner's identifier, and its name for people."""

    def scan(self, device: str, options: str, progress: Progress) -> bytes:
        """An image or PDF file. No `device` means the usual one; `options` are further arguments, as typed."""


def for_this_system() -> Scanners:
    if sys.platform == "linux":
        return Sane()
    if program := next(filter(None, map(shutil.which, ("NAPS2.Console", *NAPS2_PLACES))), None):
        return Naps2([program, "console"], "apple") if sys.platform == "darwin" else Naps2([program], "wia", "oem")
    raise ScannerError("Scanning needs NAPS2. Ask your administrator to install it.")


class Sane:
    def devices(self, progress: Progress) -> dict[str, str]:
        listed = _run(["scanimage", "--formatted-device-list=%d\t%v %m%n"], "Looking for scanners", progress)
        return {device: name for device, _, name in (line.partition("\t") for line in _lines(listed.stdout))}

    def scan(self, device: str, options: str, progress: Progress) -> bytes:
        chosen = [f"--device-name={device}"] if device else []
        typed = _split(options)
        # The resolution comes last, because some drivers reset it when the source is set.
        dpi = _take(typed, "--resolution") or DPI
        command = ["scanimage", *chosen, "--format=png", *typed, f"--resolution={dpi}"]
        if SANE_FEEDER.search(_take([*typed], "--source") or ""):
            return _scan_feeder(command, progress)
        scanned = _run(command, "Scanning", progress)
        if scanned.returncode or not scanned.stdout:
            raise _sane_error(_sane_said(scanned))
        return scanned.stdout


def _scan_feeder(command: Sequence[str], progress: Progress) -> bytes:
    """Only a batch takes more than the first side of the first sheet, and a batch goes only to files."""
    with TemporaryDirectory(prefix="paraph-scan-", dir=IN_MEMORY if IN_MEMORY.is_dir() else None) as folder:
        batch = [f"--batch={folder.replace('%', '%%')}/%d.png", f"--batch-count={MAX_PAGES + 1}"]
        scanned = _run([*command, *batch], "Scanning", progress)
        sheets, said = natsorted(Path(folder).glob("*.png")), _sane_said(scanned)
        if not sheets or (scanned.returncode and not said.endswith(NO_MORE_SHEETS)):
            raise _sane_error(said)
        pages = [page for sheet in sheets for page in decode_pages(sheet.read_bytes(), "scan")]
    first, *others = (Image.fromarray(page.grey) for page in pages)
    file, dpi = io.BytesIO(), (pages[0].dpi, pages[0].dpi)
    first.save(file, "TIFF", save_all=True, append_images=others, compression="tiff_adobe_deflate", dpi=dpi)
    return file.getvalue()


def _sane_said(scanned: subprocess.CompletedProcess[bytes]) -> str:
    lines = _lines(scanned.stderr)
    return next(filter(SANE_FAILED.search, lines), "".join(lines[-1:]))


def _sane_error(said: str) -> ScannerError:
    if "no SANE devices" in said or "open of device" in said:
        return ScannerError(f"{NO_SCANNER} ({said})")
    return ScannerError(SANE_TROUBLES.get(said.rpartition(": ")[2]) or f"The scan failed. Check the scanner. ({said})")


@dataclass(frozen=True)
class Naps2:
    """NAPS2 writes only to a file, so a page lies in a private folder until it has been read.

    `encoding` is that of what it prints: on Windows, the console's code page.
    """

    program: Sequence[str]
    driver: str
    encoding: str = "utf-8"

    def devices(self, progress: Progress) -> dict[str, str]:
        listed = _run([*self.program, "--listdevices", "--driver", self.driver], "Looking for scanners", progress)
        return {name: name for name in _lines(listed.stdout, self.encoding)}

    def scan(self, device: str, options: str, progress: Progress) -> bytes:
        typed, settings = _split(options, escape=""), {"--dpi": DPI}
        if device:  # or else a profile of NAPS2's own says which scanner, and which size
            settings |= {"--driver": self.driver, "--device": device, "--pagesize": NAPS2_PAGE}
        # NAPS2 refuses an option that is given twice.
        chosen = [word for option, usual in settings.items() for word in (option, _take(typed, option) or usual)]
        if device and "--noprofile" not in typed:
            chosen.append("--noprofile")
        with TemporaryDirectory(prefix="paraph-scan-") as folder:
            path = Path(folder, "scan.tiff")  # which holds all the sheets in a feeder
            scanned = _run([*self.program, *chosen, "--output", str(path), *typed], "Scanning", progress)
            if path.is_file() and not scanned.returncode:
                return path.read_bytes()
            # After a jam, it saves the sheets that it got.
            what = "The scan stopped before the last page." if path.is_file() else "Nothing was scanned."
        said = _lines(scanned.stdout + b"\n" + scanned.stderr, self.encoding)[:NAPS2_LINES]
        raise ScannerError(" ".join([what, *said, "Check the paper and the scanner, and scan again."]))


def _split(options: str, escape: str = "\\") -> list[str]:
    """Words as a shell parts them. Without `escape`, a Windows path keeps its backslashes."""
    words = shlex.shlex(options, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", escape
    try:
        return list(words)
    except ValueError as error:
        raise ScannerError("The scanner options have an unclosed quote. Correct them in Settings.") from error


def _take(words: list[str], option: str) -> str | None:
    """Remove `--option value` or `--option=value` from these words, and give the value."""
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name == option and (equals or at + 1 < len(words)):
            del words[at]
            return value if equals else words.pop(at)
    return None


def _lines(output: bytes, encoding: str = "utf-8") -> list[str]:
    return [line.strip() for line in output.decode(encoding, "replace").splitlines() if line.strip()]


def _run(command: Sequence[str], stage: str, progress: Progress) -> subprocess.CompletedProcess[bytes]:
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, creationflags=OWN_CONSOLE
        )
    except FileNotFoundError as error:
        raise ScannerError(f"Scanning needs {command[0]}. Ask your administrator to install it.") from error
    with process:
        healthy = time.monotonic()
        try:
            while True:
                progress(stage, 0, 0)
                try:
                    out, err = process.communicate(timeout=0.1)
                except subprocess.TimeoutExpired as running:
                    if not SANE_FAILED.search((running.stderr or b"").decode(errors="replace")):
                        healthy = time.monotonic()
                    elif time.monotonic() - healthy > PATIENCE_SECONDS:
                        process.kill()
                    continue
                return subprocess.CompletedProcess(command, process.returncode, out, err)
        except BaseException:
            process.terminate()
            try:
                process.communicate(timeout=PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
            raise
