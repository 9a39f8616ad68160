from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterlib as cl
from clusterlib.core import memory


def baskets(*contents):
    return cl.indicator_table([(name, item) for name in contents for item in name])


def plain_neighbours(table, theta):
    sets = [set(row.dropna().items()) for _, row in table.iterrows()]
    return np.array(
        [
            [bool(a and b) and a is not b and len(a & b) >= theta * len(a | b) for b in sets]
            for a in sets
        ]
    )


def plain_rock(neighbours, theta):
    """Every merge, trying every pair: the first rows, the links, and whether it tied."""
    links, power = neighbours.astype(int) @ neighbours, 1 + 2 * (1 - theta) / (1 + theta)
    clusters = {row: [row] for row in range(len(links))}
    while True:
        shared, goodness = {}, {}
        for pair in combinations(clusters, 2):
            a, b = (clusters[c] for c in pair)
            shared[pair] = links[np.ix_(a, b)].sum()
            expected = (len(a) + len(b)) ** power - len(a) ** power - len(b) ** power
            goodness[pair] = round(float(shared[pair] / expected), 9)
        if not any(shared.values()):
            return
        best = max(goodness, key=goodness.get)
        yield *best, shared[best], [*goodness.values()].count(goodness[best]) > 1
        clusters[best[0]] += clusters.pop(best[1])


def classes_by_cluster(name, **parameters):
    table = cl.datasets.load(name)
    return pd.crosstab(
        cl.ROCK(**parameters).fit_predict(table.drop(columns="label")), table["label"]
    )


def test_house_votes():
    counts = classes_by_cluster("house_votes_84", n_clusters=2, theta=0.73)
    assert counts.loc[-1].sum() == 60
    found = counts.drop(-1)[["republican", "democrat"]].to_numpy().tolist()
    assert sorted(found) == [[0, 3], [5, 201], [144, 22]]


def test_all_mushrooms():
    counts = classes_by_cluster("mushroom", n_clusters=20, theta=0.8)
    edible = [[size, 0] for size in (1728, 768, 704, 288, 192, 192, 96, 96, 48, 48, 16)]
    poisonous = [[0, size] for size in (1728, 1296, 288, 256, 192, 36, 32, 8, 8)]
    assert counts.index.tolist() == [*range(21)]
    assert sorted(counts.to_numpy().tolist()) == sorted([*edible, *poisonous, [32, 72]])


def test_the_default_theta_suits_votes_and_sparse_baskets():
    counts = classes_by_cluster("house_votes_84").drop(-1)
    assert counts.max(axis=1).sum() > 0.9 * counts.sum(axis=None) > 0.9 * 340
    rng = np.random.default_rng(0)
    kinds = np.arange(300) % 3
    bought = rng.random((300, 60)) < np.where(np.arange(60) // 20 == kinds[:, None], 0.3, 0.01)
    assert adjusted_rand_score(kinds, cl.ROCK(3).fit_predict(bought)) > 0.95


def test_links_are_common_neighbours(both_ways):
    names = ["".join(items) for whole in ("12345", "1267") for items in combinations(whole, 3)]
    links = cl.ROCK(2, theta=0.5).fit(baskets(*names)).link_table()
    pairs = [("126", "127"), ("123", "124"), ("126", "123"), ("167", "126"), ("167", "345")]
    assert [links.loc[pair] for pair in pairs] == [5, 5, 3, 2, 0]


def test_merges_worked_by_hand(both_ways):
    table = baskets("abc", "abd", "abe", "abm", "amn", "mnp", "mnq", "xyz")
    model = cl.ROCK(2, theta=1 / 3).fit(table)
    assert model.labels_.tolist() == [0, 0, 0, 0, 1, 1, 1, -1]
    assert model.step_table()["links"].tolist() == [2, 4, 6, 1, 2]
    np.testing.assert_allclose(model.step_table()["goodness"], [1, 1, 1, 1 / 2, 1 / 2])
    np.testing.assert_allclose(model.goodness_table(4).loc["abc abd abe abm + amn"], [3, 8, 3 / 8])


@pytest.mark.parametrize("theta", [Fraction(0), Fraction(1, 3), Fraction(2, 5), Fraction(3, 5)])
@pytest.mark.parametrize("seed", range(2))
def test_equals_trying_every_pair(both_ways, theta, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(3, size=(22, 4))).mask(rng.random((22, 4)) < 0.15)
    table.iloc[3] = np.nan
    model, neighbours = cl.ROCK(1, theta=float(theta)).fit(table), plain_neighbours(table, theta)
    assert np.array_equal(model.neighbours(), neighbours)
    ours = [
        (*model.merged_pairs[step - 1], row["links"], row["ties"] == "yes")
        for step, row in model.step_table().iterrows()
    ]
    assert ours == list(plain_rock(neighbours, theta))
    links = neighbours.astype(int) @ neighbours
    assert np.array_equal(model.labels_ == -1, links.sum(axis=1) == links.diagonal())
    assert np.array_equal(model.predict(table), model.labels_)


def test_more_than_64_items(both_ways):
    table = pd.DataFrame(np.random.default_rng(0).integers(4, size=(20, 40)))
    neighbours = cl.ROCK(theta=0.2).fit(table).neighbours()
    assert neighbours.any() and np.array_equal(neighbours, plain_neighbours(table, Fraction(1, 5)))


def test_shared_absences_are_no_likeness():
    table = pd.DataFrame(np.eye(9, dtype=bool))
    assert cl.ROCK(theta=0.5).fit_predict(table).tolist() == [-1] * 9
    assert cl.ROCK(1, theta=0.5).fit_predict(table.astype(str)).tolist() == [0] * 9


def test_noise_does_not_count_towards_k_and_merging_stops_without_links():
    table = baskets("ab", "ac", "ad", "mn", "mo", "mp", "x", "y")
    for k in (1, 2):
        assert cl.ROCK(k, theta=0.3).fit_predict(table).tolist() == [0, 0, 0, 1, 1, 1, -1, -1]
    assert cl.ROCK(8, theta=0.3).fit_predict(table).tolist() == [0, 1, 2, 3, 4, 5, -1, -1]


def test_the_rest_is_labelled_by_neighbours_for_the_clusters_size():
    votes = cl.datasets.load("house_votes_84").drop(columns="label").iloc[:200]
    model = cl.ROCK(6, theta=0.6, sample_size=80).fit(votes)
    sample, neighbours = model.sample_indices_, plain_neighbours(votes, Fraction(3, 5))
    members = model.labels_[sample] == np.arange(model.n_clusters_)[:, None]
    scores = neighbours[:, sample].astype(int) @ members.T / (members.sum(axis=1) + 1) ** 0.25
    is_new = ~plain_neighbours(votes, 1)[:, sample].any(axis=1) & ~np.isin(range(200), sample)
    expected = np.where(scores.any(axis=1), scores.argmax(axis=1), -1)
    assert len(sample) == 80 and np.array_equal(model.labels_[is_new], expected[is_new])
    assert np.array_equal(model.predict(votes.iloc[:, ::-1]), model.labels_)


def test_an_unseen_category_is_an_item_that_matches_nothing():
    model = cl.ROCK(1, theta=0.5).fit(pd.DataFrame({"a": list("xxx"), "b": list("yyy")}))
    assert model.predict(pd.DataFrame({"a": ["x", "x"], "b": [None, "new"]})).tolist() == [0, -1]


def test_copies_and_one_row():
    assert not cl.ROCK(1).fit_predict(np.zeros((3000, 2))).any()
    assert cl.ROCK(1).fit([["a"]]).labels_.tolist() == [-1]


def test_a_sample_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**8)
    with pytest.raises(ValueError, match="20,000 rows .* Lower sample_size"):
        cl.ROCK(1, sample_size=None).fit(np.zeros((20_000, 1)))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 3}, "n_clusters=3 .* 2 distinct rows"),
        ({"theta": 1}, "theta must be .* below 1"),
        ({"theta": "high"}, "theta must be"),
        ({"sample_size": 0}, "sample_size must be"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        cl.ROCK(**parameters).fit([["a"], ["a"], ["b"], ["b"]])


def test_the_player_tells_each_kind_of_step():
    for rows in (30, 100):  # a graph, then a matrix
        model = cl.ROCK(1, theta=0.7).fit(cl.datasets.load("house_votes_84").head(rows))
        assert "No links remain" in cl.plot.steps(model, len(model.merged_pairs)).sentences[0]


def test_links_may_pass_through_rows_of_another_cluster(both_ways):
    # In a chain of neighbours, only every second row has a neighbour in common.
    model = cl.ROCK(1, theta=0.3).fit(baskets("ab", "bc", "cd", "de", "ef", "fg"))
    assert model.labels_.tolist() == [0, 1, 0, 1, 0, 1]
    assert model.step_table()["links"].tolist() == [1, 1, 1, 1]


def test_the_player_spells_out_each_link_as_a_path():
    names = ["ab", "ac", "bc", "cd", "de"]
    baskets = cl.indicator_table([(name, item) for name in names for item in name])
    (sentence,) = cl.plot.steps(cl.ROCK(2, theta=1 / 3).fit(baskets), 1).sentences
    assert "2 links (ab–ac–cd, ab–bc–cd)" in sentence
