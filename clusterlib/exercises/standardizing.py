"""Exercises on standardisation."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.table import as_table
from clusterlib.exercises.answers import Layouts, Numbers
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.marking import Question, Slips, Step
from clusterlib.exercises.page import Block, Heading, averaged, equals, term
from clusterlib.similarity.standardizer import Standardizer

# For each method: its name, what it subtracts, and what it divides by.
_SCALINGS = {
    "min_max": ("min-max scaling", "minimum", "range"),
    "z_score_mean_deviation": ("the course's z-score", "mean", "mean absolute deviation"),
    "mean_index": ("the index method", None, "mean"),
    "z_score": ("the usual z-score (divisor n)", "mean", "standard deviation"),
}
_DIVISORS = {
    "range": "The range is the maximum minus the minimum.",
    "mean absolute deviation": "Average the distances from the mean, without squaring them.",
    "mean": "Add up the column, and divide by the number of rows.",
    "standard deviation": "Average the squared distances from the mean, and take the root.",
}


class Standardizing(Exercise):
    title = "Standardisation"
    final = "standardised rows"
    forms = ("min_max", "z_score_mean_deviation", "mean_index")
    is_upright = True

    def __init__(self, data: pd.DataFrame, *, method: str = "z_score_mean_deviation") -> None:
        super().__init__(data)
        self.model = Standardizer(method).fit(data)
        self._values = self.model.schema_.numbers(as_table(data))
        self._method, self._centre, self._divisor = _SCALINGS[method]
        self.asks = dict.fromkeys(filter(None, _SCALINGS[method][1:]), "one for each column")
        self.asks[self.final] = "the new values, by row or by column"

    @classmethod
    def _draw(cls, dice: Dice, form: str) -> Self | None:
        columns = [dice.shuffled(tidy_column(dice, form)) for _ in range(2)]
        if any(len(set(column)) < 5 for column in columns):
            return None
        return cls(lettered(np.transpose(columns), ["age", "income"]), method=form)

    def _task(self) -> str:
        return f"Standardise each column by {self._method}."

    def _steps(self, state: None, number: int) -> Iterator[Step]:
        model, columns = self.model, [str(name) for name in self.data.columns]
        centres, divisors = Numbers(model.center_, columns), Numbers(model.scale_, columns)
        rule = f"Subtract the {self._centre}, then divide" if self._centre else "Divide"
        values = self._cells(model.transform(self.data))
        questions = [
            Question(str(self._centre), centres, "Take each column on its own."),
            Question(self._divisor, divisors, _DIVISORS[self._divisor]),
            Question(self.final, values, f"{rule} by the column's {self._divisor}.", self._slips),
        ]
        yield Step(questions[self._centre is None :])

    def _cells(self, table: Any) -> Layouts:
        columns = [str(name) for name in self.data.columns]
        return Layouts(Numbers(table, self.names), Numbers(np.transpose(table), columns))

    def _slips(self) -> Slips:
        for method in ("z_score", "z_score_mean_deviation", "min_max"):
            values = self._cells(Standardizer(method).fit_transform(self._values))
            yield values, f"You divided by the {_SCALINGS[method][2]}, not the {self._divisor}."

    def _working(self) -> Iterator[Block]:
        results = self.model.transform(self.data)
        for at, (name, values) in enumerate(zip(self.data, self._values.T, strict=True)):
            centre, divisor = self.model.center_[at], self.model.scale_[at]
            formulas = {
                "minimum": term(centre),
                "range": f"{term(values.max())} − {term(centre)}",
                "mean": averaged(values),
                "mean absolute deviation": averaged(np.abs(values - centre)),
                "standard deviation": f"√({averaged(np.square(values - centre))})",
            }
            lines = [f"{c} = {equals(formulas[c], centre)}" for c in [self._centre] if c]
            lines.append(f"{self._divisor} = {equals(formulas[self._divisor], divisor)}")
            if self._centre and not np.ptp(values):
                lines[-1] = "The column is constant, so every value becomes 0."
            for row, value, result in zip(self.names, values, results[name], strict=True):
                shifted = f"({term(value)} − {term(centre)})" if self._centre else term(value)
                lines.append(f"{row}: {equals(f'{shifted}/{term(divisor)}', result)}")
            yield from (Heading(name), lines)


def tidy_column(dice: Dice, method: str) -> list[int]:
    """Five values whose divisor under this method is round."""
    if method == "min_max":
        low, span = dice.between(18, 40), dice.pick((10, 20, 25, 50))
        return [low + step for step in (0, span, *dice.sample(range(1, span), 3))]
    is_index = method == "mean_index"
    mean = dice.pick((25, 50)) if is_index else dice.between(42, 55)
    half = dice.between(6, mean // 2) if is_index else dice.pick((10, 25))
    sign = dice.pick((1, -1))
    deviations = [*dice.parts(half, 2), *(-part for part in dice.parts(half, 3))]
    return [mean + sign * deviation for deviation in deviations]
