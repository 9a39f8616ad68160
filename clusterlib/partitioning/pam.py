"""PAM: choose k rows as medoids, and swap one for another row while that lowers the cost.

L. Kaufman and P. J. Rousseeuw, Finding Groups in Data, Wiley, 1990, chapter 2. The eager rule:
E. Schubert and P. J. Rousseeuw, "Fast and eager k-medoids clustering", Information Systems 101,
2021. A round takes time n² at most, and the fit takes memory n². The cost is the sum of the
distances, not of their squares. Nothing assumes the triangle inequality.
"""

from collections.abc import Hashable, Iterator
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Flags, Integers, TableLike
from clusterlib.core.estimator import StepRow, with_parameters
from clusterlib.core.parameters import check_choice, check_cluster_count
from clusterlib.core.table import Table
from clusterlib.core.wording import counted, numbered, shortened
from clusterlib.partitioning.swap_prices import Medoids
from clusterlib.partitioning.swaps import (
    SWAP_RULES,
    Round,
    assign,
    build,
    change,
    improve,
    swap_effects,
)
from clusterlib.similarity.estimator import MetricClusterer

MOST_ITEMISED = 20  # rows; the step table of a longer table shows each round's chosen swap alone


@with_parameters
class PAM(MetricClusterer):
    """Partitioning around medoids: k of the rows, with a small total distance from all the others.

    Of equally cheap swaps, the one with the earlier medoid and then the earlier newcomer is made.
    Clusters are numbered in the order of their medoids' rows, and a point equally near two medoids
    joins the earlier. Gaps make a row look central, so medoids are complete rows whenever the
    table has k distinct ones.

    A step is a round. For up to 20 rows, `step_table` lists every swap that the round priced, with
    each point's change in cost and its case: its medoid leaves, and it goes to (1) another medoid
    or (2) the newcomer; or its medoid stays, and it (3) stays or (4) goes to the newcomer. For
    more rows it lists the chosen swap, and `price_table` and `case_table` give the rest.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    metric : str, optional
        A metric of `pairwise_distances`, or "precomputed" for a distance matrix. Euclidean by
        default.
    init : "build" or k row names
        The first medoids. BUILD adds, one at a time, the row that lowers the cost most. The names
        of an array's rows are their positions.
    swap : "best" or "eager"
        "best" prices every swap and makes the cheapest. "eager" goes through the rows in turn, and
        makes a row's cheapest swap at once if that lowers the cost.
    p, asymmetric, categorical
        As in `pairwise_distances`.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0.
    medoid_indices_ : array of int
        The position of each cluster's medoid: ``X.iloc[model.medoid_indices_]`` are the medoids.
    inertia_ : float
        The cost: the sum of each row's distance to its medoid.
    n_iter_ : int
        The rounds, including the last, which makes no swap.

    Examples
    --------
    >>> import clusterlib as cl
    >>> distances = cl.datasets.load("pam_distances")
    >>> model = cl.PAM(2, metric="precomputed", init=["A", "B"]).fit(distances)
    >>> model.step_table(1)["total_change"].tolist()
    [-2.0, -2.0, -1.0, -2.0, -2.0, -2.0]
    >>> distances.index[model.medoid_indices_].tolist(), model.inertia_
    (['B', 'C'], 5.0)
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "build"
    swap: str = "best"

    def _fit(self, table: Table) -> None:
        self._rule = check_choice("swap", self.swap, SWAP_RULES)
        space = self._measure(table)
        n_clusters = check_cluster_count(self.n_clusters, space.points)
        self._is_eligible = self._eligible_rows(n_clusters)
        start = self._given_start(n_clusters)
        medoids = Medoids(space.matrix(), n_clusters, self._is_eligible)
        medoids.add(*start)
        self._build_costs = None if start else build(medoids, n_clusters)
        self._rounds = improve(medoids, SWAP_RULES[self._rule])

        final = self._rounds[-1].medoids
        self.medoid_indices_ = np.array(final)
        self.labels_ = assign(medoids.distances[final].T, final)
        self.inertia_, self.n_iter_ = medoids.cost, len(self._rounds)

    def _eligible_rows(self, n_clusters: int) -> Flags:
        points = self.space_.points
        if not self.space_.is_precomputed:
            is_complete = np.isnan(points).sum(axis=1) == 0
            if is_complete.all() or len(np.unique(points[is_complete], axis=0)) >= n_clusters:
                return is_complete
        return np.ones(len(points), dtype=bool)

    def _given_start(self, n_clusters: int) -> list[int]:
        if isinstance(self.init, str) and self.init == "build":
            return []
        names = self.init.index if isinstance(self.init, pd.DataFrame) else self.init
        if not pd.api.types.is_list_like(names) or not all(map(pd.api.types.is_hashable, names)):
            raise ValueError(f"init must be 'build' or a list of row names, not {names!r}.")
        rows = self.row_names_.positions("init", names).tolist()
        if not len(rows) == len(set(rows)) == n_clusters:
            raise ValueError(
                f"init names {counted(len(set(rows)), 'different row')} in "
                f"{counted(len(rows), 'name')}, but n_clusters={n_clusters}. "
                "Name one row for each cluster."
            )
        if gappy := [row for row in rows if not self._is_eligible[row]]:
            raise ValueError(
                f"init names row {self.row_names_[gappy[0]]}, whose missing cells would make it "
                "look central. Name a complete row instead."
            )
        return rows

    def predict(self, X: TableLike) -> Integers:
        """The cluster of the nearest medoid, for each row of `X`.

        Under "precomputed", `X` holds the distances from the new rows to all the fitted ones.
        """
        points = self._new_points(X, getattr(self, "medoid_indices_", None))
        return assign(self.space_.between(points, self.medoid_indices_))

    def round_details(self, number: int) -> Round:
        """The medoids, the cost and the chosen swap of a round, counted from 1."""
        return self._rounds[self.chosen_steps(number)[0] - 1]

    def build_table(self) -> pd.DataFrame:
        """The arithmetic of BUILD: the cost with each row as first medoid, as second, and so on.

        The lowest of each column was taken. A row that could not be taken has no cost.
        """
        self.chosen_steps()
        if self._build_costs is None:
            raise ValueError("This fit began from given medoids. Fit with init='build'.")
        costs = pd.DataFrame(numbered("as_medoid", self._build_costs), self.row_names_.index)
        return costs.replace(np.inf, np.nan)

    def price_table(self, number: int) -> pd.DataFrame:
        """The change in cost of every swap that is open in a round, for a table of any size.

        It has a row for each newcomer and a column for each medoid that might leave.
        """
        rows, cost, _ = self.round_details(number)
        medoids = Medoids(self.space_.matrix(), len(rows), self._is_eligible)
        medoids.add(*rows)
        costs, index = medoids.costs_after_swapping().T, self.row_names_.index
        prices = pd.DataFrame(change(cost, costs), index, index[rows])
        return prices[np.isfinite(costs[:, 0])].rename_axis(index="point_in", columns="medoid_out")

    def case_table(self, number: int, medoid_out: Hashable, point_in: Hashable) -> pd.DataFrame:
        """The arithmetic of one swap in a round: each point's case and its change in cost."""
        medoids, names = self.round_details(number).medoids, self.row_names_
        leaving = names.positions("medoid_out", [medoid_out])[0]
        entering = names.positions("point_in", [point_in])[0]
        if leaving not in medoids or entering in medoids:
            raise ValueError(
                f"medoid_out must be one of round {number}'s medoids, {names.members(medoids)}, "
                "and point_in must be another row."
            )
        found = swap_effects(self.space_, medoids, leaving, entering)
        columns = {
            "medoid": names.index[found.medoid_before],
            "distance": found.before,
            "case": found.cases,
            "new_medoid": names.index[found.medoid_after],
            "new_distance": found.after,
            "change": found.changes,
        }
        return pd.DataFrame(columns, names.index)

    def _count_steps(self) -> int:
        return self.n_iter_

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        names = self.row_names_
        for number in steps:
            medoids, cost, swap = self.round_details(number)
            start = {"round": number, "medoids": names.members(medoids), "cost": cost}
            ties = shortened(
                swap.tied, ", ", "swaps", lambda pair: "→".join(names[r] for r in pair)
            )
            if not (pairs := listed_swaps(self, number)):
                yield start
            for pair in pairs:
                is_made = pair == swap[:2] and number < self.n_iter_
                verdict = {"made": "yes" * is_made, "ties": ties * is_made}
                yield self._swap_row(start, medoids, *pair) | verdict

    def _swap_row(self, start: StepRow, medoids: list[int], leaving: int, entering: int) -> StepRow:
        names, found = self.row_names_, swap_effects(self.space_, medoids, leaving, entering)
        left = start | {"medoid_out": names[leaving], "point_in": names[entering]}
        right = {
            "total_change": float(change(found.before.sum(), found.after.sum())),
            **numbered(
                "case", [names.members(np.flatnonzero(found.cases == c)) for c in (1, 2, 3, 4)]
            ),
        }
        if len(names) > MOST_ITEMISED:
            return left | right
        headings = [names[row] for row in range(len(names))]
        if len(set(headings) - {*left, *right, "made", "ties"}) < len(headings):
            headings = [f"{name} (row {row})" for row, name in enumerate(headings, start=1)]
        return left | dict(zip(headings, found.changes, strict=True)) | right


def listed_swaps(model: PAM, number: int) -> list[tuple[int, int]]:
    """The (leaving, entering) positions of the swaps in a round's rows of the step table."""
    medoids, _, swap = model.round_details(number)
    if len(model.labels_) > MOST_ITEMISED:
        return [swap[:2]] if np.isfinite(swap.cost) else []
    others = [row for row in np.flatnonzero(model._is_eligible).tolist() if row not in medoids]
    if model._rule == "best":
        return [(leaving, entering) for leaving in medoids for entering in others]
    last_newcomer = model._rounds[number - 2].swap.entering if number > 1 else -1
    others.sort(key=lambda row: row <= last_newcomer)
    reached = others[: others.index(swap.entering) + 1] if number < model.n_iter_ else others
    return [(leaving, entering) for entering in reached for leaving in medoids]
