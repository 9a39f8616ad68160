"""Shared neighbours, 20 a row. R counts one more shared neighbour than there are."""

from dataclasses import replace
from typing import Any

import numpy as np

import clusterlib as cl
from benchmarks import checks, data
from benchmarks.r_peer import in_r
from benchmarks.workload import Call, Workload, with_variants


def ours(X: Any) -> Call:
    return lambda: cl.SNN(n_neighbors=20, min_shared=6, min_samples=16).fit(X).labels_


def r_dbscan(X: np.ndarray) -> Call:
    call = "sNNclust(x, k = 20, eps = 7, minPts = 16)"
    return in_r(X, "dbscan", call, "fit$cluster - 1", prepare="as.matrix(x)")


def our_jarvis_patrick(X: Any) -> Call:
    return lambda: cl.JarvisPatrick(n_neighbors=20, min_shared=11).fit(X).labels_


def r_jarvis_patrick(X: np.ndarray) -> Call:
    return in_r(X, "dbscan", "jpclust(x, k = 20, kt = 12)", "fit$cluster", prepare="as.matrix(x)")


BASE = Workload(
    "snn/2-columns", data.blobs(2), 100_000, ours, {"R dbscan": r_dbscan}, checks.same_clusters
)
VARIANTS = with_variants(BASE, overlapping=data.blobs(2, spread=3), real=data.applicant_numbers)
WORKLOADS = [
    # R fills a row's list with its own copies, where we count them as one point: the clusters
    # differ by design, so on duplicates R is only a yardstick.
    *(replace(case, agree=None) if case.group == "duplicates" else case for case in VARIANTS),
    BASE.but("50-columns", data=data.blobs(50, spread=2), rows=10_000),
    replace(
        BASE,
        name="jarvis_patrick/2-columns",
        ours=our_jarvis_patrick,
        peers={"R dbscan": r_jarvis_patrick},
        growth=True,
    ),
]
