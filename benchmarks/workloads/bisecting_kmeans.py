"""Bisecting k-means with three trials of each split.

The SSE of one fit varies by about 5 % with the seed, far more than the check allows, so each side
fits thirty times. The wait at 100 rows is that of one fit.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

import clusterlib as cl
from benchmarks import checks, data
from benchmarks.workload import Call, Workload, with_variants


def ours(X: Any, k: int, n_seeds: int) -> Call:
    models = [cl.BisectingKMeans(k, n_trials=3, random_state=seed) for seed in range(n_seeds)]
    return lambda: sum(clone(model).fit(X).inertia_ for model in models)


def scikit_learn(X: np.ndarray, k: int, n_seeds: int) -> Call:
    from sklearn.cluster import BisectingKMeans

    models = [BisectingKMeans(k, n_init=3, random_state=seed) for seed in range(n_seeds)]
    return lambda: sum(clone(model).fit(X).inertia_ for model in models)


BASE = Workload(
    "bisecting_kmeans/8-columns",
    data.blobs(8, 16),
    200_000,
    ours,
    {"scikit-learn": scikit_learn},
    checks.cost_no_higher,
    {"k": 16, "n_seeds": 30},
)
WORKLOADS = [
    replace(each, parameters={**each.parameters, "n_seeds": 1}) if each.wait else each
    for each in with_variants(BASE, overlapping=data.blobs(8, 16, spread=1), real=data.orders)
]
