from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from paraph import Scan, Trace, read_corpus
from paraph.evaluation.leaks import find_leaks
from paraph.evaluation.provenance import encode_provenance, read_provenance
from paraph.evaluation.slices import some_writers
from paraph.reading.corpora.corpus import Corpus, CorpusFile, CorpusWriter
from paraph.reading.images.raster import encode_png
from paraph.reading.traces.trace_file import encode_trace_file
from paraph.verdicts.model import find_model


def scribble(rng, paper=235, ink=60):
    grey = np.where(rng.random((40, 60)) < 0.1, ink + rng.integers(-9, 9), paper + rng.integers(-9, 9))
    return encode_png(Scan(grey.astype(np.uint8)))


def stroke(rng, seconds=2):
    trace = Trace(rng.random((20, 2)).cumsum(0), np.linspace(0, seconds * rng.lognormal(0, 0.1), 20), np.ones(20))
    return encode_trace_file(trace, datetime(2027, 1, 2))


def corpus(sign, **forgers_way):
    rng = np.random.default_rng(0)

    def files(name, **way):
        return tuple(CorpusFile(f"{name}/{n}", lambda data=sign(rng, **way): data) for n in range(12))  # noqa: B008

    writers = [CorpusWriter(name, files(name), files(f"{name}/forged", **forgers_way)) for name in "abcd"]
    return Corpus("corpus", "scan" if sign is scribble else "trace", tuple(writers))


@pytest.mark.parametrize(
    ("sign", "forgers_way", "causes"),
    [
        (scribble, {}, []),
        (scribble, {"paper": 205}, ["paper tone"]),
        (scribble, {"ink": 100}, ["ink tone"]),
        (stroke, {}, []),
        (stroke, {"seconds": 4}, ["duration"]),
    ],
)
def test_a_cue_that_gives_forgers_away_is_named(sign, forgers_way, causes):
    assert [leak.cause for leak in find_leaks(corpus(sign, **forgers_way))] == causes


def test_a_duplicate_is_named_with_its_original():
    clean = corpus(stroke)
    first, second, *others = clean.writers
    second = replace(second, forged=(*second.forged, replace(first.genuine[3], name="b/again")))
    (leak,) = find_leaks(replace(clean, writers=(first, second, *others)))
    assert leak.message == "1 of its files repeat another, as b/again does a/3."


def test_writers_that_the_model_was_trained_on_are_counted():
    whole = corpus(stroke)
    (leak,) = find_leaks(whole, set(encode_provenance([some_writers(whole, 2)]).decode().split()))
    assert leak.message == "The model was trained on 2 of its writers, such as a."


@pytest.mark.parametrize(
    ("engine", "name", "causes"),
    [
        ("default", "offline/cedar-test.zip", {"paper tone"}),
        ("vanilla", "offline/sigcomp2011-dutch-train.zip", {"training", "ink tone"}),
        ("default", "online/sigcomp2011-dutch-train.zip", {"training", "duration"}),
    ],
)
def test_the_known_leaks_of_the_research_corpora_are_found(real_data, engine, name, causes):
    real = some_writers(read_corpus(real_data / name), 6)
    found = {leak.cause for leak in find_leaks(real, read_provenance(find_model(engine, real.kind)))}
    assert found >= causes
    assert ("training" in found) == ("training" in causes)
