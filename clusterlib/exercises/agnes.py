"""Exercises on AGNES."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.ties import ties_for_smallest
from clusterlib.core.wording import format_point
from clusterlib.exercises.answers import Choice, Numbers
from clusterlib.exercises.dice import Dice, dissimilarities, lettered_matrix
from clusterlib.exercises.exercise import Exercise, Rows, members_of
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading, averaged, equals, term
from clusterlib.hierarchical.agnes import AGNES, cluster_distances
from clusterlib.hierarchical.merges import labels_after

_MEANINGS = {
    "single": "the smallest distance between their points",
    "complete": "the largest distance between their points",
    "average": "the mean distance over all pairs of a point from each",
    "centroid": "the distance between their means",
    "ward": "the root of twice the rise in the SSE",
}


class AGNESExercise(Exercise):
    """The state between two merges is the clusters."""

    title = "AGNES"
    final = "clusters"
    forms = ("single", "complete", "average")
    asks = {
        "clusters i": "the clusters after each merge",
        "merge i": "the points of the cluster that each merge makes",
        "distance i": "the distance at which each merge is made",
        "clusters": "the final clusters",
    }

    def __init__(
        self, data: pd.DataFrame, *, linkage: str, n_clusters: int = 2, metric: str | None = None
    ) -> None:
        super().__init__(data)
        self.model = AGNES(n_clusters, linkage=linkage, metric=metric).fit(data)
        self._between: dict[tuple[Rows, Rows], float] = {}

    @classmethod
    def _draw(cls, dice: Dice, form: str) -> Self | None:
        made = cls(
            lettered_matrix(dissimilarities(dice.points(6, 14, 14))),
            linkage=form,
            metric="precomputed",
        )
        heights = made.model.linkage_matrix_[:-1, 2]
        is_tidy = not (np.round(4 * heights, 6) % 1).any()
        is_even = np.bincount(made.model.labels_).min() > 1
        return made if is_tidy and is_even else None

    def _task(self) -> str:
        return f"Run AGNES with {self.model.linkage} linkage down to k = {self.model.n_clusters_}."

    def _measure(self, clusters: tuple[Rows, ...]) -> None:
        """Remember the distances between these clusters: the branches of a tie share most."""
        labels = np.empty(len(self.names), int)
        for label, rows in enumerate(clusters):
            labels[list(rows)] = label
        distances = cluster_distances(self.model.space_, labels, self.model.linkage)
        upper = distances[np.triu_indices(len(clusters), 1)]
        self._between.update(zip(combinations(clusters, 2), upper, strict=True))

    def _steps(self, state: tuple[Rows, ...] | None, number: int) -> Iterator[Step]:
        clusters = state or tuple((row,) for row in range(len(self.names)))
        rule = f"Merge the closest two clusters, measured by {_MEANINGS[self.model.linkage]}."
        if len(clusters) == self.model.n_clusters_:
            yield Step([Question("clusters", self._groups(clusters), rule)])
            return
        pairs = list(combinations(clusters, 2))
        if any(pair not in self._between for pair in pairs):
            self._measure(clusters)
        distances = np.array([self._between[pair] for pair in pairs])
        closest = [pairs[at] for at in np.flatnonzero(ties_for_smallest(distances))]
        for pair in self._own_first(closest, number):
            merged = tuple(sorted(pair[0] + pair[1]))
            after = tuple(sorted({*clusters, merged} - set(pair)))
            questions = [
                Question(f"merge {number}", Choice(self._called(merged), self.names), rule),
                Question(f"distance {number}", Numbers(self._between[pair]), rule),
                Question(f"clusters {number}", self._groups(after, may_omit_singles=True), rule),
            ]
            yield Step(questions, after)

    def _own_first(self, pairs: list[tuple[Rows, Rows]], number: int) -> list[tuple[Rows, Rows]]:
        own = members_of(labels_after(self.model.linkage_matrix_[:number], len(self.names)))
        return sorted(pairs, key=lambda pair: tuple(sorted(pair[0] + pair[1])) not in own)

    def _working(self) -> Iterator[Block]:
        for step in self.model.chosen_steps():
            first, second, distance, *_ = self.model.merge_details(step)
            yield from (Heading(f"Step {step}"), self.model.distance_table(step))
            yield (
                f"Merge {self._listed(first)} and {self._listed(second)}, at distance "
                f"{equals(self._formula(first, second), distance)}."
            )

    def _formula(self, first: Any, second: Any) -> str:
        across, linkage = self._matrix[np.ix_(first, second)].ravel(), self.model.linkage
        if linkage == "average" or len(across) == 1:
            return averaged(across)
        if extreme := {"single": "min", "complete": "max"}.get(linkage):
            return f"{extreme}({', '.join(map(term, across))})"
        means = (self.model.space_.points[rows].mean(axis=0) for rows in (first, second))
        m, n = len(first), len(second)
        weight = f"√(2·{m}·{n}/{m + n}) · " * (linkage == "ward")
        return f"{weight}d({', '.join(map(format_point, means))})"
