"""Pivoting: p(e2|e1) is the sum over foreign sides f of p(e2|f) p(f|e1).

Pivots are labelled and belong to one language, so each label is pivoted apart and the languages
add up in proportion to how often each translates e1. Candidates are proposed through each pivot's
commonest sides only, but their sums run over all the pivots that they share.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pivot.bilingual.grammar import Translations
from pivot.corpus.ragged import offsets
from pivot.rules.sparse import seek

SIDES_PER_PIVOT = 20
CANDIDATES_PER_SIDE = 40
LEAST_PROBABILITY = 1e-4  # in either direction
LEAST_IF_SEEN_ONCE = 0.045, 1e-3  # forward and backward, for a rule with a single sighting
PIVOTS_SHOWN = 3


class Offers(NamedTuple):
    """The commonest sides of pivot p are at starts[p]:starts[p + 1]."""

    starts: NDArray[np.int64]
    side: NDArray[np.int32]  # twice the side, plus 1 if its gaps are swapped
    given_pivot: NDArray[np.float32]
    given_side: NDArray[np.float32]
    seen: NDArray[np.float32]


class Pairs(NamedTuple):
    source: NDArray[Any]
    target: NDArray[Any]
    swapped: NDArray[np.bool_]


class Shared(NamedTuple):
    """What the two sides of each pair have in common."""

    forward: NDArray[np.float64]
    backward: NDArray[np.float64]
    pivots: NDArray[np.int32]
    languages: NDArray[np.int64]  # one bit each
    evidence: NDArray[np.float64]  # the rarer side's count with each pivot, summed
    source_entries: NDArray[np.int32]  # (pair, PIVOTS_SHOWN): strongest first, then -1
    target_entry: NDArray[np.int32]  # with the strongest pivot


def rescaled(translations: Translations) -> Translations:
    """Make both probabilities sum to 1, as they do not in a filtered phrase table.

    Candidates are chosen by these, so that the limits on them mean the same for any grammar.
    """
    starts, key, seen, given_side, given_pivot = translations
    by_side = np.repeat(np.add.reduceat(given_side, starts[:-1]), np.diff(starts))
    by_pivot = np.bincount(key >> 1, given_pivot).astype(np.float32)[key >> 1]
    return Translations(starts, key, seen, given_side / by_side, given_pivot / by_pivot)


def make_offers(translations: Translations, places: NDArray[np.int64]) -> Offers:
    """Among equally common sides, the one seen first is offered."""
    pivot, rows = translations.key >> 1, len(translations.starts) - 1
    order = np.argsort(places)
    rarer = np.iinfo(np.int32).max - translations.given_pivot.view(np.int32)  # floats sort as bits
    order = order[np.argsort((pivot.astype(np.int64) << 32 | rarer)[order], kind="stable")]
    sizes = np.bincount(pivot)
    kept = order[np.arange(len(order)) - np.repeat(offsets(sizes)[:-1], sizes) < SIDES_PER_PIVOT]
    side = np.repeat(np.arange(rows, dtype=np.int32), np.diff(translations.starts))
    return Offers(
        offsets(sizes.clip(max=SIDES_PER_PIVOT)),
        (2 * side + (translations.key & 1))[kept],
        translations.given_pivot[kept],
        translations.given_side[kept],
        translations.seen[kept],
    )


@njit(cache=True, nogil=True)
def propose(
    translations: Translations, offers: Offers, edges: NDArray[np.uint8], first: int, last: int
) -> Pairs:
    """The likeliest targets of sides first..last, and each such side itself if it was seen twice.

    `edges` has a bit for each end of a side that is a gap. A gap at the same end of both sides
    adds nothing to the shorter rule without it.
    """
    found = np.empty(((last - first) * (CANDIDATES_PER_SIDE + 1), 2), np.int32)
    longest = np.diff(translations.starts[first : last + 1]).max() * SIDES_PER_PIVOT
    slot = np.zeros(2 * len(edges), np.int32)  # 1 + each target's row of `sums`
    targets, sums, count = np.empty(longest, np.int32), np.empty((longest, 3)), 0
    for source in range(first, last):
        met, seen = 0, 0.0
        for entry in range(translations.starts[source], translations.starts[source + 1]):
            key, seen = translations.key[entry], seen + translations.seen[entry]
            for offer in range(offers.starts[key >> 1], offers.starts[(key >> 1) + 1]):
                target = offers.side[offer] ^ (key & 1)
                if target == 2 * source or (not target & 1 and edges[source] & edges[target >> 1]):
                    continue
                if not slot[target]:
                    targets[met], sums[met, 0], sums[met, 1], sums[met, 2] = target, 0, 0, 0
                    slot[target] = met = met + 1
                row = slot[target] - 1
                sums[row, 0] += translations.given_side[entry] * offers.given_pivot[offer]
                sums[row, 1] += translations.given_pivot[entry] * offers.given_side[offer]
                sums[row, 2] += min(translations.seen[entry], offers.seen[offer])
        for row in range(met):
            slot[targets[row]] = 0
            floors = (
                (LEAST_PROBABILITY, LEAST_PROBABILITY) if sums[row, 2] > 1 else LEAST_IF_SEEN_ONCE
            )
            if sums[row, 0] < floors[0] or sums[row, 1] < floors[1]:
                sums[row, 0] = 0
        least, before = 0.0, count
        if met > CANDIDATES_PER_SIDE:
            least = np.sort(sums[:met, 0])[-CANDIDATES_PER_SIDE]
        for tied in (False, True):
            for row in range(met):
                mass, room = sums[row, 0], count - before < CANDIDATES_PER_SIDE
                if room and mass > 0 and (mass == least if tied else mass > least):
                    found[count, 0], found[count, 1], count = source, targets[row], count + 1
        if count > before and seen > 1:
            found[count, 0], found[count, 1], count = source, 2 * source, count + 1
    return Pairs(found[:count, 0].copy(), found[:count, 1] >> 1, found[:count, 1] & 1 > 0)


@njit(cache=True, nogil=True)
def share(translations: Translations, language: NDArray[np.int32], pairs: Pairs) -> Shared:
    """Intersect the entries of each pair's sides. `language` is by entry, and may be empty."""
    starts, keys, seen, given_side, given_pivot = translations
    n = len(pairs.source)
    forward, backward, evidence = np.zeros(n), np.zeros(n), np.zeros(n)
    pivots, languages = np.zeros(n, np.int32), np.zeros(n, np.int64)
    best, other = np.full((n, PIVOTS_SHOWN), -1, np.int32), np.zeros(n, np.int32)
    masses = np.empty(PIVOTS_SHOWN)
    for row in range(n):
        short, long = pairs.source[row], pairs.target[row]
        turned = starts[short + 1] - starts[short] > starts[long + 1] - starts[long]
        if turned:
            short, long = long, short
        at, end = starts[long], starts[long + 1]
        for entry in range(starts[short], starts[short + 1]):
            wanted = keys[entry] ^ pairs.swapped[row]
            at = seek(keys, at, end, wanted & ~1)
            match = at + (at < end and keys[at] < wanted)
            if match >= end or keys[match] != wanted:
                continue
            a, b = (match, entry) if turned else (entry, match)
            mass = np.float64(given_side[a]) * given_pivot[b]
            forward[row] += mass
            backward[row] += np.float64(given_side[b]) * given_pivot[a]
            evidence[row] += min(seen[a], seen[b])
            if len(language):
                languages[row] |= 1 << (language[a] % 62)
            rank = min(pivots[row], PIVOTS_SHOWN)
            while rank and masses[rank - 1] < mass:
                if rank < PIVOTS_SHOWN:
                    masses[rank], best[row, rank] = masses[rank - 1], best[row, rank - 1]
                rank -= 1
            if rank < PIVOTS_SHOWN:
                masses[rank], best[row, rank] = mass, a
            if not rank:
                other[row] = b
            pivots[row] += 1
    return Shared(forward, backward, pivots, languages, evidence, best, other)
