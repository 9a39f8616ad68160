"""DIANA: start with one cluster, and split the widest until every row stands alone.

L. Kaufman and P. J. Rousseeuw, Finding Groups in Data, Wiley, 1990, chapter 6.
Splitting m rows takes time m², so the tree takes n² if its splits are even and n³ at worst.
The fit holds n² distances. A split's height is the diameter of the cluster that it divides.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.estimator import StepRow, with_parameters
from clusterlib.core.parameters import check_choice, check_cluster_count
from clusterlib.core.progress import progress
from clusterlib.core.table import Table
from clusterlib.core.ties import first_largest, is_tied
from clusterlib.hierarchical.hierarchy import Hierarchy
from clusterlib.hierarchical.merges import linkage_matrix
from clusterlib.hierarchical.parties import Cluster, Move, Parties


class Split(NamedTuple):
    """The decisions of one split."""

    rows: Integers
    diameter: float
    is_tied: bool  # whether another cluster was as wide
    moves: list[Move]


class MoveDetails(NamedTuple):
    """One step worked out in full. Rows are given by position."""

    cluster: Integers
    diameter: float
    splinter_group: Integers  # after the move, in the order of arrival
    old_party: Integers
    moved: int | None  # None in the last step of a split, when nobody follows
    tied: Integers  # other rows with as good a claim to move
    labels: Integers  # before the split


def split(cluster: Cluster, distances: Floats, rule: str) -> Iterator[Move]:
    """Move rows from the old party to the splinter group while any is closer to it."""
    parties = Parties(cluster, distances)
    yield parties.move(parties.most_distant())
    candidates = parties.defectors(rule)
    while len(candidates) > 0:
        yield parties.move(candidates)
        candidates = parties.defectors(rule)


def divide(distances: Floats, rule: str) -> Iterator[Split]:
    """Split the cluster of largest diameter, until no cluster has two rows."""
    clusters = {0: Cluster.of(np.arange(len(distances)), distances)}  # by first row
    diameters = np.full(len(distances), -np.inf)
    diameters[0] = clusters[0].diameter
    for _ in progress(range(len(distances) - 1), "splits"):
        cluster = clusters.pop(first_largest(diameters))
        has_rival = is_tied(diameters, cluster.diameter).sum() > 1
        moves = list(split(cluster, distances, rule))
        yield Split(cluster.rows, cluster.diameter, has_rival, moves)
        for part in cluster.parts(moves, distances):
            first_row = part.rows[0]
            clusters[first_row], diameters[first_row] = part, part.diameter


@with_parameters
class DIANA(Hierarchy):
    """Divisive analysis: split the cluster of largest diameter, again and again.

    The row of largest mean distance to the others starts a splinter group. Rows of the old party
    follow, one at a time, while they are on average closer to the splinter group than to the rest
    of their party. Of tied rows or clusters, the earlier goes first.

    Parameters
    ----------
    n_clusters : int
        Where to cut the tree.
    move : "best" or "first"
        Which row follows next: the one that gains most, as Kaufman and Rousseeuw have it, or the
        first that gains at all, as in the course.
    metric, p, asymmetric, categorical
        As for `pairwise_distances`; `metric` may also be ``"precomputed"``. Euclidean by default.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, numbered by first row. `cut` gives them for any other number.
    linkage_matrix_ : array
        The whole tree in SciPy's format: the splits, from the last to the first.
    divisive_coefficient_ : float
        The mean over the rows of 1 - (diameter of the row's last cluster) / (diameter of all).

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.DIANA(2, move="first").fit(cl.datasets.load("hierarchy_points"))
    >>> model.step_table()["splinter_group"].tolist()
    ['1', '1 2', '1 2 3', '1 2 3 4', '1 2 3 4']
    """

    height_name = "diameter"

    n_clusters: int = 2
    _: KW_ONLY
    move: str = "best"

    def _fit(self, table: Table) -> None:
        rule, space = check_choice("move", self.move, ("best", "first")), self._measure(table)
        self.n_clusters_ = check_cluster_count(self.n_clusters, space.points)
        self._splits: list[Split] = []
        pairs, heights = [], []
        for made in divide(space.matrix(), rule):
            if len(self._splits) < self.n_clusters_ - 1:
                self._splits.append(made)
            moved = {move.row for move in made.moves}
            pairs.append((made.moves[0].row, next(row for row in made.rows if row not in moved)))
            heights.append(made.diameter)
        # Tied diameters may differ in their last digits, but a tree's heights must never fall.
        rising = np.maximum.accumulate(heights[::-1])
        self.linkage_matrix_ = linkage_matrix(np.array(pairs[::-1]), rising, len(space))
        self.labels_ = self._labels(self.n_clusters_)
        self.divisive_coefficient_ = _divisive_coefficient(self.linkage_matrix_)
        self._steps_before = np.cumsum([0, *(len(made.moves) + 1 for made in self._splits)])

    def move_details(self, step: int) -> MoveDetails:
        """One step, counted from 1, replayed from the record."""
        number, earlier = self._locate(step)
        rows, diameter, _, moves = self._splits[number]
        splinter_group = np.array([move.row for move in moves[: earlier + 1]])
        moved, tied = moves[earlier] if earlier < len(moves) else (None, rows[:0])
        old_party, labels = np.setdiff1d(rows, splinter_group), self._labels(number + 1)
        return MoveDetails(rows, diameter, splinter_group, old_party, moved, tied, labels)

    def distance_table(self, step: int) -> pd.DataFrame:
        """The arithmetic of one step: the mean distances of the rows that might move.

        At the start of a split, `mean_distance` is to the rest of the cluster. Later, `gain` is
        `to_old_party` minus `to_splinter_group`.
        """
        number, earlier = self._locate(step)
        rows, _, _, moves = self._splits[number]
        distances = self.space_.between(self.space_.points[rows], rows)
        parties = Parties(Cluster.of(np.arange(len(rows)), distances), distances)
        for move in moves[:earlier]:
            parties.move(np.searchsorted(rows, [move.row]))
        to_old, to_splinter = parties.mean_distances()
        gains = {"to_old_party": to_old, "to_splinter_group": to_splinter}
        gains["gain"] = np.where(is_tied(to_old, to_splinter), 0.0, to_old - to_splinter)
        columns = gains if earlier else {"mean_distance": to_old}
        return pd.DataFrame(columns, self.row_names_.index[rows])[parties.is_old]

    def _locate(self, step: int) -> tuple[int, int]:
        """The split that a step belongs to, and how many of its steps come earlier."""
        step = self.chosen_steps(step)[0]
        number = int(np.searchsorted(self._steps_before, step)) - 1
        return number, step - 1 - int(self._steps_before[number])

    def _count_steps(self) -> int:
        return int(self._steps_before[-1])

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        members = self.row_names_.members
        for step in steps:
            details, (number, earlier) = self.move_details(step), self._locate(step)
            ties = [members(details.tied)] if len(details.tied) else []
            if self._splits[number].is_tied and not earlier:
                ties.append("another cluster is as wide")
            yield {
                "step": step,
                "cluster": members(details.cluster),
                "diameter": details.diameter,
                "moved": "" if details.moved is None else self.row_names_[details.moved],
                "splinter_group": members(np.sort(details.splinter_group)),
                "old_party": members(details.old_party),
                "ties": "; ".join(ties),
            }


def _divisive_coefficient(tree: Floats) -> float:
    if not tree[:, 2].any():
        return 0.0
    rows_split_off = (tree[:, :2] <= len(tree)).sum(axis=1)
    return float(1 - np.average(tree[:, 2], weights=rows_split_off) / tree[-1, 2])
