"""DBCV: is each cluster denser inside than the ground between it and the next one?

D. Moulavi, P. Jaskowiak, R. Campello, A. Zimek and J. Sander, "Density-based clustering
validation", SIAM International Conference on Data Mining, 2014.
Time n²·d, memory n·d. Distances are Euclidean, where the authors' program squares them.

Copies of a row are one point, though each adds to its cluster's weight. A cluster of fewer than
three rows is noise. Edges often tie, so each tree is grown from its densest point and prefers
denser points: the order of the rows changes nothing. R's `dbscan::dbcv` depends on that order, and
gives the same score once the rows are sorted by core distance.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.progress import progress
from clusterlib.core.ties import first_smallest, is_less
from clusterlib.evaluation.clustering import coordinates_of, row_blocks
from clusterlib.evaluation.labels import Labels

_FEWEST_ROWS = 3


def core_distances(points: Floats, dimensions: int) -> Floats:
    """A mean of each distinct point's distances to the others, in which near ones weigh most."""
    cores = np.zeros(len(points))
    for block in row_blocks(len(points) if len(points) > 1 else 0, len(points)):
        distances = np.maximum(cdist(points[block], points), np.finfo(float).tiny)
        np.fill_diagonal(distances[:, block], np.inf)
        nearest = distances.min(axis=1)
        weights = (nearest[:, None] / distances) ** dimensions  # at most 1, so none overflows
        cores[block] = nearest * (weights.sum(axis=1) / (len(points) - 1)) ** (-1 / dimensions)
    return cores


def reachabilities(points: Floats, cores: Floats, others: Floats, other_cores: Floats) -> Floats:
    """The distance between two points, or the core distance of either if that is larger."""
    return np.maximum(np.maximum(cdist(points, others), cores[:, None]), other_cores)


def spanning_tree(points: Floats, cores: Floats) -> tuple[Integers, Floats]:
    """Prim's tree from point 0: for each later point, its parent and the edge's reachability."""
    parents, lengths = np.zeros(len(points), dtype=np.int64), np.full(len(points), np.inf)
    is_outside, newest = np.arange(len(points)) > 0, 0
    for _ in progress(range(len(points) - 1), "spanning tree"):
        offers = reachabilities(points[[newest]], cores[[newest]], points, cores)[0]
        is_better = is_outside & is_less(offers, lengths)
        parents[is_better], lengths[is_better] = newest, offers[is_better]
        newest = first_smallest(np.where(is_outside, lengths, np.inf))
        is_outside[newest] = False
    return parents[1:], lengths[1:]


class Skeleton(NamedTuple):
    """A cluster's tree without its leaves, unless nothing else would be left."""

    points: Floats
    cores: Floats
    sparseness: float  # its longest edge

    @classmethod
    def of(cls, members: Floats, dimensions: int) -> Self:
        points = np.unique(members, axis=0)
        cores = core_distances(points, dimensions)
        # Single precision lets cores that are equal on paper keep the order of their points.
        densest_first = np.argsort((cores / (cores.max() or 1)).astype(np.float32), kind="stable")
        points, cores = points[densest_first], cores[densest_first]
        parents, lengths = spanning_tree(points, cores)
        is_inner = np.bincount(np.r_[parents, 1 : len(points)], minlength=len(points)) > 1
        is_inner_edge = is_inner[parents] & is_inner[1:]
        sparseness = (lengths[is_inner_edge] if is_inner_edge.any() else lengths).max(initial=0)
        kept = is_inner if is_inner.any() else ~is_inner
        return cls(points[kept], cores[kept], sparseness)


def dbcv_table(X: TableLike, labels: Any) -> pd.DataFrame:
    """The arithmetic of DBCV, for each cluster of three rows or more.

    `sparseness` is its weakest inner link, `separation` its best link to another cluster,
    `validity` their difference over the larger one, and `share` its share of all rows.

    >>> table = dbcv_table([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1])
    >>> table.round(2).loc[0].to_dict()
    {'share': 0.5, 'sparseness': 1.33, 'separation': 10.0, 'validity': 0.87}
    """
    points = coordinates_of(X, "DBCV")
    clusters = Labels.of_clusters(labels, X)
    if len(scored := np.flatnonzero(clusters.sizes >= _FEWEST_ROWS)) < 2:
        raise ValueError(
            f"DBCV needs at least 2 clusters of {_FEWEST_ROWS} rows or more, but labels has "
            f"{len(scored)}. Cluster again with other parameters."
        )
    dimensions = max(1, int(np.count_nonzero(np.ptp(points, axis=0))))
    skeletons = [Skeleton.of(points[clusters.codes == cluster], dimensions) for cluster in scored]
    inside, outside = np.array([s.sparseness for s in skeletons]), _separations(skeletons)
    larger = np.maximum(inside, outside)
    columns = {
        "share": clusters.sizes[scored] / len(points),
        "sparseness": inside,
        "separation": outside,
        "validity": (outside - inside) / np.where(larger > 0, larger, 1),
    }
    return pd.DataFrame(columns, clusters.names[scored].rename("cluster"))


def dbcv_score(X: TableLike, labels: Any) -> float:
    """The density-based validity of clusters of any shape, from -1 to 1. Higher is better.

    It needs numeric columns. A noise row adds 0, so much noise draws the score towards 0.

    >>> round(dbcv_score([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]), 4)
    0.8667
    """
    table = dbcv_table(X, labels)
    return float(table["share"] @ table["validity"])


def _separations(skeletons: list[Skeleton]) -> Floats:
    points = np.vstack([skeleton.points for skeleton in skeletons])
    cores = np.concatenate([skeleton.cores for skeleton in skeletons])
    separations, end = np.full(len(skeletons), np.inf), 0
    sizes = np.array([len(skeleton.cores) for skeleton in skeletons])
    for cluster, (own, own_cores, _) in enumerate(skeletons[:-1]):
        end, later = end + len(own), slice(cluster + 1, None)
        for block in row_blocks(len(own), len(points) - end):
            links = reachabilities(own[block], own_cores[block], points[end:], cores[end:])
            best = np.minimum.reduceat(links.min(axis=0), sizes[later].cumsum() - sizes[later])
            separations[later] = np.minimum(separations[later], best)
            separations[cluster] = min(separations[cluster], best.min())
    return separations
