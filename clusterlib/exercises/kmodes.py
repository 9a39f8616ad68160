"""Exercises on k-modes."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product
from typing import Self

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.wording import cluster_name, format_cell, format_point
from clusterlib.exercises.answers import Modes
from clusterlib.exercises.dice import Dice, lettered
from clusterlib.exercises.exercise import members_of
from clusterlib.exercises.marking import Question
from clusterlib.exercises.measuring import CATEGORIES
from clusterlib.exercises.page import Block, Heading, added, equals
from clusterlib.exercises.relocating import Centres, Relocating
from clusterlib.partitioning.kmodes import KModes
from clusterlib.partitioning.mixed_rows import GAP, MixedRows


class KModesExercise(Relocating):
    title = "k-modes"
    estimator, centre, cost = KModes, "mode", "cost"

    @classmethod
    def _draw(cls, dice: Dice, form: None) -> Self | None:
        sides = np.array(dice.shuffled([0, 0, 0, 0, 1, 1, 1, 1, 0][: dice.between(8, 9)]))
        codes = _strays(dice, sides)
        mismatches = (codes[:, None] != codes).sum(axis=2)
        if (codes != sides[:, None]).sum(axis=1).max() > 2 or (mismatches == 0).sum() > len(sides):
            return None  # a row may be nearer to the other mode, or is repeated
        words = np.array([dice.shuffled(kinds) for kinds in CATEGORIES.values()])
        for first, second in dice.shuffled(combinations(range(len(sides)), 2)):
            leads = mismatches[first] - mismatches[second]
            # The starts must put some rows on the wrong side, and leave none between them.
            if leads.all() and 0 < ((leads > 0) == sides).sum() < len(sides):
                data = lettered(words[range(len(words)), codes], CATEGORIES)
                made = cls(data, init=list(data.index[[first, second]]))
                is_mended = (made.model.round_details(1).labels != made.model.labels_).any()
                return made if is_mended and made.model.n_iter_ <= 3 else None
        return None

    def _task(self) -> str:
        return (
            f"Run k-modes with k = {len(self._init)}, starting from the modes {self._from}, until "
            "a round changes no mode. The distance is the number of mismatches."
        )

    def _start(self) -> Centres:
        summaries = self.model.round_details(1).before
        return next(self._modes(summaries.counts))

    def _modes(self, counts: Floats) -> Iterator[Centres]:
        """Every choice of a most frequent value's slot, for each cluster and column."""
        spans = list(pairwise(self.model.rule_.coding.edges.tolist()))
        choices = [
            product(*(_commonest(counted[a:b], a) for a, b in spans)) for counted in counts.tolist()
        ]
        return product(*choices)

    def _distances(self, centres: Centres) -> Floats:
        rule, slots = self.model.rule_, np.array(centres, np.uint32).T.copy()
        modes = rule.alone(MixedRows(np.empty((0, len(centres))), slots))
        return rule.centres(modes).distances(rule.rows).T

    def _words(self) -> dict[int, str]:
        """What each slot stands for."""
        coding = self.model.rule_.coding
        return {GAP: "missing"} | {
            slot: format_cell(level)
            for column, edge in zip(coding.categorical.columns, coding.edges, strict=False)
            for slot, level in enumerate(column.levels, start=edge + 1)
        }

    def _renewed(self, labels: Integers, number: int) -> Iterator[tuple[Centres, Question]]:
        words, columns = self._words(), [str(name) for name in self.data.columns]
        known = tuple(dict.fromkeys(words.values()))
        rule = "A mode has the cluster's most frequent value in each column."
        for modes in self._modes(self.model.rule_.summarise(labels, len(self._init)).counts):
            answer = Modes([[words[slot] for slot in mode] for mode in modes], known, columns)
            yield modes, Question(f"modes {number}", answer, rule)

    def _working(self) -> Iterator[Block]:
        for number, details in self.model.rounds():
            yield Heading(f"Round {number}: mismatches, then counts and new modes")
            yield self.model.assignment_table(number).astype(object).T
            counts = details.after.table(self.model.rule_.coding).to_numpy()
            modes = details.after.centres(self.model.rule_.coding).astype(object).to_numpy()
            yield [
                f"{cluster_name(label)} = {self._listed(rows)}: {'; '.join(counts[label])}. "
                f"Mode {format_point(modes[label])}."
                for label, rows in enumerate(members_of(details.labels))
            ]
        yield f"No mode has changed. Cost = {equals(added(details.distances), self.model.cost_)}."


def _strays(dice: Dice, sides: Integers) -> Integers:
    """Rows of all 0 or all 1, by side; but in each column one row of each side has another code."""
    codes = np.repeat(sides[:, None], len(CATEGORIES), axis=1)
    for side, column in product((0, 1), range(len(CATEGORIES))):
        code = dice.pick((1 - side, 2))
        codes[dice.pick(np.flatnonzero(sides == side).tolist()), column] = code
    return codes


def _commonest(counts: list[float], first_slot: int) -> list[int]:
    most = max(counts)
    return [first_slot + at for at, count in enumerate(counts) if count == most > 0] or [GAP]
