"""Constrained k-means has no peer. It is timed beside our k-means, from the same start.

There is one constraint for every twenty rows, half of them must-links. Another k-means fit obeys
them all, so they can be met.
"""

from typing import Any

import numpy as np

import clusterlib as cl
from benchmarks import data
from benchmarks.workload import Call, Workload, compiled_first, with_variants
from benchmarks.workloads import kmeans


def constraints(X: Any, k: int) -> dict[str, np.ndarray]:
    labels, count = cl.KMeans(k, n_init=1).fit_predict(X), len(X) // 40
    pairs = np.random.default_rng(0).integers(len(X), size=(2 * k * count, 2))
    is_together = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    return {"must_link": pairs[is_together][:count], "cannot_link": pairs[~is_together][:count]}


def ours(X: Any, k: int) -> Call:
    model = cl.ConstrainedKMeans(k, init=data.starting_rows(X, k), max_iter=kmeans.ROUNDS)
    links: Any = constraints(X, k)
    return lambda: model.fit(X, **links).inertia_


BASE = Workload(
    "constrained_kmeans/8-columns",
    data.blobs(8, 16),
    200_000,
    ours,
    {"our k-means": compiled_first(kmeans.ours)},
    parameters={"k": 16},
    target=0,
)
WORKLOADS = with_variants(BASE, overlapping=data.blobs(8, 16, spread=1), real=data.orders)
