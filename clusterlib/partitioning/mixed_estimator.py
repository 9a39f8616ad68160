"""What the estimators for categories and mixed tables share."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import KW_ONLY
from itertools import islice, pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.estimator import Clusterer, StepRow, Steps, with_parameters
from clusterlib.core.memory import require_memory
from clusterlib.core.parameters import (
    check_choice,
    check_cluster_count,
    check_integer,
    random_generator,
)
from clusterlib.core.progress import progress
from clusterlib.core.table import Table
from clusterlib.core.ties import is_less
from clusterlib.core.wording import cluster_name, format_point, numbered, shortened
from clusterlib.partitioning.mixed_centres import CentreRule
from clusterlib.partitioning.mixed_rows import Coding, MixedRows
from clusterlib.partitioning.mixed_starts import dense_rows, spread_rows
from clusterlib.partitioning.relocation import Round, relocate
from clusterlib.partitioning.starts import STRATEGIES, count_starts, given_start, random_rows
from clusterlib.partitioning.summaries import Summaries

_TABLES_HELD = 10  # of counts and prices, while a round runs and the best run waits


class MixedClusterer(Clusterer):
    """A method that knows each cluster by its summary."""

    _coding: Coding

    @abstractmethod
    def _summaries(self) -> Summaries:
        """The fitted clusters."""

    @abstractmethod
    def _distances(self, rows: MixedRows) -> Floats:
        """[row, cluster]: the distances to the fitted clusters."""

    @property
    def cluster_centers_(self) -> pd.DataFrame:
        """Each cluster's means and modes, in the table's own words and units."""
        return self._summaries().centres(self._coding)

    @property
    def scale_(self) -> pd.Series:
        """What the differences in each numeric or ordered column are divided by."""
        return pd.Series(self._coding.scale, self._coding.numeric.names, name="scale", copy=True)

    def summary_table(self) -> pd.DataFrame:
        """Each cluster's size, its means, and the counts of its commonest categories."""
        self.chosen_steps(())
        return summary_table(self._summaries(), self._coding)

    def distance_table(self, X: TableLike) -> pd.DataFrame:
        """The distance from each row of `X` to each fitted cluster, under the fitted scaling."""
        table = self._new_rows(X)
        return distance_table(self._distances(self._coding.encode(table)), table.frame.index)

    def _code(self, table: Table) -> MixedRows:
        if table.resembles_distances:
            self._coordinates(table)  # refuses it, with advice
        categorical, scale = self._categorical_columns(table), getattr(self, "scale", None)
        self._coding, rows = Coding.fit(table, self.schema_, categorical, scale)
        return rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


@with_parameters
class RelocatingClusterer(MixedClusterer):
    """k-modes, k-prototypes or k-summary. The record is the best start: the rounds follow."""

    centre_name: ClassVar[str]

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "auto"
    n_init: int | str = "auto"
    max_iter: int = 300
    random_state: Any = 0

    @abstractmethod
    def _centre_rule(self, rows: MixedRows) -> CentreRule:
        """How this method makes a centre."""

    def _fit(self, table: Table) -> None:
        max_iter, rows = check_integer("max_iter", self.max_iter), self._code(table)
        n_clusters = check_cluster_count(self.n_clusters, np.vstack(rows, dtype=float).T)
        require_memory(
            8 * _TABLES_HELD * n_clusters * self._coding.edges[-1],
            f"Counting {self._coding.edges[-1]:,} categories in {n_clusters:,} clusters",
            "Drop columns such as names, in which nearly every row has a value of its own.",
        )
        self.rule_ = rule = self._centre_rule(rows)
        self.cost_ = np.inf
        for start in self._starts(n_clusters):
            n_iter, last = deque(enumerate(relocate(rule, rule.alone(start), max_iter), 1), 1)[0]
            if is_less(cost := last.cost(rule), self.cost_):
                self._start, self._last_summaries, self.labels_ = start, last.after, last.labels
                self.cost_, self.n_iter_, self.converged_ = cost, n_iter, last.is_still

    def _starts(self, n_clusters: int) -> Iterator[MixedRows]:
        rule, rng = self.rule_, random_generator(self.random_state)
        n_starts = count_starts(self.n_init, rule.rows.n_rows)
        if not isinstance(self.init, str):
            yield self._given_start(n_clusters)
            return
        init = check_choice("init", self.init, ["auto", "cao", *STRATEGIES])
        for number in progress(range(1 if init == "cao" else n_starts), "starts"):
            if init == "cao" or (init == "auto" and number == 0 and not len(rule.rows.numbers)):
                yield rule.rows.take(dense_rows(rule, n_clusters))
            elif init == "random":
                yield rule.rows.take(random_rows(rule.rows.numbers.T, n_clusters, rng))
            else:
                yield rule.rows.take(spread_rows(rule, n_clusters, rng))

    def _given_start(self, n_clusters: int) -> MixedRows:
        given = given_start(self.init, self.schema_, n_clusters)
        start = self._coding.encode(given)
        if (is_unseen := start.slots == self._coding.edges[:-1, None]).any():
            faulty = self._coding.in_table_order(np.zeros(start.numbers.shape, bool), is_unseen)
            given.refuse_cell(faulty, "a category that X lacks", "Correct this row of init.")
        return start

    def predict(self, X: TableLike) -> Integers:
        """The nearest cluster for each row of `X`. A category never seen matches nothing."""
        table = self._new_rows(X)
        return self.rule_.centres(self._summaries()).nearest(self._coding.encode(table))[0]

    def rounds(self, steps: Steps = None) -> Iterator[tuple[int, Round]]:
        """The chosen rounds with their numbers, replayed from the start that was kept."""
        chosen = self.chosen_steps(steps)
        replay = relocate(self.rule_, self.rule_.alone(self._start), self.n_iter_)
        numbered_rounds = enumerate(islice(replay, max(chosen, default=0)), start=1)
        return (pair for pair in numbered_rounds if pair[0] in chosen)

    def round_details(self, iteration: int) -> Round:
        """One round, counted from 1."""
        return next(self.rounds(iteration))[1]

    def assignment_table(self, iteration: int) -> pd.DataFrame:
        """The arithmetic of one round: each row's distance to each centre, and its cluster."""
        details = self.round_details(iteration)
        distances = self.rule_.centres(details.before).distances(self.rule_.rows)
        names = np.array([cluster_name(label) for label in range(len(distances))])
        return distance_table(distances.T, self.row_names_.index).assign(
            joins=names[details.labels]
        )

    def _summaries(self) -> Summaries:
        return self._last_summaries

    def _distances(self, rows: MixedRows) -> Floats:
        return self.rule_.centres(self._summaries()).distances(rows).T

    def _count_steps(self) -> int:
        return self.n_iter_

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        members, rows = self.row_names_.members, []
        for iteration, details in self.rounds(steps):
            clusters = [np.flatnonzero(details.labels == j) for j in range(self._start.n_rows)]
            row = {
                "iteration": iteration,
                **numbered(self.centre_name, self._in_brackets(details.before)),
                **numbered("cluster", map(members, clusters)),
                **numbered(f"new_{self.centre_name}", self._in_brackets(details.after)),
                "cost": details.cost(self.rule_),
                "ties": members(details.tied),
            }
            if not self.rule_.keeps_counts:
                row["mode_ties"] = self._tied_modes(details.after)
            rows.append((row, members(list(details.donated))))
        was_empty = any(donated for _, donated in rows)
        return (row | {"moved_to_empty": donated} if was_empty else row for row, donated in rows)

    def _in_brackets(self, summaries: Summaries) -> list[str]:
        if self.rule_.keeps_counts:
            table, counted = summaries.table(self._coding), self._coding.categorical.names
            table[counted] = "{" + table[counted] + "}"
        else:
            table = summaries.centres(self._coding)
        return [format_point(row) for row in table.astype(object).to_numpy()]

    def _tied_modes(self, summaries: Summaries) -> str:
        tied = []
        for name, (a, b) in zip(
            self._coding.categorical.names, pairwise(self._coding.edges), strict=True
        ):
            counts = summaries.counts[:, a:b]
            is_top = (counts == counts.max(axis=1, keepdims=True)) & (counts > 0)
            clusters = np.flatnonzero(is_top.sum(axis=1) > 1).tolist()
            tied += [f"{name} in {cluster_name(label)}" for label in clusters]
        return shortened(tied, ", ", "modes")


def summary_table(summaries: Summaries, coding: Coding) -> pd.DataFrame:
    """Summaries in words, indexed by the cluster's name and size."""
    names = [cluster_name(label) for label in range(len(summaries.sizes))]
    index = pd.MultiIndex.from_arrays([names, summaries.sizes], names=["cluster", "rows"])
    return summaries.table(coding).set_axis(index)


def distance_table(distances: Floats, index: Any) -> pd.DataFrame:
    """Distances from rows to clusters, labelled."""
    return pd.DataFrame(distances, index).rename(columns=lambda j: f"to {cluster_name(j)}")
