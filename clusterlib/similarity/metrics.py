"""The distance formulas, each written once.

They measure from one point to many. The many are stored column by column, so that the processor
can work on several of them at a time.
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Flags, Floats
from clusterlib.core.compiled import (
    borrowing_helper,
    compile_when_large,
    kernel_helper,
    ordered_helper,
)

EUCLIDEAN, MANHATTAN, MINKOWSKI, COSINE, PER_COLUMN, PRECOMPUTED = range(6)

# A shared absence weighs next to nothing, so two rows with nothing else are 0 apart, not 0/0.
_SHARED_ABSENCE = 1e-300


class Metric(NamedTuple):
    """A metric in the form that kernels take."""

    formula: int
    power: float  # Minkowski's p
    ranges: Floats  # PER_COLUMN: what to divide each difference by; 0 asks only "same or not?"
    asymmetric: Flags  # PER_COLUMN: the columns in which two zeros are no likeness


@borrowing_helper
def distances_from(
    metric: Metric, point: Floats, columns: Floats, start: int, stop: int, out: Floats
) -> None:
    """Write the distances from `point` to `columns[:, start:stop]` at the front of `out`."""
    out = out[: stop - start]
    if metric.formula == EUCLIDEAN:
        squared_distances_from(point, columns, start, stop, out)
        for other in range(len(out)):
            out[other] = np.sqrt(out[other])
    elif metric.formula == MANHATTAN:
        _manhattan(point, columns, start, stop, out)
    elif metric.formula == MINKOWSKI:
        _minkowski(metric.power, point, columns, start, out)
    elif metric.formula == COSINE:
        # For rows of length 1, 1 - cos is half the squared distance, which loses no digits.
        squared_distances_from(point, columns, start, stop, out)
        for other in range(len(out)):
            out[other] /= 2
    elif metric.formula == PER_COLUMN:
        _mean_over_columns(metric, point, columns, start, stop, out)
    else:
        # The point is a row of the given matrix, and the others are positions in it.
        for other in range(len(out)):
            out[other] = point[int(columns[0, start + other])]


@borrowing_helper
def squared_distances_from(
    point: Floats, columns: Floats, start: int, stop: int, out: Floats
) -> None:
    """Like `distances_from`, for the squared Euclidean distance."""
    out, n_odd = out[: stop - start], len(point) % 4
    if n_odd == 1:
        _add_squares((point[0],), columns, start, out, False)
    elif n_odd == 2:
        _add_squares((point[0], point[1]), columns, start, out, False)
    elif n_odd == 3:
        _add_squares((point[0], point[1], point[2]), columns, start, out, False)
    for first in range(n_odd, len(point), 4):
        values = point[first], point[first + 1], point[first + 2], point[first + 3]
        _add_squares(values, columns[first:], start, out, first > 0)


@ordered_helper
def _add_squares(
    values: tuple[float, ...], columns: Floats, start: int, out: Floats, is_begun: bool
) -> None:
    """One pass over `out` for a few columns. A tuple's length is fixed, so its loop unrolls."""
    for other in range(len(out)):
        total, slot = out[other] if is_begun else 0.0, np.uint64(start + other)
        for column in range(len(values)):
            total += (columns[column, slot] - values[column]) ** 2
        out[other] = total


@kernel_helper
def _manhattan(point: Floats, columns: Floats, start: int, stop: int, out: Floats) -> None:
    out[:] = 0.0
    for column in range(len(point)):
        value, values = point[column], columns[column, start:stop]
        for other in range(len(values)):
            out[other] += abs(values[other] - value)


@kernel_helper
def _minkowski(power: float, point: Floats, columns: Floats, start: int, out: Floats) -> None:
    """Any p. Missing cells are skipped, and the sum is scaled up to all the columns."""
    for other in range(len(out)):
        largest, total, compared = 0.0, 0.0, 0
        for column in range(len(point)):
            difference = abs(columns[column, start + other] - point[column])
            compared += 1 if difference >= 0 else 0  # NaN fails every comparison
            # Powers are taken relative to the largest difference, so that none overflows.
            if difference > largest:
                largest, total = difference, 1 + total * (largest / difference) ** power
            elif difference > 0:
                total += (difference / largest) ** power
        out[other] = largest * (total * len(point) / compared) ** (1 / power)


@kernel_helper
def _mean_over_columns(
    metric: Metric, point: Floats, columns: Floats, start: int, stop: int, out: Floats
) -> None:
    """Gower's distance, of which simple matching and Jaccard's are special cases."""
    out[:] = 0.0
    compared = np.zeros(len(out))
    for column in range(len(point)):
        value, values, span = point[column], columns[column, start:stop], metric.ranges[column]
        scale, cap = (1 / span, np.inf) if span > 0 else (1.0, 1.0)
        weight_if_same = _SHARED_ABSENCE if metric.asymmetric[column] and value == 0 else 1.0
        for other in range(len(values)):
            difference = abs(values[other] - value)
            if difference > 0:  # a missing cell gives NaN, which is neither above 0 nor equal to it
                out[other] += min(difference * scale, cap)
                compared[other] += 1.0
            elif difference == 0:
                compared[other] += weight_if_same
    for other in range(len(out)):
        out[other] /= compared[other]


@compile_when_large(work=lambda start, stop, metric, points, columns, _: stop * columns.size)
def fill_matrix(
    start: int, stop: int, metric: Metric, points: Floats, columns: Floats, out: Floats
) -> None:
    """Fill rows `start` to `stop` of the matrix of distances from `points` to `columns`."""
    n_others = columns.shape[1]
    for row in range(start, stop):
        distances_from(metric, points[row], columns, 0, n_others, out[row])
