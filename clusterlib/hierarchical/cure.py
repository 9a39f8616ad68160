"""CURE: merge the clusters whose shrunken representatives are closest.

S. Guha, R. Rastogi and K. Shim, "CURE: an efficient clustering algorithm for large databases",
SIGMOD, 1998. With c representatives, a sample of s rows takes time about s²·d and memory s·c·d;
labelling takes time n·k·c·d. Scattered points are chosen from all the members of a cluster.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Flags, Floats, Integers, TableLike
from clusterlib.core.copies import Copies
from clusterlib.core.estimator import Clusterer, StepRow, with_parameters
from clusterlib.core.memory import require_memory
from clusterlib.core.parameters import (
    check_cluster_count,
    check_integer,
    check_number,
    random_generator,
)
from clusterlib.core.table import Table
from clusterlib.core.wording import RowNames, format_point
from clusterlib.hierarchical.cure_stages import Drop, Merge, Run, cure
from clusterlib.hierarchical.pair_queue import clusters_after
from clusterlib.hierarchical.representatives import Clusters, represent
from clusterlib.hierarchical.sampling import draw_sample
from clusterlib.partitioning.bounds import nearest_labels
from clusterlib.partitioning.centres import squared_distances

_FEWEST_FOR_OUTLIERS, _FEWEST_PER_CLUSTER = 100, 20


class Outline(NamedTuple):
    """How a cluster is represented, in the table's own units."""

    mean: Floats
    scattered: Integers  # positions in the sample, in the order in which they were chosen
    representatives: Floats


@with_parameters
class CURE(Clusterer):
    """Find clusters of unequal size and shape, by several representatives for each.

    A sample is merged bottom-up. Identical rows start as one cluster, and of equally close pairs
    that with the earliest row merges. The other rows, and those dropped as outliers, then join the
    cluster of their nearest representative, so no row is noise.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    n_representatives : int
        How many scattered points, at most, represent a cluster, c.
    shrink : float
        How far they move towards the cluster's mean, α: from 0 (not at all) to 1 (all the way).
    sample_size : int or None
        Of a larger table, only so many random rows are merged. None merges all rows.
    n_partitions : int
        The sample is first merged in so many random parts, each down to a third of its rows.
    remove_outliers : bool
        Whether to drop isolated clusters of one or two rows after the parts are merged, and
        clusters of up to five rows (or 0.4 % of the sample) near the end. A sample of fewer than
        100 distinct rows, or 20 for each cluster, is too small to tell, and is kept whole.
    random_state : int, Generator or None
        The seed of the sample and its parts.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0.
    representatives_ : list of arrays
        Each cluster's shrunken representatives.
    sample_indices_, outlier_indices_ : array of int
        The positions of the sampled rows, and of those among them that were dropped.
    outlier_steps_ : dict
        For each outlier stage that dropped rows, its number in the step table.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.CURE(2, n_representatives=2, shrink=0.5).fit([[0], [1], [5], [20], [22]])
    >>> model.labels_.tolist(), model.representatives_[0].tolist()
    ([0, 0, 0, 1, 1], [[3.5], [1.0]])
    """

    n_clusters: int = 2
    _: KW_ONLY
    n_representatives: int = 10
    shrink: float = 0.3
    sample_size: int | None = 2500
    n_partitions: int = 1
    remove_outliers: bool = True
    random_state: Any = 0

    def _fit(self, table: Table) -> None:
        self._shape = (
            check_integer("n_representatives", self.n_representatives),
            check_number("shrink", self.shrink, at_least=0, at_most=1),
        )
        points, self._origin = self._centred_coordinates(table)
        self._points, rng = points, random_generator(self.random_state)
        n_clusters = check_cluster_count(self.n_clusters, points)
        self.sample_indices_ = sample = draw_sample(points, self.sample_size, n_clusters, rng)
        self._copies = Copies.of(points[sample])

        run = self._merge_sample(n_clusters, rng)
        self._steps, self.n_steps_ = run.steps, len(run.steps)
        numbered = enumerate(run.steps, start=1)
        self.outlier_steps_ = {step.stage: at for at, step in numbered if isinstance(step, Drop)}
        merged = self.clusters_after(self.n_steps_)
        self.outlier_indices_ = sample[merged == NOISE]
        self._learn_labels(run, merged)

    def _merge_sample(self, n_clusters: int, rng: np.random.Generator) -> Run:
        if not isinstance(self.remove_outliers, bool | np.bool_):
            raise ValueError(
                f"remove_outliers must be True or False, not {self.remove_outliers!r}."
            )
        points = self._points[self.sample_indices_[self._copies.distinct]]
        count, n_parts = len(points), check_integer("n_partitions", self.n_partitions)
        is_large = count >= max(_FEWEST_FOR_OUTLIERS, _FEWEST_PER_CLUSTER * n_clusters)
        clusters = Clusters.of(points, self._copies.counts().astype(float), *self._shape)
        run = Run(clusters, n_clusters, self.remove_outliers and is_large)
        parts = np.array_split(rng.permutation(count), min(n_parts, count))
        self.n_partitions_ = len(parts)
        cure(run, [np.sort(part) for part in parts])
        return run

    def _learn_labels(self, run: Run, merged: Integers) -> None:
        groups = [run.clusters.representatives_of(cluster) for cluster in run.left]
        self._representatives = np.vstack(groups)
        owners = np.repeat(self._copies.distinct[run.left], [len(group) for group in groups])
        clusters = owners[nearest_labels(self._points, self._representatives)]
        # A merged row stays in its cluster, even if another's representative is nearer.
        is_held = (merged != NOISE) & (merged != clusters[self.sample_indices_])
        held = zip(self._points[self.sample_indices_[is_held]], merged[is_held], strict=True)
        self._held = {tuple(point): cluster for point, cluster in held}
        self.labels_, order = pd.factorize(self._keep_held(self._points, clusters))
        self._owners, self._order = owners, pd.Index(order)
        self.representatives_ = [self._representatives[owners == c] + self._origin for c in order]

    def predict(self, X: TableLike) -> Integers:
        """The cluster of the nearest representative; for a row that was merged, its own."""
        table = self._new_rows(X)
        points = self.schema_.numbers(table) - self._origin
        clusters = self._owners[nearest_labels(points, self._representatives)]
        return self._order.get_indexer(self._keep_held(points, clusters))

    def _keep_held(self, points: Floats, clusters: Integers) -> Integers:
        is_suspect = pd.Index(points[:, 0]).isin([point[0] for point in self._held])
        for row in np.flatnonzero(is_suspect):
            clusters[row] = self._held.get(tuple(points[row]), clusters[row])
        return clusters

    @property
    def points_(self) -> Floats:
        """The fitted rows as coordinates."""
        return self._points + self._origin

    @property
    def sample_names(self) -> RowNames:
        """The names of the sample's rows."""
        return RowNames(self.row_names_.index[self.sample_indices_])

    def decision(self, step: int) -> Merge | Drop:
        """What a step did, with each cluster named by its first position in the sample."""
        decision, first_rows = self._steps[self.chosen_steps(step)[0] - 1], self._copies.distinct
        if isinstance(decision, Drop):
            return decision._replace(clusters=first_rows[decision.clusters])
        return decision._replace(
            first=first_rows[decision.first], second=first_rows[decision.second]
        )

    def clusters_after(self, n_steps: int) -> Integers:
        """For each row of the sample, the first row of its cluster; -1 once it is dropped."""
        steps, (originals, distinct) = self._steps[:n_steps], self._copies
        pairs = np.array([step[:2] for step in steps if isinstance(step, Merge)], np.int64)
        clusters = clusters_after(distinct[pairs.reshape(-1, 2)], len(originals))[originals]
        for drop in (step for step in steps if isinstance(step, Drop)):
            clusters[np.isin(clusters, distinct[drop.clusters])] = NOISE
        return clusters

    def outline(self, members: Integers) -> Outline:
        """The mean and representatives of a cluster, given its positions in the sample."""
        members, counts = np.unique(self._copies.originals[members], return_counts=True)
        points = self._points[self.sample_indices_[members]]
        cluster = Clusters.of(points, counts.astype(float), *self._shape)
        scattered = members[represent(cluster, np.arange(len(members)))]
        origin = self._origin
        return Outline(cluster.means[0] + origin, scattered, cluster.representatives_of(0) + origin)

    def distance_table(self, step: int) -> pd.DataFrame:
        """The arithmetic of a step: the clusters before it, with their representatives and the
        distance between every two."""
        clusters = self.clusters_after(self.chosen_steps(step)[0] - 1)
        groups = [np.flatnonzero(clusters == c) for c in np.unique(clusters[clusters != NOISE])]
        outlines = [self.outline(members).representatives for members in groups]
        every, starts = np.vstack(outlines), np.cumsum([0, *map(len, outlines[:-1])])
        require_memory(16 * len(groups) ** 2, "This table of distances", "Ask for a later step.")
        to_each = (squared_distances(ours, every).min(axis=0) for ours in outlines)
        distances = np.sqrt([np.minimum.reduceat(line, starts) for line in to_each])
        names = [self.sample_names.members(members) for members in groups]
        table = pd.DataFrame(distances, names, names)
        table.insert(0, "representatives", [_list(points) for points in outlines], True)
        return table

    def _count_steps(self) -> int:
        return self.n_steps_

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        for step in steps:
            decision, before = self.decision(step), self.clusters_after(step - 1)
            row = {"step": step, "distance": np.nan, "first": "", "second": ""}
            row |= {"representatives": "", "dropped": "", "ties": ""}
            if isinstance(decision, Drop):
                row["dropped"] = self._members(np.isin(before, decision.clusters))
            else:
                first, second = before == decision.first, before == decision.second
                merged = self.outline(np.flatnonzero(first | second))
                row["first"], row["second"] = self._members(first), self._members(second)
                row["distance"], row["ties"] = decision.distance, "yes" * decision.is_tied
                row["representatives"] = _list(merged.representatives)
            if not len(self.outlier_indices_):
                del row["dropped"]
            yield row

    def _members(self, is_member: Flags) -> str:
        return self.sample_names.members(np.flatnonzero(is_member))


def _list(points: Floats) -> str:
    """Up to three points, or else their number."""
    return " ".join(map(format_point, points)) if len(points) <= 3 else f"{len(points)} points"
