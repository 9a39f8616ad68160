"""Which pair of clusters is cheapest to merge? A queue for CURE and ROCK.

A cluster goes by its first row, and keeps a lower bound on its cost with any later cluster of its
group. Only the cluster of lowest bound has to look at its partners: if the bound proves true, that
pair is the cheapest; if not, the bound is raised and the next cluster looks. The bounds are the
leaves of a tournament, in which each inner node holds the smaller of the two values below it.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, kernel_helper
from clusterlib.core.disjoint_sets import all_roots
from clusterlib.core.progress import progress
from clusterlib.core.ties import is_at_most, tie_limit
from clusterlib.hierarchical.merges import Merges

END = -1
UNKNOWN = -np.inf  # the bound of a cluster that has yet to look


class Pair(NamedTuple):
    """Two clusters, the earlier one first."""

    first: int
    second: int
    cost: float
    is_tied: bool  # whether another pair costs as little


class PairQueue(NamedTuple):
    """The clusters that are left, chained in row order within each group."""

    tournament: Floats  # node i is above 2i and 2i + 1; the second half holds the bounds
    following: Integers
    preceding: Integers

    @classmethod
    def of(cls, groups: Iterable[Integers], bounds: Floats) -> Self:
        """Each group lists, in rising order, clusters that may merge with one another."""
        following, preceding = np.full((2, len(bounds)), END)
        levels = [np.full(2 ** len(bounds).bit_length(), np.inf)]
        for group in groups:
            following[group[:-1]], preceding[group[1:]] = group[1:], group[:-1]
            levels[0][group] = bounds[group]
        while len(levels[-1]) > 1:
            levels.append(levels[-1].reshape(-1, 2).min(axis=1))
        return cls(np.concatenate([[np.inf], *reversed(levels)]), following, preceding)


@borrowing_helper
def lowest_bound(queue: PairQueue) -> float:
    return queue.tournament[1]


@borrowing_helper
def bound_of(queue: PairQueue, cluster: int) -> float:
    return queue.tournament[len(queue.tournament) // 2 + cluster]


@kernel_helper
def set_bound(queue: PairQueue, cluster: int, bound: float) -> None:
    tournament = queue.tournament
    node = len(tournament) // 2 + cluster
    tournament[node] = bound
    while node > 1:
        node //= 2
        tournament[node] = min(tournament[2 * node], tournament[2 * node + 1])


@kernel_helper
def front(queue: PairQueue) -> int:
    """The earliest cluster whose bound ties with the lowest."""
    tournament, node, limit = queue.tournament, 1, tie_limit(lowest_bound(queue))
    while 2 * node < len(tournament):
        node = 2 * node if tournament[2 * node] <= limit else 2 * node + 1
    return node - len(tournament) // 2


@kernel_helper
def retire(queue: PairQueue, pair: Pair) -> None:
    """Take out the second cluster of a pair, which merges into the first."""
    before, after = queue.preceding[pair.second], queue.following[pair.second]
    queue.following[before] = after
    if after != END:
        queue.preceding[after] = before
    set_bound(queue, pair.second, np.inf)
    set_bound(queue, pair.first, UNKNOWN)


@kernel_helper
def set_aside(queue: PairQueue, best: Pair) -> bool:
    """Let the next pair come to the front; say whether it must be looked at to settle a tie."""
    set_bound(queue, best.first, np.inf)
    return not best.is_tied and is_at_most(lowest_bound(queue), best.cost)


@kernel_helper
def against(best: Pair, runner_up: Pair) -> Pair:
    """The best pair, marked as tied if the runner-up costs as little."""
    return Pair(best.first, best.second, best.cost, is_at_most(runner_up.cost, best.cost))


@borrowing_helper
def record(merges: Merges, step: int, pair: Pair) -> None:
    merges.pairs[step, 0], merges.pairs[step, 1] = pair.first, pair.second
    merges.heights[step], merges.tied[step] = pair.cost, pair.is_tied


def make_merges(loop: Callable[[Merges, int, int], None], count: int, batch: int) -> Merges:
    """Run a loop of `count` merges in batches, between which Ctrl-C is heard."""
    merges = Merges(np.empty((count, 2), np.int64), np.empty(count), np.empty(count, bool))
    for start in progress(range(0, count, batch), "merges"):
        loop(merges, start, min(start + batch, count))
    return merges


def clusters_after(pairs: Integers, n_rows: int) -> Integers:
    """The first row of each row's cluster, after merges given as (first row, later first row).

    >>> clusters_after(np.array([[1, 2], [0, 1]]), 4)
    array([0, 0, 0, 3])
    """
    parents = np.arange(n_rows)
    parents[pairs[:, 1]] = pairs[:, 0]
    return all_roots(parents)
