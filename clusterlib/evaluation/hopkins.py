"""The Hopkins statistic: are the rows more bunched than points scattered evenly?

B. Hopkins and J. Skellam, "A new method for determining the type of distribution of plant
individuals", Annals of Botany 18(2), 1954. Time n log n in few dimensions, memory n·d.
"""

import math
from typing import Any

import numpy as np

from clusterlib.core.arrays import TableLike
from clusterlib.core.parameters import check_integer, random_generator
from clusterlib.evaluation.clustering import coordinates_of, space_of
from clusterlib.similarity.neighbours import nearest_neighbours

_MOST_PROBES = 1000


def hopkins_statistic(
    X: TableLike, *, sample_size: int | None = None, random_state: Any = 0
) -> float:
    """Σuᵈ / (Σuᵈ + Σwᵈ): about 0.5 for evenly scattered rows, and near 1 for bunched ones.

    Each u is the distance from a random spot in the rows' bounding box to the nearest row, and
    each w that from a random row to the nearest other one; d counts the columns that vary. Some
    books put w on top, and so call values near 0 clustered.

    Parameters
    ----------
    X : DataFrame or array
        Numeric rows.
    sample_size : int, optional
        How many spots, and how many rows, to draw. By default a tenth of the rows, up to 1,000.
    random_state : int, Generator or None

    Examples
    --------
    >>> import clusterlib as cl
    >>> hopkins_statistic(cl.datasets.make("blobs")[["x", "y"]]) > 0.8
    True
    """
    points, rng = coordinates_of(X, "the Hopkins statistic"), random_generator(random_state)
    points = (points - points.min(axis=0))[:, np.ptp(points, axis=0) > 0]
    n_rows, dimensions = points.shape
    if not dimensions:
        raise ValueError("The Hopkins statistic needs 2 distinct rows, but all rows are alike.")
    usual = min(math.ceil(n_rows / 10), _MOST_PROBES)
    size = usual if sample_size is None else check_integer("sample_size", sample_size)
    if size > n_rows:
        raise ValueError(f"sample_size must be at most the table's {n_rows:,} rows, not {size}.")
    spots = rng.random((size, dimensions)) * points.max(axis=0)
    probes = np.vstack([spots, points[rng.choice(n_rows, size, replace=False)]])
    _, distances = nearest_neighbours(space_of(points, "euclidean"), 2, probes)
    gaps = np.array([distances[:size, 0], distances[size:, 1]])  # a row's nearest is itself
    from_spots, from_rows = ((gaps / gaps.max()) ** dimensions).sum(axis=1)
    return float(from_spots / (from_spots + from_rows))
