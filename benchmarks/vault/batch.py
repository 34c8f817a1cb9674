"""`paraph batch` beside decoding alone on all cores: `python benchmarks/vault/batch.py [CORPUS] [--rows 2000]`.

Writers are enrolled with five specimens each, and the list deals their other files out in turn. Without a corpus they
are synthetic. A list longer than the corpus repeats files, and each repeat is caught as a copy, which is slower.
"""

import argparse
import io
import resource
import tempfile
import time
from collections import deque
from contextlib import suppress
from functools import partial
from itertools import chain, cycle, islice, zip_longest
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from paraph.errors import FileError
from paraph.parallel import parallel_map
from paraph.reading.corpora.corpus import read_corpus
from paraph.reading.images.raster import encode_png
from paraph.rules.signings import read_signing
from paraph.synthetic import SyntheticWriter
from paraph.vault import BatchRow, EnrolmentError, SignatureFile, Vault, Verification

SPECIMENS, SYNTHETIC_FILES = 5, 30  # of each writer


def synthetic_writers(rows):
    return parallel_map(synthetic_files, range(-(-rows // (SYNTHETIC_FILES - SPECIMENS))))


def synthetic_files(seed):
    return [encode_png(SyntheticWriter(seed).genuine_scan(number)) for number in range(SYNTHETIC_FILES)]


def corpus_writers(paths, rows):
    for writer in (writer for path in paths for writer in read_corpus(path).writers):
        if rows > 0:
            yield (signer := [file.read_bytes() for file in (*writer.genuine, *writer.forged)])
            rows -= len(signer) - SPECIMENS


def on_page(data):
    """Under lines of print on a sheet of A4, at 200 dpi."""
    signature, page = Image.open(io.BytesIO(data)).convert("L"), Image.new("L", (1654, 2339), "white")
    signature = ImageOps.autocontrast(ImageOps.contain(signature, (500, 260)), cutoff=(0, 50))
    text = "Please pay the sum below from my account to the account of the same name at your branch.\n" * 20
    ImageDraw.Draw(page).text((170, 400), f"{text}\nYours faithfully,", font_size=30, spacing=18)
    page.paste(signature, (200, 1500))
    page.save(buffer := io.BytesIO(), "JPEG", dpi=(200, 200))
    return buffer.getvalue()


def enrol(vault, signers, folder, pages=False):
    """The writer and the path of each file that is left over."""
    queries = []
    for number, signer in enumerate(signers):
        with suppress(EnrolmentError):
            vault.specimens.enrol(str(number), [SignatureFile("specimen", data) for data in signer[:SPECIMENS]])
            queries.append([(str(number), folder / f"{number}-{place}") for place in range(SPECIMENS, len(signer))])
            for (_, path), data in zip(queries[-1], signer[SPECIMENS:], strict=True):
                path.write_bytes(on_page(data) if pages else data)
    return list(filter(None, chain.from_iterable(zip_longest(*queries))))


def time_decoding(vault, paths):
    """Seconds to read, decode and prepare the files on every core, starting the workers included."""
    work, start = partial(decode_alone, vault.settings.verifier().preparer()), time.perf_counter()
    deque(parallel_map(work, paths), 0)
    return time.perf_counter() - start


def decode_alone(preparer, path):
    with suppress(FileError):
        read_signing(SignatureFile.read(path), preparer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--pages", action="store_true", help="lay each query on a letter's page, to be found there")
    parser.add_argument("--device")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as name, Vault.create(name, "benchmark", "a long password")[0] as vault:
        vault.settings.device = options.device
        signers = corpus_writers(options.corpora, options.rows) if options.corpora else synthetic_writers(options.rows)
        queries = list(islice(cycle(enrol(vault, signers, Path(name), options.pages)), options.rows))
        rows = [BatchRow(line, writer, path.name, path) for line, (writer, path) in enumerate(queries)]
        decoding = time_decoding(vault, [row.path for row in rows])
        start, own = time.perf_counter(), time.process_time()
        verdicts, peaks = 0, []
        for item in vault.batch(rows):
            verdicts += isinstance(item.result, Verification)
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
        batch, own = time.perf_counter() - start, time.process_time() - own
        print(f"{len(rows):,} rows, {verdicts:,} verdicts, on {vault.settings.verifier().device}")
    print(f"decoding alone {decoding:6.1f} s {len(rows) / decoding:7.0f} a second")
    print(f"batch          {batch:6.1f} s {len(rows) / batch:7.0f} a second, {batch / decoding:.1f} times as long")
    print(f"processor time outside the workers: {1000 * own / len(rows):.1f} ms a row")
    print(f"peak memory there: {peaks[len(peaks) // 10]} MB after a tenth of the rows, {peaks[-1]} MB after all")


if __name__ == "__main__":
    main()
