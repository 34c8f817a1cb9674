"""Making models: training and calibration."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.cli import options
from paraph.cli.output import say, show_progress
from paraph.errors import ParaphError
from paraph.training.settings import Labels, Settings

commands = typer.Typer()

Out = Annotated[Path, typer.Option("--out", "-o", help="The model folder to write.")]


@commands.command()
def train(
    paths: options.Corpora,
    out: Out = Path("model"),
    engine: options.Engine = "default",
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the engine's weights.")
    ] = False,
    dev: Annotated[
        list[Path] | None, typer.Option(help="A corpus of other writers to calibrate on. May repeat.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="Without --dev, calibrate by cross-validation.")] = 3,
    steps: Annotated[int | None, typer.Option(min=1, show_default="the recipe's")] = None,
    episodes: Annotated[int | None, typer.Option(min=1, help="Writers in a step.", show_default="the recipe's")] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="For the papers' engines.", show_default="the paper's")
    ] = None,
    labels: Annotated[Labels | None, typer.Option(help="A vanilla network's classes.", show_default="k+1")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    device: options.Device = None,
) -> None:
    """Fine-tune an engine on corpora, or train one afresh. Run it again to resume."""
    from paraph.reading.corpus import read_corpus
    from paraph.training import train as training

    settings = Settings(engine, from_scratch, steps, episodes, seed, folds, device, epochs, labels)
    corpora, dev_corpora = [read_corpus(path) for path in paths], [read_corpus(path) for path in dev or ()]
    with show_progress() as progress:
        folder = training.train(corpora, out, settings, dev_corpora, progress)
    if folder:
        _announce(folder)


@commands.command()
def calibrate(
    paths: options.Corpora,
    out: Out = Path("model"),
    traces: Annotated[
        list[Path] | None,
        typer.Option(help="The same writers' traces, once for each corpus of scans: calibrate paper against tablet."),
    ] = None,
    writers: options.Writers = None,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="Turn signatures upside down, if the model was trained on these writers.")
    ] = False,
    engine: options.Engine = "default",
    device: options.Device = None,
) -> None:
    """Refit an engine's likelihood ratios and thresholds on your own corpora."""
    from paraph.evaluation.slices import some_writers
    from paraph.reading.corpus import read_corpus
    from paraph.training import calibrate as fitting
    from paraph.training.mirroring import mirrored

    if mirror and traces:
        raise ParaphError("--mirror has no meaning with --traces.")
    corpora = [some_writers(read_corpus(path), writers) for path in paths]
    corpora = list(map(mirrored, corpora)) if mirror else corpora
    with show_progress() as progress:
        if traces:
            folder = fitting.calibrate_across(corpora, list(map(read_corpus, traces)), out, engine, device, progress)
        else:
            folder = fitting.calibrate(corpora, out, engine, device, progress)
    _announce(folder)


def _announce(folder: Path) -> None:
    say(f"Wrote {folder}; its README.md says how it was calibrated. Use it with --engine {folder.parent}")
