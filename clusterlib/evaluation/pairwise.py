"""Indices that compare pairs of rows within clusters with pairs between them, under any metric.

J. Dunn, "Well-separated clusters and optimal fuzzy partitions", Journal of Cybernetics 4(1), 1974.
Time n²·d, memory n·d. Noise is left out, and no row is paired with itself.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import TableLike
from clusterlib.evaluation.clustering import Clustering
from clusterlib.evaluation.sweep import tallies

_ONE_MINUS_SIMILARITY = ("cosine", "matching", "jaccard", "gower")


class Pairs(NamedTuple):
    """A summary of the distances between all pairs of clustered rows."""

    means: dict[str, float]
    diameter: float  # the greatest distance within a cluster
    separation: float  # the least distance between clusters
    greatest: float

    @classmethod
    def of(cls, clustering: Clustering, index: str) -> Self:
        clustering.labels.require_comparable(index)
        rows, sizes = clustering.labels.clustered, clustering.labels.sizes
        within, between, diameter, separation, greatest = 0.0, 0.0, 0.0, np.inf, 0.0
        for tally in tallies(clustering, rows, extremes=True):
            own, total, nearest, farthest = tally.own, tally.total, tally.nearest, tally.farthest
            within += total[own].sum()
            total[own], nearest[own] = 0.0, np.inf
            between += total.sum()
            diameter, greatest = max(diameter, farthest[own].max()), max(greatest, farthest.max())
            separation = min(separation, nearest.min())
        n_all, n_within = len(rows) * (len(rows) - 1), int(sizes @ (sizes - 1))
        means = {
            "within": within / n_within,
            "between": between / (n_all - n_within),
            "overall": (within + between) / n_all,
        }
        return cls(means, diameter, separation, greatest)

    def dunn(self) -> float:
        return _ratio(self.separation, self.diameter) if self.separation else 0.0


def dunn_score(X: TableLike, labels: Any, *, metric: str | None = None, **options: Any) -> float:
    """The least distance between two clusters over the greatest within one. Higher is better.

    The metric and options are as in `silhouette_score`.

    >>> dunn_score([[0], [1], [10], [11]], [0, 0, 1, 1])
    9.0
    """
    return Pairs.of(Clustering.of(X, labels, metric, **options), "Dunn's index").dunn()


def mean_distances(
    X: TableLike, labels: Any, *, metric: str | None = None, **options: Any
) -> pd.Series:
    """The mean distance of pairs `within` clusters, `between` them and `overall`.

    The `ratio` is within over between; lower is better. The metric and options are as in
    `silhouette_score`.

    >>> mean_distances([[0], [1], [10], [11]], [0, 0, 1, 1]).to_dict()
    {'within': 1.0, 'between': 10.0, 'overall': 7.0, 'ratio': 0.1}
    """
    pairs = Pairs.of(Clustering.of(X, labels, metric, **options), "A mean distance")
    return _with_ratio(pd.Series(pairs.means))


def mean_similarities(
    X: TableLike, labels: Any, *, metric: str | None = None, **options: Any
) -> pd.Series:
    """The mean similarity of pairs `within` clusters, `between` them and `overall`.

    The `ratio` is within over between; higher is better, while both are positive. A similarity is
    1 - d under cosine, matching, Jaccard and Gower. Other distances have no upper limit, so they
    are first divided by the greatest. The metric and options are as in `silhouette_score`.

    >>> mean_similarities([[0], [2], [8], [10]], [0, 0, 1, 1]).round(2).to_dict()
    {'within': 0.8, 'between': 0.2, 'overall': 0.4, 'ratio': 4.0}
    """
    clustering = Clustering.of(X, labels, metric, **options)
    pairs = Pairs.of(clustering, "A mean similarity")
    limit = 1.0 if clustering.space.name in _ONE_MINUS_SIMILARITY else pairs.greatest or 1.0
    return _with_ratio(1 - pd.Series(pairs.means) / limit)


def _with_ratio(means: pd.Series) -> pd.Series:
    return pd.Series({**means, "ratio": _ratio(means["within"], means["between"])})


def _ratio(top: float, bottom: float) -> float:
    if bottom == 0:
        return np.inf if top else 1.0
    return float(top / bottom)
