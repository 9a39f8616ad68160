"""AGNES: start with one cluster for each row, and merge the closest two until one is left.

L. Kaufman and P. J. Rousseeuw, Finding Groups in Data, Wiley, 1990, chapter 5.
Time is usually n²·d, and near n log n for single linkage in few columns. Complete and average
linkage hold n²/2 distances; the others need memory n·d. Heights are on SciPy's scale.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.metaestimators import available_if

from clusterlib.core.arrays import Floats, Integers, TableLike, central_value
from clusterlib.core.copies import Copies
from clusterlib.core.estimator import StepRow, with_parameters
from clusterlib.core.parameters import check_choice, check_cluster_count, check_number
from clusterlib.core.table import Table
from clusterlib.core.ties import is_at_most, is_less
from clusterlib.core.wording import shortened
from clusterlib.hierarchical.agglomeration import merge_all
from clusterlib.hierarchical.hierarchy import Hierarchy
from clusterlib.hierarchical.linkages import Clusters
from clusterlib.hierarchical.merges import Merges, linkage_matrix
from clusterlib.hierarchical.spanning_tree import single_linkage
from clusterlib.similarity.neighbours import nearest_neighbours
from clusterlib.similarity.space import Space

LINKAGES = ("single", "complete", "average", "centroid", "ward")
_OVER_PAIRS: dict[str, np.ufunc] = {"single": np.minimum, "complete": np.maximum, "average": np.add}
_MOST_ROWS_FOR_TIED_PAIRS = 100


class MergeDetails(NamedTuple):
    """One merge worked out in full. Rows are given by position."""

    first: Integers  # the members of the cluster with the earlier first row
    second: Integers
    distance: float
    is_tied: bool  # whether another pair of clusters was as close
    is_inversion: bool  # whether the distance is smaller than at the step before
    labels: Integers  # after the merge


def all_merges(space: Space, linkage: str) -> Merges:
    """Merge identical rows, and then the distinct ones."""
    copies = Copies.of(space.points)
    if linkage == "single":
        merges = single_linkage(space, copies.distinct)
    else:
        merges = merge_all(Clusters.of_rows(space, copies.distinct, copies.counts(), linkage))
    return merges.after_copies(copies)


def cluster_distances(space: Space, labels: Integers, linkage: str) -> Floats:
    """The distances between the clusters 0, 1, 2, ..., straight from the linkage's definition."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    starts = sizes.cumsum() - sizes
    if rule := _OVER_PAIRS.get(linkage):
        to_rows = rule.reduceat(space.matrix()[order], starts)
        distances = rule.reduceat(to_rows[:, order], starts, axis=1)
        np.fill_diagonal(distances, 0.0)
        return distances / np.outer(sizes, sizes) if linkage == "average" else distances
    sums = np.add.reduceat((space.points - central_value(space.points))[order], starts)
    distances = replace(space, points=sums / sizes[:, None]).matrix()
    weights = 2 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    return distances * np.sqrt(weights) if linkage == "ward" else distances


@with_parameters
class AGNES(Hierarchy):
    """Agglomerative nesting: merge the closest two clusters, again and again.

    Identical rows merge first. Of other tied pairs, the one with the smaller gap between its row
    numbers goes first, then the one with the earlier row; copies are not counted. Single linkage
    takes the numbers of the two closest rows, the other linkages those of the clusters' first rows.

    Parameters
    ----------
    n_clusters : int, optional
        Where to cut the tree. Two by default, unless `distance_threshold` is given.
    linkage : str
        The distance between two clusters: the smallest (``"single"``), largest (``"complete"``)
        or mean (``"average"``) distance between their rows; the distance between their means
        (``"centroid"``); or the root of twice the rise in the SSE that merging them causes
        (``"ward"``). The last two need Euclidean coordinates.
    distance_threshold : float, optional
        Cut before the first merge at a greater distance than this.
    metric, p, asymmetric, categorical
        As for `pairwise_distances`; `metric` may also be ``"precomputed"``. Euclidean by default.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, numbered by first row. `cut` gives them for any other number.
    n_clusters_ : int
        The number of clusters in `labels_`. The step table stops there.
    linkage_matrix_ : array
        The whole tree in SciPy's format, in the order of merging.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.AGNES(2, linkage="single").fit(cl.datasets.load("hierarchy_points"))
    >>> model.step_table()["clusters"].tolist()[-2:]
    ['1 2 3 4 | 5 6 | 7 8', '1 2 3 4 | 5 6 7 8']
    >>> model.cut(4)
    array([0, 0, 1, 1, 2, 2, 3, 3])
    """

    height_name = "distance between clusters"

    n_clusters: int | None = None
    _: KW_ONLY
    linkage: str = "average"
    distance_threshold: float | None = None

    def _fit(self, table: Table) -> None:
        self.linkage_ = check_choice("linkage", self.linkage, LINKAGES)
        threshold, space = self._checked_threshold(), self._measure(table)
        if self.linkage not in _OVER_PAIRS and not space.is_euclidean:
            raise ValueError(
                f"linkage={self.linkage!r} takes means of Euclidean coordinates, so it cannot use "
                f"metric={self.metric!r}. Use linkage='average', 'complete' or 'single'."
            )
        if threshold is None:
            wanted = 2 if self.n_clusters is None else self.n_clusters
            self.n_clusters_ = check_cluster_count(wanted, space.points)
        self._merges = pairs, heights, _ = all_merges(space, self.linkage)
        if threshold is not None:
            self.n_clusters_ = len(space) - int(np.append(is_less(threshold, heights), 1).argmax())
        self.linkage_matrix_ = linkage_matrix(pairs, heights, len(space))
        self.labels_ = self._labels(self.n_clusters_)

    def _checked_threshold(self) -> float | None:
        if self.distance_threshold is None:
            return None
        if self.n_clusters is not None:
            raise ValueError(
                "n_clusters and distance_threshold both say where to cut. Set one of them to None."
            )
        return check_number("distance_threshold", self.distance_threshold, at_least=0)

    @available_if(lambda self: self.linkage == "single")
    def predict(self, X: TableLike) -> Integers:
        """The cluster of the nearest fitted row, for each row of `X`. Single linkage only.

        Under the other linkages a fitted row need not lie in the cluster that is nearest to it.
        """
        points = self._new_points(X)
        return self.labels_[nearest_neighbours(self.space_, 1, points)[0][:, 0]]

    def merge_details(self, step: int) -> MergeDetails:
        """One merge, counted from 1, replayed from the record."""
        before, (pairs, heights, tied) = self._labels_before(step), self._merges
        first, second = np.sort(before[pairs[step - 1]])
        return MergeDetails(
            np.flatnonzero(before == first),
            np.flatnonzero(before == second),
            float(heights[step - 1]),
            bool(tied[step - 1]),
            bool(step > 1 and is_less(heights[step - 1], heights[step - 2])),
            np.where(before == second, first, before - (before > second)),
        )

    def distance_table(self, step: int) -> pd.DataFrame:
        """The arithmetic of one step: the distances between the clusters that it chooses from."""
        labels = self._labels_before(step)
        names = [self.row_names_.members(rows) for rows in _members(labels)]
        return pd.DataFrame(cluster_distances(self.space_, labels, self.linkage_), names, names)

    def _labels_before(self, step: int) -> Integers:
        return self._labels(len(self.space_) + 1 - self.chosen_steps(step)[0])

    def _count_steps(self) -> int:
        return len(self.labels_) - self.n_clusters_

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        names = self.row_names_
        for step in steps:
            details = self.merge_details(step)
            row = {
                "step": step,
                "distance": details.distance,
                "first": names.members(details.first),
                "second": names.members(details.second),
                "clusters": names.partition(details.labels),
                "ties": self._rivals(step, details) if details.is_tied else "",
            }
            if self.linkage_ == "centroid":
                row["inversion"] = "yes" if details.is_inversion else ""
            yield row

    def _rivals(self, step: int, details: MergeDetails) -> str:
        """The other pairs that were as close; for a large table, only that there were some."""
        if len(self.labels_) > _MOST_ROWS_FOR_TIED_PAIRS:
            return "yes"
        table = self.distance_table(step)
        is_rival = np.triu(is_at_most(table.to_numpy(), details.distance), 1)
        is_rival[tuple(self._labels_before(step)[[details.first[0], details.second[0]]])] = False
        names = [f"{{{name}}}" if " " in name else name for name in table.index]
        pairs = [f"{names[first]}+{names[second]}" for first, second in np.argwhere(is_rival)]
        return shortened(pairs, ", ", "pairs")


def _members(labels: Integers) -> list[Integers]:
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
