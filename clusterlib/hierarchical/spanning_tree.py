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
    """The rows that the tree has yet to reach, and the shortest edge from it to each.

    They stand at the front of each array, and the rows already reached behind them.
    """

    rows: Integers
    columns: Floats
    lengths: Floats
    orders: Integers  # the edge, as its `pair_order`
    from_newest: Floats  # the distance from the row that was reached last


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
    lengths, orders = np.full(count, np.inf), np.zeros(count, int)
    outside = Outside(np.arange(count), columns, lengths, orders, np.empty(count))
    batch = max(1, _LONGEST_BATCH // columns.size)
    for start in progress(range(count - 1, 0, -batch), "spanning tree"):
        grow_tree(space.metric, space.points, chosen, outside, start, max(start - batch, 0))
    return orders[:-1], lengths[:-1]


@compile_when_large(
    work=lambda metric, points, chosen, outside, *_: len(chosen) * outside.columns.size
)
def grow_tree(
    metric: Metric, points: Floats, chosen: Integers, outside: Outside, start: int, stop: int
) -> None:
    """Reach the nearest row, again and again, while the number outside falls to `stop`."""
    for n_outside in range(start, stop, -1):
        newest = outside.rows[n_outside]
        point = points[chosen[newest]]
        distances_from(metric, point, outside.columns, 0, n_outside, outside.from_newest)
        keep_shorter_links(outside, n_outside, newest)
        reach_nearest(outside, n_outside)


@borrowing_helper
def keep_shorter_links(outside: Outside, n_outside: int, newest: int) -> None:
    """Link each row outside to the newest row, if that beats the link that it has."""
    rows, _, lengths, orders, from_newest = outside
    for place in range(n_outside):
        order = pair_order(newest, rows[place])
        is_better = precedes(from_newest[place], order, lengths[place], orders[place])
        lengths[place] = from_newest[place] if is_better else lengths[place]
        orders[place] = order if is_better else orders[place]


@borrowing_helper
def reach_nearest(outside: Outside, n_outside: int) -> None:
    """Swap the row with the shortest link and the last row outside."""
    rows, columns, lengths, orders, _ = outside
    nearest, last = first_in_order(lengths[:n_outside], orders[:n_outside])[0], n_outside - 1
    rows[nearest], rows[last] = rows[last], rows[nearest]
    lengths[nearest], lengths[last] = lengths[last], lengths[nearest]
    orders[nearest], orders[last] = orders[last], orders[nearest]
    for values in columns:
        values[nearest], values[last] = values[last], values[nearest]
