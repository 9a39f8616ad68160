import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from sklearn.pipeline import make_pipeline

import clusterlib as cl
from clusterlib import evaluation as ev
from clusterlib.evaluation import scores as scoring
from clusterlib.evaluation.criteria import CRITERIA

POINTS = cl.datasets.make("blobs", n_rows=45)[["x", "y"]]
GROUPS = np.arange(30) % 3
WORDS = pd.DataFrame({name: [f"{name}{g}" for g in GROUPS] for name in "abcd"})
WORDS["e"] = np.repeat(list("abcdefghij"), 3)  # says nothing of the groups
MIXED = WORDS.assign(amount=1000.0 * GROUPS + np.arange(30))
MIXED.loc[4, "a"] = MIXED.loc[5, "amount"] = None
NUMERIC = ["KMeans", "BisectingKMeans", "ConstrainedKMeans", "PAM", "AGNES", "DIANA", "BIRCH"]


@pytest.mark.parametrize("name", [*NUMERIC, "CURE", "Chameleon", "GaussianMixture"])
def test_every_numeric_method_finds_three_blobs(name):
    estimator = getattr(cl, name)()
    choice = cl.choose_k(estimator, POINTS, [2, 3, 4])
    assert (choice.best_k, choice.metric) == (3, "euclidean")
    assert choice.table["clusters"].tolist() == [2, 3, 4]
    assert not hasattr(estimator, "labels_")


@pytest.mark.parametrize(
    ("name", "options", "X", "metric"),
    [
        ("KModes", {}, WORDS, "matching"),
        ("KModes", {}, WORDS.apply(lambda column: pd.factorize(column)[0]), "matching"),
        ("KPrototypes", {}, MIXED, "gower"),
        ("KSummary", {}, MIXED, "gower"),
        ("PAM", {"metric": "gower"}, MIXED, "gower"),
        ("DIANA", {"metric": "manhattan"}, POINTS, "manhattan"),
        ("AGNES", {"metric": "precomputed"}, cl.pairwise_distances(POINTS), "precomputed"),
        ("ROCK", {}, WORDS, "matching"),
        ("ROCK", {}, pd.get_dummies(WORDS), "jaccard"),
    ],
)
def test_each_method_is_judged_by_its_own_distance(name, options, X, metric):
    choice = cl.choose_k(getattr(cl, name)(**options), X, [2, 3, 4], also="stability")
    assert choice.best_k == 3
    expected = ev.silhouette_score(X, choice.labels[3], metric=metric)
    assert choice.table.loc[3, "silhouette"] == pytest.approx(expected)
    assert "calinski_harabasz" not in choice.table


def test_the_table_holds_the_indices_of_a_plain_fit():
    line = cl.choose_k(cl.AGNES(), POINTS, [2, 4]).table.loc[2].rename({"cost": "sse"})
    expected = ev.internal_scores(POINTS, cl.AGNES(2).fit_predict(POINTS)).drop("dunn")
    assert line[expected.index].tolist() == pytest.approx(expected.tolist())


def test_a_pipeline_is_judged_on_what_its_last_step_sees():
    stretched = POINTS * [1e6, 1]
    piped = cl.choose_k(make_pipeline(cl.Standardizer(), cl.KMeans()), stretched, [2, 3, 4])
    scaled = cl.choose_k(cl.KMeans(), cl.Standardizer().fit_transform(stretched), [2, 3, 4])
    pd.testing.assert_frame_equal(piped.table, scaled.table)


def test_other_libraries_estimators_and_constraints_are_served():
    assert cl.choose_k(sklearn.cluster.AgglomerativeClustering(), POINTS, [2, 3, 4]).best_k == 3
    choice = cl.choose_k(cl.ConstrainedKMeans(), [[0], [1], [10], [11]], [2], cannot_link=[(0, 1)])
    assert choice.labels[2][0] != choice.labels[2][1]


def test_a_collapsed_mixture_never_wins():
    choice = cl.choose_k(cl.GaussianMixture(), np.arange(6.0).reshape(-1, 1), range(1, 7))
    assert choice.best_k == 1 and choice.table.loc[6, "collapsed"]
    assert choice.table.loc[1, "bic"] == pytest.approx(27.03, abs=0.005)
    with pytest.raises(ValueError, match="collapsed"):
        cl.choose_k(cl.GaussianMixture(), [[0], [1], [2], [3], [20]], [2], criterion="silhouette")


def test_a_fit_that_stops_above_k_never_wins():
    assert cl.choose_k(cl.ROCK(theta=0.5), WORDS, [2, 3]).best_k == 3
    with pytest.raises(ValueError, match="stops at 3 clusters"):
        cl.choose_k(cl.ROCK(theta=0.5), WORDS, [2])


def test_rows_with_no_column_in_common_are_left_out_and_counted():
    sparse = WORDS.copy()
    sparse.iloc[0, 1:] = sparse.iloc[1, :-2] = None
    choice = cl.choose_k(cl.KModes(), sparse, [2, 3, 4])
    assert (choice.best_k, choice.n_unjudged) == (3, 2)
    assert "leaves out 2 row" in choice.verdict


def test_a_sampled_silhouette_is_close_to_the_whole(monkeypatch):
    whole = cl.choose_k(cl.KMeans(), POINTS, [3]).table.loc[3, "silhouette"]
    monkeypatch.setattr(scoring, "_PAIRS_MEASURED", 1)
    monkeypatch.setattr(scoring, "_SMALLEST_SAMPLE", 25)
    sampled = cl.choose_k(cl.KMeans(), POINTS, [3]).table.loc[3, "silhouette"]
    assert 0 < abs(sampled - whole) < 0.05


def test_the_gap_finds_three_blobs_and_one_even_cloud():
    even = cl.datasets.make("uniform", n_rows=100)[["x", "y"]]
    for X, k in ((POINTS, 3), (even, 1), (POINTS * 1e-9, 3), (POINTS + 1e12, 3)):
        assert cl.choose_k(cl.AGNES(linkage="ward"), X, range(1, 5), criterion="gap").best_k == k


def test_the_gaps_reference_has_the_variance_of_a_uniform_line():
    line = np.array([[0.0]] * 200 + [[12.0]] * 200)
    gaps = ev.gap_statistic(cl.KMeans(n_init=1), line, [1]).loc[1]
    assert gaps["log_sse"] == pytest.approx(np.log(400 * 36))
    assert gaps["expected"] == pytest.approx(np.log(400 * 12), abs=0.04)
    assert gaps["gap_error"] == pytest.approx(np.sqrt(0.8 / 400), rel=0.4)


def test_stability_is_high_only_for_real_groups():
    ring = np.array([[np.cos(t), np.sin(t)] for t in np.arange(60) * np.pi / 30])
    assert ev.stability_score(cl.KMeans(3, n_init=2), POINTS) == 1
    assert ev.stability_score(cl.KMeans(3, n_init=2), ring) < 0.8
    assert ev.stability_score(cl.DBSCAN(eps=2.5, min_samples=3), POINTS) > 0.9


@pytest.mark.parametrize(
    ("name", "columns", "k"),
    [
        ("elbow", {"cost": [1000, 300, 90, 80, 70]}, 3),
        ("elbow", {"cost": [9, 4, 0, 0, 0]}, 3),
        ("elbow", {"cost": [16, 8, 4, 2, 1]}, None),
        ("gap", {"gap": [0, 0.5, 0.55, 0.9, 1], "gap_error": 0.1}, 2),
        ("gap", {"gap": [0, 1, 2, 3, 4], "gap_error": 0.1}, 5),
        ("silhouette", {"silhouette": [np.nan, 0.3, 0.1 + 0.2, 0.2, 0.1]}, 2),
        ("stability", {"stability": [np.nan, 1, 1, 0.7, 0.6]}, 3),
    ],
)
def test_each_rule(name, columns, k):
    assert CRITERIA[name].best_k(pd.DataFrame(columns, range(1, 6))) == k


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (cl.KMeans(), {"k_values": 3}, "k_values must list"),
        (cl.KMeans(), {"k_values": [0, 2]}, "k_values must be a whole number"),
        (cl.KMeans(), {"k_values": [2, 99]}, "99 asks for more clusters"),
        (cl.KMeans(), {"k_values": [1]}, "picks none"),
        (cl.KMeans(), {"k_values": [2], "criterion": "bic"}, "picks none"),
        (cl.KMeans(), {"criterion": "best"}, "criterion must be one of"),
        (cl.KMeans(), {"also": ["dunn"]}, "also must be one of"),
        (cl.PAM(metric="gower"), {"k_values": [2], "also": ["gap"]}, "needs Euclidean"),
        (cl.KMeans, {}, "estimator must be"),
        (cl.DBSCAN(), {}, "DBSCAN takes no number of clusters"),
    ],
)
def test_bad_input_is_named(estimator, options, message):
    with pytest.raises(ValueError, match=message):
        cl.choose_k(estimator, POINTS, **options)


@pytest.mark.parametrize(("columns", "doubt"), [(2, "weak evidence"), (12, "overlap heavily")])
def test_the_verdict_doubts_rows_with_no_clusters(columns, doubt):
    even = np.random.default_rng(0).random((80, columns))
    assert doubt in cl.choose_k(cl.KMeans(n_init=1), even, [2, 3]).verdict


def test_the_default_values_of_k_suit_the_table_and_the_criterion():
    pairs = [[0], [1], [10], [11]]
    assert cl.choose_k(cl.KMeans(), pairs).table.index.tolist() == [2, 3]
    assert cl.choose_k(cl.KMeans(), pairs * 2, criterion="elbow").table.index.tolist() == [
        1,
        2,
        3,
        4,
    ]
    assert cl.choose_k(cl.AGNES(), POINTS).table.index.tolist() == list(range(2, 11))


def test_a_cluster_for_each_row_never_wins():
    assert cl.choose_k(cl.KMeans(), [[0], [1], [10], [11]], range(1, 5)).picks["elbow"] == 2


def test_the_verdict_owns_up_to_noise():
    strays = pd.DataFrame([list("vwxyz"), [None] * 5], columns=WORDS.columns)
    choice = cl.choose_k(cl.ROCK(theta=0.5), pd.concat([WORDS, strays]), [3, 4])
    assert choice.table["share_clustered"].tolist() == [30 / 32] * 2
    assert "6.2% of rows that are noise" in choice.verdict
