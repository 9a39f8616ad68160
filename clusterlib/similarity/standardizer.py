"""Put numeric columns on a common scale, so that their units do not decide the clusters."""

from dataclasses import KW_ONLY
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import Floats, TableLike, central_value
from clusterlib.core.estimator import TableEstimator, with_parameters
from clusterlib.core.kinds import Kind
from clusterlib.core.parameters import check_choice
from clusterlib.core.table import Table
from clusterlib.core.ties import TOLERANCE

METHODS = ("min_max", "z_score", "z_score_mean_deviation", "mean_index")


class Scaling(NamedTuple):
    """(value - origin - centre) / scale, for each column. Missing cells are skipped.

    The origin is subtracted first, on its own, so that large offsets cost no digits.
    """

    origin: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, values: Floats, method: str) -> Self:
        """The scaling that a method gives these columns."""
        if method == "mean_index":
            zeros = np.zeros(values.shape[1])
            return cls(zeros, zeros, _mean(values))
        origin = central_value(values)
        shifted = values - origin
        if method == "min_max":
            centre = np.nan_to_num(np.fmin.reduce(shifted))
            scale = np.fmax.reduce(shifted) - centre
        else:
            centre = _mean(shifted)
            deviations = np.abs(shifted - centre)
            scale = np.sqrt(_mean(deviations**2)) if method == "z_score" else _mean(deviations)
        return cls(origin, centre, np.where(scale > 0, scale, 1.0))  # a constant column becomes 0

    def apply(self, values: Floats) -> Floats:
        return (values - self.origin - self.centre) / self.scale

    def undo(self, values: Floats) -> Floats:
        return values * self.scale + self.centre + self.origin


@with_parameters
class Standardizer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Rescale each numeric column. Other columns, and missing cells, pass through unchanged.

    Parameters
    ----------
    method : str
        ``"min_max"``: (value - minimum) / range.
        ``"z_score"``: (value - mean) / standard deviation, with divisor n, as in most software.
        ``"z_score_mean_deviation"``: (value - mean) / mean absolute deviation, as in the course.
        ``"mean_index"``: value / mean.
    categorical : list of column names, optional
        Numeric columns whose values are codes, and must stay as they are.

    Attributes
    ----------
    center_, scale_ : array
        What is subtracted from each numeric column, and what it is then divided by.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.Standardizer("min_max").fit_transform([[10, 1], [20, 2], [50, 3]])
    array([[0.  , 0.  ],
           [0.25, 0.5 ],
           [1.  , 1.  ]])
    """

    method: str = "z_score"
    _: KW_ONLY
    categorical: Any = None

    def _fit(self, table: Table) -> None:
        check_choice("method", self.method, METHODS)
        self._numeric = np.flatnonzero([c.kind is Kind.NUMERIC for c in self.schema_.columns])
        values = self._numeric_cells(table)
        self._scaling = Scaling.of(values, self.method)
        self.center_ = self._scaling.origin + self._scaling.centre
        self.scale_ = self._scaling.scale
        self._statistics = self._describe(values)
        if self.method == "mean_index":
            is_zero = np.abs(self.scale_) <= TOLERANCE * _mean(np.abs(values))
            if is_zero.any():
                raise ValueError(
                    f"Column {self._statistics.columns[is_zero].tolist()[0]!r} has mean 0, which "
                    "method='mean_index' would divide by. Use 'z_score' or 'min_max'."
                )

    def transform(self, X: TableLike) -> pd.DataFrame | Floats:
        """Rescale rows with the fitted statistics. A DataFrame stays a DataFrame."""
        table = self._new_rows(X)
        return self._with_numeric(table, self._scaling.apply(self._numeric_cells(table)))

    def inverse_transform(self, X: TableLike) -> pd.DataFrame | Floats:
        """Bring rescaled rows, such as cluster centres, back to the original units."""
        table = self._new_rows(X)
        values = self._scaling.undo(self._numeric_cells(table))
        if not self.schema_.is_labelled:
            return self._with_numeric(table, values)
        frame = table.frame.set_axis(self.schema_.names, axis="columns").copy()
        for position, column in zip(self._numeric, values.T, strict=True):
            frame.isetitem(position, self.schema_.columns[position].decode(column).array)
        return frame

    def step_table(self) -> pd.DataFrame:
        """The maximum, minimum, mean and mean absolute deviation of each numeric column."""
        check_is_fitted(self)
        return self._statistics.copy()

    def _numeric_cells(self, table: Table) -> Floats:
        cells = self.schema_.encode(table)
        return cells if len(self._numeric) == cells.shape[1] else cells[:, self._numeric]

    def _with_numeric(self, table: Table, values: Floats) -> pd.DataFrame | Floats:
        if len(self._numeric) == table.frame.shape[1]:
            frame = pd.DataFrame(values, *table.frame.axes, copy=False)
            return frame if table.is_labelled else values
        frame = table.frame.copy()
        for position, column in zip(self._numeric, values.T, strict=True):
            frame.isetitem(position, column)
        return frame if table.is_labelled else frame.to_numpy()

    def _describe(self, values: Floats) -> pd.DataFrame:
        mean = _mean(values)
        statistics = {
            "max": np.fmax.reduce(values),
            "min": np.fmin.reduce(values),
            "mean": mean,
            "mean_absolute_deviation": _mean(np.abs(values - mean)),
        }
        names = [self.schema_.names[position] for position in self._numeric]
        return pd.DataFrame(statistics, names).T.rename_axis("statistic")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _mean(values: Floats) -> Floats:
    """The mean of each column's present cells; 0 for a column with none."""
    is_present = ~np.isnan(values)
    if is_present.all():
        return np.einsum("ij->j", values) / len(values)
    return np.nansum(values, axis=0) / np.maximum(is_present.sum(axis=0), 1)
