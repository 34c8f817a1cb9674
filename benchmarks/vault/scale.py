"""The vault's speed with few writers and with many: `python benchmarks/vault/scale.py [--writers 100000]`.

Ten writers are enrolled in earnest, and they are the ones found, verified and identified. The others are written
straight into the tables, with three tiny scans each and a summary near one of twenty real ones. The two vaults
are timed turn about, so that other work on the machine weighs on both alike.
"""

import argparse
import io
import os
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import msgspec
import numpy as np
from PIL import Image

from paraph.reading.images.raster import encode_png
from paraph.rules.signings import read_signing
from paraph.rules.specimen_quality import offer_specimen
from paraph.rules.text import folded
from paraph.signatures import Kind
from paraph.synthetic import SyntheticWriter
from paraph.synthetic.names import personal_name
from paraph.vault import Action, AuditFilter, SignatureFile, Specimen, Vault, Writer
from paraph.vault.storage import schema
from paraph.vault.storage.rows import seal_row
from paraph.vault.verifying.copy_index import SIGNING, Occasion, remember
from paraph.vault.writers.stored import StoredWriter, require_writer, save_writer
from paraph.vault.writers.templates import summarise

OPERATOR, PASSWORD, FEW, PROBED, HISTORY = "benchmark", "a long password", 100, range(10), 10_000


def scan_file(seed, number):
    return SignatureFile(f"{number}.png", encode_png(SyntheticWriter(seed).genuine_scan(number)))


def tiny_file(seed, number):
    image, buffer = Image.fromarray(SyntheticWriter(seed).genuine_scan(number).grey).reduce(3), io.BytesIO()
    image.point(lambda grey: 255 * (grey > 190), "1").save(buffer, "PNG", dpi=(100, 100))
    return SignatureFile(f"{number}.png", buffer.getvalue())


def fill(vault, count):
    verifier, rng = vault.settings.verifier(), np.random.default_rng(0)
    engine = verifier.model(Kind.SCAN).engine
    signers = [[offer_specimen(verifier, tiny_file(seed, n)) for n in range(3)] for seed in range(100, 120)]
    summaries = [summarise(engine, [signing.description for signing in signer]) for signer in signers]
    for start in range(0, count, 2000):
        rows = defaultdict(list)
        with vault._session.writing() as tx:

            def add(table, key, data, rows=rows, **columns):
                rows[table].append(seal_row(table, key, data, **columns))

            for n in range(start, min(start + 2000, count)):
                signer = {tx.new_id(): signing for signing in signers[n % len(signers)]}
                specimens = tuple(
                    Specimen(id_, Kind.SCAN, signing.file.name, tx.now) for id_, signing in signer.items()
                )
                accounts, words = (f"12-{rng.integers(10**8):08}",), {Kind.SCAN: "consistent"}
                writer = Writer(f"C{n:07}", personal_name(n + 100), accounts, tx.now, specimens, words)
                stored = StoredWriter(tx.new_id(), writer, sketches={"scan": len(signer)})
                stored.entry = tx.record(Action.ENROL, stored.id)
                lookup, own = tx.key.lookup(folded(writer.number)), {"writer": stored.id, "kind": "scan"}
                add(
                    schema.writers,
                    tx.key,
                    msgspec.json.encode(stored),
                    id=stored.id,
                    lookup=lookup,
                    entry=stored.entry,
                )
                for id_, signing in signer.items():
                    add(schema.signatures, stored.key, msgspec.msgpack.encode(signing.file), id=id_, writer=stored.id)
                page = np.array([(id_, 0, 0, signing.shape.sketch) for id_, signing in signer.items()], SIGNING)
                add(schema.sketches, stored.key, page.tobytes(), page=0, **own)
                summary = summaries[n % len(signers)] * 0.8 + rng.uniform(-20, 20, len(summaries[0]))
                add(schema.summaries, stored.key, summary.astype(np.int8).tobytes(), model=engine.model, **own)
            for table, values in rows.items():
                tx.connection.execute(table.insert(), values)
        vault._identifier.keep_up([engine])  # as an import does


def lengthen_history(vault, number):
    """As if a writer had signed thousands of times: their first specimen is remembered over and over."""
    shape = read_signing(scan_file(0, 0)).shape
    with vault._session.writing() as tx:
        stored = require_writer(tx, number)
        for _ in range(HISTORY):
            remember(tx, stored, stored.writer.specimens[0].id, shape, Occasion())
        save_writer(tx, stored, stored.entry)


def measure(vaults, chores):
    seconds, found = defaultdict(lambda: defaultdict(list)), defaultdict(int)

    @contextmanager
    def timed(task, size):
        start = time.perf_counter()
        yield
        seconds[task][size].append(time.perf_counter() - start)

    for size, vault in vaults.items():
        vault.lock()
        with timed("open and sign in", size), Vault(vault.location) as fresh:
            fresh.sign_in(OPERATOR, PASSWORD)
        vault.sign_in(OPERATOR, PASSWORD)
        with timed("read the search index", size):
            vault.writers.prepare_search()
        with timed("identify, first time", size):
            vault.identify(scan_file(0, 5))
    for number, seed in ((number, seed) for number in range(5, 9) for seed in PROBED):
        query, name = scan_file(seed, number), personal_name(seed)
        for size, vault in vaults.items():
            with timed("find by number", size):
                vault.writers.get(f"P{seed}")
            with timed("find by name", size):
                vault.writers.search(name)
            with timed("search, one letter typed", size):
                vault.writers.search("c")
            with timed("verify", size):
                vault.verifications.verify(f"P{seed}", query)
            with timed("identify, warm", size):
                found[size] += vault.identify(query)[0].writer.number == f"P{seed}"
            with timed("a page of the audit trail", size):
                vault.audit.entries(AuditFilter([Action.ENROL, Action.VERIFY]), 100)
    for size, vault in vaults.items():
        lengthen_history(vault, "P0")
        for query in (scan_file(0, number) for number in range(10, 15)):
            with timed(f"verify, after {HISTORY:,} signings", size):
                vault.verifications.verify("P0", query)
        if chores:
            with timed("check the audit trail", size):
                assert vault.audit.verify().ok
            with timed("back up", size):
                vault.backup(chores / f"{size}.backup")
            with timed("erase a writer", size):
                vault.writers.erase("P1")
            with timed("rotate the key", size):
                vault.rotate_key()

    print(f"{'Writers':32}" + "".join(f"{size:>12,}" for size in vaults) + "   ratio  (median ms)")
    for task, by_size in seconds.items():
        few, many = (1000 * median(times) for times in by_size.values())
        print(f"{task:32}{few:12.1f}{many:12.1f}{many / few:8.1f}")
    print(f"Identified first, of {4 * len(PROBED)}: {dict(found)}; load average {os.getloadavg()[0]:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=100_000)
    parser.add_argument("--vaults", nargs=2, help="two empty PostgreSQL databases, in place of files")
    parser.add_argument("--chores", action="store_true", help="also time audit, backup, erasure and rotation")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ["PARAPH_CHECKPOINTS"] = folder
        vaults, locations = {}, options.vaults or [Path(folder, name) for name in ("few", "many")]
        for size, location in zip((FEW, options.writers), locations, strict=True):
            vault = vaults[size] = stack.enter_context(Vault.create(location, OPERATOR, PASSWORD)[0])
            vault.location = location
            for seed in PROBED:
                vault.specimens.enrol(f"P{seed}", [scan_file(seed, n) for n in range(5)], name=personal_name(seed))
            fill(vault, size - len(PROBED))
        measure(vaults, options.chores and Path(folder))


if __name__ == "__main__":
    main()
