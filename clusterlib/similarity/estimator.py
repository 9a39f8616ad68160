"""The base of every method that takes a `metric`."""

from dataclasses import KW_ONLY, field
from typing import Any

from clusterlib.core.arrays import Floats, TableLike
from clusterlib.core.estimator import Clusterer, with_parameters
from clusterlib.core.table import Table
from clusterlib.similarity.space import Space


@with_parameters
class MetricClusterer(Clusterer):
    """A method that takes the parameters of `pairwise_distances`, besides its own."""

    _: KW_ONLY
    metric: str | None = None
    p: float = 2
    asymmetric: Any = None
    categorical: Any = None
    space_: Space = field(init=False)

    def _measure(self, table: Table) -> Space:
        """Fit the metric to the table, and keep the result as `space_`."""
        self.space_ = Space.of(table, self.schema_, self.metric, self.p, self.asymmetric)
        return self.space_

    def _new_points(self, X: TableLike, compared_with: Any = slice(None)) -> Floats:
        """New rows, encoded, each with a defined distance to the fitted rows `compared_with`."""
        table = self._new_rows(X)
        new = self.space_.new_rows(table)
        if not new.is_precomputed:
            self.space_.refuse_undefined(new, compared_with)
        return new.points

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric in ("gower", "matching", "jaccard")
        return tags
