"""Exercises on one round of EM."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.parameters import check_number
from clusterlib.core.wording import cluster_name, format_number
from clusterlib.exercises.answers import Numbers
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading, added, equals, term
from clusterlib.exercises.relocating import starting_rows
from clusterlib.model_based.gaussian_mixture import GaussianMixture


class EMExercise(Exercise):
    title = "One round of EM"
    final = "means"

    def __init__(self, data: pd.DataFrame, *, init: Any, init_variance: float = 1.0) -> None:
        super().__init__(data)
        check_number("init_variance", init_variance, above=0)
        start, self._from = starting_rows(data, init)
        self.model = GaussianMixture(
            len(start), covariance_type="diag", init=start, init_variance=init_variance, max_iter=1
        ).fit(data)
        self._round = self.model.round_details(1)
        self._shown = max(len(start) - 1, 1)  # the last responsibility is what the others leave
        asked = " and ".join(map(cluster_name, range(self._shown)))
        self.asks = {
            "responsibilities": f"each point's probability of {asked}, in the table's order",
            "weights": "the new weights",
            "means": "the new means",
            "variances": "the new variances, around the new means",
        }

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        # One point lies between the means, so that its responsibilities are far from 0 and 1.
        # All are small, or rounding those to four decimals would spoil the means.
        low, gap = dice.between(4, 16), dice.between(3, 6)
        between = dice.pick(((gap - 1) // 2, gap // 2 + 1))
        outside = [-dice.between(1, 4), gap + dice.between(1, 4)]
        data = lettered(dice.shuffled(low + step for step in (0, gap, between, *outside)), "x")
        return cls(data, init=[[low], [low + gap]], init_variance=dice.pick((5, 8, 10)))

    def _task(self) -> str:
        return (
            f"Do one E step and one M step for a mixture of {self.model.n_components} Gaussians. "
            f"They start with equal weights and the means {self._from}, in that order. Each has "
            f"the variance {term(self.model.init_variance)}."
        )

    def _steps(self, state: None, number: int) -> Iterator[Step]:
        model, shares = self.model, self._round.responsibilities
        clusters = [cluster_name(label) for label in range(model.n_components)]
        weighted = "Weight each point by its responsibility, and divide by the sum of those."
        rules = {
            "responsibilities": "Divide a point's weighted density by its total over the clusters.",
            "weights": "A weight is the mean of the cluster's responsibilities.",
            "means": weighted,
            "variances": f"Take squared distances from the new mean. {weighted}",
        }
        answers = [Numbers(shares[:, : self._shown], self.names)]
        answers += [
            Numbers(v, clusters) for v in (model.weights_, model.means_, model.covariances_)
        ]
        yield Step(list(map(Question, rules, answers, rules.values())))

    def _working(self) -> Iterator[Block]:
        points, shares = self.model.points_, self._round.responsibilities
        yield Heading("E step")
        yield (
            "The weights and variances are equal, so they cancel. At a distance d from its mean, "
            f"each density is in proportion to exp(−d²/{term(2 * self.model.init_variance)})."
        )
        squares = np.square(points[:, None] - self._round.before.means).sum(axis=2)
        yield list(map(self._expectation, self.names, squares, shares))
        for label, share in enumerate(shares.T):
            yield Heading(f"M step for {cluster_name(label)}")
            yield list(self._maximisation(label, share))

    def _expectation(self, name: str, squares: Any, shares: Any) -> str:
        terms = [f"exp({format_number(-s / (2 * self.model.init_variance))})" for s in squares]
        fractions = (f"{top}/({' + '.join(terms)})" for top in terms[: self._shown])
        return f"{name}: {'; '.join(map(equals, fractions, shares.round(4)))}"

    def _maximisation(self, label: int, shares: Any) -> Iterator[str]:
        model, size, shown = self.model, shares.sum(), shares.round(4)
        yield f"size = {equals(added(shown), size)}"
        yield f"weight = {equals(f'{term(size)}/{len(shares)}', model.weights_[label])}"
        for at, values in enumerate(model.points_.T):
            column, mean = self.data.columns[at], model.means_[label, at]
            for name, factors, power, result in (
                ("mean", values, "", mean),
                ("variance", np.abs(values - mean), "²", model.covariances_[label, at]),
            ):
                terms = (f"{term(r)}·{term(x)}{power}" for r, x in zip(shown, factors, strict=True))
                formula = f"({' + '.join(terms)})/{term(size)}"
                yield f"{name} of {column} = {equals(formula, result)}"
