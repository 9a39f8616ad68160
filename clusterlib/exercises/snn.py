"""Exercises on shared nearest neighbours."""

from collections.abc import Iterator
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from clusterlib.exercises.answers import Answer
from clusterlib.exercises.dbscan import labellings
from clusterlib.exercises.dice import Dice, dissimilarities, lettered_matrix
from clusterlib.exercises.exercise import Exercise, Rows
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading
from clusterlib.graph.lists import listed_pairs
from clusterlib.graph.shared import count_shared
from clusterlib.graph.snn import SNN, grow_from_cores

_LISTING = "Take the nearest. No point is on its own list."
_RULES = {
    "links": "Each of the two must list the other, and their lists must share enough points.",
    "core": "Count the points linked to a point, and the point itself.",
    "clusters": "Linked core points share a cluster, and another point joins one it is linked to.",
}


class SNNExercise(Exercise):
    """The state is the lists of neighbours so far."""

    title = "Shared nearest neighbours"
    final = "clusters"
    asks = {
        "neighbours P": "each point's list",
        "links": "the linked pairs",
        "core": "the core points",
        "clusters": "the clusters, without the noise",
    }

    def __init__(
        self,
        data: pd.DataFrame,
        *,
        n_neighbors: int,
        min_shared: int,
        min_samples: int,
        metric: str | None = None,
    ) -> None:
        super().__init__(data)
        self.model = SNN(n_neighbors, min_shared=min_shared, min_samples=min_samples, metric=metric)
        if len(self.model.fit(data).graph_.neighbours) < len(data):
            raise ValueError("An SNN problem needs distinct points. Drop the repeated rows.")

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        clouds = dice.points(4, 8, 8), dice.points(4, 8, 8) + (dice.between(5, 8), 3)
        data = lettered_matrix(dissimilarities(dice.shuffled(np.vstack(clouds))))
        made = cls(data, n_neighbors=3, min_shared=1, min_samples=3, metric="precomputed")
        is_varied = made.model.labels_.max() == 1 and (made.model.kinds_ != "core").any()
        return made if is_varied else None

    def _task(self) -> str:
        model = self.model
        return (
            f"List each point's {model.n_neighbors_} nearest other points. Link two points if each "
            f"lists the other and their lists have at least {model.min_shared_} in common. "
            f"Run DBSCAN on the links with MinPts = {model.min_samples_}, which counts the point "
            f"itself."
        )

    def _steps(self, state: tuple[Rows, ...] | None, number: int) -> Iterator[Step]:
        lists, row = state or (), number - 1
        if row == len(self.names):
            yield from self._endings(np.array(lists))
            return
        graph = self.model.graph_
        tied = graph.tied_for_last(row).tolist()
        sure = [point for point in graph.neighbours[row].tolist() if point not in tied]
        for last in combinations(tied, self.model.n_neighbors_ - len(sure)):
            listed = (*sure, *last)
            asked = Question(f"neighbours {self.names[row]}", self._points(listed), _LISTING)
            yield Step([asked], (*lists, listed))

    def _endings(self, neighbours: np.ndarray) -> Iterator[Step]:
        count_shared(0, len(neighbours), neighbours, shared := np.empty_like(neighbours))
        is_link = shared >= self.model.min_shared_
        is_core = self.model.graph_.densities(is_link) >= self.model.min_samples_
        links = self._groups(sorted((a, b) for a, b in listed_pairs(neighbours, is_link) if a < b))
        around = [[row, *listed[is_link[row]]] for row, listed in enumerate(neighbours)]
        cores = np.flatnonzero(is_core)
        for labels in labellings(grow_from_cores(neighbours, is_link, is_core), cores, around):
            answers: list[Answer] = [links, self._points(cores), self._clusters(labels)]
            yield Step(list(map(Question, _RULES, answers, _RULES.values())))

    def _working(self) -> Iterator[Block]:
        graph, lines = self.model.graph_, []
        yield Heading("The lists, nearest first, and the similarity to each point on them")
        yield self.model.neighbour_table()
        for first, second in sorted(listed_pairs(graph.neighbours, graph.shared >= 0).tolist()):
            both = np.intersect1d(*graph.neighbours[[first, second]])
            verdict = "linked" if second in self.model.linked(first) else "not linked"
            pair = " and ".join(self._called([first, second]))
            lines += [
                f"{pair} share {self._listed(both) if len(both) else 'nothing'}: {verdict}."
            ] * (first < second)
        yield from (Heading("The pairs that list each other"), lines or "There are none.")
        yield " ".join([_RULES["core"], _RULES["clusters"]])
