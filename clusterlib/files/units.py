"""Tell a unit after a number, as in 5.2 mmol/L, from the letters of a code, as in 3A."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from clusterlib.files.dates import MONTH

CURRENCY = (
    r"(?:US|HK|NT|[ACRS])?[$£¥￥฿₠-₿]|USD|EUR|GBP|CHF|CNY|RMB|JPY"
    r"|(?:AUD|BRL|CAD|DKK|HKD|INR|MXN|NOK|NZD|PLN|SEK|SGD|ZAR|Rs\.?|Rp|kr\.?)(?![\w.])"
)
# These are units beside any number. Others have to be shown to be units by their column.
KNOWN_UNIT = (
    rf"{CURRENCY}|[%万亿元岁]|kr|zł|[kmµ]?g|lbs?|oz|[kcm]?m|ft|k|°[CF]?|m[lL]|L|[KMGT]B|k?[VW]|"
    r"(?:year|month|week|day|hour)s?|h|min|m?s"
)
LISTED = re.compile(rf"(?:{CURRENCY})?(?:{KNOWN_UNIT})?")
LETTER = r"[^\W\d]|[°℃℉‰㎀-㏟]"
WORD = rf"/?(?:{LETTER})(?:{LETTER}|[·.%]|(?<=m)\^?[23]|/\d*(?={LETTER})){{0,15}}"
ANY_UNIT = rf"{KNOWN_UNIT}|{WORD}(?: {WORD}){{0,2}}"
EXPONENTS = {"%": "e-2", "k": "e3", "万": "e4", "亿": "e8"}
# Ordinals, sizes, hours of the day, months, and names such as Main St.
LABEL = re.compile(
    rf"(?:st|nd|rd|th|X+[SL]|UK|US|EU|(?i:[ap]\.?m|{MONTH}))\b|[号班级楼室期]|[A-Z][a-z]+ [A-Z]"
)
CODE_LETTERS = re.compile(r"(?![KM]$)(?:[a-z]|[A-Z]{1,2})")  # but 50K and 3M are amounts
FRACTION = re.compile(r"\d[.,]\d")
MOST_CODES = 9  # More numbers than this with the same letters may be measurements.


def spelling(unit: str) -> str:
    """One form for kg and KG, and for year and years."""
    return unit if len(unit) < 2 else re.sub(r"(?<=\w\w)s?\.?$", "", unit.lower())


def exponent(unit: str) -> str:
    return EXPONENTS.get(re.sub(CURRENCY, "", unit), "")


def judge_endings(
    values: Sequence[str], numbers: Sequence[str], endings: Sequence[str]
) -> tuple[set[str], set[str]]:
    """Of what follows the numbers in a column: the units, and what may be a unit or a code.

    An unlisted ending is a unit if it is the commonest, or a lower-case word after fractions.
    A letter or two after whole numbers make a code, unless all are alike and stand apart.
    """
    counts = Counter(filter(None, endings))
    listed = {"", *filter(LISTED.fullmatch, counts)}
    others = {ending for ending in counts.keys() - listed if not LABEL.match(ending)}
    lines = "\n".join(n for n, ending in zip(numbers, endings, strict=True) if ending in others)
    if not others or re.search(r"(?m)^0\d|\.$", lines):  # 007b and 1.jpg are names.
        return listed, set()
    spellings = {ending: spelling(ending) for ending in counts}
    commonest, count = Counter(spellings[end] for end in counts.elements()).most_common(1)[0]
    is_alone = count == counts.total()
    is_repeated = count >= min(2, len(values))
    shared = {ending for ending in others if is_repeated and spellings[ending] == commonest}
    words = {ending for ending in others if not CODE_LETTERS.fullmatch(ending)}
    if FRACTION.search(lines):
        return listed | shared | {word for word in words if not word[0].isupper()}, set()
    stands_apart = is_alone and all(" " in value for value in compress(values, endings))
    listed -= {"L", "V", "W"}  # Beside 42R, 42L is no volume.
    if words & shared or stands_apart or commonest in map(spelling, listed):
        return listed | shared, set()
    return listed, shared if is_alone and count > MOST_CODES else set()
