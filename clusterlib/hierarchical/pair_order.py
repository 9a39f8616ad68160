"""The order of tied pairs: the smaller gap between the row numbers, then the earlier row.

This is the order in which the course's example merges its points.
"""

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, kernel_helper
from clusterlib.core.ties import tie_limit

LAST = 2**62
_ROW_BITS = 31


@borrowing_helper
def pair_order(row: int, other: int) -> int:
    """One number that names a pair of rows, and sorts tied pairs."""
    return (abs(row - other) << _ROW_BITS) + min(row, other)


def pairs_of(orders: Integers) -> Integers:
    """The two rows that each order names.

    >>> pairs_of(np.array([pair_order(7, 2)]))
    array([[2, 7]])
    """
    firsts = orders & (2**_ROW_BITS - 1)
    return np.stack([firsts, firsts + (orders >> _ROW_BITS)], axis=1)


@kernel_helper
def first_in_order(distances: Floats, orders: Integers) -> tuple[int, int]:
    """The place of the lowest order among the tied smallest distances, and how many tie."""
    # Distances are ordered as their bits are, and whole numbers are compared many at a time.
    bits, lowest = distances.view(np.int64), np.int64(2**63 - 1)
    for place in range(len(bits)):
        lowest = min(lowest, bits[place])
    limit, n_tied, first, last = tie_limit(np.int64(lowest).view(np.float64)), 0, len(bits), 0
    for place in range(len(distances)):
        is_tied = distances[place] <= limit
        n_tied += 1 if is_tied else 0
        first, last = min(first, place if is_tied else LAST), max(last, place if is_tied else 0)
    for place in range(first, last + 1):
        if distances[place] <= limit and orders[place] < orders[first]:
            first = place
    return first, n_tied
