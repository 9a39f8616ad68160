"""Exercises on BIRCH's clustering features: in a tree of one leaf, or with a leaf that splits."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Floats
from clusterlib.core.ties import is_tied, ties_for_smallest
from clusterlib.core.wording import format_point
from clusterlib.exercises.answers import Numbers
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.exercise import Exercise, Rows, members_of
from clusterlib.exercises.marking import Question, Step
from clusterlib.exercises.page import Block, Heading, equals, term
from clusterlib.hierarchical.birch import BIRCH
from clusterlib.hierarchical.cf_tree import CFTree, grow
from clusterlib.hierarchical.insertions import Insertion, entry_name
from clusterlib.partitioning.centres import squared_distances

_FEATURE = "N counts the points, LS adds them up, and SS adds up all their squared coordinates."
_JOINING = "A point joins the entry of nearest mean if the radius with it is at most T."
_SPLITTING = (
    "A leaf holds two entries at most. With a third it splits: the two whose means are farthest "
    "apart go to different leaves, and the other joins the nearer. A later point first descends "
    "to the leaf of nearest mean."
)


class BIRCHExercise(Exercise):
    """The state between two insertions is the members of the entries."""

    title = "BIRCH: clustering features"
    final = "features"
    forms = ("one_leaf", "split")
    asks = {
        "feature i": "(N, LS, SS) of the entry that takes each point, with that point in it",
        "entries": "the points of each final entry",
        "features": "(N, LS, SS) of each final entry",
    }
    _leaf_size, _leaf_rule = Exercise.most_rows, "One leaf has room for all the entries."

    def __init__(self, data: pd.DataFrame, *, threshold: float) -> None:
        super().__init__(data)
        self.model = BIRCH(None, threshold=threshold, leaf_size=self._leaf_size).fit(data)
        self._coordinates, self._trees = self.model.points_, dict[Rows, CFTree]()

    @classmethod
    def _draw(cls, dice: Dice, form: str) -> Exercise | None:
        hubs = 4 * dice.points(3, 2, 2)
        clouds = [hub + dice.points(size, 4, 4) for hub, size in zip(hubs, (3, 2, 1), strict=True)]
        data = lettered(dice.shuffled(np.vstack(clouds)), "xy")
        made = (SplitExercise if form == "split" else cls)(data, threshold=1.6)
        return made if made._is_varied() else None

    def _is_varied(self) -> bool:
        counts = self.model.subcluster_counts_
        # With at most four points in a trial, no radius can be exactly T.
        return len(counts) < 4 and counts.max() < 4 and (counts > 1).sum() > 1

    def _task(self) -> str:
        return (
            f"Insert the points, in order, into a CF-tree with T = {term(self.model.threshold)}. "
            f"{_JOINING} Otherwise it founds an entry. {self._leaf_rule} SS is one number, and the "
            "radius is √(SS/N − |LS/N|²)."
        )

    def _feature(self, rows: Rows) -> Floats:
        points = self._coordinates[list(rows)]
        return np.array([len(points), *points.sum(axis=0), np.square(points).sum()])

    def _steps(self, state: tuple[Rows, ...] | None, number: int) -> Iterator[Step]:
        entries, row = state or (), number - 1
        if row == len(self.names):
            yield Step(list(self._ending(entries)))
            return
        for taker in self._takers(entries, row) if entries else [()]:
            after = tuple(sorted({*entries, (*taker, row)} - {taker}))
            feature = Numbers([self._feature((*taker, row))])
            yield Step([Question(f"feature {number}", feature, f"{_JOINING} {_FEATURE}")], after)

    def _ending(self, entries: tuple[Rows, ...]) -> Iterator[Question]:
        yield Question("entries", self._groups(entries), _JOINING)
        features = Numbers([self._feature(rows) for rows in entries], any_order=True)
        yield Question("features", features, f"{_JOINING} {_FEATURE}")

    def _takers(self, entries: tuple[Rows, ...], row: int) -> list[Rows]:
        """The entries that may take a row; an empty one stands for a new entry."""
        *means, point = (self._tree(rows).subclusters().means for rows in (*entries, (row,)))
        is_nearest = ties_for_smallest(squared_distances(point, np.vstack(means))[0])
        nearest = [entries[at] for at in np.flatnonzero(is_nearest)]
        return [rows if self._tree((*rows, row)).n_entries == 1 else () for rows in nearest]

    def _tree(self, rows: Rows) -> CFTree:
        """The tree of these rows alone, in which no other entry competes for the last of them."""
        if rows not in self._trees:
            points = self._coordinates[list(rows)] - self.model.origin_
            self._trees[rows] = grow(CFTree(points.shape[1], self.model.tree_.limits), points)
        return self._trees[rows]

    @cached_property
    def _insertions(self) -> list[Insertion]:
        return list(self.model.insertions())

    def _entries_after(self, step: int) -> list[Rows]:
        return members_of([insertion.entry.numbers[0] for insertion in self._insertions[:step]])

    def _working(self) -> Iterator[Block]:
        for row, insertion in enumerate(self._insertions):
            name, point = self.names[row], format_point(self._coordinates[row])
            yield from (Heading(f"Step {row + 1}: {name} = {point}"), list(self._lines(insertion)))
        yield from (Heading("The final entries"), self.model.subcluster_table())

    def _lines(self, insertion: Insertion) -> Iterator[str]:
        for choice in insertion.descent:
            names = [f"leaf {slot + 1}" for slot in range(len(choice.distances))]
            if choice is insertion.descent[-1]:
                names = list(map(entry_name, choice.entries.numbers))
            means = choice.entries.means + self.model.origin_
            yield "Squared distances: " + "; ".join(
                f"{term(square)} to {name} {format_point(mean)}"
                for square, name, mean in zip(choice.distances, names, means, strict=True)
            )
        row = insertion.step - 1
        if insertion.descent:
            yield from self._trial(choice.entries.numbers[choice.slot], row)
        verb = "joins" if insertion.is_absorbed else "founds"
        yield f"{self.names[row]} {verb} {entry_name(insertion.entry.numbers[0])}."

    def _trial(self, entry: int, row: int) -> Iterator[str]:
        rows = self._entries_after(row)[entry]
        yield f"With {entry_name(entry)}: {self._added([rows, (row,)])}"
        count, *sums, squares = self._feature((*rows, row))
        formula = f"√({term(squares)}/{count:g} − {term(np.square(sums).sum())}/{count**2:g})"
        yield f"Radius = {equals(formula, self._insertions[row].merged_radius)}"

    def _added(self, parts: list[Rows]) -> str:
        """A sum of features written out."""
        *terms, total = (
            f"({count:g}, {format_point(np.round(sums, 9))}, {term(squares)})"
            for count, *sums, squares in map(self._feature, [*parts, sum(parts, ())])
        )
        return f"{' + '.join(terms)} = {total}" if len(terms) > 1 else total


class SplitExercise(BIRCHExercise):
    """It is only ever generated, and without ties, so the fit's own record is the one branch."""

    final = "root features"
    asks = BIRCHExercise.asks | {
        "leaves": "the points of each final leaf",
        "root features": "(N, LS, SS) of each leaf, which the root holds",
    }
    _leaf_size, _leaf_rule = 2, _SPLITTING

    def _is_varied(self) -> bool:
        # The last point must find the leaf already split.
        return super()._is_varied() and len(self._insertions[-1].descent) == 2

    def _has_ties(self) -> bool:
        (split,) = (insertion for insertion in self._insertions if insertion.n_splits)
        gaps = combinations(self._gaps(split).values(), 2)
        return any(is_tied(*two) for two in gaps) or any(i.tied_levels for i in self._insertions)

    def _gaps(self, split: Insertion) -> dict[tuple[int, int], float]:
        means = split.after.subclusters().means
        return {pair: squared_distances(means, means)[pair] for pair in combinations(range(3), 2)}

    def _takers(self, entries: tuple[Rows, ...], row: int) -> list[Rows]:
        return [[*entries, ()][self._insertions[row].entry.numbers[0]]]

    def _leaves(self) -> list[list[Rows]]:
        """The members of each entry of each final leaf."""
        entries = self._entries_after(len(self.names))
        return [[entries[number] for number in leaf] for leaf in _by_leaf(self.model.tree_)]

    def _ending(self, entries: tuple[Rows, ...]) -> Iterator[Question]:
        yield from super()._ending(entries)
        leaves = [sum(leaf, ()) for leaf in self._leaves()]
        yield Question("leaves", self._groups(leaves), _SPLITTING)
        features = Numbers([self._feature(rows) for rows in leaves], any_order=True)
        yield Question(self.final, features, "Add up the features of a leaf's entries.")

    def _lines(self, insertion: Insertion) -> Iterator[str]:
        yield from super()._lines(insertion)
        if insertion.n_splits:
            yield "The leaf splits. Squared distances between the means: " + "; ".join(
                f"{term(gap)} from {' to '.join(map(entry_name, pair))}"
                for pair, gap in self._gaps(insertion).items()
            )
            first, second = (" and ".join(map(entry_name, n)) for n in _by_leaf(insertion.after))
            yield f"Leaf 1 takes {first}, and leaf 2 takes {second}."

    def _working(self) -> Iterator[Block]:
        yield from (*super()._working(), Heading("The root"))
        yield [f"Leaf {at + 1}: {self._added(leaf)}" for at, leaf in enumerate(self._leaves())]


def _by_leaf(tree: CFTree) -> list[list[int]]:
    """The numbers of each leaf's entries."""
    return [tree.entries(leaf).numbers.tolist() for leaf in tree.levels()[-1]]
