"""k-means: assign each point to its nearest centre, move each centre to its mean, and repeat.

S. Lloyd, "Least squares quantization in PCM", IEEE Transactions on Information Theory 28(2), 1982.
A round takes time n·k·d at most, and the fit takes memory n·d.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.estimator import Clusterer, StepRow, with_parameters
from clusterlib.core.parameters import (
    check_choice,
    check_cluster_count,
    check_integer,
    check_number,
    random_generator,
)
from clusterlib.core.progress import progress
from clusterlib.core.table import Table
from clusterlib.core.ties import is_less
from clusterlib.core.wording import cluster_name, format_point, numbered
from clusterlib.partitioning.bounds import nearest_labels
from clusterlib.partitioning.centres import nearest_centres, squared_distances, squared_errors
from clusterlib.partitioning.partition import Partition
from clusterlib.partitioning.starts import STRATEGIES, count_starts, given_start


class Round(NamedTuple):
    """The decisions of one round. Its assignment follows from them, so it is not stored."""

    centres: Floats
    placed: dict[int, int]  # {row: cluster}, where that is not the cluster of the nearest centre
    means: Floats


class Run(NamedTuple):
    """What one start led to."""

    rounds: list[Round]
    labels: Integers
    sse: float


class RoundDetails(NamedTuple):
    """A round worked out in full, in the table's own units."""

    centres: Floats
    labels: Integers
    tied: Integers  # the rows that had two nearest centres
    placed: dict[int, int]
    means: Floats
    sse: float


def lloyd(points: Floats, centres: Floats, max_iter: int, tolerance: float = 0.0) -> Run:
    """Improve the centres until they stay where they are."""
    partition, rounds = Partition(points, len(centres)), []
    for _ in progress(range(max_iter), "k-means rounds"):
        partition.assign_to_nearest(centres)
        donated = partition.fill_empty_clusters(centres)
        means = partition.means()
        rounds.append(Round(centres, donated, means))
        if np.square(means - centres).sum() <= tolerance:
            break
        centres = means
    return Run(rounds, partition.labels, squared_errors(points, means, partition.labels).sum())


@with_parameters
class KMeans(Clusterer):
    """Divide numeric rows into k clusters with a small sum of squared errors (SSE).

    A point equally near two centres joins the earlier one. A cluster left empty receives the
    point that is farthest from its own centre.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    init : "k-means++", "random", or k rows
        How to start: from well-spread rows, from rows drawn with equal chances, or from the given
        centres, such as ``X.loc[[1, 3]]``.
    n_init : int or "auto"
        How many random starts to try; the one of least SSE is kept. "auto" is ten, falling to one
        between 20,000 and 200,000 rows. Given centres are run once.
    max_iter : int
        The most rounds that one start may take.
    tol : float
        Stop once the centres' squared moves add up to at most `tol` times the mean variance of
        the columns. With 0, stop when nothing moves.
    random_state : int, Generator or None
        The seed of the random starts.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0. Step tables call cluster 0 ``cluster_1`` or C1.
    cluster_centers_ : array
        The mean of each cluster.
    inertia_ : float
        The SSE.
    n_iter_ : int
        The rounds that the kept start took, including the last, in which nothing moved.
    converged_ : bool
        Whether the centres came to rest before `max_iter` stopped them.

    Examples
    --------
    >>> import clusterlib as cl
    >>> points = cl.datasets.load("kmeans_points")
    >>> model = cl.KMeans(2, init=points.loc[[1, 3]]).fit(points)
    >>> model.step_table()[["cluster_1", "cluster_2", "sse"]].values.tolist()
    [['1 2', '3 4 5 6 7 8', 18.0], ['1 2 3 4', '5 6 7 8', 4.0], ['1 2 3 4', '5 6 7 8', 4.0]]
    """

    _PLACED_HEADING = "moved_to_empty"

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 0.0
    random_state: Any = 0

    def _fit(self, table: Table) -> None:
        max_iter = check_integer("max_iter", self.max_iter)
        tol = check_number("tol", self.tol, at_least=0)
        points, self._origin = self._centred_coordinates(table)
        self._points = points
        tolerance = tol and tol * points.var(axis=0).mean()
        starts = self._starts(points, check_cluster_count(self.n_clusters, points))
        runs = (self._improve(centres, max_iter, tolerance) for centres in starts)
        run = reduce(lambda best, later: later if is_less(later.sse, best.sse) else best, runs)

        self._rounds, last = run.rounds, run.rounds[-1]
        self.labels_, self.inertia_, self.n_iter_ = run.labels, float(run.sse), len(run.rounds)
        self.cluster_centers_ = last.means + self._origin
        self.converged_ = bool(np.square(last.means - last.centres).sum() <= tolerance)

    def _improve(self, centres: Floats, max_iter: int, tolerance: float) -> Run:
        return lloyd(self._points, centres, max_iter, tolerance)

    def _starts(self, points: Floats, n_clusters: int) -> Iterator[Floats]:
        n_starts, rng = count_starts(self.n_init, len(points)), random_generator(self.random_state)
        if isinstance(self.init, str):
            choose_rows = STRATEGIES[check_choice("init", self.init, STRATEGIES)]
            for _ in progress(range(n_starts), "k-means starts"):
                yield points[choose_rows(points, n_clusters, rng)]
        else:
            given = given_start(self.init, self.schema_, n_clusters)
            yield self.schema_.numbers(given) - self._origin

    def predict(self, X: TableLike) -> Integers:
        """The cluster of the nearest centre, for each row of `X`."""
        table = self._new_rows(X)
        return nearest_labels(self.schema_.numbers(table) - self._origin, self._rounds[-1].means)

    @property
    def points_(self) -> Floats:
        """The fitted rows as coordinates."""
        return self._points + self._origin

    def round_details(self, iteration: int) -> RoundDetails:
        """One round, counted from 1, replayed from the record."""
        centres, placed, means = self._rounds[self.chosen_steps(iteration)[0] - 1]
        labels, tied = nearest_centres(self._points, centres)
        labels[list(placed)] = list(placed.values())
        sse = squared_errors(self._points, means, labels).sum()
        origin = self._origin
        return RoundDetails(centres + origin, labels, tied, placed, means + origin, float(sse))

    def assignment_table(self, iteration: int) -> pd.DataFrame:
        """The arithmetic of one round: each row's squared distance to each centre, and its
        cluster."""
        details = self.round_details(iteration)
        distances = squared_distances(self._points, self._rounds[iteration - 1].centres)
        columns = [f"to {cluster_name(j)} {format_point(c)}" for j, c in enumerate(details.centres)]
        table = pd.DataFrame(distances, self.row_names_.index, columns)
        return table.assign(joins=[cluster_name(label) for label in details.labels])

    def _count_steps(self) -> int:
        return self.n_iter_

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        members = self.row_names_.members
        for iteration in steps:
            centres, labels, tied, placed, means, sse = self.round_details(iteration)
            clusters = [members(np.flatnonzero(labels == label)) for label in range(len(means))]
            row = {
                "iteration": iteration,
                **numbered("mean", map(format_point, centres)),
                **numbered("cluster", clusters),
                **numbered("new_mean", map(format_point, means)),
                "sse": sse,
                "ties": members(tied),
            }
            if any(recorded.placed for recorded in self._rounds):
                row[self._PLACED_HEADING] = members(list(placed))
            yield row
