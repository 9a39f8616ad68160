"""Exercises on OPTICS."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

import numpy as np
import pandas as pd

from clusterlib.core.ties import ties_for_smallest
from clusterlib.density.optics import OPTICS, offered_reachability
from clusterlib.exercises.answers import Choice, Numbers, Order
from clusterlib.exercises.dice import Dice, lettered_matrix
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.marking import Question, Step, key_of
from clusterlib.exercises.page import Block, Heading, term
from clusterlib.exercises.reading import Unreadable, read_names

Taken = tuple[tuple[int, float], ...]  # the rows taken so far, each with its reachability

_CORE = "It is the distance to the MinPts-th nearest point, itself counted; inf if that is above ε."
_NEXT = "Take the seed of least reachability; with no seed, the first point not yet taken."
_REACH = "A core point offers the larger of its core distance and the distance. The least stands."


class OPTICSExercise(Exercise):
    title = "OPTICS"
    final = "order"
    asks = {
        "core distances": "in the table's order, with inf for undefined",
        "point i": "the point taken in each step",
        "order": "all the points, in the order taken",
        "reachabilities": "in that same order, with inf for undefined",
    }

    def __init__(
        self,
        data: pd.DataFrame,
        *,
        min_samples: int,
        max_eps: float = math.inf,
        metric: str | None = None,
    ) -> None:
        super().__init__(data)
        self.model = OPTICS(min_samples, max_eps=max_eps, metric=metric).fit(data)
        cores = self.model.core_distances_[:, None]
        self._offers = offered_reachability(self._matrix, cores, max_eps)

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        # A core point offers its two nearest the same reachability, which is a tie unless one of
        # them is already taken. So the points lie on a hidden line, whose end, A, is no core.
        gaps = np.array([dice.between(2, 9) for _ in range(6)])
        spans = gaps[:-1] + gaps[1:]
        if (gaps[:-2] >= spans[1:]).any() or spans[0] <= gaps.max():
            return None
        places = np.append(0, gaps.cumsum())[[0, 1, *dice.shuffled(range(2, 7))]]
        data = lettered_matrix(np.abs(places[:, None] - places))
        max_eps = dice.between(int(gaps.max()), int(spans[0]) - 1)
        made = cls(data, min_samples=3, max_eps=max_eps, metric="precomputed")
        order = made.model.ordering_
        offered = np.triu(made._offers[np.ix_(order, order)] < np.inf, 1)
        has_choice = offered.sum(axis=1).max() > 1  # two seeds wait at some step
        return made if has_choice and order[2] != 2 else None

    def _task(self) -> str:
        return (
            f"Run OPTICS with ε = {term(self.model.max_eps)} and MinPts = {self.model.min_samples}"
            ", which counts the point itself. Whenever there is no seed, take the first point not "
            f"yet taken."
        )

    def _in_steps(self, given: dict[str, str]) -> dict[str, str]:
        with suppress(Unreadable):  # reported when the order itself is checked
            order = read_names(given.get("order", ""), self.names)[: len(self.names)]
            return {key_of(f"point {at}"): name for at, name in enumerate(order, start=1)} | given
        return given

    def _steps(self, state: Taken | None, number: int) -> Iterator[Step]:
        taken = state or ()
        rows = [row for row, _ in taken]
        if len(rows) == len(self.names):
            order = self._called(rows)
            reach = Numbers([least for _, least in taken], order, hides_labels=True)
            whole = Question("order", Order(order, self.names), "")
            yield Step([whole, Question("reachabilities", reach, _REACH)])
            return
        cores = Question("core distances", Numbers(self.model.core_distances_, self.names), _CORE)
        waiting = [row for row in range(len(self.names)) if row not in rows]
        best = self._offers[rows].min(axis=0, initial=np.inf)[waiting]
        for at in np.flatnonzero(ties_for_smallest(best)) if best.min() < np.inf else [0]:
            asked = Question(
                f"point {number}", Choice([self.names[waiting[at]]], self.names), _NEXT
            )
            yield Step([asked] if rows else [cores, asked], (*taken, (waiting[at], best[at])))

    def _working(self) -> Iterator[Block]:
        model, lines = self.model, []
        yield Heading("Core distances: each point's smallest distances, its own 0 included")
        nearest = np.sort(self._matrix)[:, : model.min_samples]
        yield [
            f"{name}: {', '.join(map(term, distances))}, so {term(core)}"
            for name, distances, core in zip(
                self.names, nearest, model.core_distances_, strict=True
            )
        ]
        for step, row in enumerate(model.ordering_, start=1):
            offers = "; ".join(
                f"{name} max({term(model.core_distances_[row])}, {term(distance)}) = {term(reach)}"
                for name, distance, reach in model.offers(step).itertuples()
            )
            lines.append(f"Step {step}: {self.names[row]} offers {offers or 'nothing'}.")
        yield from (Heading("Reachabilities"), _REACH, lines)
