"""OPTICS's seed list, kept in a k-d tree.

Every node knows its best seed, so the root names the next point. Every node also knows the
largest reachability among its waiting points. A core point that cannot offer less skips the node.
"""

from typing import NamedTuple, Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper
from clusterlib.core.kdtree import STACK_SIZE, KDTree, push_children, sibling
from clusterlib.core.ties import is_less, tie_limit
from clusterlib.similarity.metrics import Metric, distances_from
from clusterlib.similarity.neighbours import gap_to_point, leaf_buffer, precedes

_TAKEN = -1.0  # below every distance, so no offer is accepted


class Seeds(NamedTuple):
    """The waiting points. Those that nothing has reached yet have an infinite reachability."""

    reach: Floats  # by slot
    sources: Integers  # by slot: the row whose offer stands
    slots: Integers  # by row
    best_rows: Integers  # by node
    lowest: Floats  # by node: the best row's reachability
    highest: Floats  # by node
    waiting: Integers  # room for a walk of the tree
    measured: Floats

    @classmethod
    def of(cls, tree: KDTree) -> Self:
        """The list before any point is taken."""
        return cls(
            reach=np.full(len(tree.order), np.inf),
            sources=np.full(len(tree.order), -1),
            slots=np.argsort(tree.order),
            best_rows=tree.first_rows.copy(),
            lowest=np.full(len(tree.starts), np.inf),
            highest=np.full(len(tree.starts), np.inf),
            waiting=np.empty(STACK_SIZE, np.int64),
            measured=leaf_buffer(tree),
        )


@borrowing_helper
def take_best(seeds: Seeds, tree: KDTree) -> tuple[int, float, int]:
    """Remove the waiting row of least reachability; give it, that value, and where it is from."""
    row, leaf = seeds.best_rows[0], 0
    slot = seeds.slots[row]
    while leaf < tree.first_leaf:
        leaf = 2 * leaf + 1 + int(slot >= tree.stops[2 * leaf + 1])
    reachability, seeds.reach[slot] = seeds.reach[slot], _TAKEN
    _refresh(seeds, tree, leaf)
    return row, reachability, seeds.sources[slot]


@borrowing_helper
def offer(
    seeds: Seeds, tree: KDTree, metric: Metric, row: int, point: Floats, core: float, limit: float
) -> None:
    """Lower the reachability of each waiting point within `limit` to max(core, its distance)."""
    seeds.waiting[0], n_waiting = 0, 1
    while n_waiting:
        n_waiting -= 1
        node = seeds.waiting[n_waiting]
        gap = gap_to_point(metric, tree, node, point)
        if gap > limit or max(core, gap) >= seeds.highest[node]:
            continue
        if node < tree.first_leaf:
            n_waiting = push_children(seeds.waiting, n_waiting, node)
            continue
        first, last = tree.starts[node], tree.stops[node]
        distances_from(metric, point, tree.columns, first, last, seeds.measured)
        is_lowered = False
        for slot in range(first, last):
            distance, reach = seeds.measured[slot - first], seeds.reach[slot]
            if distance < reach and distance <= limit and is_less(max(core, distance), reach):
                seeds.reach[slot], seeds.sources[slot], is_lowered = max(core, distance), row, True
        if is_lowered:
            _refresh(seeds, tree, node)


@borrowing_helper
def _refresh(seeds: Seeds, tree: KDTree, node: int) -> None:
    """Bring a leaf up to date, and then the nodes above it."""
    best, lowest, limit, highest = len(tree.order), np.inf, np.inf, _TAKEN
    for slot in range(tree.starts[node], tree.stops[node]):
        reach = seeds.reach[slot]
        highest = max(highest, reach)
        if _TAKEN < reach <= limit and precedes(reach, tree.order[slot], lowest, best):
            best, lowest, limit = tree.order[slot], reach, tie_limit(reach)
    while True:
        seeds.best_rows[node], seeds.lowest[node], seeds.highest[node] = best, lowest, highest
        if not node:
            return
        other, node = sibling(node), (node - 1) // 2
        highest = max(highest, seeds.highest[other])
        if precedes(seeds.lowest[other], seeds.best_rows[other], lowest, best):
            best, lowest = seeds.best_rows[other], seeds.lowest[other]
