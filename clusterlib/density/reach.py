"""Two questions about ε-neighbourhoods, answered in a k-d tree without listing any of them."""

import numpy as np

from clusterlib.core.arrays import NOISE, Flags, Floats, Integers, kernel_ready
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.core.copies import Copies
from clusterlib.core.kdtree import STACK_SIZE, KDTree, push_children, sibling
from clusterlib.core.ties import tie_limit
from clusterlib.similarity.metrics import PRECOMPUTED, Metric, distances_from
from clusterlib.similarity.neighbours import gap_to_point, leaf_buffer, search_tree, search_work
from clusterlib.similarity.space import Space

_NONE = np.iinfo(np.int64).max


def distinct_tree(space: Space) -> tuple[KDTree, Copies]:
    """A tree in which the first of some identical rows stands for them all."""
    copies = Copies.of(space.columns.T if space.is_precomputed else space.points)
    if len(copies.distinct) == len(space):
        return search_tree(space), copies
    tree = search_tree(space, copies.distinct)
    return tree._replace(order=copies.distinct[tree.order]), copies


def find_core_slots(
    space: Space, tree: KDTree, copies: Copies, eps: float, min_samples: int
) -> Flags:
    """Which slots of the tree hold a row with at least `min_samples` rows within `eps`."""
    counts, is_core = np.bincount(copies.originals)[tree.order], np.empty(len(tree.order), bool)
    points, wanted = slot_points(space, tree), min(min_samples, len(space) + 1)
    arguments = (space.metric, tree, points, counts, tie_limit(eps), wanted, is_core)
    _mark_cores.in_blocks(tree.first_leaf + 1, *arguments, task="core points")
    return is_core


def first_cluster_in_reach(
    metric: Metric, cores: KDTree, labels: Integers, eps: float, points: Floats
) -> Integers:
    """For each point, the lowest label of a core slot within `eps`; noise if there is none."""
    lowest, found = _lowest_in_nodes(cores, labels), np.empty(len(points), dtype=np.int64)
    arguments = (metric, cores, labels, lowest, kernel_ready(points), tie_limit(eps), found)
    _find_lowest.in_blocks(len(points), *arguments, task="border points")
    return np.where(found == _NONE, NOISE, found)


def slot_points(space: Space, tree: KDTree) -> Floats:
    """The points in the tree's order, to suit the cache, unless that copies n²."""
    return space.points if space.is_precomputed else kernel_ready(tree.columns.T)


@borrowing_helper
def place_of(metric: Metric, tree: KDTree, slot: int) -> int:
    """Where a slot's point is among the `slot_points`."""
    return tree.order[slot] if metric.formula == PRECOMPUTED else slot


def work_of_searches(metric: Metric, tree: KDTree) -> float:
    """The work of one search from every row of the tree."""
    return len(tree.order) * search_work(metric, tree)


@compile_when_large(work=lambda start, stop, metric, tree, *_: work_of_searches(metric, tree))
def _mark_cores(
    start: int,
    stop: int,
    metric: Metric,
    tree: KDTree,
    points: Floats,
    counts: Integers,
    limit: float,
    wanted: int,
    is_core: Flags,
) -> None:
    """Count outwards from each row's own leaf, and stop as soon as there are enough."""
    waiting, measured = np.empty(STACK_SIZE, np.int64), leaf_buffer(tree)
    for leaf in range(tree.first_leaf + start, tree.first_leaf + stop):
        for slot in range(tree.starts[leaf], tree.stops[leaf]):
            point = points[place_of(metric, tree, slot)]
            count, searched, waiting[0], n_waiting = 0, leaf, leaf, 1
            while count < wanted and (n_waiting or searched):
                if n_waiting:
                    n_waiting -= 1
                    node = waiting[n_waiting]
                else:  # widen the search to the parent, by adding its other child
                    node, searched = sibling(searched), (searched - 1) // 2
                if gap_to_point(metric, tree, node, point) > limit:
                    continue
                if node < tree.first_leaf:
                    n_waiting = push_children(waiting, n_waiting, node)
                    continue
                first, last = tree.starts[node], tree.stops[node]
                distances_from(metric, point, tree.columns, first, last, measured)
                for other in range(last - first):
                    count += counts[np.uint64(first + other)] * int(measured[other] <= limit)
            is_core[slot] = count >= wanted


@compile_when_large(work=lambda _, stop, metric, tree, *rest: stop * search_work(metric, tree))
def _find_lowest(
    start: int,
    stop: int,
    metric: Metric,
    tree: KDTree,
    labels: Integers,
    lowest: Integers,
    points: Floats,
    limit: float,
    found: Integers,
) -> None:
    """Search only the nodes that are within reach and hold a lower label than the best so far."""
    waiting, measured = np.empty(STACK_SIZE, np.int64), leaf_buffer(tree)
    for query in range(start, stop):
        point, best, waiting[0], n_waiting = points[query], _NONE, 0, 1
        while n_waiting:
            n_waiting -= 1
            node = waiting[n_waiting]
            if lowest[node] >= best or gap_to_point(metric, tree, node, point) > limit:
                continue
            if node < tree.first_leaf:
                n_waiting = push_children(waiting, n_waiting, node)
                continue
            first, last = tree.starts[node], tree.stops[node]
            distances_from(metric, point, tree.columns, first, last, measured)
            for other in range(last - first):
                best = min(best, labels[first + other] if measured[other] <= limit else _NONE)
        found[query] = best


def _lowest_in_nodes(tree: KDTree, labels: Integers) -> Integers:
    starts, stops = tree.starts[tree.first_leaf :], tree.stops[tree.first_leaf :]
    in_leaves = np.minimum.reduceat(np.append(labels, _NONE), starts)
    levels = [np.where(starts < stops, in_leaves, _NONE)]
    while len(levels[0]) > 1:
        levels.insert(0, np.minimum(levels[0][::2], levels[0][1::2]))
    return np.concatenate(levels)
