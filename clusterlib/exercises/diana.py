"""Exercises on DIANA."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from clusterlib.core.ties import is_tied, ties_for_smallest
from clusterlib.exercises.answers import Choice, Numbers
from clusterlib.exercises.dice import Dice, dissimilarities, lettered_matrix
from clusterlib.exercises.exercise import Exercise, Rows
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading, averaged, equals, term
from clusterlib.hierarchical.diana import DIANA, split
from clusterlib.hierarchical.parties import Cluster, Parties

_MOVERS = {"first": "the first in the table", "best": "the one that gains most"}


class Splitting(NamedTuple):
    """The state between two steps."""

    rule: str
    clusters: tuple[Rows, ...]
    cluster: Rows = ()  # the one being split, if any
    splinter: Rows = ()


class DIANAExercise(Exercise):
    title = "DIANA"
    final = "clusters"
    asks = {
        "mean distances": "from each point to all the others",
        "splinter group i": "the splinter group after each step; in step 1 it is one point",
        "clusters": "the final clusters",
    }

    def __init__(
        self,
        data: pd.DataFrame,
        *,
        n_clusters: int = 2,
        move: str | None = None,
        metric: str | None = None,
    ) -> None:
        super().__init__(data)
        self._rules = list(_MOVERS) if move is None else [move]
        self.model = DIANA(n_clusters, move=self._rules[0], metric=metric).fit(data)

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        matrix = dissimilarities(dice.points(6, 14, 14))
        whole = Cluster.of(np.arange(6), matrix)
        first, best = (list(split(whole, matrix, rule)) for rule in _MOVERS)
        # The course's rule and the usual one agree on every step.
        moved = [move.row for move in best if not len(move.tied)]
        if len(best) not in (3, 4) or [move.row for move in first] != moved:
            return None
        parties = Parties(whole, matrix)
        for row in moved:
            parties.move(np.array([row]))
            if is_tied(*parties.mean_distances())[parties.is_old].any():
                return None  # a point is as close to one group as to the other
        return cls(lettered_matrix(matrix), move="first", metric="precomputed")

    def _task(self) -> str:
        mover = " or ".join(_MOVERS[rule] for rule in self._rules)
        return (
            f"Run DIANA up to k = {self.model.n_clusters}, moving one point in each step. If "
            f"several points could move, take {mover}."
        )

    def _steps(self, state: Splitting | None, number: int) -> Iterator[Step]:
        if state is None:
            yield from self._first_steps()
        elif len(state.clusters) == self.model.n_clusters:
            rule = "A split ends when no point is closer, on average, to the splinter group."
            yield Step([Question("clusters", self._groups(state.clusters), rule)])
        else:
            yield from self._follow(state, number) if state.cluster else self._found(state, number)

    def _first_steps(self) -> Iterator[Step]:
        everyone = tuple(range(len(self.names)))
        means = Numbers(self._parties(everyone, ()).mean_distances()[0], self.names)
        asked = Question("mean distances", means, "Divide by the number of other points.")
        for rule in self._rules:
            for questions, state in self._steps(Splitting(rule, (everyone,)), 1):
                yield Step([asked, *questions], state)

    def _parties(self, cluster: Rows, splinter: Rows) -> Parties:
        parties = Parties(Cluster.of(np.array(cluster), self._matrix), self._matrix)
        for row in splinter:
            parties.move(np.array([cluster.index(row)]))
        return parties

    def _found(self, state: Splitting, number: int) -> Iterator[Step]:
        rule = "In the widest cluster, the point of largest mean distance starts the group."
        widths = [Cluster.of(np.array(rows), self._matrix).diameter for rows in state.clusters]
        for at in np.flatnonzero(ties_for_smallest(-np.array(widths))):
            cluster = state.clusters[at]
            for place in self._parties(cluster, ()).most_distant():
                after = state._replace(cluster=cluster, splinter=(cluster[place],))
                yield Step([self._asked(after, number, rule)], after)

    def _follow(self, state: Splitting, number: int) -> Iterator[Step]:
        rule = (
            "Of the points that are closer, on average, to the splinter group than to the rest of "
            f"the old party, {_MOVERS[state.rule]} moves."
        )
        places = self._parties(state.cluster, state.splinter).defectors(state.rule)
        for place in places:
            after = state._replace(splinter=tuple(sorted((*state.splinter, state.cluster[place]))))
            yield Step([self._asked(after, number, rule)], after)
        if not len(places):
            party = tuple(row for row in state.cluster if row not in state.splinter)
            clusters = sorted({*state.clusters, party, state.splinter} - {state.cluster})
            yield Step([self._asked(state, number, rule)], Splitting(state.rule, tuple(clusters)))

    def _asked(self, state: Splitting, number: int, rule: str) -> Question:
        group = Choice(self._called(state.splinter), self.names)
        return Question(f"splinter group {number}", group, rule)

    def _working(self) -> Iterator[Block]:
        yield from self._distances_unless_given()
        for step in self._step_table().index:
            cluster, diameter, group, _, moved, *_ = self.model.move_details(step)
            splinter = [row for row in group if row != moved]
            party, table = np.setdiff1d(cluster, splinter), self.model.distance_table(step)
            sides = [[party[party != row], splinter] for row in party]
            for at, heading in enumerate(table.columns[:2]):
                table[heading] = [
                    equals(averaged(self._matrix[row, others[at]]) or "0", mean)
                    for row, others, mean in zip(party, sides, table[heading], strict=True)
                ]
            begins = f": split {self._listed(cluster)}, of diameter {term(diameter)}"
            yield from (Heading(f"Step {step}{begins * (not splinter)}"), table)
            if moved is None:
                yield "No gain is above 0, so the split is complete."
            else:
                yield f"{self.names[moved]} {'joins' if splinter else 'starts'} the splinter group."
