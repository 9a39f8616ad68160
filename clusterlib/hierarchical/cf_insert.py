"""Insert into a CF-tree: descend, absorb or add an entry, and split what overflows."""

from typing import Any, NamedTuple

from clusterlib.core.arrays import Floats
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.core.ties import is_at_most
from clusterlib.hierarchical.cf_nodes import (
    N_ENTRIES,
    N_NODES,
    NEW,
    NEXT_NUMBER,
    ROOT,
    Features,
    Limits,
    Nodes,
    split,
)
from clusterlib.hierarchical.cf_search import nearest_slot


class Feature(NamedTuple):
    """One line of `Features`."""

    n_rows: float
    mean: Floats
    scatter: float
    number: int


class Entry(NamedTuple):
    """Where an entry is, and its squared distance from the point that is being inserted."""

    node: int
    slot: int
    distance: float


@borrowing_helper
def insert(tree: Nodes, point: Feature, limits: Limits) -> None:
    """Insert one point or, in a rebuild, one whole subcluster."""
    entry = nearest_entry(tree, ROOT, point)
    while not is_leaf(tree, entry.node):
        absorb(tree, entry, point)
        child = descend(tree, entry)
        entry = nearest_entry(tree, child, point)

    if fits(tree, entry, point, limits.threshold):
        absorb(tree, entry, point)
    else:
        node = entry.node
        add_entry(tree, node, point)
        while is_too_full(tree, node, limits):
            node = split(tree, node)  # the parent, which has gained an entry


def _insertion_work(tree: Nodes, features: Features, *_: object) -> float:
    return len(features.counts) * min(tree.means[0].size, features.means.size) * 2


@compile_when_large(work=_insertion_work)
def insert_rows(tree: Nodes, features: Features, limits: Limits) -> int:
    """Insert features until the tree has too many entries or too few spare nodes; say how many."""
    return _insert_rows(tree, features, limits)  # apart, so that no references are counted


@borrowing_helper
def _insert_rows(tree: Nodes, features: Features, limits: Limits) -> int:
    counts, means, scatters, numbers = features
    for row in range(len(counts)):
        if lacks_nodes(tree) or tree.tally[N_ENTRIES] > limits.max_entries:
            return row
        insert(tree, Feature(counts[row], means[row], scatters[row], numbers[row]), limits)
    return len(counts)


@borrowing_helper
def lacks_nodes(tree: Nodes) -> bool:
    """Whether a split on every level, the root's among them, would run out of nodes."""
    return tree.tally[N_NODES] + tree.heights[ROOT] + 2 > len(tree.sizes)


@borrowing_helper
def nearest_entry(tree: Nodes, node: int, point: Feature) -> Entry:
    slot, distance = nearest_slot(tree.means, node, tree.sizes[node], point.mean, tree.scratch)
    return Entry(int(node), slot, distance)


@borrowing_helper
def is_leaf(tree: Nodes, node: int) -> bool:
    return tree.heights[node] == 0


@borrowing_helper
def is_too_full(tree: Nodes, node: int, limits: Limits) -> bool:
    return tree.sizes[node] > (limits.leaf_size if is_leaf(tree, node) else limits.branching_factor)


@borrowing_helper
def descend(tree: Nodes, entry: Entry) -> int:
    """The node below an entry. It notes the way back, in case it has to split."""
    child = tree.children[entry.node, entry.slot]
    tree.above[child, 0], tree.above[child, 1] = entry.node, entry.slot
    return child


@borrowing_helper
def merged_scatter(count: Any, scatter: Any, other_count: Any, other: Any, distance: Any) -> Any:
    """The scatter of two features together, given the squared distance between their means."""
    return scatter + other + count * other_count / (count + other_count) * distance


@borrowing_helper
def fits(tree: Nodes, entry: Entry, point: Feature, threshold: float) -> bool:
    """Whether there is such an entry, and its radius with the point is within the threshold."""
    count, scatter = tree.counts[entry.node, entry.slot], tree.scatters[entry.node, entry.slot]
    scatter = merged_scatter(count, scatter, point.n_rows, point.scatter, entry.distance)
    return (count > 0) & is_at_most(scatter, (count + point.n_rows) * threshold * threshold)


@borrowing_helper
def absorb(tree: Nodes, entry: Entry, point: Feature) -> None:
    node, slot, distance = entry
    count, scatter = tree.counts[node, slot], tree.scatters[node, slot]
    share = point.n_rows / (count + point.n_rows)
    for column in range(len(point.mean)):
        mean = tree.means[node, column, slot]
        tree.means[node, column, slot] = mean + share * (point.mean[column] - mean)
    tree.scatters[node, slot] = merged_scatter(
        count, scatter, point.n_rows, point.scatter, distance
    )
    tree.counts[node, slot] = count + point.n_rows


@borrowing_helper
def add_entry(tree: Nodes, leaf: int, point: Feature) -> None:
    slot, is_new = tree.sizes[leaf], point.number == NEW
    for column in range(len(point.mean)):
        tree.means[leaf, column, slot] = point.mean[column]
    tree.counts[leaf, slot], tree.scatters[leaf, slot] = point.n_rows, point.scatter
    tree.children[leaf, slot] = tree.tally[NEXT_NUMBER] if is_new else point.number
    tree.tally[NEXT_NUMBER] += is_new
    tree.tally[N_ENTRIES] += 1
    tree.sizes[leaf] += 1
