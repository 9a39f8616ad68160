"""A table's rows with their metric and their clusters: what an internal index judges."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from clusterlib.core.arrays import Floats, TableLike
from clusterlib.core.progress import progress
from clusterlib.core.schema import Schema
from clusterlib.core.table import as_table
from clusterlib.evaluation.labels import Labels
from clusterlib.similarity.space import Space

_CELLS_AT_A_TIME = 2**21


class Clustering(NamedTuple):
    """Noise rows help to fit the metric, as they did in the clustering, and take no other part."""

    space: Space
    labels: Labels

    @classmethod
    def of(cls, X: TableLike, labels: Any, metric: str | None = None, **options: Any) -> Self:
        return cls(space_of(X, metric, **options), Labels.of_clusters(labels, X))


def space_of(X: TableLike, metric: str | None = None, **options: Any) -> Space:
    """The rows of `X` under a metric, checked as an estimator would check them."""
    table = as_table(X)
    if metric != "precomputed":
        table.refuse_row_counter()
    return Space.of_rows(table, metric, **options)


def coordinates_of(X: TableLike, index: str) -> Floats:
    """The rows of `X` as numbers, for an index that needs them. May be the user's own array."""
    table = as_table(X)
    if table.resembles_distances:
        raise ValueError(
            f"The table looks like a distance matrix, but {index} needs coordinates. Use "
            "silhouette_score or dunn_score with metric='precomputed'."
        )
    table.refuse_row_counter()
    return Schema.of(table).numbers(table)


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Cut a table that is too large to hold into blocks of rows that are not."""
    size = max(1, _CELLS_AT_A_TIME // n_columns)
    starts = range(0, n_rows, size)
    for start in progress(starts, "blocks of rows") if len(starts) > 1 else starts:
        yield slice(start, min(start + size, n_rows))
