"""A Sphinx extension: the API reference from ``clusterlib.__all__``, and search in Chinese."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from types import ModuleType

from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

import clusterlib

API_MARKER = "<!-- the public names -->"
TITLES = {
    "similarity": "Similarity",
    "partitioning": "Partitioning methods",
    "hierarchical": "Hierarchical methods",
    "density": "Density-based methods",
    "grid": "Grid-based methods",
    "graph": "Graph-based methods",
    "model_based": "Model-based methods",
    "evaluation": "Evaluation",
    "files": "Reading and writing tables",
    "core": "Foundations",
    "plot": "Figures and the player",
    "exercises": "Exercises",
    "datasets": "Data",
}
# These methods replay a fit's record for the players and exercises, and may change with them.
REPLAYING = {
    *("climb_paths", "clusters_after", "decision", "insertions", "linked"),
    *("merge_details", "move_details", "neighbourhood", "outline", "rounds", "seed_lists"),
    *("merged_pairs", "sample_names"),
}


class SearchWithChinese(SearchEnglish):
    """Chinese has no spaces between words, so every stretch of a run of characters is indexed."""

    def split(self, input: str) -> list[str]:
        stretches = [
            run[start:end]
            for run in re.findall(r"[\u4e00-\u9fff]+", input)
            for start, end in combinations(range(len(run) + 1), 2)
        ]
        return super().split(input) + stretches


def public_objects(module: ModuleType) -> Iterator[tuple[str, object]]:
    """Yield the dotted name of every public class and function, and the thing itself."""
    members = {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    yield from ((name, member) for name, member in members.items() if callable(member))
    for member in members.values():
        if inspect.ismodule(member) and hasattr(member, "__all__"):
            yield from public_objects(member)


def api_reference() -> str:
    """Return a section for each subpackage, with each object once, under its shortest name."""
    names: dict[object, str] = {}
    for name, member in public_objects(clusterlib):
        names.setdefault(member, name)
    sections = defaultdict(list)
    for member, name in names.items():
        sections[TITLES[member.__module__.split(".")[1]]].append(_autodoc(name, member))
    return "\n".join(
        f"## {title}\n\n```{{eval-rst}}\n{''.join(sections[title])}```\n"
        for title in TITLES.values()
        if title in sections
    )


def _autodoc(name: str, member: object) -> str:
    if not inspect.isclass(member):
        return f".. autofunction:: {name}\n\n"
    listed = [name for name, part in inspect.getmembers(member) if _is_listed(name, part)]
    members = f"   :members: {', '.join(listed)}\n" if listed else ""
    return f".. autoclass:: {name}\n{members}\n"


def _is_listed(name: str, part: object) -> bool:
    """Our own methods and properties. A fit's results are in the docstring of its class."""
    function = getattr(part, "fget", getattr(part, "func", part))
    is_ours = inspect.isfunction(function) and function.__module__.startswith("clusterlib")
    return is_ours and name == name.strip("_") and name not in REPLAYING


def _fill_in_api(app: Sphinx, docname: str, source: list[str]) -> None:
    if API_MARKER in source[0]:
        source[0] = source[0].replace(API_MARKER, api_reference())


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_search_language(SearchWithChinese)
    app.connect("source-read", _fill_in_api)
    return {"parallel_read_safe": True}
