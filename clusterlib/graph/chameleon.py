"""Chameleon: cut the neighbour graph into small parts, and merge those that fit together.

G. Karypis, E.-H. Han and V. Kumar, "Chameleon: hierarchical clustering using dynamic modeling",
Computer 32(8), 1999. Keeping parts connected, and scoring without a bisection, follow T. Barton,
T. Bruna and P. Kordik, "Chameleon 2: an improved graph-based clustering algorithm", ACM TKDD
13(1), 2019; the estimate of the cut, the boost and the repeated starts are this library's own.
With k neighbours and m parts, a start takes time n·k·log m + m² in few dimensions, and memory n·k.
"""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Integers, TableLike, number_by_first_row
from clusterlib.core.estimator import StepRow, with_parameters
from clusterlib.core.parameters import (
    check_choice,
    check_cluster_count,
    check_number,
    integer_or_auto,
    random_generator,
)
from clusterlib.core.progress import progress
from clusterlib.core.table import Table
from clusterlib.core.ties import first_smallest
from clusterlib.core.wording import counted
from clusterlib.graph.lists import Points
from clusterlib.graph.merging import ClusterGraph, Rules, Score
from clusterlib.graph.parts import Partitioner
from clusterlib.graph.weighted import WeightedGraph
from clusterlib.partitioning.starts import count_starts
from clusterlib.similarity.estimator import MetricClusterer
from clusterlib.similarity.neighbours import nearest_neighbours

_MOST_NEIGHBOURS, _MOST_PARTS = 30, 400
_FEWEST_POINTS_A_PART = 3  # METIS is of no use for smaller parts


class Merge(NamedTuple):
    """One decision. A cluster is known by its earliest part."""

    pair: tuple[int, int]
    score: Score
    n_tied: int  # the other pairs that scored as high


class Run(NamedTuple):
    """What one partition led to."""

    parts: Integers
    merges: list[Merge]
    normalised_cut: float


def merge_parts(graph: WeightedGraph, parts: Integers, n_clusters: int, rules: Rules) -> Run:
    """Merge the pair of highest score until `n_clusters` clusters are left."""
    merging, merges = ClusterGraph(graph, parts, rules), []
    for _ in progress(range(len(merging.clusters) - n_clusters), "merges"):
        best = merging.best_links()
        link, n_tied = best[0], len(best) - 1
        merges.append(Merge(merging.ends[link], merging.score(link), n_tied))
        merging.merge(link)
    return Run(parts, merges, merging.normalised_cut())


@with_parameters
class Chameleon(MetricClusterer):
    """Find a given number of clusters of any shape and density, by merging parts of a graph.

    Every row gets a cluster; there is no noise. Identical rows stay together. METIS draws on the
    system's random numbers, so the parts may differ between operating systems.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    n_neighbors : int or "auto"
        The length of each list of neighbours. "auto" is 1.4·∛n for n distinct rows, at most 30.
    alpha : float
        Pairs are scored by relative interconnectivity times relative closeness to this power.
    n_parts : int or "auto"
        How many parts METIS cuts. "auto" is 4·√n, at most 400 and n/5, but at least three for
        each cluster. If that leaves under three points a part, every point is a part.
    inner_cut : "estimate" or "bisect"
        How to find the cut that halves a cluster: estimate it from all the edges inside, or
        bisect the cluster with METIS, as the original method does, which is much slower.
    small_share : float
        A cluster smaller than this share of the mean final size has its scores multiplied by
        (that size / its own)³, so that scraps of noise do not end as clusters. 0 turns this off.
    n_init : int or "auto"
        How many partitions to try; the result of least normalised cut is kept. "auto" is ten,
        falling to one between 20,000 and 200,000 rows.
    metric, p, asymmetric, categorical
        As for `pairwise_distances`; or ``metric="precomputed"``. Euclidean by default.
    random_state : int, Generator or None
        The seed of the partitions.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, numbered by first row.
    parts_ : array of int
        Each row's part, before any merge. Step tables call part 0 P1.
    n_neighbors_ : int
        The value that was used.

    Examples
    --------
    >>> import clusterlib as cl
    >>> rings = cl.datasets.make("rings")
    >>> labels = cl.Chameleon(2).fit_predict(rings[["x", "y"]])
    >>> cl.evaluation.adjusted_rand_score(rings["label"], labels)
    1.0
    """

    n_clusters: int = 2
    _: KW_ONLY
    n_neighbors: int | str = "auto"
    alpha: float = 2.0
    n_parts: int | str = "auto"
    inner_cut: str = "estimate"
    small_share: float = 0.15
    n_init: int | str = "auto"
    random_state: Any = 0

    def _fit(self, table: Table) -> None:
        space = self._measure(table)
        n_clusters = check_cluster_count(self.n_clusters, space.points)
        self._rules = rules = self._check_rules(mean_size=len(space) / n_clusters)
        self.points_ = points = Points.of(space)
        usual = min(round(1.4 * len(points.space) ** (1 / 3)), _MOST_NEIGHBOURS)
        neighbours, distances = points.neighbour_lists(self.n_neighbors, usual)
        self.n_neighbors_ = neighbours.shape[1]
        self.graph_ = graph = WeightedGraph.of(points, neighbours, distances)

        partitions = self._partitions(graph, n_clusters)
        runs = [merge_parts(graph, parts, n_clusters, rules) for parts in partitions]
        self._run = runs[first_smallest(np.array([run.normalised_cut for run in runs]))]
        self.parts_ = self._run.parts[points.of_row]
        self.labels_ = number_by_first_row(self.clusters_after(len(self._run.merges)))

    def _check_rules(self, mean_size: float) -> Rules:
        return Rules(
            check_number("alpha", self.alpha, at_least=0, at_most=10),
            check_number("small_share", self.small_share, at_least=0, at_most=1) * mean_size,
            check_choice("inner_cut", self.inner_cut, ("estimate", "bisect")) == "bisect",
        )

    def _partitions(self, graph: WeightedGraph, n_clusters: int) -> Iterator[Integers]:
        n_points = len(graph.copies)
        usual = max(min(math.isqrt(16 * n_points), _MOST_PARTS, n_points // 5), 3 * n_clusters)
        n_parts = integer_or_auto("n_parts", self.n_parts, usual, at_least=n_clusters)
        n_starts = count_starts(self.n_init, graph.copies.sum())
        seeds = random_generator(self.random_state).integers(2**31, size=n_starts).tolist()
        if n_points < _FEWEST_POINTS_A_PART * n_parts:
            yield np.arange(n_points)
            return
        partitioner = Partitioner(graph)
        for seed in progress(seeds, "Chameleon starts"):
            parts = partitioner.cut(n_parts, seed)
            yield parts if parts.max() + 1 >= n_clusters else np.arange(n_points)

    def predict(self, X: TableLike) -> Integers:
        """The cluster of the nearest fitted row, for each row of `X`."""
        new = self._new_points(X)
        return self.labels_[nearest_neighbours(self.space_, 1, new)[0].ravel()]

    def clusters_after(self, n_merges: int) -> Integers:
        """Each row's cluster, named by its earliest part, after the first `n_merges` merges."""
        owners = np.arange(self.parts_.max() + 1)
        for merge in reversed(self._run.merges[:n_merges]):
            owners[merge.pair[1]] = owners[merge.pair[0]]
        return owners[self.parts_]

    def merge_details(self, step: int) -> Merge:
        """The merge of one step, counted from 1."""
        return self._run.merges[self.chosen_steps(step)[0] - 1]

    def pair_table(self, step: int) -> pd.DataFrame:
        """The arithmetic of one step: the edges between each two clusters that touch, the cuts
        that halve them, and the score."""
        earlier = self._run.merges[: self.chosen_steps(step)[0] - 1]
        merging = ClusterGraph(self.graph_, self._run.parts, self._rules)
        for merge in earlier:
            merging.merge(merging.link_of(*merge.pair))
        rows = {}
        for link in np.flatnonzero(merging.scores >= 0).tolist():
            first, second = (merging.clusters[end].cut for end in merging.ends[link])
            cuts = {"between": merging.between[link], "first": first, "second": second}
            rows[" + ".join(map(part_name, merging.ends[link]))] = {
                **{f"EC_{name}": cut.weight for name, cut in cuts.items()},
                **{f"S_{name}": cut.mean for name, cut in cuts.items()},
                **_score_columns(merging.score(link)),
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("pair")

    def _count_steps(self) -> int:
        return len(self._run.merges)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        for step in steps:
            pair, score, n_tied = self.merge_details(step)
            members = np.flatnonzero(self.clusters_after(step) == pair[0])
            yield {
                "step": step,
                "merged": " + ".join(map(part_name, pair)),
                **_score_columns(score),
                "new_cluster": self.row_names_.members(members),
                "clusters_left": self._run.parts.max() + 1 - step,
                "ties": counted(n_tied, "other pair") if n_tied else "",
            }


def part_name(part: int) -> str:
    """Part 0 is P1. A merged cluster keeps the name of its earliest part."""
    return f"P{part + 1}"


def _score_columns(score: Score) -> StepRow:
    return dict(zip(("RI", "RC", "boost", "score"), score, strict=True))
