"""Exercises on PAM."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats
from clusterlib.core.ties import is_less, ties_for_smallest
from clusterlib.exercises.answers import Choice, Numbers
from clusterlib.exercises.dice import Dice, dissimilarities, lettered_matrix
from clusterlib.exercises.exercise import Exercise, Rows
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading, added, equals
from clusterlib.partitioning.pam import PAM
from clusterlib.partitioning.swap_prices import Medoids
from clusterlib.partitioning.swaps import assign, best_swap, change, improve


class PAMExercise(Exercise):
    """The state between two rounds is the medoids."""

    title = "PAM"
    final = "clusters"
    asks = {
        "medoids i": "the medoids at the end of each round",
        "changes i": "the change in cost for each swap of a round: the first medoid for each "
        "other point in turn, then the next medoid",
        "medoids": "the final medoids",
        "clusters": "the final clusters",
        "cost": "their cost, the sum of the distances to the medoids",
    }

    def __init__(
        self,
        data: pd.DataFrame,
        *,
        init: Any = "build",
        n_clusters: int | None = None,
        metric: str | None = None,
    ) -> None:
        super().__init__(data)
        if n_clusters is None:
            n_clusters = len(init) if pd.api.types.is_list_like(init) else 2
        self.model = PAM(n_clusters, init=init, metric=metric).fit(data)
        if np.isnan(self.model.space_.points).any():
            raise ValueError(
                "A PAM problem needs every cell. Fill the gaps, or give the distances."
            )
        self._is_built = isinstance(init, str)

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        matrix = dissimilarities(dice.points(5, 14, 14))
        for start in dice.sample(combinations(range(5), 2), 4):
            rounds = improve(_medoids(matrix, start, 2), best_swap)
            if len(rounds) == 2 and not len(rounds[0].swap.tied):
                first, last = (assign(matrix[:, made.medoids]) for made in rounds)
                if 1 < last.sum() < 4 and 0 < (first == last).sum() < 5:
                    data = lettered_matrix(matrix)
                    return cls(data, init=list(data.index[list(start)]), metric="precomputed")
        return None

    def _task(self) -> str:
        start = ", ".join(self._called(self.model.round_details(1).medoids))
        return (
            f"Run PAM with k = {self.model.n_clusters}, starting from the medoids "
            f"{'that BUILD chooses' if self._is_built else start}. In each round, price every "
            f"swap, and make the cheapest if it lowers the cost."
        )

    def _steps(self, state: Rows | None, number: int) -> Iterator[Step]:
        if state is None and self._is_built:
            starts = self._builds(())
        else:
            starts = iter([state or tuple(self.model.round_details(1).medoids)])
        for rows in starts:
            yield from self._round(rows, number)

    def _builds(self, rows: Rows) -> Iterator[Rows]:
        if len(rows) == self.model.n_clusters:
            yield tuple(sorted(rows))
            return
        costs = _medoids(self._matrix, rows, self.model.n_clusters).costs_after_adding()
        for row in np.flatnonzero(ties_for_smallest(costs)).tolist():
            yield from self._builds((*rows, row))

    def _round(self, rows: Rows, number: int) -> Iterator[Step]:
        medoids = _medoids(self._matrix, rows, len(rows))
        others = [row for row in range(len(self.names)) if row not in rows]
        swaps = list(product(rows, others))
        costs = medoids.costs_after_swapping()[:, others].ravel()
        labels = ["→".join(self._called(swap)) for swap in swaps]
        rule = "Add up how much each point's distance to its nearest medoid would change."
        slips = [(Numbers(costs, labels), "These are the new costs. Subtract the present one.")]
        is_stated = number == 1 and not self._is_built
        prices = Numbers(change(medoids.cost, costs), labels, hides_labels=not is_stated)
        changes = Question(f"changes {number}", prices, rule, slips.copy)
        priced = [changes] if swaps else []
        if not is_less(costs.min(initial=np.inf), medoids.cost):
            for ending in self._endings(rows, medoids.cost):
                yield Step([*priced, self._chosen(rows, f"medoids {number}"), *ending])
            return
        for at in np.flatnonzero(ties_for_smallest(costs)):
            after = tuple(sorted(set(rows) ^ set(swaps[at])))
            yield Step([*priced, self._chosen(after, f"medoids {number}")], after)

    def _chosen(self, rows: Rows, name: str) -> Question:
        rule = "Make the swap of the most negative change, and stop when none is below 0."
        return Question(name, Choice(self._called(sorted(rows)), self.names), rule)

    def _endings(self, rows: Rows, cost: float) -> Iterator[list[Question]]:
        is_nearest = ties_for_smallest(self._matrix[:, rows])
        is_nearest[list(rows)] = np.eye(len(rows), dtype=bool)
        for labels in product(*map(np.flatnonzero, is_nearest)):
            yield [
                self._chosen(rows, "medoids"),
                Question("clusters", self._clusters(labels), "A point joins its nearest medoid."),
                Question("cost", Numbers(cost), "Add up the distances, without squaring them."),
            ]

    def _working(self) -> Iterator[Block]:
        yield from self._distances_unless_given()
        if self._is_built:
            yield from (Heading("BUILD: the cost with each as a medoid"), self.model.build_table())
        yield "Each sum has a term for every point. P→Q is the change in cost if Q replaces P."
        for number in range(1, self.model.n_iter_ + 1):
            rows, cost, swap = self.model.round_details(number)
            yield Heading(f"Round {number}: medoids {self._listed(rows)}")
            yield f"Cost = {equals(added(self._matrix[:, rows].min(axis=1)), cost)}."
            yield [self._priced(swap) for _, swap in self._swaps(number).iterrows()]
            if number < self.model.n_iter_:
                yield f"{self.names[swap.entering]} replaces {self.names[swap.leaving]}."
        yield "No change is below 0, so PAM stops. Each point joins its nearest medoid."

    def _swaps(self, number: int) -> pd.DataFrame:
        table = self.model.step_table(number)
        return table if "total_change" in table else table[:0]

    def _priced(self, swap: pd.Series) -> str:
        changes = swap.iloc[4 : 4 + len(self.names)]  # one column for each point
        return f"{swap.medoid_out}→{swap.point_in}: {equals(added(changes), swap.total_change)}"


def _medoids(matrix: Floats, rows: Rows, n_clusters: int) -> Medoids:
    medoids = Medoids(matrix, n_clusters, np.ones(len(matrix), dtype=bool))
    medoids.add(*rows)
    return medoids
