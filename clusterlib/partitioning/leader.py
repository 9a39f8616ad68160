"""The loop of one-pass clustering, also known as the leader algorithm, and its record."""

from typing import Any, NamedTuple

import numpy as np

from clusterlib.core.arrays import NOISE, Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large
from clusterlib.core.progress import progress
from clusterlib.core.ties import is_at_most, tie_limit
from clusterlib.partitioning.growing_summaries import CLUSTERS, GrowingSummaries, add, measure
from clusterlib.partitioning.mixed_rows import MixedRows

NO_CLUSTER = -1
_BLOCK_ROWS, _BLOCK_WORK = 4096, 200_000_000


class Record(NamedTuple):
    """What became of each row."""

    labels: Integers
    nearest: Integers
    rivals: Integers  # a later cluster that was equally near
    distances: Floats


@borrowing_helper
def _nearest_two(distances: Floats) -> tuple[int, int, float]:
    """The first nearest cluster, the next one that ties with it, and the distance."""
    least, nearest, rival = np.inf, NO_CLUSTER, NO_CLUSTER
    for cluster in range(len(distances)):
        least = min(least, distances[cluster])
    limit = tie_limit(least) if least < np.inf else -1.0
    for cluster in range(len(distances) - 1, -1, -1):
        if distances[cluster] <= limit:
            nearest, rival = cluster, nearest
    return nearest, rival, least


def _work(start: int, stop: int, rows: MixedRows, clusters: GrowingSummaries, *_: Any) -> float:
    n_clusters = clusters.used[CLUSTERS] + rows.n_rows**0.5  # a guess at how many there will be
    return 3 * rows.n_rows * (len(clusters.present) + 4) * n_clusters


@compile_when_large(_work)
def one_pass(
    start: int,
    stop: int,
    rows: MixedRows,
    clusters: GrowingSummaries,
    threshold: float,
    record: Record,
) -> None:
    """Read the rows from `start` to `stop`, once each."""
    work = np.empty((2, len(clusters.sizes)))
    for row in range(start, stop):
        n_clusters = measure(rows, row, clusters, work)
        nearest, rival, distance = _nearest_two(work[0, :n_clusters])
        label = nearest if is_at_most(distance, threshold) else n_clusters
        add(rows, row, clusters, label)
        record.labels[row], record.distances[row] = label, distance
        record.nearest[row], record.rivals[row] = nearest, rival


def read_rows(
    rows: MixedRows, clusters: GrowingSummaries, threshold: float
) -> tuple[GrowingSummaries, Record]:
    """Run `one_pass` block by block, making room for each block and reporting progress."""
    labels, nearest, rivals = (np.empty(rows.n_rows, np.int64) for _ in range(3))
    record, start = Record(labels, nearest, rivals, np.empty(rows.n_rows)), 0
    with progress(None, "rows", total=rows.n_rows) as bar:
        while start < rows.n_rows:
            row_work = len(clusters.present) * (int(clusters.used[CLUSTERS]) + _BLOCK_ROWS)
            size = min(rows.n_rows - start, _BLOCK_ROWS, 1 + _BLOCK_WORK // row_work)
            clusters = clusters.with_room_for(size)
            one_pass(start, start + size, rows, clusters, threshold, record)
            start += size
            bar.update(size)
    return clusters, record


@compile_when_large(_work)
def clusters_in_reach(
    start: int, stop: int, rows: MixedRows, clusters: GrowingSummaries, threshold: float
) -> Integers:
    """The cluster that each of these rows would join, or noise; the summaries stay as they are."""
    labels, work = np.empty(stop - start, np.int64), np.empty((2, len(clusters.sizes)))
    for row in range(start, stop):
        nearest, _, distance = _nearest_two(work[0, : measure(rows, row, clusters, work)])
        labels[row - start] = nearest if is_at_most(distance, threshold) else NOISE
    return labels
