"""Bisecting k-means: split one cluster in two with 2-means, until there are k.

M. Steinbach, G. Karypis and V. Kumar, "A comparison of document clustering techniques", KDD
Workshop on Text Mining, 2000. Even splits take time n·d·log k for each trial and round.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any, NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats, Integers, TableLike, kernel_ready
from clusterlib.core.estimator import Clusterer, StepRow, with_parameters
from clusterlib.core.parameters import (
    check_cluster_count,
    check_integer,
    check_number,
    random_generator,
)
from clusterlib.core.progress import progress
from clusterlib.core.table import Table
from clusterlib.core.ties import first_largest, first_smallest, ties_for_smallest
from clusterlib.core.wording import cluster_name
from clusterlib.partitioning.bounds import nearest_labels
from clusterlib.partitioning.centres import squared_errors
from clusterlib.partitioning.starts import kmeans_plus_plus
from clusterlib.partitioning.two_means import Halves, two_means

_SAMPLE_ROWS, _SAMPLE_STARTS, _SAMPLE_ROUNDS = 512, 16, 10


class Cluster(NamedTuple):
    """Some of the rows."""

    members: Integers
    mean: Floats
    sse: float


class Trial(NamedTuple):
    """One 2-means run on a cluster."""

    start: Integers  # the two starting rows
    centres: Floats  # those of the last round
    sse: float


class Split(NamedTuple):
    """One step. The first half keeps the cluster's label, and the second gets the next new one."""

    cluster: int
    sse_before: Floats  # of every cluster
    trials: list[Trial]
    kept: int


class Effort(NamedTuple):
    """How hard to look for each split."""

    n_trials: int
    max_iter: int
    tol: float
    rng: np.random.Generator


def bisect(points: Floats, n_clusters: int, effort: Effort) -> tuple[list[Split], list[Cluster]]:
    """Split the cluster of largest SSE until there are enough; return splits and clusters."""
    clusters, splits = [one_cluster(points)], []
    for _ in progress(range(n_clusters - 1), "splits"):
        sse = np.array([cluster.sse for cluster in clusters])
        worst = first_largest(sse)
        trials, halves = try_splits(points, clusters[worst], effort)
        kept = first_smallest(np.array([trial.sse for trial in trials]))
        first, second = two_clusters(points, clusters[worst], halves, kept)
        clusters[worst] = first
        clusters.append(second)
        splits.append(Split(worst, sse, trials, kept))
    return splits, clusters


def one_cluster(points: Floats) -> Cluster:
    """All the rows."""
    mean = np.einsum("ij->j", points) / len(points)
    errors = squared_errors(points, mean[None], np.zeros(len(points), np.int64))
    return Cluster(np.arange(len(points)), mean, errors.sum())


def try_splits(points: Floats, cluster: Cluster, effort: Effort) -> tuple[list[Trial], Halves]:
    """Run 2-means on a cluster, once for each trial."""
    if cluster.sse == 0:
        raise ValueError(
            "The rows left to part differ so little that their squared distances round to 0. "
            "Lower n_clusters."
        )
    columns = kernel_ready(points.take(cluster.members, axis=0).T)
    tolerance = effort.tol * cluster.sse / columns.size
    starts = [_start(columns, number, tolerance, effort.rng) for number in range(effort.n_trials)]
    rows, centres = map(np.array, zip(*starts, strict=True))
    halves = two_means(columns, centres, effort.max_iter, tolerance)
    return list(map(Trial, cluster.members[rows], halves.centres, halves.sse.sum(axis=1))), halves


def two_clusters(points: Floats, cluster: Cluster, halves: Halves, kept: int) -> Iterator[Cluster]:
    """The halves that one trial made of a cluster."""
    is_second, means, sse = halves.is_second[kept], halves.means[kept], halves.sse[kept]
    for half, is_member in enumerate([~is_second, is_second]):
        members = cluster.members.compress(is_member)
        first = points[members[0]]
        is_uniform = (points[members[-1]] == first).all() and (points[members] == first).all()
        # Exactly 0 whatever the mean's rounding, so that identical rows are never split.
        yield Cluster(members, means[half], 0.0 if is_uniform else sse[half])


def _start(
    columns: Floats, number: int, tolerance: float, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """Two rows, and the centres from which a trial sets out on the whole cluster.

    A sample is a cheap place to weed out bad starts. But it can miss a few far rows, so the first
    trial always takes k-means++ on all of them.
    """
    if number > 0 and columns.shape[1] > _SAMPLE_ROWS:
        rows = rng.integers(columns.shape[1], size=_SAMPLE_ROWS)
        sample, pairs = columns.take(rows, axis=1), np.sort(rows.reshape(-1, 2)[:_SAMPLE_STARTS])
        halves = two_means(sample, columns.T[pairs], _SAMPLE_ROUNDS, tolerance)
        best = first_smallest(halves.sse.sum(axis=1))
        if halves.is_second[best].any():
            return pairs[best], halves.centres[best]
    pair = np.sort(kmeans_plus_plus(columns.T, 2, rng))
    return pair, columns.T[pair]


@with_parameters
class BisectingKMeans(Clusterer):
    """Divide numeric rows into k clusters by splitting, again and again, the one of largest SSE.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    n_trials : int
        How many 2-means runs to try for each split; the one of least SSE is kept. They start by
        k-means++. In a cluster of over 512 rows only the first does: each later one goes on from
        the best of 16 runs on a sample.
    max_iter, tol
        When one 2-means run stops; see `KMeans`. Halving a single round group would take very
        many rounds to settle exactly, hence a tolerance.
    random_state : int, Generator or None
        The seed of the starts.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0. A split is never undone, so this need not be the cluster of the
        nearest centre.
    cluster_centers_ : array
        The mean of each cluster.
    inertia_ : float
        The sum of squared errors (SSE).
    n_iter_ : int
        The number of steps, counting the cluster of all rows as the first.
    splits_ : list
        The record of each split.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.BisectingKMeans(3).fit_predict([[0], [1], [10], [12], [20], [22]])
    array([0, 0, 1, 1, 2, 2])
    """

    n_clusters: int = 8
    _: KW_ONLY
    n_trials: int = 5
    max_iter: int = 300
    tol: float = 1e-4
    random_state: Any = 0

    def _fit(self, table: Table) -> None:
        effort = Effort(
            check_integer("n_trials", self.n_trials),
            check_integer("max_iter", self.max_iter),
            check_number("tol", self.tol, at_least=0),
            random_generator(self.random_state),
        )
        points, self._origin = self._centred_coordinates(table)
        self._points = points
        self.splits_, clusters = bisect(
            points, check_cluster_count(self.n_clusters, points), effort
        )

        self.labels_ = np.empty(len(points), np.int64)
        for label, cluster in enumerate(clusters):
            self.labels_[cluster.members] = label
        self.cluster_centers_ = np.array([cluster.mean for cluster in clusters]) + self._origin
        self.inertia_, self.n_iter_ = float(sum(cluster.sse for cluster in clusters)), len(clusters)

    def predict(self, X: TableLike) -> Integers:
        """Follow each row of `X` down the splits, to the nearer of the two centres each time."""
        table = self._new_rows(X)
        points = self.schema_.numbers(table) - self._origin
        clusters, labels = [np.arange(len(points))], np.zeros(len(points), np.int64)
        for split in self.splits_:
            members = clusters[split.cluster]
            halves = nearest_labels(points.take(members, axis=0), split.trials[split.kept].centres)
            clusters[split.cluster] = members[halves == 0]
            clusters.append(members[halves == 1])
            labels[clusters[-1]] = len(clusters) - 1
        return labels

    @property
    def points_(self) -> Floats:
        """The fitted rows as coordinates."""
        return self._points + self._origin

    def labels_after(self, step: int, trial: int | None = None) -> Integers:
        """The labels after a split, counted from 1; with `trial`, had that trial been kept."""
        ancestors = np.arange(len(self.splits_) + 1)
        for label in range(step + (trial is None), len(ancestors)):
            ancestors[label] = ancestors[self.splits_[label - 1].cluster]
        labels = ancestors[self.labels_]
        if trial is not None:
            split = self.splits_[step - 1]
            members = np.flatnonzero(labels == split.cluster)
            halves = nearest_labels(self._points[members], split.trials[trial - 1].centres)
            labels[members[halves == 1]] = step
        return labels

    def _count_steps(self) -> int:
        return len(self.splits_)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        members = self.row_names_.members
        for step in steps:
            cluster, sse, trials, kept = self.splits_[step - 1]
            rivals = np.flatnonzero(ties_for_smallest(-sse))[1:]
            for number, trial in enumerate(trials, start=1):
                labels = self.labels_after(step, number)
                yield {
                    "step": step,
                    "split": cluster_name(cluster),
                    "sse_before": sse[cluster],
                    "trial": number,
                    "start": members(trial.start),
                    "first_half": members(np.flatnonzero(labels == cluster)),
                    "second_half": members(np.flatnonzero(labels == step)),
                    "sse_after": trial.sse,
                    "kept": "yes" if number == kept + 1 else "",
                    "ties": " ".join(map(cluster_name, rivals)),
                }
