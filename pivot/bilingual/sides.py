"""Reading counted rules back from their places: words, syntax, pivots and links."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from grammar.threads import in_order, slices
from grammar.trees.derivation import PARTS_OF_SPEECH, RELATIONS
from grammar.trees.labels import CATEGORIES, PHRASE_CATEGORIES
from pivot.bilingual.grammar import Sightings
from pivot.bilingual.places import (
    LONGEST_SIDE,
    PAIR_SHIFT,
    AlignedCorpus,
    Spans,
    foreign_span,
    gap_at,
    symbol_at,
    unpack_place,
)
from pivot.corpus.bitext import Bitext
from pivot.corpus.parses import Parses
from pivot.corpus.ragged import Ragged, offsets
from pivot.table.symbols import escape, gap_symbol

_GAPS = [gap_symbol(label, n) for label in CATEGORIES[:PHRASE_CATEGORIES] for n in (1, 2)]
FIRST_WORD = len(_GAPS)  # symbols are numbered gaps first, then words
_SYMBOL, _POS, _HEAD, _RELATION, _SUPERTAG = range(5)
_PLACES_AT_ONCE = 200_000


@njit(cache=True, nogil=True, inline="always")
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
                out[_SYMBOL, row, at] = FIRST_WORD + corpus.english.values[token]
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
            symbol = _gap_symbol(corpus, parses, pair, e, gap) if gap else FIRST_WORD + word
            symbols[row, symbol_at(f, j)] = symbol
        for k in range(len(links)):
            if e[0] <= links[k, 0] < e[1] and not gap_at(e, links[k, 0]):
                linked[row, symbol_at(e, links[k, 0])] |= 1 << symbol_at(f, links[k, 1])
        languages[row] = corpus.language[pair]
    return symbols, linked, languages


@njit(cache=True, nogil=True)
def _linked_words(corpus: AlignedCorpus, foreign_words: int) -> NDArray[np.int32]:
    """The symbol and the foreign word of every link; each language has words of its own."""
    found, links = np.empty((2, len(corpus.links.values)), np.int32), corpus.links.values
    for pair in range(len(corpus.sentence)):
        e, f = corpus.english.starts[corpus.sentence[pair]], corpus.foreign.starts[pair]
        for k in range(corpus.links.starts[pair], corpus.links.starts[pair + 1]):
            found[0, k] = FIRST_WORD + corpus.english.values[e + links[k, 0]]
            found[1, k] = corpus.foreign.values[f + links[k, 1]]
            found[1, k] += corpus.language[pair] * foreign_words
    return found


def symbols_of(words: Sequence[str]) -> list[str]:
    return _GAPS + [escape(word) for word in words]


def _rows(padded: NDArray[np.int32]) -> Ragged:
    present = padded >= 0
    return Ragged(padded[present], offsets(present.sum(1)))


class SideReader:
    def __init__(
        self,
        bitext: Bitext,
        corpus: AlignedCorpus,
        parses: Parses,
        supertags: Sequence[str],
        threads: int,
    ) -> None:
        self.corpus, self.parses, self._threads = corpus, parses, threads
        self.is_labelled, self.is_english = len(parses.pos) > 0, bitext.is_english
        self.symbols = symbols_of(bitext.words)
        self._foreign = pa.array(symbols_of(bitext.foreign_words))
        self._languages = pa.array(bitext.languages)
        self._supertags = pa.array(supertags, pa.string())

    def _runs(self, places: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        return [places[run].copy() for run in slices(len(places), _PLACES_AT_ONCE)]

    def phrases(self, places: NDArray[np.int64]) -> Ragged:
        def read(run: NDArray[np.int64]) -> NDArray[np.int32]:
            return np.array(_english(self.corpus, self.parses, run)[_SYMBOL])

        return _rows(np.concatenate(list(in_order(read, self._runs(places), self._threads))))

    def syntax(self, places: NDArray[np.int64]) -> pa.Table:
        columns = {
            "pos": (_POS, pa.array(PARTS_OF_SPEECH)),
            "heads": (_HEAD, pa.array(map(str, range(LONGEST_SIDE + 1)))),
            "relations": (_RELATION, pa.array(RELATIONS)),
            "supertags": (_SUPERTAG, self._supertags),
        }

        def read(run: NDArray[np.int64]) -> pa.Table:
            found = _english(self.corpus, self.parses, run)
            return pa.table(
                {k: _rows(found[at]).joined(names) for k, (at, names) in columns.items()}
            )

        return pa.concat_tables(in_order(read, self._runs(places), self._threads)).combine_chunks()

    def sightings(self, places: NDArray[np.int64]) -> Sightings:
        def read(run: NDArray[np.int64]) -> tuple[pa.Array, NDArray[np.int32], NDArray[np.uint8]]:
            symbols, links, language = _foreign(self.corpus, self.parses, run)
            texts = _rows(symbols).joined(self._foreign)
            names = pc.binary_join_element_wise(self._languages.take(language), texts, ": ")
            return names, language, links

        names, languages, links = zip(
            *in_order(read, self._runs(places), self._threads), strict=True
        )
        examples = self.corpus.origin[places >> PAIR_SHIFT]
        return Sightings(
            pa.concat_arrays(names), np.concatenate(languages), np.concatenate(links), examples
        )

    def word_links(self) -> tuple[sparse.csr_array, NDArray[np.float64]]:
        """How often each symbol is linked to each foreign word, and how often to none."""
        corpus, size = self.corpus, len(self.symbols)
        symbol, word = _linked_words(corpus, len(self._foreign))
        shape = size, len(self._foreign) * len(self._languages)
        links = sparse.csr_array((np.ones(len(word), np.float32), (symbol, word)), shape)
        tokens = corpus.english.take(corpus.sentence)
        free = np.ones(len(tokens.values), np.bool_)
        firsts = np.repeat(tokens.starts[:-1], np.diff(corpus.links.starts))
        free[firsts + corpus.links.values[:, 0]] = False
        return links, np.bincount(FIRST_WORD + tokens.values[free], minlength=size).astype(
            np.float64
        )
