"""k-means that obeys must-links and cannot-links.

After K. Wagstaff, C. Cardie, S. Rogers and S. Schrödl, "Constrained k-means clustering with
background knowledge", ICML 2001. Their COP-k-means places rows in the order given, may fail on
constraints that can be met, and may cycle. Here rows with the most to lose go first, a dead end is
resolved by an exact search, and no round may raise the SSE.
"""

from typing import Any, Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.parameters import check_cluster_count
from clusterlib.core.progress import progress
from clusterlib.core.wording import counted
from clusterlib.partitioning.bounds import NearestCentres
from clusterlib.partitioning.centres import (
    cluster_means,
    fill_empty_clusters,
    squared_distances,
    squared_errors,
)
from clusterlib.partitioning.constraints import Constraints
from clusterlib.partitioning.kmeans import KMeans, Round, Run


class Bundles:
    """The rows, taken a bundle at a time. A bundle's cheapest centre is nearest to its mean."""

    def __init__(self, points: Floats, constraints: Constraints) -> None:
        self._constraints = constraints
        self._sizes = np.bincount(constraints.bundle_of)
        self._means = cluster_means(points, constraints.bundle_of, constraints.n_bundles)
        self._nearest = NearestCentres(self._means)
        self._labels: Integers | None = None

    def assign(self, centres: Floats) -> Integers:
        """A label for each row, which breaks no constraint and leaves no cluster empty."""
        self._nearest.update(centres)
        labels = self._nearest.labels.copy()
        for web in self._constraints.webs_in_conflict(labels):
            distances = squared_distances(self._means[web.bundles], centres)
            costs = self._sizes[web.bundles, None] * distances
            before = None if self._labels is None else self._labels[web.bundles]
            labels[web.bundles] = self._constraints.place(web, costs, before)
        if not np.bincount(labels, minlength=len(centres)).all():
            errors = self._sizes * squared_errors(self._means, centres, labels)
            fill_empty_clusters(labels, errors, len(centres))
        self._labels = labels
        return labels[self._constraints.bundle_of]


def constrained_lloyd(
    points: Floats, centres: Floats, constraints: Constraints, max_iter: int, tolerance: float
) -> Run:
    """The loop of k-means, with an assignment that obeys the constraints."""
    bundles, nearest, rounds = Bundles(points, constraints), NearestCentres(points), []
    for _ in progress(range(max_iter), "k-means rounds"):
        labels = bundles.assign(centres)
        means = cluster_means(points, labels, len(centres))
        nearest.update(centres)
        held = np.flatnonzero(labels != nearest.labels).tolist()
        rounds.append(Round(centres, {row: int(labels[row]) for row in held}, means))
        if np.square(means - centres).sum() <= tolerance:
            break
        centres = means
    return Run(rounds, labels, squared_errors(points, means, labels).sum())


class ConstrainedKMeans(KMeans):
    """k-means in which given pairs of rows must, or must not, share a cluster.

    The parameters and results are those of `KMeans`; the pairs go to `fit`. The step table's
    column ``held_away`` lists the rows that did not join their nearest centre. `predict` gives the
    nearest centre, as new rows are under no constraint.

    Attributes
    ----------
    constraints_ : Constraints
        The checked pairs, as positions, in ``must`` and ``cannot``.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.ConstrainedKMeans(2, init=[[0], [9]]).fit_predict([[0], [4], [9]], cannot_link=[(0, 1)])
    array([0, 1, 1])
    """

    _PLACED_HEADING = "held_away"

    def fit(
        self, X: TableLike, y: Any = None, *, must_link: Any = None, cannot_link: Any = None
    ) -> Self:
        """Cluster the rows of `X` without breaking a constraint.

        Parameters
        ----------
        X : DataFrame or array
        y : None
            Ignored.
        must_link, cannot_link : list of pairs, optional
            Pairs of row names, which for an array are positions.
        """
        if y is not None and np.ndim(y) > 1:
            raise ValueError("Pass pairs by name, as in fit(X, must_link=..., cannot_link=...).")
        with self._fitting(X) as table:
            self.constraints_ = Constraints(self.row_names_, must_link, cannot_link)
            wanted = check_cluster_count(self.n_clusters, self._coordinates(table))
            if self.constraints_.n_bundles < wanted:
                raise ValueError(
                    f"must_link joins the rows into {counted(self.constraints_.n_bundles, 'group')}"
                    f", fewer than n_clusters={wanted}. Lower n_clusters, or drop a must_link."
                )
            self._fit(table)
        return self

    def _improve(self, centres: Floats, max_iter: int, tolerance: float) -> Run:
        return constrained_lloyd(self._points, centres, self.constraints_, max_iter, tolerance)
