"""Whether a scan's evidence helps a clerk: `python benchmarks/evidence.py CORPUS...`

Each writer's first five signatures are the references. The colour is counted on the picture that the desktop shows,
for every query that goes to review and for every `--sample`-th of the others.
"""

import argparse
from collections import defaultdict
from contextlib import suppress

import numpy as np
from sklearn.metrics import roc_auc_score

from paraph import ParaphError, Policy, Verifier, read_corpus
from paraph.engines.description import encodings
from paraph.scans.pens import in_another_pen
from paraph.verdicts.verifier import judge
from paraph.verdicts.visible_differences import visible_differences
from paraph_desktop.models.verifying.overlay import UNUSUAL, coloured

REFERENCES = 5


def described(engine, files, change=lambda scan: scan):
    for file in files:
        with suppress(ParaphError):
            yield from engine.describe([change(file.read())])


def colour(strokes):
    """The share of the ink that is coloured, and the coloured pixels on bare paper."""
    is_coloured = np.ptp(coloured(strokes.ink, strokes.points, strokes.unusual, UNUSUAL), axis=2) > 0
    return strokes.ink[is_coloured].sum() / strokes.ink.sum(), np.count_nonzero(is_coloured & (strokes.ink == 0))


def measure(model, corpus, options):
    engine, rng = model.engine, np.random.default_rng(0)
    sampled, reviewed, named, on_paper = defaultdict(list), defaultdict(list), defaultdict(list), 0
    for writer in corpus.writers[:: options.every]:
        template, _ = engine.assemble_template(list(described(engine, writer.genuine[:REFERENCES])))
        later = writer.genuine[REFERENCES:]
        for group, queries, step in (
            ("genuine", described(engine, later), options.sample),
            ("forged", described(engine, writer.forged), options.sample),
            ("other pen", described(engine, later[:: options.sample], lambda scan: in_another_pen(scan, rng)), 1),
        ):
            for place, query in enumerate(queries):
                (verdict,) = judge(model, template, [query], Policy.STANDARD)
                named[group].append(bool(visible_differences(encodings(template.references), query.encoding)))
                if verdict.outcome == "review" or place % step == 0:
                    share, stray = colour(engine.explain(template, query).strokes)
                    on_paper += stray
                    sampled[group] += [share] * (place % step == 0)
                    reviewed[group] += [(share, -verdict.score)] * (verdict.outcome == "review")

    print(f"{corpus.name}: {on_paper} coloured pixels on bare paper")
    for group, shares in sampled.items():
        print(f"  {group}: median {np.median(shares):.0%} of the ink coloured ({len(shares)} queries);", end=" ")
        print(f"a difference named in {np.mean(named[group]):.0%} of {len(named[group])}")
    if reviewed["genuine"] and reviewed["forged"]:
        genuine, forged = np.array(reviewed["genuine"]), np.array(reviewed["forged"])
        truth = [0] * len(genuine) + [1] * len(forged)
        by_colour, by_score = (roc_auc_score(truth, values) for values in np.r_[genuine, forged].T)
        print(f"  review cases: AUC {by_colour:.3f} by colour, {by_score:.3f} by score;", end=" ")
        print(f"median {np.median(genuine[:, 0]):.0%} coloured of {len(genuine)} genuine,", end=" ")
        print(f"{np.median(forged[:, 0]):.0%} of {len(forged)} forged")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--engine", default="default")
    parser.add_argument("--every", type=int, default=1, help="take every n-th writer")
    parser.add_argument("--sample", type=int, default=24)
    options = parser.parse_args()
    model = Verifier(options.engine).model("scan")
    for path in options.corpora:
        measure(model, read_corpus(path), options)


if __name__ == "__main__":
    main()
