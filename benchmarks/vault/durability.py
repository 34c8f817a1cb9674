"""Kills, a full disk and many processes at once: `python benchmarks/vault/durability.py kills|full-disk|together`.

Workers enrol and verify with the real engine, and acknowledge each change through a pipe once its call returns.
Afterwards every acknowledged change must be there, every record whole and the chain valid; or the exit status is 1.
Workers are forked, so this needs Linux.
"""

import argparse
import itertools
import json
import mmap
import os
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import torch
from sqlalchemy import func, select

from paraph.reading.traces.trace_file import encode_trace_file
from paraph.synthetic import SyntheticWriter
from paraph.vault import DatabaseError, SignatureFile, Vault
from paraph.vault.storage import schema

PASSWORD, SHARED_WRITER = "a long password", "shared"


def signings(seed, count):
    traces = map(SyntheticWriter(seed).genuine_trace, range(count))
    return [SignatureFile(trace.name, encode_trace_file(trace, datetime.now())) for trace in traces]


def work(vault, files, name, pipe, rounds=None):
    for turn in itertools.islice(itertools.count(), rounds):
        number = f"{name}-{turn}"
        vault.specimens.enrol(number, files[:3])
        os.write(pipe, json.dumps([number, None, None]).encode() + b"\n")
        for writer in (number, SHARED_WRITER):
            record = vault.verifications.verify(writer, random.choice(files[3:])).verification
            os.write(pipe, json.dumps([writer, record.id, record.outcome]).encode() + b"\n")


def fork(vault, job):
    """Start `job(pipe)` in a process of its own. Gives its id, and the pipe's other end."""
    vault._session.database.close()  # connections must not cross a fork
    ours, theirs = os.pipe()
    if not (process := os.fork()):
        try:
            job(theirs)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(theirs)
    return process, ours


def finish(process, pipe, expected_status):
    with os.fdopen(pipe) as lines:
        acknowledged = [json.loads(line) for line in lines]
    status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    if status != expected_status:
        sys.exit(f"A worker ended with status {status}.")
    return acknowledged


def kills(vault, files, options):
    """Writing is a small part of a worker's time, so every other kill waits for a transaction to begin."""
    is_writing, writing = mmap.mmap(-1, 1), vault._session.database.writing

    @contextmanager
    def watched():
        with writing() as connection:
            is_writing[0] = 1
            yield connection
        is_writing[0] = 0

    vault._session.database.writing = watched
    start = time.monotonic()
    acknowledged, mid_write = finish(*fork(vault, lambda pipe: work(vault, files, "timed", pipe, 1)), 0), 0
    round_seconds = time.monotonic() - start
    for kill in range(options.count):
        is_writing[0] = 0
        process, pipe = fork(vault, lambda pipe, kill=kill: work(vault, files, f"k{kill}", pipe))
        time.sleep(random.uniform(0, 1.2 * round_seconds))
        if kill % 2:
            give_up = time.monotonic() + 10
            while not is_writing[0] and time.monotonic() < give_up:
                time.sleep(0.0005)
            time.sleep(random.uniform(0, 0.01))
        os.kill(process, signal.SIGKILL)
        acknowledged += finish(process, pipe, -signal.SIGKILL)
        mid_write += is_writing[0]
    print(f"{options.count} kills, {mid_write} of them inside a transaction")
    return acknowledged


def full_disk(vault, files, options):
    """With --fill, the vault's own file system is filled: give it a small one. Otherwise files may not grow."""
    acknowledged, messages = [], set()
    for turn in range(options.count):
        room = random.randrange(50_000, 1_500_000)

        def job(pipe, turn=turn, room=room):
            if not options.fill:
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
            try:
                work(vault, files, f"f{turn}", pipe)
            except DatabaseError as error:
                os.write(pipe, json.dumps(str(error).rpartition(": ")[2]).encode() + b"\n")

        with tempfile.TemporaryFile(dir=options.fill) as ballast:
            if options.fill:
                vault._session.database.close()
                disk = os.statvfs(options.fill)
                os.posix_fallocate(ballast.fileno(), 0, max(disk.f_bavail * disk.f_frsize - room, 1))
            *done, message = finish(*fork(vault, job), 0)
        acknowledged += done
        messages.add(message)
    print(f"{options.count} times out of room, reported as: {' '.join(sorted(messages))}")
    return acknowledged


def together(vault, files, options):
    def job(pipe, name):
        with Vault(options.vault) as own:
            own.sign_in(name, PASSWORD)
            work(own, files, name, pipe, options.count)

    names = [f"clerk{number}" for number in range(8)]
    for name in names:
        vault.operators.add(name, PASSWORD)
    workers = [fork(vault, lambda pipe, name=name: job(pipe, name)) for name in names]
    acknowledged = [change for worker in workers for change in finish(*worker, 0)]
    print(f"{len(names)} processes at once, with no error")
    return acknowledged


def faults(vault, acknowledged):
    yield from vault.audit.verify().problems
    writers = {writer.number: writer for writer in vault.writers.search(limit=10**6)}
    records = {v.id: v for number in writers for v in vault.verifications.history(number, 10**6)}
    for number, id_, outcome in acknowledged:
        if number not in writers or (id_ and (id_ not in records or records[id_].outcome != outcome)):
            yield f"Lost: {number} {id_}"
    yield from (f"Half enrolled: {number}" for number in writers if len(vault.specimens.view(number)) != 3)
    with vault._session.reading() as tx:
        for table, expected in [(schema.signatures, 3 * len(writers) + len(records)), (schema.summaries, len(writers))]:
            if (count := tx.connection.scalar(select(func.count()).select_from(table))) != expected:
                yield f"{table.name} has {count} rows where {expected} belong"


def main():
    trials = {"kills": (kills, 200), "full-disk": (full_disk, 20), "together": (together, 10)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--count", type=int, help="kills, fillings, or rounds for each process")
    parser.add_argument("--vault", help="a new file or an empty PostgreSQL database")
    parser.add_argument("--fill", type=Path, help="for full-disk: a small file system that holds the vault")
    options = parser.parse_args()
    trial, count = trials[options.trial]
    options.count = options.count or count
    torch.set_num_threads(1)  # a pool of threads does not survive a fork
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PARAPH_CHECKPOINTS"] = folder
        options.vault = options.vault or options.fill or folder
        with Vault.create(options.vault, "supervisor", PASSWORD)[0] as vault:
            files = signings(1, 40)
            vault.specimens.enrol(SHARED_WRITER, files[:3])
            acknowledged = trial(vault, files, options)
        with Vault(options.vault) as vault:
            vault.sign_in("supervisor", PASSWORD)
            found = list(faults(vault, acknowledged))
    enrolments = sum(id_ is None for _, id_, _ in acknowledged)
    print(f"{enrolments} enrolments and {len(acknowledged) - enrolments} verdicts acknowledged; faults: {len(found)}")
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
