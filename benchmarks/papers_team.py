"""What each process runs when one is compared with two: `papers_team.py CORPUS WRITERS EPOCHS SEEDS OUT`.

DACFRN learns from four signatures of each writer, and names the writers of the rest. Untrained, it can only guess,
so a fault in sharing the work would show.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch

from paraph import read_corpus
from paraph.engines.dacfrn_matcher import to_input
from paraph.evaluation.slices import some_writers
from paraph.training.course import Lesson
from paraph.training.dacfrn_course import DacfrnCourse, augmented
from paraph.training.hands import Hand
from paraph.training.settings import Settings
from paraph.training.team import Team

LEARNT = 4


def main(corpus, writers, epochs, seeds, out):
    team, cpu, course = Team.of_this_process(), torch.device("cpu"), DacfrnCourse(Settings(epochs=int(epochs)))
    traces = [[file.read() for file in w.genuine] for w in some_writers(read_corpus(corpus), int(writers)).writers]
    examples = augmented([Hand(own[:LEARNT], ()) for own in traces], 0)
    asked, truth = zip(*((to_input(t), writer) for writer, own in enumerate(traces) for t in own[LEARNT:]), strict=True)
    with team.gathered(cpu):
        taught = [course.fit_classifier(examples, Lesson("", seed, cpu, team=team)) for seed in range(int(seeds))]
    if team.leads:
        named = [classifier.logits(np.stack(asked)).argmax(1).numpy() for classifier in taught]
        Path(out).write_text(json.dumps([100 * np.mean(names == truth) for names in named]))


if __name__ == "__main__":
    main(*sys.argv[1:])
