import numpy as np
import pandas as pd
import pytest
from sklearn import cluster

import clusterlib as cl
from clusterlib.core.compiled import forcing
from clusterlib.density import optics
from clusterlib.density.seeds import offer
from clusterlib.density.valleys import find_valleys, innermost_labels


def column(*values):
    return np.array(values, dtype=float).reshape(-1, 1)


def test_course_points(both_ways):
    points = cl.datasets.load("dbscan_points")
    model = cl.OPTICS(4).fit(points)
    assert points.index[model.ordering_].tolist() == [1, 3, 4, 5, 10, 9, 12, 6, 2, 7, 8, 11]
    squares = model.reachability_[model.ordering_] ** 2
    np.testing.assert_allclose(squares, [np.inf, 2, 2, 1, 1, 1, 1, 2, 2, 2, 1, 1])
    assert model.cut(1).tolist() == [0, 1, 0, 0, 0, 1, 1, 1, 0, 0, 1, 0]


@pytest.mark.parametrize("max_eps", [np.inf, 3])
@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "precomputed"])
def test_equals_scikit_learn(both_ways, metric, has_ties, max_eps):
    X = np.random.default_rng(0).normal(0, 5, (70, 2))
    X = X.round() if has_ties else X
    matrix = cl.pairwise_distances(X, metric=metric.replace("precomputed", "euclidean"))
    model = cl.OPTICS(4, max_eps=max_eps, metric=metric)
    model.fit(matrix if metric == "precomputed" else X)
    referee = cluster.OPTICS(min_samples=4, max_eps=max_eps, metric="precomputed").fit(matrix)
    for result in ("ordering_", "core_distances_", "reachability_", "predecessor_", "labels_"):
        np.testing.assert_allclose(getattr(model, result), getattr(referee, result), err_msg=result)


@pytest.mark.parametrize("xi", [0.01, 0.05, 0.3])
@pytest.mark.parametrize("seed", range(4))
def test_valleys_equal_scikit_learn(seed, xi):
    X = cl.datasets.make("nested_densities", seed=seed)[["x", "y"]]
    model = cl.OPTICS(3 + 2 * seed, xi=xi, max_eps=1 if seed % 2 else np.inf).fit(X)
    labels, valleys = cluster.cluster_optics_xi(
        reachability=model.reachability_,
        predecessor=model.predecessor_,
        ordering=model.ordering_,
        min_samples=model.min_samples,
        xi=xi,
    )
    np.testing.assert_array_equal(model.cluster_hierarchy_, valleys)
    np.testing.assert_array_equal(model.labels_, labels)


def test_a_side_exactly_as_steep_as_xi_counts():
    bars, sources = np.array([np.inf, 0.27, 0.27, 0.3, 0.27, 0.27]), np.arange(-1, 5)
    valleys = find_valleys(bars, sources, 0.1, 2, 2)
    assert valleys.tolist() == [[0, 2], [3, 5], [0, 5]]
    assert innermost_labels(valleys, 6).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("has_ties", [False, True])
def test_every_cut_is_dbscan(has_ties):
    X = cl.datasets.blobs(3000, 2, 5)[0].round(1 if has_ties else 12)
    model = cl.OPTICS(6, max_eps=1, eps=0.2).fit(X)
    for eps in (0, 0.1, 0.2, 0.5, 1):
        np.testing.assert_array_equal(model.cut(eps), cl.DBSCAN(eps, min_samples=6).fit_predict(X))
    np.testing.assert_array_equal(model.predict(X), model.labels_)


def test_a_cut_keeps_border_points():
    assert cl.OPTICS(3, eps=1).fit_predict(column(0, 1, 2)).tolist() == [0, 0, 0]


def test_the_head_of_each_seed_list_is_taken_next():
    model = cl.OPTICS(3, max_eps=0.3).fit(np.random.default_rng(1).integers(0, 12, (40, 2)) / 10)
    for step, seeds in enumerate(model.seed_lists(range(1, 40)), start=1):
        taken = model.ordering_[step]
        assert taken == (seeds.rows[0] if len(seeds.rows) else model.ordering_[step:].min())
        assert model.reachability_[taken] == pytest.approx([*seeds.reachability, np.inf][0])
    assert model.step_table([17]).equals(model.step_table().loc[[17]])


def test_offers_and_ties_by_hand():
    model = cl.OPTICS(3, max_eps=6).fit(column(0, 1, 3, 5, 20))
    assert model.offers(1).to_numpy().tolist() == [[1, 3], [3, 3], [5, 5]]
    first = model.step_table().loc[1]
    assert (first["seeds"], first["ties"]) == ("1 (3), 2 (3), 3 (5)", "1 2")


@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1), (0, 1e-9), (0, 1e9), (0, 0.1)])
def test_offset_and_unit_change_nothing(offset, unit):
    X = np.random.default_rng(2).integers(0, 20, (80, 2)).astype(float)
    plain, moved = cl.OPTICS(4).fit(X), cl.OPTICS(4).fit(X * unit + offset)
    np.testing.assert_array_equal(moved.ordering_, plain.ordering_)
    np.testing.assert_array_equal(moved.labels_, plain.labels_)


def test_copies_of_one_point_are_one_cluster():
    model = cl.OPTICS().fit(np.ones((50_000, 2)))
    assert not model.labels_.any()
    np.testing.assert_array_equal(model.ordering_, np.arange(50_000))


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_a_pile_of_copies_among_other_rows(both_ways, metric):
    X = np.random.default_rng(3).normal(size=(60, 2))
    X[1::2] = 0.5
    matrix = cl.pairwise_distances(X)
    if metric == "precomputed":  # two rows that are 0 apart need not be alike
        matrix[5, 0] = matrix[0, 5] = 0.01
    model = cl.OPTICS(4, metric=metric).fit(matrix if metric == "precomputed" else X)
    referee = cluster.OPTICS(min_samples=4, metric="precomputed")
    with np.errstate(divide="ignore"):
        referee.fit(matrix)
    np.testing.assert_array_equal(model.ordering_, referee.ordering_)
    np.testing.assert_allclose(model.reachability_, referee.reachability_)


def test_copies_make_no_offers(monkeypatch):
    offering = []
    monkeypatch.setattr(optics, "offer", lambda *given: offering.append(given[3]) or offer(*given))
    with forcing(compiled=False):
        cl.OPTICS(3).fit(column(0, 0, 0, 0, 5, 6))
    assert offering == [0, 4, 5]


def test_fewer_rows_than_min_samples_are_noise():
    model = cl.OPTICS().fit([[1.0]])
    assert model.labels_.tolist() == [-1]
    assert len(cl.plot.steps(model).sentences) == 1


@pytest.mark.parametrize("bad", [{"xi": 1}, {"min_cluster_size": 1}, {"eps": 2, "max_eps": 1}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        cl.OPTICS(**bad).fit(column(0, 1))


def test_reachability_plot_marks_the_cut():
    ax = cl.plot.reachability(cl.OPTICS(2).fit(column(0, 10, 1, 12)), eps=5)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["0", "2", "1", "3"]
    assert [line.get_ydata()[0] for line in ax.lines] == [5]
    with pytest.raises(ValueError, match="OPTICS"):
        cl.plot.reachability(cl.DBSCAN().fit(column(0, 1)))


def test_reachability_plot_takes_its_colours_from_given_labels():
    table = pd.DataFrame({"x": [0, 10, 1, 12]}, index=list("pqrs"))  # taken as p, r, q, s
    model, groups = cl.OPTICS(2).fit(table), pd.Series(list("aabb"), table.index)
    p, r, q, s = (
        bar.get_facecolor()[:3] for bar in cl.plot.reachability(model, labels=groups).patches
    )
    assert p == q != r == s
    for bad in (groups[:3], groups[::-1]):
        with pytest.raises(ValueError, match="labels"):
            cl.plot.reachability(model, labels=bad)
