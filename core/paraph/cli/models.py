"""Making models: training and calibration."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli import options
from paraph.cli.output import print_json, print_table, say, show_progress
from paraph.cli.vault.access import Location, signed_in
from paraph.errors import ParaphError
from paraph.training.settings import Labels, Network, TrainingSettings

if TYPE_CHECKING:
    from paraph.verdicts.forecast import Forecast

commands = typer.Typer()

OUT = "The model folder to write."


@commands.command()
def train(
    paths: options.Corpora,
    out: Annotated[Path, typer.Option("--out", "-o", help=OUT)] = Path("model"),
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
    rate: Annotated[
        float | None, typer.Option(min=1e-7, max=0.1, help="The peak learning rate.", show_default="the recipe's")
    ] = None,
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
    from paraph.reading.corpora.corpus import read_corpus
    from paraph.training import train as training
    from paraph.training.paper_networks import PageSources, train_network

    if network and (dev or engine != "default"):
        raise ParaphError("--dev and --engine have no meaning with --network.")
    if not network and (pages or boxes or hold_out):
        raise ParaphError("--pages, --boxes and --hold-out need --network.")
    settings = TrainingSettings(engine, from_scratch, steps, episodes, seed, folds, device, epochs, labels, rate)
    corpora, dev_corpora = [read_corpus(path) for path in paths], [read_corpus(path) for path in dev or ()]
    with show_progress() as progress:
        if network:
            paper = PageSources(pages or (), boxes, hold_out or (), fonts)
            folder: Path | None = train_network(network, corpora, paper, out, settings, progress)
        else:
            folder = training.train(corpora, out, settings, dev_corpora, progress)
    if network:
        say(f"Wrote {folder}. To use it, put it in place of the folder of that name in the package paraph_models.")
    elif folder:
        _announce(folder)


@commands.command()
def calibrate(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[CORPUS]...", help="Folders or zips of WRITER/genuine and WRITER/forged."),
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help=OUT, show_default="model")] = None,
    traces: Annotated[
        list[Path] | None,
        typer.Option(help="The same writers' traces, once for each corpus of scans: calibrate paper against tablet."),
    ] = None,
    writers: options.Writers = None,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="Turn signatures upside down, if the model was trained on these writers.")
    ] = False,
    engine: Annotated[
        str | None, typer.Option(help="A shipped engine or a model folder.", show_default="default, or the vault's")
    ] = None,
    location: Location = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Refit an engine's likelihood ratios and thresholds on corpora with forgeries.

    Without forgeries, tell the review rate of each policy. Without a corpus, tell it from the vault's accepted
    signatures.
    """
    from paraph.evaluation.genuine import later_signatures
    from paraph.evaluation.slices import some_writers
    from paraph.reading.corpora.corpus import read_corpus
    from paraph.training.calibration import calibrate as fitting
    from paraph.training.calibration.mirroring import mirrored
    from paraph.verdicts.forecast import forecast
    from paraph.verdicts.verifier import Verifier

    if not paths:
        options.refuse({"out": out, "traces": traces, "writers": writers, "mirror": mirror}, "without a corpus")
        with signed_in(location, engine, device) as vault, show_progress() as progress:
            forecasts = vault.forecast(progress)
        return _print_forecasts(forecasts, as_json)
    options.refuse({"vault": location}, "with a corpus")
    options.refuse({"mirror": mirror and traces}, "with --traces")
    corpora, engine = [some_writers(read_corpus(path), writers) for path in paths], engine or "default"
    corpora = list(map(mirrored, corpora)) if mirror else corpora
    if not (out or traces or any(writer.forged for corpus in corpora for writer in corpus.writers)):
        with show_progress() as progress:
            forecasts = forecast(later_signatures(Verifier(engine, device), corpora, progress))
        return _print_forecasts(forecasts, as_json)
    options.refuse({"json": as_json}, "when a model is written")
    out = out or Path("model")
    with show_progress() as progress:
        if traces:
            folder = fitting.calibrate_across(corpora, list(map(read_corpus, traces)), out, engine, device, progress)
        else:
            folder = fitting.calibrate(corpora, out, engine, device, progress)
    return _announce(folder)


def _print_forecasts(forecasts: Sequence["Forecast"], as_json: bool) -> None:
    if as_json:
        for one in forecasts:
            print_json(asdict(one))
        return
    say(f"Of {forecasts[0].signatures:,} genuine signatures, in per cent:")
    rows = (
        [
            one.policy,
            *(f"{rate:.1f}" for rate in (one.genuine_accepted, one.genuine_reviewed)),
            "{:.1f} to {:.1f}".format(*one.genuine_reviewed_interval),
            f"{one.genuine_rejected:.1f}",
        ]
        for one in forecasts
    )
    print_table(["Policy", "Accepted", "Reviewed", "95% interval", "Rejected"], rows)
    say("Nothing was changed. Without forgeries, the share of them that passes here cannot be measured.")


def _announce(folder: Path) -> None:
    say(f"Wrote {folder}; its README.md says how it was calibrated. Use it with --engine {folder.parent}")
