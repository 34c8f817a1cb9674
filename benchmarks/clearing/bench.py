"""What the parts share: a folder, the night's cheques, and ways to run and time Paraph's commands."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import psutil
from benchmarks.clearing.cheques import unsigned_cheques, write_customers, write_night

from paraph import read_corpus

OPERATOR, PASSWORD = "benchmark", "a long password"
WARM_UP = 64  # rows, for two cores, before a rate is taken


@dataclass(frozen=True)
class Timed:
    """A command's JSON lines, and the seconds from its start to each: by the clock, and of its own process's work."""

    records: list
    seconds: list
    worked: list

    @property
    def rate(self):
        """Lines a second, once it is under way."""
        return 1 / self._each(self.seconds)

    @property
    def serial_milliseconds(self):
        return 1000 * self._each(self.worked)

    def _each(self, times):
        first = min(WARM_UP * os.cpu_count() // 2, len(times) // 3)
        return (times[-1] - times[first - 1]) / (len(times) - first)


class Bench:
    def __init__(self, folder, options):
        self.folder, self.options, self._numbers = folder, options, count()
        self.environment = os.environ | {"PARAPH_OPERATOR": OPERATOR, "PARAPH_PASSWORD": PASSWORD}

    @cached_property
    def scans(self):
        return read_corpus(self.options.data / "offline/cedar-test.zip")

    @cached_property
    def traces(self):
        return read_corpus(self.options.data / "online/svc2004-task2-test.zip")

    @cached_property
    def cheques(self):
        papers = list(unsigned_cheques(self.options.data / "pages/cheques-dev.zip", 3))
        return write_night(self.folder / "night", self.scans, papers, self.options.each)

    def path(self, suffix=""):
        return self.folder / f"{next(self._numbers)}{suffix}"

    def vault(self, cheques, location=None):
        """A new one, with the holders of these cheques' accounts."""
        location = str(location or self.path(".db"))
        self.run("init", "--vault", location)
        self.run("import", write_customers(self.path(".csv"), cheques), "--vault", location)
        return location

    def run(self, *arguments, **options):
        with self.start("-m", "paraph", *arguments, **options) as process:
            process.communicate()
        if process.returncode not in (0, 1):
            print(f"  ({arguments[0]} left something out, with status {process.returncode})")

    def timed(self, *arguments, each=lambda process, done: None, **options):
        """`each` is called after every line."""
        start, records, seconds, worked = time.perf_counter(), [], [], []
        with self.start("-m", "paraph", *arguments, "--json", stderr=subprocess.DEVNULL, **options) as process:
            for line in process.stdout:
                seconds.append(time.perf_counter() - start)
                worked.append(sum(psutil.Process(process.pid).cpu_times()[:2]))
                records.append(json.loads(line))
                each(process, len(records))
        return Timed(records, seconds, worked)

    def start(self, *arguments, environment=None, stderr=subprocess.PIPE):
        command, environment = [sys.executable, *map(str, arguments)], self.environment | (environment or {})
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True
        )

    @contextmanager
    def running(self, *arguments, **options):
        with self.start(*arguments, stderr=subprocess.DEVNULL, **options) as process:
            try:
                yield process
            finally:
                process.terminate()


def megabytes(process):
    """Of a process and of its workers together."""
    parent = psutil.Process(process.pid)
    return sum(one.memory_info().rss for one in (parent, *parent.children(recursive=True))) // 2**20
