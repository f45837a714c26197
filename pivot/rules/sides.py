"""Reading kept rules back from their places: words, target-side syntax, pivots and links."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from grammar.trees.derivation import PARTS_OF_SPEECH, RELATIONS
from grammar.trees.labels import CATEGORIES, PHRASE_CATEGORIES, label_name
from pivot.corpus.bitext import Bitext
from pivot.corpus.parses import Parses
from pivot.rules.places import (
    LONGEST_SIDE,
    AlignedCorpus,
    Spans,
    foreign_span,
    gap_at,
    symbol_at,
    unpack_place,
)
from pivot.table.symbols import escape, gap_symbol

_GAPS = [gap_symbol(label, n) for label in CATEGORIES[:PHRASE_CATEGORIES] for n in (1, 2)]
_FIRST_WORD = len(_GAPS)  # symbols are numbered gaps first, then words
_SYMBOL, _POS, _HEAD, _RELATION, _SUPERTAG = range(5)


@njit(cache=True, nogil=True)
def _gap_symbol(corpus: AlignedCorpus, parses: Parses, pair: int, e: Spans, gap: int) -> int:
    number, category = corpus.sentence[pair], 0
    for k in range(parses.nodes.starts[number], parses.nodes.starts[number + 1]):
        if parses.nodes.values[k, 0] == e[2 * gap] and parses.nodes.values[k, 1] == e[2 * gap + 1]:
            category = parses.nodes.values[k, 2]
    return 2 * category + gap - 1


@njit(cache=True, nogil=True)
def _english(corpus: AlignedCorpus, parses: Parses, places: NDArray[np.int64]) -> NDArray[np.int32]:
    """(column, place, symbol), and -1 past a side's end. A gap has the syntax of its head."""
    out = np.full((5, len(places), LONGEST_SIDE), -1, np.int32)
    for row in range(len(places)):
        pair, e = unpack_place(places[row])
        base = corpus.english.starts[corpus.sentence[pair]]
        for i in range(e[0], e[1]):
            gap, at, token = gap_at(e, i), symbol_at(e, i), base + i
            if not gap:
                out[_SYMBOL, row, at] = _FIRST_WORD + corpus.english.values[token]
            if not len(parses.pos):
                continue
            head = parses.head[token]
            if gap and gap_at(e, head) == gap:
                continue
            if gap:
                out[_SYMBOL, row, at] = _gap_symbol(corpus, parses, pair, e, gap)
            out[_POS, row, at], out[_RELATION, row, at] = parses.pos[token], parses.relation[token]
            out[_SUPERTAG, row, at] = parses.supertag[token]
            out[_HEAD, row, at] = symbol_at(e, head) + 1 if e[0] <= head < e[1] else 0
    return out


@njit(cache=True, nogil=True)
def _foreign(
    corpus: AlignedCorpus, parses: Parses, places: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.uint8], NDArray[np.int32]]:
    """Foreign symbols; for each English word, a bit for each linked symbol; and the language."""
    symbols = np.full((len(places), LONGEST_SIDE), -1, np.int32)
    linked = np.zeros((len(places), LONGEST_SIDE), np.uint8)
    languages = np.empty(len(places), np.int32)
    for row in range(len(places)):
        pair, e = unpack_place(places[row])
        links = corpus.links.values[corpus.links.starts[pair] : corpus.links.starts[pair + 1]]
        whole, one = foreign_span(links, e[0], e[1]), foreign_span(links, e[2], e[3])
        f = whole + one + foreign_span(links, e[4], e[5])
        for j in range(f[0], f[1]):
            gap, word = gap_at(f, j), corpus.foreign.values[corpus.foreign.starts[pair] + j]
            symbol = _gap_symbol(corpus, parses, pair, e, gap) if gap else _FIRST_WORD + word
            symbols[row, symbol_at(f, j)] = symbol
        for k in range(len(links)):
            if e[0] <= links[k, 0] < e[1] and not gap_at(e, links[k, 0]):
                linked[row, symbol_at(e, links[k, 0])] |= 1 << symbol_at(f, links[k, 1])
        languages[row] = corpus.language[pair]
    return symbols, linked, languages


def _lists(numbers: NDArray[np.int32], values: pa.Array) -> pa.Array:
    present = numbers >= 0
    ends = np.concatenate([[0], present.sum(1).cumsum()])
    return pa.ListArray.from_arrays(ends, values.take(numbers[present]))


def _joined(numbers: NDArray[np.int32], names: pa.Array) -> pa.Array:
    return pc.binary_join(_lists(numbers, names), " ")


def _link_text(bits: int) -> str:
    places = [divmod(bit, LONGEST_SIDE) for bit in range(LONGEST_SIDE**2) if bits >> bit & 1]
    return " ".join(f"{i}-{j}" for i, j in places)


class SideReader:
    def __init__(
        self, bitext: Bitext, corpus: AlignedCorpus, parses: Parses, supertags: Sequence[str]
    ) -> None:
        self._corpus, self._parses = corpus, parses
        self._english = pa.array(_GAPS + [escape(word) for word in bitext.words])
        self._foreign = pa.array(_GAPS + [escape(word) for word in bitext.foreign_words])
        self._languages = pa.array(bitext.languages)
        self._supertags = pa.array(supertags, pa.string())

    def english(self, sides: pa.RecordBatch) -> pa.Table:
        """Describe rows of the `sides` table."""
        columns = _english(self._corpus, self._parses, sides["place"].to_numpy().copy())
        symbols = columns[_SYMBOL]
        is_gap = (symbols >= 0) & (symbols < _FIRST_WORD)
        length = (symbols >= 0).sum(1)
        last = symbols[np.arange(len(symbols)), length - 1]
        labels, label = np.unique(sides["label"].to_numpy(), return_inverse=True)
        return pa.table(
            {
                "english": sides["english"],
                "label": pa.array(map(label_name, labels.tolist()), pa.string()).take(label),
                "text": _joined(symbols, self._english),
                "swapped_text": _joined(symbols ^ is_gap, self._english),
                "words": _lists(symbols, pa.array(np.arange(len(self._english), dtype=np.int32))),
                "length": length,
                "opens_with_gap": is_gap[:, 0],
                "ends_with_gap": last < _FIRST_WORD,
                "pos": _joined(columns[_POS], pa.array(PARTS_OF_SPEECH)),
                "heads": _joined(columns[_HEAD], pa.array(map(str, range(LONGEST_SIDE + 1)))),
                "relations": _joined(columns[_RELATION], pa.array(RELATIONS)),
                "supertags": _joined(columns[_SUPERTAG], self._supertags),
            }
        )

    def pivots_and_links(
        self, pivots: pa.ListArray, targets: NDArray[Any], places: NDArray[np.int64]
    ) -> tuple[pa.Array, pa.Array]:
        """Name each rule's pivots, and link its words through the first of them.

        `pivots` and `targets` hold ids of `translations`, and `places` each id's place.
        """
        starts = pivots.offsets.to_numpy() - pivots.offsets[0].as_py()
        at = places[pivots.flatten().to_numpy()]
        symbols, source_bits, languages = _foreign(self._corpus, self._parses, at)
        names = pc.binary_join_element_wise(
            self._languages.take(languages), _joined(symbols, self._foreign), ": "
        )
        _, target_bits, _ = _foreign(self._corpus, self._parses, places[targets])
        shared = source_bits[starts[:-1], :, None] & target_bits[:, None, :]  # (rules, 8, 8)
        bits = np.packbits(shared.reshape(len(shared), -1) > 0, axis=1, bitorder="little")
        patterns, pattern = np.unique(bits.view("<u8")[:, 0], return_inverse=True)
        links = pa.array(map(_link_text, patterns.tolist()), pa.string()).take(pattern)
        return pa.ListArray.from_arrays(starts, names), links
