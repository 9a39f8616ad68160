"""Give each row one label, though CLIQUE's clusters overlap and many only repeat another."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from clusterlib.core.arrays import NOISE, Integers
from clusterlib.grid.clusters import Cluster
from clusterlib.grid.intervals import Cells, Dimensions
from clusterlib.grid.subspaces import Level, Subspace, projections_of

_LEAST_CROWDING = 1.25


def leading(clusters: list[Cluster], subspaces: Level, n_intervals: int) -> list[Cluster]:
    """The clusters that say something new: neither idle in a column, nor a projection."""
    projected: set[tuple[Dimensions, int]] = set()
    leaders = []
    for cluster in clusters:
        dimensions, numbers = cluster.subspace.dimensions, cluster.numbers
        if not any((dimensions, number) in projected for number in numbers):
            if _has_idle_column(cluster, subspaces, n_intervals):
                continue
            leaders.append(cluster)
        # A cluster's projection lies within one cluster, so any one of its units will do.
        below = cluster.subspace.projections[numbers[0]].tolist()
        projected.update(zip(projections_of(dimensions), below, strict=True))
    return leaders


def _has_idle_column(cluster: Cluster, subspaces: Level, n_intervals: int) -> bool:
    """Whether rows spread evenly along one of its columns would fill its units almost as well."""
    dimensions, below = cluster.subspace.dimensions, cluster.subspace.projections[cluster.numbers]
    if len(dimensions) == 1:
        return len(cluster.numbers) == n_intervals
    return any(
        cluster.size * n_intervals <= _LEAST_CROWDING * subspaces[lower].counts[units].sum()
        for lower, units in zip(projections_of(dimensions), below.T, strict=True)
    )


def mostly_unclaimed(clusters: list[Cluster], cells: Cells) -> list[Cluster]:
    """Leave out each cluster most of whose rows are in kept clusters of more dimensions."""
    kept: list[Cluster] = []
    is_claimed = np.zeros(cells.shape[1], dtype=bool)
    for _, same_depth in groupby(clusters, key=lambda cluster: len(cluster.dimensions)):
        peers, claimed = list(same_depth), {}
        for subspace, _ in _by_subspace(peers):
            rows, units = subspace.locate(cells)
            claimed[subspace] = np.bincount(units, weights=is_claimed[rows])
        peers = [c for c in peers if 2 * claimed[c.subspace][c.numbers].sum() <= c.size]
        is_claimed |= first_holding(peers, cells) != NOISE
        kept += peers
    return kept


def first_holding(clusters: list[Cluster], cells: Cells) -> Integers:
    """For each row, the position of the first of the `clusters` that holds it, or noise."""
    none = len(clusters)
    firsts = np.full(cells.shape[1], none)
    for subspace, positions in _by_subspace(clusters):
        owners = np.full(len(subspace.units), none)
        for position in positions:
            owners[clusters[position].numbers] = position
        rows, units = subspace.locate(cells)
        firsts[rows] = np.minimum(firsts[rows], owners[units])
    return np.where(firsts == none, NOISE, firsts)


def _by_subspace(clusters: list[Cluster]) -> Iterator[tuple[Subspace, Iterator[int]]]:
    subspaces = [cluster.subspace for cluster in clusters]
    order = sorted(range(len(clusters)), key=lambda position: subspaces[position].dimensions)
    return groupby(order, key=subspaces.__getitem__)
