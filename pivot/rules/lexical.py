"""Lexical weights: how well each new word of a rule is explained by some word of the other side.

Words are pivoted as phrases are, from the counts of their links.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from pivot.corpus.ragged import Ragged
from pivot.rules.sparse import Rows, seek

FLOOR = 1e-4
_LEAST_SHARE = 1e-3  # of a foreign word's links, for a word to be pivoted through it


class WordModel(NamedTuple):
    mass: Rows  # symmetric; p(column | row) is mass / links[row]
    links: NDArray[np.float64]
    given_none: NDArray[np.float64]  # each word's share of the unlinked tokens
    gaps: int  # symbols below this are gaps


def word_model(links: sparse.csr_array, unlinked: NDArray[np.float64], gaps: int) -> WordModel:
    given_foreign = links @ sparse.diags_array(1 / links.sum(0).clip(min=1e-9))
    common = given_foreign >= _LEAST_SHARE
    mass = (links.multiply(common) @ given_foreign.multiply(common).T).tocsr()
    given_none = (unlinked / max(unlinked.sum(), 1)).clip(min=FLOOR)
    return WordModel(
        Rows.of(mass), links.sum(1).astype(np.float64).clip(min=1e-9), given_none, gaps
    )


@njit(cache=True, nogil=True)
def log_lexical_weights(
    model: WordModel, phrases: Ragged, sources: NDArray[Any], targets: NDArray[Any]
) -> NDArray[np.float64]:
    """For the target and then the source: the sum, over its words that the other side lacks, of
    ln p(word | the best word of the other side, or none). Phrases have under 64 symbols.
    """
    ((starts, columns, mass), links, given_none, gaps), (symbols, bounds) = model, phrases
    found, best = np.ones((2, len(sources))), np.empty((2, 64))
    for pair in range(len(sources)):
        s, t = bounds[sources[pair]], bounds[targets[pair]]
        n, m = bounds[sources[pair] + 1] - s, bounds[targets[pair] + 1] - t
        for side, first, size in ((0, t, m), (1, s, n)):
            for i in range(size):
                best[side, i] = 1 if symbols[first + i] < gaps else given_none[symbols[first + i]]
        for i in range(n):
            for j in range(m):
                if symbols[s + i] == symbols[t + j]:
                    best[0, j] = best[1, i] = 1
        for i in range(n):
            old = symbols[s + i]
            for j in range(m):
                if min(best[0, j], best[1, i]) < 1:
                    new = symbols[t + j]
                    at = seek(columns, starts[old], starts[old + 1], new)
                    if at < starts[old + 1] and columns[at] == new:
                        best[0, j] = max(best[0, j], mass[at] / links[old])
                        best[1, i] = max(best[1, i], mass[at] / links[new])
            found[1, pair] *= best[1, i]
        for j in range(m):
            found[0, pair] *= best[0, j]
    return np.log(found)
