"""The Euclidean minimum spanning tree of many points in few columns, in time near n log n.

In each of Borůvka's rounds, every component takes the shortest edge that leaves it, so their
number at least halves. W. March, P. Ram and A. Gray, "Fast Euclidean minimum spanning tree:
algorithm, analysis, and applications", KDD, 2010.
"""

import numpy as np
from numpy import uint64

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import compile_when_large
from clusterlib.core.disjoint_sets import unite
from clusterlib.core.kdtree import KDTree, build_tree
from clusterlib.core.ties import tie_limit
from clusterlib.hierarchical.pair_order import LAST, pair_order
from clusterlib.hierarchical.partners import MIXED, NOBODY, Forest, find_partners
from clusterlib.similarity.neighbours import precedes

_LEAF_SIZE = 64


def boruvka(points: Floats) -> tuple[Integers, Floats]:
    """The edges, as `pair_order`s, and their lengths."""
    count = len(points)
    tree = build_tree(points, leaf_size=_LEAF_SIZE)
    forest, orders, squares = Forest.of(tree), np.empty(count - 1, int), np.empty(count - 1)
    while (n_components := len(forest.limits)) > 1:
        find_partners.in_blocks(tree.first_leaf + 1, tree, forest, task="spanning tree")
        done, numbers = count - n_components, np.arange(n_components)
        targets, best = np.empty(n_components, int), np.full(n_components, LAST)
        shortest = np.full(n_components, np.inf)
        _choose_edges(tree, forest, targets, best, shortest)
        n_left = _join(targets, best, shortest, numbers, orders[done:], squares[done:])
        forest = _renumbered(tree, forest, numbers, n_left)
    return orders, np.sqrt(squares)


@compile_when_large(work=lambda tree, *_: 10 * len(tree.order), calls=8)
def _choose_edges(
    tree: KDTree, forest: Forest, targets: Integers, orders: Integers, squares: Floats
) -> None:
    """Store each component's best edge, and the component that it leads to."""
    components, partners, distances, _, limits = forest
    rows, hopeful = tree.order, np.empty(_LEAF_SIZE, np.int64)
    for leaf in range(tree.first_leaf, len(tree.starts)):
        count = 0  # the few hopeful points are listed first, as a branch would be mispredicted
        for slot in range(uint64(tree.starts[leaf]), uint64(tree.stops[leaf])):
            hopeful[uint64(count)], limit = slot, limits[uint64(components[slot])]
            count += int((partners[slot] != NOBODY) & (distances[slot] <= limit))
        for slot in hopeful[:count]:
            component, order = components[slot], pair_order(rows[slot], rows[partners[slot]])
            if precedes(distances[slot], order, squares[component], orders[component]):
                targets[component] = components[partners[slot]]
                orders[component], squares[component] = order, distances[slot]


@compile_when_large(work=lambda targets, *_: 10 * len(targets), calls=8)
def _join(
    targets: Integers,
    best: Integers,
    shortest: Floats,
    parents: Integers,
    orders: Integers,
    squares: Floats,
) -> int:
    """Take the edges. Leave each component's new number in `parents`, and return their count."""
    n_edges = count = 0
    for component in range(len(targets)):
        if unite(parents, component, targets[component]):
            orders[n_edges], squares[n_edges] = best[component], shortest[component]
            n_edges += 1
    for component in range(len(parents)):
        parent, parents[component] = parents[component], count
        parents[component] = parents[uint64(parent)]  # a parent comes earlier, so has its number
        count += int(parent == component)
    return count


def _renumbered(tree: KDTree, forest: Forest, numbers: Integers, count: int) -> Forest:
    before = forest.components
    forest = forest._replace(components=np.empty_like(before), limits=np.full(count, np.inf))
    _renumber_leaves.in_blocks(tree.first_leaf + 1, tree, forest, before, numbers)
    level = tree.first_leaf  # the first node of a level, which has one node more than that
    while level:
        left, right = forest.owners[level : 2 * level + 1].reshape(-1, 2).T
        forest.owners[level // 2 : level] = np.where(left == right, left, MIXED)
        level //= 2
    return forest


@compile_when_large(work=lambda start, stop, tree, *_: 10 * len(tree.order), calls=8)
def _renumber_leaves(
    start: int, stop: int, tree: KDTree, forest: Forest, before: Integers, numbers: Integers
) -> None:
    """A partner that is still in another component is still the nearest, and sets a limit."""
    components, partners, distances, owners, limits = forest
    for leaf in range(tree.first_leaf + start, tree.first_leaf + stop):
        owner = numbers[before[tree.starts[leaf]]]
        for slot in range(uint64(tree.starts[leaf]), uint64(tree.stops[leaf])):
            component = components[slot] = numbers[uint64(before[slot])]
            owner = owner if component == owner else MIXED
            if (partners[slot] != NOBODY) & (numbers[before[partners[slot]]] != component):
                limits[component] = min(limits[component], tie_limit(distances[slot]))
            else:
                partners[slot] = NOBODY
        owners[leaf] = owner
