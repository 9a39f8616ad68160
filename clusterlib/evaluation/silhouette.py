"""The silhouette: is a row nearer to its own cluster than to the next best one?

P. Rousseeuw, "Silhouettes: a graphical aid to the interpretation and validation of cluster
analysis", Journal of Computational and Applied Mathematics 20, 1987.
Time n²·d, memory n·d. A row alone in its cluster scores 0. Noise is left out.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.parameters import check_integer, random_generator
from clusterlib.core.ties import is_tied, ties_for_smallest
from clusterlib.evaluation.clustering import Clustering
from clusterlib.evaluation.sweep import tallies


def silhouettes(clustering: Clustering, rows: Integers) -> Iterator[pd.DataFrame]:
    """The arithmetic for these rows, a block at a time."""
    sizes = clustering.labels.sizes
    for tally in tallies(clustering, rows):
        total, own, cluster = tally.total, tally.own, tally.clusters
        companions = sizes[cluster] - 1
        a = total[own] / np.maximum(companions, 1)
        means = total / sizes
        means[own] = np.inf  # b looks at the other clusters only
        b = means.min(axis=1)
        is_zero = (companions == 0) | is_tied(a, b)  # alone, or just between two clusters
        s = np.divide(b - a, np.maximum(a, b), out=np.zeros(len(a)), where=~is_zero)
        neighbour = ties_for_smallest(means).argmax(axis=1)
        yield pd.DataFrame({"cluster": cluster, "a": a, "neighbour": neighbour, "b": b, "s": s})


def mean_silhouette(clustering: Clustering, sample_size: int | None, random_state: Any) -> float:
    """The mean over the clustered rows, or over a sample of them."""
    rows = clustering.labels.clustered
    if sample_size is not None and check_integer("sample_size", sample_size) < len(rows):
        rows = random_generator(random_state).choice(rows, sample_size, replace=False)
    return float(_worked(clustering, rows)["s"].mean())


def silhouette_score(
    X: TableLike,
    labels: Any,
    *,
    metric: str | None = None,
    sample_size: int | None = None,
    random_state: Any = 0,
    **options: Any,
) -> float:
    """The mean silhouette of the rows that are not noise, from -1 to 1. Higher is better.

    Parameters
    ----------
    X : DataFrame or array
        The rows, scaled as they were for clustering; or their distance matrix.
    labels : array
        Each row's cluster, as numbers or text. -1 or a missing label marks noise.
    metric : str, optional
        Any metric of `pairwise_distances`, or ``"precomputed"``. Euclidean by default.
    sample_size : int, optional
        Average over this many rows, drawn at random. Each is still measured against all the
        others, so its silhouette is exact and no small cluster drops out.
    random_state : int, Generator or None
        The seed of the sample.
    **options
        `p`, `asymmetric` and `categorical`, as in `pairwise_distances`.

    Examples
    --------
    >>> round(silhouette_score([[0], [1], [10], [11], [60]], [0, 0, 1, 1, -1]), 4)
    0.8997
    """
    return mean_silhouette(Clustering.of(X, labels, metric, **options), sample_size, random_state)


def silhouette_samples(
    X: TableLike, labels: Any, *, metric: str | None = None, **options: Any
) -> Floats:
    """Each row's silhouette; NaN for noise. The metric and options are as in `silhouette_score`.

    >>> silhouette_samples([[0], [2], [8], [60]], [0, 0, 1, -1]).round(2).tolist()
    [0.75, 0.67, 0.0, nan]
    """
    clustering = Clustering.of(X, labels, metric, **options)
    rows, values = clustering.labels.clustered, np.full(len(clustering.space), np.nan)
    values[rows] = _worked(clustering, rows)["s"]
    return values


def silhouette_table(
    X: TableLike, labels: Any, *, metric: str | None = None, **options: Any
) -> pd.DataFrame:
    """The arithmetic of the silhouette, for each row that is not noise.

    `a` is the row's mean distance to the rest of its `cluster` (0 if it is alone), `b` its mean
    distance to the nearest other cluster, its `neighbour`, and `s` its silhouette. The metric and
    options are as in `silhouette_score`.

    >>> silhouette_table([[0], [2], [8]], ["low", "low", "high"]).loc[0].tolist()
    ['low', np.float64(2.0), 'high', np.float64(8.0), np.float64(0.75)]
    """
    clustering = Clustering.of(X, labels, metric, **options)
    rows, names = clustering.labels.clustered, clustering.labels.names
    table = _worked(clustering, rows).set_axis(clustering.space.index[rows])
    return table.assign(cluster=names[table["cluster"]], neighbour=names[table["neighbour"]])


def _worked(clustering: Clustering, rows: Integers) -> pd.DataFrame:
    clustering.labels.require_comparable("The silhouette")
    return pd.concat(silhouettes(clustering, rows))
