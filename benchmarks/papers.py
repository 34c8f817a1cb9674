"""Fill in the tables of docs/researcher/papers.md: `python benchmarks/papers.py DATA`.

DATA holds offline/ and online/. Results are kept in papers.json under the model's hash and the experiment's
settings, so only what has changed runs again. After a change of code alone, name what it touches with --again.
"""

import argparse
import json
import re
from pathlib import Path
from statistics import fmean

import papers_experiments as experiments
import torch
from papers_experiments import CEDAR, PAPERS_PROTOCOL, SVC

from paraph import Verifier, read_corpus
from paraph.cli.output import show_progress
from paraph.evaluation.assessment import assess, protocol_facts
from paraph.evaluation.report.tables import IDENTIFICATION_LABELS, interval, number, with_deviation
from paraph.evaluation.trials import Protocol
from paraph_common.files import write_whole

PAGE, RESULTS = Path(__file__).parents[1] / "docs/researcher/papers.md", Path(__file__).with_suffix(".json")
PARTS = ("vanilla", "dacfrn", "identification", "resolution", "labels", "processes")
ENGINES = [("vanilla", CEDAR), ("vanilla", SVC), ("dacfrn", SVC)]
CORPORA = {CEDAR: "CEDAR", SVC: "SVC2004 Task 2"}
PROTOCOLS = [Protocol(), PAPERS_PROTOCOL, Protocol(12, partitioned=True)]
MISSING = ["not measured"]

# The vanilla paper's K+1 figures with augmentation (its Tables 3, 5 and 6), and the DACFRN paper's.
PUBLISHED_VANILLA = [
    ["Published, trained on GPDS-960", "CEDAR", "–", "4.23 ± 0.30", "–", "–", "3.41 ± 0.11"],
    [
        "Published, trained on GPDS-960",
        "GPDS-300",
        "2.96 ± 0.09",
        "1.86 ± 0.11",
        "98.76 ± 0.08",
        "2.28 ± 0.04",
        "1.12 ± 0.18",
    ],
    [
        "Published, online",
        "GPDS synthetic",
        "0.05 ± 0.01",
        "0.01 ± 0.01",
        "100.00 ± 0.00",
        "0.04 ± 0.01",
        "0.01 ± 0.00",
    ],
]
PUBLISHED_SIZES = {(150, 220): "4.17 / 2.74", (200, 300): "3.08 / 2.05", (250, 375): "2.96 / 1.86"}
PUBLISHED_LABELS = {
    "k+1": ("0.19 / 0.06", "2.96 / 1.86"),
    "kx2": ("0.91 / 0.29", "3.48 / 2.14"),
    "genuine": ("–", "– / 5.02"),
}
PUBLISHED_DACFRN = ["Published, on private data", "197", "10", "200", "99", "99", "99", "99.32", "0.99", "–"]


class Results:
    """Gives an experiment's records: kept ones, or else fresh ones, or none if its part is skipped."""

    def __init__(self, given, progress):
        self.given, self.progress = given, progress
        self.kept = json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {}
        for file in given.merge:
            for key, records in json.loads(file.read_text("utf-8")).items():
                self._keep(key, records)
        self.used = {}

    def experiment(self, run, model="", **settings):
        key = " ".join([run.__name__, *([model] if model else []), *(f"{k}={v}" for k, v in settings.items())])
        if self._due(run.__name__, key):
            self._keep(key, run(self.given.data, self.progress, **settings))
        return self._use(key)

    def evaluation(self, engine, path):
        """A record, or None, for each of `PROTOCOLS`."""
        verifier, corpus = Verifier(engine), read_corpus(self.given.data / path)
        facts = {
            "model": verifier.model(corpus.kind).engine.model,
            "corpus": corpus.name,
            "writers": len(corpus.writers),
        }
        wanted = {protocol: facts | protocol_facts(protocol, corpus.kind) for protocol in PROTOCOLS}
        keys = {protocol: " ".join([engine, *map(str, own.values())]) for protocol, own in wanted.items()}
        for line in (line for file in self.given.take for line in file.read_text("utf-8").splitlines()):
            for protocol, own in wanted.items():
                if own.items() <= json.loads(line).items():
                    self._keep(keys[protocol], [json.loads(line)])
        if due := [protocol for protocol, key in keys.items() if self._due(engine, key)]:
            records = assess(verifier, corpus, due, self.progress, torch.get_num_threads()).records
            for protocol, record in zip(due, records, strict=True):
                self._keep(keys[protocol], [record])
        return [next(iter(self._use(key)), None) for key in keys.values()]

    def save(self, results):
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(records)}" for key, records in results.items())
        write_whole(RESULTS, f"{{\n{lines}\n}}\n".encode())

    def _due(self, part, key):
        return part not in self.given.skip and (key not in self.kept or part in self.given.again)

    def _keep(self, key, records):
        self.kept[key] = json.loads(json.dumps(records), parse_float=lambda text: round(float(text), 4))
        self.save(self.kept)

    def _use(self, key):
        if key in self.kept:
            self.used[key] = self.kept[key]
        return self.kept.get(key, [])


def tables(results):
    """The rows of each table, by the name in its marker."""
    found = {(f"`{engine}`", CORPORA[path]): results.evaluation(engine, path) for engine, path in ENGINES}
    vanilla_scans = Verifier("vanilla").model("scan").engine.model
    return {
        "engines": [[*names, *(_side_by_side(own) if own else MISSING)] for names, (own, _, _) in found.items()],
        "vanilla protocol": [
            *([*names, *_papers_figures(five, twelve)] for names, (_, five, twelve) in found.items()),
            *PUBLISHED_VANILLA,
        ],
        "identification": [*(list(_identification(results)) or [MISSING]), PUBLISHED_DACFRN],
        "resolution": [
            [
                "{} × {}".format(*size),
                *_rates(
                    results.experiment(experiments.resolution, vanilla_scans, size=size, writers=11, negatives=150)
                ),
                published,
            ]
            for size, published in PUBLISHED_SIZES.items()
        ],
        "labels": [
            [
                f"`{choice}`",
                *_rates(results.experiment(experiments.labels, choice=choice, epochs=100)),
                *published,
            ]
            for choice, published in PUBLISHED_LABELS.items()
        ],
        "processes": [[str(count), *_accuracies(results, count)] for count in (1, 2)],
    }


def _accuracies(results, count):
    records = results.experiment(experiments.processes, count=count, writers=20, epochs=40, seeds=3)
    each = [record["accuracy"] for record in records]
    return [number(fmean(each)), ", ".join(map(number, each))] if each else MISSING


def _side_by_side(record):
    shares = ("eer_writer", "eer_random", "forgeries_accepted", "genuine_rejected", "genuine_reviewed")
    return [number(record["eer_global"]), interval(record, "eer_global"), *(number(record[key]) for key in shares)]


def _papers_figures(five, twelve):
    if not (five and twelve):
        return MISSING
    rates = ("eer_global", "eer_writer")
    return [*(with_deviation(five, key) for key in (*rates, "auc_writer")), *(with_deviation(twelve, k) for k in rates)]


def _identification(results):
    for record in results.experiment(experiments.identification, repeats=10, epochs=200):
        yield [record["classifier"], *(with_deviation(record, key) for key in IDENTIFICATION_LABELS)]


def _rates(records):
    for record in records:
        return [
            with_deviation(record, "eer_global"),
            interval(record, "eer_global"),
            with_deviation(record, "eer_writer"),
        ]
    return [*MISSING, "", ""]


def fill(page, name, rows):
    """A table follows its marker. Its heading and rule stay, and the rest is replaced."""
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    filled, count = re.subn(rf"(<!-- {name} -->\n\n\|.*\n\|.*\n)(\|.*\n)*", lambda table: table[1] + body, page)
    if count != 1:
        raise SystemExit(f"{PAGE} has no table marked {name!r}.")
    return filled


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--skip", nargs="+", choices=PARTS, default=[], help="run nothing of these parts")
    parser.add_argument("--again", nargs="+", choices=PARTS, default=[], help="run these parts, kept or not")
    parser.add_argument("--take", nargs="+", type=Path, default=[], help="files of `paraph evaluate --json` lines")
    parser.add_argument("--merge", nargs="+", type=Path, default=[], help="results like papers.json, from elsewhere")
    with show_progress() as progress:
        results = Results(parser.parse_args(), progress)
        found = tables(results)
    page = PAGE.read_text("utf-8")
    for name, rows in found.items():
        page = fill(page, name, rows)
    write_whole(PAGE, page.encode())
    results.save(results.used)


if __name__ == "__main__":
    main()
