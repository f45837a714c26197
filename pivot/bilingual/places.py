"""Where in the corpus a rule was seen, and which foreign words go with it there.

A place is one integer: a sentence pair, an English span, and up to two gaps within the span.
Rules are counted by hash, and their text is read back from a place only once they are kept.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pivot.corpus.bitext import Bitext
from pivot.corpus.ragged import Ragged

LONGEST_SIDE = 8  # symbols on one side of a bilingual rule, so that its links fit 64 bits
LONGEST_SPAN = 12  # words that a gapped rule may cover, gaps included
PAIR_SHIFT = 27  # bits of a place below its pair
GAPPED_WORDS = 4  # most words beside the gaps
WORD, JOINER, BREAK = 0, 1, 2  # a joiner (comma, hyphen) may stand inside a rule; a break may not

Spans = tuple[int, int, int, int, int, int]  # start and end of the whole, of gap 1 and of gap 2


class AlignedCorpus(NamedTuple):
    english: Ragged  # one row a distinct sentence
    kind: NDArray[np.int8]  # WORD, JOINER or BREAK, for each English word
    foreign: Ragged  # one row a pair, like the next three
    links: Ragged
    sentence: NDArray[np.int32]
    language: NDArray[np.int32]
    origin: NDArray[np.int32]  # the pair of the bitext that each pair stands for
    direct: bool  # each place is a pivot of its own, so that only aligned phrases meet


def token_kind(word: str) -> int:
    return WORD if any(map(str.isalnum, word)) else JOINER if word in (",", "-", "'") else BREAK


def token_kinds(words: list[str]) -> NDArray[np.int8]:
    return np.array(list(map(token_kind, words)), np.int8)


def aligned_corpus(bitext: Bitext, links: Ragged) -> AlignedCorpus:
    pairs = np.arange(len(bitext.sentence), dtype=np.int32)
    sides = bitext.english, token_kinds(bitext.words), bitext.foreign
    return AlignedCorpus(*sides, links, bitext.sentence, bitext.language, pairs, False)


@njit(cache=True, nogil=True)
def mix(key: int, value: int) -> int:
    """One step of a 64-bit hash."""
    mixed = (np.uint64(key) ^ np.uint64(value + 1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed ^ mixed >> np.uint64(29))  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def pack_place(pair: int, spans: Spans) -> int:
    place = pair << 7 | spans[0]
    for k in range(1, 6):
        place = place << 4 | max(spans[k] - spans[0], 0)
    return place


@njit(cache=True, nogil=True)
def unpack_place(place: int) -> tuple[int, Spans]:
    """An absent gap comes back as an empty span."""
    i = place >> 20 & 127
    gaps = (i + (place >> 12 & 15), i + (place >> 8 & 15), i + (place >> 4 & 15), i + (place & 15))
    return place >> PAIR_SHIFT, (i, i + (place >> 16 & 15), gaps[0], gaps[1], gaps[2], gaps[3])


@njit(cache=True, nogil=True)
def foreign_span(links: NDArray[np.int16], start: int, end: int) -> tuple[int, int]:
    """The smallest foreign span that holds every link of an English span; (0, 0) if none."""
    low, high = 1 << 14, 0
    for k in range(len(links)):
        if start <= links[k, 0] < end:
            low, high = min(low, links[k, 1]), max(high, links[k, 1] + 1)
    return (low, high) if high else (0, 0)


@njit(cache=True, nogil=True)
def gap_at(spans: Spans, position: int) -> int:
    """1 or 2 if a position lies in that gap, else 0."""
    if spans[2] <= position < spans[3]:
        return 1
    return 2 if spans[4] <= position < spans[5] else 0


@njit(cache=True, nogil=True)
def symbol_at(spans: Spans, position: int) -> int:
    """Which of a side's symbols covers a position, each gap being one symbol."""
    symbol = position - spans[0]
    for start, end in ((spans[2], spans[3]), (spans[4], spans[5])):
        if start < end and start < position:
            symbol -= min(position, end - 1) - start
    return symbol
