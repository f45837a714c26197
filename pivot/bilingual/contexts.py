"""The contexts that each phrase occurs in, as vectors whose dot products are cosines.

N-gram contexts are the one and two words to the left and to the right. Dependency contexts are
the words outside the phrase that govern it or depend on it, with the relation (Lin 1998). Contexts
are hashed into columns, and weighted by the root of their count times their rarity.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from grammar.threads import in_order
from pivot.bilingual.places import AlignedCorpus, gap_at, mix, unpack_place
from pivot.corpus.parses import Parses

_COLUMNS = 1 << 23
_PARTS = 16  # runs of phrases that are counted apart
_MOST_DEPENDENCIES = 6  # of one occurrence
_EDGE = -1


@njit(cache=True, nogil=True)
def _ngrams(corpus: AlignedCorpus, places: NDArray[np.int64]) -> NDArray[np.int32]:
    found, words = np.empty((len(places), 4), np.int32), corpus.english.values
    for row in range(len(places)):
        pair, e = unpack_place(places[row])
        number = corpus.sentence[pair]
        first, last = corpus.english.starts[number], corpus.english.starts[number + 1]
        left, right = mix(0, 0), mix(0, 1)
        for reach in range(2):
            before, after = first + e[0] - 1 - reach, first + e[1] + reach
            left = mix(left, words[before] if before >= first else _EDGE)
            right = mix(right, words[after] if after < last else _EDGE)
            found[row, reach], found[row, 2 + reach] = left % _COLUMNS, right % _COLUMNS
    return found


@njit(cache=True, nogil=True)
def _dependencies(
    corpus: AlignedCorpus, parses: Parses, places: NDArray[np.int64]
) -> NDArray[np.int32]:
    """Padded with -1. A gap's words count as outside."""
    found, words = np.full((len(places), _MOST_DEPENDENCIES), -1, np.int32), corpus.english.values
    for row in range(len(places)):
        pair, e = unpack_place(places[row])
        number, count = corpus.sentence[pair], 0
        first, last = corpus.english.starts[number], corpus.english.starts[number + 1]
        for i in range(last - first):
            head = parses.head[first + i]
            inside = e[0] <= i < e[1] and not gap_at(e, i)
            crosses = inside != (e[0] <= head < e[1] and not gap_at(e, head))
            if crosses and count < _MOST_DEPENDENCIES:
                other = words[first + (head if inside else i)] if head >= 0 else _EDGE
                kind = 2 * parses.relation[first + i] + inside
                found[row, count], count = mix(mix(0, kind), other) % _COLUMNS, count + 1
    return found


@njit(cache=True, nogil=True)
def _weigh(rows: tuple[NDArray[Any], NDArray[Any], NDArray[Any]], rarity: NDArray[Any]) -> None:
    values, columns, starts = rows
    for row in range(len(starts) - 1):
        squares = 1e-12
        for at in range(starts[row], starts[row + 1]):
            values[at] = np.sqrt(values[at]) * rarity[columns[at]]
            squares += values[at] ** 2
        for at in range(starts[row], starts[row + 1]):
            values[at] /= np.sqrt(squares)


def _vectors(
    contexts: Callable[[NDArray[np.int64]], NDArray[np.int32]],
    phrase: NDArray[np.int32],
    place: NDArray[np.int64],
    phrases: int,
    threads: int,
) -> sparse.csr_array:
    def count(part: int) -> sparse.csr_array:
        first, last = phrases * part // _PARTS, phrases * (part + 1) // _PARTS
        chosen = np.flatnonzero((first <= phrase) & (phrase < last))
        found = contexts(place[chosen])
        rows = np.repeat(phrase[chosen] - np.int32(first), found.shape[1])[found.ravel() >= 0]
        ones = np.ones(len(rows), np.float32)
        return sparse.csr_array((ones, (rows, found[found >= 0])), (last - first, _COLUMNS))

    vectors = sparse.vstack(list(in_order(count, range(_PARTS), threads)), "csr")
    spread = np.bincount(vectors.indices, minlength=_COLUMNS).astype(np.float32)
    _weigh((vectors.data, vectors.indices, vectors.indptr), np.log1p(phrases / (spread + 1)))
    return vectors


def ngram_contexts(
    corpus: AlignedCorpus, phrase: NDArray[Any], place: NDArray[Any], phrases: int, threads: int
) -> sparse.csr_array:
    """`phrase` and `place` list occurrences, in any order."""
    return _vectors(lambda places: _ngrams(corpus, places), phrase, place, phrases, threads)


def dependency_contexts(
    parses: Parses,
    corpus: AlignedCorpus,
    phrase: NDArray[Any],
    place: NDArray[Any],
    phrases: int,
    threads: int,
) -> sparse.csr_array:
    return _vectors(
        lambda places: _dependencies(corpus, parses, places), phrase, place, phrases, threads
    )
