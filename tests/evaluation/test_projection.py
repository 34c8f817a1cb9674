import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from paraph.evaluation.projection import project


def test_writers_stay_apart_and_the_map_is_the_same_each_time():
    rng = np.random.default_rng(0)
    writers = np.repeat(range(4), 8)
    features = rng.normal(size=(4, 128))[writers] + rng.normal(0, 0.3, (32, 128))
    points = project(features)
    assert silhouette_score(points, writers) > 0.7
    assert np.array_equal(points, project(features))


@pytest.mark.parametrize("count", [0, 1, 2, 4, 5])
@pytest.mark.parametrize("spread", [0, 1])
def test_few_or_identical_points_still_have_a_place(count, spread):
    points = project(np.random.default_rng(0).normal(0, spread, (count, 16)))
    assert points.shape == (count, 2)
    assert np.isfinite(points).all()
