"""CURE's clusters, each known by a few shrunken points, and the loop that merges them.

A cluster's representatives lie within its *reach* of its mean. Two clusters are therefore at least
as far apart as their means less both reaches, and most pairs are dismissed on that alone.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large, kernel_helper
from clusterlib.core.memory import require_memory
from clusterlib.core.ties import is_at_most, is_less, tie_limit
from clusterlib.hierarchical.merges import Merges
from clusterlib.hierarchical.pair_queue import (
    END,
    Pair,
    PairQueue,
    against,
    bound_of,
    front,
    record,
    retire,
    set_aside,
    set_bound,
)


class Clusters(NamedTuple):
    """Distinct points in clusters, each of which goes by its first point."""

    points: Floats
    weights: Floats  # how many rows each point stands for
    owners: Integers  # each point's cluster
    means: Floats
    representatives: Floats  # [cluster, place, column]
    n_representatives: Integers
    reaches: Floats  # rounded up
    shrink: float

    @classmethod
    def of(cls, points: Floats, weights: Floats, n_representatives: int, shrink: float) -> Self:
        """Each point as a cluster of its own."""
        count, places = len(points), min(n_representatives, len(points))
        require_memory(
            8 * points.size * places,
            f"Keeping {places:,} representatives for each of {count:,} rows",
            "Lower n_representatives or sample_size.",
        )
        representatives = np.empty((count, places, points.shape[1]))
        representatives[:, 0] = points
        described = points.copy(), representatives, np.ones(count, np.int64), np.zeros(count)
        return cls(points, weights, np.arange(count), *described, shrink)

    def representatives_of(self, cluster: int) -> Floats:
        return self.representatives[cluster, : self.n_representatives[cluster]]


@compile_when_large(work=lambda clusters, *_: 4 * len(clusters.points) * clusters.points.size)
def merge_closest(
    clusters: Clusters, queue: PairQueue, merges: Merges, start: int, stop: int
) -> None:
    """Make the merges from number `start` up to `stop`."""
    for step in range(start, stop):
        pair = closest_pair(clusters, queue)
        record(merges, step, pair)
        members = unite(clusters, pair.first, pair.second)
        represent(clusters, members)
        update_queue(clusters, queue, pair)


@kernel_helper
def represent(clusters: Clusters, members: Integers) -> Integers:
    """Choose well-scattered members, shrink them towards the mean, and say which they were."""
    cluster = members[0]
    mean = update_mean(clusters, members)
    scattered = scattered_points(clusters, members, mean)
    for place, member in enumerate(scattered):
        for column, x in enumerate(clusters.points[member]):
            shrunk = x + clusters.shrink * (mean[column] - x)
            clusters.representatives[cluster, place, column] = shrunk
    clusters.n_representatives[cluster] = len(scattered)
    return scattered


@kernel_helper
def scattered_points(clusters: Clusters, members: Integers, mean: Floats) -> Integers:
    """The member farthest from the mean, then each time the one farthest from those chosen."""
    chosen = np.empty(min(len(members), clusters.representatives.shape[1]), np.int64)
    gaps = np.empty(len(members))  # squared
    for place in range(len(chosen)):
        landmark, farthest = clusters.points[chosen[place - 1]] if place else mean, 0
        for at, member in enumerate(members):
            gap = _squared_gap(clusters.points[member], landmark)
            if place < 2 or gap < gaps[at]:
                gaps[at] = gap
            if gaps[farthest] < gaps[at] and is_less(gaps[farthest], gaps[at]):
                farthest = at
        chosen[place] = members[farthest]
    return chosen


def first_queue(clusters: Clusters, group: Integers) -> PairQueue:
    """A queue in which each cluster of the group has looked at its partners."""
    bounds = np.zeros(len(clusters.points))
    chained = PairQueue.of([group], bounds)
    _first_looks.in_blocks(len(group), clusters, chained, group, bounds, task="nearest clusters")
    return PairQueue.of([group], bounds)


@compile_when_large(work=lambda start, stop, clusters, *_: 2 * stop * clusters.points.size, calls=2)
def _first_looks(
    start: int, stop: int, clusters: Clusters, queue: PairQueue, group: Integers, bounds: Floats
) -> None:
    for cluster in group[start:stop]:
        bounds[cluster] = _closest_partner(clusters, queue, cluster).cost


@kernel_helper
def closest_pair(clusters: Clusters, queue: PairQueue) -> Pair:
    pair = _front_pair(clusters, queue)
    return against(pair, _front_pair(clusters, queue)) if set_aside(queue, pair) else pair


@kernel_helper
def _front_pair(clusters: Clusters, queue: PairQueue) -> Pair:
    """The closest pair, which counts as tied only if its first has another partner as close."""
    while True:
        pair = _closest_partner(clusters, queue, front(queue))
        if is_at_most(pair.cost, bound_of(queue, pair.first)):
            return pair
        set_bound(queue, pair.first, pair.cost)


@kernel_helper
def _closest_partner(clusters: Clusters, queue: PairQueue, first: int) -> Pair:
    second, shortest, is_tied, other = END, np.inf, False, queue.following[first]
    limit = np.inf
    while other != END:
        if _may_be_within(clusters, first, other, limit):
            distance = _distance(clusters, first, other, limit)
            if distance <= limit:
                is_tied = not is_less(distance, shortest)
                if not is_tied:
                    second, shortest, limit = other, distance, tie_limit(distance)
        other = queue.following[other]
    return Pair(first, second, shortest, is_tied)


@kernel_helper
def update_queue(clusters: Clusters, queue: PairQueue, pair: Pair) -> None:
    """A merged cluster can be nearer to an earlier one than either of its parts was."""
    retire(queue, pair)
    merged, other = pair.first, queue.preceding[pair.first]
    farthest = clusters.representatives[merged, 0]
    clusters.reaches[merged] = tie_limit(np.sqrt(_squared_gap(farthest, clusters.means[merged])))
    while other != END:
        bound = bound_of(queue, other)
        if bound > 0 and _may_be_within(clusters, other, merged, bound):
            set_bound(queue, other, min(bound, _distance(clusters, other, merged, bound)))
        other = queue.preceding[other]


@borrowing_helper
def _may_be_within(clusters: Clusters, first: int, second: int, limit: float) -> bool:
    allowed, total = limit + clusters.reaches[first] + clusters.reaches[second], 0.0
    means = clusters.means
    for column in range(means.shape[1]):
        difference = means[first, column] - means[second, column]
        total += difference * difference
    return total <= allowed * allowed


@borrowing_helper
def _distance(clusters: Clusters, first: int, second: int, limit: float) -> float:
    """The distance between two clusters if it is within the limit, or else some larger number."""
    shortest, mean, theirs = np.inf, clusters.means[second], clusters.representatives[second]
    for place in range(clusters.n_representatives[first]):
        ours = clusters.representatives[first, place]
        allowed = min(limit, math.sqrt(shortest)) + clusters.reaches[second]
        if _squared_gap(ours, mean) <= allowed * allowed:
            for other in range(clusters.n_representatives[second]):
                shortest = min(shortest, _squared_gap(ours, theirs[other]))
    return math.sqrt(shortest)


@kernel_helper
def unite(clusters: Clusters, first: int, second: int) -> Integers:
    """Move the second cluster's points to the first, and list its members."""
    owners, members, count = clusters.owners, np.empty_like(clusters.owners), 0
    for point in range(first, len(owners)):
        if owners[point] == first or owners[point] == second:
            owners[point], members[count] = first, point
            count += 1
    return members[:count]


@kernel_helper
def update_mean(clusters: Clusters, members: Integers) -> Floats:
    points, cluster = clusters.points, members[0]
    for column in range(points.shape[1]):
        total, weight = 0.0, 0.0
        for member in members:
            total += clusters.weights[member] * (points[member, column] - points[cluster, column])
            weight += clusters.weights[member]
        clusters.means[cluster, column] = points[cluster, column] + total / weight
    return clusters.means[cluster]


@borrowing_helper
def _squared_gap(point: Floats, other: Floats) -> float:
    total = 0.0
    for column in range(len(point)):
        difference = point[column] - other[column]
        total += difference * difference
    return total
