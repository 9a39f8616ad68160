"""The search inside a round of Borůvka's method: each point's nearest in another component.

The points of one leaf of the k-d tree search together. They skip every box that lies within their
own component, or farther off than an edge that the component already has. Distances are squared.
Unsigned positions let the processor take many points at a time.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy import uint64

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.core.kdtree import STACK_SIZE, KDTree, gap_in_column, pruned_search_work, sibling
from clusterlib.core.ties import tie_limit
from clusterlib.hierarchical.pair_order import pair_order
from clusterlib.similarity.metrics import squared_distances_from
from clusterlib.similarity.neighbours import precedes

MIXED = NOBODY = -1
_RESTING = -1.0  # the limit of a point that need not search
_LANES = 16  # windows are a multiple of this, so that no point is left over to take singly
_PLACES = 2**10 - 1


class Forest(NamedTuple):
    """The components of one round. Points are named by their slots in the k-d tree."""

    components: Integers  # of each point
    partners: Integers  # each point's nearest in another component, if known
    distances: Floats  # to the partner; without one, a lower bound
    owners: Integers  # the component that holds all of a node's points, if one does
    # No component's best edge is longer than its limit. Threads may overwrite each other's
    # limits: any of them is valid, and only decides how much is skipped.
    limits: Floats

    @classmethod
    def of(cls, tree: KDTree) -> Self:
        """Every point on its own."""
        count, owners = len(tree.order), np.full(len(tree.starts), MIXED)
        partners, limits = np.full(count, NOBODY), np.full(count, np.inf)
        return cls(np.arange(count), partners, np.zeros(count), owners, limits)


class Search(NamedTuple):
    """Room for one leaf's search, with a place for each slot of a window that covers a leaf."""

    limits: Floats  # how far each point still has to look
    to_box: Floats  # from each point to the box being visited
    near: Integers  # the places of the points that are near enough to it
    measured: Floats  # from one point to each point in that box
    waiting: Integers  # a stack of nodes to visit
    gaps: Floats  # from the leaf to each of those


@compile_when_large(
    work=lambda start, stop, tree, forest: len(tree.order) * pruned_search_work(tree), calls=8
)
def find_partners(start: int, stop: int, tree: KDTree, forest: Forest) -> None:
    """Find the partner of each point in these leaves that may hold its component's best edge."""
    count = len(tree.order)
    width = min(count, (count // (tree.first_leaf + 1) // _LANES + 1) * _LANES)
    waiting, gaps = np.empty(STACK_SIZE, np.int64), np.empty(STACK_SIZE)
    near = np.empty(width, np.int64)
    search = Search(np.empty(width), np.empty(width), near, np.empty(width), waiting, gaps)
    for leaf in range(tree.first_leaf + start, tree.first_leaf + stop):
        first = min(tree.starts[leaf], count - width)
        _set_limits(tree, forest, leaf, first, search.limits)
        _walk(tree, forest, leaf, first, search)
        for place in range(width):
            limit, slot = search.limits[place], first + place
            if limit >= 0 and (forest.partners[slot] == NOBODY or forest.distances[slot] > limit):
                forest.partners[slot], forest.distances[slot] = NOBODY, limit


@borrowing_helper
def _set_limits(tree: KDTree, forest: Forest, leaf: int, first: int, limits: Floats) -> None:
    start, stop = tree.starts[leaf] - first, tree.stops[leaf] - first
    for place in range(len(limits)):
        slot = uint64(first + place)
        limit = forest.limits[uint64(forest.components[slot])]
        may_win = (forest.partners[slot] == NOBODY) & (forest.distances[slot] <= limit)
        limits[place] = limit if may_win & (start <= place) & (place < stop) else _RESTING


@borrowing_helper
def _walk(tree: KDTree, forest: Forest, leaf: int, first: int, search: Search) -> None:
    """Visit the leaf itself, then climb to the root, going down into each sibling on the way."""
    waiting, gaps, owners = search.waiting, search.gaps, forest.owners
    waiting[0], gaps[0], n_waiting, climbed = leaf, 0.0, 1, leaf
    reach = _largest(search.limits)
    while reach >= 0 and (n_waiting or climbed):
        if n_waiting:
            n_waiting -= 1
            node, gap = waiting[n_waiting], gaps[n_waiting]
        else:
            node, climbed = sibling(climbed), (climbed - 1) // 2
            gap = _gap(tree, leaf, node)
        if gap > reach or owners[node] == owners[leaf] != MIXED:
            continue
        if node >= tree.first_leaf:
            _visit(tree, forest, first, node, search)
            reach = _largest(search.limits)
        else:
            left, right = _gap(tree, leaf, 2 * node + 1), _gap(tree, leaf, 2 * node + 2)
            left_place, right_place = n_waiting + (left < right), n_waiting + (left >= right)
            waiting[left_place], gaps[left_place] = 2 * node + 1, left
            waiting[right_place], gaps[right_place] = 2 * node + 2, right
            n_waiting += 2


@borrowing_helper
def _visit(tree: KDTree, forest: Forest, first: int, node: int, search: Search) -> None:
    """Let each searching point that is near enough look for a better partner in a leaf."""
    limits, to_box, near, measured, _, _ = search
    theirs = min(tree.starts[node], len(tree.order) - len(limits))
    _measure_to_box(tree, first, node, to_box)
    n_near = 0
    for place in range(len(limits)):  # a branch here would be mispredicted too often
        near[uint64(n_near)] = place
        n_near += int(to_box[place] <= limits[place])
    for place in near[:n_near]:
        slot, component = first + place, forest.components[first + place]
        limits[place] = min(limits[place], forest.limits[component])
        if to_box[place] <= limits[place] and forest.owners[node] != component:
            nearest = _measure_to_others(tree, forest, slot, theirs, measured)
            if measured[nearest] <= limits[place] and measured[nearest] < np.inf:
                _offer(tree, forest, slot, theirs, nearest, measured)
                limits[place] = min(limits[place], tie_limit(measured[nearest]))
                forest.limits[component] = min(forest.limits[component], limits[place])


@borrowing_helper
def _offer(
    tree: KDTree, forest: Forest, slot: int, theirs: int, nearest: int, measured: Floats
) -> None:
    """Take the nearest of the measured points, or one tied with it, if it beats the partner."""
    rows, partners, distances = tree.order, forest.partners, forest.distances
    limit, n_tied = tie_limit(measured[nearest]), 0
    for other in range(len(measured)):
        n_tied += measured[other] <= limit
    start, stop = (nearest, nearest + 1) if n_tied == 1 else (0, len(measured))
    for other in range(start, stop):
        if measured[other] <= limit and (
            partners[slot] == NOBODY
            or precedes(
                measured[other],
                pair_order(rows[slot], rows[theirs + other]),
                distances[slot],
                pair_order(rows[slot], rows[partners[slot]]),
            )
        ):
            partners[slot], distances[slot] = theirs + other, measured[other]


@borrowing_helper
def _measure_to_others(tree: KDTree, forest: Forest, slot: int, theirs: int, out: Floats) -> int:
    """Measure to the window at `theirs`, bar the point's own component; return the nearest."""
    columns, components = tree.columns, forest.components
    squared_distances_from(columns[:, slot], columns, theirs, theirs + len(out), out)
    lowest, component = np.int64(2**63 - 1), components[slot]
    for other in range(len(out)):
        out[other] += np.inf if components[uint64(theirs + other)] == component else 0.0
        # Distances are ordered as their bits are. The last few, below any tie, hold the place.
        lowest = min(lowest, (np.float64(out[other]).view(np.int64) & ~_PLACES) | other)
    return int(lowest & _PLACES)


@borrowing_helper
def _measure_to_box(tree: KDTree, first: int, node: int, out: Floats) -> None:
    for column in range(len(tree.columns)):
        low, high = tree.lows[node, column], tree.highs[node, column]
        for place in range(len(out)):
            value = tree.columns[column, uint64(first + place)]
            out[place] = (out[place] if column else 0.0) + max(low - value, value - high, 0.0) ** 2


@borrowing_helper
def _gap(tree: KDTree, node: int, other: int) -> float:
    total = 0.0
    for column in range(len(tree.columns)):
        total += gap_in_column(tree, node, other, column) ** 2
    return total


@borrowing_helper
def _largest(limits: Floats) -> float:
    largest = np.float64(_RESTING).view(np.int64)
    for place in range(len(limits)):
        largest = max(largest, np.float64(limits[place]).view(np.int64))
    return np.int64(largest).view(np.float64)
