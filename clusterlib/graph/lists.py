"""Each point's list of nearest neighbours, which every graph method starts from.

Identical rows make one point. Otherwise copies would fill each other's lists, hide the points
around them, and be told apart by nothing but their order.
"""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.copies import Copies
from clusterlib.core.parameters import integer_or_auto
from clusterlib.similarity.neighbours import nearest_neighbours
from clusterlib.similarity.space import Space


class Points(NamedTuple):
    """The distinct rows of a table, numbered in the order in which they first appear."""

    space: Space
    first_rows: Integers  # the first row at each point
    copies: Integers  # how many rows lie at each point
    of_row: Integers  # each row's point

    @classmethod
    def of(cls, space: Space) -> Self:
        found = Copies.of(space.points)
        rows = found.distinct
        if len(rows) < len(space):
            cells = space.points[np.ix_(rows, rows) if space.is_precomputed else rows]
            space = replace(space, points=cells, index=space.index[rows])
        return cls(space, rows, found.counts(), np.searchsorted(rows, found.originals))

    def neighbour_lists(self, n_neighbors: Any, usual: int) -> tuple[Integers, Floats]:
        """Each point's nearest other points, and their distances; `usual` many for "auto"."""
        count = integer_or_auto("n_neighbors", n_neighbors, usual)
        if n_neighbors != "auto" and count >= len(self.of_row):
            raise ValueError(
                f"n_neighbors={count} must be less than the number of rows "
                f"(n_samples={len(self.of_row)}). Lower it, or leave it at 'auto'."
            )
        return nearest_neighbours(self.space, min(count, len(self.space) - 1))


def listed_pairs(neighbours: Integers, chosen: Any) -> Integers:
    """A line (point, neighbour) for each entry of the lists that the mask `chosen` marks."""
    return np.column_stack([np.nonzero(chosen)[0], neighbours[chosen]])
