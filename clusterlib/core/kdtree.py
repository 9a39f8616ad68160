"""A k-d tree in flat arrays, which kernels can walk (J. L. Bentley, CACM 18(9), 1975).

Node 0 holds every row. Node i is halved, at the median of its widest column, into nodes 2i + 1
and 2i + 2, so all leaves lie at one depth and none is empty. Building takes O(d n log n).
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Flags, Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large

STACK_SIZE = 64  # a depth-first walk never has more nodes waiting
_MAGNITUDE = 2**63 - 1


class KDTree(NamedTuple):
    """The rows in an order that keeps each node's together. A *slot* is a place in that order."""

    order: Integers  # the row in each slot
    columns: Floats  # columns[:, slot] is that row's point
    starts: Integers  # a node holds the slots from starts[node] up to stops[node]
    stops: Integers
    lows: Floats  # lows[node] and highs[node] are the corners of the smallest box round them
    highs: Floats
    first_rows: Integers  # the earliest row in each node, which wins a tie
    first_leaf: int  # this node and all later ones are leaves


def build_tree(points: Floats, leaf_size: int = 32) -> KDTree:
    """A tree of finite points, whose leaves hold at most `leaf_size` rows, which is 2 or more.

    >>> tree = build_tree(np.array([[9.0], [1.0], [8.0], [2.0]]), leaf_size=2)
    >>> tree.lows.ravel(), tree.highs.ravel()
    (array([1., 1., 8.]), array([9., 2., 9.]))
    """
    n_rows, n_columns = points.shape
    depth = ((n_rows - 1) // leaf_size).bit_length()
    n_nodes = 2 ** (depth + 1) - 1
    starts, stops, first_rows = np.zeros((3, n_nodes), dtype=np.int64)
    lows, highs = np.empty((2, n_nodes, n_columns))
    columns = np.array(points.T, dtype=float, order="C")
    stops[0] = n_rows
    tree = KDTree(np.arange(n_rows), columns, starts, stops, lows, highs, first_rows, n_nodes // 2)
    spare, targets = np.empty(n_rows), np.empty(n_rows, np.uint32)  # unsigned spares index checks
    for level in range(depth + 1):
        _build_level.in_blocks(2**level, tree, 2**level - 1, spare, targets)
    return tree


def thinned(tree: KDTree, is_kept: Flags) -> KDTree:
    """The same nodes and boxes, with only the slots that are kept. Nodes may then be empty."""
    kept_before = np.zeros(len(is_kept) + 1, dtype=np.int64)
    np.cumsum(is_kept, out=kept_before[1:])
    return tree._replace(
        order=tree.order.compress(is_kept),
        columns=tree.columns.compress(is_kept, axis=1),
        starts=kept_before[tree.starts],
        stops=kept_before[tree.stops],
    )


@borrowing_helper
def push_children(waiting: Integers, n_waiting: int, node: int) -> int:
    """Put a node's children on a stack, and return the stack's new height."""
    waiting[n_waiting], waiting[n_waiting + 1] = 2 * node + 2, 2 * node + 1
    return n_waiting + 2


@borrowing_helper
def sibling(node: int) -> int:
    """The other child of a node's parent."""
    return node - 1 + 2 * (node % 2)


@borrowing_helper
def gap_in_column(tree: KDTree, one: int, other: int, column: int) -> float:
    """How far apart the boxes of two nodes are in one column."""
    below = tree.lows[one, column] - tree.highs[other, column]
    return max(below, tree.lows[other, column] - tree.highs[one, column], 0.0)


@compile_when_large(work=lambda start, stop, tree, *_: 4 * tree.columns.size, calls=32)
def _build_level(
    start: int, stop: int, tree: KDTree, first_node: int, spare: Floats, targets: np.ndarray
) -> None:
    for node in range(first_node + start, first_node + stop):
        widest = _measure_box(tree, node)
        if node < tree.first_leaf:
            first, last = tree.starts[node], tree.stops[node]
            middle = first + _halve(
                tree, first, last, widest, spare[first:last], targets[first:last]
            )
            tree.starts[2 * node + 1], tree.stops[2 * node + 1] = first, middle
            tree.starts[2 * node + 2], tree.stops[2 * node + 2] = middle, last


@borrowing_helper
def _measure_box(tree: KDTree, node: int) -> int:
    """Store the node's box and first row, and return the column in which it is widest."""
    start, stop = tree.starts[node], tree.stops[node]
    widest, width = 0, 0.0
    for column in range(len(tree.columns)):
        low, high = _extremes(tree.columns[column, start:stop])
        tree.lows[node, column], tree.highs[node, column] = low, high
        if high - low > width:
            widest, width = column, high - low
    tree.first_rows[node] = tree.order[start]
    return widest


@borrowing_helper
def _extremes(values: Floats) -> tuple[float, float]:
    """Whole numbers are compared many at a time, so the values are compared by their bits."""
    low, high = np.int64(_MAGNITUDE), np.int64(-_MAGNITUDE)
    for place in range(len(values)):
        key = _in_order(np.float64(values[place]).view(np.int64))
        low, high = min(low, key), max(high, key)
    return np.int64(_in_order(low)).view(np.float64), np.int64(_in_order(high)).view(np.float64)


@borrowing_helper
def _in_order(bits: np.int64) -> np.int64:
    """A negative number's bits run backwards: turn them round, or back again."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@borrowing_helper
def _halve(
    tree: KDTree, start: int, stop: int, column: int, spare: Floats, targets: np.ndarray
) -> int:
    """Move the half that is lowest in `column` to the front, in order, and return its size."""
    keys, count, n_low = tree.columns[column, start:stop], (stop - start) // 2, 0
    for place in range(len(keys)):
        spare[place] = keys[place]
    median, n_equal = _select(spare, count)
    for place in range(len(keys)):  # without branches, which would be mispredicted half the time
        is_equal = keys[place] == median
        is_low = (keys[place] < median) | (is_equal & (n_equal > 0))
        targets[place] = n_low if is_low else count + place - n_low
        n_low, n_equal = n_low + int(is_low), n_equal - int(is_equal)
    _scatter(tree.order[start:stop], spare, targets)
    for other in range(len(tree.columns)):
        _scatter(tree.columns[other, start:stop], spare, targets)
    return count


@borrowing_helper
def _select(keys: Floats, rank: int) -> tuple[float, int]:
    """Quickselect: the key at `rank` in sorted order, and how many equal keys come before it."""
    size, seed = len(keys), 1
    while True:
        seed = seed * 48271 % 2147483647  # scattered pivots keep sorted columns from being slow
        pivot, n_below, n_above = keys[seed * size >> 31], 0, 0
        for place in range(size):
            n_below += int(keys[place] < pivot)
            n_above += int(keys[place] > pivot)
        if n_below <= rank < size - n_above:
            return pivot, rank - n_below
        side, rank = (-1.0, rank) if rank < n_below else (1.0, rank - size + n_above)
        kept = 0
        for place in range(size):
            key = keys[place]
            keys[np.uint64(kept)] = key
            kept += int(side * key > side * pivot)
        size = kept


@borrowing_helper
def _scatter(values: Floats | Integers, spare: Floats, targets: np.ndarray) -> None:
    for place in range(len(values)):
        spare[targets[place]] = values[place]
    for place in range(len(values)):
        values[place] = spare[place]


def pruned_search_work(tree: KDTree) -> float:
    """Roughly the innermost steps of one search; the more columns, the less it can skip."""
    n_columns, n_rows = tree.columns.shape
    return n_columns * min(n_rows, 30 * 2 ** min(n_columns, 30))
