"""Making models: training and calibration."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.cli import options
from paraph.cli.output import say, show_progress
from paraph.errors import ParaphError
from paraph.training.settings import Labels, Network, Settings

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
    network: Annotated[
        Network | None, typer.Option(help="Train this in place of an engine: it finds signatures, or lifts their ink.")
    ] = None,
    pages: Annotated[
        list[Path] | None, typer.Option(help="With --network: a zip of real pages and their boxes.json. May repeat.")
    ] = None,
    boxes: Annotated[Path | None, typer.Option(help="The boxes of a zip of pages that has none.")] = None,
    hold_out: Annotated[
        list[str] | None, typer.Option(help="Names of pages to leave out, such as 'axis*'. May repeat.")
    ] = None,
    fonts: Annotated[Path, typer.Option(help="With --network: fonts to print with.")] = Path("/usr/share/fonts"),
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    device: options.Device = None,
) -> None:
    """Fine-tune an engine on corpora, train one afresh, or train a network that reads paper. Run it again to resume."""
    from paraph.reading.corpus import read_corpus
    from paraph.training import train as training
    from paraph.training.paper_networks import Paper, train_network

    if network and (dev or engine != "default"):
        raise ParaphError("--dev and --engine have no meaning with --network.")
    if not network and (pages or boxes or hold_out):
        raise ParaphError("--pages, --boxes and --hold-out need --network.")
    settings = Settings(engine, from_scratch, steps, episodes, seed, folds, device, epochs, labels)
    corpora, dev_corpora = [read_corpus(path) for path in paths], [read_corpus(path) for path in dev or ()]
    with show_progress() as progress:
        if network:
            paper = Paper(pages or (), boxes, hold_out or (), fonts)
            folder: Path | None = train_network(network, corpora, paper, out, settings, progress)
        else:
            folder = training.train(corpora, out, settings, dev_corpora, progress)
    if network:
        say(f"Wrote {folder}. To use it, put it in place of the folder of that name in the package paraph_models.")
    elif folder:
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
