"""Exercises on DBSCAN."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Integers
from clusterlib.density.dbscan import DBSCAN
from clusterlib.exercises.answers import Numbers
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading, term

_AROUND = [(x, y) for x, y in product((-1, 0, 1), repeat=2) if x or y]
_KINDS = {
    "core": "A core point has at least MinPts points in its neighbourhood, itself included.",
    "border": "A border point is not core, but lies in the neighbourhood of a core point.",
    "noise": "Noise is in the neighbourhood of no core point.",
}
_JOINING = "Neighbouring core points share a cluster, and a border point joins one that reaches it."


class DBSCANExercise(Exercise):
    title = "DBSCAN"
    final = "clusters"
    most_rows = 30
    asks = {
        "neighbours": "how many points each ε-neighbourhood holds, in the table's order",
        "core": "the core points",
        "border": "the border points",
        "noise": "the noise",
        "clusters": "the clusters, without the noise",
    }

    def __init__(
        self, data: pd.DataFrame, *, eps: float, min_samples: int, metric: str | None = None
    ) -> None:
        super().__init__(data)
        self.model = DBSCAN(eps, min_samples=min_samples, metric=metric).fit(data)
        self._around = [self.model.neighbourhood(step) for step in range(1, len(data) + 1)]

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        # Two crowds, each around a core point, and strays that may or may not be reached.
        hubs = np.array([(2, dice.between(2, 5)), (dice.between(6, 7), dice.between(2, 5))])
        crowds = [hub + [(0, 0), *dice.sample(_AROUND, dice.between(3, 4))] for hub in hubs]
        points = np.unique(np.vstack([*crowds, dice.points(3, 9, 7)]), axis=0)
        points = np.array(dice.shuffled(points))[:, :: dice.pick((1, -1))]
        made = cls(lettered(points, "xy"), eps=1.5, min_samples=4)
        is_varied = len(set(made.model.kinds_)) == 3 and made.model.labels_.max() == 1
        return made if is_varied else None

    def _task(self) -> str:
        return (
            f"Run DBSCAN with ε = {term(self.model.eps)} and MinPts = {self.model.min_samples}. A "
            f"neighbourhood includes its own point and its edge."
        )

    def _steps(self, state: None, number: int) -> Iterator[Step]:
        sizes = np.array([len(rows) for rows in self._around])
        slip = Numbers(sizes - 1, self.names), "A point counts in its own neighbourhood."
        rule = "Count the points at a distance of at most ε."
        questions = [Question("neighbours", Numbers(sizes, self.names), rule, lambda: [slip])]
        for kind, rule in _KINDS.items():
            rows = np.flatnonzero(self.model.kinds_ == kind)
            questions.append(Question(kind, self._points(rows), rule))
        for labels in labellings(self.model.labels_, self.model.core_sample_indices_, self._around):
            yield Step([*questions, Question("clusters", self._clusters(labels), _JOINING)])

    def _working(self) -> Iterator[Block]:
        yield Heading(f"The points within {term(self.model.eps)} of each point")
        yield self.model.neighbourhood_table()
        yield f"{_KINDS['core']} {_JOINING}"


def labellings(labels: Integers, cores: Any, around: Sequence[Any]) -> Iterator[tuple[int, ...]]:
    """Every way to give each border point to a cluster that reaches it, the earliest first."""
    reaching = (sorted(set(labels[np.intersect1d(rows, cores)].tolist())) for rows in around)
    return product(*(clusters or [NOISE] for clusters in reaching))
