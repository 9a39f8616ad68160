"""BIRCH: summarise the rows in one pass as a small tree, then cluster the summaries.

T. Zhang, R. Ramakrishnan and M. Livny, "BIRCH: an efficient data clustering method for very large
databases", SIGMOD, 1996. With at most s subclusters, the tree takes time n·d·log s and memory s·d,
and clustering them takes time s²·d. The threshold limits the radius of the merged entry.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.estimator import Clusterer, StepRow, with_parameters
from clusterlib.core.parameters import (
    check_cluster_count,
    check_integer,
    check_number,
    integer_or_auto,
)
from clusterlib.core.table import Table
from clusterlib.core.wording import RowNames, counted, format_number, format_point
from clusterlib.hierarchical.agglomeration import merge_centres
from clusterlib.hierarchical.cf_nodes import Features, Limits
from clusterlib.hierarchical.cf_tree import CFTree, grow
from clusterlib.hierarchical.insertions import Insertion, entry_name, replay
from clusterlib.hierarchical.merges import labels_after, linkage_matrix
from clusterlib.partitioning.bounds import nearest_labels

_USUAL_LIMIT = 2000
_SUBCLUSTERS_PER_CLUSTER = 20


def group_subclusters(subclusters: Features, n_clusters: int) -> tuple[Integers, Floats]:
    """Phase 3: Ward's merges, weighted by counts. Each subcluster's cluster, and the centres."""
    counts, means = subclusters.counts, subclusters.means
    merges, count = merge_centres(means, counts), len(counts)
    matrix = linkage_matrix(merges.pairs, merges.heights, count)
    groups = labels_after(matrix[: count - n_clusters], count)
    sums = np.zeros((n_clusters, means.shape[1]))
    np.add.at(sums, groups, counts[:, None] * means)
    return groups, sums / np.bincount(groups, counts)[:, None]


@dataclass(frozen=True, eq=False)
class Chunk:
    """The latest rows, and the tree before and after them. Phases 3 and 4 run when first needed."""

    points: Floats
    before: CFTree
    after: CFTree
    n_clusters: int | None

    @cached_property
    def grouping(self) -> tuple[Integers, Floats]:
        subclusters = self.after.subclusters()
        count = len(subclusters.counts)
        if self.n_clusters is None:
            return np.arange(count), subclusters.means
        if count < self.n_clusters:
            raise ValueError(
                f"n_clusters={self.n_clusters} asks for more clusters than the tree's "
                f"{counted(count, 'subcluster')}, at a threshold of "
                f"{self.after.limits.threshold:.4g}. Lower threshold or n_clusters, raise "
                "max_subclusters, or fit more rows."
            )
        return group_subclusters(subclusters, self.n_clusters)

    @cached_property
    def labels(self) -> Integers:
        """Phase 4: each point joins the nearest centre."""
        return nearest_labels(self.points, self.grouping[1])


@with_parameters
class BIRCH(Clusterer):
    """Cluster a large numeric table, or a stream of rows, by way of a CF-tree.

    The tree's leaf entries are *subclusters*. Ward's method, weighted by their counts, merges them
    into clusters, and each row joins the nearest cluster centre. Of equally near entries the
    earlier wins. Clusters are numbered in the order of their oldest subclusters.

    Parameters
    ----------
    n_clusters : int or None
        The number of clusters, k. With None, each subcluster is a cluster.
    threshold : float
        The largest radius of a subcluster, T, to start from. It grows whenever there are too many
        subclusters, so the default of 0 suits any unit.
    branching_factor : int
        The most entries in an inner node, B.
    leaf_size : int
        The most entries in a leaf, L.
    max_subclusters : int or "auto"
        The size limit, past which the tree is rebuilt. "auto" is 2,000, or 20 for each cluster
        asked for if that is more.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0; after `partial_fit`, for the latest chunk only.
    cluster_centers_ : array
        The mean of each cluster's subclusters, weighted by their counts.
    subcluster_centers_, subcluster_counts_, subcluster_labels_ : array
        Each subcluster's mean, number of rows and cluster, oldest first.
    threshold_ : float
        The threshold at the end.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.BIRCH(2, threshold=1).fit(cl.datasets.load("hierarchy_points"))
    >>> model.subcluster_centers_.tolist(), model.labels_.tolist()
    ([[1.5, 1.5], [3.5, 4.5]], [0, 0, 0, 0, 1, 1, 1, 1])
    """

    n_clusters: int | None = 3
    _: KW_ONLY
    threshold: float = 0.0
    branching_factor: int = 50
    leaf_size: int = 50
    max_subclusters: int | str = "auto"
    _chunk: Chunk = field(init=False)

    def _fit(self, table: Table) -> None:
        self._start(table)
        if self.n_clusters is not None:
            check_cluster_count(self.n_clusters, self._chunk.points)
            _ = self._chunk.labels

    def partial_fit(self, X: TableLike | None = None, y: Any = None) -> Self:
        """Insert further rows. Only the tree and this chunk are kept, however long the stream.

        The tree is the one that `fit` would build from all the rows. Label earlier rows with
        `predict`. A changed `n_clusters` takes effect, even with no `X`; a change of any other
        parameter takes effect at the next `fit`.
        """
        if not hasattr(self, "schema_"):
            with self._fitting(X) as table:
                self._start(table)
        elif X is None:
            self._chunk = replace(self._chunk, n_clusters=self._check_n_clusters())
        else:
            table = self._new_rows(X)
            self._read(self.schema_.numbers(table) - self.origin_, self._chunk.after)
            self.row_names_ = RowNames(table.frame.index)
        return self

    def _start(self, table: Table) -> None:
        limits = self._check_limits()
        points, self.origin_ = self._centred_coordinates(table)
        self._read(points, CFTree(points.shape[1], limits))

    def _read(self, points: Floats, tree: CFTree) -> None:
        n_clusters = self._check_n_clusters()
        self._chunk = Chunk(points, tree, grow(tree.copy(), points), n_clusters)

    def _check_n_clusters(self) -> int | None:
        return None if self.n_clusters is None else check_integer("n_clusters", self.n_clusters)

    def _check_limits(self) -> Limits:
        n_clusters = self._check_n_clusters() or 1
        usual = max(_USUAL_LIMIT, _SUBCLUSTERS_PER_CLUSTER * n_clusters)
        return Limits(
            check_number("threshold", self.threshold, at_least=0),
            check_integer("branching_factor", self.branching_factor, at_least=2),
            check_integer("leaf_size", self.leaf_size, at_least=2),
            integer_or_auto("max_subclusters", self.max_subclusters, usual, at_least=n_clusters),
        )

    def predict(self, X: TableLike) -> Integers:
        """The cluster of the nearest centre, for each row of `X`."""
        table = self._new_rows(X)
        return nearest_labels(self.schema_.numbers(table) - self.origin_, self._latest.grouping[1])

    @property
    def _latest(self) -> Chunk:
        check_is_fitted(self)
        return self._chunk

    @property
    def tree_(self) -> CFTree:
        """The CF-tree. Its means are measured from `origin_`."""
        return self._latest.after

    @property
    def points_(self) -> Floats:
        """The latest rows as coordinates."""
        return self._latest.points + self.origin_

    @property
    def labels_(self) -> Integers:  # type: ignore[override]
        return self._latest.labels

    @property
    def cluster_centers_(self) -> Floats:
        return self._latest.grouping[1] + self.origin_

    @property
    def subcluster_centers_(self) -> Floats:
        return self.tree_.subclusters().means + self.origin_

    @property
    def subcluster_counts_(self) -> Integers:
        return self.tree_.subclusters().counts.astype(np.int64)

    @property
    def subcluster_labels_(self) -> Integers:
        return self._latest.grouping[0]

    @property
    def threshold_(self) -> float:
        return self.tree_.limits.threshold

    def subcluster_table(self) -> pd.DataFrame:
        """Each subcluster's clustering feature, mean and radius."""
        entries = self.tree_.subclusters()
        means = [format_point(mean) for mean in self.subcluster_centers_]
        names = pd.Index(map(entry_name, entries.numbers), name="entry")
        return pd.DataFrame(self._classic(entries), names).assign(mean=means, radius=entries.radii)

    def descent_table(self, step: int) -> pd.DataFrame:
        """The arithmetic of one step: the entries that its row met, from the root down."""
        (insertion,), rows = self.insertions(step), []
        for level, (_, entries, distances, chosen) in enumerate(insertion.descent, start=1):
            for slot, (count, mean, _, number) in enumerate(zip(*entries, strict=True)):
                name = entry_name(number) if level == len(insertion.descent) else "inner"
                centre, choice = format_point(mean + self.origin_), "yes" * (slot == chosen)
                rows.append((level, name, int(count), centre, distances[slot], choice))
        columns = ["level", "entry", "N", "mean", "squared_distance", "nearest"]
        return pd.DataFrame(rows, columns=columns).set_index("level")

    def insertions(self, steps: Any = None) -> Iterator[Insertion]:
        """These steps, replayed by the fit's own functions. Each step inserts one row."""
        tree, points, done = self._latest.before.copy(), self._latest.points, 0
        for step in self.chosen_steps(steps):
            before = grow(tree, points[done : step - 1])
            insertion = replay(step, before, points[step - 1 : step])
            tree, done = insertion.after.copy(), step
            yield insertion

    def _classic(self, entries: Features) -> dict[str, Any]:
        """The features as the course writes them."""
        counts, means = entries.counts, entries.means + self.origin_
        return {
            "N": counts.astype(np.int64),
            "LS": [format_point(point) for point in (counts[:, None] * means).round(12)],
            "SS": entries.scatters + counts * np.square(means).sum(axis=1),
        }

    def _count_steps(self) -> int:
        return len(self._latest.points)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        for insertion in self.insertions(steps):
            leaf = insertion.descent[-1] if insertion.descent else None
            yield {
                "step": insertion.step,
                "row": self.row_names_[insertion.step - 1],
                "nearest": entry_name(leaf.entries.numbers[leaf.slot]) if leaf else "",
                "radius": format_number(insertion.merged_radius) if leaf else "",
                "action": insertion.action,
                **{name: cells[0] for name, cells in self._classic(insertion.entry).items()},
                "ties": ", ".join(f"level {level}" for level in insertion.tied_levels),
            }
