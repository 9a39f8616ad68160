"""External indices: how well clusters agree with classes that were known beforehand.

Each is a function of the contingency table. Only its occupied cells are kept, so time is n log n
and memory n, however many groups there are. Labels may be numbers or text.

As in scikit-learn, -1 is a label like any other here: the noise counts as one more group, so a
method gains nothing by setting hard rows aside.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import NOISE, Floats, Integers
from clusterlib.core.memory import require_memory
from clusterlib.core.parameters import check_choice
from clusterlib.evaluation.labels import Labels, refuse_other_order

_AVERAGES: dict[str, Any] = {
    "arithmetic": np.mean,
    "geometric": lambda entropies: np.sqrt(np.prod(entropies)),
    "min": min,
    "max": max,
}


class Contingency(NamedTuple):
    """The occupied cells of the table of classes against clusters."""

    classes: Labels
    clusters: Labels
    rows: Integers
    columns: Integers
    counts: Integers

    @classmethod
    def of(cls, labels_true: Any, labels_pred: Any) -> Self:
        classes = _complete(labels_true, "labels_true")
        clusters = _complete(labels_pred, "labels_pred")
        if len(classes.codes) != len(clusters.codes):
            raise ValueError(
                f"labels_true has {len(classes.codes):,} entries and labels_pred has "
                f"{len(clusters.codes):,}. Give both for the same rows."
            )
        refuse_other_order(labels_true, labels_pred, "labels_pred")
        width = len(clusters.names)
        cells, counts = np.unique(classes.codes * width + clusters.codes, return_counts=True)
        return cls(classes, clusters, cells // width, cells % width, counts)

    def pairs(self) -> tuple[int, int, int, int]:
        """Pairs together in both, in a class only, in a cluster only, and in neither."""
        both = pairs_within(self.counts)
        class_only = pairs_within(self.classes.sizes) - both
        cluster_only = pairs_within(self.clusters.sizes) - both
        neither = pairs_within(self.counts.sum()) - both - class_only - cluster_only
        return both, class_only, cluster_only, neither


def pairs_within(sizes: Any) -> int:
    """How many pairs the groups of these sizes hold."""
    # A Python integer, because products of these counts pass 64 bits at 100,000 rows.
    return int(np.sum(sizes * (sizes - 1) // 2))


def contingency_table(labels_true: Any, labels_pred: Any) -> pd.DataFrame:
    """How many rows of each class (down) are in each cluster (across).

    >>> contingency_table(list("aabb"), [0, 0, 0, 1]).values.tolist()
    [[2, 0], [1, 1]]
    """
    table = Contingency.of(labels_true, labels_pred)
    classes, clusters = table.classes.names.rename("class"), table.clusters.names.rename("cluster")
    require_memory(
        8 * len(classes) * len(clusters),
        f"A table of {len(classes):,} classes by {len(clusters):,} clusters",
        "Use external_scores, which needs only the occupied cells.",
    )
    counts = np.zeros((len(classes), len(clusters)), dtype=np.int64)
    counts[table.rows, table.columns] = table.counts
    return pd.DataFrame(counts, classes, clusters, copy=False)


def purity_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of rows that belong to the commonest class of their cluster. 1 is best.

    >>> purity_score(list("aabb"), [0, 0, 0, 1])
    0.75
    """
    table = Contingency.of(labels_true, labels_pred)
    return float(_largest_of_each(table.columns, table.counts).sum() / table.counts.sum())


def entropy_score(labels_true: Any, labels_pred: Any) -> float:
    """The entropy of the classes inside a cluster, in bits, averaged by cluster size. 0 is best.

    >>> entropy_score(list("abab"), [0, 0, 1, 1])
    1.0
    """
    table = Contingency.of(labels_true, labels_pred)
    return _entropy(table.counts, table.clusters.sizes[table.columns])


def f_measure_score(labels_true: Any, labels_pred: Any) -> float:
    """Each class's F-measure with its best cluster, averaged by class size. 1 is best.

    >>> round(f_measure_score(list("aabb"), [0, 0, 0, 1]), 4)
    0.7333
    """
    table = Contingency.of(labels_true, labels_pred)
    class_sizes, cluster_sizes = table.classes.sizes, table.clusters.sizes
    measures = 2 * table.counts / (class_sizes[table.rows] + cluster_sizes[table.columns])
    return float(np.average(_largest_of_each(table.rows, measures), weights=class_sizes))


def pair_counts(labels_true: Any, labels_pred: Any) -> pd.DataFrame:
    """The pairs of rows, counted by whether they share a class and whether they share a cluster.

    >>> pair_counts(list("aabb"), [0, 0, 0, 1]).values.tolist()
    [[1, 1], [2, 2]]
    """
    counts = np.reshape(Contingency.of(labels_true, labels_pred).pairs(), (2, 2))
    return pd.DataFrame(counts, ["same class", "other class"], ["same cluster", "other cluster"])


def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs that both labellings keep together or both keep apart. 1 is best.

    >>> rand_score(list("aabb"), [0, 0, 0, 1])
    0.5
    """
    together, split, joined, apart = Contingency.of(labels_true, labels_pred).pairs()
    return (together + apart) / (together + split + joined + apart) if split + joined else 1.0


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The Rand index, rescaled so that chance scores 0 on average and full agreement 1.

    Noise (-1) counts as one more group, as in scikit-learn.

    >>> adjusted_rand_score(list("aabb"), [1, 1, 0, 0])
    1.0
    """
    together, split, joined, apart = Contingency.of(labels_true, labels_pred).pairs()
    scale = (together + split) * (split + apart) + (together + joined) * (joined + apart)
    return 2 * (together * apart - split * joined) / scale if split + joined else 1.0


def pair_jaccard_score(labels_true: Any, labels_pred: Any) -> float:
    """Of the pairs that either labelling keeps together, the share that both do. 1 is best.

    >>> pair_jaccard_score(list("aabb"), [0, 0, 0, 1])
    0.25
    """
    together, split, joined, _ = Contingency.of(labels_true, labels_pred).pairs()
    return together / (together + split + joined) if split + joined else 1.0


def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """The information that the labellings share, over the average of their entropies. 1 is best.

    `average_method` is "arithmetic", "geometric", "min" or "max".

    >>> normalized_mutual_info_score(list("abab"), [0, 0, 1, 1])
    0.0
    """
    average = _AVERAGES[check_choice("average_method", average_method, _AVERAGES)]
    table = Contingency.of(labels_true, labels_pred)
    if len(table.counts) == len(table.classes.names) == len(table.clusters.names):
        return 1.0  # the same groups under other names
    entropies = [_entropy(side.sizes, len(side.codes)) for side in (table.classes, table.clusters)]
    shared = entropies[0] - _entropy(table.counts, table.clusters.sizes[table.columns])
    return float(np.clip(shared / average(entropies), 0, 1)) if min(entropies) else 0.0


def external_scores(labels_true: Any, labels_pred: Any) -> pd.Series:
    """Every external index, after the number of clusters and the share of rows that are in one.

    >>> external_scores(list("aabb"), [0, 0, 1, -1])[["share_clustered", "purity"]].tolist()
    [0.75, 1.0]
    """
    indices = {
        "purity": purity_score,
        "entropy": entropy_score,
        "f_measure": f_measure_score,
        "rand": rand_score,
        "adjusted_rand": adjusted_rand_score,
        "pair_jaccard": pair_jaccard_score,
        "nmi": normalized_mutual_info_score,
    }
    scores = {name: index(labels_true, labels_pred) for name, index in indices.items()}
    return pd.Series(Labels.of_clusters(labels_pred).coverage | scores)


def _complete(labels: Any, parameter: str) -> Labels:
    coded = Labels.of(labels, parameter)
    if (is_missing := coded.codes == NOISE).any():
        raise ValueError(
            f"{parameter} has no label for row {pd.Series(labels).index[is_missing.argmax()]}. "
            "Drop such rows from both labellings, or give them a label with fillna."
        )
    return coded


def _largest_of_each(groups: Integers, values: Any) -> Floats:
    return pd.Series(values).groupby(groups).max().to_numpy()


def _entropy(counts: Integers, totals: Any) -> float:
    """The bits that name a row's cell, once its group, of size `totals`, is known."""
    return float(np.average(np.log2(totals / counts), weights=counts))
