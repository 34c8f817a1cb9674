"""Scanning through SANE's `scanimage` on Linux, and through the NAPS2 console elsewhere."""

import os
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

from paraph.errors import ParaphError
from paraph.progress import Progress

DPI = "300"
PATIENCE_SECONDS = 5  # for a cancelled or failed scanner to park its head
NO_SCANNER = "No scanner answered. Check that it is on and connected, and choose it in Settings."
# By SANE's own words for each status, because a driver that hangs on its way out gives no exit code.
SANE_TROUBLES = {
    "Device busy": "The scanner is busy. Wait until it has finished, and scan again.",
    "Document feeder jammed": "The paper is jammed. Clear the feeder, and scan again.",
    "Document feeder out of documents": "The feeder is empty. Put the page in, and scan again.",
    "Scanner cover is open": "The scanner’s cover is open. Close it, and scan again.",
    "Error during device I/O": "The scanner stopped answering. Check its cable, and scan again.",
    "Access to resource has been denied": "This account may not use the scanner. Ask your administrator for access.",
}
SANE_FAILED = re.compile(r"sane_(start|read): ")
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
        return Naps2([program, "console"], "apple") if sys.platform == "darwin" else Naps2([program], "wia")
    raise ScannerError("Scanning needs NAPS2. Ask your administrator to install it.")


class Sane:
    def devices(self, progress: Progress) -> dict[str, str]:
        listed = _run(["scanimage", "--formatted-device-list=%d\t%v %m%n"], "Looking for scanners", progress)
        return {device: name for device, _, name in (line.partition("\t") for line in _lines(listed.stdout))}

    def scan(self, device: str, options: str, progress: Progress) -> bytes:
        chosen = [f"--device-name={device}"] if device else []
        command = ["scanimage", *chosen, "--format=png", f"--resolution={DPI}", *_split(options)]
        scanned = _run(command, "Scanning", progress)
        if not scanned.returncode and scanned.stdout:
            return scanned.stdout
        lines = _lines(scanned.stderr)
        said = next(filter(SANE_FAILED.search, lines), "".join(lines[-1:]))
        if "no SANE devices" in said or "open of device" in said:
            raise ScannerError(f"{NO_SCANNER} ({said})")
        raise ScannerError(
            SANE_TROUBLES.get(said.rpartition(": ")[2]) or f"The scan failed. Check the scanner. ({said})"
        )


@dataclass(frozen=True)
class Naps2:
    """NAPS2 writes only to a file, so a page lies in a private folder until it has been read."""

    program: Sequence[str]
    driver: str

    def devices(self, progress: Progress) -> dict[str, str]:
        listed = _run([*self.program, "--listdevices", "--driver", self.driver], "Looking for scanners", progress)
        return {name: name for name in _lines(listed.stdout)}

    def scan(self, device: str, options: str, progress: Progress) -> bytes:
        chosen = ["--noprofile", "--driver", self.driver, "--device", device] if device else []
        with TemporaryDirectory(prefix="paraph-scan-") as folder:
            path = Path(folder, "scan.tiff")  # which holds all the sheets in a feeder
            command = [*self.program, *chosen, "--dpi", DPI, "--output", str(path), *_split(options)]
            scanned = _run(command, "Scanning", progress)
            if path.is_file():
                return path.read_bytes()
        said = " ".join(_lines(scanned.stdout + b"\n" + scanned.stderr))
        raise ScannerError(f"Nothing was scanned. {said} Check the paper and the scanner, and scan again.")


def _split(options: str) -> list[str]:
    try:
        return shlex.split(options)
    except ValueError as error:
        raise ScannerError("The scanner options have an unclosed quote. Correct them in Settings.") from error


def _lines(output: bytes) -> list[str]:
    return [line.strip() for line in os.fsdecode(output).splitlines() if line.strip()]


def _run(command: Sequence[str], stage: str, progress: Progress) -> subprocess.CompletedProcess[bytes]:
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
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
                    if not SANE_FAILED.search(os.fsdecode(running.stderr or b"")):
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
