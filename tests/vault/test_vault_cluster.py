import json
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from dask import config
from distributed import Client

from paraph.link.certificate import load_certificate
from paraph.vault import Action, AuditFilter, BatchRow, MandateChange, VaultError
from paraph.vault.operations import cluster

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask(*arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK], stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def rows(vault, hand, tmp_path):
    """Two accounts' cheques in turn. The last bears the signature of the first."""
    for seed in (1, 2):
        vault.specimens.enrol(f"C-{seed}", hand(seed).specimens(3))
        vault.accounts.change(MandateChange(str(seed), [f"C-{seed}"]))
    files = [hand(1 + line % 2).genuine(5 + line // 2) for line in range(12)]
    for line, file in enumerate([*files, files[0]]):
        (tmp_path / str(line)).write_bytes(file.data)
    return [BatchRow(n, "", str(n), tmp_path / str(n), f"10{n}", account=str(1 + n % 2)) for n in range(13)]


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """Dask's configuration as the manual gives it, here and in new processes."""
    load_certificate(own := tmp_path / "own.pem")
    files = {"ca-file": str(own)} | {role: {"cert": str(own)} for role in ("scheduler", "worker", "client")}
    settings = {"distributed": {"comm": {"require-encryption": True, "default-scheme": "tls", "tls": files}}}
    (tmp_path / "dask.json").write_text(json.dumps(settings))
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "dask.json"))
    with config.set(config.merge(config.config, settings)):
        yield


@pytest.mark.usefixtures("tls")
@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_each_cheque_is_recorded_once_though_a_worker_and_the_scheduler_are_killed(vault, rows, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("paraph.parallel.RUN", 1)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 3)
    worker = "worker", "--scheduler-file", tmp_path / "scheduler", "--nthreads", 1, "--no-nanny"
    with (
        dask("scheduler", "--port", 0, "--scheduler-file", tmp_path / "scheduler") as scheduler,
        dask(*worker) as victim,
        dask(*worker),
    ):
        with Client(scheduler_file=tmp_path / "scheduler", timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, 60)
            address = client.scheduler.address
        assert address.startswith("tls://127.0.0.1:")
        run = vault.batch(rows, cluster=address)
        done = [next(run)]
        victim.kill()
        done += [next(run) for _ in range(6)]
        scheduler.kill()
        with pytest.raises(VaultError, match="run the batch again"):
            done.extend(run)

    results = list(vault.batch(rows))
    assert [one.result for one in results if one.resumed] == [one.result for one in done]
    assert len(vault.audit.entries(AuditFilter([Action.CLEAR]))) == len(rows)
    copies = [one.row.line for one in results if any("is a copy" in reason for reason in one.result.reasons)]
    assert copies == [12]
    assert vault.audit.verify().ok


@pytest.mark.parametrize(
    "address", ["tcp://scheduler.invalid:8786", "scheduler.invalid:8786", "ws://127.0.0.1.invalid:1"]
)
def test_a_cluster_beyond_loopback_needs_tls(address, monkeypatch):
    monkeypatch.setattr("distributed.Client", lambda *_, **__: pytest.fail("it connected"))
    with pytest.raises(VaultError, match="in clear"):
        cluster.Cluster(address)


def test_a_scheduler_that_also_listens_in_clear_is_refused(monkeypatch):
    class Scheduler:
        closed = threading.Event()
        close = closed.set

        def run_on_scheduler(self, question):
            return ["tls://0.0.0.0:8786", "tcp://0.0.0.0:8787"]

    monkeypatch.setattr("distributed.Client", lambda *_, **__: Scheduler())
    with pytest.raises(VaultError, match="takes workers from a network in clear"):
        cluster.Cluster("127.0.0.1:8787")
    assert Scheduler.closed.is_set()


def test_a_task_shows_nothing_and_its_answer_is_sealed(monkeypatch):
    monkeypatch.setattr(cluster, "tune_process", lambda: None)
    monkeypatch.setattr(cluster, "do_work", lambda work: work())
    monkeypatch.setattr("cv2.setNumThreads", lambda count: None)
    key = cluster.Key()
    task = cluster._Task(cluster.pickle.dumps(b"Niamh".upper), key.secret)
    assert "Niamh" not in repr(task)
    assert b"NIAMH" not in (answer := task())
    assert b"NIAMH" in key.open(answer, b"")
