"""What each process runs when one is compared with two: `papers_processes.py CORPUS WRITERS EPOCHS SEEDS OUT`.

DACFRN learns from four signatures of each writer, and names the writers of the rest. Untrained, it can only guess,
so a fault in sharing the work would show.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch

from paraph import read_corpus
from paraph.engines.papers.dacfrn_matcher import to_input
from paraph.evaluation.slices import some_writers
from paraph.training.papers.dacfrn_recipe import DacfrnRecipe, augmented
from paraph.training.processes import Processes
from paraph.training.recipe import Job
from paraph.training.samples import WriterSamples
from paraph.training.settings import TrainingSettings

LEARNT = 4


def main(corpus, writers, epochs, seeds, out):
    processes, cpu, recipe = (
        Processes.of_this_process(),
        torch.device("cpu"),
        DacfrnRecipe(TrainingSettings(epochs=int(epochs))),
    )
    traces = [[file.read() for file in w.genuine] for w in some_writers(read_corpus(corpus), int(writers)).writers]
    examples = augmented([WriterSamples(own[:LEARNT], ()) for own in traces], 0)
    asked, truth = zip(*((to_input(t), writer) for writer, own in enumerate(traces) for t in own[LEARNT:]), strict=True)
    with processes.gathered(cpu):
        taught = [
            recipe.fit_classifier(examples, Job("", seed, cpu, processes=processes)) for seed in range(int(seeds))
        ]
    if processes.leads:
        named = [classifier.logits(np.stack(asked)).argmax(1).numpy() for classifier in taught]
        Path(out).write_text(json.dumps([100 * np.mean(names == truth) for names in named]))


if __name__ == "__main__":
    main(*sys.argv[1:])
