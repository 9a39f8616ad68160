import itertools

import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl


def sse(points):
    return ((points - points.mean(axis=0)) ** 2).sum()


def best_cuts_of_a_line(values, n_clusters):
    """On a line the best split is a cut, so all of them can be tried."""
    clusters = [np.sort(values)]
    while len(clusters) < n_clusters:
        worst = clusters.pop(np.argmax([sse(c) for c in clusters]))
        cut = min(range(1, len(worst)), key=lambda cut: sse(worst[:cut]) + sse(worst[cut:]))
        clusters += [worst[:cut], worst[cut:]]
    return sum(map(sse, clusters))


@pytest.mark.parametrize("seed", range(4))
def test_equals_trying_every_cut(both_ways, seed):
    values = np.random.default_rng(seed).random(12)
    model = cl.BisectingKMeans(4, n_trials=40).fit(values[:, None])
    assert model.inertia_ == pytest.approx(best_cuts_of_a_line(values, 4))


def test_equals_scikit_learn_on_clear_groups(both_ways):
    X, _ = cl.datasets.blobs(200, 5, 6)
    ours = cl.BisectingKMeans(6, n_trials=10).fit(X)
    theirs = cluster.BisectingKMeans(6, n_init=10, random_state=0).fit(X)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


def test_the_record_replays_to_the_labels_and_the_levels_nest():
    X = np.random.default_rng(0).random((150, 2))
    model = cl.BisectingKMeans(7).fit(X)
    levels = [model.labels_after(step) for step in range(7)]
    for step, split in enumerate(model.splits_, start=1):
        np.testing.assert_array_equal(model.labels_after(step, split.kept + 1), levels[step])
    for coarse, fine in itertools.pairwise(levels):
        assert len(set(zip(coarse, fine, strict=True))) == coarse.max() + 2
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    kept = model.step_table().query("kept == 'yes'")
    assert sse(X) - (kept["sse_before"] - kept["sse_after"]).sum() == pytest.approx(model.inertia_)


def test_identical_rows_are_never_split():
    X = np.array([1e9 + 0.1] * 7 + [0, 1e-12] + [0] * 9)[:, None]
    labels = cl.BisectingKMeans(3).fit_predict(X)
    assert adjusted_rand_score(labels, [0] * 7 + [1, 2] + [1] * 9) == 1


@pytest.mark.parametrize("copies", [3, 300])
def test_rows_that_differ_in_the_last_digit_are_parted(copies):
    close = 0.1 + np.spacing(0.1) * np.arange(4)
    X = np.repeat([*close, 0, 0, 0, 0, 0], copies)[:, None]
    for seed in range(5):
        model = cl.BisectingKMeans(5, tol=0, random_state=seed).fit(X)
        assert len(set(zip(model.labels_, X[:, 0], strict=True))) == len(set(model.labels_)) == 5
        np.testing.assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("max_iter", [1, 2, 300])
def test_a_trial_is_kmeans_from_its_start(both_ways, max_iter):
    X = np.random.default_rng(0).integers(0, 6, (300, 2)) / 10
    model = cl.BisectingKMeans(2, max_iter=max_iter, tol=0).fit(X)
    for number, trial in enumerate(model.splits_[0].trials, start=1):
        plain = cl.KMeans(2, init=X[trial.start], max_iter=max_iter).fit(X)
        np.testing.assert_array_equal(model.labels_after(1, number), plain.labels_)
        assert trial.sse == pytest.approx(plain.inertia_)


def test_trials_that_start_on_a_sample_find_better_splits():
    first, later = [], []
    for seed in range(20):
        X, _ = cl.datasets.blobs(2000, 8, 16, seed=seed)
        model = cl.BisectingKMeans(2, n_trials=2).fit(X)
        for number, (found, trial) in enumerate(
            zip([first, later], model.splits_[0].trials, strict=True), start=1
        ):
            labels = model.labels_after(1, number)
            assert trial.sse == pytest.approx(sse(X[labels == 0]) + sse(X[labels == 1]))
            found.append(trial.sse)
    assert np.less(later, first).sum() > 3 * np.greater(later, first).sum()


@pytest.mark.parametrize("noise", [0, 1])
def test_far_rows_that_a_sample_misses_are_split_off(noise):
    X = noise * np.random.default_rng(0).normal(size=(20_000, 2))
    X[-2:] += 2000
    assert sorted(np.bincount(cl.BisectingKMeans(2).fit_predict(X))) == [2, 19_998]


def test_rows_too_close_to_measure_are_refused():
    with pytest.raises(ValueError, match="Lower n_clusters"):
        cl.BisectingKMeans(4).fit([[0], [1e-200], [1], [-1]])
