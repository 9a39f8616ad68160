"""Add up the distances from rows to each cluster without ever holding the distance matrix.

The other rows are sorted by cluster, so a cluster is one stretch of them. They are measured a
tile at a time, small enough to stay in the processor's cache, and each tile is added up and
forgotten. Between wide rows, a tile of Euclidean or cosine distances comes from a matrix product:
|p - q|² = |p|² + |q|² - 2 p·q.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers, central_value
from clusterlib.core.compiled import compile_when_large, kernel_helper
from clusterlib.core.threads import one_blas_thread
from clusterlib.evaluation.clustering import Clustering, row_blocks
from clusterlib.similarity.metrics import COSINE, EUCLIDEAN, PRECOMPUTED, Metric, distances_from

_TILE, _TILE_ROWS = 512, 96
_WIDE = 8
_CANCELLED = 1e-4  # of |p|² + |q|²: a smaller difference has lost too many digits


class Tally(NamedTuple):
    """[row, cluster]: the total distance and, only if `extremes`, the least and the greatest."""

    total: Floats
    nearest: Floats
    farthest: Floats
    extremes: bool
    clusters: Integers  # of the rows
    ends: Integers  # where each cluster's stretch ends

    @classmethod
    def empty(cls, extremes: bool, clusters: Integers, sizes: Integers) -> Self:
        shape = (len(clusters), len(sizes))
        starting = np.zeros(shape), np.full(shape, np.inf), np.zeros(shape)
        return cls(*starting, extremes, clusters, sizes.cumsum())

    @property
    def own(self) -> tuple[Integers, Integers]:
        """The cell of each row's own cluster."""
        return np.arange(len(self.clusters)), self.clusters


class WideRows(NamedTuple):
    """Rows made ready for products, which lose fewer digits near the origin."""

    points: Floats
    centred: Floats
    squares: Floats

    @classmethod
    def of(cls, points: Floats, origin: Floats) -> Self:
        centred = points - origin
        return cls(points, centred, np.einsum("ij,ij->i", centred, centred))


def tallies(clustering: Clustering, rows: Integers, *, extremes: bool = False) -> Iterator[Tally]:
    """Measure from `rows` to every clustered row, a block of rows at a time."""
    space, codes, sizes = clustering.space, clustering.labels.codes, clustering.labels.sizes
    points, metric = space.points, space.metric
    by_cluster = np.argsort(codes, kind="stable")[len(codes) - sizes.sum() :]
    if is_wide := metric.formula in (EUCLIDEAN, COSINE) and points.shape[1] >= _WIDE:
        origin = central_value(points)
        others = WideRows.of(points[by_cluster], origin)
    else:
        columns = space.columns.take(by_cluster, axis=1)
    for block in row_blocks(len(rows), len(sizes)):
        chosen, tally = rows[block], Tally.empty(extremes, codes[rows[block]], sizes)
        if is_wide:
            ours, is_cosine = WideRows.of(points[chosen], origin), metric.formula == COSINE
            with one_blas_thread():
                _sweep_wide.in_blocks(len(chosen), others, ours, is_cosine, tally, task="distances")
        else:
            _sweep.in_blocks(len(chosen), columns, points, chosen, metric, tally, task="distances")
        yield tally


@compile_when_large(work=lambda start, stop, columns, *_: stop * columns.size)
def _sweep(
    start: int,
    stop: int,
    columns: Floats,
    points: Floats,
    rows: Integers,
    metric: Metric,
    tally: Tally,
) -> None:
    # A row of a given matrix is read out of order, so it is best read once.
    width = columns.shape[1] if metric.formula == PRECOMPUTED else _TILE
    distances, cluster = np.empty(width), 0
    for left in range(0, columns.shape[1], width):
        right = min(left + width, columns.shape[1])
        while tally.ends[cluster] <= left:
            cluster += 1
        for row in range(start, stop):
            distances_from(metric, points[rows[row]], columns, left, right, distances)
            _add_up(distances[: right - left], left, cluster, tally, row)


@compile_when_large(work=lambda start, stop, others, *_: stop * len(others.points) * 4)
def _sweep_wide(
    start: int, stop: int, others: WideRows, ours: WideRows, is_cosine: bool, tally: Tally
) -> None:
    cluster = 0
    for left in range(0, len(others.points), _TILE):
        while tally.ends[cluster] <= left:
            cluster += 1
        for top in range(start, stop, _TILE_ROWS):
            bottom = min(top + _TILE_ROWS, stop)
            products = np.dot(ours.centred[top:bottom], others.centred[left : left + _TILE].T)
            for row in range(top, bottom):
                distances = products[row - top]
                _square_distances(distances, ours, row, others, left)
                for other in range(len(distances)):
                    squared = distances[other]
                    distances[other] = squared / 2 if is_cosine else np.sqrt(squared)
                _add_up(distances, left, cluster, tally, row)


@kernel_helper
def _square_distances(
    products: Floats, ours: WideRows, row: int, others: WideRows, left: int
) -> None:
    """Turn products into squared distances, and measure directly where too few digits are left."""
    point, square = ours.points[row], ours.squares[row]
    tile, tile_squares, doubtful = others.points[left:], others.squares[left:], 0
    for other in range(len(products)):
        scale = square + tile_squares[other]
        products[other] = scale - 2 * products[other]
        doubtful += products[other] < _CANCELLED * scale
    for other in range(len(products) if doubtful else 0):
        if products[other] < _CANCELLED * (square + tile_squares[other]):
            total = 0.0
            for column in range(len(point)):
                total += (point[column] - tile[other, column]) ** 2
            products[other] = total


@kernel_helper
def _add_up(distances: Floats, left: int, cluster: int, tally: Tally, row: int) -> None:
    """Share out one row's distances to a tile, which begins at `left`, inside `cluster`."""
    first = 0
    while first < len(distances):
        stretch, total = distances[first : tally.ends[cluster] - left], 0.0
        for other in range(len(stretch)):
            total += stretch[other]
        tally.total[row, cluster] += total
        if tally.extremes:
            least, greatest = tally.nearest[row, cluster], tally.farthest[row, cluster]
            for other in range(len(stretch)):
                least, greatest = min(least, stretch[other]), max(greatest, stretch[other])
            tally.nearest[row, cluster], tally.farthest[row, cluster] = least, greatest
        first, cluster = first + len(stretch), cluster + 1
