"""Exercises on CLIQUE."""

from collections.abc import Iterator
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.exercises.answers import Groups, Names, Numbers
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading, equals, term
from clusterlib.grid.clique import CLIQUE

_UNITS = list(product(range(4), repeat=2))
_MOST_COLUMNS, _MOST_INTERVALS = 4, 20


class CLIQUEExercise(Exercise):
    title = "CLIQUE"
    final = "clusters"
    most_rows = 50
    asks = {
        "counts": "the number of points in each interval, in the order listed",
        "dense intervals": "the dense units of one dimension",
        "dense units": "the dense units of the full space, each as a group of intervals",
        "clusters": "the points of each cluster of the full space",
    }

    def __init__(
        self, data: pd.DataFrame, *, n_intervals: int, density_threshold: float, bounds: Any = None
    ) -> None:
        super().__init__(data)
        if data.shape[1] > _MOST_COLUMNS:
            raise ValueError(
                f"A CLIQUE problem has {_MOST_COLUMNS} columns at most. Use cl.CLIQUE."
            )
        self.model = CLIQUE(n_intervals, density_threshold=density_threshold, bounds=bounds)
        self._grid = self.model.fit(data).grid_
        if n_intervals > _MOST_INTERVALS:
            raise ValueError(f"n_intervals must be at most {_MOST_INTERVALS}. Use cl.CLIQUE.")
        self._columns = self._grid.varying
        self._intervals = {
            (column, at): f"{self._grid.name(column)}{at + 1}"
            for column, at in product(self._columns, range(n_intervals))
        }

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        # Two dense units share a face, a third does not, and five points lie in sparse units.
        dense = np.array(dice.sample(_UNITS, 3))
        steps = np.abs(dense - dense[[1, 2, 0]]).sum(axis=1)
        if (steps == 1).sum() != 1:
            return None
        sparse = dice.sample(2 * [unit for unit in _UNITS if list(unit) not in dense.tolist()], 5)
        counts = [*zip(dense, dice.shuffled((3, 3, 4)), strict=True)]
        counts += [(np.array(unit), sparse.count(unit)) for unit in sorted(set(sparse))]
        points = np.vstack([5 * unit + dice.points(count, 5, 5) for unit, count in counts])
        if all(np.bincount(column // 5, minlength=4).min() > 2 for column in points.T):
            return None  # nothing would be pruned
        data = lettered(dice.shuffled(points), "xy")
        return cls(data, n_intervals=4, density_threshold=0.15, bounds=(0, 20))

    def _task(self) -> str:
        intervals = (
            f"{name}: {self._grid.condition(column, at, at)}".replace(" ", "\N{NO-BREAK SPACE}")
            for (column, at), name in self._intervals.items()
        )
        return (
            f"Run CLIQUE with ξ = {self.model.n_intervals} and τ = "
            f"{term(self.model.density_threshold)}: a unit is dense if its share of the points is "
            f"above τ. The intervals are {'; '.join(intervals)}."
        )

    def _clusters_in(self, n_dimensions: int) -> list[Any]:
        return [c for c in self.model.clusters_ if len(c.dimensions) == n_dimensions]

    def _dense(self, n_dimensions: int) -> list[list[str]]:
        units = sorted(
            list(zip(cluster.subspace.dimensions, unit, strict=True))
            for cluster in self._clusters_in(n_dimensions)
            for unit in cluster.units
        )
        return [[self._intervals[interval] for interval in unit] for unit in units]

    def _steps(self, state: None, number: int) -> Iterator[Step]:
        cells, known = self._grid.cells(self.model.points_), tuple(self._intervals.values())
        counts = Numbers([np.sum(cells[column] == at) for column, at in self._intervals], known)
        dense = "A unit is dense if it holds more than τ times the number of all the points."
        joined = "Dense units are connected by a shared face, never by a corner."
        clusters = self._groups(c.members for c in self._clusters_in(len(self._columns)))
        questions = [
            Question("counts", counts, "An interval holds its left end but not its right."),
            Question("dense intervals", Names([name for (name,) in self._dense(1)], known), dense),
            Question("dense units", Groups(self._dense(len(self._columns)), known), dense),
            Question("clusters", clusters, joined),
        ]
        yield Step(questions)

    def _working(self) -> Iterator[Block]:
        share, count = self.model.density_threshold, len(self.names)
        limit = equals(f"{term(share)} × {count}", share * count)
        yield f"A dense unit holds more than {limit} points."
        for dimensions in dict.fromkeys([*((c,) for c in self._columns), tuple(self._columns)]):
            yield Heading(f"The occupied units of {self._grid.subspace_name(dimensions)}")
            yield self.model.unit_table(self.data.columns[list(dimensions)])
        yield Heading("Connected dense units of the full space")
        clusters = self._clusters_in(len(self._columns))
        yield [f"{self._listed(c.members)}: {c.description}" for c in clusters] or "There are none."
