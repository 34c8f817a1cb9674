import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.parallel import Workers
from paraph.vault.access.pooling import Pooling


def test_threads_share_runs_and_each_gets_its_own_result_or_error():
    workers, go, runs = Workers(), threading.Event(), []
    workers.count, workers.start = 1, lambda work: work
    pooling = Pooling(workers)

    def ask(number):
        def work(items):
            go.wait(60)
            runs.append(items)
            return [(number % 2, 12 // item) for item in items]

        return pooling.do(number % 2, work, number)

    with ThreadPoolExecutor(9) as threads:
        answers = [threads.submit(ask, number) for number in range(9)]
        while len(pooling._waiting) < 8:
            time.sleep(0.01)
        go.set()
    with pytest.raises(ZeroDivisionError):
        answers[0].result()
    assert [one.result() for one in answers[1:]] == [(number % 2, 12 // number) for number in range(1, 9)]
    assert max(map(len, runs)) >= 4
    assert all(len({item % 2 for item in run}) == 1 for run in runs)
