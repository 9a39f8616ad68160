"""Turn a table into numbers and back, the same way for fitted rows and for new ones."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats, TableLike, kernel_ready
from clusterlib.core.kinds import Kind, as_numbers, in_units_of, kind_of
from clusterlib.core.table import Table, as_table

UNSEEN = -1.0  # the code of a category that the fitted table lacks: it matches nothing
_LARGEST = 1e140  # sums of squared differences must neither overflow nor vanish

_TEXT_REMEDY = (
    "Drop it or make it the index, declare its order with pd.Categorical(..., ordered=True), or "
    "use a method for mixed tables: KPrototypes, or one that takes metric='gower'."
)
_GAP_REMEDY = (
    "Drop such rows with dropna(), fill them in, or use a method that skips missing cells: "
    "KPrototypes, or one that takes metric='gower'."
)


@dataclass(eq=False)  # a frozen one is slow to make, and a given matrix has thousands
class Column:
    """What a fit remembers of a column."""

    name: Hashable
    kind: Kind
    levels: pd.Index | None = None  # a code is a position in these; None for numeric columns
    example: pd.Series | None = None  # one cell, to tell dates from numbers

    @classmethod
    def of(cls, cells: pd.Series, kind: Kind) -> Self:
        """Levels keep their declared order, or else the order in which they first appear."""
        if kind is Kind.NUMERIC:
            return cls(cells.name, kind, example=cells.dropna().iloc[:1].copy())
        if kind is Kind.BINARY:
            return cls(cells.name, kind, pd.Index([False, True], dtype=object))
        levels = cells.cat.categories if kind is Kind.ORDINAL else pd.factorize(cells)[1]
        return cls(cells.name, kind, pd.Index(levels.tolist(), dtype=object, tupleize_cols=False))

    @property
    def n_levels(self) -> int:
        return 0 if self.levels is None else len(self.levels)

    def encode(self, cells: pd.Series) -> Floats:
        if self.levels is None:
            if (kind := kind_of(cells)) not in (Kind.NUMERIC, Kind.BINARY) and cells.notna().any():
                raise ValueError(
                    f"Column {self.name!r} was numeric in the fitted table but is {kind.value} "
                    "here. Convert it with pd.to_numeric."
                )
            return as_numbers(cells).to_numpy()
        found, values = pd.factorize(cells)
        code_of = {level: code for code, level in enumerate(self.levels)}
        codes = [code_of.get(value, UNSEEN) for value in values.tolist()]
        if self.kind is not Kind.NOMINAL and UNSEEN in codes:
            raise ValueError(
                f"Column {self.name!r} holds {values.tolist()[codes.index(UNSEEN)]!r}, which is "
                f"not among its levels {self.levels.tolist()}. Correct it, or fit with that level."
            )
        return np.array([*codes, np.nan])[found]

    def decode(self, codes: Floats) -> pd.Series:
        if self.levels is None:
            numbers = pd.Series(codes)
            return numbers if self.example is None else in_units_of(self.example, numbers)
        positions = np.nan_to_num(codes, nan=UNSEEN).astype(int)
        cells = pd.Series(pd.Categorical.from_codes(positions, self.levels, ordered=True))
        return cells if self.kind is Kind.ORDINAL else cells.astype(object).infer_objects()


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns of a fitted table."""

    columns: tuple[Column, ...]
    is_labelled: bool

    @classmethod
    def of(cls, table: Table, categorical: Iterable[Hashable] | None = None) -> Self:
        """Read the columns off a table. `categorical` names numeric columns that hold codes."""
        coded = set(table.positions("categorical", categorical))
        columns = []
        for position, (name, kind) in enumerate(zip(table.frame.columns, table.kinds, strict=True)):
            if position in coded and kind is Kind.NUMERIC:
                kind = Kind.NOMINAL
            if kind is Kind.NUMERIC and table.is_plain:
                columns.append(Column(name, kind))
            else:
                columns.append(Column.of(table.frame.iloc[:, position], kind))
        return cls(tuple(columns), table.is_labelled)

    @property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    def including(self, table: Table) -> Self:
        """This schema, with the categories that first appear in an aligned `table` appended."""
        columns = list(self.columns)
        for position, known in enumerate(columns):
            if known.kind is Kind.NOMINAL and known.levels is not None:
                found = Column.of(table.frame.iloc[:, position], known.kind).levels
                columns[position] = replace(known, levels=known.levels.append(found).unique())
        return replace(self, columns=tuple(columns))

    def align(self, X: TableLike, fitted_by: str = "the fitted model") -> Table:
        """New rows with their columns in the fitted order; by name, when both have names."""
        table = as_table(X)
        given = table.frame.columns.tolist()
        if self.is_labelled and table.is_labelled and given != self.names:
            if absent := [name for name in self.names if name not in given]:
                raise ValueError(
                    f"The table lacks the column(s) {absent}, which {fitted_by} needs. "
                    f"Add or rename them; it has {given}."
                )
            return as_table(table.frame[self.names])
        if len(given) != len(self.columns):
            raise ValueError(
                f"X has {len(given)} features, but {fitted_by} is expecting {len(self.columns)} "
                f"features as input. Give the columns {self.names}."
            )
        return table

    def encode(self, table: Table, *, any_layout: bool = False) -> Floats:
        """Numbers as they are, categories as codes, and missing cells as NaN.

        The result may be the user's own array: copy it before changing or keeping it. A caller
        that copies it anyway passes `any_layout`, to spare a DataFrame a second copy.
        """
        if table.is_plain and all(column.levels is None for column in self.columns):
            cells = table.view if any_layout else table.array
        else:
            pairs = zip(self.columns, table.frame.items(), strict=True)
            cells = kernel_ready(np.array([column.encode(item[1]) for column, item in pairs]).T)
        _check_magnitude(table, cells)
        return cells

    def decode(self, cells: Floats, index: Any = None) -> pd.DataFrame:
        """Encoded rows in the table's own words and units."""
        pairs = zip(self.columns, cells.T, strict=True)
        frame = pd.DataFrame({column.name: column.decode(codes) for column, codes in pairs})
        return frame if index is None else frame.set_axis(index)

    def numbers(
        self, table: Table, *, allow_missing: bool = False, any_layout: bool = False
    ) -> Floats:
        """Coordinates for a numeric method: ordinal levels are spread from 0 to 1; text is refused.

        The result may be the user's own array: copy it before changing or keeping it.
        """
        for column in self.columns:
            if column.kind is Kind.NOMINAL:
                raise ValueError(
                    f"Column {column.name!r} holds text or categories, but this calculation needs "
                    f"numbers. {_TEXT_REMEDY}"
                )
        cells = self.encode(table, any_layout=any_layout)
        if not allow_missing and np.isnan(cells.min()):
            table.refuse_cell(np.isnan(cells), "a missing value (NaN)", _GAP_REMEDY)
        spans = np.array([max(column.n_levels - 1, 1) for column in self.columns])
        return cells / spans if spans.max() > 1 else cells


def refuse_empty_rows(table: Table, cells: Floats) -> None:
    """Refuse a row with no value at all, which is no nearer to one cluster than to another."""
    if (is_empty := np.isnan(cells).all(axis=1)).any():
        raise ValueError(
            f"Row {table.frame.index[is_empty.argmax()]} has no value at all (every cell is NaN). "
            "Drop such rows with dropna(how='all')."
        )


def _check_magnitude(table: Table, cells: Floats) -> None:
    largest = max(np.fmax.reduce(cells, axis=None), -np.fmin.reduce(cells, axis=None))
    if largest == np.inf:
        table.refuse_cell(np.isinf(cells), "an infinite value", "Correct or drop it.")
    if largest > _LARGEST or 0 < largest < 1 / _LARGEST:
        table.refuse_cell(
            np.abs(cells) == largest,
            f"a value of size {largest:.0e}, whose square is out of the computer's range,",
            "Correct it, or change the unit.",
        )
