"""The GPU beside the CPU, on the same files: `python benchmarks/gpu.py CORPUS...`"""

import argparse
import time
from statistics import median

from speed import REFERENCES, warm

import paraph
from paraph.evaluation.slices import some_writers
from paraph.evaluation.trials import Protocol, run_trials

BATCH, BATCHES = 1024, 10


def verdicts(model, corpus):
    trials = run_trials(model, corpus, Protocol(REFERENCES, repeats=1))
    return [attempt.verdict for trial in trials for attempt in trial.attempts]


def encoded_a_second(matcher, corpus):
    """From prepared inputs in main memory, so the copy to the GPU counts."""
    inputs = [matcher.prepare(writer.genuine[0].read()) for writer in corpus.writers]
    batch, seconds = (inputs * BATCH)[:BATCH], []
    for _ in range(BATCHES):
        start = time.perf_counter()
        matcher.encode(batch)[-1]["feature"].cpu()  # waits for the GPU
        seconds.append(time.perf_counter() - start)
    return BATCH / median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--writers", type=int, default=10)
    options = parser.parse_args()
    for path in options.corpora:
        corpus = some_writers(paraph.read_corpus(path), options.writers)
        cpu, gpu = (paraph.Verifier(device=device).model(corpus.kind) for device in ("cpu", "cuda"))
        pairs = list(zip(verdicts(cpu, corpus), verdicts(gpu, corpus), strict=True))
        same = sum(ours.outcome == theirs.outcome for ours, theirs in pairs)
        apart = max(abs(ours.score - theirs.score) for ours, theirs in pairs)
        print(corpus.name)
        print(f"  {same} of {len(pairs)} verdicts as on the CPU; scores at most {apart:.3f} apart")
        for name, model in (("GPU", gpu), ("CPU", cpu)):
            print(f"  verdict on the {name} {median(ms for w in corpus.writers for ms in warm(model, w)[1]):.1f} ms")
        print(f"  the network encodes {encoded_a_second(gpu.engine.matcher, corpus):,.0f} a second")


if __name__ == "__main__":
    main()
