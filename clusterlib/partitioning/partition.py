"""Points divided among k clusters, with each cluster's size and sum kept up to date."""

from typing import Any

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import compile_when_large
from clusterlib.partitioning.bounds import UNDECIDED, NearestCentres
from clusterlib.partitioning.centres import fill_empty_clusters, squared_errors

_SAFE_TURNOVER = 1000


class Partition:
    """The state that k-means improves. Only the points that change cluster are added up again."""

    def __init__(self, points: Floats, n_clusters: int) -> None:
        self.points = points
        self._nearest = NearestCentres(points)
        self.labels = self._nearest.labels
        self._sums = np.zeros((n_clusters, points.shape[1]))
        self._sizes = np.zeros(n_clusters)

    def assign_to_nearest(self, centres: Floats) -> None:
        """Put every point in the cluster of its nearest centre."""
        self._account_for(*self._nearest.update(centres))

    def fill_empty_clusters(self, centres: Floats) -> dict[int, int]:
        """Give each empty cluster the point farthest from its centre; return {row: cluster}."""
        if self._sizes.all():
            return {}
        errors = squared_errors(self.points, centres, self.labels)
        donated = fill_empty_clusters(self.labels.copy(), errors, len(centres))
        self._account_for(*self._nearest.override(donated))
        return donated

    def means(self) -> Floats:
        return self._sums / self._sizes[:, None]

    def _account_for(self, rows: Integers, former: Integers) -> None:
        state = self.points, self.labels, len(self._sizes)
        changes: Any = sum(_changes.in_blocks(len(rows), rows, former, *state))
        self._sums += changes[:, :-2]
        self._sizes += changes[:, -2]
        # A huge outlier that leaves a cluster takes the sum's last digits along: add up afresh.
        if (changes[:, -1] > _SAFE_TURNOVER * np.abs(self._sums).sum(axis=1)).any():
            self._sums[:], self._sizes[:] = 0, 0
            self._account_for(np.arange(len(self.points)), np.full(len(self.points), UNDECIDED))


@compile_when_large(lambda start, stop, rows, _, points, *rest: stop * points.shape[1], calls=50)
def _changes(
    start: int,
    stop: int,
    rows: Integers,
    former: Integers,
    points: Floats,
    labels: Integers,
    n_clusters: int,
) -> Floats:
    """For each cluster: the change in its sums, the change in its size, and how much left it."""
    n_columns = points.shape[1]
    changes = np.zeros((n_clusters, n_columns + 2))
    for move in range(start, stop):
        point, gaining = points[rows[move]], changes[labels[rows[move]]]
        gaining[n_columns] += 1
        for column in range(n_columns):
            gaining[column] += point[column]
        if former[move] != UNDECIDED:
            losing, turnover = changes[former[move]], 0.0
            for column in range(n_columns):
                losing[column] -= point[column]
                turnover += abs(point[column])
            losing[n_columns] -= 1
            losing[n_columns + 1] += turnover
    return changes
