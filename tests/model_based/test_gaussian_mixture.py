import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import norm
from sklearn import mixture
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from clusterlib.model_based import blocks, gaussian_mixture

every_kind = pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])


def column(*values):
    return np.array(values, dtype=float).reshape(-1, 1)


def slanted_blobs(n_rows=200, seed=0):
    X, _ = cl.datasets.blobs(n_rows, 3, 3, spread=3, seed=seed)
    return X @ np.random.default_rng(seed).normal(size=(3, 3))


def test_first_round_by_hand():
    x = np.array([1, 3, 5, 9, 12])
    model = cl.GaussianMixture(2, init=column(1, 9), max_iter=1).fit(column(*x))
    first = 1 / (1 + np.exp((x - 5) / 2))  # the whole table's variance is 16
    table = model.responsibility_table(1)
    np.testing.assert_allclose(table["responsibility_1"], first)
    np.testing.assert_allclose(table["weighted_density_2"], norm.pdf(x, 9, 4) / 2)
    mean = np.average(x, weights=first)
    assert model.weights_[0] == pytest.approx(first.mean())
    assert model.means_[0, 0] == pytest.approx(mean)
    assert model.covariances_[0, 0, 0] == pytest.approx(np.average((x - mean) ** 2, weights=first))
    assert model.step_table()["responsibilities"].iloc[0] == "0.881 0.731 0.500 0.119 0.029"


@every_kind
@pytest.mark.filterwarnings("ignore:Best performing initialization did not converge")
def test_equals_scikit_learn_from_the_same_start(kind, monkeypatch):
    monkeypatch.setattr(blocks, "_CACHED_NUMBERS", 1)  # many blocks, in threads
    X = slanted_blobs(5000)
    precisions = {"full": [np.eye(3)] * 3, "tied": np.eye(3), "diag": np.ones((3, 3))}
    shared = {"covariance_type": kind, "max_iter": 6, "tol": 0}
    ours = cl.GaussianMixture(3, init=X[:3], init_variance=4, **shared).fit(X)
    theirs = mixture.GaussianMixture(
        3,
        means_init=X[:3],
        weights_init=np.full(3, 1 / 3),
        precisions_init=np.divide(precisions.get(kind, np.ones(3)), 4),
        init_params="random",
        reg_covar=0,
        **shared,
    ).fit(X)
    for name in ("weights_", "means_", "covariances_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), strict=True)
    np.testing.assert_array_equal(ours.labels_, theirs.predict(X))
    np.testing.assert_allclose(ours.predict_proba(X + 1), theirs.predict_proba(X + 1), atol=1e-9)
    assert ours.bic(X) == pytest.approx(theirs.bic(X))
    assert ours.score(X[:50]) == pytest.approx(theirs.score(X[:50]))


@every_kind
def test_the_likelihood_never_falls_even_on_the_floor(kind):
    rng, n_collapsed = np.random.default_rng(1), 0
    for _ in range(12):
        X = rng.integers(0, [2, 5], (15, 2)).astype(float)
        model = cl.GaussianMixture(3, covariance_type=kind, n_init=1, tol=0, max_iter=20).fit(X)
        assert np.diff(model.log_likelihoods_).min() > -1e-7
        assert model.log_likelihoods_[-1] == pytest.approx(15 * model.score(X))
        n_collapsed += model.collapsed_
    assert n_collapsed > 0


def test_replaying_the_record_gives_the_labels():
    X = slanted_blobs()
    model = cl.GaussianMixture(3, init=X[:3], max_iter=5, tol=0).fit(X)
    for iteration in range(1, 6):
        details = model.round_details(iteration)
        shares = details.responsibilities
        np.testing.assert_allclose(details.after.means, shares.T @ X / shares.sum(axis=0)[:, None])
    further = cl.GaussianMixture(3, init=X[:3], max_iter=6, tol=0).fit(X).round_details(6)
    np.testing.assert_array_equal(further.responsibilities.argmax(axis=1), model.labels_)
    assert not model.converged_


def test_a_narrow_start_takes_the_step_of_k_means():
    X = slanted_blobs()
    soft = cl.GaussianMixture(3, init=X[:3], init_variance=1e-5, max_iter=1).fit(X)
    hard = cl.KMeans(3, init=X[:3], max_iter=1).fit(X)
    np.testing.assert_allclose(soft.means_, hard.cluster_centers_)


@pytest.mark.parametrize("kind", ["full", "tied", "diag"])
@pytest.mark.parametrize("units", [1e9, 1e-9, [1e9, 1, 1e-9]])
def test_the_default_fit_ignores_the_unit_of_each_column(kind, units):
    X = slanted_blobs(80)
    plain, scaled = (cl.GaussianMixture(3, covariance_type=kind).fit(x) for x in (X, X * units))
    np.testing.assert_allclose(scaled.predict_proba(X * units), plain.predict_proba(X), atol=1e-8)
    assert not scaled.collapsed_


def test_a_large_offset_changes_nothing():
    far = slanted_blobs() + 1e12
    near = far - 1e12
    moved, plain = cl.GaussianMixture(3).fit(far), cl.GaussianMixture(3).fit(near)
    np.testing.assert_array_equal(moved.predict_proba(far), plain.predict_proba(near))


@every_kind
def test_a_collapsed_fit_never_wins(kind):
    X = column(0, 1, 2, 3, 4, 5)
    fits = [cl.GaussianMixture(k, covariance_type=kind).fit(X) for k in range(1, 7)]
    assert min(fits, key=lambda fit: fit.bic(X)) is fits[0]
    assert fits[0].bic(X) == pytest.approx(27.03, abs=0.005)
    assert (fits[0].means_.item(), fits[0].covariances_.item()) == pytest.approx((5 / 2, 35 / 12))
    assert fits[5].collapsed_ and fits[5].bic(X) == np.inf


def test_a_component_on_one_point_is_flagged():
    model = cl.GaussianMixture(2).fit(column(0, 1, 2, 3, 20))
    assert model.collapsed_ and model.labels_.tolist() == [0, 0, 0, 0, 1]


def test_another_start_replaces_a_collapsed_one(monkeypatch):
    tables = np.random.default_rng(2).normal(size=(8, 16, 2))
    often = [cl.GaussianMixture(3, n_init=1).fit(X).collapsed_ for X in tables]
    monkeypatch.setattr(gaussian_mixture, "_TRIES_TO_AVOID_COLLAPSE", 1)
    once = [cl.GaussianMixture(3, n_init=1).fit(X).collapsed_ for X in tables]
    assert set(np.flatnonzero(often)) < set(np.flatnonzero(once))


@pytest.mark.parametrize("shape", ["unequal_sizes", "unequal_densities", "stretched"])
@pytest.mark.parametrize("seed", range(3))
def test_the_default_start_finds_what_k_means_cannot(shape, seed):
    table = cl.datasets.make(shape, n_rows=500, seed=seed)
    labels = cl.GaussianMixture(3).fit_predict(table[["x", "y"]])
    assert adjusted_rand_score(table["label"], labels) > 0.95


@pytest.mark.parametrize("extra", [lambda X: X[:, 0] * 0 + 7, lambda X: X.sum(axis=1)])
def test_a_constant_or_redundant_column_is_no_collapse(extra):
    X, truth = cl.datasets.blobs(300, 2, 3, spread=20, seed=1)
    X = np.column_stack([X, extra(X)])
    fits = [cl.GaussianMixture(k).fit(X) for k in (1, 2, 3, 4)]
    assert min(fits, key=lambda fit: fit.bic(X)) is fits[2]
    assert adjusted_rand_score(truth, fits[2].labels_) == 1


@pytest.mark.parametrize("outlier", [[1e9, 0], [1e60, -1e60]])
def test_an_extreme_outlier_blurs_no_other_component(outlier):
    near = np.random.default_rng(3).normal(size=(100, 2)) + np.repeat([[0, 0], [12, 0]], 50, axis=0)
    X = np.vstack([near, outlier])
    model = cl.GaussianMixture(3).fit(X)
    assert model.labels_.tolist() == [0] * 50 + [1] * 50 + [2]
    np.testing.assert_allclose(model.covariances_[0], np.cov(near[:50].T, bias=True))
    assert np.isfinite(cl.GaussianMixture(1).fit(X).bic(X))


def test_far_apart_clusters_keep_their_own_variance():
    X = np.random.default_rng(4).normal(size=(200, 1)) + np.repeat([[0], [1e8]], 100, axis=0)
    model = cl.GaussianMixture(2).fit(X)
    np.testing.assert_allclose(model.covariances_.ravel(), [X[:100].var(), X[100:].var()])
    assert not model.collapsed_


@every_kind
@pytest.mark.parametrize("X", [[[3.0, 4.0]], [[3.0, 4.0]] * 5])
def test_one_distinct_row(kind, X):
    model = cl.GaussianMixture(1, covariance_type=kind).fit(X)
    assert model.means_.tolist() == [[3, 4]] and np.isfinite(model.score(X))


def test_a_far_row_still_gets_probabilities():
    model = cl.GaussianMixture(2).fit(column(0, 1, 2, 10, 12, 14))
    assert model.predict_proba(column(1e6)).tolist() == [[0, 1]]


def test_a_start_far_from_every_row_is_flagged():
    model = cl.GaussianMixture(2, init=column(1, 1e9)).fit(column(0, 1, 2, 3))
    assert model.collapsed_ and model.labels_.tolist() == [0] * 4


def test_a_tie_goes_to_the_earlier_component():
    model = cl.GaussianMixture(2, init=column(0.1, 0.5)).fit(column(0, 0.1, 0.2, 0.4, 0.5, 0.6))
    assert model.predict(pd.DataFrame([0.3])).tolist() == [0]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_components": 3}, "n_components=3 .* 2 distinct rows"),
        ({"covariance_type": "round"}, "covariance_type must be one of"),
        ({"init": "best"}, "init must be one of"),
        ({"init": [[1]]}, "init has 1 row.* n_components=2"),
        ({"init_variance": 0}, "init_variance must be a number above 0"),
        ({"n_init": 0}, "n_init"),
        ({"max_iter": 0}, "max_iter"),
        ({"tol": -1}, "tol"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        cl.GaussianMixture(**parameters).fit(column(1, 1, 5, 5))


@every_kind
def test_ellipses_lie_one_standard_deviation_from_the_mean(kind):
    model = cl.GaussianMixture(1, covariance_type=kind).fit(slanted_blobs()[:, :2])
    offsets = cl.plot.gaussian_mixture.components(model).lines[0].get_xydata() - model.means_
    precision = np.linalg.inv(model.round_details(1).after.covariances[0])
    np.testing.assert_allclose((offsets @ precision * offsets).sum(axis=1), 1)


@pytest.mark.parametrize("n_columns", [1, 2])
def test_the_frames_of_the_player_share_one_scale(n_columns):
    X = slanted_blobs(12)[:, :n_columns]
    model, limits = cl.GaussianMixture(2, init=X[:2], max_iter=3, tol=0).fit(X), []
    for frame in cl.plot.gaussian_mixture.frames(model, [1, 3]):
        frame.draw(ax := Figure().subplots())
        limits.append(ax.axis())
    np.testing.assert_allclose(limits, [limits[0]] * 4)


@pytest.mark.parametrize("n_columns", [1, 4, 7])
def test_a_diagonal_round_in_any_number_of_columns(n_columns, both_ways):
    X = np.random.default_rng(5).normal(size=(30, n_columns))
    model = cl.GaussianMixture(2, covariance_type="diag", init=X[:2], max_iter=1).fit(X)
    densities = norm.pdf(X[:, None], X[:2], X.std(axis=0)).prod(axis=2)
    shares = densities[:, 0] / densities.sum(axis=1)
    variances = np.atleast_2d(np.cov(X.T, aweights=shares, bias=True)).diagonal()
    np.testing.assert_allclose(model.covariances_[0], variances)
