"""DBSCAN: a cluster is a set of core points linked by short steps, and the points that they reach.

M. Ester, H.-P. Kriegel, J. Sander and X. Xu, "A density-based algorithm for discovering clusters
in large spatial databases with noise", KDD 1996.
Time n log n in few dimensions and n² at worst; memory n·d. A neighbourhood is closed, and counts
the point itself.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import NOISE, Flags, Floats, Integers, TableLike
from clusterlib.core.estimator import StepRow, Steps, with_parameters
from clusterlib.core.kdtree import KDTree, thinned
from clusterlib.core.parameters import check_integer, check_number
from clusterlib.core.table import Table
from clusterlib.core.ties import is_at_most
from clusterlib.core.wording import cluster_name
from clusterlib.density.linking import connected_groups
from clusterlib.density.reach import distinct_tree, find_core_slots, first_cluster_in_reach
from clusterlib.similarity.estimator import MetricClusterer
from clusterlib.similarity.space import Space


@dataclass(frozen=True, eq=False)
class Cores:
    """The core points with their clusters, which decide the label of every other point."""

    space: Space
    eps: float
    tree: KDTree
    labels: Integers  # of the tree's slots
    founders: Integers  # each cluster's earliest core row

    @classmethod
    def numbered(cls, space: Space, eps: float, tree: KDTree, groups: Integers) -> Self:
        """Number the slots' groups as a visit of the rows in order would found them."""
        earliest = np.full(groups.max(initial=0) + 1, len(space))
        np.minimum.at(earliest, groups, tree.order)
        used = np.flatnonzero(earliest < len(space))
        used = used[np.argsort(earliest[used])]
        founders, earliest[used] = earliest[used], np.arange(len(used))
        return cls(space, eps, tree, earliest[groups], founders)

    @property
    def is_core(self) -> Flags:
        """Which rows are in the tree."""
        is_core = np.zeros(len(self.space), dtype=bool)
        is_core[self.tree.order] = True
        return is_core

    def first_to_reach(self, points: Floats) -> Integers:
        """The earliest cluster with a core point within ε of each point; noise if none has."""
        return first_cluster_in_reach(self.space.metric, self.tree, self.labels, self.eps, points)

    def are_contested(self, points: Floats) -> Flags:
        """Which points two clusters or more can reach."""
        backwards = len(self.founders) - self.labels
        last = first_cluster_in_reach(self.space.metric, self.tree, backwards, self.eps, points)
        return (last != NOISE) & (len(self.founders) - last != self.first_to_reach(points))

    def label_all(self, others: Integers) -> Integers:
        """By row, the labels of the core points and of the `others`; any other row is unset."""
        labels = np.empty(len(self.space), dtype=np.int64)
        labels[self.tree.order] = self.labels
        labels[others] = self.first_to_reach(self.space.points.take(others, axis=0))
        return labels


def dbscan(space: Space, eps: float, min_samples: int) -> tuple[Cores, Integers, Flags]:
    """Find the core points, link them into clusters, and label the other points."""
    tree, copies = distinct_tree(space)
    is_core = find_core_slots(space, tree, copies, eps, min_samples)  # 1. Count.
    core_tree = thinned(tree, is_core)
    groups = connected_groups(space, core_tree, eps)  # 2. Link.
    cores = Cores.numbered(space, eps, core_tree, groups)  # 3. Number.
    labels = cores.label_all(others=tree.order[~is_core])  # 4. Attach.
    return cores, labels[copies.originals], cores.is_core[copies.originals]


@with_parameters
class DBSCAN(MetricClusterer):
    """Find dense clusters of any shape, and leave sparse points as noise.

    A point with at least `min_samples` points within `eps`, itself included, is a core point.
    Clusters are numbered by their earliest core row. A border point that two clusters reach
    joins the earlier one, and the step table lists it under ``ties``.

    Parameters
    ----------
    eps : float
        The radius ε, in the units of the distance. `plot.k_distance` helps to choose it.
    min_samples : int
        MinPts, the fewest points in a core point's neighbourhood.
    metric : str, optional
        A metric of `pairwise_distances`, or ``"precomputed"``. Euclidean by default.
    p, asymmetric, categorical
        As for `pairwise_distances`.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0; noise is -1. In step tables, cluster 0 is called C1.
    core_sample_indices_ : array of int
        The positions of the core rows, in rising order.
    kinds_ : array of str
        ``"core"``, ``"border"`` or ``"noise"`` for each row.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.DBSCAN(1, min_samples=3).fit([[0], [1], [2], [9]])
    >>> model.labels_.tolist(), model.kinds_.tolist()
    ([0, 0, 0, -1], ['border', 'core', 'border', 'noise'])
    """

    eps: float = 0.5
    _: KW_ONLY
    min_samples: int = 5

    def _fit(self, table: Table) -> None:
        eps = check_number("eps", self.eps, at_least=0)
        min_samples = check_integer("min_samples", self.min_samples)
        self._cores, self.labels_, self._is_core = dbscan(self._measure(table), eps, min_samples)
        self.core_sample_indices_ = np.flatnonzero(self._is_core)

    def predict(self, X: TableLike) -> Integers:
        """Label each row as a border point would be: by the earliest cluster that reaches it."""
        points = self._new_points(X)
        return self._cores.first_to_reach(points)

    @property
    def kinds_(self) -> np.ndarray:
        """Whether each row is a core, border or noise point."""
        check_is_fitted(self)
        return np.array(["noise", "border", "core"])[1 * (self.labels_ != NOISE) + self._is_core]

    def neighbourhood(self, step: int) -> Integers:
        """The positions of the rows within ε of the row visited in a step, counted from 1."""
        row = self.chosen_steps(step)[0] - 1
        distances = self.space_.between(self.space_.points[[row]])[0]
        return np.flatnonzero(is_at_most(distances, self._cores.eps))

    def neighbourhood_table(self, steps: Steps = None) -> pd.DataFrame:
        """The arithmetic of the steps: each point's ε-neighbourhood, its size, and its kind."""
        chosen = self.chosen_steps(steps)
        rows, found = np.array(chosen, dtype=int) - 1, [*map(self.neighbourhood, chosen)]
        columns = {
            "neighbourhood": [*map(self.row_names_.members, found)],
            "size": [*map(len, found)],
            "kind": self.kinds_[rows],
        }
        return pd.DataFrame(columns, self.row_names_.index[rows])

    def _count_steps(self) -> int:
        return len(self.labels_)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        for step in steps:
            label = self.labels_[step - 1]
            founded_in = np.inf if label == NOISE else self._cores.founders[label] + 1
            row = {"step": step, "point": self.row_names_[step - 1]}
            row |= {"neighbours": len(self.neighbourhood(step)), "outcome": "none"}
            row |= {"cluster": "", "members": "", "ties": ""}
            if founded_in <= step:
                row |= {"outcome": "already in", "cluster": cluster_name(label)}
            yield row | self._founding(label) if founded_in == step else row

    def _founding(self, label: int) -> StepRow:
        members = np.flatnonzero(self.labels_ == label)
        borders = members[~self._is_core[members]]
        tied = borders[self._cores.are_contested(self.space_.points[borders])]
        names = self.row_names_.members
        return {"outcome": "new cluster", "members": names(members), "ties": names(tied)}
