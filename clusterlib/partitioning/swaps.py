"""PAM's two phases, BUILD and SWAP, and what a swap does to each point."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.progress import progress
from clusterlib.core.ties import first_smallest, is_less, is_tied, ties_for_smallest
from clusterlib.partitioning.swap_prices import Medoids
from clusterlib.similarity.space import Space


class Swap(NamedTuple):
    """A medoid, the row that would replace it, and the cost afterwards."""

    leaving: int
    entering: int
    cost: float
    tied: Integers  # the other (leaving, entering) pairs that were as cheap


class Round(NamedTuple):
    """The medoids at the start of a round, and the swap that it chose. The last makes none."""

    medoids: list[int]
    cost: float
    swap: Swap


class Effects(NamedTuple):
    """What one swap does to each point. Medoids are given as row positions."""

    medoid_before: Integers
    before: Floats
    cases: Integers
    medoid_after: Integers
    after: Floats

    @property
    def changes(self) -> Floats:
        return change(self.before, self.after)


def build(medoids: Medoids, n_clusters: int) -> Floats:
    """Add, k times, the row that leaves the lowest cost. Return the costs that were compared."""
    compared = []
    for _ in progress(range(n_clusters), "PAM BUILD"):
        compared.append(medoids.costs_after_adding())
        medoids.add(first_smallest(compared[-1]))
    return np.array(compared)


def improve(medoids: Medoids, choose: Callable[[Medoids, int], Swap]) -> list[Round]:
    """Swap a medoid for another row, for as long as that lowers the cost."""
    rounds, last_newcomer = [], -1
    for _ in progress(count(), "PAM swaps"):
        swap = choose(medoids, last_newcomer)
        rounds.append(Round(sorted(medoids.rows), medoids.cost, swap))
        if not is_less(swap.cost, medoids.cost):
            break
        medoids.swap(swap.leaving, swap.entering)
        last_newcomer = swap.entering
    return rounds


def best_swap(medoids: Medoids, last_newcomer: int) -> Swap:
    """The cheapest of all swaps."""
    return _cheapest(medoids, medoids.costs_after_swapping(), 0)


def eager_swap(medoids: Medoids, last_newcomer: int) -> Swap:
    """The cheapest swap of the next row that lowers the cost, going round and round the table."""
    start = last_newcomer + 1
    ahead = [(block, max(block[0], start)) for block in medoids.blocks if block[1] > start]
    behind = [(block, block[0]) for block in medoids.blocks if block[0] < start]
    for block, first in ahead + behind:
        costs = medoids.costs_after_swapping(block)[:, first - block[0] :]
        if (is_gain := is_less(costs.min(axis=0), medoids.cost)).any():
            found = int(is_gain.argmax())
            return _cheapest(medoids, costs[:, found : found + 1], first + found)
    return best_swap(medoids, last_newcomer)


SWAP_RULES = {"best": best_swap, "eager": eager_swap}


def _cheapest(medoids: Medoids, costs: Floats, first_newcomer: int) -> Swap:
    ranks, newcomers = ties_for_smallest(costs.ravel()).reshape(costs.shape).nonzero()
    pairs = np.array([np.array(sorted(medoids.rows))[ranks], first_newcomer + newcomers]).T
    leaving, entering = pairs[0].tolist()
    return Swap(leaving, entering, float(costs[ranks[0], newcomers[0]]), pairs[1:])


def assign(to_medoids: Floats, medoids: list[int] | None = None) -> Integers:
    """The nearest medoid, the earlier in a tie, from a row of distances for each point.

    A fitted row that is one of the `medoids` keeps to itself, so that no cluster is empty.
    """
    labels = ties_for_smallest(to_medoids).argmax(axis=1)
    if medoids is not None:
        labels[medoids] = range(len(medoids))
    return labels


def swap_effects(space: Space, medoids: list[int], leaving: int, entering: int) -> Effects:
    """One swap, point by point.

    A point goes to the newcomer only if that is strictly nearer than every medoid that stays.
    """
    points, rows = np.arange(len(space)), np.array([*medoids, entering])
    distances = space.between(space.points[rows]).T
    own = assign(distances[:, :-1], medoids)
    is_orphaned = rows[own] == leaving
    nearest_left = assign(np.where(rows == leaving, np.inf, distances))
    new = np.where(is_orphaned | (nearest_left == len(medoids)), nearest_left, own)
    new[entering] = len(medoids)
    cases = np.where(is_orphaned, 1, 3) + (new == len(medoids))
    return Effects(rows[own], distances[points, own], cases, rows[new], distances[points, new])


def change(before: Floats | float, after: Floats | float) -> Floats:
    """The difference between two costs, which is exactly 0 where they are equal on paper."""
    return np.where(is_tied(before, after), 0.0, np.subtract(after, before))
