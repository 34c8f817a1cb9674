"""How often enrolment and the copy check are right, on real signatures: `python benchmarks/vault/rates.py CORPUS...`

Each writer's sets of five go through enrolment's own inspection, as they are and with one signature swapped for a
stranger's. Then one set is enrolled in a vault, the writer's other signatures are verified, and so are altered
copies of specimens and of those queries. Forged traces are compared whole and cut short. Last, one signature of each
writer is identified among all of them.

Each query comes two days after the last, so that no limit on attempts holds it back.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import timedelta
from itertools import product
from pathlib import Path

import numpy as np
from copying import ALTERATIONS, COPYINGS, cut_short
from shares import show

from paraph import ParaphError, read_corpus
from paraph.rules.specimen_quality import OfferedSpecimen, inspect, offer_specimen
from paraph.vault import EnrolmentError, SignatureFile, Vault
from paraph.vault.storage import transaction
from paraph.verdicts.reasons import Code


def verify_later(vault, number, file):
    later = transaction.now() + timedelta(days=2)
    transaction.now = lambda: later
    return vault.verifications.verify(number, file).verdict


def measure(corpus, vault, rng, options):
    """For each figure, a list of trials that came out true or false."""
    verifier, trials = vault.settings.verifier(), defaultdict(list)
    writers, forged = {}, {writer.name: writer.forged[: options.signatures] for writer in corpus.writers}
    for writer in corpus.writers[: options.writers]:
        files = [SignatureFile(file.name, file.read_bytes()) for file in writer.genuine[: options.signatures]]
        if len(files) > 5:
            writers[writer.name] = [offer_specimen(verifier, file) for file in files]

    def draw(signings, count):
        return [signings[place] for place in rng.permutation(len(signings))[:count]]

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

        readable = [signing for signing in draw(signings, len(signings)) if isinstance(signing, OfferedSpecimen)]
        specimens, queries = readable[:5], readable[5:]
        try:
            enrolment = vault.specimens.enrol(number, [signing.file for signing in specimens])
        except EnrolmentError:
            continue
        trials["new writers taken for enrolled ones"].append(bool(enrolment.check.lookalikes))
        held_out[number] = queries[0].file
        for query in queries:
            verdict = verify_later(vault, number, query.file)
            trials["genuine queries flagged as copies"].append(verdict.is_copy)
            trials["genuine queries taken as cut short"].append(verdict.has(Code.CUT_SHORT))
            if verdict.is_copy:
                print(f"  {query.file.name}: {verdict.reasons[0]}")
        for copying in COPYINGS[corpus.kind] + ALTERATIONS[corpus.kind]:
            for originals in (specimens, queries):
                copy = SignatureFile("copy", copying(draw(originals, 1)[0].signature, rng))
                with suppress(ParaphError):  # altered until it is no signature, which gets no verdict
                    verdict = verify_later(vault, number, copy)
                    trials[f"{copying.__name__}: flagged"].append(verdict.is_copy)
                    trials[f"{copying.__name__}: not accepted"].append(verdict.outcome != "accept")
        if corpus.kind == "trace":
            template = verifier.build_template([signing.signature for signing in specimens])
            for file, share in product(forged[number], (0, 0.1, 0.2, 0.3)):
                with suppress(ParaphError):
                    verdict = verifier.verify(template, cut_short(file.read(), share) if share else file.read())
                    trials[f"forgeries less {share:.0%}: accepted"].append(verdict.outcome == "accept")
                    trials[f"forgeries less {share:.0%}: cut short"].append(verdict.has(Code.CUT_SHORT))
    for number, file in held_out.items():
        trials["writers identified first"].append(vault.identify(file)[0].writer.number == number)
    return trials, causes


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
