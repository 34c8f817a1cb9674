"""How well the guard does on real signatures: `python benchmarks/guard.py {sets,coarse} CORPUS...`

`sets` draws references from each writer's first 20 signatures, alone and mixed with the next writer's. A mixed set is
scored even if it would be refused, as a vault does for a writer whom it already holds.
`coarse` shrinks scans, and judges them against each writer's first five, shrunk or not.
"""

import argparse
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from vault.shares import show

from paraph import ParaphError, Policy, Verifier, read_corpus
from paraph.engines.coarseness import is_coarse
from paraph.engines.guard import are_few
from paraph.verdicts.reasons import Code
from paraph.verdicts.verifier import judge

SIGNATURES, QUERIES = 20, 4
MIXTURES = [(4, 1), (3, 2), (2, 2), (4, 2), (6, 6)]


def accepted(model, template, queries):
    return [v.outcome == "accept" for v in judge(model, template, queries, Policy.STANDARD)] if queries else []


def sets(model, corpus, options):
    engine, rng, trials = model.engine, np.random.default_rng(0), defaultdict(list)
    writers = [engine.describe(f.read() for f in w.genuine[:SIGNATURES]) for w in corpus.writers[:: options.every]]
    writers = [[replace(one, signature=None) for one in writer] for writer in writers if len(writer) >= 10]
    for first, second in zip(writers, [*writers[1:], writers[0]], strict=True):
        for _ in range(options.sets):
            ours, theirs = ([writer[index] for index in rng.permutation(len(writer))] for writer in (first, second))
            for count in (5, 10):
                template, outlier = engine.assemble_template(ours[:count])
                odd = len(template.references) - len(engine.guard.groups(template.distances)[0])
                trials[f"genuine {count}: refused by compare"].append(outlier is not None)
                trials[f"genuine {count}: refused at enrolment"].append(not are_few(odd, count))
                trials[f"genuine {count}: none trusted"].append(not engine.guard.trusted(template.distances))
                if count == 5:
                    verdicts = judge(model, template, ours[5:], Policy.STANDARD)
                    trials["genuine 5: queries held back by doubt"] += [v.has(Code.DOUBTED_REFERENCE) for v in verdicts]
            for own, other in MIXTURES:
                template, outlier = engine.assemble_template(ours[:own] + theirs[:other])
                trials[f"{own}+{other}: found out"].append(outlier is not None)
                queries = theirs[other : other + QUERIES]
                trials[f"{own}+{other}: second person accepted"] += accepted(model, template, queries)
    return trials


def shrunk(engine, scans, share, enlarge):
    """A scan in which no signature is left gets no verdict, and is not counted."""
    described = []
    for scan in scans:
        grey = cv2.resize(scan.grey, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
        if enlarge:
            grey = cv2.resize(grey, scan.grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
        with suppress(ParaphError):
            described += engine.describe([replace(scan, grey=grey)])
    return described


def coarse(model, corpus, options):
    engine, trials = model.engine, defaultdict(list)
    for writer in corpus.writers[:: options.every]:
        genuine, forged = ([file.read() for file in files] for files in (writer.genuine, writer.forged))
        whole = engine.describe(genuine)
        trials["genuine below the floor as they are"] += map(is_coarse, whole)
        fine = engine.assemble_template(whole[:5])[0]
        for dpi, enlarge in [(100, False), (75, False), (50, False), (50, True)]:
            references, queries = (shrunk(engine, s, dpi / options.dpi, enlarge) for s in (genuine[:5], forged))
            title = f"{dpi} dpi{', enlarged' if enlarge else ''}:"
            trials[f"{title} below the floor"] += map(is_coarse, queries)
            trials[f"{title} forged, query alone"] += accepted(model, fine, queries)
            if references:
                template = engine.assemble_template(references)[0]
                trials[f"{title} forged, both"] += accepted(model, template, queries)
    return trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["sets", "coarse"])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use one writer in so many")
    parser.add_argument("--sets", type=int, default=5, help="random sets of each size, for each writer")
    parser.add_argument("--dpi", type=int, default=300, help="of the corpora's scans")
    options, verifier = parser.parse_args(), Verifier()
    for corpus in map(read_corpus, options.corpora):
        measure = sets if options.measure == "sets" else coarse
        show(corpus.name, measure(verifier.model(corpus.kind), corpus, options))


if __name__ == "__main__":
    main()
