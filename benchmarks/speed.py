"""How fast a verdict is, beside the vanilla paper's pipeline in the same run: `python benchmarks/speed.py CORPUS...`"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

import paraph
from paraph.engines.weights import load_matcher
from paraph.verdicts.model import WEIGHTS, find_model
from paraph.verdicts.verifier import judge

REFERENCES, QUERIES = 5, 8  # for each writer; half of the queries are forged


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), 1000 * (time.perf_counter() - start)


def papers_pipeline(kind):
    """The vanilla engine as the paper runs it: eager, in float32, with nothing folded."""
    model = paraph.Verifier("vanilla", "cpu").model(kind)
    matcher = load_matcher(find_model("vanilla", kind) / WEIGHTS).eval().requires_grad_(False)
    return replace(model, engine=replace(model.engine, matcher=matcher))


def warm(model, writer):
    """Milliseconds for the template beyond describing its references, and from each query's bytes to its verdict."""
    references = model.engine.describe(file.read() for file in writer.genuine[:REFERENCES])
    (template, _), building = timed(model.engine.assemble_template, references)

    def verdict(data):
        queries = model.engine.describe([paraph.decode_signature(data, "query")])
        return judge(model, template, queries, paraph.Policy.STANDARD)

    files = (*writer.genuine[REFERENCES:][: QUERIES // 2], *writer.forged[: QUERIES // 2])
    return building, [timed(verdict, file.read_bytes())[1] for file in files]


def process(*arguments, folder=None):
    """Seconds and peak megabytes of a fresh interpreter."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{arguments[:3]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def cold(corpus, batch):
    writer = corpus.writers[0]
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for name, file in zip("abcdeq", writer.genuine, strict=False):
            Path(folder, name).write_bytes(file.read_bytes())
        compare = ["-m", "paraph", "compare", "--json", *(f"-r{name}" for name in "abcde")]
        runs = [(process("-c", "import torch"), process(*compare, "q", folder=folder)) for _ in range(4)][1:]
        torch_alone, whole = (median(seconds for seconds, _ in side) for side in zip(*runs, strict=True))
        print(f"  cold compare {whole:.2f} s, {runs[-1][1][1]:.0f} MB; importing torch {torch_alone:.2f} s")
        if batch:
            seconds, peak = process(*compare, *["q"] * batch, folder=folder)
            print(f"  compare with {batch} queries {seconds:.0f} s, {peak:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--writers", type=int, default=10)
    parser.add_argument("--batch", type=int, default=0, help="also compare this many queries in one command")
    options = parser.parse_args()
    corpora = [paraph.read_corpus(path) for path in options.corpora]
    for corpus in corpora:  # first, because a child starts with its parent's peak memory
        print(corpus.name)
        cold(corpus, options.batch)
    for corpus in corpora:
        models = {"default": paraph.Verifier().model(corpus.kind), "paper": papers_pipeline(corpus.kind)}
        writers = corpus.writers[:: max(1, len(corpus.writers) // options.writers)]
        rounds = [{name: warm(model, writer) for name, model in models.items()} for writer in (writers[0], *writers)]
        ours, theirs = ([ms for one in rounds[1:] for ms in one[name][1]] for name in models)
        print(f"{corpus.name}, {os.cpu_count()} cores")
        print(f"  verdict {median(ours):.1f} ms (mean {mean(ours):.1f}); the paper's {median(theirs):.1f} ms: ", end="")
        print(f"{median(theirs) / median(ours):.1f} times as fast")
        print(f"  template {median(one['default'][0] for one in rounds[1:]):.1f} ms beyond describing")


if __name__ == "__main__":
    main()
