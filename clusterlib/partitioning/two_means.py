"""k-means for two centres, from several starts.

With so few centres, skipping distances by bounds costs more than measuring them all. The points
are stored column by column, and each tile of them is measured and added up while in the cache.
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Flags, Floats
from clusterlib.core.compiled import compile_when_large, kernel_helper
from clusterlib.core.ties import is_less
from clusterlib.similarity.metrics import squared_distances_from

_TILE = 256


class Halves(NamedTuple):
    """What each start led to. A start from two equal centres leaves NaN in its `means`."""

    centres: Floats  # [start, half, column]: those of the last round
    means: Floats  # [start, half, column]
    is_second: Flags  # [start, point]
    sse: Floats  # [start, half]


def two_means(columns: Floats, starts: Floats, max_iter: int, tolerance: float) -> Halves:
    """Improve each pair of centres until its squared moves add up to `tolerance` at most."""
    is_second, sse = np.empty((len(starts), columns.shape[1]), bool), np.empty((len(starts), 2))
    halves = Halves(starts.copy(), np.empty(starts.shape), is_second, sse)
    _improve.in_blocks(len(starts), columns, max_iter, tolerance, halves)
    return halves


@compile_when_large(lambda first, stop, columns, *_: stop * columns.size, calls=100)
def _improve(
    first: int, stop: int, columns: Floats, max_iter: int, tolerance: float, halves: Halves
) -> None:
    for start in range(first, stop):
        centres, is_second = halves.centres[start], halves.is_second[start]
        means = _run_round(columns, centres, is_second)
        for _ in range(max_iter - 1):
            if not np.square(means - centres).sum() > tolerance:
                break
            centres, means = means, _run_round(columns, means, is_second)
        if np.isnan(means[0, 0] + means[1, 0]):  # the means of almost equal rows can round alike
            centres = halves.centres[start]
            means = _run_round(columns, centres, is_second)
        for half in range(2):
            for column in range(len(columns)):
                halves.centres[start, half, column] = centres[half, column]
                halves.means[start, half, column] = means[half, column]
        halves.sse[start, 0], halves.sse[start, 1] = _sse(columns, means, is_second)


@kernel_helper
def _run_round(columns: Floats, centres: Floats, is_second: Flags) -> Floats:
    """Give each point to the nearer centre, the first in a tie; return the two means."""
    sums, to_first, to_second = np.zeros(centres.shape), np.empty(_TILE), np.empty(_TILE)
    n_second = 0
    for start in range(0, len(is_second), _TILE):
        stop = min(start + _TILE, len(is_second))
        squared_distances_from(centres[0], columns, start, stop, to_first)
        squared_distances_from(centres[1], columns, start, stop, to_second)
        sides = is_second[start:stop]
        for row in range(len(sides)):
            sides[row] = is_less(to_second[row], to_first[row])
            n_second += 1 if sides[row] else 0
        for column in range(len(columns)):
            values, first_sum, second_sum = columns[column, start:stop], 0.0, 0.0
            for row in range(len(sides)):
                value = values[row]
                first_sum += 0.0 if sides[row] else value
                second_sum += value if sides[row] else 0.0
            sums[0, column] += first_sum
            sums[1, column] += second_sum
    for column in range(len(columns)):
        sums[0, column] /= len(is_second) - n_second
        sums[1, column] /= n_second
    return sums


@kernel_helper
def _sse(columns: Floats, means: Floats, is_second: Flags) -> tuple[float, float]:
    first_sse = second_sse = 0.0
    for column in range(len(columns)):
        values, first_mean, second_mean = columns[column], means[0, column], means[1, column]
        for row in range(len(values)):
            error = (values[row] - (second_mean if is_second[row] else first_mean)) ** 2
            first_sse += 0.0 if is_second[row] else error
            second_sse += error if is_second[row] else 0.0
    return first_sse, second_sse
