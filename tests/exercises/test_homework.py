"""Students' own problems: the course's examples, and every branch of a tie."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import clusterlib as cl
from clusterlib.exercises import homework, marking

load = cl.datasets.load


def test_the_course_s_k_means_exercise():
    exercise = homework("kmeans", load("kmeans_exercise"), init=["A1", "B1", "C1"])
    assert exercise.check("C1: a1 b1 c2; C2: A3 B2 B3; C3: A2 C1", means_1="(2,10) (6,6) (1.5,3.5)")


def test_a_k_means_tie_may_go_either_way_but_must_be_followed_through():
    exercise = homework("kmeans", [4, 10, 7, 3, 5], init=[4, 10])
    assert exercise.check("A C D E | B", means_1="19/4, 10", SSE="35/4")
    assert exercise.check("A D E | B C", means_1="4, 17/2", SSE="13/2")
    assert exercise.check(clusters_1="A D E | B C", means_1="19/4, 10").wrong_step == "means 1"
    assert "Look again at E" in exercise.check(clusters_1="A D | B C E").message


def test_k_modes_ties_in_distance_and_in_count():
    exercise = homework("kmodes", [(1, 1), (1, 1), (2, 2), (2, 2), (3, 3)], init=[(1, 1), (2, 2)])
    assert exercise.check("A B E | C D", cost=2) and exercise.check("A B | C D E", cost=2)
    assert not exercise.check("A | B C D E")
    exercise = homework("kmodes", [("a", "x"), ("a", "y"), ("b", "z")], init=["A", "C"])
    assert exercise.check(modes_1="(a, x), (b, z)") and exercise.check(modes_1="(b, z), (a, y)")
    assert not exercise.check(modes_1="(a, z), (b, z)")


def test_k_modes_skips_a_missing_cell():
    exercise = homework(
        "kmodes", [("a", "x"), ("a", "x"), ("b", "y"), ("b", None)], init=["A", "C"]
    )
    assert exercise.check("A B | C D", modes_1="(a, x), (b, y)", cost=0)


def test_the_course_s_pam_has_five_best_swaps():
    exercise = homework("pam", load("pam_distances"), init=["A", "B"], metric="precomputed")
    accepted = {p + q for p, q in combinations("ABCDE", 2) if exercise.check(medoids_1=p + q)}
    assert accepted == {"BC", "BD", "AC", "AD", "AE"}
    assert exercise.check(changes_1="-2 -2 -1 -2 -2 -2", medoids_1="A E", cost=5)
    assert exercise.check("A B C D | E") and exercise.check("A B E | C D")
    assert exercise.check("A B E | C D", medoids_1="A E").wrong_step == "clusters"


def test_a_tie_in_build():
    exercise = homework("pam", [0, 1, 2, 3], n_clusters=1)
    assert [bool(exercise.check(medoids=name)) for name in "ABCD"] == [False, True, True, False]


def test_the_course_s_agnes_in_its_own_order_and_in_another():
    exercise = homework("agnes", load("hierarchy_points"), linkage="single")
    printed = cl.datasets.expected("agnes_steps")["clusters"]
    assert exercise.check({f"step {at}": text for at, text in enumerate(printed, start=1)})
    assert exercise.check("8765, 4321", merge_1="6 8", merge_2="6 8 + 7", clusters_3="678 | 13")
    assert exercise.check(merge_1="6 8", merge_2="5 8").wrong_step == "merge 2"
    assert not exercise.check("1 2 3 | 4 5 6 7 8")


def partitions(names):
    for sides in product((0, 1), repeat=len(names) - 1):
        first = {name for name, side in zip(names[1:], sides, strict=True) if side}
        if first:
            yield frozenset(map(frozenset, (first, set(names) - first)))


def every_tree(clusters, between):
    if len(clusters) == 2:
        return {clusters}
    distances = {pair: between(*pair) for pair in combinations(clusters, 2)}
    closest = [pair for pair in distances if distances[pair] < min(distances.values()) + 1e-9]
    return set().union(*(every_tree(clusters - {a, b} | {a | b}, between) for a, b in closest))


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "centroid", "ward"])
@pytest.mark.parametrize(
    "values", [[0, 1, 2, 3], [1, 2, 0, 3], [0, 1, 2, 2, 4, 6], [0, 2, 4, 6, 8]]
)
def test_agnes_accepts_exactly_the_valid_trees(linkage, values):
    def between(first, second):
        xs, ys = ([values[ord(name) - 65] for name in names] for names in (first, second))
        gaps, apart = np.abs(np.subtract.outer(xs, ys)), abs(np.mean(xs) - np.mean(ys))
        rules = {"single": gaps.min(), "complete": gaps.max(), "average": gaps.mean()}
        return (rules | {"centroid": apart, "ward": apart**2 * gaps.size / sum(gaps.shape)})[
            linkage
        ]

    exercise = homework("agnes", values, linkage=linkage)
    valid = every_tree(frozenset(map(frozenset, exercise.names)), between)
    assert {found for found in partitions(exercise.names) if exercise.check(found)} == valid


def test_the_course_s_diana_from_either_end_and_by_either_rule():
    def steps(*order):
        return {f"step {at + 1}": order[: at + 1] for at in range(len(order))}

    exercise = homework("diana", load("hierarchy_points"))
    assert exercise.check(steps(1, 2, 3, 4)) and exercise.check(steps(1, 3, 2, 4))
    assert exercise.check(steps(8, 6, 7, 5) | {"clusters": "1234 5678"})
    assert exercise.check(mean_distances="2.96 2.526 2.68 2.18 2.18 2.68 2.526 2.96")
    assert exercise.check(steps(1, 5)).wrong_step == "splinter group 2"
    assert not homework("diana", load("hierarchy_points"), move="best").check(steps(1, 2))


def test_the_course_s_dbscan():
    exercise = homework("dbscan", load("dbscan_points"), eps=1, min_samples=4)
    assert exercise.check("{1,3,4,5,9,10,12} {2,6,7,8,11}", core="4 7 10", noise="none")
    assert not exercise.check("{1,3,4,5,6,9,10,12} {2,7,8,11}")


def test_a_border_point_may_join_either_cluster():
    exercise = homework("dbscan", [0, 1, 2, 3, 6, 9, 10, 11, 12, 30], eps=3, min_samples=4)
    assert exercise.check("ABCDE | FGHI") and exercise.check("ABCD | EFGHI; noise: J")
    for wrong in ("ABCD | FGHI", "ABCDE | EFGHI", "ABCDEFGHI", "ABCDE | FGHI | noise: A J"):
        assert not exercise.check(wrong)


def test_a_point_exactly_at_eps():
    assert homework("dbscan", [0.1, 0.2, 0.3, 0.4], eps=0.1, min_samples=3).check(core="B C")


def test_tied_seeds_of_optics():
    exercise = homework("optics", load("dbscan_points"), min_samples=4)
    reachabilities = "inf √2 √2 1 1 1 1 √2 √2 √2 1 1"
    assert exercise.check("1 3 4 5 10 9 12 6 2 7 8 11", reachabilities=reachabilities)
    assert exercise.check(point_2=4, point_3=10) and exercise.check(point_2=5)
    assert exercise.check("1 3 4 12 10 9 5 6 2 7 8 11").wrong_step == "point 4"
    assert not exercise.check("1 3 4") and not exercise.check("1 3 four")


def test_equally_near_entries_of_birch():
    exercise = homework("birch", [0, 4, 2], threshold=1)
    assert exercise.check("(2, 2, 4), (1, 4, 16)") and exercise.check("(1, 0, 0), (2, 6, 20)")
    assert not exercise.check("(3, 6, 20)")


def test_of_equally_near_entries_one_may_be_too_wide_to_take_the_point():
    exercise = homework("birch", [0, 2, 5, 3], threshold=1)
    assert exercise.check(entries="A B | C D") and exercise.check(entries="A B | C | D")
    assert not exercise.check(entries="A B D | C")


def test_a_tie_for_the_last_place_on_a_list():
    exercise = homework("snn", [0, 1, 2], n_neighbors=1, min_shared=0, min_samples=2)
    assert exercise.check("A B", neighbours_B="A") and exercise.check("B C", neighbours_B="C")
    assert not exercise.check("B C", neighbours_B="A")


def test_the_course_s_distances_and_z_scores():
    patients = load("patients").drop(columns="gender")
    assert homework("distance", patients, metric="jaccard").check("0.33, 2/3, 75%")
    assert homework("distance", [(0, 0), (None, 5), (10, 10)]).check("1/2 1 1/2", compared="1 2 1")
    exercise = homework("standardize", load("customers_numeric"))
    assert exercise.check(cl.Standardizer("z_score_mean_deviation").fit_transform(exercise.data))


def test_the_silhouette_leaves_noise_out():
    exercise = homework("silhouette", [0, 1, 10, 11, -50], labels=[0, 0, 1, 1, -1])
    assert exercise.check("359/399")


SETTINGS = {
    "standardize": {"method": "z_score"},
    "distance": {"metric": "minkowski", "p": 3},
    "kmeans": {"init": [(0, 0), (1, 1), (9, 9)]},
    "pam": {"n_clusters": 2},
    "agnes": {"linkage": "ward", "n_clusters": 1},
    "diana": {"n_clusters": 4},
    "birch": {"threshold": 1},
    "dbscan": {"eps": 1, "min_samples": 3},
    "optics": {"min_samples": 3, "max_eps": 2},
    "clique": {"n_intervals": 2, "density_threshold": 0.25},
    "snn": {"n_neighbors": 3, "min_shared": 1, "min_samples": 3},
    "em": {"init": [(0, 0), (1, 1), (3, 3)]},
    "silhouette": {"labels": [0, 0, 0, 1, 1, 1, 2]},
}


@pytest.mark.parametrize("kind", SETTINGS)
def test_on_a_crowded_grid_the_answers_are_those_of_the_estimator(kind):
    for seed in range(5):
        cells = np.random.default_rng(seed).permutation(16)[:7]
        names = ["<b>", "$x$", "=1+1", "Mary Ann", "张三", "P1", "P10"]
        data = pd.DataFrame({"<i>": cells // 4, "y": cells % 4}, names)
        exercise = homework(kind, data, **SETTINGS[kind])
        assert exercise.check(exercise.answers).is_solved
        html = exercise.statement.html + exercise.solution.html
        assert "<b>" not in html and "<i>" not in html and "&lt;b&gt;" in html
        if exercise.final == "clusters" and kind != "clique":
            ours = {frozenset(group.split(", ")) for group in exercise.answer.split(" | ")}
            labels = exercise.model.labels_
            theirs = {frozenset(data.index[labels == label]) for label in set(labels) - {-1}}
            assert ours == (theirs or {frozenset(["none"])})
        if kind == "birch":
            table = exercise.model.subcluster_table()
            assert exercise.check([*zip(table.N, table.LS, table.SS, strict=True)])
        if kind == "optics":
            assert exercise.answer == ", ".join(data.index[exercise.model.ordering_])


def test_the_user_s_table_is_not_kept():
    data = load("kmeans_points")
    exercise = homework("kmeans", data, init=[1, 3])
    data.iloc[0] = 99
    assert "99" not in exercise.statement


def test_too_many_ties_are_reported_not_marked_wrong(monkeypatch):
    monkeypatch.setattr(marking, "_MOST_BRANCHES", 50)
    with pytest.raises(ValueError, match="too many ties"):
        homework("agnes", load("hierarchy_points"), linkage="single").check("1 8 | 2 3 4 5 6 7")


@pytest.mark.parametrize(
    ("kind", "data", "settings", "message"),
    [
        ("kmeans", [1, 2, 3], {}, "takes init, n_clusters.*missing.*'init'"),
        ("kmeans", [1, 2, 3], {"init": "random"}, "init must list the starting rows"),
        ("kmeans", [(1, 1), (2, 2)], {"init": ["A", "Z"]}, "init names 'Z'"),
        ("kmeans", [1, 2, 3], {"init": ["A", "Z"]}, "init names 'Z'"),
        ("kmeans", [1, 1, 5, 5], {"init": ["A", "B", "C"]}, "2 distinct rows"),
        ("dbscan", [1, 2], {"eps": 1, "min_samples": 2, "k": 2}, "unexpected keyword argument 'k'"),
        ("agnes", range(21), {"linkage": "single"}, "2 to 20 rows"),
        ("agnes", [[0, 1, 4], [1, 0, 3], [4, 3, 0]], {"linkage": "single"}, "Which is meant"),
        ("agnes", [], {"linkage": "single"}, "empty"),
        ("diana", pd.DataFrame({"x": [1, 2]}, ["A", "A"]), {}, "a name of its own"),
        ("purity", [1, 2], {}, "'class' and 'cluster'"),
    ],
)
def test_bad_homework_is_named(kind, data, settings, message):
    with pytest.raises(ValueError, match=message):
        homework(kind, data, **settings)
