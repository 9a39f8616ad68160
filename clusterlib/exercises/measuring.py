"""Exercises on the distances between rows."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product
from operator import ge, gt, le, lt
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Flags
from clusterlib.core.parameters import check_choice
from clusterlib.exercises.answers import Layouts, Numbers
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.marking import Question, Slips, Step
from clusterlib.exercises.page import Block, added, equals, term
from clusterlib.exercises.standardizing import tidy_column
from clusterlib.similarity.distances import pairwise_distances
from clusterlib.similarity.space import Space

_METRICS = {
    "matching": "simple matching: the share of the attributes that differ",
    "jaccard": "Jaccard's distance, since the attributes are asymmetric",
    "gower": "Gower's distance, in which a number's difference is divided by its column's range",
    "euclidean": "the Euclidean distance",
    "manhattan": "the Manhattan distance",
    "minkowski": "the Minkowski distance",
}
_COUNTING = "An attribute counts unless a cell is missing, or it is asymmetric and 0 in both."
CATEGORIES = {
    "colour": ("red", "blue", "green"),
    "shape": ("round", "square", "oval"),
    "material": ("wood", "metal", "glass"),
    "finish": ("matt", "gloss", "rough"),
    "origin": ("north", "south", "east"),
}


class Measuring(Exercise):
    title = "Distances"
    final = "distances"
    forms = ("binary", "nominal", "mixed")
    most_rows, is_upright = 12, True

    def __init__(
        self, data: pd.DataFrame, *, metric: str = "gower", p: float = 2, asymmetric: Any = None
    ) -> None:
        super().__init__(data)
        self._metric = check_choice("metric", metric, _METRICS)
        self._space = Space.of_rows(data, metric, p, asymmetric)
        self._matrix = self._space.matrix()
        self._pairs = list(combinations(range(len(data)), 2))
        self._is_share = metric in ("matching", "jaccard", "gower")
        self.asks = {self.final: f"for the pairs {', '.join(self._labels(self._pairs))}"}
        if self._is_share:
            self.asks = {"compared": "for each pair, how many attributes count"} | self.asks

    @classmethod
    def _draw(cls, dice: Dice, form: str) -> Self | None:
        nominal = {name: [dice.pick(kinds) for _ in range(4)] for name, kinds in CATEGORIES.items()}
        binary = {f"test {n}": [dice.between(0, 1) for _ in range(4)] for n in range(1, 7)}
        if form == "mixed":
            numbers = dice.shuffled(tidy_column(dice, "min_max")[:4])
            columns = {"weight": numbers, "colour": nominal["colour"], "shape": nominal["shape"]}
            data = lettered(columns | {"cracked": binary["test 1"], "stained": binary["test 2"]})
            made = cls(data, asymmetric=["cracked", "stained"])
        elif form == "binary":
            made = cls(lettered(binary), metric=dice.pick(("matching", "jaccard", "jaccard")))
        else:
            made = cls(lettered(nominal), metric="matching")
        distances = [round(made._matrix[pair], 9) for pair in made._pairs]
        all_count = all(made._counts[pair].all() for pair in made._pairs)
        has_absences = made._metric == "matching" or not all_count
        return made if has_absences and min(distances) > 0 and len(set(distances)) > 2 else None

    def _task(self) -> str:
        task = f"Measure each pair of rows by {_METRICS[self._metric]}"
        task += f" with p = {self._space.metric.power:g}." if self._metric == "minkowski" else "."
        asymmetric = self.data.columns[self._space.metric.asymmetric]
        if self._metric == "gower" and len(asymmetric):
            task += f" Asymmetric attributes: {', '.join(map(str, asymmetric))}."
        return task

    @cached_property
    def _counts(self) -> Flags:
        """[row, row, column]: whether the attribute counts for the pair."""
        first, second = self._space.points[:, None], self._space.points
        is_absent = self._space.metric.asymmetric & (first == 0) & (second == 0)
        return ~np.isnan(first + second) & ~is_absent

    def _of_pairs(self, matrix: Any) -> Layouts:
        """Either triangle of a matrix, row by row, with or without its diagonal; or all of it."""
        cells = list(product(range(len(self.names)), repeat=2))
        parts = [[cell for cell in cells if holds(*cell)] for holds in (lt, gt, le, ge)]
        values = np.asarray(matrix)
        return Layouts(*(Numbers([values[c] for c in p], self._labels(p)) for p in [*parts, cells]))

    def _labels(self, pairs: list[Any]) -> list[str]:
        return ["–".join(self._called(pair)) for pair in pairs]

    def _steps(self, state: None, number: int) -> Iterator[Step]:
        rule, questions = "Take the difference in each attribute first.", []
        if self._is_share:
            rule = "Add up the differences, and divide by the number of attributes that count."
            questions = [Question("compared", self._of_pairs(self._counts.sum(axis=2)), _COUNTING)]
        distances = Question(self.final, self._of_pairs(self._matrix), rule, self._slips)
        yield Step([*questions, distances])

    def _slips(self) -> Slips:
        yield self._of_pairs(1 - self._matrix), "These are similarities, not distances."
        if self._space.metric.asymmetric.any():
            symmetric = self._of_pairs(pairwise_distances(self.data, metric="gower"))
            yield symmetric, "You counted asymmetric attributes that are 0 in both rows."

    def _working(self) -> Iterator[Block]:
        names, matrix = self.names, self._matrix
        if self._is_share:
            yield "Each attribute that counts adds a difference from 0 (alike) to 1 (unlike)."
        yield [
            f"d({names[a]}, {names[b]}) = {equals(self._formula(a, b), matrix[a, b])}"
            for a, b in self._pairs
        ]
        yield pd.DataFrame(matrix, names, names)

    def _formula(self, first: int, second: int) -> str:
        points, (_, power, ranges, _) = self._space.points, self._space.metric
        gaps = np.abs(points[first] - points[second]).tolist()
        if self._is_share:
            terms = [
                f"{term(gaps[at])}/{term(float(ranges[at]))}"
                if ranges[at] not in (0, 1)
                else term(min(gaps[at], 1))
                for at in np.flatnonzero(self._counts[first, second])
            ]
            return f"({' + '.join(terms)})/{len(terms)}" if terms else "0"
        if power == 2:
            return f"√({' + '.join(f'{term(gap)}²' for gap in gaps)})"
        if power == np.inf:
            return f"max({', '.join(map(term, gaps))})"
        powers = " + ".join(f"{term(gap)}^{power:g}" for gap in gaps)
        return added(gaps) if power == 1 else f"({powers})^(1/{power:g})"
