"""Error rates on corpora."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from paraph.cli import options
from paraph.cli.output import complain, print_json, print_table, say, show_progress
from paraph.storage import Output, starts_with
from paraph.verdicts.verdict import Policy

commands = typer.Typer()

REPORT = Output("an evaluation", starts_with(rb"<!DOCTYPE html>.*<title>Paraph evaluation</title>"), 0o666)


class Named(StrEnum):
    COUNTER = "counter"
    ACROSS = "across"
    VANILLA = "vanilla"
    DACFRN = "dacfrn"


@commands.command()
def evaluate(
    paths: options.Corpora,
    references: Annotated[int | None, typer.Option(min=1, help="For each writer.", show_default="5")] = None,
    repeats: Annotated[
        int | None, typer.Option(min=1, help="Random draws of references.", show_default="3 for scans, 10 for traces")
    ] = None,
    first: Annotated[bool, typer.Option("--first", help="Take each writer's earliest signatures, once.")] = False,
    named: Annotated[
        Named | None,
        typer.Option(
            "--protocol",
            help="counter: the earliest as references, and queries in other pens. across: from one sheet to another. "
            "Or a paper's.",
        ),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="For the networks that --protocol dacfrn trains.", show_default="200")
    ] = None,
    stress: Annotated[bool, typer.Option("--stress", help="Also change the queries as a counter does.")] = False,
    changes: Annotated[
        list[str] | None, typer.Option("--change", help="Stress with only this change. May repeat.")
    ] = None,
    cheques: Annotated[
        Path | None, typer.Option(help="A folder or zip of signed cheques. Stress then also signs on their paper.")
    ] = None,
    writers: options.Writers = None,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Write an HTML page with charts.")] = None,
    scores: Annotated[Path | None, typer.Option(dir_okay=False, help="Write every comparison as CSV.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Writers at a time.", show_default="one a core")] = None,
    policy: options.PolicyChoice = Policy.STANDARD,
    engine: options.Engine = "default",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Measure a model's error rates on corpora."""
    import torch

    from paraph.evaluation.assessment import assess
    from paraph.evaluation.comparisons import SCORES, encode_comparisons
    from paraph.evaluation.protocol import PAPERS_REFERENCES, Protocol
    from paraph.evaluation.report.page import render_report
    from paraph.evaluation.report.tables import omissions, tables
    from paraph.evaluation.slices import some_writers
    from paraph.evaluation.stress.conditions import OTHER_PENS, changes_for
    from paraph.reading.corpora.corpus import read_corpus, read_images
    from paraph.verdicts.verifier import Verifier

    if named is Named.DACFRN:
        other_engine = engine not in ("default", Named.DACFRN)
        unused = {"references": references, "first": first, "stress": stress, "change": changes, "report": report}
        unused |= {"cheques": cheques, "scores": scores}
        options.refuse(
            unused | {"engine": other_engine}, "with --protocol dacfrn, which trains networks to name writers"
        )
        _identify(paths, writers, repeats, epochs, device, as_json)
        return
    options.refuse({"epochs": epochs}, "without --protocol dacfrn")
    if not (stress or changes):
        options.refuse({"cheques": cheques}, "without --stress or --change")
    if named:
        options.refuse(
            {"first": first, "repeats": repeats}, f"with --protocol {named}, which chooses its own references"
        )
    if report:
        REPORT.check(report)
    if scores:
        SCORES.check(scores)
        options.refuse({"scores": report and report.resolve() == scores.resolve()}, "with the same file as --report")

    verifier, assessments = Verifier(engine, device), []
    counter, across, paper = (named is one for one in (Named.COUNTER, Named.ACROSS, Named.VANILLA))
    counts = [references] if references else PAPERS_REFERENCES if paper else [Protocol.references]
    clean = [Protocol(count, repeats, first or counter, policy, partitioned=paper, across=across) for count in counts]
    for corpus in [some_writers(read_corpus(path), writers) for path in paths]:
        known = changes_for(corpus.kind, read_images(cheques) if cheques else None)
        chosen = changes or (known if stress else ())
        if counter and OTHER_PENS in known and OTHER_PENS not in chosen:
            chosen = [OTHER_PENS, *chosen]
        protocols = [replace(protocol, change=change) for protocol in clean for change in (None, *chosen)]
        with show_progress() as progress:
            assessments.append(assess(verifier, corpus, protocols, progress, jobs or torch.get_num_threads(), known))
        for leak in assessments[-1].leaks:
            complain(f"Warning: the figures for {corpus.name} may flatter. {leak.message}")
        for record in assessments[-1].records if as_json else ():
            print_json(record)
    if not as_json:
        records = [record for one in assessments for record in one.records]
        for place, table in enumerate(tables(records)):
            if place:
                print()
            print_table(table.headings, table.rows)
        for sentence in omissions(records):
            say(sentence)
    if scores:
        runs = ((one.corpus.name, *run) for one in assessments for run in one.trials.items())
        SCORES.write(scores, encode_comparisons(runs))
    if report:
        REPORT.write(report, render_report(engine, assessments).encode(errors="replace"))


def _identify(
    paths: list[Path], writers: int | None, repeats: int | None, epochs: int | None, device: str | None, as_json: bool
) -> None:
    from paraph.evaluation.omissions import omissions_in_words, with_too_few
    from paraph.evaluation.report.tables import IDENTIFICATION_LABELS, in_columns
    from paraph.evaluation.slices import some_writers
    from paraph.reading.corpora.corpus import read_corpus
    from paraph.training.papers.dacfrn_recipe import SIGNATURES
    from paraph.training.papers.identification import measure_identification

    corpora = [some_writers(read_corpus(path), writers) for path in paths]
    with show_progress() as progress:
        records = measure_identification(corpora, repeats, epochs, device, progress)
    left_out = [omission for corpus in corpora for omission in with_too_few(corpus, SIGNATURES)]
    for record in records if as_json else ():
        print_json(record | {"left_out": left_out})
    if not as_json:
        table = in_columns(records, "classifier", IDENTIFICATION_LABELS)
        print_table(table.headings, table.rows)
        for sentence in omissions_in_words(left_out):
            say(sentence)
