"""Match the names under which a student gives answers to the questions that were asked."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from clusterlib.exercises.marking import key_of
from clusterlib.exercises.reading import plain

_OTHER_WORDINGS = {
    "ized": "ised",
    "neighbor": "neighbour",
    "^cent(re|er|roid)s": "means",
    "^final(?=.)|(?<=.)points$": "",
}


class Naming(NamedTuple):
    """The names of the questions. At a name's end, "i" is any step's number and "P" any point."""

    asked: Collection[str]
    final: str
    points: tuple[str, ...]

    def spelt_out(self, name: str) -> str:
        """A name as the statement lists it."""
        if endings := {" i": ("1", "2"), " P": self.points[:2]}.get(name[-2:]):
            return ", ".join([*(name[:-1] + ending for ending in endings), "…"])
        return name

    def key(self, name: Any) -> str:
        """The key of the question that goes by this name."""
        if key := self._find(name):
            return key
        choices = "; ".join(map(self.spelt_out, self.asked))
        raise ValueError(f"No question is called {name!r}. Choose from: {choices}.")

    def pairs(self, answer: Any) -> list[tuple[Any, Any]]:
        """An answer in any form as (name, value) pairs."""
        if isinstance(answer, str):
            lines = [re.split("[:=：＝]", line, maxsplit=1) for line in answer.strip().splitlines()]
            if lines and len(lines[0]) == 2 and self._find(lines[0][0]):
                return self._joined(lines)
        if isinstance(answer, Mapping) and any(map(self._find, answer)):
            return list(answer.items())
        return [] if answer is None else [(self.final, answer)]

    def _find(self, name: Any) -> str | None:
        key = key_of(str(name))
        for theirs, ours in _OTHER_WORDINGS.items():
            key = re.sub(theirs, ours, key)
        key = "mean" if key == "means" and "mean" in self.asked else key
        key = key_of(self.final) if key in ("answer", "final") else key
        for asked in self.asked:
            if asked.endswith(" i"):  # "step 2" is that step's first question
                stem = key_of(asked[:-2])
                if match := re.fullmatch(rf"(?:{stem}|step|round|iteration)([1-9]\d{{0,2}})", key):
                    return stem + match[1]
            elif asked.endswith(" P"):
                if any(key == key_of(asked[:-1] + point) for point in self.points):
                    return key
            elif key == key_of(asked):
                return key
        return None

    def _joined(self, lines: list[list[str]]) -> list[tuple[Any, Any]]:
        """Lines of name and answer. A line that starts with no name continues the one before."""
        pairs: list[tuple[Any, Any]] = []
        for parts in lines:
            if len(parts) == 2 and self._find(parts[0]):
                pairs.append((parts[0], parts[1]))
            elif len(parts) == 2 and self._find(pairs[-1][0]) == "noise":  # C1: ... after the noise
                pairs.append(("answer", plain(":".join(parts))))
            else:
                pairs[-1] = pairs[-1][0], f"{pairs[-1][1]}\n{plain(':'.join(parts))}"
        return pairs
