"""Generated problems against exact arithmetic. Each referee also insists that there is no tie."""

import hashlib
import math
import re
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import combinations, count, product

import pytest

import clusterlib as cl
from clusterlib.exercises import FORMS, KINDS, generate

SEEDS = range(200)


def least(options, key):
    first, *others = sorted(options, key=key)
    assert not others or key(first) < key(others[0]), "a tie"
    return first


def mean(values):
    values = list(values)
    return Fraction(sum(values), len(values))


def groups(sets):
    return frozenset(map(frozenset, sets))


def rows_of(exercise):
    return dict(
        zip(exercise.data.index, map(tuple, exercise.data.to_numpy().tolist()), strict=True)
    )


def matrix_of(exercise):
    return exercise.data.to_dict()


def square(p, q):
    return sum((a - b) ** 2 for a, b in zip(p, q, strict=True))


def stated(exercise, pattern):
    """Parameters are read from the statement, as a student reads them."""
    return re.search(pattern, exercise.statement).groups()


def components(items, are_joined):
    found = []
    for item in items:
        touched = [group for group in found if any(are_joined(item, other) for other in group)]
        found = [group for group in found if group not in touched] + [{item}.union(*touched)]
    return found


def standardize(exercise):
    columns = list(zip(*rows_of(exercise).values(), strict=True))
    means = [mean(column) for column in columns]
    if "min-max" in exercise.statement:
        centres, scales = [min(c) for c in columns], [max(c) - min(c) for c in columns]
        answers = {"minimum": centres, "range": scales}
    elif "index" in exercise.statement:
        centres, scales, answers = [0, 0], means, {"mean": means}
    else:
        centres = means
        scales = [mean(abs(x - m) for x in c) for c, m in zip(columns, means, strict=True)]
        answers = {"mean": means, "mean absolute deviation": scales}
    rows = rows_of(exercise).values()
    values = [Fraction(row[at] - centres[at]) / scales[at] for row in rows for at in (0, 1)]
    assert all(100 * value % 1 == 0 for value in values)
    return answers | {"standardised rows": values}


def distance(exercise):
    data, compared, distances = exercise.data, [], []
    asymmetric = set(data) if "Jaccard" in exercise.statement else {"cracked", "stained"}
    for p, q in combinations(rows_of(exercise).values(), 2):
        terms = [
            Fraction(abs(a - b), int(data.weight.max() - data.weight.min()))
            if name == "weight"
            else int(a != b)
            for name, a, b in zip(data, p, q, strict=True)
            if name not in asymmetric or a or b
        ]
        compared.append(len(terms))
        distances.append(mean(terms))
    assert min(distances) > 0 and len(set(distances)) > 2
    return {"compared": compared, "distances": distances}


def relocation(exercise, measure, centre_of, centre_name, cost_name):
    rows, answers = rows_of(exercise), {}
    centres = [rows[name] for name in stated(exercise, r"from the \w+ (\w), (\w)")]
    for number in count(1):
        nearest = {n: least(centres, lambda c, p=p: measure(p, c)) for n, p in rows.items()}
        clusters = [[name for name in rows if nearest[name] == centre] for centre in centres]
        columns = [zip(*map(rows.get, cluster), strict=True) for cluster in clusters]
        before, centres = centres, [tuple(map(centre_of, each)) for each in columns]
        answers[f"clusters {number}"] = groups(clusters)
        answers[f"{centre_name} {number}"] = [value for centre in centres for value in centre]
        if centres == before:
            break
    assert number in (2, 3) and answers["clusters 1"] != groups(clusters)
    cost = sum(measure(rows[name], nearest[name]) for name in rows)
    return answers | {"clusters": groups(clusters), cost_name: [cost]}


def kmeans(exercise):
    answers = relocation(exercise, square, mean, "means", "SSE")
    assert all(2 * value % 1 == 0 for number in (1, 2) for value in answers[f"means {number}"])
    return answers


def kmodes(exercise):
    def mismatches(p, q):
        return sum(a != b for a, b in zip(p, q, strict=True))

    def mode(values):
        return least(set(values), lambda value: -values.count(value))

    return relocation(exercise, mismatches, mode, "modes", "cost")


def pam(exercise):
    d, medoids, answers = matrix_of(exercise), set(stated(exercise, r"medoids (\w), (\w)")), {}

    def cost(chosen):
        return sum(min(d[p][m] for m in chosen) for p in d)

    for number in count(1):
        swapped = [medoids ^ {m, p} for m in sorted(medoids) for p in d if p not in medoids]
        changes = answers[f"changes {number}"] = [cost(s) - cost(medoids) for s in swapped]
        medoids = least(swapped, cost) if min(changes) < 0 else medoids
        answers[f"medoids {number}"] = medoids
        if min(changes) >= 0:
            break
    assert number == 2
    clusters = groups([p for p in d if least(medoids, d[p].get) == m] for m in medoids)
    return answers | {"medoids": medoids, "clusters": clusters, "cost": [cost(medoids)]}


def agnes(exercise):
    d, answers = matrix_of(exercise), {}
    (linkage,) = stated(exercise, r"with (\w+) linkage")
    combine, clusters = {"single": min, "complete": max, "average": mean}[linkage], groups(d)

    def between(pair):
        return combine(d[p][q] for p, q in product(*pair))

    for number in range(1, len(d) - 1):
        first, second = pair = least(combinations(clusters, 2), between)
        clusters = clusters - {first, second} | {first | second}
        answers[f"merge {number}"] = set(first | second)
        answers[f"distance {number}"] = [between(pair)]
        answers[f"clusters {number}"] = clusters
        assert 4 * between(pair) % 1 == 0
    assert min(map(len, clusters)) > 1
    return answers | {"clusters": clusters}


def diana(exercise):
    d = matrix_of(exercise)

    def to(p, others):
        return mean(d[p][q] for q in others if q != p)

    def loss(p):
        return to(p, splinter) - to(p, set(d) - splinter)

    splinter = {least(d, lambda p: -to(p, d))}
    answers = {"mean distances": [to(p, d) for p in d], "splinter group 1": splinter}
    for number in count(2):
        assert all(loss(p) for p in d if p not in splinter), "a tie"
        if movers := [p for p in d if p not in splinter and loss(p) < 0]:
            assert least(movers, loss) == movers[0]  # both rules agree
        splinter = answers[f"splinter group {number}"] = splinter | set(movers[:1])
        if not movers:
            break
    assert len(splinter) > 2
    return answers | {"clusters": groups([splinter, set(d) - splinter])}


def birch(exercise):
    rows, leaves, answers = rows_of(exercise), [[]], {}
    threshold = Fraction(*stated(exercise, r"T = (\d+\.\d+)"))
    may_split = "two entries at most" in exercise.statement

    def centre(entry):
        return [mean(rows[p][at] for p in entry) for at in (0, 1)]

    def feature(entry):
        sums = [len(entry) * value for value in centre(entry)]
        return [len(entry), *sums, sum(square(rows[p], (0, 0)) for p in entry)]

    def apart(first, second):
        return square(centre(first), centre(second))

    def halves(leaf):
        seeds = least(combinations(leaf, 2), lambda pair: -apart(*pair))
        return [[e for e in leaf if least(seeds, lambda s, e=e: apart(s, e)) is t] for t in seeds]

    for number, name in enumerate(rows, start=1):
        leaf = (
            least(leaves, lambda es, p=name: apart([p], sum(es, []))) if number > 1 else leaves[0]
        )
        entry = least(leaf, lambda e, p=name: apart([p], e)) if leaf else []
        spread = mean(square(rows[p], centre([*entry, name])) for p in [*entry, name])
        assert spread != threshold**2
        if not entry or spread > threshold**2:
            leaf.append(entry := [])
        entry.append(name)
        answers[f"feature {number}"] = feature(entry)
        if may_split and len(leaf) > 2:
            assert len(leaves) == 1 and number < len(rows)  # a later point has a choice of leaves
            leaves = halves(leaf)
    entries = sorted(sum(leaves, []))
    assert len(entries) in (2, 3) and len(leaves) == 1 + may_split
    answers |= {"entries": groups(entries), "features": sum(map(feature, entries), [])}
    if may_split:
        members = [sum(leaf, []) for leaf in leaves]
        answers |= {"leaves": groups(members), "root features": sum(map(feature, members), [])}
    return answers


def grown(around, min_samples):
    cores = {p for p in around if len(around[p]) >= min_samples}
    linked = components(cores, lambda p, q: q in around[p])
    clusters = [set().union(*map(around.get, group)) for group in linked]
    assert len(clusters) == 2 and not clusters[0] & clusters[1], "a tie"
    return cores, clusters


def dbscan(exercise):
    rows = rows_of(exercise)
    eps, min_samples = map(Fraction, stated(exercise, r"ε = ([\d.]+) and MinPts = (\d)"))
    around = {p: {q for q in rows if square(rows[p], rows[q]) <= eps**2} for p in rows}
    cores, clusters = grown(around, min_samples)
    border, noise = set().union(*clusters) - cores, set(rows).difference(*clusters)
    assert border and noise
    answers = {"neighbours": [len(around[p]) for p in rows], "core": cores, "border": border}
    return answers | {"noise": noise, "clusters": groups(clusters)}


def optics(exercise):
    d, order = matrix_of(exercise), []
    eps, min_samples = map(int, stated(exercise, r"ε = (\d+) and MinPts = (\d)"))
    cores = {p: sorted(d[p].values())[min_samples - 1] for p in d}
    cores = {p: core if core <= eps else math.inf for p, core in cores.items()}
    reach, most_seeds = dict.fromkeys(d, math.inf), 0
    while waiting := [p for p in d if p not in order]:
        seeds = [p for p in waiting if reach[p] < math.inf]
        most_seeds = max(most_seeds, len(seeds))
        order.append(p := least(seeds, reach.get) if seeds else waiting[0])
        for q in waiting:
            if q != p and d[p][q] <= eps:
                reach[q] = min(reach[q], max(cores[p], d[p][q]))
    assert order != sorted(order) and most_seeds > 1
    answers = {f"point {number}": {p} for number, p in enumerate(order, start=1)}
    answers |= {"core distances": list(cores.values()), "order": order}
    return answers | {"reachabilities": [reach[p] for p in order]}


def clique(exercise):
    units = {p: (x // 5, y // 5) for p, (x, y) in rows_of(exercise).items()}
    needed = Fraction(*stated(exercise, r"τ = ([\d.]+)")) * len(units)
    counts = {
        f"{column}{interval + 1}": sum(unit[at] == interval for unit in units.values())
        for (at, column), interval in product(enumerate("xy"), range(4))
    }
    dense = [unit for unit, held in Counter(units.values()).items() if held > needed]
    connected = components(dense, lambda u, v: square(u, v) == 1)
    assert len(connected) == 2 and min(counts.values()) < needed
    return {
        "counts": list(counts.values()),
        "dense intervals": {name for name, held in counts.items() if held > needed},
        "dense units": groups([f"x{x + 1}", f"y{y + 1}"] for x, y in dense),
        "clusters": groups([p for p in units if units[p] in group] for group in connected),
    }


def snn(exercise):
    d = matrix_of(exercise)
    k, shared, min_samples = map(int, stated(exercise, r"(\d) nearest.*least (\d).*MinPts = (\d)"))
    assert all(len(set(d[p].values())) == len(d) for p in d), "a tie"
    lists = {p: set(sorted(d, key=d[p].get)[1 : k + 1]) for p in d}
    around = {
        p: {p, *(q for q in lists[p] if p in lists[q] and len(lists[p] & lists[q]) >= shared)}
        for p in d
    }
    cores, clusters = grown(around, min_samples)
    assert len(cores) < len(d)
    answers = {f"neighbours {p}": lists[p] for p in d}
    links = groups({p, q} for p in d for q in around[p] if p != q)
    return answers | {"links": links, "core": cores, "clusters": groups(clusters)}


def em(exercise):
    xs = exercise.data.x.tolist()
    low, high, variance = map(int, stated(exercise, r"means (\d+), (\d+), .*variance (\d+)"))
    first = [1 / (1 + math.exp(((x - low) ** 2 - (x - high) ** 2) / (2 * variance))) for x in xs]
    assert any(0.2 < share < 0.8 for share in first)

    def weighted(values, shares):
        return sum(v * r for v, r in zip(values, shares, strict=True)) / sum(shares)

    both = first, [1 - share for share in first]
    return {
        "responsibilities": first,
        "weights": [sum(shares) / len(xs) for shares in both],
        "means": [weighted(xs, shares) for shares in both],
        "variances": [weighted([(x - weighted(xs, r)) ** 2 for x in xs], r) for r in both],
    }


def silhouette(exercise):
    rows, a, b = list(rows_of(exercise).values()), [], []
    for x, own in rows:
        to = {c: mean(abs(x - y) for y, of in rows if of == c and y != x) for _, c in rows}
        a.append(to.pop(own))
        b.append(to[least(to, to.get)])
    assert all(2 * value % 1 == 0 for value in a + b)
    s = [(far - near) / max(near, far) for near, far in zip(a, b, strict=True)]
    return {"a": a, "b": b, "s": s, "silhouette": [mean(s)]}


def purity(exercise):
    rows = list(rows_of(exercise).values())
    counts = [Counter(name for name, of in rows if of == c) for c in ("C1", "C2", "C3")]
    most = [counted[least(counted, lambda name, c=counted: -c[name])] for counted in counts]
    shares = [Fraction(top, counted.total()) for top, counted in zip(most, counts, strict=True)]
    assert max(shares) < 1
    return {"majorities": most, "cluster purities": shares, "purity": [Fraction(sum(most), 20)]}


def is_numbers(value):
    return isinstance(value, list) and not isinstance(value[0], str)


def assert_states(text, value):
    """The stated answer is read here without the library's own reader."""
    words = re.findall(r"[^\s,()|]+", re.sub(r"\S+:", "", text))
    if isinstance(value, frozenset):
        assert groups(part.split() for part in text.split("|")) == value
    elif is_numbers(value):
        numbers = [float(word.replace("∞", "inf")) for word in words]
        assert numbers == pytest.approx([float(number) for number in value], abs=5.1e-5)
    else:
        assert type(value)(words) == value


def disturbed(value, at):
    if isinstance(value, frozenset):  # one member moves to another group
        first, second, *others = sorted(map(sorted, value), key=len, reverse=True)
        moved = sorted(set(first) - set(second))
        moved = moved[at % len(moved)]
        return [set(first) - {moved}, [*second, moved], *others]
    if isinstance(value, set):
        return sorted(value)[1:] if len(value) > 1 else {"A", "B"} - value
    at %= len(value)
    if is_numbers(value):
        return [
            *value[:at],
            float(value[at]) + 0.011 if value[at] < math.inf else 9,
            *value[at + 1 :],
        ]
    return [*value[:at], next(word for word in value if word != value[at]), *value[at + 1 :]]


@pytest.mark.parametrize("kind", KINDS)
def test_problems_are_right_tidy_different_and_free_of_ties(kind):
    problems = set()
    for seed in SEEDS:
        exercise = generate(kind, seed)
        exact, answers = globals()[kind](exercise), exercise.answers
        assert answers.keys() == exact.keys(), seed
        for name, value in exact.items():
            assert_states(answers[name], value)
        rounded = {n: [round(float(x), 2) for x in v] for n, v in exact.items() if is_numbers(v)}
        assert exercise.check(exercise.answer).is_solved, seed
        assert exercise.check(exact).is_solved, seed
        assert exercise.check(exact | rounded).is_solved, seed

        assert not exercise.check(disturbed(exact[exercise.final], seed)), seed
        name = [name for name in answers if name != "order"][seed % (len(answers) - 1)]
        name = name if seed % 7 else list(answers)[-1]
        assert exercise.check(exact | {name: disturbed(exact[name], seed)}).wrong_step == name, seed
        problems.add(str(exercise.statement))
    assert len(problems) == len(SEEDS)


def test_k_modes_problems_differ_in_more_than_their_words_and_order():
    def skeleton(seed):
        cells = generate("kmodes", seed).data.to_numpy()
        return str(sorted(map(sorted, (cells[:, None] != cells).sum(axis=2).tolist())))

    assert len({skeleton(seed) for seed in range(20)}) >= 18


def value_of(formula):
    python = formula.translate(
        str.maketrans({"−": "-", "·": "*", "×": "*", "²": "**2", "√": "sqrt"})
    )
    return eval(python, {"sqrt": math.sqrt, "exp": math.exp})


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"dbscan", "snn"}))
def test_the_written_arithmetic_adds_up(kind):
    start = r"(?:=|:|distance|than|\s[A-H]|  ) "
    formula = start + r"((?:exp|min|max|[-−+·×/²√().,\d]| (?! ))+?) = (-?[\d.]*\d)(?![\d/²])"
    for seed in range(6):
        solution = generate(kind, seed).solution
        sums = [
            pair
            for pair in re.findall(formula + r"(?! [-+−])", solution)
            if re.search(r"[-−+/×(]", pair[0])
        ]
        assert sums
        for written, result in sums:
            assert value_of(written) == pytest.approx(float(result), abs=2e-3), written


@pytest.mark.parametrize("kind", KINDS)
def test_the_solution_has_the_library_s_table(kind):
    exercise = generate(kind, 1)
    assert exercise.solution.endswith(exercise.answer)
    assert ("Step table" in exercise.solution) == (exercise.model is not None)
    if exercise.final == "clusters" and kind != "clique":
        assert exercise.check(exercise.model.labels_)


def test_a_notebook_shows_the_player_with_the_solution():
    exercise = generate("kmodes", 1)
    assert "cl-player" in exercise.solution._repr_html_()
    assert "cl-player" not in exercise._repr_html_() + exercise.solution.html


PINNED = {
    "standardize": "dc4665d0",
    "distance": "be33a1a0",
    "kmeans": "c130429f",
    "kmodes": "16a36af1",
    "pam": "26834511",
    "agnes": "3822215f",
    "diana": "96ff5c33",
    "birch": "4f9d473e",
    "dbscan": "cf063958",
    "optics": "6902ffcc",
    "clique": "9be28215",
    "snn": "e8a910e9",
    "em": "b57ae3f1",
    "silhouette": "f2c3b1e5",
    "purity": "73bf1ad9",
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_always_gives_the_same_problem(kind):
    """Classes hold printed sheets: a change here breaks their keys."""
    problems = [generate(kind, seed) for seed in (0, 1, 2, 10**9)]
    text = "".join(f"{rows_of(problem)}{problem.answers}" for problem in problems)
    assert hashlib.sha256(text.encode()).hexdigest()[:8] == PINNED[kind]


@pytest.mark.parametrize(("kind", "form"), [(k, f) for k in FORMS for f in FORMS[k]])
def test_a_form_can_be_fixed(kind, form):
    def wording(seed):
        return generate(kind, seed, form=form).statement.split("\n")[2 if form != "binary" else 4]

    assert len({wording(seed) for seed in range(8)}) == 1


def test_generating_neither_compiles_nor_draws():
    script = (
        "import sys, clusterlib as cl\n"
        "for kind in cl.exercises.KINDS: print(cl.exercises.generate(kind, 0).solution)\n"
        "assert not {'numba', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-X", "utf8", "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "k-means"}, "kind must be one of 'standardize'"),
        ({"kind": "pam", "seed": -1}, "seed must be a whole number"),
        ({"kind": "pam", "seed": 1.5}, "seed must be a whole number"),
        ({"kind": "pam", "form": "single"}, "Leave it out for 'pam'"),
        ({"kind": "agnes", "form": "ward"}, "form must be one of 'single'"),
    ],
)
def test_bad_requests_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        cl.exercises.generate(**arguments)
