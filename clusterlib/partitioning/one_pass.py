"""One-pass clustering: each row joins its nearest cluster, or founds one if that is too far away.

S. Jiang, X. Song, H. Wang, J.-J. Han and Q.-H. Li, "A clustering-based method for unsupervised
intrusion detections", Pattern Recognition Letters 27, 2006. The distance is k-summary's.
With k clusters found, the pass takes time n·k·d. Besides the summaries, it keeps a few numbers for
each row, and the first rows themselves to show the arithmetic on.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.estimator import StepRow, Steps, with_parameters
from clusterlib.core.parameters import check_number, random_generator, unless_auto
from clusterlib.core.table import Table, as_table
from clusterlib.core.ties import is_tied
from clusterlib.core.wording import RowNames, cluster_name
from clusterlib.partitioning.growing_summaries import CLUSTERS, GrowingSummaries
from clusterlib.partitioning.leader import NO_CLUSTER, Record, clusters_in_reach, read_rows
from clusterlib.partitioning.mixed_estimator import MixedClusterer, distance_table, summary_table
from clusterlib.partitioning.mixed_rows import MixedRows
from clusterlib.partitioning.sampled_threshold import pair_distances, sampled_threshold
from clusterlib.partitioning.summaries import Summaries

KEPT_ROWS = 2000


@with_parameters
class OnePass(MixedClusterer):
    """Cluster rows of numbers and categories in one reading, with no number of clusters given.

    The distance from a row to a cluster is that of `KSummary`. A column that the row or the whole
    cluster lacks is skipped, and the sum scaled up to all the columns. A row exactly at the
    threshold joins, and a row equally near two clusters joins the earlier one. No row is looked at
    again, so the result depends on the order of the rows.

    Parameters
    ----------
    threshold : float or "auto"
        The greatest distance at which a row still joins a cluster. "auto" is the mean of the
        distances within 10,000 random pairs of rows, plus `beta` times their standard deviation.
    beta : float
        For "auto"; usually between -2 and 0.25. Lower values give more clusters.
    scale : str, dict or None
        How the numeric columns are made comparable: "min_max", "z_score" or
        "z_score_mean_deviation", as in `Standardizer`; {column: divisor}, such as another fit's
        `scale_`; or None, to take the numbers as they are.
    categorical : list of column names, optional
        Numeric or ordered columns to treat as plain categories.
    random_state : int, Generator or None
        The seed of the random pairs.

    Attributes
    ----------
    labels_ : array of int
        The cluster of every row read so far, from 0 in the order of founding.
    n_clusters_ : int
    cluster_centers_ : DataFrame
        Each cluster's means and commonest categories, in the table's own words and units.
    threshold_ : float
        The threshold that was used.
    pair_distances_ : array
        The sample behind an "auto" threshold.
    scale_ : Series
        The divisor of each numeric or ordered column.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.OnePass(2, scale=None).fit([[0], [2], [9], [3]])
    >>> model.step_table()["action"].tolist()
    ['founds C1', 'joins C1', 'founds C2', 'joins C1']
    >>> model.partial_fit([[8], [20]]).labels_
    array([0, 0, 1, 0, 1, 2])
    """

    threshold: float | str = "auto"
    _: KW_ONLY
    beta: float = -0.25
    scale: Any = "min_max"
    categorical: Any = None
    random_state: Any = 0

    def _fit(self, table: Table) -> None:
        beta, rng = check_number("beta", self.beta), random_generator(self.random_state)
        rows = self._code(table)
        threshold = unless_auto(check_number, "threshold", self.threshold, at_least=0)
        if threshold is None:
            self.pair_distances_ = pair_distances(rows, self._coding.scale, rng)
            threshold = sampled_threshold(self.pair_distances_, beta)
        self.threshold_ = threshold
        self._records: list[Record] = []
        self._indexes: list[pd.Index] = []
        self._kept: list[pd.DataFrame] = []
        self._n_rows = 0
        self._note(table, *read_rows(rows, GrowingSummaries.empty(self._coding), self.threshold_))

    def partial_fit(self, X: TableLike, y: Any = None) -> Self:
        """Read further rows, and append their clusters to `labels_`.

        The first chunk settles the threshold and the scaling; a column that is constant there
        takes its scale from the first chunk in which it varies. New categories are welcome in any
        chunk. At the same threshold and scaling, the result equals one `fit` of all the rows.
        """
        if not hasattr(self, "threshold_"):
            return self.fit(X)
        self._check_threshold_holds()
        coding, rows = self._coding.including(table := self._new_rows(X))
        result = read_rows(rows, self._clusters.recoded(self._coding, coding), self.threshold_)
        self._coding, self.schema_ = coding, coding.schema
        self._note(table, *result)
        return self

    def _check_threshold_holds(self) -> None:
        was_sampled = hasattr(self, "pair_distances_")
        if was_sampled and not self.threshold_:
            raise ValueError(
                "threshold='auto' needs rows that differ, and the first chunk had none. Start "
                "again with a larger chunk, or give the threshold as a number."
            )
        if self.threshold not in (self.threshold_, "auto" if was_sampled else None):
            raise ValueError(
                f"threshold has changed to {self.threshold!r}, but the rows so far were read at "
                f"{self.threshold_:g}. Set it back, or start again with fit."
            )

    def _note(self, table: Table, clusters: GrowingSummaries, record: Record) -> None:
        counted = pd.RangeIndex(self._n_rows, self._n_rows + len(table))
        self._indexes.append(index := table.frame.index if table.is_labelled else counted)
        self._records.append(record)
        if room := range(min(len(table), KEPT_ROWS - self._n_rows)):
            first_rows = table.frame.set_axis(index).iloc[np.array(room)].copy()
            self._kept.append(first_rows.set_axis(self.schema_.names, axis="columns"))
        self._clusters, self.n_clusters_ = clusters, int(clusters.used[CLUSTERS])
        self._n_rows += len(table)
        for joined in ("labels_", "record_", "row_names_"):
            self.__dict__.pop(joined, None)

    # The chunks are joined only when asked for, so that many small ones take linear time.
    @cached_property
    def labels_(self) -> Integers:  # type: ignore[override]
        return np.concatenate([record.labels for record in self._records])

    @cached_property
    def record_(self) -> Record:
        """What became of each row."""
        return Record._make(map(np.concatenate, zip(*self._records, strict=True)))

    @cached_property
    def row_names_(self) -> RowNames:  # type: ignore[override]
        return RowNames(self._indexes[0].append(self._indexes[1:]))

    @property
    def first_rows_(self) -> pd.DataFrame:
        """The first 2,000 rows that were read. Later ones are not kept."""
        return pd.concat(self._kept)

    def predict(self, X: TableLike) -> Integers:
        """The cluster that each row of `X` would join now, or -1 if it would found a new one.

        Nothing is learnt. A fitted row met earlier summaries, so it may not get its own label.
        """
        table = self._new_rows(X)
        state = self._coding.encode(table), self._clusters, self.threshold_
        return np.concatenate(clusters_in_reach.in_blocks(len(table), *state, task="rows"))

    def assignment_table(self, steps: Steps = None) -> pd.DataFrame:
        """The arithmetic of the chosen steps: each row's distance to every cluster of its time."""
        chosen = np.array(self.chosen_steps(steps), dtype=np.int64) - 1
        rows = self._first_rows(chosen.max(initial=0) + 1)
        distances = np.full((len(chosen), self.labels_[: rows.n_rows].max() + 1), np.nan)
        for line, row in zip(distances, chosen, strict=True):
            found = self._replay(rows.take(np.arange(row))).distances(rows.take([row]))[0]
            line[: len(found)] = found
        table = distance_table(distances, self.row_names_.index[chosen]).dropna(axis=1, how="all")
        return table.assign(action=[self._action(row) for row in chosen])

    def summaries_after(self, step: int) -> pd.DataFrame:
        """The `summary_table` as it stood after a step, counted from 1."""
        clusters = self._replay(self._first_rows(self.chosen_steps(step)[0]))
        return summary_table(clusters.frozen(), self._coding)

    def _first_rows(self, count: int) -> MixedRows:
        if count > KEPT_ROWS:
            raise ValueError(
                f"Only the first {KEPT_ROWS:,} rows are kept, so step {count:,} cannot be worked "
                "out again. Choose earlier steps, or use step_table."
            )
        return self._coding.encode(as_table(self.first_rows_.iloc[:count]))

    def _replay(self, rows: MixedRows) -> GrowingSummaries:
        return read_rows(rows, GrowingSummaries.empty(self._coding), self.threshold_)[0]

    def _summaries(self) -> Summaries:
        return self._clusters.frozen()

    def _distances(self, rows: MixedRows) -> Floats:
        return self._clusters.distances(rows)

    def _count_steps(self) -> int:
        return self._n_rows

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        for step in steps:
            _, nearest, rival, distance = (part[step - 1] for part in self.record_)
            ties = [cluster_name(j) for j in (nearest, rival) if rival != NO_CLUSTER]
            ties += ["threshold"] * bool(is_tied(distance, self.threshold_))
            yield {
                "step": step,
                "row": self.row_names_[step - 1],
                "nearest": "" if nearest == NO_CLUSTER else cluster_name(nearest),
                "distance": distance,
                "action": self._action(step - 1),
                "clusters": self.row_names_.partition(self.record_.labels[:step]),
                "ties": " ".join(ties),
            }

    def _action(self, row: int) -> str:
        label = self.record_.labels[row]
        return (
            f"{'joins' if label == self.record_.nearest[row] else 'founds'} {cluster_name(label)}"
        )
