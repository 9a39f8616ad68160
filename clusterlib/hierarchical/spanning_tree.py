"""Single linkage: the edges of the minimum spanning tree, shortest first, are its merges.

J. C. Gower and G. J. S. Ross, "Minimum spanning trees and single linkage cluster analysis",
Applied Statistics 18(1), 1969. Prim's method, below, takes time n²·d and memory n·d under any
metric. Many points in few columns go to Borůvka's. Both order tied edges alike, so they find the
same tree.
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.core.progress import progress
from clusterlib.core.ties import is_at_most
from clusterlib.hierarchical.boruvka import boruvka
from clusterlib.hierarchical.merges import Merges
from clusterlib.hierarchical.pair_order import first_in_order, pair_order, pairs_of
from clusterlib.similarity.metrics import Metric, distances_from
from clusterlib.similarity.neighbours import precedes
from clusterlib.similarity.space import Space

_LONGEST_BATCH = 500_000_000


class Outside(NamedTuple):
    """The rows that the tree has yet to reach, and the shortest edge from it to each."""

    rows: Integers
    columns: Floats
    lengths: Floats
    orders: Integers  # the edge, as its `pair_order`


def single_linkage(space: Space, chosen: Integers) -> Merges:
    """Every merge of the `chosen` rows, which it numbers 0, 1, 2, ..."""
    if space.is_euclidean and is_worth_a_tree(len(chosen), space.points.shape[1]):
        return shortest_first(*boruvka(space.points.take(chosen, axis=0)))
    return shortest_first(*prim(space, chosen))


def shortest_first(orders: Integers, lengths: Floats) -> Merges:
    """Sort the edges by length, and each run of tied edges by its `pair_order`s."""
    by_length = np.argsort(lengths)
    orders, heights = orders.take(by_length), lengths.take(by_length)
    ties_next = is_at_most(np.r_[heights[1:], np.inf][: len(heights)], heights)
    ties_last = np.roll(ties_next, 1)
    if len(in_tie := np.flatnonzero(ties_next | ties_last)):
        tie_numbers = np.cumsum(~ties_last[in_tie])
        orders[in_tie] = orders[in_tie][np.lexsort((orders[in_tie], tie_numbers))]
    return Merges(pairs_of(orders), heights, ties_next)


def is_worth_a_tree(n_rows: int, n_columns: int) -> bool:
    """Whether a k-d tree is likely to skip enough pairs to repay Borůvka's several rounds."""
    return n_rows >= max(2000, 250 * n_columns)


def prim(space: Space, chosen: Integers) -> tuple[Integers, Floats]:
    """The edges, as `pair_order`s, and their lengths, in the order in which the tree grows."""
    count = len(chosen)
    columns = space.columns.take(chosen, axis=1)
    outside = Outside(np.arange(count), columns, np.full(count, np.inf), np.zeros(count, int))
    batch = max(1, _LONGEST_BATCH // columns.size)
    for start in progress(range(count - 1, 0, -batch), "spanning tree"):
        grow_tree(space.metric, space.points, chosen, outside, start, max(start - batch, 0))
    return outside.orders[:-1], outside.lengths[:-1]


@compile_when_large(
    work=lambda metric, points, chosen, outside, *_: len(chosen) * outside.columns.size
)
def grow_tree(
    metric: Metric, points: Floats, chosen: Integers, outside: Outside, start: int, stop: int
) -> None:
    """Reach the nearest row, again and again. Rows reached are moved behind those outside."""
    rows, lengths, orders, measured = outside.rows, outside.lengths, outside.orders, np.empty(start)
    for count in range(start, stop, -1):
        newest = rows[count]
        distances_from(metric, points[chosen[newest]], outside.columns, 0, count, measured)
        for place in range(count):
            order = pair_order(newest, rows[place])
            is_better = precedes(measured[place], order, lengths[place], orders[place])
            lengths[place] = measured[place] if is_better else lengths[place]
            orders[place] = order if is_better else orders[place]
        nearest = first_in_order(lengths[:count], orders[:count])[0]
        _swap(outside, nearest, count - 1)


@borrowing_helper
def _swap(outside: Outside, place: int, other: int) -> None:
    rows, columns, lengths, orders = outside
    rows[place], rows[other] = rows[other], rows[place]
    lengths[place], lengths[other] = lengths[other], lengths[place]
    orders[place], orders[other] = orders[other], orders[place]
    for values in columns:
        values[place], values[other] = values[other], values[place]
