"""ROCK: merge the clusters of categorical rows that have the most neighbours in common.

S. Guha, R. Rastogi and K. Shim, "ROCK: a robust clustering algorithm for categorical attributes",
Information Systems 25(5), 2000. A row is not its own neighbour. A sample of s rows takes memory s²
and time s³/64 at most; labelling the other rows takes time n·s.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Flags, Floats, Integers, TableLike, number_by_first_row
from clusterlib.core.estimator import Clusterer, StepRow, with_parameters
from clusterlib.core.kinds import Kind
from clusterlib.core.memory import require_memory
from clusterlib.core.parameters import (
    check_cluster_count,
    check_number,
    random_generator,
    unless_auto,
)
from clusterlib.core.progress import progress
from clusterlib.core.table import Table
from clusterlib.core.ties import ties_for_smallest
from clusterlib.core.wording import RowNames
from clusterlib.hierarchical.item_sets import (
    ItemSets,
    Vocabulary,
    as_words,
    count_shared,
    find_neighbours,
    similarities,
)
from clusterlib.hierarchical.links import (
    Links,
    expected_between,
    expected_links,
    linked_groups,
    merge_groups,
    neighbour_exponent,
    neighbour_matrix,
)
from clusterlib.hierarchical.merges import Merges
from clusterlib.hierarchical.pair_queue import clusters_after
from clusterlib.hierarchical.sampling import draw_sample

_PAIRS_AT_A_TIME = 2**24
_TRIAL_SHARES = 0.75 ** np.arange(1, 16, 2)
_HIGHEST_TRIAL = 0.95
_ROWS_FOR_SEARCH = 500
_MOST_NOISE = 1 / 3
_STRAY_SHARE = 0.05  # of the mean size of a cluster


class Run(NamedTuple):
    """What one θ led to."""

    theta: float
    n_rows: int
    groups: list[Integers]  # of the rows that have a link
    merges: Merges

    def clusters_after(self, n_merges: int | None = None) -> Integers:
        clusters = np.full(self.n_rows, NOISE)
        firsts = clusters_after(self.merges.pairs[:n_merges], self.n_rows)
        for rows in self.groups:
            clusters[rows] = firsts[rows]
        return clusters


def rock(sets: ItemSets, n_clusters: int, theta: float) -> Run:
    """Merge the rows that have a link until `n_clusters` are left, or no links remain."""
    neighbours = neighbour_matrix(sets, theta)
    groups = linked_groups(neighbours)  # no link leads from one group to another
    links = Links.of(neighbours, groups, theta)
    merges = merge_groups(links, groups, down_to=max(n_clusters, len(groups)))
    return Run(theta, len(neighbours), groups, merges)


def search_theta(sets: ItemSets, n_clusters: int, rng: np.random.Generator) -> Run:
    """The run at the lowest trial θ at which stray rows do not take one of the k places.

    Of k equal clusters, 1/k of all pairs lie within one. The trials make ever smaller shares of
    so many pairs neighbours, until too many rows turn to noise. If all fail, the run whose k-th
    cluster is largest is kept.
    """
    runs: list[Run] = []
    count, kth_sizes = len(sets.sizes), []
    for theta in _trial_thetas(sets, n_clusters, rng):
        run = rock(sets, n_clusters, theta)
        clusters = run.clusters_after()
        if runs and np.mean(clusters != NOISE) < 1 - _MOST_NOISE:
            break
        sizes = np.bincount(clusters[clusters != NOISE], minlength=count)
        runs.append(run)
        kth_sizes.append(np.sort(sizes)[-n_clusters])
        if kth_sizes[-1] > max(1, _STRAY_SHARE * count / n_clusters):
            break
    return runs[int(np.argmax(kth_sizes))]


def _trial_thetas(sets: ItemSets, n_clusters: int, rng: np.random.Generator) -> list[float]:
    some = rng.permutation(len(sets.sizes))[:_ROWS_FOR_SEARCH]
    pairs = similarities(ItemSets(sets.words[some], sets.sizes[some]))
    if not pairs.any():
        return [_HIGHEST_TRIAL]
    quantiles = np.quantile(pairs, 1 - _TRIAL_SHARES / n_clusters, method="lower")
    return np.unique(quantiles.clip(pairs[pairs > 0].min()).clip(0, _HIGHEST_TRIAL)).tolist()


@with_parameters
class ROCK(Clusterer):
    """Cluster categories or baskets by *links*: the neighbours that two rows have in common.

    A row is the set of its (column, value) items. Numbers count as categories, a missing cell is
    no item, and a bool column is an item only where it is true. A row with no link is noise and
    does not count towards `n_clusters`. Of equally good pairs, that with the earliest row merges.

    Parameters
    ----------
    n_clusters : int
        Merging stops at this many clusters, or above it when no links remain.
    theta : float or "auto"
        Two rows are neighbours if their Jaccard similarity is at least this, from 0 to below 1.
        "auto" tries up to eight rising values, read off the table's own similarities, and keeps
        the first that gives k clusters of more than a few rows.
    sample_size : int or None
        Of a larger table, only so many random rows are merged, and the others are labelled as by
        `predict`. None merges all rows.
    random_state : int, Generator or None
        The seed of the sample.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0; noise is -1.
    theta_ : float
        The θ that was used.
    n_clusters_ : int
        The number of clusters found.
    sample_indices_ : array of int
        The positions of the rows that were merged.

    Examples
    --------
    >>> import clusterlib as cl, pandas as pd
    >>> votes = cl.datasets.load("house_votes_84").drop(columns="label")
    >>> model = cl.ROCK(2, theta=0.73).fit(votes)
    >>> pd.Series(model.labels_).value_counts().to_dict()
    {1: 206, 0: 166, -1: 60, 2: 3}
    """

    n_clusters: int = 2
    _: KW_ONLY
    theta: float | str = "auto"
    sample_size: int | None = 10_000
    random_state: Any = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = True
        return tags

    def _categorical_columns(self, table: Table) -> Any:
        return table.frame.columns

    def _fit(self, table: Table) -> None:
        cells, rng = self.schema_.encode(table), random_generator(self.random_state)
        n_clusters = check_cluster_count(self.n_clusters, cells)
        self.sample_indices_ = sample = draw_sample(cells, self.sample_size, n_clusters, rng)
        is_binary = np.array([column.kind is Kind.BINARY for column in self.schema_.columns])
        self._vocabulary = Vocabulary.of(cells[sample], is_binary)
        self._sets = self._vocabulary.item_sets(cells[sample])

        theta = unless_auto(check_number, "theta", self.theta, at_least=0, below=1)
        if theta is None:
            self._run = search_theta(self._sets, n_clusters, rng)
        else:
            self._run = rock(self._sets, n_clusters, theta)
        self.theta_ = self._run.theta
        self._sample_labels = number_by_first_row(self._run.clusters_after())
        self.n_clusters_ = int(self._sample_labels.max()) + 1
        self.labels_ = self._label(cells) if len(sample) < len(cells) else np.empty_like(sample)
        self.labels_[sample] = self._sample_labels

    def predict(self, X: TableLike) -> Integers:
        """The cluster in which each row has most neighbours, for the cluster's size.

        A row with no neighbour in any cluster is noise. One that equals a row of the sample gets
        that row's label.
        """
        table = self._new_rows(X)
        return self._label(self.schema_.encode(table))

    def _label(self, cells: Floats) -> Integers:
        members = self._sample_labels == np.arange(self.n_clusters_)[:, None]
        expected = (members.sum(axis=1) + 1) ** neighbour_exponent(self.theta_)
        clusters, labels = as_words(members), []
        blocks = np.array_split(cells, 1 + len(cells) * members.shape[1] // _PAIRS_AT_A_TIME)
        for block in progress(blocks, "labelling"):
            sets = self._vocabulary.item_sets(block)
            neighbours, twins = find_neighbours(sets, self._sets, self.theta_)
            scores = count_shared(as_words(neighbours), clusters) / expected
            scores = np.pad(scores, ((0, 0), (1, 0)))  # noise scores 0, and comes first
            best = ties_for_smallest(-scores).argmax(axis=1) + NOISE
            has_twin = twins < members.shape[1]
            labels.append(np.where(has_twin, self._sample_labels.take(twins, mode="clip"), best))
        return np.concatenate(labels)

    def neighbours(self) -> Flags:
        """Which rows of the sample are neighbours, as a square array."""
        return neighbour_matrix(self._sets, self.theta_)

    def clusters_after(self, n_merges: int) -> Integers:
        """For each row of the sample, the first row of its cluster; -1 if it has no link."""
        return self._run.clusters_after(n_merges)

    @property
    def merged_pairs(self) -> Integers:
        """For each step, the first rows in the sample of the two clusters that it merged."""
        return self._run.merges.pairs

    @property
    def sample_names(self) -> RowNames:
        """The names of the sample's rows."""
        return RowNames(self.row_names_.index[self.sample_indices_])

    def link_table(self, step: int = 1) -> pd.DataFrame:
        """The links between every two clusters before a step; by default, between the rows."""
        clusters = self._clusters_before(step)
        firsts = np.unique(clusters[clusters != NOISE])
        count = len(self.sample_indices_)
        require_memory(24 * len(firsts) * count, "This table of links", "Ask for a later step.")
        # A row with a neighbours in one cluster and b in another gives the two a·b links.
        counts = count_shared(as_words(clusters == firsts[:, None]), as_words(self.neighbours()))
        links = (counts.astype(float) @ counts.T).astype(np.int64)
        np.fill_diagonal(links, 0)
        names = [self.sample_names.members(np.flatnonzero(clusters == first)) for first in firsts]
        return pd.DataFrame(links, names, names)

    def goodness_table(self, step: int = 1) -> pd.DataFrame:
        """The arithmetic of a step: the goodness of every pair of clusters that has a link."""
        table, clusters = self.link_table(step), self._clusters_before(step)
        sizes = np.unique(clusters[clusters != NOISE], return_counts=True)[1]
        first, second = np.nonzero(np.triu(table))
        links = table.to_numpy()[first, second]
        pairs = table.index[first] + " + " + table.index[second]
        expected = self._expected(sizes[first], sizes[second])
        columns = {"links": links, "expected": expected, "goodness": links / expected}
        return pd.DataFrame(columns, pairs.rename("pair"))

    def _expected(self, size: Any, other: Any) -> Any:
        return expected_between(expected_links(self._run.n_rows, self.theta_), size, other)

    def _clusters_before(self, step: int) -> Integers:
        return self.clusters_after(0 if step == 1 else self.chosen_steps(step)[0] - 1)

    def _count_steps(self) -> int:
        return len(self._run.merges.pairs)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        names = self.sample_names
        for step in steps:
            pair, cost, is_tied = (field[step - 1] for field in self._run.merges)
            before = self.clusters_after(step - 1)
            first, second = (np.flatnonzero(before == cluster) for cluster in pair)
            goodness, expected = -cost, self._expected(len(first), len(second))
            yield {
                "step": step,
                "first": names.members(first),
                "second": names.members(second),
                "links": round(goodness * expected),
                "expected": expected,
                "goodness": goodness,
                "clusters": names.partition(self.clusters_after(step)),
                "ties": "yes" if is_tied else "",
            }
