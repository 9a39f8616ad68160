"""Distances between points and centres, for k-means and the methods built on it."""

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import compile_when_large
from clusterlib.core.ties import first_largest, ties_for_smallest

_CELLS_AT_A_TIME = 2**18


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """One row per point and one column per centre."""
    return cdist(points, centres, "sqeuclidean")


def nearest_centres(points: Floats, centres: Floats) -> tuple[Integers, Integers]:
    """The nearest centre of each point, the earlier one in a tie; and the points that tied."""
    labels, counts = np.empty((2, len(points)), dtype=np.int64)
    size = max(1, _CELLS_AT_A_TIME // len(centres))
    for start in range(0, len(points), size):
        block = slice(start, start + size)
        is_nearest = ties_for_smallest(squared_distances(points[block], centres))
        labels[block], counts[block] = is_nearest.argmax(axis=1), is_nearest.sum(axis=1)
    return labels, np.flatnonzero(counts > 1)


def cluster_means(points: Floats, labels: Integers, n_clusters: int) -> Floats:
    """The mean of each cluster's points; no cluster may be empty."""
    rows = np.arange(len(labels) + 1)
    membership = csc_array((np.ones(len(labels)), labels, rows), (n_clusters, len(labels)))
    return membership @ points / np.bincount(labels, minlength=n_clusters)[:, None]


def fill_empty_clusters(labels: Integers, distances: Floats, n_clusters: int) -> dict[int, int]:
    """Move into each empty cluster the row farthest from its centre; return {row: cluster}."""
    sizes, donated = np.bincount(labels, minlength=n_clusters), {}
    for cluster in np.flatnonzero(sizes == 0):
        row = first_largest(np.where(sizes[labels] > 1, distances, -1.0))
        sizes[labels[row]] -= 1
        labels[row] = donated[row] = int(cluster)
    return donated


def squared_errors(points: Floats, centres: Floats, labels: Integers) -> Floats:
    """The squared distance from each point to its own centre. Their sum is the SSE."""
    errors = np.empty(len(points))
    _fill_errors.in_blocks(len(points), points, centres, labels, errors)
    return errors


@compile_when_large(work=lambda start, stop, points, *_: points.size, calls=50)
def _fill_errors(
    start: int, stop: int, points: Floats, centres: Floats, labels: Integers, errors: Floats
) -> None:
    for row in range(start, stop):
        point, centre, total = points[row], centres[labels[row]], 0.0
        for column in range(len(point)):
            difference = point[column] - centre[column]
            total += difference * difference
        errors[row] = total
