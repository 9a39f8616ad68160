"""Numbers as people write them: 1,234.5 and 1.234,5, (12), $5, 7 % and 3 kg."""

import re

import numpy as np
import pandas as pd

from clusterlib.files.units import ANY_UNIT, CURRENCY, KNOWN_UNIT

GROUP_MARKS = " '’"
DIGITS = r"[.,]?\d(?:\d|[.,'’](?=\d)| (?=\d{3}\b))*+\.?(?:[eE][-+]?\d+)?"
# Anything that a reader would take for a number, whether or not it is well formed.
NUMBER, NUMBER_WITH_ANY_UNIT = (
    re.compile(
        rf"(?P<sign>[-+(]?) ?(?P<currency>{CURRENCY})? ?(?P<inner_sign>[-(]?)"
        rf"(?P<digits>{DIGITS}|[iI]nf\b) ?(?P<unit>{unit})?(?P<last_sign>[-)]?)"
    )
    for unit in (KNOWN_UNIT, ANY_UNIT)
)
# Measurements that are not one exact number: <5, ~5, 5+, 5 ± 1, 5'11" and 1h 30min.
AMOUNT = rf"-?(?:{CURRENCY})? ?{DIGITS} ?(?:{ANY_UNIT})?"
BOUND = r"[<>＜＞]=?|[≤≥~≈]|(?i:ca\.?|approx\.?|about|under|over|(?:less|more) than) "
INEXACT = re.compile(
    rf"(?:{BOUND}) ?{AMOUNT}|{DIGITS}\+ ?(?:{ANY_UNIT})?|{AMOUNT} ?(?:±|\+/-) ?{AMOUNT}"
    r"|\d+ ?(?:['’′]|ft|h|hrs?|min|lbs?) ?\d\d? ?(?:[\"”″]|''|in|m|mins?|s|oz)?"
)
# A leading zero, more digits than a float holds, or a telephone number.
CODE = re.compile(r"^(?:0\d[\d ]*|\d{16,}|\+\d[\d ]{8,})$", re.MULTILINE)
PLAIN_FORMS = str.maketrans(
    "０１２３４５６７８９．，％－−–\u00a0\u202f\u2009", "0123456789.,%---   "
)


def well_formed(decimal: str) -> str:
    """The pattern of a bare number with this decimal mark."""
    mark = f"[{other_mark(decimal)}{GROUP_MARKS}]"
    grouped = rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?=[.\n]|$)"
    if decimal == ",":
        grouped = grouped.split("|")[0]  # Indian lakhs and crores go with a point only.
    whole = rf"(?:\d++|{grouped}|(?=[{decimal}]\d))"
    return rf"[-+]?(?:{whole}(?:[{decimal}]\d*+)?(?:[eE][-+]?\d+)?|[iI]nf)"


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def all_well_formed(lines: str, decimal: str) -> bool:
    """One match over a whole column is several times as fast as one for each cell."""
    return bool(re.fullmatch(rf"(?:{well_formed(decimal)}\n)*+", lines + "\n"))


def split_unit(cell: str) -> tuple[str, str]:
    """The bare number, with an accountant's brackets as a minus sign, and its unit; or two ''."""
    match = NUMBER_WITH_ANY_UNIT.fullmatch(cell if cell.isascii() else cell.translate(PLAIN_FORMS))
    if not match:
        return "", ""
    signs = match["sign"] + match["inner_sign"] + match["last_sign"]
    if signs not in ("", "+", "-", "()"):
        return "", ""
    sign = "-" if signs == "()" else signs
    return sign + match["digits"], (match["currency"] or "") + (match["unit"] or "")


def are_bands(lines: str, has_exact: bool) -> bool:
    """Whether bounds name categories: beside ranges, or as the two sides of a threshold."""
    ends = ("(?i)[<≤]|under|less", "(?i)[>≥+]|over|more")
    has_both_ends = all(re.search(end, lines) for end in ends)
    return bool(re.search(r"\d ?(?:[-–]|to) ?\D?\d", lines) or (has_both_ends and not has_exact))


def to_numbers(lines: str, decimal: str) -> np.ndarray:
    """Convert well-formed bare numbers, one on each line; to integers if all are written so."""
    for mark in other_mark(decimal) + GROUP_MARKS:
        lines = lines.replace(mark, "")
    values = np.array(lines.replace(decimal, ".").split("\n"), dtype=float)
    whole = not any(mark in lines for mark in decimal + "eEf") and np.abs(values).max() < 2**53
    return values.astype(np.int64) if whole else values


def loose_floats(cells: pd.Series, decimal: str) -> np.ndarray:
    """Floats, with NaN for whatever is no number."""
    if cells.dtype != object:
        return cells.to_numpy(float, na_value=np.nan)
    codes, distinct = pd.factorize(cells.to_numpy())
    is_bare = re.compile(well_formed(decimal)).fullmatch

    def bare(cell: str) -> str:
        number = split_unit(cell)[0]
        return number if is_bare(number) else "nan"

    lines = "\n".join(cell if is_bare(cell) else bare(cell) for cell in distinct)
    return to_numbers(lines, decimal).astype(float)[codes]
