"""Comparing a rule's two sides word by word: their relation, and the features of their text.

Pivoting also finds antonyms, siblings (Monday, Tuesday), inflections, and phrases with a word more
or less. WordNet makes siblings of many true paraphrases, so its weaker hints count only against
sides that share few of their translations.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pivot.corpus.ragged import Ragged
from pivot.rules.features import (
    ANTONYM,
    INFLECTION,
    PARAPHRASE,
    SAME,
    SIBLING,
    SUBSTRING,
    SUPERSTRING,
)
from pivot.rules.pivoting import Pairs
from pivot.rules.sparse import inner_kernel
from pivot.rules.words import (
    DIGITS,
    GAP,
    KIND_OF,
    KINDS,
    LEMMAS,
    NAME,
    NEAR,
    NEGATED,
    NEGATOR,
    OPPOSITES,
    SENSES,
    USUAL,
    Facts,
)

LITTLE_OVERLAP = -2.5  # of `log_overlap`
_MEASURES = ("length_change", "character_change", "vector_similarity", "synonym")
_SETS = len(KINDS)
_SYNONYMS, _OPPOSED, _SIBLINGS = 1, 2, 4


@inner_kernel
def _meet(values: NDArray[Any], starts: NDArray[Any], a: int, one: int, b: int, two: int) -> bool:
    """Whether set `one` of symbol a and set `two` of symbol b have a member in common."""
    i, j = starts[_SETS * a + one], starts[_SETS * b + two]
    i_end, j_end, met = starts[_SETS * a + one + 1], starts[_SETS * b + two + 1], False
    while i < i_end and j < j_end and not met:
        x, y = values[np.uint64(i)], values[np.uint64(j)]
        met, i, j = x == y, i + (x < y), j + (y < x)
    return met


@inner_kernel
def _word_relation(facts: Facts, a: int, b: int, doubtful: bool) -> int:
    values, starts = facts.sets
    synonyms = _meet(values, starts, a, SENSES, b, SENSES)
    opposed = alike = False
    for x, y in ((a, b), (b, a)):
        opposed |= _meet(values, starts, x, OPPOSITES, y, NEAR if doubtful else USUAL)
        opposed |= doubtful and _meet(values, starts, x, NEGATED, y, LEMMAS)
        alike |= _meet(values, starts, x, KIND_OF, y, SENSES)
    if opposed and (doubtful or not synonyms):
        return _OPPOSED
    one, two = facts.closed_class[a], facts.closed_class[b]
    # WordNet knows that 2 is two, but also has million and billion for synonyms.
    if one and two and not (synonyms and (facts.flags[a] | facts.flags[b]) & DIGITS):
        return _SIBLINGS if one != two else _SYNONYMS
    if synonyms:
        return _SYNONYMS
    names = bool(facts.flags[a] & facts.flags[b] & NAME)
    cousins = not alike and _meet(values, starts, a, KIND_OF, b, KIND_OF)
    return _SIBLINGS if names + cousins + doubtful >= 2 else 0


@njit(cache=True, nogil=True, fastmath=True)
def _compare(
    facts: Facts, phrases: Ragged, pairs: Pairs, doubtful: NDArray[np.bool_]
) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
    (values, starts), flags, _, letters, vectors = facts
    symbols, bounds = phrases
    count, longest = len(pairs.source), 1
    for row in range(count):
        for phrase in (pairs.source[row], pairs.target[row]):
            longest = max(longest, bounds[phrase + 1] - bounds[phrase])
    relations, measures = np.zeros(count, np.int8), np.zeros((len(_MEASURES), count))
    sides, match = np.empty((2, longest), np.int64), np.empty((2, longest), np.int64)
    sizes, left = np.empty(2, np.int64), np.empty(2, np.int64)
    sums = np.empty((2, vectors.shape[1]), np.float32)
    for row in range(count):
        for side, phrase in enumerate((pairs.source[row], pairs.target[row])):
            sizes[side] = bounds[phrase + 1] - bounds[phrase]
            for i in range(sizes[side]):
                symbol = symbols[bounds[phrase] + i]
                sides[side, i] = symbol ^ (side and pairs.swapped[row] and flags[symbol] == GAP)
                match[side, i] = -1
                measures[0, row] += 2 * side - 1
                measures[1, row] += (2 * side - 1) * (letters[symbol] + 1)
        n, m, inflected = sizes[0], sizes[1], False
        for by_lemma in (False, True):
            for i in range(n):
                for j in range(m):
                    a, b = sides[0, i], sides[1, j]
                    if match[0, i] >= 0 or match[1, j] >= 0:
                        continue
                    if _meet(values, starts, a, LEMMAS, b, LEMMAS) if by_lemma else a == b:
                        match[0, i], match[1, j], inflected = j, i, by_lemma
        reached = 0  # symbols of the shorter side that are found, in order, in the longer
        short = 0 if n <= m else 1
        for j in range(sizes[1 - short]):
            if reached < sizes[short]:
                a, b = sides[short, reached], sides[1 - short, j]
                reached += a == b or _meet(values, starts, a, LEMMAS, b, LEMMAS)
        nested, negations = reached == sizes[short], 0
        for side in range(2):  # keep only the words that have no match on the other side
            left[side] = 0
            for k in range(sums.shape[1]):
                sums[side, k] = 0
            for i in range(sizes[side]):
                symbol = sides[side, i]
                negations += bool(flags[symbol] & NEGATOR)
                if match[side, i] < 0:
                    sides[side, left[side]] = symbol
                    left[side] += 1
                    for k in range(sums.shape[1]):
                        sums[side, k] += vectors[symbol, k]
        dot = one = two = np.float32(0)
        for k in range(sums.shape[1]):
            dot += sums[0, k] * sums[1, k]
            one += sums[0, k] ** 2
            two += sums[1, k] ** 2
        measures[2, row] = dot / np.sqrt(one * two) if one * two > 0 else left[0] == left[1]
        found = 0
        for i in range(left[0]):
            for j in range(left[1]):
                found |= _word_relation(facts, sides[0, i], sides[1, j], doubtful[row])
        measures[3, row] = found & _SYNONYMS
        opposed, negated = bool(found & _OPPOSED), negations % 2 == 1
        if opposed != negated and (opposed or nested or doubtful[row] or found & _SYNONYMS):
            relations[row] = ANTONYM
        elif nested and n != m:
            relations[row] = SUBSTRING if m < n else SUPERSTRING
        elif nested:
            relations[row] = INFLECTION if inflected else SAME
        else:
            relations[row] = SIBLING if found == _SIBLINGS else PARAPHRASE
    return relations, measures


def compare_sides(
    facts: Facts, phrases: Ragged, pairs: Pairs, log_overlap: NDArray[Any]
) -> tuple[NDArray[np.int8], dict[str, NDArray[Any]]]:
    """The relation of each pair of phrases, and the features that their words decide."""
    relations, measures = _compare(facts, phrases, pairs, log_overlap < LITTLE_OVERLAP)
    features = dict(zip(_MEASURES, measures, strict=True))
    if not facts.vectors.shape[1]:
        del features["vector_similarity"], features["synonym"]
    return relations, features | {"identity": (relations == SAME).astype(np.float64)}
