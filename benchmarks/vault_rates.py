"""How often enrolment and the copy check are right, on real signatures: `python benchmarks/vault_rates.py CORPUS...`

Each writer's sets of five go through enrolment's own inspection, as they are and with one signature swapped for a
stranger's. Then one set is enrolled in a vault, the writer's other signatures are verified, and so are altered
copies of specimens and of those queries. Last, one signature of each writer is identified among all of them.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from vault_copying import COPYINGS

from paraph import ParaphError, read_corpus
from paraph.vault import EnrolmentError, SignatureFile, Vault
from paraph.vault.inspection import inspect
from paraph.vault.signings import Signing, try_signing


def measure(corpus, vault, rng, options):
    """For each figure, a list of trials that came out true or false."""
    verifier, trials = vault.settings.verifier(), defaultdict(list)
    writers = {}
    for writer in corpus.writers[: options.writers]:
        files = [SignatureFile(file.name, file.read_bytes()) for file in writer.genuine[: options.signatures]]
        if len(files) > 5:
            writers[writer.name] = [try_signing(verifier, file) for file in files]

    def draw(signings, count):
        return [signings[place] for place in rng.permutation(len(signings))[:count]]

    def is_flagged(verified):
        return any("is a copy" in reason for reason in verified.verdict.reasons)

    causes, held_out = Counter(), {}
    for number, signings in writers.items():
        for _ in range(options.sets):
            five = draw(signings, 5)
            problems = [check.problem for check in inspect(verifier, five).checks if check.problem]
            trials["genuine sets refused"].append(bool(problems))
            causes.update({problem[:20] for problem in problems})
            stranger = draw(writers[rng.choice([other for other in writers if other != number])], 1)
            checks = inspect(verifier, five[:4] + stranger).checks
            trials["sets with a stranger caught"].append(any(check.problem for check in checks))
            trials["the stranger's signature named"].append(bool(checks[-1].problem))

        readable = [signing for signing in draw(signings, len(signings)) if isinstance(signing, Signing)]
        specimens, queries = readable[:5], readable[5:]
        try:
            enrolment = vault.specimens.enrol(number, [signing.file for signing in specimens])
        except EnrolmentError:
            continue
        trials["new writers taken for enrolled ones"].append(bool(enrolment.check.lookalikes))
        held_out[number] = queries[0].file
        for query in queries:
            verified = vault.verifications.verify(number, query.file)
            trials["genuine queries flagged as copies"].append(is_flagged(verified))
        for copying in COPYINGS[corpus.kind]:
            copy = SignatureFile("copy", copying(draw(draw([specimens, queries], 1)[0], 1)[0].signature, rng))
            with suppress(ParaphError):  # altered until it is no signature, which gets no verdict
                flagged = is_flagged(vault.verifications.verify(number, copy))
                trials["altered copies flagged"].append(flagged)
                trials[f"  {copying.__name__}"].append(flagged)
    for number, file in held_out.items():
        trials["writers identified first"].append(vault.identify(file)[0].writer.number == number)
    return trials, causes


def show(title, trials):
    print(title)
    for figure, results in trials.items():
        print(f"  {figure:40} {100 * np.mean(results):6.2f}%  ({sum(results)} of {len(results)})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--writers", type=int, help="the first so many of each corpus")
    parser.add_argument("--signatures", type=int, default=15, help="the first so many of each writer")
    parser.add_argument("--sets", type=int, default=4, help="random sets of five for each writer")
    options = parser.parse_args()
    together = defaultdict(list)
    for corpus in map(read_corpus, options.corpora):
        with tempfile.TemporaryDirectory() as folder, Vault.create(folder, "benchmark", "a password")[0] as vault:
            trials, causes = measure(corpus, vault, np.random.default_rng(0), options)
            show(f"{corpus.name}, model {vault.settings.verifier().model(corpus.kind).engine.model}", trials)
        print(f"  genuine sets were refused for: {dict(causes)}")
        for figure, results in trials.items():
            together[figure] += results
    show("All corpora", together)


if __name__ == "__main__":
    main()
