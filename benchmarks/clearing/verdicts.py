"""Bare scans and traces: `paraph compare` beside the vanilla paper's pipeline, and what recording adds."""

import time
from dataclasses import replace
from statistics import mean, median

import torch
from benchmarks.clearing.bench import OPERATOR, PASSWORD
from benchmarks.clearing.cheques import SPECIMENS, write_list, write_night

import paraph
from paraph.engines.weights import load_matcher
from paraph.evaluation.slices import spread
from paraph.parallel import tune_process
from paraph.vault import EnrolmentError, SignatureFile, Vault
from paraph.verdicts.model import WEIGHTS, find_model
from paraph.verdicts.verifier import judge

WRITERS, QUERIES = 12, 8  # for each writer; half of the queries are forged


def compare(bench):
    """The files are one writer's, over and over. Nothing is kept from one to the next."""
    for corpus, times in ((bench.scans, 3), (bench.traces, 20)):
        ours, theirs = [], []
        for writer in spread(corpus.writers, 4):
            (folder := bench.path()).mkdir()
            for number, file in enumerate(files := writer.genuine + writer.forged):
                (folder / str(number)).write_bytes(file.read_bytes())
            paths = [folder / str(number) for number in range(len(files))]
            references, queries = (f"-r{path}" for path in paths[:SPECIMENS]), paths[SPECIMENS:]
            ours.append(1000 / bench.timed("compare", *queries * times, *references, "--device", "cpu").rate)
            theirs.append(mean(_milliseconds(_papers_pipeline(corpus.kind), writer)))
        cold = bench.timed("compare", paths[-1], *(f"-r{path}" for path in paths[:SPECIMENS]), "--device", "cpu")
        print(f"  {corpus.kind}s: {mean(ours):.1f} ms for each extra file; the paper's pipeline {mean(theirs):.1f} ms")
        print(f"    {mean(theirs) / mean(ours):.1f} times as fast; one file from a cold start {cold.seconds[0]:.1f} s")


def single(bench):
    """One at a time, from a file's bytes."""
    tune_process()
    for corpus in (bench.scans, bench.traces):
        writers, times = spread(corpus.writers, WRITERS), {}
        for device in ("cpu", "cuda")[: 1 + torch.cuda.is_available()]:
            model = paraph.Verifier(device=device).model(corpus.kind)
            times[device] = [ms for writer in (writers[0], *writers) for ms in _milliseconds(model, writer)][QUERIES:]
        print(f"  {corpus.kind}s:", "; ".join(f"{median(ms):.1f} ms on {device}" for device, ms in times.items()))
        print(f"    a vault adds {median(_recording(bench, writers)):.1f} ms")


def recording(bench):
    """What a row of a batch takes beyond an extra file of `compare`, which gets the same files."""
    for corpus in (bench.scans, bench.traces):
        rows = write_night(bench.path(), replace(corpus, writers=spread(corpus.writers, 20)), None, 35)
        listed, queries = write_list(bench.path(".csv"), rows, "writer"), [one.path for one in rows]
        batch = 1000 / bench.timed("batch", listed, "--vault", bench.vault(rows)).rate
        alone = 1000 / bench.timed("compare", *queries, "-r", rows[0].specimens).rate
        print(f"  {corpus.kind}s: {batch:.1f} ms a row; {alone:.1f} ms a file; recording adds {batch - alone:.1f} ms")


def _papers_pipeline(kind):
    """The vanilla engine as the paper runs it: eager, in float32, with nothing folded, on all cores."""
    model = paraph.Verifier("vanilla", "cpu").model(kind)
    matcher = load_matcher(find_model("vanilla", kind) / WEIGHTS).eval().requires_grad_(False)
    return replace(model, engine=replace(model.engine, matcher=matcher))


def _queries(writer):
    return [file.read_bytes() for file in (*writer.genuine[SPECIMENS:][: QUERIES // 2], *writer.forged[: QUERIES // 2])]


def _timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


def _milliseconds(model, writer):
    template, _ = model.engine.assemble_template(
        model.engine.describe(one.read() for one in writer.genuine[:SPECIMENS])
    )

    def verdict(data):
        judge(model, template, model.engine.describe([paraph.decode_signature(data, "query")]), paraph.Policy.STANDARD)

    return [_timed(verdict, data) for data in _queries(writer)]


def _recording(bench, writers):
    """For each query, how much longer a vault takes than a verifier that holds the template."""
    with Vault.create(bench.path(".db"), OPERATOR, PASSWORD)[0] as vault:
        verifier = vault.settings.verifier()
        for writer in writers:
            files = [SignatureFile(file.name, file.read_bytes()) for file in writer.genuine[:SPECIMENS]]
            try:
                vault.specimens.enrol(writer.name, files)
            except EnrolmentError:
                continue
            template = verifier.build_template([file.decode() for file in files])
            for file in (SignatureFile("query", data) for data in _queries(writer)):
                alone = min(_timed(lambda t, f: verifier.verify(t, f.decode()), template, file) for _ in range(2))
                yield _timed(vault.verifications.verify, writer.name, file) - alone
