import numpy as np
import pytest
from scipy import sparse

from tellword.stats import slabs


@pytest.mark.parametrize("cells", [3, 100, 10**6])
@pytest.mark.parametrize(("sparse_width", "dense_width"), [(7, 3), (0, 3), (7, 0)])
def test_products_are_those_of_the_whole_matrix(monkeypatch, cells, sparse_width, dense_width):
    monkeypatch.setattr(slabs, "_CELLS_IN_A_SLAB", cells)
    rng = np.random.default_rng(0)
    shape = (2, 50, sparse_width)
    parts = rng.normal(size=shape) * (rng.random(shape) < 0.4)
    dense = rng.normal(size=(50, dense_width))
    matrix = slabs.Slabs([sparse.csr_array(part) for part in parts], dense)

    whole = np.hstack([*parts, dense])
    slopes, weights = rng.normal(size=whole.shape[1]), rng.normal(size=50)
    assert matrix.times(slopes) == pytest.approx(whole @ slopes)
    assert matrix.sums(weights) == pytest.approx(weights @ whole)
    assert matrix.sums(weights, of_squares=True) == pytest.approx(weights @ whole**2)
