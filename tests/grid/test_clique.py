from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from clusterlib.grid.regions import drop_redundant, grow_cover

BOUNDS = {"age": (20, 70), "salary": (0, 10)}


def found(model):
    return {(cluster.dimensions, tuple(cluster.members)) for cluster in model.clusters_}


def whole_grid_clusters(cells, n_intervals, most_sparse):
    """Every subspace's whole grid, counted and labelled by SciPy."""
    clusters = set()
    for size in range(1, cells.shape[1] + 1):
        for dimensions in combinations(range(cells.shape[1]), size):
            counts, places = np.zeros((n_intervals,) * size), tuple(cells[:, dimensions].T)
            np.add.at(counts, places, 1)
            groups, n_groups = ndimage.label(counts > most_sparse)
            for group in range(1, n_groups + 1):
                clusters.add((dimensions, tuple(np.flatnonzero(groups[places] == group))))
    return clusters


def planted(n_rows, subspaces, seed=0):
    """Uniform rows in 30 columns; each tenth of them lies in a small box of one subspace."""
    rng = np.random.default_rng(seed)
    X, truth = rng.random((n_rows, 30)), np.full(n_rows, -1)
    for label, dimensions in enumerate(subspaces):
        truth[label::10] = label
        corner = rng.integers(1, 8, len(dimensions)) / 10
        X[label::10, dimensions] = corner + 0.01 + 0.08 * X[label::10, dimensions]
    return X, truth


def test_course_regions():
    units = {*product(range(30, 50, 5), range(4, 8)), *product(range(40, 60, 5), range(2, 6))}
    people = pd.DataFrame([*units, *units, (32, 1), (66, 9)], columns=list(BOUNDS))
    (cluster, *_) = cl.CLIQUE(10, density_threshold=0.02, bounds=BOUNDS).fit(people).clusters_
    assert cl.check_table(cluster.regions, "clique_regions")
    assert len(cluster.grown) == 3
    assert cluster.description == (
        "(30 ≤ age < 50 ∧ 4 ≤ salary < 8) ∨ (40 ≤ age < 60 ∧ 2 ≤ salary < 6)"
    )


def test_course_subspace_clusters():
    ages = [22, 27, 32, 37, 42, 47, 52, 57, 62, 67]
    people = pd.DataFrame({"age": ages, "salary": [2, 5, 6, 2, 5, 6, 9, 2, 5, 6]})
    model = cl.CLIQUE(10, density_threshold=0.2, bounds=BOUNDS).fit(people)
    rows = [(*cluster.dimensions, *cluster.regions.iloc[0]) for cluster in model.clusters_]
    table = pd.DataFrame(rows, pd.Index(["C'", "D'"], name="cluster"), ["subspace", "from", "to"])
    assert cl.check_table(table, "clique_subspace_clusters")
    assert model.step_table()["dense_units"].tolist() == [0, 3, 2, 1]
    assert not model.unit_table(["age", "salary"])["dense"].any()


@pytest.mark.parametrize("seed", range(12))
def test_equals_counting_every_whole_grid(seed):
    rng = np.random.default_rng(seed)
    cells, most_sparse = rng.binomial(4, rng.random(4), (100, 4)), int(rng.integers(0, 9))
    # Every value lies on an edge, and some counts equal the threshold.
    model = cl.CLIQUE(5, density_threshold=most_sparse / 100, bounds=(0.1, 0.6))
    model.fit((cells + 1) / 10)
    assert found(model) == whole_grid_clusters(cells, 5, most_sparse)
    assert all(cluster.size == len(cluster.members) for cluster in model.clusters_)
    replayed = np.full(100, -1)
    for label in range(model.labels_.max(), -1, -1):
        replayed[model.clusters_[label].members] = label
    np.testing.assert_array_equal(replayed, model.labels_)
    np.testing.assert_array_equal(model.predict((cells + 1) / 10), model.labels_)


def test_candidates_are_the_units_whose_projections_are_all_dense():
    cells = np.random.default_rng(0).binomial(3, 0.4, (60, 3))
    model = cl.CLIQUE(4, density_threshold=0.05, bounds=(0, 4)).fit(cells)
    expected = sum(
        all(
            (cells[:, pair] == np.take(unit, pair)).all(axis=1).sum() > 3
            for pair in combinations(range(3), 2)
        )
        for unit in product(range(4), repeat=3)
    )
    assert model.step_table().loc[7, "candidates"] == expected > 0


@pytest.mark.parametrize("seed", range(8))
def test_a_cover_is_exact_maximal_and_irredundant(seed):
    is_dense = np.random.default_rng(seed).random((5, 4, 3)) < 0.7
    units = list(map(tuple, np.argwhere(is_dense).tolist()))
    cover = drop_redundant(grow_cover(units))
    boxes = [set(product(*region)) for region in cover]
    assert set.union(*boxes) == set(units)
    for region, box in zip(cover, boxes, strict=True):
        assert box.difference(*(other for other in boxes if other is not box))
        for axis, run in enumerate(region):
            for beyond in (run.start - 1, run.stop):
                assert not set(product(*region[:axis], [beyond], *region[axis + 1 :])) <= set(units)


@pytest.mark.parametrize("threshold", [0.02, 0.005])
def test_recovers_clusters_planted_in_thirty_dimensions(threshold):
    subspaces = [(2, 11, 17), (0, 5, 20, 29), (3, 8, 13, 21, 27)]
    X, truth = planted(100_000, subspaces)
    model = cl.CLIQUE(10, density_threshold=threshold).fit(X)
    for label, dimensions in enumerate(subspaces):
        (cluster,) = [cluster for cluster in model.clusters_ if cluster.dimensions == dimensions]
        assert (truth[cluster.members] == label).sum() == 10_000 > 0.98 * cluster.size
    assert adjusted_rand_score(truth, model.labels_) > 0.98


def test_pruning_drops_the_subspaces_that_cover_little():
    rng = np.random.default_rng(0)
    X = rng.random((1000, 6))
    X[:600, :3], X[:150, 3:] = 0.55, 0.35
    full, pruned = (cl.CLIQUE(density_threshold=0.14, prune=p).fit(X) for p in (False, True))
    assert found(pruned) < found(full)
    assert pruned.clusters_[0].dimensions == (0, 1, 2)
    assert (
        pruned.step_table(range(1, 7))["result"].eq("pruned").tolist() == [False] * 3 + [True] * 3
    )


def test_only_occupied_cells_are_built():
    model = cl.CLIQUE(10, density_threshold=1 / 3).fit([[0] * 12, [0] * 12, [1] * 12])
    assert len({cluster.dimensions for cluster in model.clusters_}) == len(model.clusters_) == 4095
    assert all(cluster.members.tolist() == [0, 1] for cluster in model.clusters_)
    assert model.labels_.tolist() == [0, 0, -1]


def test_clusters_of_different_subspaces_overlap():
    model = cl.CLIQUE(3, density_threshold=0.4).fit([[0, 0], [0, 3], [0, 6], [0, 9], [9, 9]])
    assert found(model) == {((0,), (0, 1, 2, 3)), ((1,), (2, 3, 4))}


def test_an_exploding_search_is_refused_with_advice_that_works():
    X = np.random.default_rng(0).random((5000, 30))
    with pytest.raises(ValueError, match="Raise density_threshold, set max_dimensions to 2"):
        cl.CLIQUE(density_threshold=0.0005).fit(X)
    model = cl.CLIQUE(density_threshold=0.0005, max_dimensions=2).fit(X)
    assert len(model.clusters_) == 30 + 435 and (model.labels_ == -1).all()
    with pytest.raises(ValueError, match="at 3 dimensions .* more than 30,000 subspaces"):
        cl.CLIQUE(prune=True).fit([[0] * 70, [1] * 70])


def test_columns_that_repeat_each_other_are_refused_before_the_search(monkeypatch):
    monkeypatch.delattr("clusterlib.grid.clique.search")
    with pytest.raises(ValueError, match="at 8 dimensions .* max_dimensions to 7"):
        cl.CLIQUE().fit([[0] * 16, [1] * 16])


def test_offset_unit_and_row_order_change_nothing():
    X = np.random.default_rng(1).binomial(20, 0.5, (200, 3)) / 4
    plain = cl.CLIQUE().fit(X)
    for rows in (X + 1e12, X * 1e9, X * 1e-9):
        model = cl.CLIQUE().fit(rows)
        assert found(model) == found(plain)
        np.testing.assert_array_equal(model.predict(rows), plain.labels_)
    np.testing.assert_array_equal(cl.CLIQUE().fit_predict(X[::-1])[::-1], plain.labels_)


@pytest.mark.parametrize("n_rows", [1, 1000])
def test_identical_rows_are_one_cluster(n_rows):
    model = cl.CLIQUE().fit(np.full((n_rows, 40), 2.5))
    assert [cluster.description for cluster in model.clusters_] == ["(2.5 ≤ column 0 ≤ 2.5)"]
    assert not model.labels_.any()


def test_a_value_outside_the_bounds_is_in_no_unit():
    model = cl.CLIQUE(2, density_threshold=0, bounds={0: (0, 4)}).fit([[-1], [3], [4], [1e99]])
    assert model.labels_.tolist() == [-1, 0, 0, -1]
    assert model.unit_table(0)["rows"].to_dict() == {"2 ≤ column 0 ≤ 4": 2}


def test_descriptions_use_dates_and_levels():
    sizes = pd.Categorical(["S", "S", "L"], ["S", "M", "L"], ordered=True)
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-21"])
    model = cl.CLIQUE(2, density_threshold=0.5).fit(pd.DataFrame({"size": sizes, "day": days}))
    assert model.clusters_[0].description == "(size ∈ {S} ∧ 2020-01-01 ≤ day < 2020-01-11)"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_intervals": 1}, "n_intervals"),
        ({"n_intervals": 10**6}, "n_intervals must be a number at most 1000"),
        ({"density_threshold": 2}, "density_threshold must be a number of at least 0 and below 1"),
        ({"bounds": {"height": (0, 1)}}, "bounds names 'height'"),
        ({"bounds": {"x": (1, 0)}}, "bounds for column 'x'"),
        ({"bounds": [1, 2, 3]}, "bounds must be"),
        ({"max_dimensions": 0}, "max_dimensions"),
        ({"prune": "no"}, "prune"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        cl.CLIQUE(**parameters).fit(pd.DataFrame({"x": [0.0, 1.0]}))


def test_the_player_grows_each_region_and_draws_any_number_of_dimensions():
    corner = [[0, 0, 0], [0, 1, 0], [1, 1, 0]] * 2 + [[2, 2, 2]]
    model = cl.CLIQUE(3, density_threshold=0.2, bounds=(0, 3)).fit(corner)
    told = cl.plot.steps(model, [1, 7, 8]).sentences
    assert "Of these 3, 3 hold at least 2" in told[1]
    assert told[2] == "Shared faces join 3 units in C1." and told[-1].endswith("leaves 2 of 2.")


def test_the_player_shades_the_sparse_candidates_and_the_seed_of_each_region():
    model = cl.CLIQUE(3, density_threshold=0.2, bounds=(0, 3)).fit([[0, 0], [0, 1], [1, 1]])

    def corners(frame, layer):
        frame.draw(ax := Figure().subplots())
        return [path.vertices[0].tolist() for path in ax.collections[layer].get_paths()]

    count, _, first, second, _ = cl.plot.clique.frames(model, [3, 4])
    assert corners(count, 0) == [[1, 0]]
    assert corners(first, 1) == [[0, 0]] and corners(second, 1) == [[1, 1]]
