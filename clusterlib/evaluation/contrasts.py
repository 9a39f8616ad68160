"""How each cluster differs from the other rows, on one scale for every kind of column.

Draw a row from the cluster and one from outside it. The contrast is the chance that the first has
the higher value, less the chance that the second has: from -1 to 1. For a category it is the
difference of two shares. It depends on ranks alone, so no unit and no outlier can sway it.
Time n·d·log n.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Floats, Integers, TableLike
from clusterlib.core.kinds import Kind
from clusterlib.core.parameters import check_choice
from clusterlib.core.schema import Column, Schema
from clusterlib.core.table import as_table
from clusterlib.evaluation.labels import Labels

_MOST_LEVELS = 50


class Trait(NamedTuple):
    """Something that rows have more or less of: an amount, one category, or a gap in a column."""

    column: Column
    name: str
    contrasts: Floats  # one for each group
    shares: Floats | None = None  # [inside or outside, group]; None for an amount
    opposite: str = ""  # the name for lacking it


class Groups:
    """A table's rows by cluster. Noise, if there is any, is the last group."""

    def __init__(self, X: TableLike, labels: Any, average: str, categorical: Any) -> None:
        self.average, table = check_choice("average", average, ("median", "mean")), as_table(X)
        codes, names = Labels.of_clusters(labels, X)
        self.names = pd.Index([*names, *["noise"] * bool((codes == NOISE).any())], name="cluster")
        self.codes = np.where(codes == NOISE, len(names), codes)
        self.sizes = np.bincount(self.codes)
        schema = Schema.of(table, categorical)
        self.columns = dict(zip(schema.names, schema.columns, strict=True))
        self._cells = dict(zip(schema.names, schema.encode(table).T.copy(), strict=True))

    def typical(self, column: Column, average: str | None = None) -> Floats:
        """Each group's average, middle level or commonest category, encoded."""
        return self._typical(column, self.codes, len(self.names), average or self.average)

    def typical_overall(self, column: Column, average: str | None = None) -> float:
        return self._typical(column, np.zeros_like(self.codes), 1, average or self.average)[0]

    def traits(self) -> Iterator[Trait]:
        """For each column: its amount or its commonest categories, and then its gaps."""
        for column, values in zip(self.columns.values(), self._cells.values(), strict=True):
            is_present = ~np.isnan(values)
            groups, present = self.codes[is_present], values[is_present]
            counts = self._count(groups)
            if column.levels is None or column.kind is Kind.ORDINAL:
                yield Trait(column, str(column.name), _rank_contrasts(present, groups, counts))
            else:
                for level in _levels_to_compare(column, present):
                    value = column.levels[level]
                    opposite = "= False" if column.kind is Kind.BINARY else f"≠ {value}"
                    names = [f"{column.name} = {value}", f"{column.name} {opposite}"]
                    yield _share_trait(column, names, self._count(groups[present == level]), counts)
            if not is_present.all():
                names = [f"{column.name} missing", f"{column.name} given"]
                yield _share_trait(column, names, self.sizes - counts, self.sizes)

    def _count(self, groups: Integers) -> Integers:
        return np.bincount(groups, minlength=len(self.names))

    def _typical(self, column: Column, groups: Integers, n_groups: int, average: str) -> Floats:
        values = pd.Series(self._cells[column.name])
        if column.kind is Kind.NUMERIC:
            typical = values.groupby(groups).agg(average)
        elif column.kind is Kind.ORDINAL:
            typical = values.groupby(groups).quantile(0.5, interpolation="lower")
        else:
            counts = values.groupby([groups, values]).size()
            pairs = counts.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
            typical = pairs.set_axis(["group", "level"], axis=1).groupby("group")["level"].first()
        return typical.reindex(range(n_groups)).to_numpy()


def _levels_to_compare(column: Column, codes: Floats) -> list[int]:
    """A value that occurs once in a long table, such as a name, says nothing of a cluster."""
    if column.kind is Kind.BINARY:
        return [1]
    counts = np.bincount(codes.astype(int))
    commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    return sorted(commonest[counts[commonest] > (len(counts) > _MOST_LEVELS)].tolist())


def _rank_contrasts(values: Floats, groups: Integers, counts: Integers) -> Floats:
    _, position, copies = np.unique(values, return_inverse=True, return_counts=True)
    wins_less_losses = (2 * copies.cumsum() - copies - len(values))[position]
    # Comparisons within a group cancel, which leaves those with the other rows.
    totals = np.bincount(groups, wins_less_losses, len(counts))
    return totals / np.maximum(counts * (len(values) - counts), 1)


def _share_trait(column: Column, names: list[str], hits: Integers, counts: Integers) -> Trait:
    with np.errstate(invalid="ignore"):
        shares = np.array([hits / counts, (hits.sum() - hits) / (counts.sum() - counts)])
    return Trait(column, names[0], np.nan_to_num(shares[0] - shares[1]), shares, names[1])


def contrast_table(X: TableLike, labels: Any, *, categorical: Any = None) -> pd.DataFrame:
    """The contrast of each amount, category and gap (down) in each cluster (across).

    1 means that every row of the cluster has more of it than every other row, -1 that every row
    has less, and 0 that neither side tends to. The parameters are those of `profile`.

    >>> contrast_table([[1, "a"], [3, "a"], [2, "a"], [4, "b"]], [0, 0, 1, 1])[0].to_dict()
    {'0': -0.5, '1 = a': 0.5, '1 = b': -0.5}
    """
    groups = Groups(X, labels, "median", categorical)
    traits = list(groups.traits())
    names = pd.Index([trait.name for trait in traits], name="trait")
    return pd.DataFrame([trait.contrasts for trait in traits], names, groups.names)
