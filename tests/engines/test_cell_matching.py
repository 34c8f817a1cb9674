import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from paraph.engines.scan.cell_matching import FLOOR, CellCosts, lay, terms

SHIFT_COST = torch.tensor(0.01)
seeds, counts = st.integers(0, 999), st.integers(1, 4)


def scans(seed, *shape):
    """Stacked encodings of 3 × 4 cells."""
    torch.manual_seed(seed)
    return {
        "cells": functional.normalize(torch.randn(*shape, 3, 4, 64), dim=-1),
        "weights": torch.randn(*shape, 12).softmax(-1),
        "embedding": functional.normalize(torch.randn(*shape, 8), dim=-1),
    }


@given(seeds, counts)
def test_distance_is_symmetric_and_least_to_itself(seed, count):
    local = lay(scans(seed, count), scans(seed, count), SHIFT_COST).local
    assert torch.allclose(local, local.T, atol=1e-5)
    assert local.diagonal().tolist() == pytest.approx([FLOOR] * count, abs=1e-5)


@given(seeds, st.integers(1, 3))
def test_a_cell_that_moved_costs_the_square_of_its_move(seed, columns):
    reference = scans(seed, 1)
    moved = reference | {"cells": reference["cells"].roll(columns, 2)}
    costs = lay(reference, moved, SHIFT_COST).costs.view(3, 4)
    assert torch.allclose(costs[:, columns:], SHIFT_COST * columns**2, atol=1e-5)


@given(seeds, counts, counts)
def test_a_batch_of_episodes_is_laid_as_each_is_alone(seed, references, queries):
    theirs, ours = scans(seed, 2, references), scans(seed + 1, 2, queries)
    together = lay(theirs, ours, SHIFT_COST)
    alone = lay(*({key: values[1] for key, values in side.items()} for side in (theirs, ours)), SHIFT_COST)
    assert all(torch.allclose(vars(together)[key][1], values, atol=1e-5) for key, values in vars(alone).items())


@given(seeds, counts)
def test_a_row_of_terms_ignores_later_references(seed, count):
    queries, spreads = scans(seed + 1, 2), torch.rand(4, 2) + 0.1
    laid = lay(scans(seed, 4), queries, SHIFT_COST)
    fewer = CellCosts(*(values[:count] for values in vars(laid).values()))
    expected = terms(laid, queries["weights"], spreads)[:count]
    assert torch.allclose(terms(fewer, queries["weights"], spreads[:count]), expected, atol=1e-5)
