"""k-summary has no peer: it should take at most twice the time of our k-prototypes."""

import pandas as pd

import clusterlib as cl
from benchmarks import data
from benchmarks.workload import Call, Workload, compiled_first, with_variants
from benchmarks.workloads import kprototypes


def ours(X: pd.DataFrame, k: int) -> Call:
    model = cl.KSummary(k, init=data.starting_rows(X, k), n_init=1)
    return lambda: model.fit(X).labels_


BASE = Workload(
    "ksummary/10-columns",
    data.mixed(5, 5),
    1_000_000,
    ours,
    {"our k-prototypes": compiled_first(kprototypes.ours)},
    parameters={"k": 8},
    target=1 / 2,
)
WORKLOADS = with_variants(BASE, overlapping=kprototypes.OVERLAPPING, real=data.applicants)
