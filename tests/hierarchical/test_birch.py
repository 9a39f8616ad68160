import pickle
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from clusterlib.hierarchical.cf_tree import CFTree

SMALL_NODES = {"branching_factor": 3, "leaf_size": 3}


def column(*values):
    return np.array(values, dtype=float).reshape(-1, 1)


class Entry:
    """An entry of the course's tree, with (N, LS, SS) worked out from its rows in fractions."""

    def __init__(self, rows, below=None):
        self.rows, self.below = rows, below

    @property
    def mean(self):
        return sum(self.rows) / len(self.rows)


def gap(point, other):
    return ((point - other) ** 2).sum()


def exact_insert(node, point, threshold, capacity):
    """Insert below a node, and return it whole or in two halves."""
    nearest = min(node, key=lambda entry: gap(entry.mean, point), default=None)
    if nearest and nearest.below:
        halves = summaries(exact_insert(nearest.below, point, threshold, capacity))
        node[node.index(nearest)] = halves[0]
        node += halves[1:]
    else:
        rows = [*(nearest.rows if nearest else []), point]
        if (
            nearest
            and sum(gap(r, 0) for r in rows) / len(rows) - gap(Entry(rows).mean, 0) <= threshold**2
        ):
            nearest.rows = rows
        else:
            node.append(Entry([point]))
    if len(node) <= capacity:
        return [node]
    first, second = max(combinations(node, 2), key=lambda pair: gap(pair[0].mean, pair[1].mean))
    moved = [e for e in node if gap(e.mean, second.mean) < gap(e.mean, first.mean)]
    return [[entry for entry in node if entry not in moved], moved]


def summaries(nodes):
    return [Entry([row for entry in node for row in entry.rows], node) for node in nodes]


def exact_leaf_entries(X, threshold, capacity):
    level = []
    for point in np.vectorize(Fraction)(X.astype(object)):
        halves = exact_insert(level, point, threshold, capacity)
        level = halves[0] if len(halves) == 1 else summaries(halves)
    while level[0].below:
        level = [child for entry in level for child in entry.below]
    return level


def test_the_feature_of_three_points(both_ways):
    entry = cl.BIRCH(1, threshold=2).fit([[2, 5], [3, 2], [4, 3]]).subcluster_table().loc["E1"]
    assert (entry["N"], entry["LS"]) == (3, "(9, 10)")
    assert [entry["SS"], entry["radius"] ** 2] == pytest.approx([67, 20 / 9])


def test_a_tree_grown_by_hand(both_ways):
    X = column(1, 3, 10, 20, 12, 30, 6)
    model = cl.BIRCH(2, threshold=1, branching_factor=2, leaf_size=2).fit(X)
    assert model.step_table()["action"].tolist() == [
        *("founds E1", "joins E1", "founds E2", "founds E3; split", "joins E2"),
        *("founds E4", "founds E5; 2 splits"),
    ]
    assert model.tree_.height == 3
    assert model.descent_table(5)["squared_distance"].tolist() == pytest.approx(
        [484 / 9, 64, 100, 4]
    )


@pytest.mark.parametrize("n_columns", [1, 2, 6])
def test_ties_fall_as_in_exact_arithmetic(both_ways, n_columns):
    for seed in range(3):
        X = np.random.default_rng(seed).integers(40 // n_columns**2 + 2, size=(40, n_columns))
        tree = cl.BIRCH(None, threshold=0.05, **SMALL_NODES).fit(X / 10).tree_
        ours, theirs = tree.entries(tree.levels()[-1]), exact_leaf_entries(X, Fraction(1, 2), 3)
        assert ours.counts.tolist() == [len(entry.rows) for entry in theirs]
        means = np.array([entry.mean for entry in theirs], float) / 10
        np.testing.assert_allclose(ours.means - ours.means[0], means - means[0], atol=1e-12)


@pytest.mark.parametrize("n_columns", [2, 9])
def test_subclusters_equal_scikit_learns(both_ways, n_columns):
    X, _ = cl.datasets.blobs(300, n_columns, 5, spread=4)
    ours = cl.BIRCH(None, threshold=0.2 * n_columns, branching_factor=10, leaf_size=10).fit(X)
    theirs = cluster.Birch(threshold=0.2 * n_columns, branching_factor=10, n_clusters=None).fit(X)
    centres = (np.sort(model.subcluster_centers_, axis=0) for model in (ours, theirs))
    np.testing.assert_allclose(*centres, atol=1e-9)


def test_a_rebuilt_tree_keeps_its_limits_and_every_row(both_ways):
    X, _ = cl.datasets.blobs(400, 3, 4)
    model = cl.BIRCH(4, branching_factor=3, leaf_size=4, max_subclusters=40).fit(X)
    tree, levels = model.tree_, model.tree_.levels()
    assert model.threshold_ > 0 and 4 <= tree.n_entries <= 40 and tree.height > 2
    assert tree.subclusters().radii.max() <= model.threshold_ * (1 + 1e-9)
    assert sum(map(len, levels)) == tree.n_nodes
    for level, limit in zip(levels, [3] * (tree.height - 1) + [4], strict=True):
        assert all(1 <= len(tree.entries(node).counts) <= limit for node in level)
        counts, means, scatters, _ = tree.entries(level)
        means = means + model.origin_
        assert counts.sum() == len(X)
        np.testing.assert_allclose(counts @ means, X.sum(axis=0))
        assert scatters.sum() + counts @ (means**2).sum(axis=1) == pytest.approx((X**2).sum())


def test_the_global_phase_weights_by_counts(both_ways):
    labels = cl.BIRCH(2, threshold=0.01).fit_predict(column(*[0] * 20, *[4] * 20, 9))
    assert labels.tolist() == [0] * 20 + [1] * 21


def test_replaying_the_steps_gives_the_fit():
    X, _ = cl.datasets.blobs(60, 2, 3)
    model = cl.BIRCH(3, max_subclusters=12, **SMALL_NODES).fit(X)
    *_, last = model.insertions(range(1, 61))
    assert np.array_equal(last.after.subclusters().means, model.tree_.subclusters().means)
    table = model.step_table()
    assert table["action"].str.contains("rebuild").any()
    pd.testing.assert_frame_equal(model.step_table([7, 40]), table.loc[[7, 40]])
    assert np.array_equal(model.predict(X), model.labels_)


def test_the_table_reports_a_tie():
    table = cl.BIRCH(None, threshold=1).fit(column(0, 4, 2)).step_table()
    assert table.loc[3, ["action", "ties"]].tolist() == ["joins E1", "level 1"]


def test_chunks_equal_one_fit_and_are_not_kept():
    X, _ = cl.datasets.blobs(20_000, 2, 4)
    whole, streamed = cl.BIRCH(4, max_subclusters=100).fit(X), cl.BIRCH(4, max_subclusters=100)
    for chunk in [X[:1], *np.array_split(X[1:], 100)]:
        streamed.partial_fit(chunk)
    np.testing.assert_allclose(streamed.subcluster_centers_, whole.subcluster_centers_)
    assert np.array_equal(streamed.predict(X), whole.labels_)
    assert np.array_equal(streamed.labels_, whole.labels_[-len(chunk) :])
    assert len(pickle.dumps(streamed)) < X.nbytes / 4
    assert len(streamed.set_params(n_clusters=2).partial_fit().cluster_centers_) == 2


def test_a_faulty_chunk_changes_nothing():
    model = cl.BIRCH(2).partial_fit(column(0, 1, 10))
    with pytest.raises(ValueError, match="missing value"):
        model.partial_fit(column(11, np.nan))
    assert model.subcluster_counts_.sum() == 3 and model.labels_.tolist() == [0, 0, 1]


@pytest.mark.parametrize("order", ["shuffled", "by cluster", "by column"])
@pytest.mark.parametrize(("n_columns", "spread"), [(2, 30), (30, 2)])
def test_defaults_find_the_blobs(order, n_columns, spread):
    X, truth = cl.datasets.blobs(10_000, n_columns, 6, spread, seed=1)
    rows = np.argsort(
        {"shuffled": 0 * truth, "by cluster": truth, "by column": X[:, 0]}[order], stable=True
    )
    assert adjusted_rand_score(truth[rows], cl.BIRCH(6).fit_predict(X[rows])) > 0.99


def test_offset_and_unit_change_nothing(both_ways):
    X, model = cl.datasets.blobs(150, 2, 4, spread=3)[0], cl.BIRCH(4, max_subclusters=30)
    far, expected = X + 1e12, model.fit_predict(X)
    for unit in (1e-9, 1e9):
        assert np.array_equal(model.fit_predict(X * unit), expected)
    near = model.fit(far - 1e12).predict(far[::-1] - 1e12)
    assert np.array_equal(model.fit(far).predict(far[::-1]), near)


@pytest.mark.parametrize(
    ("X", "k", "labels"),
    [
        (column(5), 1, [0]),
        (column(0, 1, 10), 3, [0, 1, 2]),
        (column(0, 1, 10, 11) + 1.7e9, 2, [0, 0, 1, 1]),
        (column(0, 1, 10, 11, 1e100), 3, [0, 0, 1, 1, 2]),
        ([[7, 0], [7, 1], [7, 10]], 2, [0, 0, 1]),
        (np.ones((300, 2)), 1, [0] * 300),
    ],
)
def test_small_and_degenerate_tables(both_ways, X, k, labels):
    assert cl.BIRCH(k).fit_predict(X).tolist() == labels


def test_the_smallest_limits_still_end(both_ways):
    X = column(*1.5 ** np.arange(40))
    model = cl.BIRCH(1, branching_factor=2, leaf_size=2, max_subclusters=1).fit(X)
    assert model.subcluster_counts_.tolist() == [40]
    assert cl.BIRCH(None, branching_factor=2, leaf_size=2).fit_predict(X).tolist() == [*range(40)]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 3}, "n_clusters=3 .* 2 distinct rows"),
        ({"threshold": 9}, "1 subcluster.* Lower threshold"),
        ({"threshold": -1}, "threshold must be"),
        ({"leaf_size": 1}, "leaf_size must be"),
        ({"branching_factor": 1}, "branching_factor must be"),
        ({"max_subclusters": 1}, "max_subclusters must be .* at least 2"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        cl.BIRCH(**{"n_clusters": 2, **parameters}).fit(column(1, 1, 5, 5))


def test_the_player_tells_each_kind_of_step():
    model = cl.BIRCH(2, max_subclusters=4, **SMALL_NODES).fit(cl.datasets.blobs(30, 3, 2)[0])
    sentences = cl.plot.steps(model, [1, 5, 30]).sentences
    assert "founds E1" in sentences[0] and "rebuilt" in sentences[2] and "Ward" in sentences[-1]


def test_many_columns_bring_few_rebuilds_and_no_collapse(monkeypatch):
    rebuilt, sizes = CFTree.rebuilt, []

    def counted(tree):
        sizes.append((tree := rebuilt(tree)).n_entries)
        return tree

    monkeypatch.setattr(CFTree, "rebuilt", counted)
    X, truth = cl.datasets.blobs(3000, 200, 20, spread=1)
    labels = cl.BIRCH(20, max_subclusters=400).fit_predict(X)
    assert 0 < len(sizes) < 20 and min(sizes) > 200
    assert adjusted_rand_score(truth, labels) > 0.99
