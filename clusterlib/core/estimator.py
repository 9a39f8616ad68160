"""What every estimator shares: scikit-learn's protocol, and the step table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Self, TypeAlias, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import Floats, Integers, TableLike, central_value
from clusterlib.core.schema import Schema
from clusterlib.core.table import Table, as_table
from clusterlib.core.wording import RowNames

Steps: TypeAlias = int | Iterable[int] | None
StepRow: TypeAlias = dict[str, Any]
Estimator = TypeVar("Estimator")

_LONGEST_TABLE = 60
_SUMMARY_STEPS = 6
_FEW_COLUMNS = 4


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def with_parameters(estimator: type[Estimator]) -> type[Estimator]:
    """Make the annotated names of a class its parameters, which its constructor only stores."""
    return dataclass(estimator, eq=False, repr=False)  # scikit-learn's base class supplies these


class TableEstimator(BaseEstimator, ABC):
    """An estimator that learns from a table. Subclasses write `_fit`."""

    schema_: Schema

    def fit(self, X: TableLike, y: Any = None) -> Self:
        """Learn from the rows of `X`, a DataFrame or an array. `y` is ignored."""
        with self._fitting(X) as table:
            self._fit(table)
        return self

    @abstractmethod
    def _fit(self, table: Table) -> None:
        """Check the parameters, run the method and store its results."""

    @contextmanager
    def _fitting(self, X: TableLike) -> Iterator[Table]:
        """Start a fit afresh; if it fails or is interrupted, the previous fit is put back."""
        before = vars(self).copy()
        try:
            for fitted in [name for name in before if name.endswith("_")]:
                delattr(self, fitted)
            table = as_table(X)
            self._remember(table)
            yield table
        except BaseException:
            self.__dict__ = before
            raise

    def _remember(self, table: Table) -> None:
        if getattr(self, "metric", None) != "precomputed":
            table.refuse_row_counter()
        self.schema_ = Schema.of(table, self._categorical_columns(table))
        self.n_features_in_ = len(self.schema_.columns)
        if all(isinstance(name, str) for name in self.schema_.names):
            self.feature_names_in_ = np.array(self.schema_.names, dtype=object)

    def _categorical_columns(self, table: Table) -> Any:
        """The numeric columns whose values are codes."""
        return getattr(self, "categorical", None)

    def _new_rows(self, X: TableLike) -> Table:
        """Rows to predict or transform, with their columns in the fitted order."""
        check_is_fitted(self)
        return self.schema_.align(X, type(self).__name__)


class Clusterer(ClusterMixin, TableEstimator):
    """A clustering method that can show its steps.

    `_fit` stores `labels_` and a compact record of its decisions. `_step_rows` reads that record
    and decides nothing again.
    """

    labels_: Integers
    row_names_: RowNames

    def step_table(self, steps: Steps = None) -> pd.DataFrame:
        """The fit, step by step, laid out as in the course.

        Parameters
        ----------
        steps : int or iterable of int, optional
            Which steps to show, counted from 1, such as ``range(10, 21)``. By default all of
            them, or the first and last six of a fit with more than sixty.
        """
        rows = list(self._step_rows(self.chosen_steps(steps)))
        table = pd.DataFrame(rows)
        return table.set_index(table.columns[0]) if rows else table

    def chosen_steps(self, steps: Steps = None) -> list[int]:
        """The step numbers that `step_table(steps)` shows, in rising order."""
        check_is_fitted(self)
        last = self._count_steps()
        if steps is None:
            every = range(1, last + 1)
            is_long = last > _LONGEST_TABLE
            return [*every[:_SUMMARY_STEPS], *every[-_SUMMARY_STEPS:]] if is_long else [*every]
        chosen: set[int] = set()
        for step in steps if isinstance(steps, Iterable) else [steps]:
            if not isinstance(step, Integral) or not 1 <= int(step) <= last:
                raise ValueError(f"steps must be whole numbers from 1 to {last}, not {step!r}.")
            chosen.add(int(step))
        return sorted(chosen)

    @abstractmethod
    def _count_steps(self) -> int:
        """How many steps the fit took."""

    @abstractmethod
    def _step_rows(self, steps: list[int]) -> Iterable[StepRow]:
        """One row or more for each of these steps; a row's first entry is its step number."""

    def _remember(self, table: Table) -> None:
        super()._remember(table)
        self.row_names_ = RowNames(table.frame.index)

    def _centred_coordinates(self, table: Table, order: Any = "C") -> tuple[Floats, Floats]:
        """A copy of the coordinates that is safe to add up, and its origin."""
        coordinates = self._coordinates(table, any_layout=True)
        origin = central_value(coordinates)
        if len(origin) > _FEW_COLUMNS:
            return np.subtract(coordinates, origin, order=order), origin
        centred = np.empty(coordinates.shape, order=order)
        for column in range(len(origin)):  # NumPy is slow to loop over many short rows
            np.subtract(coordinates[:, column], origin[column], out=centred[:, column])
        return centred, origin

    def _coordinates(self, table: Table, *, any_layout: bool = False) -> Floats:
        """The rows as numbers, for a method that needs coordinates and takes no metric."""
        if table.resembles_distances:
            raise ValueError(
                f"The table looks like a distance matrix, but {type(self).__name__} needs "
                "coordinates. Use PAM, AGNES or DBSCAN with metric='precomputed'; or, if the "
                "cells really are measurements, pass the columns in another order."
            )
        return self.schema_.numbers(table, any_layout=any_layout)
