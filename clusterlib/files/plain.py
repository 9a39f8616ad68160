"""Let pandas convert the columns of a long file that hold nothing but plain numbers.

That is many times quicker than examining their text. Any column in doubt stays text, and so gets
the same result, or the same message, as it would in a short file.
"""

import re
import warnings
from typing import Any

import pandas as pd

from clusterlib.files.columns import Conventions
from clusterlib.files.delimited import Delimited
from clusterlib.files.numbers import all_well_formed, other_mark

LONGEST_NUMBER = 1e15  # More digits than a float holds make a code.
# Before version 3.1, pandas may round a number's last digit wrongly unless it is told not to.
IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
EXACTLY = {} if IS_EXACT else {"float_precision": "round_trip"}


def long_rows(
    file: Delimited, sample: pd.DataFrame, n_above: int, wanted: list[int], conventions: Conventions
) -> pd.DataFrame:
    """The rows from the `sample` on: text, but for those `wanted` columns that are plain."""
    lines = {column: "\n".join(filter(None, sample[column])) for column in wanted}
    has_commas = any(re.search(r"(?m)^-?\d+,\d+$", cells) for cells in lines.values())
    decimal = conventions.decimal or ("," if has_commas else ".")
    plain = [column for column in wanted if looks_plain(lines[column], decimal)]
    # Where 1,234 may also be a thousand, only whole numbers are beyond doubt.
    whole = {column for column in plain if all_well_formed(lines[column], other_mark(decimal))}
    while True:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            rows = file.split(
                skiprows=n_above,
                dtype={column: object for column in sample if column not in plain},
                na_values={column: [""] for column in plain},
                decimal=decimal,
                dtype_backend="numpy_nullable",
                **EXACTLY,
            )
        confirmed = [column for column in plain if is_plain(rows[column], column in whole)]
        if confirmed == plain and not (plain and has_lost_codes(file, rows, n_above)):
            conventions.decimals_shown |= {decimal for column in plain if column not in whole}
            return file.tidied(rows, sample.index[0])
        plain = [] if confirmed == plain else confirmed


def looks_plain(lines: str, decimal: str) -> bool:
    number = rf"-?(?!0\d)\d+(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?"
    return bool(re.fullmatch(rf"(?:{number}\n)++", lines + "\n"))


def is_plain(values: Any, must_be_whole: bool) -> bool:
    if values.dtype.kind != ("i" if must_be_whole else "f"):
        return False
    return bool(values.min() > -LONGEST_NUMBER and values.max() < LONGEST_NUMBER)


def has_lost_codes(file: Delimited, rows: pd.DataFrame, n_above: int) -> bool:
    """Whether the file holds more cells such as 007 or +4930123456 than its text columns do."""
    edge = rf'[\s"{re.escape(file.separator)}]'
    # A search is quickest if its pattern begins with a fixed character.
    starts = [re.escape(start) for start in "0+" if start in file.text]
    codes = [re.compile(rf"{start}(?<={edge}{start})\d++(?={edge}|\Z)") for start in starts]
    if not (in_file := sum(len(code.findall(file.text)) for code in codes)):
        return False
    parts = (file.split(nrows=n_above, dtype=object), rows.select_dtypes(object))
    kept = "\n".join("\n".join(part[column].to_numpy()) for part in parts for column in part)
    return in_file > sum(len(code.findall("\n" + kept)) for code in codes)
