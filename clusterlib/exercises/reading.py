"""Read what a student types: numbers, names and groups of names. Nothing is ever executed."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import pandas as pd

_PUNCTUATION = str.maketrans("−–—×÷⁄≈【】「」〔〕⟨⟩〈〉。", "---*//=[][][][][].")
_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_LONGEST_NUMBER = 80
_INFINITY = r"∞|infinity|infinite|inf|undefined|无穷大?|未定义|(?<![\d)])-(?=\s*(?:[,;|)\]]|$))"
_NUMBER_LABEL = r"(?:(?:cluster|point|row) )?(?:[^\s,;|{}\[\]()=:]|\([^()]*\))+\s*[=:]"
_GROUP_LABEL = r"(?:(?:cluster|group)\s*)?\w+(?: points| group| party)?\s*[:=]"
_LINE_NUMBER = re.compile(r"^ *(\d+)[.)] +", re.MULTILINE)
_FILLER = r"\b(?:and|none|nothing|empty)\b|[和与及无∅、+*∧&>→.'\"“”‘’-]"


class Unreadable(ValueError):
    """An answer that is not of the form asked for."""


def plain(text: str) -> str:
    """Text with ordinary digits and punctuation.

    >>> plain("（１，２）；−1½")
    '(1,2);-(1+1/2)'
    """
    mixed = re.sub(r"(\d+)([¼-¾⅐-⅞])", r"(\1+\2)", text)
    return _unnumbered(unicodedata.normalize("NFKC", mixed).translate(_PUNCTUATION).strip())


def _unnumbered(text: str) -> str:
    """A list whose lines start 1., 2., 3., ..., without those numbers."""
    numbers = _LINE_NUMBER.findall(text)
    is_list = len(numbers) > 1 and numbers == [str(n + 1) for n in range(text.count("\n") + 1)]
    return _LINE_NUMBER.sub("", text) if is_list else text


def as_text(answer: Any) -> str:
    """Python's lists, sets, dicts, arrays and tables, as they would be typed."""
    if isinstance(answer, pd.DataFrame):
        answer = answer.to_numpy()
    if isinstance(answer, Mapping | pd.Series):
        return "; ".join(f"{name}: {as_text(value)}" for name, value in answer.items())
    if pd.api.types.is_list_like(answer):
        return f"[{', '.join(map(as_text, answer))}]"
    return str(answer)


def read_numbers(text: str, labels: tuple[str, ...] = ()) -> list[float]:
    """The numbers in the order typed, or in the order of `labels` if each of them is used.

    >>> read_numbers("(1/4, 50%), 2√4 sqrt(9) ∞"), read_numbers("b = 2, a = 1", ("a", "b"))
    ([0.25, 0.5, 4.0, 3.0, inf], [1.0, 2.0])
    """
    text = _in_order(plain(text).casefold(), labels).rstrip(".")
    text = re.sub(r"(?:√|根号|(?:math\.|np\.)?sqrt)\s*", "√", re.sub(_INFINITY, "1e999", text))
    text = re.sub(r"\s*([/*])\s*", r"\1", re.sub(r"(?<=[\d)]) ([-+]) ", r"\1", text))
    text = re.sub(r"\)(?=[(a-z])", ") ", re.sub(r"-\s+", "-", text))
    text = re.sub(rf"{_NUMBER_LABEL}|\band\b", " ", text)
    words = map(_without_spare_brackets, re.split(r"[\s,;、|{}\[\]<>]+", text))
    return [_number(word) for word in words if word]


def has_labels(text: str, labels: Iterable[str]) -> bool:
    """Whether each of the labels is used."""
    return all(re.search(_label_pattern(label), plain(text).casefold()) for label in labels)


def _in_order(text: str, labels: tuple[str, ...]) -> str:
    found = [re.search(_label_pattern(label), text) for label in labels]
    matches = [match for match in found if match]
    starts = sorted({match.start() for match in matches})
    if not labels or len(starts) < len(labels):
        return text
    stops = dict(zip(starts, [*starts[1:], None], strict=True))
    return " ; ".join([text[: starts[0]], *(text[m.end() : stops[m.start()]] for m in matches)])


def _label_pattern(label: str) -> str:
    """The label A–B may be typed as AB, B-A or d(A, B)."""
    parts = [re.escape(plain(part).casefold()) for part in label.split("–")]
    either_way = "|".join(r"[\s,-]*".join(order) for order in (parts, parts[::-1]))
    return rf"(?<![\w.])(?:(?:cluster|point|row) |\w*\()?(?:{either_way})\)?\s*[:=]"


def _without_spare_brackets(word: str) -> str:
    spare = word.count("(") - word.count(")")
    return re.sub(rf"^\({{{spare}}}" if spare >= 0 else rf"\){{{-spare}}}$", "", word)


def _number(word: str) -> float:
    formula = re.sub(r"√([\d.]+)", r"√(\1)", word).replace("%", "/100")
    formula = re.sub(r"(?<=[\d)])√", "*√", formula).replace("√", "sqrt")
    try:
        if len(word) <= _LONGEST_NUMBER and not re.search(r"[^\d.e√%()*/+-]|[\d.]\(", word):
            return _value(ast.parse(formula, mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        pass
    raise Unreadable(f"{word[:20]!r} is not a number. Write numbers such as 0.33, 1/3, √2 or inf.")


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name("sqrt"), [argument]):
            return math.sqrt(_value(argument))
    raise ValueError("Not arithmetic.")


@lru_cache(maxsize=256)
def read_tokens(text: str, known: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """Each (kind, text): a known "name", a "label", or a "bar", "comma" or "space" between names.

    Names are taken in any case, and even run together, wherever that cannot confuse two of them.
    """
    minds_case = len({plain(name).casefold() for name in known}) < len(known)
    fold = str if minds_case else str.casefold
    spelt = {fold(plain(name)): name for name in known}
    names = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True)))
    if any(first != second and second.startswith(first) for first in spelt for second in spelt):
        names = rf"(?<![a-zA-Z\d])(?:{names})(?![a-zA-Z\d])"
    kinds = {
        "label": "(?!)" if re.search("[:=]", "".join(spelt)) else _GROUP_LABEL,
        "word": r"(?!)" if {"and", "none"} & set(spelt) else r"\b(?:and|none)\b",
        "name": names,
        "bar": r"[|;/\n{}()\[\]]",
        "comma": ",",
        "space": r"\s",
        "filler": _FILLER,
        "unknown": r"\w+|.",
    }
    pattern = "|".join(f"(?P<{kind}>{expression})" for kind, expression in kinds.items())
    tokens = [(str(m.lastgroup), m[0]) for m in re.finditer(pattern, fold(plain(text)))]
    if unknown := [word for kind, word in tokens if kind == "unknown"]:
        raise Unreadable(f"{unknown[0][:20]!r} is not one of the names: {', '.join(known)}.")
    return tuple((kind, spelt[word] if kind == "name" else word) for kind, word in tokens)


def read_names(text: str, known: tuple[str, ...]) -> list[str]:
    """The names in the order typed.

    >>> read_names("{c、a} and B", ("A", "B", "C"))
    ['C', 'A', 'B']
    """
    return [word for kind, word in read_tokens(text, known) if kind == "name"]


def read_groups(text: str, known: tuple[str, ...]) -> list[list[set[str]]]:
    """The ways to read the text as groups. Without brackets or bars, commas or spaces may divide.

    A group that is labelled as noise is no group.
    """
    tokens = read_tokens(text, known)
    if len(whole := _divided(tokens, "bar")) > 1:
        return [whole]
    others = (_divided(tokens, mark) for mark in ("comma", "space"))
    return [*(groups for groups in others if any(len(group) > 1 for group in groups)), whole]


def _divided(tokens: Iterable[tuple[str, str]], mark: str) -> list[set[str]]:
    groups: list[set[str]] = [set()]
    noise: set[str] = set()
    is_noise = False
    for kind, word in tokens:
        if kind == "name":
            (noise if is_noise else groups[-1]).add(word)
        elif kind in (mark, "bar", "label"):
            groups.append(set())
            if kind == "label":
                is_noise = word.casefold().startswith(("noise", "噪声"))
            elif kind == "bar" and word not in "{([":
                is_noise = False
    if both := noise & set().union(*groups):
        raise Unreadable(f"{min(both)} is given both as noise and in a cluster.")
    return [group for group in groups if group]
