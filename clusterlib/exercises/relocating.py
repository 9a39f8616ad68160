"""What k-means and k-modes share: assign the rows, renew the centres, and repeat."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.ties import ties_for_smallest
from clusterlib.core.wording import RowNames, format_cell, format_point
from clusterlib.exercises.answers import Numbers
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.marking import Question, Step
from clusterlib.partitioning.centres import fill_empty_clusters

Centres = tuple[tuple[Any, ...], ...]


class Relocating(Exercise):
    """The state between two rounds is the centres."""

    final = "clusters"
    estimator: Any
    centre: str
    cost: str

    def __init__(self, data: pd.DataFrame, *, init: Any, n_clusters: int | None = None) -> None:
        super().__init__(data)
        self._init, self._from = starting_rows(data, init)
        n_clusters = len(self._init) if n_clusters is None else n_clusters
        self.model = self.estimator(n_clusters, init=self._init).fit(data)
        self.asks = {
            "clusters i": "the clusters of each round",
            f"{self.centre}s i": f"the new {self.centre}s of each round",
            "clusters": "the final clusters",
            self.cost: f"their {self.cost}",
        }

    @abstractmethod
    def _start(self) -> Centres:
        """The centres of the first round."""

    @abstractmethod
    def _distances(self, centres: Centres) -> Floats:
        """[row, cluster]: the distances to the centres."""

    @abstractmethod
    def _renewed(self, labels: Integers, number: int) -> Iterator[tuple[Centres, Question]]:
        """Every valid set of centres for these clusters."""

    def _steps(self, state: Centres | None, number: int) -> Iterator[Step]:
        before = state or self._start()
        distances, is_own = self._distances(before), True
        rule = f"Each row joins the nearest of the {self.centre}s that the round starts with."
        for labels in map(np.array, product(*map(np.flatnonzero, ties_for_smallest(distances)))):
            fill_empty_clusters(labels, distances.min(axis=1), len(before))
            assigned = Question(f"clusters {number}", self._clusters(labels), rule)
            for centres, renewed in self._renewed(labels, number):
                if centres != before:
                    # Only the library's own branch needs its order. Sorted, more branches meet.
                    yield Step([assigned, renewed], centres if is_own else tuple(sorted(centres)))
                else:
                    cost = distances[np.arange(len(labels)), labels].sum()
                    yield Step([assigned, renewed, *self._ending(labels, cost)])
                is_own = False

    def _ending(self, labels: Integers, cost: float) -> Iterator[Question]:
        repeat = f"Repeat the rounds until no {self.centre} changes."
        yield Question("clusters", self._clusters(labels), repeat)
        what = "squared distance to" if self.cost == "SSE" else "mismatches with"
        yield Question(self.cost, Numbers(cost), f"Add up each row's {what} its own {self.centre}.")


def starting_rows(data: pd.DataFrame, init: Any) -> tuple[Any, str]:
    """The centres that `init` gives by name or by value, and how a statement refers to them."""
    if not pd.api.types.is_list_like(init) or not len(init):
        raise ValueError(f"init must list the starting rows, by name or by value, not {init!r}.")
    if not isinstance(init, pd.DataFrame) and all(map(pd.api.types.is_scalar, init)):
        are_values = data.shape[1] == 1 and all(map(pd.api.types.is_number, init))
        if not are_values or all(name in data.index for name in init):
            rows = data.iloc[RowNames(data.index).positions("init", init)]
            return rows, ", ".join(map(str, init))
        init = [[value] for value in init]
    rows = init.to_numpy() if isinstance(init, pd.DataFrame) else init
    return init, ", ".join(format_point(row) if len(row) > 1 else format_cell(*row) for row in rows)
