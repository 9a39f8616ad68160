"""The CF-tree: a height-balanced tree of clustering features that summarises a stream of rows."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats, Integers, kernel_ready
from clusterlib.core.memory import require_memory
from clusterlib.core.progress import progress
from clusterlib.hierarchical.cf_insert import insert_rows, lacks_nodes, merged_scatter
from clusterlib.hierarchical.cf_nodes import (
    N_ENTRIES,
    N_NODES,
    NEXT_NUMBER,
    ROOT,
    Features,
    Limits,
    Nodes,
)
from clusterlib.hierarchical.cf_search import empty_means, nearest_slot
from clusterlib.partitioning.centres import squared_distances

_FIRST_NODES = 4
_FEW_COLUMNS, _LEAST_KEPT = 8, 3 / 4
_CELLS_AT_A_TIME = 2**17


class Choice(NamedTuple):
    """One level of a descent: the entries of a node, and which is nearest."""

    node: int
    entries: Features
    distances: Floats  # squared
    slot: int


class CFTree:
    """Each entry of an inner node sums up a child; each entry of a leaf is a *subcluster*."""

    def __init__(self, n_columns: int, limits: Limits) -> None:
        self.n_columns, self.limits = n_columns, limits
        self._nodes = self._blank_nodes(_FIRST_NODES)
        self._nodes.tally[N_NODES] = 1

    @property
    def height(self) -> int:
        return int(self._nodes.heights[ROOT]) + 1

    @property
    def n_nodes(self) -> int:
        return int(self._nodes.tally[N_NODES])

    @property
    def n_entries(self) -> int:
        """How many entries the leaves hold."""
        return int(self._nodes.tally[N_ENTRIES])

    @property
    def is_too_large(self) -> bool:
        return self.n_entries > self.limits.max_entries

    def copy(self) -> "CFTree":
        tree = copy(self)
        tree._nodes = self._copy_nodes(len(self._nodes.sizes))
        return tree

    def insert(self, features: Features) -> int:
        """Insert features in turn until the tree is too large; say how many went in."""
        done = 0
        while done < len(features.counts) and not self.is_too_large:
            if lacks_nodes(self._nodes):
                self._nodes = self._copy_nodes(2 * len(self._nodes.sizes))
            done += insert_rows(self._nodes, features.only(slice(done, None)), self.limits)
        return done

    def rebuilt(self) -> "CFTree":
        """A tree with a larger threshold that holds this one's leaf entries, oldest first.

        In many columns a doubled volume is hardly wider, and would free room for only a few rows.
        So the steps of 8, 16, 32, ... columns are tried first, and one that is too coarse, which
        loses over a quarter of the entries, is taken back.
        """
        least, n_columns = self._larger_threshold(), _FEW_COLUMNS
        while (threshold := self.limits.threshold * 2 ** (1 / n_columns)) > least:
            if (tree := self._refilled(threshold)).n_entries >= _LEAST_KEPT * self.n_entries:
                return tree
            n_columns *= 2
        return self._refilled(least)

    def levels(self) -> list[Integers]:
        """The nodes of each level, from the root to the leaves."""
        levels = [np.array([ROOT])]
        while len(levels) < self.height:
            levels.append(self.entries(levels[-1]).numbers)
        return levels

    def entries(self, nodes: Integers | int) -> Features:
        """The entries of a node, or of several one after another."""
        nodes, held = np.atleast_1d(nodes), self._nodes
        places, slots = np.nonzero(np.arange(held.counts.shape[1]) < held.sizes[nodes, None])
        at = nodes[places], slots
        means = kernel_ready(held.means[at[0], : self.n_columns, slots])
        return Features(held.counts[at], means, held.scatters[at], held.children[at])

    def subclusters(self) -> Features:
        """The leaves' entries, in the order in which they were founded."""
        entries = self.entries(self.levels()[-1])
        return entries.only(np.argsort(entries.numbers))

    def descent(self, point: Floats) -> Iterator[Choice]:
        """The way that a point would take, from the root to a leaf."""
        node, held = ROOT, self._nodes
        for _ in range(self.height if self.n_entries else 0):
            entries = self.entries(node)
            slot = nearest_slot(held.means, node, held.sizes[node], point, held.scratch)[0]
            yield Choice(node, entries, squared_distances(point[None], entries.means)[0], slot)
            node = int(entries.numbers[slot])

    def _refilled(self, threshold: float) -> "CFTree":
        tree = CFTree(self.n_columns, self.limits._replace(threshold=threshold))
        tree._nodes.tally[NEXT_NUMBER] = self._nodes.tally[NEXT_NUMBER]
        tree.insert(self.subclusters())  # it cannot be too large before the last one is in
        return tree

    def _larger_threshold(self) -> float:
        """Enough for half the entries to merge with another of their leaf, and at least enough
        to double the volume that an entry may fill."""
        needed = np.concatenate([self._merged_radii(leaf) for leaf in self.levels()[-1]])
        doubled = self.limits.threshold * 2 ** (1 / self.n_columns)
        # Only rows too close for their distance to be squared can leave nothing positive.
        usable = needed[(needed > 0) & (needed < np.inf)]
        return max(float(np.median(usable)) if len(usable) else np.finfo(float).tiny, doubled)

    def _merged_radii(self, leaf: int) -> Floats:
        """For each entry, the smallest radius that a merge with another of the leaf would have."""
        counts, means, scatters, _ = self.entries(leaf)
        distances = squared_distances(means, means)
        np.fill_diagonal(distances, np.inf)
        merged = merged_scatter(counts[:, None], scatters[:, None], counts, scatters, distances)
        return np.sqrt((merged / (counts[:, None] + counts)).min(axis=1))

    def _copy_nodes(self, count: int) -> Nodes:
        require_memory(
            count * (self._nodes.means[0].nbytes + 3 * self._nodes.counts[0].nbytes),
            f"A CF-tree of {self.n_entries:,} subclusters",
            "Lower max_subclusters, or raise the threshold.",
        )
        nodes = self._blank_nodes(count)
        for larger, field in zip(nodes, self._nodes, strict=True):
            larger[: len(field)] = field
        return nodes

    def _blank_nodes(self, count: int) -> Nodes:
        _, branching_factor, leaf_size, max_entries = self.limits
        n_slots = min(max(branching_factor, leaf_size), max_entries) + 1  # a node overflows by one
        means = empty_means(count, self.n_columns, n_slots)
        by_slot = means.shape[::2]
        return Nodes(
            counts=np.zeros(by_slot),
            means=means,
            scatters=np.zeros(by_slot),
            children=np.zeros(by_slot, np.int64),
            sizes=np.zeros(count, np.int64),
            heights=np.zeros(count, np.int64),
            above=np.zeros((count, 2), np.int64),
            tally=np.zeros(3, np.int64),
            scratch=np.zeros(means.shape[2]),
        )


def grow(tree: CFTree, points: Floats) -> CFTree:
    """Phases 1 and 2: insert the points, and rebuild the tree whenever it is too large."""
    done = 0
    with progress(None, "rows", total=len(points)) as bar:
        while done < len(points) or tree.is_too_large:
            if tree.is_too_large:
                tree = tree.rebuilt()
            else:
                batch = next_batch(points, done)
                n_inserted = tree.insert(batch)
                done += n_inserted
                bar.update(n_inserted)
    return tree


def next_batch(points: Floats, start: int) -> Features:
    size = 1 + _CELLS_AT_A_TIME // points.shape[1]
    return Features.of_rows(points[start : start + size])
