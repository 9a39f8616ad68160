"""The density of a table as a landscape: a Gaussian bump on every row, added up.

Lengths are in bandwidths, and a bump has height 1.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.threads import run_in_threads, thread_count

REACH = 6.0  # farther away, a bump is below 2e-8 and is left out
MOST_EXACT = 1000  # of more distinct rows, those in one small cube share a bump
_CUBE_SIDE = 0.5
_CUBE_SHIFT = 0.381966  # keeps round numbers off the faces, where rounding would choose the cube
_BLOCK_PAIRS = 2**17
_BLOCK_WIDTH = 1e4  # a wider block would lose digits to its outliers


class Survey(NamedTuple):
    """The height of the landscape at some points, and each point's next position uphill."""

    heights: Floats
    means: Floats


class Landscape:
    """Bumps at `sources`, each standing for `counts` rows."""

    def __init__(self, points: Floats) -> None:
        self.is_exact = not _exceeds_distinct(points, MOST_EXACT)
        self.sources, self.counts = _pooled(points, 0.0 if self.is_exact else _CUBE_SIDE)
        self._columns = self.sources.T.copy()
        # No row lies farther than this from the source that stands for it.
        self.slack = 0.0 if self.is_exact else _CUBE_SIDE * np.sqrt(points.shape[1])

    @cached_property
    def heights(self) -> Floats:
        """The height at each source."""
        return self.survey(self.sources).heights

    @cached_property
    def tree(self) -> KDTree:
        """The sources, ready for neighbour queries."""
        return KDTree(self.sources, balanced_tree=False)

    def nearest_source(self, points: Floats) -> tuple[Floats, Integers]:
        """The distance to each point's nearest source, and which it is."""
        return self.tree.query(points, workers=thread_count() if len(points) > MOST_EXACT else 1)

    def survey(self, points: Floats) -> Survey:
        """At each point: the sum of the bumps, and the mean of the rows weighted by them."""
        survey = Survey(np.zeros(len(points)), points.copy())
        blocks = self._blocks(points, np.arange(len(points)), np.arange(len(self.sources)))
        while calls := [partial(self._add_up, survey, *block) for block in islice(blocks, 256)]:
            run_in_threads(calls)
        return survey

    def _blocks(
        self, points: Floats, rows: Integers, near: Integers
    ) -> Iterator[tuple[Integers, Integers]]:
        """Halve the points until each part, with the sources in its reach, fits the cache."""
        if not len(rows):
            return
        part, sources = points.take(rows, axis=0).T.copy(), self._columns.take(near, axis=1)
        low, high = part.min(axis=1, keepdims=True), part.max(axis=1, keepdims=True)
        near = near[np.square(sources - sources.clip(low, high)).sum(axis=0) <= REACH**2]
        is_small = len(rows) * len(near) <= _BLOCK_PAIRS or len(rows) <= 16
        if is_small and (high - low).max() <= _BLOCK_WIDTH:
            yield rows, near
        elif len(near):
            order = part[np.argmax(high - low)].argpartition(middle := len(rows) // 2)
            for half in (order[:middle], order[middle:]):
                yield from self._blocks(points, rows[half], near)

    def _add_up(self, survey: Survey, rows: Integers, near: Integers) -> None:
        points, sources = survey.means[rows], self.sources.take(near, axis=0)
        squared = cdist(points, sources, "sqeuclidean")
        is_in_reach = squared <= REACH**2
        exponents = np.multiply(squared, -0.5, out=squared)
        bumps = np.exp(exponents, out=np.zeros_like(squared), where=is_in_reach)
        heights = survey.heights[rows] = bumps @ self.counts[near]
        sums = bumps @ ((sources - points[0]) * self.counts[near, None])
        is_pulled = heights > 0
        survey.means[rows[is_pulled]] = points[0] + sums[is_pulled] / heights[is_pulled, None]


def distinct_rows(points: Floats) -> Floats:
    """Each different row once, in sorted order."""
    return _pooled(points, 0.0)[0]


def _exceeds_distinct(points: Floats, limit: int) -> bool:
    return any(len(distinct_rows(rows)) > limit for rows in (points[: 4 * limit], points))


def _pooled(points: Floats, side: float) -> tuple[Floats, Floats]:
    """The mean and the number of the rows in each occupied cube."""
    cubes = np.floor(points / side + _CUBE_SHIFT) if side else points + 0.0
    groups = pd.DataFrame(cubes).groupby(list(range(points.shape[1]))).ngroup().to_numpy()
    counts = np.bincount(groups).astype(float)
    members = np.empty((len(counts), points.shape[1]))
    members[groups] = points
    offsets = [np.bincount(groups, column) for column in (points - members[groups]).T]
    return members + np.column_stack(offsets) / counts[:, None], counts
