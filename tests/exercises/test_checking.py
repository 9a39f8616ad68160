"""What students type, and what they are told."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

import clusterlib as cl
from clusterlib.exercises import generate, homework
from clusterlib.exercises.answers import Groups, Numbers
from clusterlib.exercises.reading import Unreadable, read_numbers


@pytest.fixture(scope="module")
def pairs():
    """Rounds: A | B C D, with means 0 and 23/3; then A B | C D, with means 1 and 10.5."""
    return homework("kmeans", [0, 2, 10, 11], init=["A", "B"])


@pytest.mark.parametrize(
    "typed",
    [
        "A B | C D",
        "d c; b a",
        "{A, B}, {C, D}",
        "{{a,b},{d,c}}",
        "(A B)(C D)",
        "AB, CD",
        "ab cd",
        "A B, C D",
        "A,B C,D",
        "A B / C D.",
        "{A, B} and {C, D}",
        "C1: A, B\nC2: C, D",
        "Cluster 1 = {C, D}, cluster 2 = {A, B}",
        "｛Ａ，Ｂ｝；｛Ｃ，Ｄ｝。",
        "簇1：A、B；簇2：C和D",
        "【A、B】【C、D】",
        "clusters: A B | C D",
        "[['A', 'B'], ['C', 'D']]",
        [{"B", "A"}, ("D", "C")],
        ["A B", "C D"],
        {"first": ["A", "B"], "second": ["C", "D"]},
        [1, 1, 0, 0],
        np.array([0, 0, 1, 1]),
    ],
)
def test_groups_as_students_write_them(pairs, typed):
    assert pairs.check(typed).is_solved


@pytest.mark.parametrize(
    "typed", ["", "A B C D", "A | B | C D", "A B | C", "A B | C D B", "A C | B D", "A B | C D E", 7]
)
def test_wrong_groups(pairs, typed):
    assert pairs.check(typed).wrong_step == "clusters"
    assert not pairs.check(typed)


def test_awkward_names():
    known = ("1", "2", "12", "Mary Ann", "张三", "<b>", "a", "A")
    answer = Groups([["1", "2"], ["12", "Mary Ann", "张三"], ["<b>", "a"], ["A"]], known)
    assert answer.fault("{２, １} {张三、12、Mary Ann} {a <b>} {A}") is None
    assert answer.fault(str(answer)) is None
    assert answer.fault("{2, 1} {张三、12、Mary Ann} {A <b>} {a}")
    with pytest.raises(Unreadable, match="'21' is not one of the names"):
        answer.fault("21")


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("1/3, 0.33 .5 -2 1e-3 50%", [1 / 3, 0.33, 0.5, -2, 0.001, 0.5]),
        ("√2 sqrt(2) Sqrt 2 根号2 √ 2", [2**0.5] * 5),
        ("2√2, √2/2, √(9/4), (1 + √4) / 2, 3*√4", [8**0.5, 0.5**0.5, 1.5, 1.5, 6]),
        ("inf ∞ Infinity undefined 无穷大", [math.inf] * 5),
        ("（１．５，－２）、（３／４，−１）。", [1.5, -2, 0.75, -1]),
        ("½ 1½ -1½", [0.5, 1.5, -1.5]),
        ("(1,2)(3,4)", [1, 2, 3, 4]),
        ("(N=3, LS=(9, 10), SS=67)", [3, 9, 10, 67]),
        ("m1 = (1, 2) and m2 = (3, -4)", [1, 2, 3, -4]),
        ("11/3 ≈ 3.67", [3.67]),
        ("1 -2, 5 - 2", [1, -2, 3]),
        ("1 +2 -3 +4", [1, 2, -3, 4]),
    ],
)
def test_numbers_as_students_write_them(typed, values):
    assert read_numbers(typed) == pytest.approx(values)


@pytest.mark.parametrize(
    "typed", ["1/0", "√(-1)", "2**3", "nan", "abs(1)", "1.2.3", "-" * 99 + "1"]
)
def test_what_is_no_number(typed):
    with pytest.raises(Unreadable):
        read_numbers(typed)


def test_an_answer_is_never_run(pairs, tmp_path):
    verdict = pairs.check(SSE=f"open({str(tmp_path / 'made')!r},'w')")
    assert "is not a number" in verdict.message
    assert not list(tmp_path.iterdir())


def test_two_decimals_are_needed_and_enough():
    assert [Numbers(2 / 3).fault(t) is None for t in ("0.67", "0.667", "0.66", "0.7")] == [
        1,
        1,
        0,
        0,
    ]
    assert Numbers(0.125).fault("0.12") is Numbers(0.125).fault("0.13") is None
    assert "keep more decimals" in Numbers(2 / 3).fault("0.7").sentence
    assert Numbers(0.0004).fault("0") and Numbers(math.inf).fault("99") and Numbers(1).fault("inf")


def test_labelled_numbers_come_in_any_order():
    answer = Numbers([1, 2, 3], ["A–B", "A–C", "B–C"])
    assert answer.fault("d(C, B) = 3, ab: 1; A-C = 2") is None
    assert "A–B" in answer.fault("BC = 1, AC = 2, AB = 3").sentence


def test_each_centre_is_claimed_once(pairs):
    assert pairs.check(means_2="10.5, 1") and not pairs.check(means_2="1, 1")


def test_the_first_wrong_step_is_named_and_nothing_is_given_away(pairs):
    verdict = pairs.check("A | B C D", means_2="0, 5", clusters_1="A | B C D", means_1="0, 7")
    assert (bool(verdict), verdict.wrong_step) == (False, "means 1")
    assert "Average the points" in verdict.message
    assert not any(secret in verdict.message for secret in ("7.6", "23", "10.5", "A B"))
    assert "Look again at B." in pairs.check(clusters_2="A | B C D").message


def test_steps_by_any_spelling(pairs):
    assert pairs.check("Round 1: a | bcd\nMEANS_1 = 0, 23/3\nclusters：\nA B\nC D").is_solved
    assert pairs.check({"step 2": "AB CD", "sse": 2.5})


def test_right_steps_alone_do_not_solve_it(pairs):
    verdict = pairs.check(clusters_1="A | B C D")
    assert verdict and not verdict.is_solved


def test_a_step_too_many(pairs):
    assert pairs.check(clusters_4="A B | C D").wrong_step == "clusters_4"


def test_bad_calls(pairs):
    with pytest.raises(ValueError, match="No question is called 'centre'. Choose from: clusters 1"):
        pairs.check(centre="1")
    with pytest.raises(ValueError, match="no answer to check"):
        pairs.check()
    with pytest.raises(ValueError, match="5,000 characters"):
        pairs.check("A" * 5001)


def test_well_known_mistakes_are_recognised():
    exercise = generate("standardize", 0, form="z_score_mean_deviation")
    usual = cl.Standardizer("z_score").fit_transform(exercise.data)
    assert "You divided by the standard deviation" in exercise.check(usual).message
    exercise = homework("distance", pd.DataFrame([[1, 0, 0], [1, 1, 0]]), metric="jaccard")
    assert "0 in both" in exercise.check("1/3").message
    exercise = homework("dbscan", [0, 1, 2], eps=1, min_samples=3)
    assert "its own neighbourhood" in exercise.check(neighbours="1 2 1").message


def test_an_exercise_can_be_pickled(pairs):
    assert pickle.loads(pickle.dumps(pairs)).answers == pairs.answers


@pytest.mark.parametrize(
    "typed",
    ["(0.5, 0.2), (1.5, 1.8)", "x: 0.5 1.5; y: 0.2 1.8", "standardized rows: .5 1.5 .2 1.8"],
)
def test_standardised_values_by_row_or_by_column(typed):
    exercise = homework("standardize", [(1, 1), (3, 9)], method="mean_index")
    assert exercise.check(typed).is_solved
    assert "value for y is not" in exercise.check("x: 0.5 1.5; y: 0.2 1.9").message
    assert not exercise.check("A: 0.5 1.5; B: 0.2 1.8")


def test_other_wordings_of_a_question(pairs):
    assert pairs.check("centers 2: 1, 10.5\nfinal clusters: AB CD").is_solved
    dbscan = homework("dbscan", [0, 1, 2, 9], eps=1, min_samples=3)
    assert dbscan.check("neighbors: 2 3 2 1\ncore points: B\nclusters: ABC").is_solved


def test_features_in_angle_brackets():
    assert homework("birch", [1, 2, 9], threshold=1).check("<2, 3, 5>, ⟨1, 9, 81⟩").is_solved


def test_wrong_medoids_do_not_name_a_right_one():
    exercise = homework("pam", [0, 1, 2, 10, 11, 12], init=["A", "B"])
    assert "It is not C F." in exercise.check(medoids="C F").message


@pytest.mark.parametrize(
    "typed", ["1. A B\n2. C D", "1) C D\n2) A B", "splinter group: A B, old party: C D"]
)
def test_groups_may_be_numbered_or_called_by_their_role(pairs, typed):
    assert pairs.check(typed)
    assert not pairs.check(typed.replace("B", "_").replace("C", "B").replace("_", "C"))


def test_a_dash_alone_is_an_undefined_distance():
    assert read_numbers("-, 2, - 1, -") == [math.inf, 2, -1, math.inf]


def test_the_noise_may_come_before_the_clusters():
    exercise = homework("dbscan", [0, 1, 5, 6, 20], eps=1, min_samples=2)
    assert exercise.check("noise: E\nC1: A B\nC2: C D").is_solved
    assert not exercise.check("noise: E\nC1: A C\nC2: B D")


@pytest.fixture(scope="module")
def four_rows():
    """AB = 1, AC = 3, AD = 7, BC = 2, BD = 6 and CD = 4."""
    return homework("distance", [0, 1, 3, 7], metric="manhattan")


@pytest.mark.parametrize(
    "typed",
    [
        "1 3 7 2 6 4",
        "1\n3 2\n7 6 4",
        "B: 1\nC: 3, 2\nD: 7, 6, 4",
        "0\n1 0\n3 2 0\n7 6 4 0",
        "0 1 3 7; 0 2 6; 0 4; 0",
        "d(B,A) = 1, d(C,A) = 3, d(C,B) = 2, d(D,A) = 7, d(D,B) = 6, d(D,C) = 4",
        cl.pairwise_distances([[0], [1], [3], [7]]),
    ],
)
def test_distances_as_either_triangle_or_the_whole_matrix(four_rows, typed):
    assert four_rows.check(typed).is_solved


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("1 3 9 2 6 4", "value for A–D"),
        ("1\n3 9\n7 6 4", "value for C–B"),
        ("0\n1 0\n3 2 0\n9 6 4 0", "value for D–A"),
        ("AB=1 AC=3 AD=2 BC=7 BD=6 CD=4", "value for A–D"),
        ("1 2 3 4 6 7", "is not right"),
        ("1 3 7 2 6", "more numbers"),
    ],
)
def test_a_wrong_distance_is_found_in_the_student_s_own_layout(four_rows, typed, told):
    assert told in four_rows.check(typed).message


def test_labels_rule_out_the_other_layout_however_they_are_typed():
    exercise = homework("standardize", [(1, 1), (3, 9)], method="mean_index")
    assert not exercise.check("a = 0.5 1.5; b = 0.2 1.8")


def test_a_wrong_reachability_does_not_give_the_order_away():
    exercise = homework("optics", {"P": 0, "Q": 10, "R": 1, "S": 12}, min_samples=2)
    assert exercise.check(reachabilities="inf 1 9 2")
    message = exercise.check(reachabilities="inf 5 9 2").message
    assert "Entry 2 is not right" in message and "R" not in message
    assert "value for R" in exercise.check(reachabilities="P: inf, Q: 9, R: 5, S: 2").message


def test_a_wrong_price_does_not_give_the_medoids_away():
    exercise = homework("pam", [0, 1, 2, 10, 11, 12], init=["A", "B"])
    assert "value for A→C" in exercise.check(changes_1=[99] * 8).message
    assert "Entry 1 is not right" in exercise.check(changes_2=[99] * 8).message


def test_a_table_whose_columns_are_asked_for_is_not_laid_on_its_side():
    assert ["age", "income"] in map(str.split, generate("standardize", 0).statement.splitlines())
