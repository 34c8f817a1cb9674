"""`paraph batch --cluster` with the vault on PostgreSQL: the serial share, a second worker, and kills."""

import os
import socket
import uuid
from contextlib import ExitStack, contextmanager

import psutil
import psycopg
from benchmarks.clearing.bench import OPERATOR, PASSWORD
from benchmarks.clearing.cheques import write_list
from sqlalchemy import make_url

from paraph.parallel import ONE_THREAD
from paraph.vault import Action, AuditFilter, Vault


def cluster(bench):
    """With one worker, it shares one core with the scheduler and the recording process."""
    rows, rates = bench.cheques[: bench.options.rows], []
    listed, cores = write_list(bench.path(".csv"), rows), sorted(os.sched_getaffinity(0))
    for count in (1, 2):
        with _database(bench, rows) as vault, _on_cores(cores[:count]), _dask(bench, count) as (address, _):
            timed = bench.timed("batch", listed, "--vault", vault, "--cluster", address)
        rates.append(timed.rate)
        print(f"  {count} on as many cores: {timed.rate:.1f} a second; serial share {timed.serial_milliseconds:.2f} ms")
    print(f"    two workers give {rates[1] / rates[0]:.2f} times one's rate")


def kills(bench):
    rows = bench.cheques[: bench.options.rows]
    listed = write_list(bench.path(".csv"), rows)
    with _database(bench, rows) as location:
        with _dask(bench, 2) as (address, (scheduler, worker, _)):
            victims = {len(rows) // 5: worker, len(rows) // 2: scheduler}
            arguments = "batch", listed, "--vault", location, "--cluster"
            first = bench.timed(*arguments, address, each=lambda _, done: done in victims and victims[done].kill())
        with _dask(bench, 2) as (address, _):
            second = bench.timed(*arguments, address)
        with Vault(location) as vault:
            vault.sign_in(OPERATOR, PASSWORD)
            cleared = vault.audit.entries(AuditFilter([Action.CLEAR]), 10**9)
            distinct = {(entry.account, entry.reference) for entry in cleared}
            print(f"  a worker was killed after {min(victims)} rows and the scheduler after {max(victims)}")
            resumed, whole = sum(one["resumed"] for one in second.records), vault.audit.verify().ok
            print(f"    the first run gave {len(first.records)} verdicts, and the second resumed {resumed}")
            print(f"    {len(rows)} rows, {len(cleared)} records of {len(distinct)} cheques; chain whole: {whole}")


@contextmanager
def _database(bench, rows):
    server, name = bench.options.server, f"paraph_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield bench.vault(rows, make_url(server).set(database=name).render_as_string(False))
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def _on_cores(cores):
    before = psutil.Process().cpu_affinity()
    psutil.Process().cpu_affinity(cores)
    try:
        yield
    finally:
        psutil.Process().cpu_affinity(before)


@contextmanager
def _dask(bench, count):
    """The scheduler's address, and its process and the workers'."""
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
    )
    with ExitStack() as stack:
        processes = [stack.enter_context(bench.running("-m", "dask", "scheduler", "--port", port, *local))]
        for _ in range(count):
            worker = "-m", "dask", "worker", address, "--nthreads", 1, "--no-nanny", *local
            processes.append(stack.enter_context(bench.running(*worker, environment=ONE_THREAD)))
        with Client(address, timeout=60) as client:
            client.wait_for_workers(count, 60)
        yield address, processes
