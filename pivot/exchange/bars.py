"""What the `|||` formats of Moses, Joshua and PPDB share: fields, escapes, labels and gaps."""

import math
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import regex

from grammar.errors import InputError
from grammar.text.tokens import fold
from pivot.table.symbols import GAP, escape, gap_number

BAR = " ||| "
_ENTITIES = {
    "&amp;": "&", "&#124;": "|", "&#91;": "[", "&#93;": "]", "&lt;": "<", "&gt;": ">",
    "&apos;": "'", "&quot;": '"',
}  # fmt: skip
_ENTITY = regex.compile("|".join(_ENTITIES))
_ESCAPES = ((f"&({'|'.join(e[1:] for e in _ENTITIES)})", r"&amp;\1"), (r"\|", "&#124;"))
_LABELS = {"X": "ANY", "XX": "X"}  # theirs and ours: to them X is any label, to us a tag
_LABEL = regex.compile(r"\[[^\s|]+\]")
_LATER_GAP = regex.compile(r"\\\[[^\s\[\]]+,[3-9]\]")  # as it reads once taken for a word
_NEGATION = regex.compile(r"(?<=\p{L})n 't(?!\S)")


def entry_lines(lines: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    """Each entry's line and place. Lines with no `|||` above the first are titles."""
    begun = False
    for number, line in enumerate(lines, 1):
        begun = begun or "|||" in line
        if begun and line.strip():
            yield line, f"{name}:{number}"


def split_fields(line: str) -> list[str]:
    return [field.strip() for field in line.split("|||")]


def is_label(field: str) -> bool:
    return bool(_LABEL.fullmatch(field))


def read_label(field: str) -> str:
    return _LABELS.get(field[1:-1].upper(), field[1:-1].upper())


def read_side(field: str) -> list[str]:
    """A side's symbols, as a table writes them. Moses's `don 't` becomes `do n't`."""
    if field.isascii() and not any(mark in field for mark in "&[\\'"):
        return field.lower().split()
    marked = _NEGATION.sub(" n't", field.replace("&apos;", "'"))
    return [
        token.upper()
        if GAP.fullmatch(token)
        else escape(fold(_ENTITY.sub(lambda found: _ENTITIES[found[0]], token)))
        for token in marked.split()
    ]


def number_gaps(first: list[str], second: list[str], place: str) -> bool:
    """Number the gaps of both sides in the order of the first; say if the second's differs."""
    one, two = ([s for s in side if gap_number(s)] for side in (first, second))
    numbers = [gap_number(symbol) for symbol in one]
    if any(map(_LATER_GAP.fullmatch, first)):
        raise InputError(f"{place}: a rule may have two gaps at most. Leave this one out.")
    if sorted(one) != sorted(two) or numbers not in ([], [1], [1, 2], [2, 1]):
        raise InputError(
            f"{place}: the two sides have different gaps. Give both the same, numbered 1 and 2."
        )
    if numbers == [2, 1]:
        for side in (first, second):
            side[:] = [f"{s[:-2]}{3 - gap_number(s)}]" if gap_number(s) else s for s in side]
    return one != two


def read_number(text: str, place: str, most: float = 1e6) -> float:
    """NaN for `NA`."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan if text.upper() == "NA" else math.inf
    if abs(value) > most:
        raise InputError(
            f"{place}: {text[:40]!r} is not a number of at most {most:,.0f}. Write one, or NA."
        )
    return value


def read_named(field: str, place: str) -> dict[str, str]:
    named = [item.rpartition("=") for item in field.split()]
    for name, _, value in named:
        if not name:
            raise InputError(f"{place}: the feature {value[:40]!r} has no name. Write name=value.")
    return {name: value for name, _, value in named}


def negated(column: pa.Array) -> pa.Array:
    """Unlike `pc.negate`, this makes no -0."""
    return pc.subtract(pa.scalar(0, column.type), column)


def written_sides(rules: pa.RecordBatch) -> list[pa.Array]:
    """The label, source and target fields of each rule."""
    known = pc.index_in(rules["label"], pa.array(_LABELS.values()))
    labels = pc.coalesce(pa.array(list(_LABELS)).take(known), rules["label"])
    fields = [pc.binary_join_element_wise("[", labels, "]", "")]
    for side in (rules["source"], rules["target"]):
        for pattern, replacement in (*_ESCAPES, (r"(^| )\\\[", r"\1&#91;"), (r"(^| )\\", r"\1")):
            side = pc.replace_substring_regex(side, pattern, replacement)
        fields.append(side)
    return fields
