"""Labels of any type, checked and numbered."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Integers, TableLike
from clusterlib.core.wording import counted


class Labels(NamedTuple):
    """Each row's group as a position in `names`, which are sorted; -1 for a row in no group."""

    codes: Integers
    names: pd.Index

    @classmethod
    def of(cls, labels: Any, parameter: str) -> Self:
        """Every value names a group, -1 included. A missing label is in no group."""
        if np.ndim(labels) != 1 or len(labels) == 0:
            raise ValueError(
                f"{parameter} must be a list with one label for each row, but its shape is "
                f"{np.shape(labels)}. Pass a fitted model's labels_, or one column of a table."
            )
        codes, names = pd.factorize(pd.Series(labels), sort=True)
        return cls(codes.astype(np.int64, copy=False), pd.Index(names.tolist()))

    @classmethod
    def of_clusters(cls, labels: Any, X: TableLike = None) -> Self:
        """The clusters of the rows of `X`. A label that is -1 or missing marks noise."""
        codes, names = cls.of(labels, "labels")
        if X is not None and len(codes) != (n_rows := len(X)):
            raise ValueError(
                f"labels has {len(codes):,} entries, but the table has {n_rows:,} rows. "
                "Pass the labels_ of a model fitted to this table."
            )
        refuse_other_order(X, labels, "labels")
        is_cluster = ~names.isin([NOISE])
        renumbered = np.where(is_cluster, np.cumsum(is_cluster) - 1, NOISE)
        return cls(np.append(renumbered, NOISE)[codes], names[is_cluster])

    @property
    def clustered(self) -> Integers:
        """The positions of the rows that are not noise."""
        return np.flatnonzero(self.codes != NOISE)

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]

    @property
    def coverage(self) -> dict[str, Any]:
        """What every table of scores begins with, since leaving rows out can flatter a method."""
        return {"clusters": len(self.names), "share_clustered": float(np.mean(self.codes != NOISE))}

    @property
    def can_be_compared(self) -> bool:
        """Whether there are distances both within and between clusters."""
        return 2 <= len(self.names) < len(self.clustered)

    def require_comparable(self, index: str) -> None:
        if not self.can_be_compared:
            raise ValueError(
                f"{index} needs at least 2 clusters, one of them with 2 rows or more, but labels "
                f"puts {counted(len(self.clustered), 'row')} in "
                f"{counted(len(self.names), 'cluster')}, noise aside. "
                "Cluster again with other parameters."
            )


def refuse_other_order(first: Any, second: Any, parameter: str) -> None:
    """Rows are matched by position, so refuse two pandas objects whose names say otherwise."""
    if not (isinstance(first, pd.DataFrame | pd.Series) and isinstance(second, pd.Series)):
        return
    ours, theirs = first.index, second.index
    if not ours.equals(theirs) and ours.isin(theirs).all() and theirs.isin(ours).all():
        raise ValueError(
            f"{parameter} lists the same rows in another order. Match them by name with "
            f"{parameter}.loc[...], or by position with {parameter}.to_numpy()."
        )
