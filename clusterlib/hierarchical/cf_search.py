"""Find the entry of a CF-tree's node whose mean is nearest to a point.

The processor measures eight entries at a time, as long as the loop only keeps running minima of
whole numbers. Distances are ordered as their bits are, so the upper half of a distance's bits and
the entry's slot make one such number. If no other entry comes that close, the minimum names the
winner; otherwise the tie rule decides, on the full distances.
"""

import math

import numpy as np

from clusterlib.core.arrays import Floats
from clusterlib.core.compiled import borrowing_helper, kernel_helper
from clusterlib.core.ties import is_at_most, tie_limit

_SLOTS, _COLUMNS = 8, 4  # measured together
_LOWER_HALF = 2**32 - 1
_LARGEST = 2**63 - 1


def empty_means(n_nodes: int, n_columns: int, n_slots: int) -> Floats:
    """Means by [node, column, slot], padded. An empty slot is infinitely far from any point."""
    shape = n_nodes, n_columns + -n_columns % _COLUMNS, n_slots + -n_slots % _SLOTS
    cells = np.zeros(math.prod(shape) + _SLOTS)
    start = -(cells.ctypes.data // 8) % _SLOTS  # so that eight slots fill one line of the cache
    means = cells[start : start - _SLOTS].reshape(shape)
    means[:, 0] = np.inf
    return means


@borrowing_helper
def nearest_slot(
    means: Floats, node: int, size: int, point: Floats, sums: Floats
) -> tuple[int, float]:
    """The earliest of a node's nearest entries, and its squared distance.

    `sums` is room for a number per slot, and starts as zeros.
    """
    padded_size = max(size + -size % _SLOTS, _SLOTS)
    for column in range(_COLUMNS, means.shape[1], _COLUMNS):
        values = _four_values(point, column)
        for slot in range(padded_size):
            so_far = sums[slot] if column > _COLUMNS else 0.0
            sums[slot] = so_far + _four_squares(means, node, column, slot, values)
    values, earliest, latest = _four_values(point, 0), _LARGEST, _LARGEST
    for slot in range(padded_size):
        rough = _upper_half(sums[slot] + _four_squares(means, node, 0, slot, values))
        earliest, latest = min(earliest, rough | slot), min(latest, rough | (_LOWER_HALF - slot))
    winner = earliest & _LOWER_HALF
    distance = _distance_to(means, node, winner, point)
    is_alone = winner + (latest & _LOWER_HALF) == _LOWER_HALF
    if is_alone & (_upper_half(tie_limit(distance)) == earliest - winner):
        return winner, distance
    return _nearest_by_tie_rule(means, node, size, point)


@borrowing_helper
def _distance_to(means: Floats, node: int, slot: int, point: Floats) -> float:
    """The squared distance from a point to one entry's mean."""
    total = 0.0
    for column in range(0, means.shape[1], _COLUMNS):
        total += _four_squares(means, node, column, slot, _four_values(point, column))
    return total


@kernel_helper
def _nearest_by_tie_rule(means: Floats, node: int, size: int, point: Floats) -> tuple[int, float]:
    winner, lowest, winning = 0, np.inf, np.inf
    for slot in range(size - 1, -1, -1):
        distance = _distance_to(means, node, slot, point)
        if is_at_most(distance, lowest):
            winner, lowest, winning = slot, min(lowest, distance), distance
    return winner, winning


@borrowing_helper
def _four_values(point: Floats, column: int) -> tuple[float, float, float, float]:
    left = len(point) - column
    return (
        point[column],
        point[column + 1] if left > 1 else 0.0,
        point[column + 2] if left > 2 else 0.0,
        point[column + 3] if left > 3 else 0.0,
    )


@borrowing_helper
def _four_squares(
    means: Floats, node: int, column: int, slot: int, values: tuple[float, float, float, float]
) -> float:
    at = column & _LOWER_HALF  # shows the compiler that no index counts from the end
    first, second = means[node, at, slot] - values[0], means[node, at + 1, slot] - values[1]
    third, fourth = means[node, at + 2, slot] - values[2], means[node, at + 3, slot] - values[3]
    return first * first + second * second + third * third + fourth * fourth


@borrowing_helper
def _upper_half(distance: float) -> int:
    return int(np.float64(distance).view(np.int64)) & ~_LOWER_HALF
