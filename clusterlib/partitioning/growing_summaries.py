"""Summaries that take in one row at a time, in memory that grows with what they hold.

A table of every category against every cluster would be mostly zeros when both are many. So each
category lists only the clusters that hold it, with their counts, and all the lists share one array.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.partitioning.mixed_rows import GAP, Coding, MixedRows
from clusterlib.partitioning.summaries import Summaries

CLUSTERS, ENTRIES = range(2)


class GrowingSummaries(NamedTuple):
    """Arrays with room to spare, which kernels fill."""

    used: Integers  # how many CLUSTERS and ENTRIES are taken
    sizes: Integers  # [cluster]
    means: Floats  # [column, cluster]
    present: Floats  # [column, cluster]: the members with a value; numeric columns come first
    lists: Integers  # [slot]: the first entry of the category's list, and the list's length
    entries: Integers  # a cluster, and its count of the category
    weights: Floats  # [column]: one over the scale

    @classmethod
    def empty(cls, coding: Coding) -> "GrowingSummaries":
        columns = (np.zeros((count, 0)) for count in (len(coding.scale), len(coding.is_number)))
        used, sizes, lists, entries = (
            np.zeros(shape, np.int64) for shape in (2, 0, (coding.edges[-1], 2), (0, 2))
        )
        return cls(used, sizes, next(columns), next(columns), lists, entries, 1 / coding.scale)

    def recoded(self, old: Coding, new: Coding) -> "GrowingSummaries":
        """A copy, with an empty list for each category that the new coding adds."""
        places = np.repeat(old.edges[1:], np.diff(new.edges) - np.diff(old.edges))
        copy = GrowingSummaries._make(array.copy() for array in self)
        return copy._replace(lists=np.insert(self.lists, places, 0, axis=0), weights=1 / new.scale)

    def with_room_for(self, n_rows: int) -> "GrowingSummaries":
        """These summaries, able to take `n_rows` more rows whatever becomes of them."""
        n_clusters = self.used[CLUSTERS] + n_rows
        n_new = n_rows * (len(self.present) - len(self.means))
        # A list doubles when it is full, so with its former places it takes four times its length.
        n_entries = 4 * (self.lists[:, 1].sum() + n_new)
        return self._replace(
            sizes=_at_least(self.sizes, n_clusters, axis=0),
            means=_at_least(self.means, n_clusters, axis=1),
            present=_at_least(self.present, n_clusters, axis=1),
            entries=_at_least(self.entries, n_entries, axis=0),
        )

    def distances(self, rows: MixedRows) -> Floats:
        """[row, cluster]: every distance."""
        out = np.empty((rows.n_rows, self.used[CLUSTERS]))
        _fill_distances.in_blocks(rows.n_rows, rows, self, out)
        return out

    def frozen(self) -> Summaries:
        n_clusters, (firsts, lengths) = self.used[CLUSTERS], self.lists.T
        slots = np.repeat(np.arange(len(lengths)), lengths)
        places = np.arange(len(slots)) + (firsts - np.cumsum(lengths) + lengths)[slots]
        clusters, counts = self.entries[places].T
        table = sparse.csc_array((counts, (clusters, slots)), (n_clusters, len(lengths)))
        means = np.where(self.present[: len(self.means)] > 0, self.means, np.nan)
        return Summaries(self.sizes[:n_clusters].copy(), means[:, :n_clusters].T, table)


def _at_least(array: np.ndarray, length: int, axis: int) -> np.ndarray:
    if array.shape[axis] >= length:
        return array
    return np.pad(array, [(0, length * (each == axis)) for each in range(array.ndim)])


@borrowing_helper
def measure(rows: MixedRows, row: int, clusters: GrowingSummaries, work: Floats) -> int:
    """Write a row's distance to each cluster so far in `work[0]`, and return their number.

    A column that either lacks is skipped, and the sum is scaled up to all the columns.
    """
    used, _, means, present, lists, entries, weights = clusters
    out, compared = work[0, : used[CLUSTERS]], work[1]
    for cluster in range(len(out)):
        out[cluster] = compared[cluster] = 0.0
    for column in range(len(means), len(present)):
        slot = rows.slots[column - len(means), row]
        if slot != GAP:
            for cluster in range(len(out)):
                compared[cluster] += present[column, cluster] > 0
            for entry in range(lists[slot, 0], lists[slot, 0] + lists[slot, 1]):
                holder = np.uint64(entries[np.uint64(entry), 0])  # unsigned indices are quicker
                out[holder] += entries[np.uint64(entry), 1] / present[column, holder]
    for cluster in range(len(out)):
        out[cluster] = compared[cluster] - out[cluster]
    for column in range(len(means)):
        value = rows.numbers[column, row]
        if not np.isnan(value):
            weight = weights[column]
            for cluster in range(len(out)):
                is_compared = present[column, cluster] > 0
                out[cluster] += abs(value - means[column, cluster]) * weight * is_compared
                compared[cluster] += is_compared
    for cluster in range(len(out)):
        is_defined = compared[cluster] > 0
        out[cluster] = out[cluster] * (len(present) / compared[cluster]) if is_defined else np.inf
    return len(out)


@borrowing_helper
def add(rows: MixedRows, row: int, clusters: GrowingSummaries, cluster: int) -> None:
    """Add a row to a cluster's summary. The number after the last cluster's founds a new one."""
    used, sizes, means, present, lists, entries, _ = clusters
    used[CLUSTERS] = max(used[CLUSTERS], cluster + 1)
    sizes[cluster] += 1
    for column in range(len(means)):
        value = rows.numbers[column, row]
        if not np.isnan(value):
            present[column, cluster] += 1
            means[column, cluster] += (value - means[column, cluster]) / present[column, cluster]
    for column in range(len(means), len(present)):
        slot = rows.slots[column - len(means), row]
        if slot != GAP:
            present[column, cluster] += 1
            first, length, place = lists[slot, 0], lists[slot, 1], 0
            while place < length and entries[first + place, 0] != cluster:
                place += 1
            if place == length:
                if length & (length - 1) == 0:  # 0 or a power of two: the list is full
                    lists[slot, 0] = end = used[ENTRIES]
                    used[ENTRIES] += max(2 * length, 1)
                    for at in range(length):
                        entries[end + at, 0] = entries[first + at, 0]
                        entries[end + at, 1] = entries[first + at, 1]
                lists[slot, 1] += 1
                entries[lists[slot, 0] + place, 0] = cluster
            entries[lists[slot, 0] + place, 1] += 1


@compile_when_large(lambda start, stop, rows, clusters, out: 3 * out.size * len(clusters.present))
def _fill_distances(
    start: int, stop: int, rows: MixedRows, clusters: GrowingSummaries, out: Floats
) -> None:
    work = np.empty((2, out.shape[1]))
    for row in range(start, stop):
        for cluster in range(measure(rows, row, clusters, work)):
            out[row, cluster] = work[0, cluster]
