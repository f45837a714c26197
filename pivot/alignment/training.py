"""IBM Model 1, then HMMs, in both directions and trained to agree (Liang et al. 2006)."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from grammar.progress import track
from pivot.alignment.hmm import (
    FARTHEST,
    UNALIGNED,
    Floats,
    hmm_posteriors,
    model1_posteriors,
    new_trellis,
    transitions,
)
from pivot.corpus.ragged import Ragged, offsets

_MANY_PAIRS = 100_000  # from here, a third round of each model gains nothing
_BEAM = 1e-3
_THRESHOLD = 0.5  # on the mean of the two directions' posteriors
_FLOOR = 1e-9
_SMOOTHING = 0.02  # mass that each word keeps back, so that rare words do not collect links
_LIKENESS = 1.0  # the links that a pair of words spelled alike is given in advance
_UNIT = 1 << 24  # counts are summed as integers, which gives the same total on any threads
_PAIRS_AT_ONCE = 512
_MOST_THREADS = 8  # each holds a count for every word pair

Counts = NDArray[np.int64]


class _Cells(NamedTuple):
    """For every (English token, foreign token) of every pair, the number of that word pair."""

    grid: Ragged  # one row a sentence pair, English-major
    english: NDArray[np.int32]  # each word pair's two words
    foreign: NDArray[np.int32]


class _Model(NamedTuple):
    """Direction 0 emits English words, and 1 foreign words."""

    lexical: Floats  # (word pairs, direction)
    empty: Floats  # (direction, words)
    moves: Floats  # (direction, sources, state, next position)


class _Expected(NamedTuple):
    links: Counts  # (word pairs,); agreement gives both directions the same counts
    empty: Counts  # (direction, words)
    jumps: Counts  # (direction, jump)


@njit(cache=True, nogil=True)
def _number_cells(english: Ragged, foreign: Ragged, grid: Ragged, words: int) -> _Cells:
    """Visit tokens word by word, so that a plain array can stand in for a hash table."""
    free = np.bincount(english.values + 1).cumsum()
    visits = np.empty((len(english.values), 4), np.int64)
    for pair in range(len(english.starts) - 1):
        start, end, cell = foreign.starts[pair], foreign.starts[pair + 1], grid.starts[pair]
        for token in range(english.starts[pair], english.starts[pair + 1]):
            word = english.values[token]
            visits[free[word]] = (np.int64(word), start, end, cell)
            free[word] += 1
            cell += end - start
    owner, number = np.full(words, -1, np.int32), np.zeros(words, np.int32)
    firsts, seconds = [np.int32(0)] * 0, [np.int32(0)] * 0
    for k in range(len(visits)):
        word, start, cell = visits[k, 0], visits[k, 1], visits[k, 3]
        for j in range(start, visits[k, 2]):
            other = foreign.values[j]
            if owner[other] != word:
                owner[other], number[other] = word, len(firsts)
                firsts.append(np.int32(word))
                seconds.append(other)
            grid.values[cell + j - start] = number[other]
    return _Cells(grid, np.array(firsts, np.int32), np.array(seconds, np.int32))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _expect(
    english: Ragged,
    foreign: Ragged,
    grid: Ragged,
    firsts: NDArray[np.int64],
    model: _Model,
    counts: _Expected,
    use_hmm: bool,
    linked: NDArray[np.bool_],
) -> None:
    """Add up the expected counts of the runs of pairs at `firsts`, and mark their likely links."""
    longest = model.moves.shape[3]
    of_e, of_f, free_f = new_trellis(longest), new_trellis(longest), np.empty(longest, np.float32)
    moves_e, moves_f = model.moves[0], model.moves[1]
    for first in firsts:
        for pair in range(first, min(first + _PAIRS_AT_ONCE, len(grid.starts) - 1)):
            e, f, base = english.starts[pair], foreign.starts[pair], grid.starts[pair]
            n, m = english.starts[pair + 1] - e, foreign.starts[pair + 1] - f
            for i in range(n):
                of_e.empty[i] = model.empty[0, english.values[e + i]]
                for j in range(m):
                    cell = np.uint32(grid.values[np.uint64(base + i * m + j)])
                    of_e.emit[i, j], of_f.emit[j, i] = (
                        model.lexical[cell, 0],
                        model.lexical[cell, 1],
                    )
            for j in range(m):
                of_f.empty[j], free_f[j] = model.empty[1, foreign.values[f + j]], 1
            if use_hmm:
                hmm_posteriors(of_e, n, m, moves_e, _BEAM)
                hmm_posteriors(of_f, m, n, moves_f, _BEAM)
            else:
                model1_posteriors(of_e, n, m)
                model1_posteriors(of_f, m, n)
            for i in range(n):
                free_e = np.float32(1)
                for j in range(m):
                    one, two = of_e.posterior[i, j], of_f.posterior[j, i]
                    at, agreed = np.uint64(base + i * m + j), one * two
                    linked[at] = one + two > 2 * _THRESHOLD
                    if agreed > 1e-6:
                        free_e -= agreed
                        free_f[j] -= agreed
                        counts.links[np.uint32(grid.values[at])] += np.int64(agreed * _UNIT)
                counts.empty[0, english.values[e + i]] += np.int64(max(float(free_e), 0) * _UNIT)
            for j in range(m):
                counts.empty[1, foreign.values[f + j]] += np.int64(max(free_f[j], 0) * _UNIT)
        for direction, jumps in enumerate((of_e.jumps, of_f.jumps)):
            for k in range(len(jumps)):
                jump = min(max(k - longest, -FARTHEST), FARTHEST)
                counts.jumps[direction, jump + FARTHEST] += np.int64(jumps[k] * _UNIT)
            jumps[:] = 0


@njit(cache=True, nogil=True, error_model="numpy")
def _normalise(links: Counts, cells: _Cells, lexical: Floats, words: int) -> None:
    totals = np.full((2, words), _SMOOTHING * _UNIT)
    for cell in range(len(links)):
        totals[0, cells.foreign[cell]] += links[cell]
        totals[1, cells.english[cell]] += links[cell]
    for cell in range(len(links)):
        lexical[cell, 0] = links[cell] / totals[0, cells.foreign[cell]] + _FLOOR
        lexical[cell, 1] = links[cell] / totals[1, cells.english[cell]] + _FLOOR


def _maximise(counts: _Expected, cells: _Cells, model: _Model) -> None:
    _normalise(counts.links, cells, model.lexical, counts.empty.shape[1])
    empty = counts.empty / _UNIT + 1e-4
    # Where fewer words lack a link than the prior expects, none emits less in all.
    free = empty.sum(1, keepdims=True)
    model.empty[:] = empty / np.maximum(free, UNALIGNED * (free + counts.links.sum() / _UNIT))
    # The prior is worth a few sentences, and keeps a tiny corpus near the diagonal.
    jumps = counts.jumps / _UNIT + 20 * 0.5 ** np.abs(np.arange(-FARTHEST, FARTHEST + 1) - 1)
    for direction in range(2):
        model.moves[direction] = transitions(jumps[direction], model.moves.shape[3])


def align_words(
    english: Ragged,
    foreign: Ragged,
    twin: NDArray[np.int32],
    threads: int = 1,
    task: str = "aligning",
) -> Ragged:
    """Link the words of sentence pairs; a row holds (English position, foreign position) pairs.

    Both sides hold word numbers from 0, and no sentence is empty. `twin` has, for each English
    word, the foreign word that is spelled like it, or -1.
    """
    n, m = np.diff(english.starts), np.diff(foreign.starts)
    if len(n) != len(m) or not len(n) or min(n.min(), m.min()) < 1:
        raise ValueError("both sides must have the same number of sentences, none of them empty")
    words = int(max(english.values.max(), foreign.values.max())) + 1
    longest, starts = int(max(n.max(), m.max())), offsets(n * m)
    cells = _number_cells(english, foreign, Ragged(np.empty(starts[-1], np.int32), starts), words)
    alike = np.flatnonzero(twin[cells.english] == cells.foreign)
    linked = np.zeros(starts[-1], np.bool_)
    model = _Model(
        np.ones((len(cells.english), 2), np.float32),
        np.ones((2, words), np.float32),
        np.zeros((2, longest + 1, longest + 1, longest), np.float32),
    )
    threads, rounds = min(threads, _MOST_THREADS), 2 if len(n) >= _MANY_PAIRS else 3

    def expect(thread: int, use_hmm: bool) -> _Expected:
        shapes = (len(cells.english), (2, words), (2, 2 * FARTHEST + 1))
        counts = _Expected(*(np.zeros(shape, np.int64) for shape in shapes))
        firsts = np.arange(thread * _PAIRS_AT_ONCE, len(n), threads * _PAIRS_AT_ONCE)
        _expect(english, foreign, cells.grid, firsts, model, counts, use_hmm, linked)
        return counts

    with ThreadPoolExecutor(threads) as pool:
        for turn in track(range(2 * rounds + 1), task):
            total, *rest = pool.map(expect, range(threads), [turn >= rounds] * threads)
            if turn == 2 * rounds:  # the last turn only marks the links
                break
            for counts in rest:
                for summed, part in zip(total, counts, strict=True):
                    summed += part
            total.links[alike] += int(_LIKENESS * _UNIT)
            _maximise(total, cells, model)
    places = np.flatnonzero(linked)
    row_starts = np.searchsorted(places, starts)
    pair = np.repeat(np.arange(len(n)), np.diff(row_starts))
    links = np.stack(np.divmod(places - starts[pair], m[pair]), axis=1).astype(np.int16)
    return Ragged(links, row_starts)
