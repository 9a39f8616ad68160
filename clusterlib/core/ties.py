"""The one rule for ties and boundaries.

Two quantities that are equal on paper can differ in their last binary digits: 0.3 - 0.2 is not
0.1. So they count as equal within a tolerance relative to their own size, and the earlier one
wins. Compare two costs with each other, never their difference with zero, which has no size.

Every function takes numbers or arrays, in Python and inside kernels.
"""

from typing import Any

import numpy as np

from clusterlib.core.arrays import Floats
from clusterlib.core.compiled import kernel_helper

TOLERANCE = 1e-10
_TWICE = np.float64(2 * TOLERANCE)  # uncompiled, a Python float times a NumPy bool is slow


@kernel_helper
def tie_limit(value: Any) -> Any:
    """The largest number that still ties with `value`."""
    return value * (1 + TOLERANCE - _TWICE * (value < 0))


@kernel_helper
def is_less(first: Any, second: Any) -> Any:
    """Whether `first` is smaller by more than rounding can explain."""
    return tie_limit(first) < second


@kernel_helper
def is_at_most(first: Any, second: Any) -> Any:
    """Whether `first` is smaller or tied.

    >>> 0.4 - 0.3 <= 0.1, bool(is_at_most(0.4 - 0.3, 0.1))
    (False, True)
    """
    return first <= tie_limit(second)


@kernel_helper
def is_tied(first: Any, second: Any) -> Any:
    """Whether the two are equal on paper."""
    return is_at_most(first, second) & is_at_most(second, first)


@kernel_helper
def first_smallest(values: Floats) -> int:
    """The position of the earliest value that ties with the smallest."""
    return int(np.argmax(values <= tie_limit(values.min())))


@kernel_helper
def first_largest(values: Floats) -> int:
    """The position of the earliest value that ties with the largest."""
    return first_smallest(-values)


def ties_for_smallest(values: Floats) -> Any:
    """Which values tie with the smallest one, along the last axis."""
    return is_at_most(values, values.min(axis=-1, keepdims=True))
