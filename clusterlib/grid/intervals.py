"""A grid of equal intervals over the columns of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clusterlib.core.arrays import Floats
from clusterlib.core.schema import Schema
from clusterlib.core.table import Table, as_table
from clusterlib.core.ties import is_at_most, tie_limit

Cells: TypeAlias = NDArray[np.int16]  # for each column, the interval of each row
Dimensions: TypeAlias = tuple[int, ...]
MOST_INTERVALS = 1000


@dataclass(frozen=True, eq=False)
class Grid:
    """Intervals are open on the right, but the last one includes the upper bound.

    A value outside the bounds gets the number `n_intervals`, which belongs to no unit.
    """

    schema: Schema
    lows: Floats
    highs: Floats
    n_intervals: int

    @classmethod
    def of(
        cls, table: Table, schema: Schema, points: Floats, n_intervals: int, bounds: Any
    ) -> Self:
        """A grid over the given bounds, or else from each column's least to its greatest value."""
        columns = np.ascontiguousarray(points.T)
        lows, highs = columns.min(axis=1), columns.max(axis=1)
        if bounds is not None:
            named = _bounds_by_column(bounds, schema.names)
            for position, name in zip(table.positions("bounds", named), named, strict=True):
                lows[position], highs[position] = _checked_pair(name, named[name])
        return cls(schema, lows, highs, n_intervals)

    @property
    def varying(self) -> list[int]:
        """The columns to search. A constant one would only double every cluster."""
        return np.flatnonzero(self.highs > self.lows).tolist() or [0]

    def cells(self, points: Floats) -> Cells:
        cells = np.empty(points.shape[::-1], dtype=np.int16)
        for column, (low, high) in enumerate(zip(self.lows, self.highs, strict=True)):
            offsets = points[:, column] - low
            is_inside = (offsets >= 0) & is_at_most(offsets, high - low)
            places = tie_limit(offsets * (self.n_intervals / ((high - low) or 1.0)))
            cells[column] = np.where(
                is_inside, places.clip(0, self.n_intervals - 1), self.n_intervals
            )
        return cells

    def edges(self, column: int) -> Floats:
        return np.linspace(self.lows[column], self.highs[column], self.n_intervals + 1)

    def name(self, column: int) -> str:
        name = self.schema.names[column]
        return str(name) if self.schema.is_labelled else f"column {name}"

    def dimensions_of(self, columns: Any) -> Dimensions:
        """Where the named columns are, in rising order."""
        header = as_table(pd.DataFrame([self.lows], columns=self.schema.names))
        if not (positions := header.positions("columns", columns)):
            raise ValueError(f"columns must name at least one of {self.schema.names}.")
        return tuple(sorted(set(positions)))

    def subspace_name(self, dimensions: Dimensions) -> str:
        return " × ".join(map(self.name, dimensions))

    def unit_name(self, dimensions: Dimensions, unit: Any) -> str:
        return " ∧ ".join(map(self.condition, dimensions, unit, unit))

    def condition(self, column: int, first: int, last: int) -> str:
        """The intervals from `first` to `last` in the table's own words: 30 ≤ age < 50."""
        if (levels := self.schema.columns[column].levels) is not None:
            spread = np.tile(np.linspace(0, 1, len(levels))[:, None], len(self.lows))
            found = self.cells(spread)[column]
            inside = levels[(first <= found) & (found <= last)]
            return f"{self.name(column)} ∈ {{{', '.join(map(str, inside))}}}"
        low, high = self._written(column, self.edges(column)[[first, last + 1]])
        is_closed = last + 1 == self.n_intervals or self.lows[column] == self.highs[column]
        return f"{low} ≤ {self.name(column)} {'≤' if is_closed else '<'} {high}"

    def _written(self, column: int, edges: Floats) -> list[str]:
        values = self.schema.columns[column].decode(edges)
        if values.dtype.kind != "f":
            return values.astype(str).tolist()
        width = (self.highs[column] - self.lows[column]) / self.n_intervals
        decimals = max(0, 3 - int(np.floor(np.log10(width)))) if width else None
        texts = [np.format_float_positional(edge, decimals, trim="-") for edge in edges]
        return ["0" if text == "-0" else text for text in texts]


def _bounds_by_column(bounds: Any, names: list[Any]) -> Mapping[Any, Any]:
    if isinstance(bounds, Mapping):
        return bounds
    pairs = np.asarray(bounds, dtype=object)
    if pairs.shape not in ((2,), (len(names), 2)):
        raise ValueError(
            f"bounds must be a (low, high) pair, one such pair for each of the {len(names)} "
            f"column(s), or a dict such as {{{names[0]!r}: (0, 10)}}, not {bounds!r}."
        )
    return dict(zip(names, np.broadcast_to(pairs, (len(names), 2)).tolist(), strict=True))


def _checked_pair(name: Any, pair: Any) -> tuple[float, float]:
    try:
        low, high = map(float, pair)
    except (TypeError, ValueError):
        low = high = np.nan
    if not 0 < high - low < np.inf:
        raise ValueError(
            f"bounds for column {name!r} must be two finite numbers, the lower first, not {pair!r}."
        )
    return low, high
