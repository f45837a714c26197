"""The lines of a Moses phrase table or a Joshua grammar.

Moses:   source ||| target ||| p(s|t) lex(s|t) p(t|s) lex(t|s) ||| links ||| counts
Joshua:  [LABEL] ||| source ||| target ||| costs, with or without names ||| links
"""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammar.errors import InputError
from grammar.files import read_lines
from grammar.progress import log
from grammar.rows import whole_lines
from pivot.exchange import bars
from pivot.table.symbols import parse_links

_LINES_TO_TELL_A_FORMAT = 100
_THRAX_NAMES = (
    ("p(f|e)", "SourcePhraseGivenTarget", "f_given_e_phrase"),
    ("p(e|f)", "TargetPhraseGivenSource", "e_given_f_phrase"),
)


class Translation(NamedTuple):
    place: str
    label: str
    sides: tuple[str, str]  # source and target, as written
    links: list[tuple[int, int]]
    numbers: list[float]  # p(source | target), p(target | source) and count; or unnamed costs


def is_phrase_table(path: Path) -> bool:
    lines = islice(read_lines(path), _LINES_TO_TELL_A_FORMAT)
    first = next((line for line in lines if "\t" in line.strip() or "|||" in line), "")
    return first.count("|||") >= 2 and "\t" not in first.strip()


def _moses(fields: list[str], place: str) -> Translation:
    texts, counted = (field.split() for field in (*fields, *[""] * 4)[2:5:2])
    scores = [bars.read_number(text, place) for text in texts] if len(texts) >= 4 else []
    counts = [bars.read_number(text, place, most=1e12) for text in counted]
    reordering = len(scores) == 6 and abs(sum(scores) - 2) < 0.001
    if not scores or reordering or not all(0 <= score <= 1.001 for score in scores[0:3:2]):
        raise InputError(
            f"{place}: not a line of a Moses phrase table. Its third field needs four scores: "
            "p(source|target) and p(target|source), each followed by its lexical weight."
        )
    if "[X][X]" in fields[0]:
        raise InputError(f"{place}: a Moses rule table. Give a phrase table or a Joshua grammar.")
    seen = counts[2] if len(counts) > 2 and counts[2] > 0 else 1
    links = parse_links(fields[3], place) if len(fields) > 3 else []
    return Translation(place, "ANY", (fields[0], fields[1]), links, [scores[0], scores[2], seen])


def _seen(rarity: float) -> float:
    """Thrax's rarity penalty is exp(1 - count), which is 0 past a few hundred."""
    return 1 - math.log(min(max(rarity, 1e-300), 1)) if rarity == rarity else 1


def _joshua(fields: list[str], place: str, unnamed: bool) -> Translation:
    if unnamed:
        numbers = [bars.read_number(cost, place) for cost in fields[3].split()]
    else:
        named = bars.read_named(fields[3], place)
        if "AGigaSim" in named or "PPDB2.0Score" in named:
            raise InputError(
                f"{place}: this is PPDB, which is pivoted already. Use parapivot import."
            )
        costs = [next(filter(None, map(named.get, names)), "NA") for names in _THRAX_NAMES]
        if "NA" in costs:
            raise InputError(
                f"{place}: no probabilities here. Give the features p(f|e) and p(e|f)."
            )
        numbers = [math.exp(-abs(bars.read_number(cost, place))) for cost in costs]
        numbers.append(_seen(bars.read_number(named.get("RarityPenalty", "1"), place)))
    links = parse_links(fields[4], place) if len(fields) > 4 else []
    return Translation(place, bars.read_label(fields[0]), (fields[1], fields[2]), links, numbers)


def _lines(path: Path) -> Iterator[tuple[list[str], str]]:
    for line, place in bars.entry_lines(whole_lines(read_lines(path), str(path)), str(path)):
        yield bars.split_fields(line), place


def _is_joshua(fields: list[str]) -> bool:
    return len(fields) >= 4 and bars.is_label(fields[0])


def read_translations(path: Path) -> Iterator[Translation]:
    joshua, unnamed = _is_joshua(next(_lines(path))[0]), has_unnamed_costs(path)
    for fields, place in _lines(path):
        if joshua and not _is_joshua(fields):
            raise InputError(
                f"{place}: not a Joshua rule. Write [LABEL] ||| source ||| target ||| features."
            )
        yield _joshua(fields, place, unnamed) if joshua else _moses(fields, place)


def has_unnamed_costs(path: Path) -> bool:
    fields, _ = next(_lines(path))
    return _is_joshua(fields) and "=" not in fields[3]


def _conditional(costs: NDArray[np.float64], given: NDArray[np.int64]) -> int:
    """The feature that behaves most like -ln p(other side | given); -1 if none does.

    Such probabilities sum to at most 1 for each given side, and to more than lexical weights do.
    """
    sums = np.stack([np.bincount(given, np.exp(-np.abs(column))) for column in costs.T])
    whole = (costs == costs.round()).all(0)  # flags and counts of words
    valid = (sums.max(1) < 1.01) & ~(whole & (costs.any(0) | (len(given) > len(sums.T))))
    valid &= (np.ptp(costs, axis=0) > 0) | (np.abs(sums - 1).max(1) < 0.01)
    return int(np.argmax(sums.sum(1) * valid)) if valid.any() else -1


def decode_costs(
    path: Path,
    costs: NDArray[np.float64],
    sides: NDArray[np.int64],
    probabilities: tuple[int, int] | None,
) -> NDArray[np.float64]:
    """Turn each rule's unnamed costs into p(source | target), p(target | source) and a count.

    `sides` numbers each rule's source and target. `probabilities` gives their places, from 1.
    """
    _, distinct = np.unique(sides, axis=0, return_index=True)  # a pair may have several labels
    found = [_conditional(costs[distinct], sides[distinct, side]) for side in (1, 0)]
    columns = [at - 1 for at in probabilities] if probabilities else found
    if min(columns) < 0 or columns[0] == columns[1]:
        raise InputError(
            f"{path}: it is not clear which features are -ln p(source|target) and "
            "-ln p(target|source). Give their two places, as in --probabilities 11,13."
        )
    if not all(0 <= at < costs.shape[1] for at in columns):
        raise InputError(f"{path}: --probabilities must be from 1 to {costs.shape[1]}.")
    log.info(
        "%s: features %d and %d are read as the probabilities", path, *(at + 1 for at in columns)
    )
    counts = 1 - np.log(costs.clip(1e-300, 1))
    is_rarity = (np.abs(counts - counts.round()) < 0.01) | (costs < 1e-30)
    rarity = np.flatnonzero(
        is_rarity.all(0) & ((costs > 0) & (costs < 1)).any(0) & (costs <= 1).all(0)
    )
    seen = counts[:, rarity[0]] if len(rarity) else np.ones(len(costs))
    return np.column_stack([np.exp(-np.abs(costs[:, columns])), seen])
