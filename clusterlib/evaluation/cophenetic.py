"""Cophenetic correlation: how faithfully a dendrogram keeps the distances between rows.

R. Sokal and F. Rohlf, "The comparison of dendrograms by objective methods", Taxon 11(2), 1962.
Time n²·d, memory n·d.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import is_valid_linkage

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.ties import TOLERANCE
from clusterlib.evaluation.clustering import row_blocks, space_of
from clusterlib.evaluation.refitting import metric_options
from clusterlib.similarity.space import Space


def cophenetic_correlation(X: TableLike, tree: Any, **options: Any) -> float:
    """The correlation, over all pairs of rows, of their distance and the height where they join.

    Parameters
    ----------
    X : DataFrame or array
        The rows that the tree was built from, or their distance matrix.
    tree : fitted AGNES or DIANA, or a linkage matrix in SciPy's format
    **options
        `metric`, `p`, `asymmetric` and `categorical`, as in `pairwise_distances`. By default the
        model's own.

    Examples
    --------
    >>> round(cophenetic_correlation([[0], [1], [4]], [[0, 1, 1, 2], [2, 3, 3, 3]]), 4)
    0.9449
    """
    space = space_of(X, **(options or metric_options(tree)))
    matrix = _linkage_matrix(tree, len(space))
    count, sums, products, origin = 0, np.zeros(2), np.zeros((2, 2)), np.zeros(2)
    for pairs in _distances_and_heights(space, matrix):
        origin = origin if count else pairs.mean(axis=1)
        pairs -= origin[:, None]  # sums of products then lose no digits
        count += pairs.shape[1]
        sums += pairs.sum(axis=1)
        products += pairs @ pairs.T
    covariance = products / count - np.outer(sums, sums) / count**2
    if (covariance.diagonal() <= np.square(TOLERANCE * origin)).any():
        raise ValueError(
            "Every pair of rows is equally far apart, or joins at the same height, so the two have "
            "no correlation. Try another linkage or metric."
        )
    return float(covariance[0, 1] / np.sqrt(covariance.diagonal()).prod())


def _linkage_matrix(tree: Any, n_rows: int) -> Floats:
    matrix: Any = getattr(tree, "linkage_matrix_", tree)
    if np.shape(matrix) != (n_rows - 1, 4) or not is_valid_linkage(np.asarray(matrix, float)):
        raise ValueError(
            f"tree must be a whole tree of the table's {n_rows:,} rows. Pass an AGNES or DIANA "
            "model fitted to this table, or its linkage_matrix_."
        )
    return np.asarray(matrix, float)


def _distances_and_heights(space: Space, matrix: Floats) -> Iterator[Floats]:
    """Every pair once. Two leaves join at the latest of the merges drawn between them."""
    order, merges_between = _leaves(matrix)
    for block in row_blocks(len(matrix), 4 * len(matrix)):
        later = merges_between[block.start :]
        is_pair = np.arange(len(later)) >= np.arange(block.stop - block.start)[:, None]
        joins = np.maximum.accumulate(later * is_pair, axis=1)
        distances = space.between(space.points[order[block]], order[block.start + 1 :])
        yield np.array([distances[is_pair], matrix[:, 2][joins[is_pair]]])


def _leaves(matrix: Floats) -> tuple[Integers, Integers]:
    """The rows as the dendrogram draws them, and the merge that joins each to the next."""
    n_rows = len(matrix) + 1
    sizes, starts = np.r_[np.ones(n_rows), matrix[:, 3]], np.zeros(2 * n_rows - 1, dtype=np.int64)
    merges_between = np.empty(len(matrix), dtype=np.int64)
    for step in reversed(range(len(matrix))):
        left, right = matrix[step, :2].astype(int)
        starts[left], starts[right] = starts[n_rows + step], starts[n_rows + step] + sizes[left]
        merges_between[starts[right] - 1] = step
    return np.argsort(starts[:n_rows]), merges_between
