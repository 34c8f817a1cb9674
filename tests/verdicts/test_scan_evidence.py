from dataclasses import replace

import cv2
import numpy as np
import pytest

from paraph.engines.template import Template
from paraph.scans.pens import in_another_pen
from paraph.synthetic import SyntheticWriter

WRITER = SyntheticWriter(1)
QUERY = WRITER.genuine_scan(5)
HEIGHT, WIDTH = QUERY.grey.shape
PAPER = int(np.median(QUERY.grey))


@pytest.fixture(scope="module")
def template(verifier):
    return Template.from_bytes(verifier.build_template([WRITER.genuine_scan(n) for n in range(5)]).to_bytes())


def changed(linear):
    matrix = np.c_[linear, np.array([WIDTH, HEIGHT]) - np.dot(linear, [WIDTH / 2, HEIGHT / 2])]
    return replace(QUERY, grey=cv2.warpAffine(QUERY.grey, matrix, (2 * WIDTH, 2 * HEIGHT), borderValue=PAPER))


def named(verifier, template, query):
    return [reason for reason in verifier.verify(template, query).reasons if "any specimen" in reason]


def test_the_writer_is_mostly_neutral_in_any_pen_and_a_stranger_is_not(verifier, template):
    queries = QUERY, in_another_pen(QUERY, np.random.default_rng(0)), SyntheticWriter(4).genuine_scan(0)
    own, other_pen, stranger = (np.mean(verifier.explain(template, one).strokes.unusual > 1) for one in queries)
    assert own < 0.2 and other_pen < 0.5 < stranger


def test_a_part_that_was_left_out_is_shown_on_the_reference(verifier, template):
    grey = QUERY.grey.copy()
    grey[:, int(0.55 * WIDTH) : int(0.8 * WIDTH)] = PAPER

    whole, cut = (verifier.explain(template, one).strokes for one in (QUERY, replace(QUERY, grey=grey)))

    assert np.mean(whole.lacking > 1) < 0.02 < np.mean(cut.lacking > 1)
    assert np.median(cut.reference_points[cut.lacking > 1, 0]) > np.median(cut.reference_points[:, 0])


def test_a_reference_is_warped_onto_a_query_that_lies_askew(verifier, template):
    strokes = verifier.explain(template, changed(cv2.getRotationMatrix2D((0, 0), 15, 1.3)[:, :2])).strokes
    misses = np.linalg.norm(strokes.warp(strokes.reference_points)[:, None] - strokes.points, axis=2).min(1)
    assert np.median(misses) < 0.01 * WIDTH
    assert strokes.ink[tuple(np.rint(strokes.points).astype(int).T[::-1])].mean() > 0.5


def test_one_reference_is_enough_to_colour_by_but_shows_no_range(verifier):
    template = verifier.build_template([WRITER.genuine_scan(0)])
    assert np.mean(verifier.explain(template, QUERY).strokes.unusual > 1) < 0.5
    assert not named(verifier, template, changed([[1.8, 0], [0, 1]]))


@pytest.mark.parametrize(
    ("linear", "words"),
    [
        ([[1.6, 0], [0, 1]], "wider than"),
        ([[1, 0], [0, 1.7]], "taller than"),
        ([[1, 0.7], [0, 1]], "lean more to the left"),
        ([[0.95, 0.3], [-0.3, 0.95]], "more uphill"),
    ],
)
def test_a_visible_difference_is_named(verifier, template, linear, words):
    assert words in " ".join(named(verifier, template, changed(linear)))


def test_another_pen_or_resolution_is_not_named(verifier, template):
    pens = [in_another_pen(QUERY, np.random.default_rng(seed)) for seed in range(3)]
    for query in (QUERY, changed(0.6 * np.eye(2)), changed(1.8 * np.eye(2)), *pens):
        assert not named(verifier, template, query)
