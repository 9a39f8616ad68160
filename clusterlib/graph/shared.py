"""Shared-nearest-neighbour (SNN) similarity, and what the methods built on it have in common.

Two points are as similar as the number of points on both their lists of k nearest neighbours,
provided that each is on the other's list; otherwise their similarity is 0. No point is on its own
list, so the similarity is at most k - 1. R's dbscan package counts one more.
Given the lists, the counting takes time n·k² and memory n·k.
"""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Flags, Integers, TableLike
from clusterlib.core.compiled import compile_when_large
from clusterlib.core.estimator import StepRow, Steps, with_parameters
from clusterlib.core.memory import require_memory
from clusterlib.core.parameters import integer_or_auto
from clusterlib.core.table import Table, as_table
from clusterlib.core.ties import is_at_most, is_tied
from clusterlib.core.wording import cluster_name
from clusterlib.graph.lists import Points
from clusterlib.similarity.estimator import MetricClusterer
from clusterlib.similarity.neighbours import nearest_neighbours
from clusterlib.similarity.space import Space

ONE_WAY = -1  # in place of a count, for a neighbour that does not list the point in return
_MOST_NEIGHBOURS = 20


class SharedGraph:
    """`shared[p, i]` is the number of neighbours that point p shares with `neighbours[p, i]`."""

    def __init__(self, space: Space, n_neighbors: Any) -> None:
        self.points = Points.of(space)
        usual = min(max(math.isqrt(len(self.points.space)), 2), _MOST_NEIGHBOURS)
        self.neighbours, distances = self.points.neighbour_lists(n_neighbors, usual)
        self.radii = distances.max(axis=1, initial=0.0)
        self.k = self.neighbours.shape[1]
        self.shared = np.empty_like(self.neighbours)
        count_shared.in_blocks(len(self.shared), self.neighbours, self.shared, task="sharing")

    def densities(self, is_link: Flags) -> Integers:
        """For each point, the rows that lie at it or are linked to it."""
        return self.points.copies + (self.points.copies[self.neighbours] * is_link).sum(axis=1)

    def strengths(self) -> Integers:
        """For each point, the sum of its similarities to all other rows."""
        copies = self.points.copies
        return (copies[self.neighbours] * self.shared.clip(0)).sum(axis=1) + (copies - 1) * self.k

    def tied_for_last(self, point: int) -> Integers:
        """The points that compete for the last place on a list, if not all of them fit."""
        space = self.points.space
        distances = space.between(space.points[[point]])[0]
        distances[point] = np.inf
        overflows = np.count_nonzero(is_at_most(distances, self.radii[point])) > self.k
        return np.flatnonzero(is_tied(distances, self.radii[point]) & overflows)


@compile_when_large(work=lambda start, stop, neighbours, _: neighbours.size * neighbours.shape[1])
def count_shared(start: int, stop: int, neighbours: Integers, shared: Integers) -> None:
    """Fill `shared` for the points from `start` to `stop`."""
    marked_by = np.full(len(neighbours), -1, np.int32)
    for point in range(start, stop):
        for neighbour in neighbours[point]:
            marked_by[neighbour] = point
        for place, neighbour in enumerate(neighbours[point]):
            count, is_mutual = 0, False
            for listed in neighbours[neighbour]:
                count += 1 if marked_by[listed] == point else 0
                is_mutual |= listed == point
            shared[point, place] = count if is_mutual else ONE_WAY


def snn_similarity(
    X: TableLike,
    n_neighbors: int | str = "auto",
    *,
    metric: str | None = None,
    p: float = 2,
    asymmetric: Any = None,
    categorical: Any = None,
) -> pd.DataFrame | Integers:
    """How many nearest neighbours each two rows share, or 0 unless each lists the other.

    Parameters
    ----------
    X : DataFrame or array
        The rows.
    n_neighbors : int or "auto"
        The length k of each list, as for `SNN`. Of tied rows the earlier is listed. Identical
        rows take one place on a list, and have similarity k, as a row has with itself.
    metric, p, asymmetric, categorical
        As for `pairwise_distances`; or ``metric="precomputed"``. Euclidean by default.

    Returns
    -------
    DataFrame or array of int
        Square and symmetric; labelled with the row names if `X` is a DataFrame.

    Examples
    --------
    >>> snn_similarity([[0], [1], [3], [9]], n_neighbors=2)
    array([[2, 1, 1, 0],
           [1, 2, 1, 0],
           [1, 1, 2, 0],
           [0, 0, 0, 2]])
    """
    table = as_table(X)
    purpose = f"The similarity matrix of {len(table):,} rows"
    require_memory(16 * len(table) ** 2, purpose, "SNN and JarvisPatrick need no matrix.")
    if metric != "precomputed":
        table.refuse_row_counter()
    space = Space.of_rows(table, metric, p, asymmetric, categorical)
    graph = SharedGraph(space, n_neighbors)
    matrix = np.diag(np.full(len(graph.shared), graph.k))
    np.put_along_axis(matrix, graph.neighbours, graph.shared.clip(0), axis=1)
    matrix = matrix[np.ix_(graph.points.of_row, graph.points.of_row)]
    return pd.DataFrame(matrix, space.index, space.index) if table.is_labelled else matrix


@with_parameters
class SharedNeighbourClusterer(MetricClusterer):
    """A method that links points with enough shared neighbours. Each row is one step."""

    n_neighbors: int | str = "auto"
    _: KW_ONLY
    min_shared: int | str = "auto"

    def _link(self, table: Table, usual_share: float) -> Flags:
        """Build `graph_`, and mark the entries of its lists that share enough."""
        self.graph_ = graph = SharedGraph(self._measure(table), self.n_neighbors)
        self.n_neighbors_ = graph.k
        self.min_shared_ = integer_or_auto(
            "min_shared", self.min_shared, int(usual_share * graph.k), 0
        )
        longest = integer_or_auto("n_neighbors", self.n_neighbors, graph.k)
        if self.min_shared != "auto" and self.min_shared_ >= longest:
            raise ValueError(
                f"min_shared={self.min_shared} can never be met: with n_neighbors={longest}, two "
                "points share fewer than that many. Lower min_shared or raise n_neighbors."
            )
        return graph.shared >= self.min_shared_

    def predict(self, X: TableLike) -> Integers:
        """The label of the nearest fitted row, or -1 for a row too far away to enter its list."""
        new = self._new_points(X)
        rows, distances = nearest_neighbours(self.space_, 1, new)
        radii = self.graph_.radii[self.graph_.points.of_row[rows]]
        return np.where(is_at_most(distances, radii), self.labels_[rows], NOISE).ravel()

    def neighbour_table(self, steps: Steps = None) -> pd.DataFrame:
        """The arithmetic of the steps: each row's list, and its similarity to each point on it."""
        rows = np.array(self.chosen_steps(steps), dtype=int) - 1
        graph, points = self.graph_, self.graph_.points.of_row[rows]
        columns = {
            "neighbours": [self._names(graph.neighbours[point]) for point in points],
            "similarities": [" ".join(map(str, graph.shared[point].clip(0))) for point in points],
        }
        return pd.DataFrame(columns, self.row_names_.index[rows])

    def linked(self, point: int) -> Integers:
        """The points of `graph_` that share at least `min_shared_` neighbours with this one."""
        return np.sort(self.graph_.neighbours[point, self.graph_.shared[point] >= self.min_shared_])

    def _names(self, points: Integers) -> str:
        return self.row_names_.members(self.graph_.points.first_rows[points])

    def _count_steps(self) -> int:
        return len(self.labels_)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        for step in steps:
            point = self.graph_.points.of_row[step - 1]
            yield {
                "step": step,
                "point": self.row_names_[step - 1],
                "linked_to": self._names(self.linked(point)),
                **self._verdict(point),
                "cluster": cluster_name(self.labels_[step - 1]),
                "ties": self._names(self.graph_.tied_for_last(point)),
            }

    def _verdict(self, point: int) -> StepRow:
        """The method's own columns of the step table."""
        return {}
