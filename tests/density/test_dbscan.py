import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster

import clusterlib as cl
from clusterlib.density import linking
from clusterlib.plot.density.dbscan import labels_after
from clusterlib.similarity import neighbours


@pytest.fixture
def small_leaves(monkeypatch):
    """Give small tables a deep tree."""
    monkeypatch.setattr(neighbours, "_LARGEST_LEAF", 5)


def column(*values):
    return np.array(values, dtype=float).reshape(-1, 1)


def assert_equals_scikit_learn(model, matrix):
    referee = cluster.DBSCAN(model.eps + 1e-9, min_samples=model.min_samples, metric="precomputed")
    np.testing.assert_array_equal(model.labels_, referee.fit(matrix).labels_)
    np.testing.assert_array_equal(model.core_sample_indices_, referee.core_sample_indices_)


def test_course_table(both_ways):
    model = cl.DBSCAN(1, min_samples=4).fit(cl.datasets.load("dbscan_points"))
    assert cl.check_table(model.step_table(), "dbscan_steps")
    assert model.neighbourhood_table().loc[10].tolist() == ["4 9 10 12", 4, "core"]


@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize(
    ("metric", "eps"),
    [
        *(("euclidean", 0.1), ("manhattan", 0.12), ("minkowski", 0.1)),
        *(("cosine", 1e-3), ("gower", 0.05), ("precomputed", 0.1)),
    ],
)
def test_equals_scikit_learn(both_ways, small_leaves, metric, eps, has_ties):
    random = np.random.default_rng(0)
    X = random.integers(1, 15, (90, 2)) / 10 if has_ties else random.uniform(0.1, 1.2, (90, 2))
    options = {"p": 3} if metric == "minkowski" else {}
    matrix = cl.pairwise_distances(X, metric=metric.replace("precomputed", "euclidean"), **options)
    table = matrix if metric == "precomputed" else X
    model = cl.DBSCAN(eps, min_samples=4, metric=metric, **options).fit(table)
    assert_equals_scikit_learn(model, matrix)
    assert model.labels_.max() > 0
    np.testing.assert_array_equal(model.predict(table), model.labels_)


@pytest.mark.parametrize(("n_columns", "eps"), [(1, 0.005), (2, 0.12), (5, 1), (16, 3.6)])
def test_equals_scikit_learn_in_threads(n_columns, eps):
    X, _ = cl.datasets.blobs(10_000, n_columns, 8, spread=5)
    expected = cluster.DBSCAN(eps, min_samples=8).fit_predict(X)
    np.testing.assert_array_equal(cl.DBSCAN(eps, min_samples=8).fit_predict(X), expected)


def test_a_given_matrix_need_not_obey_the_triangle_inequality(both_ways, small_leaves):
    upper = np.triu(np.random.default_rng(1).random((40, 40)), 1)
    matrix = upper + upper.T
    model = cl.DBSCAN(0.05, min_samples=3, metric="precomputed").fit(matrix)
    assert_equals_scikit_learn(model, matrix)


def test_replaying_the_table_gives_the_labels():
    model = cl.DBSCAN(0.15, min_samples=4).fit(np.random.default_rng(2).random((50, 2)))
    labels = np.full(50, -1)
    for step, row in model.step_table().iterrows():
        if row["outcome"] == "new cluster":
            labels[list(map(int, row["members"].split()))] = int(row["cluster"][1:]) - 1
        assert (row["outcome"] == "none") == (labels[step - 1] == -1)
        np.testing.assert_array_equal(labels_after(model, step), labels)
    np.testing.assert_array_equal(labels, model.labels_)


def test_a_shared_border_point_joins_the_first_cluster_and_is_reported():
    X = column(0, 1, 2, 4, 7, 10, 12, 13, 14)
    for rows in (X, X[::-1]):
        model = cl.DBSCAN(3, min_samples=4).fit(rows)
        assert model.labels_.tolist() == [0] * 5 + [1] * 4
        assert [tie for tie in model.step_table()["ties"] if tie] == ["4"]


def test_a_point_exactly_at_eps_is_a_neighbour(both_ways):
    model = cl.DBSCAN(0.1, min_samples=3).fit(column(0.1, 0.2, 0.3, 0.4))
    assert model.kinds_.tolist() == ["border", "core", "core", "border"]
    assert not model.labels_.any()


def test_min_samples_counts_the_point_itself():
    assert cl.DBSCAN(1, min_samples=3).fit(column(0, 1, 2)).core_sample_indices_.tolist() == [1]


@pytest.mark.parametrize(("offset", "unit"), [(1.7e9, 1), (1e12, 1), (0, 1e-9), (0, 1e9)])
def test_offset_and_unit_change_nothing(offset, unit):
    model = cl.DBSCAN(2 * unit, min_samples=2).fit(column(0, 1, 10, 11) * unit + offset)
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert model.predict(column(3, 5, 8) * unit + offset).tolist() == [0, -1, 1]


def test_every_copy_counts_towards_min_samples(both_ways):
    model = cl.DBSCAN(1, min_samples=4).fit(column(9, 0, 5, 0, 1, 5, 2, 0, 5, 9, 5, -1.5))
    assert model.labels_.tolist() == [-1, 0, 1, 0, 0, 1, 0, 0, 1, -1, 1, -1]
    assert model.core_sample_indices_.tolist() == [1, 2, 3, 4, 5, 7, 8, 10]


def test_copies_of_one_point_take_linear_memory():
    X = np.zeros((100_000, 2))
    cl.DBSCAN(1).fit(X[:5000])
    tracemalloc.start()
    model = cl.DBSCAN(1).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes
    assert len(model.core_sample_indices_) == len(X)
    assert not model.predict(X).any()


@pytest.mark.parametrize(("min_samples", "label"), [(1, 0), (2, -1), (2**70, -1)])
def test_one_row(both_ways, min_samples, label):
    model = cl.DBSCAN(min_samples=min_samples).fit([[3.0, 4.0]])
    assert model.labels_.tolist() == model.predict([[3.0, 4.0]]).tolist() == [label]
    assert len(model.step_table()) == 1


@pytest.mark.parametrize("bad", [{"eps": -1}, {"eps": np.nan}, {"min_samples": 0}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        cl.DBSCAN(**bad).fit(column(0, 1))


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_linking_in_pieces_changes_nothing(small_leaves, monkeypatch, metric):
    monkeypatch.setattr(linking, "_LARGEST_PIECE", 100)
    points = np.random.default_rng(0).random((120, 2))
    model = cl.DBSCAN(0.07, min_samples=2, metric=metric).fit(points)
    assert_equals_scikit_learn(model, np.asarray(cl.pairwise_distances(points, metric=metric)))


def test_player_on_a_mixed_table():
    table = pd.DataFrame({"age": [20, 21, 22, 60], "job": list("aaab")}, ["$x$", "<b>", "c", "d"])
    player = cl.plot.steps(cl.DBSCAN(0.1, min_samples=3, metric="gower").fit(table))
    assert len(player.sentences) == 5
    assert "founds C1" in player.sentences[0]
    assert "<b>" not in player.html


def test_k_distance_draws_the_radius_at_which_each_row_is_core():
    ax = cl.plot.k_distance(column(0, 1, 3, 7), min_samples=3)
    assert ax.lines[0].get_ydata().tolist() == [2, 3, 3, 6]
    with pytest.raises(ValueError, match="min_samples"):
        cl.plot.k_distance(column(0, 1), min_samples=3)
