"""Ways to choose the first centres of a mixed table."""

from dataclasses import replace
from functools import partial

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.ties import first_largest
from clusterlib.partitioning.mixed_centres import CentreRule
from clusterlib.partitioning.mixed_rows import GAP
from clusterlib.partitioning.starts import spread_out

_ROWS_PER_CLUSTER = 250


def dense_rows(rule: CentreRule, n_clusters: int) -> Integers:
    """Cao's start: the row of the commonest categories, then each time the row whose density
    times its distance from the centres so far is greatest."""
    counts = np.bincount(rule.rows.slots.ravel(), minlength=1).astype(float)
    counts[GAP] = 0
    density = sum((counts[slots] for slots in rule.rows.slots), np.zeros(rule.rows.n_rows))
    density = density if density.any() else density + 1
    chosen, nearest = [first_largest(density)], np.full(len(density), np.inf)
    while len(chosen) < n_clusters:
        nearest = _errors_with_each(rule, np.array(chosen[-1:]), nearest)[0]
        chosen.append(first_largest(density * nearest))
    return np.array(chosen)


def spread_rows(rule: CentreRule, n_clusters: int, rng: np.random.Generator) -> Integers:
    """k-means++ under the method's own distance."""
    sample_size = _ROWS_PER_CLUSTER * n_clusters
    # Without numbers no row can lie far out, so a sample serves as well as the whole table.
    if not len(rule.rows.numbers) and rule.rows.n_rows > sample_size:
        sample = rng.choice(rule.rows.n_rows, sample_size, replace=False)
        return sample[spread_rows(replace(rule, rows=rule.rows.take(sample)), n_clusters, rng)]
    return spread_out(rule.rows.n_rows, n_clusters, rng, partial(_errors_with_each, rule))


def _errors_with_each(rule: CentreRule, candidates: Integers, errors: Floats) -> Floats:
    centres = rule.centres(rule.alone(rule.rows.take(candidates)))
    return np.minimum(errors, centres.distances(rule.rows))
