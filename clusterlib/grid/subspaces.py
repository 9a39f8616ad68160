"""CLIQUE's first phase: find the dense units of every subspace, from few dimensions to many.

The whole grid is never built. A unit is a dense unit of the subspace without its last dimension,
its *parent*, together with one more interval; so a table of parents by intervals numbers the dense
units, and a row finds its unit by one look-up for each dimension.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby, islice
from math import comb
from typing import NamedTuple, NoReturn, TypeAlias

import numpy as np

from clusterlib.core.arrays import Flags, Integers
from clusterlib.core.progress import progress
from clusterlib.grid.intervals import Cells, Dimensions

NOT_DENSE = -1
MOST_PAIRS = 100_000  # of columns
MOST_SUBSPACES = 30_000  # of three dimensions or more
MOST_UNITS = 500_000
_MOST_TABLE_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Subspace:
    """Some columns, and their dense units."""

    dimensions: Dimensions
    parent: "Subspace | None"
    numbers: Integers  # by the parent's unit and the last interval: the dense unit, or NOT_DENSE
    units: Integers  # each dense unit's interval in each dimension
    projections: Integers  # each dense unit's number in the subspace without each dimension
    counts: Integers  # the rows in each dense unit

    def locate(self, cells: Cells) -> tuple[Integers, Integers]:
        """The rows that lie in a dense unit, and the number of that unit."""
        if self.parent is None:
            return np.arange(cells.shape[1]), np.zeros(cells.shape[1], dtype=np.int64)
        rows, parents = self.parent.locate(cells)
        intervals = _intervals_of(rows, cells[self.dimensions[-1]])
        units = self.numbers.take(parents * self.numbers.shape[1] + intervals)
        is_dense = units != NOT_DENSE
        return (rows, units) if is_dense.all() else (rows[is_dense], units[is_dense])


class Count(NamedTuple):
    """A subspace whose candidates were counted."""

    dimensions: Dimensions
    n_candidates: int
    dense: Subspace | None


Level: TypeAlias = dict[Dimensions, Subspace]


def search(counter: "Counter", max_dimensions: int, prune: bool) -> Level:
    """Every subspace that has a dense unit, one more dimension at a time."""
    found: Level = {}
    level = counter.count_single_columns()
    n_dimensions = 1
    while level:
        if prune:
            level = worth_keeping(level)
        found.update(level)
        if n_dimensions == max_dimensions:
            break
        level = counter.count(joined(level), below=level)
        n_dimensions += 1
    return found


def joined(level: Level) -> Iterator[Dimensions]:
    """Join subspaces that differ in their last dimension, if every projection has dense units."""
    for shared, siblings in groupby(level, key=lambda dimensions: dimensions[:-1]):
        last_columns = [dimensions[-1] for dimensions in siblings]
        for pair in combinations(last_columns, 2):
            larger = shared + pair  # (0, 2) and (0, 5) give (0, 2, 5)
            if all(projection in level for projection in projections_of(larger)):
                yield larger


def projections_of(dimensions: Dimensions) -> list[Dimensions]:
    """The subspaces without the first dimension, without the second, and so on."""
    return [dimensions[:left] + dimensions[left + 1 :] for left in range(len(dimensions))]


def worth_keeping(level: Level) -> Level:
    """MDL pruning: cut the subspaces, ranked by coverage, where they are briefest to write down."""
    coverage = {dimensions: subspace.counts.sum() for dimensions, subspace in level.items()}
    ranked = np.sort(list(coverage.values()))[::-1]
    cuts = [
        cut for cut in range(len(ranked), 0, -1) if ranked[cut - 1] not in ranked[cut : cut + 1]
    ]
    cut = min(cuts, key=lambda cut: round(_bits(ranked[:cut]) + _bits(ranked[cut:]), 8))
    return {key: subspace for key, subspace in level.items() if coverage[key] >= ranked[cut - 1]}


def _bits(coverages: Integers) -> float:
    """The length of a code that gives the mean, and each coverage's distance from it."""
    if not len(coverages):
        return 0.0
    mean = np.ceil(coverages.mean())
    return float(np.log2(mean) + np.log2(np.maximum(np.abs(coverages - mean), 1)).sum())


class Counter:
    """Counts the rows in candidate units, keeps a record, and stops a search that explodes."""

    def __init__(self, cells: Cells, columns: list[int], n_intervals: int, fewest: int) -> None:
        self.record: list[Count] = []
        self._cells, self._columns, self._fewest = cells, columns, fewest
        self._width = n_intervals + 1  # the last place holds the values outside the bounds
        self._n_subspaces = self._n_units = self._n_table_cells = 0

    def refuse_deep_unit(self, max_dimensions: int) -> None:
        """Follow the most crowded intervals down: the search would visit all their projections."""
        rows, depth = np.arange(self._cells.shape[1]), 0
        for column in self._columns:
            intervals = _intervals_of(rows, self._cells[column])
            counts = np.bincount(intervals, minlength=self._width)[:-1]
            if counts.max() >= self._fewest:
                rows, depth = rows[intervals == counts.argmax()], depth + 1
        n_subspaces = 0
        for size in range(3, min(depth, max_dimensions) + 1):
            if (n_subspaces := n_subspaces + comb(depth, size)) > MOST_SUBSPACES:
                _refuse(f"more than {MOST_SUBSPACES:,} subspaces to count", size)

    def count_single_columns(self) -> Level:
        nothing = np.empty((1, 0), dtype=np.int64)
        root = Subspace((), None, nothing, nothing, nothing, np.array([self._cells.shape[1]]))
        return self.count(((column,) for column in self._columns), {(): root})

    def count(self, subspaces: Iterator[Dimensions], below: Level) -> Level:
        """Those of the `subspaces` that have dense units, given the level below them."""
        level: Level = {}
        listed = self._within_limit(subspaces, len(next(iter(below))) + 1)
        for shared, siblings in groupby(progress(listed, "CLIQUE subspaces"), key=lambda d: d[:-1]):
            rows, parents = below[shared].locate(self._cells)
            parents = parents * self._width
            for dimensions in siblings:
                if (is_candidate := self._candidates(dimensions, below)).any():
                    places = parents + _intervals_of(rows, self._cells[dimensions[-1]])
                    counts = np.bincount(places, minlength=is_candidate.size)
                    counts = counts.reshape(is_candidate.shape) * is_candidate
                    if dense := self._keep_dense(dimensions, below, counts):
                        level[dimensions] = dense
                    self.record.append(Count(dimensions, int(is_candidate.sum()), dense))
        return level

    def _candidates(self, dimensions: Dimensions, below: Level) -> Flags:
        """By the parent's unit and the last interval: whether every projection is dense."""
        parent = below[dimensions[:-1]]
        is_candidate = np.ones((len(parent.units), self._width), dtype=bool)
        is_candidate[:, -1] = False
        for left, lower in enumerate(projections_of(dimensions)[:-1]):
            is_candidate &= below[lower].numbers[parent.projections[:, left]] != NOT_DENSE
        return is_candidate

    def _keep_dense(
        self, dimensions: Dimensions, below: Level, counts: Integers
    ) -> Subspace | None:
        parents, intervals = np.nonzero(counts >= self._fewest)
        if not len(parents):
            return None
        self._n_units += len(parents)
        self._n_table_cells += counts.size
        if self._n_units > MOST_UNITS or self._n_table_cells > _MOST_TABLE_CELLS:
            _refuse(f"too many dense units ({self._n_units:,} so far)", len(dimensions))
        parent, numbers = below[dimensions[:-1]], np.full(counts.shape, NOT_DENSE)
        numbers[parents, intervals] = np.arange(len(parents))
        projections = [
            below[lower].numbers[parent.projections[parents, left], intervals]
            for left, lower in enumerate(projections_of(dimensions)[:-1])
        ]
        units = np.column_stack([parent.units[parents], intervals])
        projected = np.array([*projections, parents]).T
        return Subspace(dimensions, parent, numbers, units, projected, counts[parents, intervals])

    def _within_limit(self, subspaces: Iterator[Dimensions], n_dimensions: int) -> list[Dimensions]:
        limit = MOST_SUBSPACES if n_dimensions > 2 else MOST_PAIRS
        listed = list(islice(subspaces, limit + 1))
        if len(listed) + self._n_subspaces > limit:
            _refuse(f"more than {limit:,} subspaces to count", n_dimensions)
        self._n_subspaces += len(listed) if n_dimensions > 2 else 0
        return listed


def _intervals_of(rows: Integers, intervals: Cells) -> Cells:
    return intervals if len(rows) == len(intervals) else intervals.take(rows)


def _refuse(finding: str, n_dimensions: int) -> NoReturn:
    raise ValueError(
        f"The search would explode: at {n_dimensions} dimensions it meets {finding}. Raise "
        f"density_threshold, set max_dimensions to {max(1, n_dimensions - 1)} or less, or leave "
        "out columns that repeat others or that hold mostly one value."
    )
