from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl


def column(*values):
    return np.array(values, dtype=float).reshape(-1, 1)


def plain_representatives(points, count, shrink):
    mean, chosen = points.mean(axis=0), []
    while len(chosen) < min(count, len(points)):
        chosen.append(
            cdist(points, points[chosen] if chosen else [mean]).min(axis=1).round(9).argmax()
        )
    return points[chosen] + shrink * (mean - points[chosen])


def plain_cure(X, count, shrink):
    """Every merge, measuring every pair: the first rows, the distance, and whether it tied."""
    clusters = {row: [row] for row in range(len(X))}
    while len(clusters) > 1:
        shown = {c: plain_representatives(X[rows], count, shrink) for c, rows in clusters.items()}
        gaps = {(a, b): cdist(shown[a], shown[b]).min().round(9) for a, b in combinations(shown, 2)}
        first, second = min(gaps, key=gaps.get)
        yield first, second, gaps[first, second], [*gaps.values()].count(gaps[first, second]) > 1
        clusters[first] = sorted(clusters[first] + clusters.pop(second))


def test_merges_worked_by_hand(both_ways):
    model = cl.CURE(1, n_representatives=2, shrink=0.5).fit(column(0, 4, 11, 20))
    table = model.step_table()
    assert table["distance"].tolist() == [4, 8, 12]
    assert table["representatives"].tolist()[:2] == ["(1) (3)", "(8) (2.5)"]
    assert model.distance_table(2).loc["0 1"].tolist() == ["(1) (3)", 0, 8, 17]


@pytest.mark.parametrize("on_grid", [False, True])
@pytest.mark.parametrize(("count", "shrink"), [(1, 0.2), (3, 0.5), (10, 0.3)])
def test_equals_measuring_every_pair(both_ways, on_grid, count, shrink):
    rng = np.random.default_rng(count)
    X = (
        rng.permutation(np.argwhere(np.ones((7, 7))))[:24] / 10
        if on_grid
        else rng.normal(size=(24, 3))
    )
    model = cl.CURE(1, n_representatives=count, shrink=shrink).fit(X)
    ours = [model.decision(step)[:4] for step in range(1, 24)]
    np.testing.assert_allclose(ours, list(plain_cure(X, count, shrink)), atol=1e-8)


@pytest.mark.parametrize(("linkage", "shrink"), [("single", 0), ("centroid", 1)])
def test_the_two_ends_are_scipys_linkages(both_ways, linkage, shrink):
    X, _ = cl.datasets.blobs(50, 2, 3, spread=3)
    table = cl.CURE(1, n_representatives=50, shrink=shrink).fit(X).step_table()
    np.testing.assert_allclose(table["distance"], hierarchy.linkage(X, linkage)[:, 2])


def test_copies_weigh_in_the_mean(both_ways):
    model = cl.CURE(1, shrink=1, n_representatives=1).fit(column(0, 0, 0, 4))
    assert model.representatives_[0].tolist() == [[1]]
    assert model.step_table().loc[1, ["first", "second"]].tolist() == ["0 1 2", "3"]


@pytest.mark.parametrize("n_partitions", [1, 4])
def test_beats_centroid_and_single_linkage_on_discs_and_ellipses(n_partitions):
    table = cl.datasets.make("discs_and_ellipses")
    X, truth = table[["x", "y"]], table["label"]
    model = cl.CURE(5, sample_size=1500, n_partitions=n_partitions).fit(X)
    rivals = [cl.AGNES(5, linkage=name).fit_predict(X) for name in ("centroid", "single")]
    ours, *theirs = (
        adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])
        for labels in [model.labels_, *rivals]
    )
    assert ours > 0.97 and max(theirs) < 0.8
    assert len(model.sample_indices_) == 1500
    assert np.array_equal(model.predict(X), model.labels_)

    rest = np.setdiff1d(
        np.arange(len(X)), np.setdiff1d(model.sample_indices_, model.outlier_indices_)
    )
    gaps = [cdist(X.iloc[rest], group).min(axis=1) for group in model.representatives_]
    assert np.array_equal(np.argmin(gaps, axis=0), model.labels_[rest])


def test_both_outlier_stages(both_ways):
    rng = np.random.default_rng(0)
    groups = np.vstack([rng.random((50, 2)), rng.random((50, 2)) + [3, 0]])
    X = np.vstack([groups, [[0, 50]], [[50, 50]] + rng.random((4, 2)) / 100])
    model = cl.CURE(2).fit(X)
    dropped = model.step_table(range(1, model.chosen_steps()[-1] + 1))["dropped"]
    first, second = (text.split() for text in dropped[dropped != ""])
    assert "100" in first and len(first) <= 5 and second == ["101", "102", "103", "104"]
    assert model.labels_[:100].tolist() == [0] * 50 + [1] * 50
    assert len(set(cl.CURE(2, remove_outliers=False).fit_predict(X)[:100])) == 1


def test_parts_merge_apart_and_the_record_gives_the_labels():
    X, _ = cl.datasets.blobs(120, 2, 3)
    model = cl.CURE(3, n_partitions=3, remove_outliers=False).fit(X)
    decisions = [model.decision(step) for step in range(1, 118)]
    parts = [{row for d in decisions if d.part == part for row in d[:2]} for part in range(3)]
    assert all(a and a.isdisjoint(b) for a, b in combinations(parts, 2))
    assert sum(d.part is None for d in decisions) == 3 * 14 - 3
    assert np.array_equal(pd.factorize(model.clusters_after(117))[0], model.labels_)
    outline = model.outline(np.flatnonzero(model.labels_ == 1))
    np.testing.assert_allclose(outline.representatives, model.representatives_[1])


def test_a_merged_row_keeps_its_cluster_in_predict():
    X = column(0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 35)
    model = cl.CURE(2, shrink=0.4, n_representatives=20).fit(X)
    assert np.array_equal(model.predict(X), model.labels_)
    assert not np.array_equal(model.predict(X + 1e-6), model.labels_)


def test_offset_and_unit_change_nothing():
    X, model = cl.datasets.blobs(400, 2, 4, spread=3)[0].round(1), cl.CURE(4, sample_size=200)
    far, expected = X + 1e12, model.fit_predict(X)
    for unit in (1e-9, 1e9):
        assert np.array_equal(model.fit_predict(X * unit), expected)
    near = model.fit(far - 1e12).predict(far[::-1] - 1e12)
    assert np.array_equal(model.fit(far).predict(far[::-1]), near)


def test_copies_take_no_steps_and_leave_a_rare_row_its_cluster(both_ways):
    model = cl.CURE(3).fit(column(*[0] * 1000, *[1] * 1000, 1e100))
    assert model.labels_.tolist() == [0] * 1000 + [1] * 1000 + [2]
    assert model.step_table().empty


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 3}, "n_clusters=3 .* 2 distinct rows"),
        ({"sample_size": 1}, "sample_size=1 .* Raise sample_size"),
        ({"shrink": 1.5}, "shrink must be"),
        ({"n_representatives": 0}, "n_representatives must be"),
        ({"n_partitions": 0}, "n_partitions must be"),
        ({"remove_outliers": "no"}, "remove_outliers must be"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        cl.CURE(**parameters).fit(column(1, 1, 5, 5))


def test_the_player_tells_each_kind_of_step():
    model = cl.CURE(2).fit(cl.datasets.blobs(100, 3, 2)[0])
    sentences = cl.plot.steps(model, [1, model.outlier_steps_[1]]).sentences
    assert "The two merge" in sentences[1] and "Outlier stage 1" in sentences[2]


def test_the_player_names_the_scattered_points_in_the_order_of_their_choice():
    points = pd.DataFrame({"x": [0, 4, 11]}, list("ABC"))
    model = cl.CURE(1, n_representatives=2).fit(points)
    assert "scattered points C, A shrink" in cl.plot.steps(model, 2).sentences[1]
