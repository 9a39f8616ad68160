"""ROCK's links between clusters, and the loop that merges by them.

Rows that no chain of links joins can never be in one cluster. So each group of linked rows keeps a
triangle of link counts of its own, and pairs from different groups take no memory or time.
"""

import math
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from clusterlib.core.arrays import Flags, Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large, kernel_helper
from clusterlib.core.disjoint_sets import all_roots, unite
from clusterlib.core.memory import require_memory
from clusterlib.core.ties import is_at_most, is_less
from clusterlib.hierarchical.item_sets import ItemSets, as_words, count_bits, find_neighbours
from clusterlib.hierarchical.merges import Merges
from clusterlib.hierarchical.pair_queue import (
    END,
    UNKNOWN,
    Pair,
    PairQueue,
    against,
    bound_of,
    front,
    make_merges,
    record,
    retire,
    set_aside,
    set_bound,
)

_REMEDY = "Lower sample_size: ROCK then merges a sample, and labels the other rows."
_TILE = 16
_MERGES_AT_A_TIME = 500


class Links(NamedTuple):
    """Links between clusters, each of which goes by its first row."""

    counts: Integers  # for a < b in one group, at [starts[a] + places[b]]
    starts: Integers
    places: Integers
    sizes: Integers
    expected: Floats  # by size: see `expected_links`

    @classmethod
    def of(cls, neighbours: Flags, groups: list[Integers], theta: float) -> Self:
        """Count the common neighbours of every two rows of each group."""
        n_rows, n_pairs = len(neighbours), sum(math.comb(len(rows), 2) for rows in groups)
        require_memory(8 * n_pairs, f"Counting links among {n_rows:,} rows", _REMEDY)
        counts, (starts, places) = np.empty(n_pairs, np.int64), np.zeros((2, n_rows), np.int64)
        sets, filled = as_words(neighbours), 0
        for rows in groups:
            places[rows] = place = np.arange(len(rows))
            starts[rows] = filled + place * (2 * len(rows) - place - 3) // 2 - 1
            words = sets[rows].compress(sets[rows].any(axis=0), axis=1)
            _count_links.in_blocks(len(rows), words, starts[rows], counts, task="links")
            filled += math.comb(len(rows), 2)
        sizes = np.ones(n_rows, np.int64)
        return cls(counts, starts, places, sizes, expected_links(n_rows, theta))


def neighbour_exponent(theta: float) -> float:
    """f: a row in a cluster of n rows is expected to have n to the power f neighbours there."""
    return (1 - theta) / (1 + theta)


def expected_links(largest: int, theta: float) -> Floats:
    """For each size n, n^(1 + 2f) - n. The n cancels in a goodness, and would only cost digits."""
    sizes = np.arange(largest + 1, dtype=np.float64)
    return sizes * np.expm1(2 * neighbour_exponent(theta) * np.log(np.maximum(sizes, 1)))


@borrowing_helper
def expected_between(expected: Floats, size: Any, other: Any) -> Any:
    """The links to expect between two clusters of these sizes, if they were one."""
    return expected[size + other] - expected[size] - expected[other]


def neighbour_matrix(sets: ItemSets, theta: float) -> Flags:
    """Which rows are neighbours. No row is its own."""
    count = len(sets.sizes)
    require_memory(3 * count**2, f"Comparing {count:,} rows with one another", _REMEDY)
    neighbours = find_neighbours(sets, sets, theta)[0]
    np.fill_diagonal(neighbours, False)
    return neighbours


def linked_groups(neighbours: Flags) -> list[Integers]:
    """The groups of rows that chains of links join. A row with no link is in none."""
    roots = all_roots(_unite_neighbours(neighbours, neighbours.argmax(axis=1)))
    return [np.flatnonzero(roots == root) for root in np.flatnonzero(np.bincount(roots) > 1)]


@compile_when_large(work=lambda neighbours, _: 2 * neighbours.size)
def _unite_neighbours(neighbours: Flags, earliest: Integers) -> Integers:
    """Any two neighbours of a row have a link, so all of them join the earliest."""
    parents = np.arange(len(neighbours))
    for row, first in enumerate(earliest):
        parent, n_apart = parents[first], 0
        for other in range(len(parents)):  # nearly always none, and quick to count
            n_apart += neighbours[row, other] & (parents[other] != parent)
        for other in range(len(parents) if n_apart else 0):
            if neighbours[row, other]:
                unite(parents, first, other)
    return parents


@compile_when_large(work=lambda start, stop, words, *_: stop * words.size * 2)
def _count_links(
    start: int, stop: int, words: Integers, starts: Integers, counts: Integers
) -> None:
    """Each later row's set of neighbours is fetched once for a whole tile of rows."""
    for tile in range(start, stop, _TILE):
        for other in range(tile + 1, len(words)):
            for row in range(tile, min(tile + _TILE, stop, other)):
                common = 0
                for word in range(words.shape[1]):
                    common += count_bits(int(words[row, word] & words[other, word]))
                counts[starts[row] + other] = common


def merge_groups(links: Links, groups: list[Integers], down_to: int) -> Merges:
    """Merge the linked rows down to so many clusters. A merge's height is minus its goodness."""
    queue = PairQueue.of(groups, np.full(len(links.sizes), UNKNOWN))
    count = max(sum(map(len, groups)) - down_to, 0)
    return make_merges(partial(merge_by_links, links, queue), count, _MERGES_AT_A_TIME)


@compile_when_large(work=lambda links, *_: 10 * len(links.counts))
def merge_by_links(links: Links, queue: PairQueue, merges: Merges, start: int, stop: int) -> None:
    """Make the merges from number `start` up to `stop`."""
    for step in range(start, stop):
        pair = best_pair(links, queue)  # the one with the highest goodness
        record(merges, step, pair)
        add_links(links, queue, pair.first, pair.second)
        update_queue(links, queue, pair)


@borrowing_helper
def goodness(links: Links, first: int, second: int) -> float:
    """The links between two clusters, over the number to expect for their sizes."""
    found = links.counts[pair_position(links, first, second)]
    expected = expected_between(links.expected, links.sizes[first], links.sizes[second])
    return found / expected


@kernel_helper
def best_pair(links: Links, queue: PairQueue) -> Pair:
    """Its cost is minus the goodness, since the queue puts the lowest first."""
    pair = _front_pair(links, queue)
    return against(pair, _front_pair(links, queue)) if set_aside(queue, pair) else pair


@kernel_helper
def _front_pair(links: Links, queue: PairQueue) -> Pair:
    """The best pair, which counts as tied only if its first has another partner as good."""
    while True:
        first = front(queue)
        second, lowest, is_tied, other = END, 0.0, False, queue.following[first]
        while other != END:
            cost = -goodness(links, first, other)
            if is_at_most(cost, lowest) and cost < 0:
                is_tied = not is_less(cost, lowest)
                if not is_tied:
                    second, lowest = other, cost
            other = queue.following[other]
        if is_at_most(lowest, bound_of(queue, first)):
            return Pair(first, second, lowest, is_tied)
        set_bound(queue, first, lowest)


@kernel_helper
def add_links(links: Links, queue: PairQueue, first: int, second: int) -> None:
    """A merged cluster's links are the sums of its parts' links."""
    links.sizes[first] += links.sizes[second]
    for chain in (queue.preceding, queue.following):
        other = chain[first]
        while other != END:
            if other != second:
                gained = links.counts[pair_position(links, second, other)]
                links.counts[pair_position(links, first, other)] += gained
            other = chain[other]


@kernel_helper
def update_queue(links: Links, queue: PairQueue, pair: Pair) -> None:
    """A merged cluster can be a better partner for an earlier one than either of its parts was."""
    retire(queue, pair)
    other = queue.preceding[pair.first]
    while other != END:
        cost = -goodness(links, other, pair.first)
        if cost < bound_of(queue, other):
            set_bound(queue, other, cost)
        other = queue.preceding[other]


@borrowing_helper
def pair_position(links: Links, first: int, second: int) -> int:
    if first < second:
        return links.starts[first] + links.places[second]
    return links.starts[second] + links.places[first]
