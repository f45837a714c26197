"""Bilingual rules from aligned sentence pairs: lexical, phrasal, and with up to two gaps.

An English span and the smallest foreign span that holds its links form a pair if no link leaves
them and the English span has at most one unlinked word at each end. A gapped rule is a
constituent's pair, less the pairs of one or two smaller constituents.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from grammar.progress import track
from grammar.trees.labels import LABELS_PER_SPAN, PHRASE_CATEGORIES, UNLABELLED, fill_labels
from pivot.corpus.parses import Parses
from pivot.rules.places import (
    BREAK,
    GAPPED_WORDS,
    LONGEST_SIDE,
    LONGEST_SPAN,
    WORD,
    AlignedCorpus,
    Spans,
    gap_at,
    pack_place,
)

GAPPED_MINIMUM = 2  # times that a gapped rule's English side must occur
_COLUMNS = ("english", "pivot", "place", "shape", "label", "swapped", "language")
_PAIRS_AT_ONCE = 20_000
_SKETCH_CELLS_PER_TOKEN = 16


class _Sentence(NamedTuple):
    pair: int
    language: int
    english: NDArray[np.int32]
    foreign: NDArray[np.int32]
    kind: NDArray[np.int8]
    pos: NDArray[np.int8]
    labels: NDArray[np.int16]  # (start, length, labels)
    low: NDArray[np.int64]  # (start, length): the foreign span; high is 0 if there is no pair
    high: NDArray[np.int64]
    linked: NDArray[np.bool_]


@njit(cache=True, nogil=True)
def _mix(key: int, value: int) -> int:
    """One step of a 64-bit hash."""
    mixed = (np.uint64(key) ^ np.uint64(value + 1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed ^ mixed >> np.uint64(29))  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def _prepare(corpus: AlignedCorpus, parses: Parses, pair: int) -> _Sentence:
    number = corpus.sentence[pair]
    first, last = corpus.english.starts[number], corpus.english.starts[number + 1]
    english, n = corpus.english.values[first:last], last - first
    foreign = corpus.foreign.values[corpus.foreign.starts[pair] : corpus.foreign.starts[pair + 1]]
    if len(parses.pos):
        nodes = parses.nodes.values[parses.nodes.starts[number] : parses.nodes.starts[number + 1]]
        labels, pos = fill_labels(nodes, n, LONGEST_SPAN), parses.pos[first:last]
    else:
        labels, pos = (
            np.zeros((n, LONGEST_SPAN + 1, LABELS_PER_SPAN), np.int16),
            np.zeros(n, np.int8),
        )
        labels[:, :, 0] = UNLABELLED
    m = len(foreign)
    left, right = np.full(n, m), np.zeros(n, np.int64)
    links_before_e, links_before_f = np.zeros(n + 1, np.int64), np.zeros(m + 1, np.int64)
    for k in range(corpus.links.starts[pair], corpus.links.starts[pair + 1]):
        i, j = corpus.links.values[k, 0], corpus.links.values[k, 1]
        left[i], right[i] = min(left[i], j), max(right[i], j + 1)
        links_before_e[i + 1] += 1
        links_before_f[j + 1] += 1
    links_before_e, links_before_f = links_before_e.cumsum(), links_before_f.cumsum()
    kind, linked = corpus.kind[english], right > 0
    low, high = np.zeros((n, LONGEST_SPAN + 1), np.int64), np.zeros((n, LONGEST_SPAN + 1), np.int64)
    for i in range(n):
        if kind[i] != WORD or not linked[i : i + 2].any():
            continue
        a, b = m, 0
        for j in range(i, min(n, i + LONGEST_SPAN)):
            if kind[j] == BREAK:
                break
            a, b = min(a, left[j]), max(b, right[j])
            if kind[j] == WORD and b and (linked[j] or linked[j - 1]):
                inside = links_before_e[j + 1] - links_before_e[i]
                if inside == links_before_f[b] - links_before_f[a]:
                    low[i, j + 1 - i], high[i, j + 1 - i] = a, b
    return _Sentence(
        pair, corpus.language[pair], english, foreign, kind, pos, labels, low, high, linked
    )


@njit(cache=True, nogil=True)
def _side_key(key: int, words: NDArray[np.int32], spans: Spans, first: int, second: int) -> int:
    for position in range(spans[0], spans[1]):
        gap = gap_at(spans, position)
        if not gap:
            key = _mix(key, words[position])
        elif position == spans[2 * gap]:
            key = _mix(key, -1 - (first if gap == 1 else second))
    return key


@njit(cache=True, nogil=True)
def _foreign_span(s: _Sentence, start: int, end: int) -> tuple[int, int]:
    return s.low[start, end - start], s.high[start, end - start]


@njit(cache=True, nogil=True)
def _emit(
    s: _Sentence, label: int, e: Spans, seen: NDArray[np.uint8], counting: bool, out: list[int]
) -> None:
    """Append one rule's columns; or, when `counting`, only note its English side in `seen`."""
    n1, n2 = e[3] - e[2], e[5] - e[4]
    a, b = _foreign_span(s, e[0], e[1])
    a1, b1 = _foreign_span(s, e[2], e[3])
    a2, b2 = _foreign_span(s, e[4], e[5])
    if b - a - max(b1 - a1 - 1, 0) - max(b2 - a2 - 1, 0) > LONGEST_SIDE:
        return
    first, second = (s.labels[e[2], n1, 0] if n1 else 0), (s.labels[e[4], n2, 0] if n2 else 0)
    english = _side_key(_mix(0, label), s.english, e, first, second)
    if n1:
        one, two = english % len(seen), (english >> 32) % len(seen)
        if counting:
            least = min(seen[one], seen[two], GAPPED_MINIMUM - 1)
            seen[one], seen[two] = max(seen[one], least + 1), max(seen[two], least + 1)
        if counting or min(seen[one], seen[two]) < GAPPED_MINIMUM:
            return
    start = _mix(_mix(0, label), s.language)
    pivot = _side_key(start, s.foreign, (a, b, a1, b1, a2, b2), first, second)
    shape = 0
    for position in range(e[0], e[1]):
        if not gap_at(e, position):
            shape = (shape * 41 + s.pos[position]) & 0x7FFFFFFF
    swapped = n2 > 0 and a2 < a1
    for value in (english, pivot, pack_place(s.pair, e), shape, np.int64(label)):
        out.append(value)  # type: ignore[arg-type]
    out.append(1 if swapped else 0)
    out.append(s.language)


@njit(cache=True, nogil=True)
def _is_constituent(s: _Sentence, start: int, end: int) -> bool:
    return bool(
        s.high[start, end - start] and 0 < s.labels[start, end - start, 0] < PHRASE_CATEGORIES
    )


@njit(cache=True, nogil=True)
def _gapped(
    s: _Sentence, i: int, j: int, seen: NDArray[np.uint8], counting: bool, out: list[int]
) -> None:
    """Gaps may touch, as in `give NP NP`, but some linked word stays outside them."""
    label, linked = s.labels[i, j - i, 0], s.linked[i:j].sum()
    for a in range(i, min(j, i + GAPPED_WORDS + 1)):
        for b in range(a + 1, j + 1):
            if not _is_constituent(s, a, b):
                continue
            words, left = j - i - (b - a), linked - s.linked[a:b].sum()
            if left and words <= GAPPED_WORDS:
                _emit(s, label, (i, j, a, b, 0, 0), seen, counting, out)
            for c in range(b, j):
                for d in range(max(c + 1, c + words - GAPPED_WORDS), j + 1):
                    if _is_constituent(s, c, d) and left > s.linked[c:d].sum():
                        _emit(s, label, (i, j, a, b, c, d), seen, counting, out)


@njit(cache=True, nogil=True)
def _extract(
    corpus: AlignedCorpus,
    parses: Parses,
    first: int,
    last: int,
    longest: int,
    seen: NDArray[np.uint8],
    counting: bool,
) -> NDArray[np.int64]:
    out = [0] * 0
    for pair in range(first, last):
        s = _prepare(corpus, parses, pair)
        for i in range(len(s.english)):
            for j in range(i + 1, min(len(s.english), i + LONGEST_SPAN) + 1):
                if not counting and j - i <= longest and s.high[i, j - i]:
                    for k in range(LABELS_PER_SPAN):
                        if s.labels[i, j - i, k]:
                            _emit(s, s.labels[i, j - i, k], (i, j, 0, 0, 0, 0), seen, False, out)
                if _is_constituent(s, i, j):
                    _gapped(s, i, j, seen, counting, out)
    return np.array(out)


def extract_rules(corpus: AlignedCorpus, parses: Parses, longest: int) -> Iterator[pa.Table]:
    """Yield every occurrence of every rule, in batches. Empty `parses` give unlabelled rules.

    A first pass counts gapped English sides in a sketch, and those seen once are not emitted.
    """
    if not 1 <= longest <= LONGEST_SIDE:
        raise ValueError(f"longest must be from 1 to {LONGEST_SIDE}, got {longest}")
    pairs = len(corpus.sentence)
    chunks = [(i, min(i + _PAIRS_AT_ONCE, pairs)) for i in range(0, pairs, _PAIRS_AT_ONCE)]
    seen = np.zeros(100_003 + _SKETCH_CELLS_PER_TOKEN * len(parses.pos), np.uint8)
    if len(parses.pos):
        for first, last in track(chunks, "counting gapped patterns"):
            _extract(corpus, parses, first, last, longest, seen, True)
    for first, last in track(chunks, "extracting rules"):
        rows = _extract(corpus, parses, first, last, longest, seen, False)
        yield pa.table(dict(zip(_COLUMNS, rows.reshape(-1, len(_COLUMNS)).T.copy(), strict=True)))
