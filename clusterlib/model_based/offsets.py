"""EM's two sums over the offsets of a block of rows from the means.

With correlations they are matrix products. Without, a loop needs no table of offsets at all.
"""

from typing import Any

import numpy as np

from clusterlib.core.arrays import Floats, kernel_ready
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.model_based.covariances import Shape


def squared_deviations(columns: Floats, rows: slice, means: Floats, factors: Floats) -> Floats:
    """The squared distance of each row from each mean, in standard deviations."""
    if factors.ndim == 2:
        factors = np.broadcast_to(factors, means.shape)  # at a given start, one serves them all
        return _diagonal_deviations(*_arguments(columns, rows, means, factors))
    standard = factors @ (columns[:, rows] - means[:, :, None])
    return np.einsum("jcr,jcr->jr", standard, standard)


def weighted_scatter(
    columns: Floats, rows: slice, weights: Floats, means: Floats, shape: Shape
) -> Floats:
    """For each component, the weighted sums of products of offsets from its mean."""
    if not shape.has_matrices:
        return _diagonal_scatter(*_arguments(columns, rows, means, weights))
    offsets = columns[:, rows] - means[:, :, None]
    return shape.scatter(offsets * weights[:, None, rows], offsets)


def _arguments(columns: Floats, rows: slice, *arrays: Floats) -> tuple[Any, ...]:
    return (*rows.indices(columns.shape[1])[:2], *map(kernel_ready, (columns, *arrays)))


def _work(start: int, stop: int, columns: Floats, means: Floats, per_component: Floats) -> int:
    return columns.size * len(means)


@compile_when_large(_work, calls=40)
def _diagonal_deviations(
    start: int, stop: int, columns: Floats, means: Floats, factors: Floats
) -> Floats:
    squares, rows = np.zeros((len(means), stop - start)), range(np.uint64(start), np.uint64(stop))
    for first in range(0, len(columns), 4):
        a, b, c, d = _four_from(first, len(columns))
        for component in range(len(means)):
            totals, mean, factor = squares[component], means[component], factors[component]
            centres = mean[a], mean[b], mean[c], mean[d]
            scales = factor[a], factor[b] * (b > a), factor[c] * (c > b), factor[d] * (d > c)
            for place, row in enumerate(rows):
                values = columns[a, row], columns[b, row], columns[c, row], columns[d, row]
                total = totals[place]
                for step in range(4):
                    total += ((values[step] - centres[step]) * scales[step]) ** 2
                totals[place] = total
    return squares


@compile_when_large(_work, calls=40)
def _diagonal_scatter(
    start: int, stop: int, columns: Floats, means: Floats, weights: Floats
) -> Floats:
    sums = np.empty(means.shape)
    for first in range(0, len(columns), 4):
        a, b, c, d = _four_from(first, len(columns))
        for component in range(len(means)):
            shares, mean, out = weights[component], means[component], sums[component]
            sum_a = sum_b = sum_c = sum_d = 0.0
            for row in range(np.uint64(start), np.uint64(stop)):
                sum_a += shares[row] * (columns[a, row] - mean[a]) ** 2
                sum_b += shares[row] * (columns[b, row] - mean[b]) ** 2
                sum_c += shares[row] * (columns[c, row] - mean[c]) ** 2
                sum_d += shares[row] * (columns[d, row] - mean[d]) ** 2
            out[a], out[b], out[c], out[d] = sum_a, sum_b, sum_c, sum_d
    return sums


@borrowing_helper
def _four_from(first: int, n_columns: int) -> tuple[int, int, int, int]:
    """Four columns, which share each trip to memory. The last is repeated if they run out."""
    last = n_columns - 1
    return first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
