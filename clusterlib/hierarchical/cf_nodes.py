"""The nodes of a CF-tree in flat arrays, and how one splits.

A clustering feature is kept as (count, mean, scatter), the scatter being the sum of squared
distances to the mean. Unlike (N, LS, SS), this loses no digits far from the origin.
A. Lang and E. Schubert, "BETULA: numerically stable CF-trees for BIRCH clustering", SISAP, 2020.
"""

from typing import NamedTuple, Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, kernel_helper
from clusterlib.core.ties import is_less

ROOT = 0  # stays the first node, however tall the tree grows
N_NODES, N_ENTRIES, NEXT_NUMBER = range(3)
NEW = -1  # the number of a feature that has not yet been a leaf entry


class Features(NamedTuple):
    """A list of clustering features."""

    counts: Floats
    means: Floats
    scatters: Floats
    numbers: Integers  # of leaf entries, in the order of founding; of others, the node below

    @classmethod
    def of_rows(cls, points: Floats) -> Self:
        """Each row as a feature of its own."""
        return cls(np.ones(len(points)), points, np.zeros(len(points)), np.full(len(points), NEW))

    def only(self, chosen: slice | Integers) -> "Features":
        return Features._make(field[chosen] for field in self)

    @property
    def radii(self) -> Floats:
        """The root of the mean squared distance from a feature's rows to their mean."""
        return np.sqrt(self.scatters / self.counts)


class Nodes(NamedTuple):
    """Every entry of every node. A *slot* is an entry's place in its node."""

    counts: Floats  # [node, slot]
    means: Floats  # [node, column, slot], as `empty_means` lays them out
    scatters: Floats
    children: Integers  # the node below an entry; in a leaf, the entry's number
    sizes: Integers  # how many entries each node holds
    heights: Integers  # how many levels lie below each node
    above: Integers  # the node and slot through which the latest descent reached each node
    tally: Integers  # indexed by N_NODES, ...
    scratch: Floats  # a number for each slot


class Limits(NamedTuple):
    """What keeps the tree small."""

    threshold: float
    branching_factor: int
    leaf_size: int
    max_entries: int


@kernel_helper
def split(tree: Nodes, node: int) -> int:
    """Part a node's two farthest entries, let the others join the nearer, and return the parent."""
    first, second = _farthest_pair(tree, node)
    to_first, to_second = _distances_from(tree, node, first), _distances_from(tree, node, second)
    kept, sibling = _new_node(tree, node) if node == ROOT else node, _new_node(tree, node)
    size, tree.sizes[node] = tree.sizes[node], 0
    for slot in range(size):
        is_moved = is_less(to_second[slot], to_first[slot]) or slot == second
        _move_entry(tree, node, slot, sibling if is_moved else kept)
    parent, place = tree.above[node, 0], tree.above[node, 1]
    if node == ROOT:  # which is now empty, and becomes the parent of its two halves
        tree.heights[ROOT], tree.sizes[ROOT] = tree.heights[ROOT] + 1, 1
    for slot in range(tree.sizes[node], size):
        tree.means[node, 0, slot] = np.inf
    _summarise(tree, kept, parent, place)
    _summarise(tree, sibling, parent, tree.sizes[parent])
    tree.sizes[parent] += 1
    return parent


@kernel_helper
def _farthest_pair(tree: Nodes, node: int) -> tuple[int, int]:
    """The slots of the earliest two entries whose means are farthest apart."""
    first, second, longest = 0, 1, 0.0
    for slot in range(tree.sizes[node]):
        distances = _distances_from(tree, node, slot)
        for other in range(slot + 1, tree.sizes[node]):
            if is_less(longest, distances[other]):
                first, second, longest = slot, other, distances[other]
    return first, second


@kernel_helper
def _distances_from(tree: Nodes, node: int, slot: int) -> Floats:
    """The squared distances from one entry's mean to those in every slot of its node."""
    distances = np.zeros(tree.means.shape[2])
    for column in range(tree.means.shape[1]):
        value = tree.means[node, column, slot]
        for other in range(len(distances)):
            distances[other] += (tree.means[node, column, other] - value) ** 2
    return distances


@borrowing_helper
def _move_entry(tree: Nodes, node: int, slot: int, home: int) -> None:
    place = tree.sizes[home]
    for column in range(tree.means.shape[1]):
        tree.means[home, column, place] = tree.means[node, column, slot]
    tree.counts[home, place] = tree.counts[node, slot]
    tree.scatters[home, place] = tree.scatters[node, slot]
    tree.children[home, place] = tree.children[node, slot]
    tree.sizes[home] += 1


@kernel_helper
def _summarise(tree: Nodes, node: int, parent: int, place: int) -> None:
    """Make one of the parent's entries the sum of a node's entries."""
    size, count, scatter = tree.sizes[node], 0.0, 0.0
    for slot in range(size):
        count, scatter = count + tree.counts[node, slot], scatter + tree.scatters[node, slot]
    for column in range(tree.means.shape[1]):
        mean = tree.means[node, column, 0]
        for slot in range(size):
            offset = tree.means[node, column, slot] - tree.means[node, column, 0]
            mean += tree.counts[node, slot] / count * offset
        for slot in range(size):
            scatter += tree.counts[node, slot] * (tree.means[node, column, slot] - mean) ** 2
        tree.means[parent, column, place] = mean
    tree.counts[parent, place], tree.scatters[parent, place] = count, scatter
    tree.children[parent, place] = node


@borrowing_helper
def _new_node(tree: Nodes, beside: int) -> int:
    node = tree.tally[N_NODES]
    tree.heights[node], tree.tally[N_NODES] = tree.heights[beside], node + 1
    return node
