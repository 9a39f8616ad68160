import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist, squareform

import clusterlib as cl
from clusterlib import evaluation as ev
from clusterlib.evaluation import clustering, dbcv


def shape(name, n_rows=120):
    table = cl.datasets.make(name, n_rows)
    return table[["x", "y"]].to_numpy(), table["label"].to_numpy()


def brute_force_dbcv(points, labels):
    """The paper's definition on whole matrices, each tree grown from its densest point."""
    distances, d = cdist(points, points), points.shape[1]
    clusters = [np.flatnonzero(labels == label) for label in set(labels) - {-1}]
    core = np.zeros(len(points))
    for members in clusters:
        for i in members:
            core[i] = np.mean([distances[i, j] ** -d for j in members if j != i]) ** (-1 / d)
    reach = np.maximum(distances, np.maximum.outer(core, core))
    inner, sparseness = [], []
    for members in clusters:
        outside, edges = sorted(members, key=core.__getitem__), []
        tree = [outside.pop(0)]
        while outside:
            edges.append(min(((i, j) for j in outside for i in tree), key=reach.__getitem__))
            tree.append(outside.pop(outside.index(edges[-1][1])))
        inner.append([i for i in members if np.sum(np.array(edges) == i) > 1])
        sparseness.append(max(reach[edge] for edge in edges if set(edge) <= set(inner[-1])))
    score = 0
    for members, own, inside in zip(clusters, inner, sparseness, strict=True):
        outside = min(reach[np.ix_(own, other)].min() for other in inner if other is not own)
        score += len(members) / len(points) * (outside - inside) / max(outside, inside)
    return score


def test_dbcv_by_hand_with_noise_in_the_weights():
    points, labels = [[0], [1], [2], [10], [11], [12], [50], [90]], [0, 0, 0, 1, 1, 1, -1, 2]
    assert ev.dbcv_score(points, labels) == pytest.approx(6 / 8 * (10 - 4 / 3) / 10)


@pytest.mark.parametrize("name", ["moons", "blobs", "noisy_shapes"])
def test_dbcv_equals_brute_force(name, monkeypatch):
    monkeypatch.setattr(clustering, "_CELLS_AT_A_TIME", 200)
    points, labels = shape(name, 200 if name == "noisy_shapes" else 90)
    assert ev.dbcv_score(points, labels) == pytest.approx(brute_force_dbcv(points, labels))


@pytest.mark.parametrize(("name", "score"), [("moons", 0.48492), ("noisy_shapes", 0.31126)])
def test_dbcv_equals_r(name, score):
    """The scores of `dbcv` in R's dbscan 1.2.4, given the rows sorted by core distance."""
    assert ev.dbcv_score(*shape(name, 400)) == pytest.approx(score, abs=5e-6)


def test_the_tree_of_dbcv_is_a_minimum_one():
    points, _ = shape("blobs")
    cores = dbcv.core_distances(points, 2)
    least = minimum_spanning_tree(dbcv.reachabilities(points, cores, points, cores)).sum()
    assert dbcv.spanning_tree(points, cores)[1].sum() == pytest.approx(least)


def test_dbcv_ignores_order_units_offsets_copies_and_constant_columns():
    points, labels = shape("moons")
    points = np.round(points * 64)  # many ties, and exact under the offset
    score, order = ev.dbcv_score(points, labels), np.random.default_rng(0).permutation(len(points))
    for changed in (points + 1e12, points * 1e-9, np.c_[points, np.ones(len(points))]):
        assert ev.dbcv_score(changed[order], labels[order]) == pytest.approx(score)
    assert ev.dbcv_score(np.tile(points, (2, 1)), np.tile(labels, 2)) == pytest.approx(score)


def test_dbcv_of_copies_and_of_many_columns():
    halves = [0, 0, 0, 1, 1, 1]
    assert ev.dbcv_score([[0]] * 3 + [[5]] * 3, halves) == 1
    assert ev.dbcv_score([[0]] * 6, halves) == 0
    points, labels = cl.datasets.blobs(30, 800, 2)
    assert 0.5 < ev.dbcv_score(points, labels) < 1
    with pytest.raises(ValueError, match="2 clusters of 3 rows"):
        ev.dbcv_score([[0], [1], [2], [3]], [0, 0, 0, 1])


@pytest.mark.parametrize("method", ["single", "average", "ward", "centroid"])
def test_cophenetic_correlation_equals_scipy(method, monkeypatch):
    monkeypatch.setattr(clustering, "_CELLS_AT_A_TIME", 1000)
    points, _ = shape("blobs", 50)
    tree = linkage(points, method)
    assert ev.cophenetic_correlation(points, tree) == pytest.approx(
        cophenet(tree, pdist(points))[0]
    )


@pytest.mark.parametrize("method", [cl.AGNES, cl.DIANA])
def test_cophenetic_correlation_takes_the_models_own_metric(method):
    table = cl.datasets.load("customers_mixed")
    matrix = cl.pairwise_distances(table, metric="gower")
    for X, metric in ((table, "gower"), (matrix, "precomputed")):
        model = method(metric=metric).fit(X)
        expected = cophenet(model.linkage_matrix_, squareform(matrix))[0]
        assert ev.cophenetic_correlation(X, model) == pytest.approx(expected)


def test_cophenetic_correlation_refuses_what_it_cannot_judge():
    line = np.array([[0.1], [0.2], [0.3], [0.4]])
    with pytest.raises(ValueError, match="same height"):
        ev.cophenetic_correlation(line, linkage(line, "single"))
    for tree in (linkage(line[:3]), cl.AGNES()):
        with pytest.raises(ValueError, match="whole tree of the table's 4 rows"):
            ev.cophenetic_correlation(line, tree)


def test_hopkins_tells_regular_even_and_bunched_rows_apart():
    grid = np.indices((20, 20)).reshape(2, -1).T
    assert ev.hopkins_statistic(grid) < 0.25
    assert ev.hopkins_statistic(shape("uniform", 1000)[0]) == pytest.approx(0.5, abs=0.1)
    assert ev.hopkins_statistic(shape("blobs", 400)[0]) > 0.85


def test_hopkins_on_a_regular_line_has_its_expected_value():
    # Every w is 1, and u is uniform between 0 and 1/2.
    line = np.arange(600.0).reshape(-1, 1)
    assert ev.hopkins_statistic(line, sample_size=600) == pytest.approx(0.25 / 1.25, abs=0.015)


def test_hopkins_ignores_units_offsets_and_constant_columns():
    points = np.round(shape("blobs")[0] * 64)
    for changed in (points + 1e12, points * 1e9, np.c_[points, np.ones(len(points))]):
        assert ev.hopkins_statistic(changed) == pytest.approx(ev.hopkins_statistic(points))
    assert 0 <= ev.hopkins_statistic(cl.datasets.blobs(20, 600, 2)[0]) <= 1
    with pytest.raises(ValueError, match="2 distinct rows"):
        ev.hopkins_statistic([[1, 1]] * 5)
