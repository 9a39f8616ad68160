"""CURE's stages on a sample: cluster each part, drop outliers, cluster the parts, drop again."""

import math
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from clusterlib.core.arrays import Integers
from clusterlib.core.ties import is_less
from clusterlib.hierarchical.merges import Merges
from clusterlib.hierarchical.pair_queue import make_merges
from clusterlib.hierarchical.representatives import Clusters, first_queue, merge_closest

_SLOW_GROWING, _SMALL = 2, 5  # the most rows in a cluster that each outlier stage drops
_SMALL_SHARE = 1 / 250  # of the sample: in a large one, clumps of outliers are larger too
_MOST_DROPPED = 0.05  # of the points, in the first stage: a thin cluster also grows slowly
_WORK_AT_A_TIME = 50_000_000


class Merge(NamedTuple):
    """Two clusters, each named by its first point, became one."""

    first: int
    second: int
    distance: float
    is_tied: bool
    part: int | None  # None once the parts are pooled


class Drop(NamedTuple):
    """Clusters were set aside as outliers."""

    clusters: Integers
    stage: int


class Run:
    """The clusters that are left, and the steps that led to them."""

    def __init__(self, clusters: Clusters, n_clusters: int, removes_outliers: bool) -> None:
        self.clusters, self.n_clusters = clusters, n_clusters
        self.removes_outliers = removes_outliers
        self.small = max(_SMALL, _SMALL_SHARE * clusters.weights.sum())
        self.is_left = np.ones(len(clusters.points), bool)
        self.steps: list[Merge | Drop] = []

    @property
    def left(self) -> Integers:
        return np.flatnonzero(self.is_left)

    def merge(self, group: Integers, down_to: int, part: int | None = None) -> None:
        """Merge a group of clusters down to so many; but if outliers are to go, stop while there
        are still k large clusters, since outliers would otherwise force those together."""
        before = deepcopy(self.clusters) if self.removes_outliers else self.clusters
        merges = _merge(self.clusters, group, max(len(group) - down_to, 0))
        if self.removes_outliers:
            n_large = self._count_large(before, group, merges.pairs)
            enough = np.flatnonzero(n_large >= self.n_clusters)
            if len(enough) and enough[-1] < len(merges.pairs):
                self.clusters, merges = before, _merge(before, group, int(enough[-1]))
        self.is_left[merges.pairs[:, 1]] = False
        decisions = zip(*(field.tolist() for field in merges), strict=True)
        self.steps += [Merge(a, b, distance, tied, part) for (a, b), distance, tied in decisions]

    def drop_slow_growing(self) -> None:
        """Stage 1: drop the most isolated of the clusters that still have one or two rows."""
        left, means = self.left, self.clusters.means
        slow = left[_sizes(self.clusters)[left] <= _SLOW_GROWING]
        gaps = KDTree(means[left]).query(means[slow], k=2)[0][:, 1]
        order = np.argsort(-gaps)
        n_dropped = np.bincount(self.clusters.owners)[slow[order]].cumsum()
        is_spared = n_dropped > _MOST_DROPPED * len(means)
        self._drop(slow[is_less(gaps[order][is_spared].max(initial=-1.0), gaps)], stage=1)

    def drop_small(self) -> None:
        """Stage 2: drop the small clusters that kept the merging from reaching k."""
        if len(left := self.left) > self.n_clusters:
            self._drop(left[_sizes(self.clusters)[left] <= self.small], stage=2)

    def _count_large(self, clusters: Clusters, group: Integers, pairs: Integers) -> Integers:
        """How many clusters of a group are large, before the merges and after each."""
        sizes, small = _sizes(clusters).tolist(), float(self.small)
        changes = [sum(sizes[cluster] > small for cluster in group.tolist())]
        for first, second in pairs.tolist():
            were_large = (sizes[first] > small) + (sizes[second] > small)
            sizes[first] += sizes[second]
            changes.append((sizes[first] > small) - were_large)
        return np.cumsum(changes)

    def _drop(self, clusters: Integers, stage: int) -> None:
        if len(clusters):
            self.is_left[clusters] = False
            self.steps.append(Drop(clusters, stage))


def cure(run: Run, parts: list[Integers]) -> None:
    """Cluster each part down to a third of its points, and then all of those down to k."""
    for number, part in enumerate(parts):
        a_third = math.ceil(len(part) / 3)
        run.merge(part, down_to=max(a_third, run.n_clusters), part=number)
    if run.removes_outliers:
        run.drop_slow_growing()
    run.merge(run.left, down_to=run.n_clusters)
    if run.removes_outliers:
        run.drop_small()


def _merge(clusters: Clusters, group: Integers, count: int) -> Merges:
    loop = partial(merge_closest, clusters, first_queue(clusters, group))
    return make_merges(loop, count, batch=1 + _WORK_AT_A_TIME // clusters.points.size)


def _sizes(clusters: Clusters) -> Integers:
    return np.bincount(clusters.owners, clusters.weights, len(clusters.owners)).astype(np.int64)
