"""Group the points of a k-d tree that a chain of steps no longer than ε connects.

Each leaf is linked up by itself, then each node's two halves to each other, from the leaves to
the root. Nodes of one level share no point, so threads can take one each. Two nodes are not
compared if they lie more than ε apart, or if both are already wholly in the same group.
"""

import numpy as np

from clusterlib.core.arrays import Flags, Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.core.disjoint_sets import all_roots, find_root, unite
from clusterlib.core.kdtree import STACK_SIZE, KDTree
from clusterlib.core.progress import progress
from clusterlib.core.ties import tie_limit
from clusterlib.density.reach import place_of, slot_points, work_of_searches
from clusterlib.similarity.metrics import Metric, distances_from
from clusterlib.similarity.neighbours import gap_between, gap_to_point, leaf_buffer
from clusterlib.similarity.space import Space

_LARGEST_PIECE = 1_000_000_000


def connected_groups(space: Space, tree: KDTree, eps: float) -> Integers:
    """For each slot of the tree, the first slot of its group."""
    parents, is_whole = np.arange(len(tree.order)), np.zeros(len(tree.starts), dtype=bool)
    arguments = (space.metric, tree, slot_points(space, tree), tie_limit(eps), parents, is_whole)
    for level in progress(range(tree.first_leaf.bit_length(), -1, -1), "linking core points"):
        n_pieces = _count_pieces(space.metric, tree, level)
        for piece in range(n_pieces):
            _link_level.in_blocks(2**level, *arguments, 2**level - 1, piece, n_pieces)
    return all_roots(parents)


def _count_pieces(metric: Metric, tree: KDTree, level: int) -> int:
    """A large node's first half is linked a descendant at a time, so that Ctrl-C is heard."""
    work = work_of_searches(metric, tree) / 4**level
    levels_below = max(tree.first_leaf.bit_length() - level - 1, 0)
    return int(2 ** min(int(work / _LARGEST_PIECE).bit_length(), levels_below))


def _work_of_level(start: int, stop: int, metric: Metric, tree: KDTree, *_: object) -> float:
    return work_of_searches(metric, tree) / (tree.first_leaf.bit_length() + 1)


@compile_when_large(work=_work_of_level, calls=4)
def _link_level(
    start: int,
    stop: int,
    metric: Metric,
    tree: KDTree,
    points: Floats,
    limit: float,
    parents: Integers,
    is_whole: Flags,
    first_node: int,
    piece: int,
    n_pieces: int,
) -> None:
    waiting, measured = np.empty((2 * STACK_SIZE, 2), np.int64), leaf_buffer(tree)
    for node in range(first_node + start, first_node + stop):
        waiting[0, 0] = node if node >= tree.first_leaf else (2 * node + 2) * n_pieces - 1 + piece
        waiting[0, 1] = node if node >= tree.first_leaf else 2 * node + 2
        n_waiting = 1
        while n_waiting:
            n_waiting -= 1
            one, other = waiting[n_waiting, 0], waiting[n_waiting, 1]
            one, other = min(one, other), max(one, other)  # the first is then the larger node
            if gap_between(metric, tree, one, other) > limit:
                continue
            if _are_joined(tree, parents, is_whole, one, other):
                continue
            if one >= tree.first_leaf:
                _link_leaves(metric, tree, points, limit, parents, is_whole, one, other, measured)
                continue
            for child in (2 * one + 2, 2 * one + 1):
                waiting[n_waiting, 0], waiting[n_waiting, 1] = child, other
                n_waiting += 1
        _check_whole(tree, parents, is_whole, node)


@borrowing_helper
def _are_joined(tree: KDTree, parents: Integers, is_whole: Flags, one: int, other: int) -> bool:
    """Whether no link between the two nodes could change anything."""
    if tree.starts[one] == tree.stops[one] or tree.starts[other] == tree.stops[other]:
        return True
    if _check_whole(tree, parents, is_whole, one) & _check_whole(tree, parents, is_whole, other):
        return _share_group(parents, tree.starts[one], tree.starts[other])
    return False


@borrowing_helper
def _check_whole(tree: KDTree, parents: Integers, is_whole: Flags, node: int) -> bool:
    """Whether all the node's points are known to be in one group. Once they are, they stay so."""
    first, last = tree.starts[node], tree.stops[node]
    if not is_whole[node]:
        if node >= tree.first_leaf:
            while first + 1 < last and _share_group(parents, first, last - 1):
                last -= 1
            is_whole[node] = first + 1 >= last
        elif is_whole[2 * node + 1] and is_whole[2 * node + 2]:
            is_whole[node] = first == last or _share_group(parents, first, last - 1)
    return is_whole[node]


@borrowing_helper
def _link_leaves(
    metric: Metric,
    tree: KDTree,
    points: Floats,
    limit: float,
    parents: Integers,
    is_whole: Flags,
    one: int,
    other: int,
    measured: Floats,
) -> None:
    if is_whole[one]:
        one, other = other, one
    first, last = tree.starts[other], tree.stops[other]
    for slot in range(tree.starts[one], tree.stops[one]):
        if is_whole[other] and _share_group(parents, slot, first):
            continue
        point = points[place_of(metric, tree, slot)]
        if gap_to_point(metric, tree, other, point) > limit:
            continue
        distances_from(metric, point, tree.columns, first, last, measured)
        n_apart, root = 0, find_root(parents, slot)
        for place in range(last - first):  # a loop without branches, which usually finds nothing
            n_apart += int((measured[place] <= limit) & (parents[first + place] != root))
        if n_apart:
            for place in range(last - first):
                if (measured[place] <= limit) & (parents[first + place] != root):
                    unite(parents, slot, first + place)
                    root = parents[first + place] = find_root(parents, slot)
            _check_whole(tree, parents, is_whole, other)


@borrowing_helper
def _share_group(parents: Integers, slot: int, other: int) -> bool:
    return find_root(parents, slot) == find_root(parents, other)
