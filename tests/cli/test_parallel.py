import os
import shutil
import subprocess
import sys
from itertools import count

import numpy as np
import pytest

from paraph import read_corpus
from paraph.engines.engine import describe_files
from paraph.engines.preparation import Preparer
from paraph.errors import ParaphError
from paraph.parallel import AHEAD, FEWEST_ITEMS, Workers, parallel_map


def test_results_come_in_order_and_an_error_in_its_place():
    results = parallel_map(int, [*map(str, range(FEWEST_ITEMS)), "first", "second"], workers=2)
    assert [next(results) for _ in range(FEWEST_ITEMS)] == list(range(FEWEST_ITEMS))
    with pytest.raises(ValueError, match="first"):
        next(results)


def test_workers_run_only_a_little_ahead():
    endless = count()
    with Workers(FEWEST_ITEMS, 2) as workers:
        assert next(workers.map(lambda _: os.getpid(), endless)) != os.getpid()
    assert next(endless) == 2 * AHEAD + 1


def test_work_whose_worker_is_lost_is_done_again_but_not_for_ever(tmp_path):
    def die_once(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number

    with Workers(FEWEST_ITEMS, 2) as workers:
        assert list(workers.map(die_once, range(6))) == list(range(6))
        assert (tmp_path / "died").exists()
        with pytest.raises(ParaphError, match="lost 3 times"):
            workers.start(lambda: os._exit(1))()


def test_workers_end_when_their_caller_is_killed():
    script = "import os; from paraph.parallel import *; w = Workers(99, 2); print(w.start(os.getpid)()); input()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-u", "-c", script], **pipes) as caller:
        assert int(caller.stdout.readline()) != caller.pid
        caller.kill()
        caller.communicate(timeout=30)  # the worker holds the same pipes


def test_workers_end_where_a_dead_parent_keeps_its_number(tmp_path):
    """As on Windows, where a worker is started with a handle on its parent, like this one."""
    (tmp_path / "caller.py").write_text(
        """
import multiprocessing, os, time
from paraph.parallel import _serve

def work(caller):
    os.getppid = lambda: caller
    _serve(caller)
    print("ready", flush=True)
    time.sleep(60)

if __name__ == "__main__":
    multiprocessing.get_context("spawn").Process(target=work, args=(os.getpid(),)).start()
"""
    )
    with subprocess.Popen([sys.executable, tmp_path / "caller.py"], stdout=subprocess.PIPE, text=True) as caller:
        assert caller.stdout.readline() == "ready\n"
        caller.kill()
        caller.communicate(timeout=30)


def test_workers_prepare_a_zip_of_scans_without_the_engine(verifier, make_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("paraph.parallel.FEWEST_ITEMS", 0)
    folder = make_corpus(tmp_path / "corpus", "scan", [1], genuine=2, forged=0)
    files = read_corpus(shutil.make_archive(folder, "zip", folder)).writers[0].genuine
    engine = verifier.model("scan").engine
    preparer = Preparer.of(engine.matcher)

    facts = parallel_map(
        lambda file: (bool(preparer.read(file).inputs), "paraph.engines.matcher" in sys.modules), files, workers=2
    )
    assert list(facts) == [(True, False)] * 2
    ahead, here = describe_files(engine.matcher, files), engine.describe(file.read() for file in files)
    assert np.array_equal([one.feature for one in ahead], [one.feature for one in here])
