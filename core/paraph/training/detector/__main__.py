"""Train the detector that finds signatures on pages. Run it again to resume."""

import argparse
from pathlib import Path

from paraph.reading.corpus import read_corpus
from paraph.training.detector.letters import read_letters
from paraph.training.detector.recipe import train_detector
from paraph.training.loop import Run

STEPS = 2400


def report(stage: str, done: int, total: int) -> None:
    if done % 100 == 0:
        print(f"{stage}: {done}/{total}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m paraph.training.detector", description=__doc__)
    parser.add_argument("pages", type=Path, help="a zip of pages and their boxes.json; 30%% of them are held out")
    parser.add_argument("corpora", type=Path, nargs="+", help="corpora of signatures to paste on generated pages")
    parser.add_argument("--out", type=Path, default=Path("detector"), help="the folder to write")
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/fonts"))
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    run = Run("Training", given.steps, given.seed, given.out / f"checkpoint-{given.seed}-{given.steps}.safetensors")
    letters, corpora = read_letters(given.pages, held_out=False), [read_corpus(path) for path in given.corpora]
    train_detector(letters, corpora, given.fonts, given.out / "weights.safetensors", run, report)


if __name__ == "__main__":
    main()
