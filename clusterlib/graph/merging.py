"""Chameleon's third phase: the graph of clusters, and the score of merging two of them."""

import math
from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.ties import ties_for_smallest
from clusterlib.graph.parts import bisecting_cut
from clusterlib.graph.weighted import WeightedGraph


class Edges(NamedTuple):
    """A set of edges: how many, and their total weight."""

    number: float
    weight: float

    @property
    def mean(self) -> float:
        return self.weight / self.number

    def plus(self, other: "Edges") -> "Edges":
        return Edges(self.number + other.number, self.weight + other.weight)


class Cluster(NamedTuple):
    """What the score needs to know of a cluster."""

    size: int
    cut: Edges  # the edges that would have to go to halve it


class Score(NamedTuple):
    """The factors of a pair's score, and their product."""

    interconnectivity: float
    closeness: float
    boost: float
    score: float


class Rules(NamedTuple):
    """How pairs are scored."""

    alpha: float
    small: float  # clusters with fewer rows than this are boosted
    bisect: bool  # whether a cluster's own cut is found by METIS, or estimated


def score_pair(first: Cluster, second: Cluster, between: Edges, rules: Rules) -> Score:
    """Compare the edges between two clusters with the edges that hold each of them together."""
    inner_weight = (first.cut.weight + second.cut.weight) / 2
    both_sizes = first.size + second.size
    inner_mean = (first.size * first.cut.mean + second.size * second.cut.mean) / both_sizes
    interconnectivity, closeness = between.weight / inner_weight, between.mean / inner_mean
    boost = max(1.0, rules.small / min(first.size, second.size)) ** 3
    score = interconnectivity * closeness**rules.alpha * boost
    return Score(interconnectivity, closeness, boost, score)


class ClusterGraph:
    """Clusters, each known by its earliest part, and a numbered link between any two that touch.

    A merge changes the links of two clusters only, so only those are scored again.
    """

    def __init__(self, graph: WeightedGraph, parts: Integers, rules: Rules) -> None:
        self._graph, self._parts, self._rules = graph, parts, rules
        self._sizes = np.bincount(parts, graph.copies).astype(int).tolist()
        self.owners = np.arange(len(self._sizes))  # each part's cluster
        self._inner, self.ends, self.between = _contract(graph, parts)
        self.clusters = {part: self._describe(part) for part in range(len(self._sizes))}
        self._links: list[dict[int, int]] = [{} for _ in self._sizes]  # {neighbour: link}
        self.scores = np.empty(len(self.ends))
        for link, (first, second) in enumerate(self.ends):
            self._links[first][second] = self._links[second][first] = link
            self.scores[link] = self.score(link).score

    def score(self, link: int) -> Score:
        first, second = self.ends[link]
        clusters = self.clusters[first], self.clusters[second]
        return score_pair(*clusters, self.between[link], self._rules)

    def link_of(self, first: int, second: int) -> int:
        return self._links[first][second]

    def best_links(self) -> Integers:
        """The links that tie for the highest score, earliest first."""
        return ties_for_smallest(-self.scores).nonzero()[0]

    def merge(self, link: int) -> None:
        """Make one cluster of a link's two ends."""
        kept, gone = self.ends[link]
        del self._links[kept][gone], self._links[gone][kept], self.clusters[gone]
        self.scores[link] = -np.inf
        self.owners[self.owners == gone] = kept
        self._sizes[kept] += self._sizes[gone]
        self._inner[kept] = self._inner[kept].plus(self._inner[gone]).plus(self.between[link])
        self.clusters[kept] = self._describe(kept)
        for neighbour in self._links[gone]:
            self._hand_over(self._links[neighbour].pop(gone), kept, neighbour)
        for changed in self._links[kept].values():
            self.scores[changed] = self.score(changed).score

    def normalised_cut(self) -> float:
        """Over the clusters, the sum of the share of each one's edge weight that leaves it."""
        total = 0.0
        for cluster in self.clusters:
            leaving = sum(self.between[link].weight for link in self._links[cluster].values())
            total += leaving and leaving / (leaving + self._inner[cluster].weight)
        return total

    def _hand_over(self, link: int, cluster: int, neighbour: int) -> None:
        """Let a link end at `cluster`; if the pair is linked already, the two become one."""
        if neighbour in self._links[cluster]:
            link, spare = sorted((link, self._links[cluster][neighbour]))
            self.between[link] = self.between[link].plus(self.between[spare])
            self.scores[spare] = -np.inf
        self._links[cluster][neighbour] = self._links[neighbour][cluster] = link
        self.ends[link] = min(cluster, neighbour), max(cluster, neighbour)

    def _describe(self, cluster: int) -> Cluster:
        size, inner = self._sizes[cluster], self._inner[cluster]
        if not inner.number:  # a single point is taken to be as cohesive as a typical edge
            return Cluster(size, Edges(1, self._graph.typical_weight))
        if self._rules.bisect:
            is_inner = (self.owners[self._parts] == cluster)[self._graph.pairs].all(axis=1)
            weights = self._graph.weights[is_inner]
            cut = weights[bisecting_cut(self._graph.pairs[is_inner], weights)]
            return Cluster(size, Edges(len(cut), float(cut.sum())))
        # A line across a patch of m edges crosses in the order of √m of them.
        crossed = math.sqrt(inner.number)
        return Cluster(size, Edges(crossed, crossed * inner.mean))


def _contract(
    graph: WeightedGraph, parts: Integers
) -> tuple[list[Edges], list[tuple[int, int]], list[Edges]]:
    """The edges inside each part; the pairs of parts that touch; and the edges between those."""
    n_parts, (first, second) = parts.max() + 1, parts[graph.pairs].T
    is_inner = first == second
    codes = (np.minimum(first, second) * n_parts + np.maximum(first, second))[~is_inner]
    touching, links = np.unique(codes, return_inverse=True)
    return (
        _add_up(first[is_inner], graph.weights[is_inner], n_parts),
        [divmod(code, int(n_parts)) for code in touching.tolist()],
        _add_up(links, graph.weights[~is_inner], len(touching)),
    )


def _add_up(groups: Integers, weights: Floats, n_groups: int) -> list[Edges]:
    totals = (np.bincount(groups, values, n_groups).tolist() for values in (None, weights))
    return [*map(Edges, *totals)]
