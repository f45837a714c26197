"""A bilingual grammar in arrays: all that pivoting needs, whatever it was made from.

A phrase is a run of English words and gaps, and a side is a phrase with a label. An entry says that
a side, or a phrase, is translated by a pivot.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from pivot.corpus.ragged import Ragged, offsets

Columns = Mapping[str, NDArray[Any]]


class Translations(NamedTuple):
    """The entries of row r are starts[r]:starts[r + 1], sorted by `key`."""

    starts: NDArray[np.int64]
    key: NDArray[np.int32]  # twice the pivot, plus 1 if it has the two gaps in the other order
    seen: NDArray[np.float32]
    given_side: NDArray[np.float32]  # p(pivot | side)
    given_pivot: NDArray[np.float32]  # p(side | pivot)


class Sightings(NamedTuple):
    """For each labelled entry, one place where it was seen."""

    pivot_name: pa.Array
    language: NDArray[np.int32]
    links: NDArray[np.uint8]  # (entry, English symbol): a bit for each linked foreign symbol
    example: NDArray[np.int32] | None  # a row of the table's sentences


class Inventory(NamedTuple):
    """The phrases, sides and entries of a grammar, with a place to read each back from."""

    phrases: Ragged  # of symbols, in the order of their text
    texts: pa.Array
    phrase_keys: NDArray[np.int64]
    side_phrase: NDArray[np.int32]  # in rising order
    side_label: NDArray[np.int32]
    labelled: Translations  # a row for each side
    plain: Translations  # a row for each phrase
    entry_places: NDArray[np.int64]


@dataclass(frozen=True)
class Grammar:
    symbols: list[str]  # as a table writes them; gaps first, each gap 1 before its gap 2
    gaps: int
    is_english: bool
    inventory: Inventory
    label_names: Mapping[int, str]
    syntax: pa.Table | None  # pos, heads, relations and supertags of each side
    sightings: Sightings
    word_links: sparse.csr_array  # (symbol, foreign word): how often they are linked
    unlinked: NDArray[np.float64]  # how often each symbol is not
    contexts: Mapping[str, sparse.csr_array]  # by feature: a unit row for each phrase


def _translations(
    row: NDArray[Any], rows: int, pivot: NDArray[Any], entries: Columns
) -> tuple[Translations, NDArray[np.int64]]:
    key = 2 * pivot + entries["swapped"]
    order = np.argsort(row.astype(np.int64) << 32 | key)
    values = (entries[name][order].astype(np.float32) for name in Translations._fields[2:])
    starts = offsets(np.bincount(row, minlength=rows))
    return Translations(starts, key[order].astype(np.int32), *values), order


def _ranks(keys: NDArray[Any]) -> NDArray[np.int64]:
    return np.unique(keys, return_inverse=True)[1]


def take_inventory(
    symbols: Sequence[str],
    keys: NDArray[np.int64],
    phrases: Ragged,
    entries: Columns,
    plain: Columns | None,
    threads: int = 1,
) -> Inventory:
    """Number and sort what was counted by key.

    `keys` names the `phrases`, in rising order. `entries`, and the same regardless of label in
    `plain`, have the columns phrase, via (the pivot's key), swapped, seen, given_side and
    given_pivot; `entries` also has label and place.
    """
    label = entries["label"].astype(np.int64)

    def plain_translations(columns: Columns) -> Translations:
        rows = number[_ranks(columns["phrase"])]
        return _translations(rows, len(keys), _ranks(columns["via"]), columns)[0]

    with ThreadPoolExecutor(threads) as pool:
        pivots, by_key = (pool.submit(_ranks, entries[name]) for name in ("via", "phrase"))
        texts = phrases.joined(pa.array(symbols, pa.string()))
        order = pc.sort_indices(texts).to_numpy().astype(np.int64)
        number = np.argsort(order)
        unlabelled = None if plain is None else pool.submit(plain_translations, plain)
        sides, side = np.unique(number[by_key.result()] << 32 | label, return_inverse=True)
        pivot = pivots.result() if plain is None else _ranks(pivots.result() << 32 | label)
        labelled, entry_order = _translations(side, len(sides), pivot, entries)
    return Inventory(
        phrases.take(order),
        texts.take(order),
        keys[order],
        (sides >> 32).astype(np.int32),
        sides.astype(np.int32),
        labelled,
        unlabelled.result() if unlabelled else labelled,
        entries["place"][entry_order],
    )
