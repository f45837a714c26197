"""IBM Model 1, then HMMs, in both directions and trained to agree (Liang et al. 2006)."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from grammar.progress import track
from pivot.alignment.hmm import FARTHEST, Floats, hmm_posteriors, model1_posteriors, transitions
from pivot.corpus.bitext import Bitext
from pivot.corpus.ragged import Ragged, offsets

_MODEL1_ROUNDS, _HMM_ROUNDS = 4, 4
_SHARDS = 2  # fixed, so that counts are summed in one order whatever the thread count
_THRESHOLD = 0.45  # on the mean of the two directions' posteriors
_FLOOR = 1e-9
_SMOOTHING = 0.02  # mass that each word keeps back, so that rare words do not collect links
_STEM = 6  # words are aligned by their first letters, which pools their inflections


class _Cells(NamedTuple):
    """For every (English token, foreign token) of every pair, the number of that word pair."""

    grid: Ragged  # one row a sentence pair, English-major
    english: NDArray[np.int32]  # each word pair's two words
    foreign: NDArray[np.int32]


class _Parameters(NamedTuple):
    """Probabilities or expected counts. Direction 0 emits English words, and 1 foreign words."""

    lexical: Floats  # (word pairs, direction)
    empty: Floats  # (direction, words)
    jumps: NDArray[np.float64]  # (direction, jump)


@njit(cache=True, nogil=True)
def _number_cells(
    english: Ragged, foreign: Ragged, grid: Ragged, words: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Visit tokens word by word, so that a plain array can stand in for a hash table."""
    pair_of = np.repeat(np.arange(len(english.starts) - 1), np.diff(english.starts))
    owner = np.full(words, -1, np.int32)
    number = np.zeros(words, np.int32)
    firsts, seconds = [np.int32(0)] * 0, [np.int32(0)] * 0
    for token in np.argsort(english.values, kind="mergesort"):
        word, pair = english.values[token], pair_of[token]
        start, end = foreign.starts[pair], foreign.starts[pair + 1]
        cell = grid.starts[pair] + (token - english.starts[pair]) * (end - start)
        for j in range(start, end):
            other = foreign.values[j]
            if owner[other] != word:
                owner[other], number[other] = word, len(firsts)
                firsts.append(word)
                seconds.append(other)
            grid.values[cell + j - start] = number[other]
    return np.array(firsts, np.int32), np.array(seconds, np.int32)


@njit(cache=True, nogil=True, fastmath=True)
def _expect(
    english: Ragged,
    foreign: Ragged,
    grid: Ragged,
    first: int,
    last: int,
    model: _Parameters,
    counts: _Parameters,
    use_hmm: bool,
    linked: NDArray[np.bool_],
) -> None:
    """Add up the expected counts of pairs first..last, and mark their likely links."""
    longest = max(np.diff(english.starts).max(), np.diff(foreign.starts).max())
    moves = [transitions(model.jumps[d], max(n, 1)) for n in range(longest + 1) for d in range(2)]
    for pair in range(first, last):
        e = english.values[english.starts[pair] : english.starts[pair + 1]]
        f = foreign.values[foreign.starts[pair] : foreign.starts[pair + 1]]
        n, m, base = len(e), len(f), grid.starts[pair]
        emit_e, emit_f = np.empty((n, m), np.float32), np.empty((m, n), np.float32)
        for i in range(n):
            for j in range(m):
                cell = grid.values[base + i * m + j]
                emit_e[i, j], emit_f[j, i] = model.lexical[cell, 0], model.lexical[cell, 1]
        of_e, of_f = np.empty((n, m), np.float32), np.empty((m, n), np.float32)
        if use_hmm:
            hmm_posteriors(emit_e, model.empty[0][e], moves[2 * m], of_e, counts.jumps[0])
            hmm_posteriors(emit_f, model.empty[1][f], moves[2 * n + 1], of_f, counts.jumps[1])
        else:
            model1_posteriors(emit_e, model.empty[0][e], of_e)
            model1_posteriors(emit_f, model.empty[1][f], of_f)
        free_f = np.ones(m, np.float32)
        for i in range(n):
            free_e = np.float32(1)
            for j in range(m):
                agreed = of_e[i, j] * of_f[j, i]
                free_e -= agreed
                free_f[j] -= agreed
                linked[base + i * m + j] = of_e[i, j] + of_f[j, i] > 2 * _THRESHOLD
                if agreed > 1e-7:
                    counts.lexical[grid.values[base + i * m + j], 0] += agreed
            counts.empty[0, e[i]] += max(free_e, 0)
        for j in range(m):
            counts.empty[1, f[j]] += max(free_f[j], 0)


def _maximise(shards: list[_Parameters], cells: _Cells) -> _Parameters:
    joint = np.sum([shard.lexical[:, 0] for shard in shards], axis=0)
    lexical = np.empty((len(joint), 2), np.float32)
    for direction, given in enumerate((cells.foreign, cells.english)):
        lexical[:, direction] = joint / (np.bincount(given, joint) + _SMOOTHING)[given] + _FLOOR
    empty = np.sum([shard.empty for shard in shards], axis=0) + np.float32(1e-4)
    jumps = np.sum([shard.jumps for shard in shards], axis=0)
    # The prior is worth a few sentences, and keeps a tiny corpus near the diagonal.
    jumps += 20 * 0.5 ** np.abs(np.arange(-FARTHEST, FARTHEST + 1) - 1)
    return _Parameters(lexical, empty / empty.sum(1, keepdims=True), jumps)


def align_words(
    english: Ragged, foreign: Ragged, threads: int = 1, task: str = "aligning"
) -> Ragged:
    """Link the words of sentence pairs; a row holds (English position, foreign position) pairs.

    Both sides hold word numbers from 0, and no sentence is empty.
    """
    n, m = np.diff(english.starts), np.diff(foreign.starts)
    if len(n) != len(m) or not len(n) or min(n.min(), m.min()) < 1:
        raise ValueError("both sides must have the same number of sentences, none of them empty")
    words = int(max(english.values.max(), foreign.values.max())) + 1
    starts = offsets(n * m)
    grid = Ragged(np.empty(starts[-1], np.int32), starts)
    cells = _Cells(grid, *_number_cells(english, foreign, grid, words))
    cuts = np.searchsorted(starts, np.linspace(0, starts[-1], _SHARDS + 1)).tolist()
    linked = np.zeros(starts[-1], np.bool_)

    def uniform(value: float, directions: int) -> _Parameters:
        return _Parameters(
            np.full((len(cells.english), directions), value, np.float32),
            np.full((2, words), value, np.float32),
            np.full((2, 2 * FARTHEST + 1), value),
        )

    def expect(shard: tuple[int, int], model: _Parameters, use_hmm: bool) -> _Parameters:
        counts = uniform(0.0, 1)  # agreement gives both directions the same link counts
        _expect(english, foreign, grid, *shard, model, counts, use_hmm, linked)
        return counts

    model = uniform(1.0, 2)
    with ThreadPoolExecutor(threads) as pool:
        for turn in track(range(_MODEL1_ROUNDS + _HMM_ROUNDS + 1), task):
            jobs = [pool.submit(expect, s, model, turn >= _MODEL1_ROUNDS) for s in pairwise(cuts)]
            model = _maximise([job.result() for job in jobs], cells)
    places = np.flatnonzero(linked)
    pair = np.searchsorted(starts, places, side="right") - 1
    links = np.stack(np.divmod(places - starts[pair], m[pair]), axis=1).astype(np.int16)
    return Ragged(links, np.searchsorted(places, starts))


def _stems(words: list[str], sentences: Ragged) -> Ragged:
    stems: dict[str, int] = {}
    stem = np.array([stems.setdefault(word[:_STEM], len(stems)) for word in words], np.int32)
    return Ragged(stem[sentences.values], sentences.starts)


def align_bitext(bitext: Bitext, threads: int) -> Ragged:
    """Align each language's pairs with a model of their own; one row of links a pair."""
    english = _stems(bitext.words, bitext.english)
    foreign = _stems(bitext.foreign_words, bitext.foreign)
    values, lengths = [np.zeros((0, 2), np.int16)], [np.zeros(0, np.int64)]
    for language in np.unique(bitext.language):
        pairs = np.flatnonzero(bitext.language == language)
        task = f"aligning {bitext.languages[language]}"
        links = align_words(
            english.take(bitext.sentence[pairs]), foreign.take(pairs), threads, task
        )
        values.append(links.values)
        lengths.append(np.diff(links.starts))
    by_language = Ragged(np.concatenate(values), offsets(np.concatenate(lengths)))
    return by_language.take(np.argsort(np.argsort(bitext.language, kind="stable")))


def pharaoh_lines(bitext: Bitext, links: Ragged) -> Iterator[str]:
    """One line of links for each line read; an empty one where the pair was skipped."""
    pair_at = {line: pair for pair, line in enumerate(bitext.line.tolist())}
    for line in range(sum(s.pairs + s.skipped.total() for s in bitext.summaries)):
        found = links.row(pair_at[line]).tolist() if line in pair_at else ()
        yield " ".join(f"{i}-{j}" for i, j in found)
