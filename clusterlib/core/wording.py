"""How step tables write numbers, points and groups of rows."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Integers

_LONGEST_LIST = 24
_SHORTENED_TO = 4


def format_number(value: float) -> str:
    """Four decimals at most, or four significant digits for a very small or large number.

    >>> format_number(11 / 3), format_number(2.0), format_number(1.5e-7)
    ('3.6667', '2', '1.5e-07')
    """
    if np.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value and not 1e-3 <= abs(value) < 1e15:
        return f"{value:.4g}"
    return f"{value + 0.0:.4f}".rstrip("0").rstrip(".")


def format_point(coordinates: Sequence[Any] | Any) -> str:
    """A row of numbers or words in brackets.

    >>> format_point([1.5, 1.0, "teacher"])
    '(1.5, 1, teacher)'
    """
    return f"({shortened(list(coordinates), ', ', 'values', format_cell)})"


def counted(count: int, noun: str) -> str:
    """A number of things.

    >>> counted(1, "row"), counted(2500, "row")
    ('1 row', '2,500 rows')
    """
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def cluster_name(label: int) -> str:
    """The course counts clusters from 1, so label 0 is C1."""
    return "noise" if label == NOISE else f"C{label + 1}"


def numbered(heading: str, cells: Iterable[Any]) -> dict[str, Any]:
    """One column for each cluster: heading_1, heading_2, ..."""
    return {f"{heading}_{number}": cell for number, cell in enumerate(cells, start=1)}


def shortened(items: Any, separator: str, noun: str, write: Any = str) -> str:
    """Join a short list whole; give the start of a long one, and its length."""
    if len(items) <= _LONGEST_LIST:
        return separator.join(map(write, items))
    return f"{separator.join(map(write, items[:_SHORTENED_TO]))} … ({len(items):,} {noun})"


def format_cell(cell: Any) -> str:
    """A number, a word or a gap."""
    if pd.isna(cell):
        return "missing"
    return format_number(float(cell)) if isinstance(cell, float | np.floating) else str(cell)


class RowNames:
    """The input's row names, looked up by position.

    >>> names = RowNames(pd.Index(["a", "b", "c"]))
    >>> names[2], names.members([0, 1]), names.partition(np.array([0, 1, 0]))
    ('c', 'a b', 'a c | b')
    """

    def __init__(self, index: pd.Index) -> None:
        self.index = index

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, position: Any) -> str:
        return str(self.index[position])

    def members(self, positions: Any) -> str:
        """The rows at these positions, in the order given."""
        return shortened(positions, self._separator, "rows", self.__getitem__)

    def partition(self, labels: Integers) -> str:
        """Every cluster's members, in the order of the clusters' first rows, without noise."""
        clusters = pd.unique(labels[labels != NOISE])
        return shortened(
            clusters, " | ", "clusters", lambda label: self.members(np.flatnonzero(labels == label))
        )

    def positions(self, parameter: str, names: Iterable[Any]) -> Integers:
        """Where the rows that a parameter names are."""
        names = list(names)
        found = self.index.get_indexer_for(names)
        if len(found) == len(names) and (found >= 0).all():
            return found.astype(np.int64)
        counts = [np.count_nonzero(self.index.get_indexer_for([name]) >= 0) for name in names]
        name, count = next(each for each in zip(names, counts, strict=True) if each[1] != 1)
        raise ValueError(
            f"{parameter} names {name!r}, but {'several rows' if count else 'no row'} of the table "
            "go by that name. Use names that occur once in the index: "
            f"{self.members(range(len(self)))}."
        )

    @cached_property
    def _separator(self) -> str:
        return ", " if any(" " in str(name) for name in self.index[:1000]) else " "
