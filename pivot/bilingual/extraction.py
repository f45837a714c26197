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
from grammar.threads import in_order, slices
from grammar.trees.labels import LABELS_PER_SPAN, PHRASE_CATEGORIES, UNLABELLED, fill_labels
from pivot.bilingual.places import (
    BREAK,
    GAPPED_WORDS,
    LONGEST_SIDE,
    LONGEST_SPAN,
    WORD,
    AlignedCorpus,
    Spans,
    gap_at,
    mix,
    pack_place,
)
from pivot.corpus.parses import Parses

GAPPED_MINIMUM = 2  # times that a gapped rule's English side must occur
OCCURRENCES = ("phrase", "via", "place", "shape", "label", "plain", "swapped")
_PAIRS_AT_ONCE = 10_000
_SKETCH_CELLS_PER_TOKEN = 16


class _Sentence(NamedTuple):
    english: NDArray[np.int32]
    foreign: NDArray[np.int32]
    pos: NDArray[np.int8]
    labels: NDArray[np.int16]  # (start, length, labels)
    low: NDArray[np.int64]  # (start, length): the foreign span; high is 0 if there is no pair
    high: NDArray[np.int64]
    linked: NDArray[np.bool_]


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
        labels[:, 1:, 0] = UNLABELLED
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
    return _Sentence(english, foreign, pos, labels, low, high, linked)


@njit(cache=True, nogil=True, inline="always")
def _side_key(key: int, words: NDArray[np.int32], spans: Spans, first: int, second: int) -> int:
    for position in range(spans[0], spans[1]):
        gap = gap_at(spans, position)
        if not gap:
            key = mix(key, words[position])
        elif position == spans[2 * gap]:
            key = mix(key, -1 - (first if gap == 1 else second))
    return key


@njit(cache=True, nogil=True)
def _spans(s: _Sentence, longest: int) -> list[Spans]:
    """Every phrase up to `longest` words, and every way to cut gaps out of a constituent.

    Gaps may touch, as in `give NP NP`, but some linked word stays outside them.
    """
    n, high, labels = len(s.english), s.high, s.labels
    linked = np.zeros(n + 1, np.int64)  # linked words before each position
    linked[1:] = s.linked.cumsum()
    found, constituents = [(0, 0, 0, 0, 0, 0)] * 0, [(0, 0)] * 0
    for i in range(n):
        for j in range(i + 1, min(n, i + LONGEST_SPAN) + 1):
            if high[i, j - i] and j - i <= longest:
                found.append((i, j, 0, 0, 0, 0))
            if high[i, j - i] and 0 < labels[i, j - i, 0] < PHRASE_CATEGORIES:
                constituents.append((i, j))
    for i, j in constituents:
        inner = [(a, b) for a, b in constituents if i <= a and b <= j]
        for a, b in inner:
            words, left = j - i - (b - a), linked[j] - linked[i] - (linked[b] - linked[a])
            if left and words <= GAPPED_WORDS:
                found.append((i, j, a, b, 0, 0))
            for c, d in inner:
                if b <= c and words - (d - c) <= GAPPED_WORDS and left > linked[d] - linked[c]:
                    found.append((i, j, a, b, c, d))
    return found


@njit(cache=True, nogil=True)
def _extract(
    corpus: AlignedCorpus,
    parses: Parses,
    first: int,
    last: int,
    longest: int,
    seen: NDArray[np.uint8],
) -> NDArray[np.int64]:
    """The columns of `OCCURRENCES`; with an empty `seen`, only the keys of gapped sides."""
    out, rows = np.empty((len(OCCURRENCES), 1 << 16), np.int64), 0
    for pair in range(first, last):
        s = _prepare(corpus, parses, pair)
        english, foreign, pos, labels, low, high, _ = s
        spans = _spans(s, longest if len(seen) else 0)
        if rows + len(spans) * LABELS_PER_SPAN > out.shape[1]:
            more = np.empty((len(out), rows + len(spans) * LABELS_PER_SPAN), np.int64)
            out = np.concatenate((out, more), axis=1)
        for e in spans:
            n, n1, n2 = e[1] - e[0], e[3] - e[2], e[5] - e[4]
            a, a1, a2 = low[e[0], n], low[e[2], n1], low[e[4], n2]
            b, b1, b2 = high[e[0], n], high[e[2], n1], high[e[4], n2]
            if b - a - max(b1 - a1 - 1, 0) - max(b2 - a2 - 1, 0) > LONGEST_SIDE:
                continue
            one, two = labels[e[2], n1, 0], labels[e[4], n2, 0]
            phrase = _side_key(0, english, e, one, two)
            if n1:
                key = mix(phrase, labels[e[0], n, 0])
                if not len(seen):
                    out[0, rows], rows = key, rows + 1
                    continue
                if min(seen[key % len(seen)], seen[(key >> 32) % len(seen)]) < GAPPED_MINIMUM:
                    continue
            pivot = mix(0, corpus.language[pair])
            if corpus.direct:
                pivot = mix(mix(pivot, corpus.origin[pair]), a)
            pivot = _side_key(pivot, foreign, (a, b, a1, b1, a2, b2), one, two)
            shape = 0
            for position in range(e[0], e[1]):
                if not gap_at(e, position):
                    shape = (shape * 41 + pos[position]) & 0x7FFFFFFF
            place, before, kinds = pack_place(pair, e), rows, 1 if n1 else LABELS_PER_SPAN
            for k in range(kinds):
                label = labels[e[0], n, k]
                if label or (k == kinds - 1 and rows == before):
                    out[0, rows], out[1, rows], out[2, rows] = phrase, pivot, place
                    out[3, rows], out[4, rows], out[5, rows] = shape, label, rows == before
                    out[6, rows] = n2 > 0 and a2 < a1
                    rows += 1
    return out[:, :rows]


@njit(cache=True, nogil=True)
def _note(keys: NDArray[np.int64], seen: NDArray[np.uint8]) -> None:
    for key in keys:
        one, two = key % len(seen), (key >> 32) % len(seen)
        least = min(seen[one], seen[two], GAPPED_MINIMUM - 1)
        seen[one], seen[two] = max(seen[one], least + 1), max(seen[two], least + 1)


def extract_rules(
    corpus: AlignedCorpus, parses: Parses, longest: int, threads: int
) -> Iterator[pa.Table]:
    """Yield every occurrence of every rule, in batches. Empty `parses` give unlabelled rules.

    A span has a row for each of its labels, or one with label 0; `plain` marks the first. A first
    pass counts gapped English sides in a sketch, and those seen once are not emitted.
    """
    if not 1 <= longest <= LONGEST_SIDE:
        raise ValueError(f"longest must be from 1 to {LONGEST_SIDE}, got {longest}")
    runs = slices(len(corpus.sentence), _PAIRS_AT_ONCE)
    seen = np.zeros(100_003 + _SKETCH_CELLS_PER_TOKEN * len(parses.pos), np.uint8)

    def gapped_keys(run: slice) -> NDArray[np.int64]:
        return np.array(_extract(corpus, parses, run.start, run.stop, longest, seen[:0])[0])

    def occurrences(run: slice) -> pa.Table:
        columns = _extract(corpus, parses, run.start, run.stop, longest, seen)
        return pa.table(dict(zip(OCCURRENCES, columns, strict=True)))

    if len(parses.pos):
        for keys in in_order(gapped_keys, track(runs, "counting gapped patterns"), threads):
            _note(keys, seen)
    yield from in_order(occurrences, track(runs, "extracting rules"), threads)
