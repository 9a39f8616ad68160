"""Lists of merges: SciPy's linkage matrix made from one, and the clusters that it leaves."""

from typing import Any, NamedTuple

import numpy as np

from clusterlib.core.arrays import Flags, Floats, Integers, kernel_ready
from clusterlib.core.compiled import compile_when_large
from clusterlib.core.copies import Copies
from clusterlib.core.disjoint_sets import find_root

_BATCH = 256


class Merges(NamedTuple):
    """Merges in the order in which they were made."""

    pairs: Integers  # for each merge, a row from each of its two clusters
    heights: Floats  # the distance between the two clusters
    tied: Flags  # whether another pair of clusters was as close

    def after_copies(self, copies: Copies) -> "Merges":
        """Merge each copy with its original, then make these merges of the distinct rows."""
        originals, distinct = copies
        if len(distinct) == len(originals):
            return self
        rows = np.flatnonzero(originals != np.arange(len(originals)))
        pairs = np.vstack([np.c_[originals[rows], rows], distinct[self.pairs]])
        heights = np.r_[np.zeros(len(rows)), self.heights]
        is_next_zero = np.r_[heights[1:], np.inf][: len(rows)] == 0
        return Merges(pairs, heights, np.r_[is_next_zero, self.tied])


def linkage_matrix(pairs: Integers, heights: Floats, n_rows: int) -> Floats:
    """The merges in SciPy's format: two cluster numbers, the height, and the new size.

    Rows are clusters 0 to `n_rows` - 1, and merge i makes cluster `n_rows` + i.

    >>> linkage_matrix(np.array([[0, 1], [1, 2]]), np.array([1.0, 4.0]), 3)
    array([[0., 1., 1., 2.],
           [2., 3., 4., 3.]])
    """
    matrix = np.empty((len(heights), 4))
    # Each row's parent, cluster number and size lie side by side, to be fetched together.
    rows = np.empty((n_rows, 3), np.uint32)
    ends = np.require(pairs, np.int64, ["C", "W"]).ravel()
    _number_clusters(ends, kernel_ready(heights), rows, matrix)
    return matrix


def labels_after(matrix: Floats, n_rows: int) -> Integers:
    """Each row's cluster after these merges, numbered by first row.

    The first `n_rows - k` lines of a linkage matrix leave k clusters, whatever their heights.

    >>> labels_after(np.array([[1, 2, 1.0, 2]]), 3)
    array([0, 1, 1])
    """
    tops = np.arange(n_rows + len(matrix))
    return _label_rows(kernel_ready(matrix), tops, np.full(len(tops), -1))


@compile_when_large(work=lambda ends, *_: 40 * len(ends))
def _number_clusters(ends: Integers, heights: Floats, rows: Any, matrix: Floats) -> None:
    parents, numbers, sizes = rows[:, 0], rows[:, 1], rows[:, 2]
    for row in range(len(rows)):
        parents[row], numbers[row], sizes[row] = row, row, 1
    ahead = np.empty(2 * _BATCH, np.uint32)
    for step in range(len(heights)):
        if step % _BATCH == 0:  # reads that do not wait for each other overlap
            for place, end in enumerate(ends[2 * step : 2 * (step + _BATCH)]):
                ahead[place] = parents[parents[end]]
        place = 2 * (step % _BATCH)
        first, second = find_root(parents, ahead[place]), find_root(parents, ahead[place + 1])
        matrix[step, 0] = min(numbers[first], numbers[second])
        matrix[step, 1] = max(numbers[first], numbers[second])
        matrix[step, 2] = heights[step]
        root = first if sizes[first] >= sizes[second] else second  # which keeps paths short
        parents[first] = parents[second] = root
        matrix[step, 3] = sizes[root] = sizes[first] + sizes[second]
        numbers[root] = len(rows) + step


@compile_when_large(work=lambda matrix, tops, _: 5 * len(tops), calls=8)
def _label_rows(matrix: Floats, tops: Integers, label_of_top: Integers) -> Integers:
    n_rows, n_clusters = len(tops) - len(matrix), 0
    for step in range(len(matrix) - 1, -1, -1):
        tops[int(matrix[step, 0])] = tops[int(matrix[step, 1])] = tops[n_rows + step]
    labels = np.empty(n_rows, np.int64)
    for row in range(n_rows):
        if label_of_top[tops[row]] < 0:
            label_of_top[tops[row]], n_clusters = n_clusters, n_clusters + 1
        labels[row] = label_of_top[tops[row]]
    return labels
