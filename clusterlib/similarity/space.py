"""Rows together with the metric that measures them: what every method with a `metric` fits."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from clusterlib.core.arrays import Flags, Floats, TableLike, kernel_ready
from clusterlib.core.kinds import Kind
from clusterlib.core.memory import require_memory
from clusterlib.core.parameters import check_choice, check_number
from clusterlib.core.schema import Schema, refuse_empty_rows
from clusterlib.core.table import Table, as_table
from clusterlib.similarity import metrics
from clusterlib.similarity.given import given_distances, given_matrix
from clusterlib.similarity.metrics import Metric, fill_matrix

_MINKOWSKI_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "minkowski": None}
_PER_COLUMN = ("matching", "jaccard", "gower")
METRICS = (*_MINKOWSKI_POWERS, "cosine", *_PER_COLUMN)

_SCALABLE = "Cluster a sample, or use a method that needs no matrix, such as KMeans or BIRCH."


@dataclass(frozen=True, eq=False)
class Space:
    """Encoded rows and a fitted metric.

    Kernels pass `metric`, a row of `points`, and `columns` to `metrics.distances_from`, and so
    serve every metric. Under "precomputed", `points` is the user's own matrix: never write to it.
    """

    name: str
    metric: Metric
    schema: Schema
    points: Floats
    index: Any  # the row names

    @classmethod
    def of(
        cls,
        table: Table,
        schema: Schema,
        metric: str | None = None,
        p: float = 2,
        asymmetric: Iterable[Hashable] | None = None,
        *,
        allow_missing: bool = False,
    ) -> Self:
        """Fit a metric to a table, so that every distance between its rows is defined.

        `allow_missing` lets the Minkowski metrics skip gaps too, and leaves it to the caller to
        `refuse_undefined` distances.
        """
        name = _metric_name(table, metric)
        if name == "precomputed":
            given = Metric(metrics.PRECOMPUTED, 1.0, np.empty(0), np.empty(0, bool))
            return cls(name, given, schema, given_matrix(table), table.frame.index)
        is_asymmetric = _asymmetric_columns(name, table, asymmetric)
        if name == "matching" and any(column.levels is None for column in schema.columns):
            schema = Schema.of(table, categorical=schema.names)
        points = _encode(name, schema, is_asymmetric, table, allow_missing)
        formula, power = _formula(name, p, allow_missing)
        fitted = Metric(formula, power, _ranges(name, schema, points), is_asymmetric)
        space = cls(name, fitted, schema, points.copy(), table.frame.index)
        if name in _PER_COLUMN and not allow_missing:
            space.refuse_undefined(space)
        return space

    @classmethod
    def of_rows(
        cls,
        X: TableLike,
        metric: str | None,
        p: float = 2,
        asymmetric: Any = None,
        categorical: Any = None,
    ) -> Self:
        """The same, from the arguments of a public function."""
        table = as_table(X)
        return cls.of(table, Schema.of(table, categorical), metric, p, asymmetric)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def is_precomputed(self) -> bool:
        return self.metric.formula == metrics.PRECOMPUTED

    @property
    def is_euclidean(self) -> bool:
        return self.metric.formula == metrics.EUCLIDEAN

    @cached_property
    def columns(self) -> Floats:
        """The rows stored column by column. Any selection `columns[:, rows]` works as well."""
        if self.is_precomputed:
            return np.arange(len(self), dtype=float).reshape(1, -1)
        return kernel_ready(self.points.T)

    def new_rows(self, table: Table, *, allow_missing: bool = False) -> Self:
        """Aligned new rows under the fitted metric: its ranges and categories do not change."""
        if self.is_precomputed:
            points = given_distances(table)
        else:
            points = _encode(self.name, self.schema, self.metric.asymmetric, table, allow_missing)
        return replace(self, points=points, index=table.frame.index)

    def between(self, points: Floats, others: Any = slice(None)) -> Floats:
        """Distances from encoded `points`, such as `self.points[rows]`, to the rows `others`."""
        columns = kernel_ready(self.columns[:, others])
        out = np.empty((len(points), columns.shape[1]))
        fill_matrix.in_blocks(
            len(points), self.metric, kernel_ready(points), columns, out, task="distances"
        )
        return out

    def matrix(self, remedy: str = _SCALABLE) -> Floats:
        """All distances, or an error if they do not fit in memory. Not a copy of a given matrix."""
        if self.is_precomputed:
            return self.points
        require_memory(8 * len(self) ** 2, f"The distance matrix of {len(self):,} rows", remedy)
        return self.between(self.points)

    def refuse_undefined(self, other: Self, rows: Any = slice(None)) -> None:
        """Name a row of `other` and one of these `rows` that have no column in common."""
        ours, theirs = ~np.isnan(self.points[rows]), ~np.isnan(other.points)
        if (ours.all(axis=0) & theirs.all(axis=0)).any():
            return
        patterns, first = np.unique(theirs, axis=0, return_index=True)
        could_miss = patterns.sum(axis=1) + ours.sum(axis=1).min() <= ours.shape[1]
        our_patterns, our_first = np.unique(ours, axis=0, return_index=True)
        for row in np.sort(first[could_miss]):
            if (is_disjoint := ~our_patterns[:, theirs[row]].any(axis=1)).any():
                partner = self.index[rows][our_first[is_disjoint].min()]
                raise ValueError(
                    f"Rows {other.index[row]} and {partner} have no column in which both have a "
                    "value, so their distance is undefined. Drop one of them, or fill in a cell."
                )


def _metric_name(table: Table, metric: str | None) -> str:
    if metric is None and table.resembles_distances:
        raise ValueError(
            "The table is square, symmetric and zero on the diagonal. Which is meant? Pass "
            "metric='precomputed' if it holds distances, or metric='euclidean' if coordinates."
        )
    name = "euclidean" if metric is None else metric
    return check_choice("metric", name, (*METRICS, "precomputed"))


def _formula(name: str, p: float, has_gaps: bool) -> tuple[int, float]:
    if name not in _MINKOWSKI_POWERS:
        formula, power = metrics.COSINE if name == "cosine" else metrics.PER_COLUMN, 1.0
    else:
        power = _MINKOWSKI_POWERS[name] or check_number("p", p, at_least=1, at_most=np.inf)
        quick = {} if has_gaps else {1.0: metrics.MANHATTAN, 2.0: metrics.EUCLIDEAN}
        formula = quick.get(power, metrics.MINKOWSKI)
    if name != "minkowski" and p != 2:
        raise ValueError(f"p={p!r} has no effect on metric={name!r}. Use metric='minkowski'.")
    return formula, power


def _asymmetric_columns(name: str, table: Table, asymmetric: Any) -> Flags:
    flags = np.full(table.frame.shape[1], name == "jaccard")
    if (positions := table.positions("asymmetric", asymmetric)) and name != "gower":
        raise ValueError(f"asymmetric has no effect on metric={name!r}. Use metric='gower'.")
    flags[positions] = True
    return flags


def _encode(name: str, schema: Schema, asymmetric: Flags, table: Table, gaps: bool) -> Floats:
    if name == "cosine":
        return _unit_rows(table, schema.numbers(table))
    if name in _MINKOWSKI_POWERS:
        points = schema.numbers(table, allow_missing=gaps)
    else:
        points = schema.encode(table)
        _refuse_non_binary(schema, asymmetric, points)
    if gaps or name in _PER_COLUMN:
        refuse_empty_rows(table, points)
    return points


def _unit_rows(table: Table, points: Floats) -> Floats:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    if not lengths.all():
        raise ValueError(
            f"Row {table.frame.index[lengths.argmin()]} is all zeros, so it has no direction and "
            "no cosine distance. Drop it, or use another metric."
        )
    return points / lengths


def _refuse_non_binary(schema: Schema, asymmetric: Flags, points: Floats) -> None:
    for position in np.flatnonzero(asymmetric):
        column, values = schema.columns[position], points[:, position]
        if column.kind is Kind.NOMINAL or not np.isin(values[~np.isnan(values)], (0, 1)).all():
            raise ValueError(
                f"Column {column.name!r} must hold only 0 and 1, or False and True, to say which "
                "state is the presence. Convert it (pd.get_dummies gives one column per state), "
                "drop it, or leave it symmetric under metric='gower'."
            )


def _ranges(name: str, schema: Schema, points: Floats) -> Floats:
    """Gower's divisors: the observed range of a number, the declared range of an ordinal."""
    ranges = np.zeros(len(schema.columns))
    for position, column in enumerate(schema.columns if name == "gower" else ()):
        if column.kind is Kind.ORDINAL:
            ranges[position] = column.n_levels - 1
        elif column.kind is Kind.NUMERIC:
            values = points[:, position]
            ranges[position] = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    return ranges
