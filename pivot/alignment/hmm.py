"""Link posteriors for one sentence pair, under IBM Model 1 or an HMM (Vogel et al. 1996).

Each target word is emitted by one source word, or by none. The HMM's state is the last source
position used, so a word emitted by none leaves the state where it was (Och and Ney 2003).
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FARTHEST = 10  # jumps of this length or more share one weight
UNALIGNED = 0.15  # the prior probability that no source word emits a word


@njit(cache=True, nogil=True, fastmath=True)
def model1_posteriors(emit: Floats, empty: Floats, posterior: Floats) -> None:
    """emit[t, s] is p(target word t | source word s), and empty[t] is p(t | none)."""
    targets, sources = emit.shape
    for t in range(targets):
        total = empty[t] * np.float32(UNALIGNED * sources / (1 - UNALIGNED))
        for s in range(sources):
            total += emit[t, s]
        for s in range(sources):
            posterior[t, s] = emit[t, s] / total


@njit(cache=True, nogil=True, fastmath=True)
def transitions(jumps: NDArray[np.float64], sources: int) -> Floats:
    """moves[r, s] is p(next position s | position r); the last row is for the sentence's start."""
    moves = np.empty((sources + 1, sources), np.float32)
    for r in range(sources + 1):
        at = r if r < sources else -1
        for s in range(sources):
            weight = jumps[min(max(s - at, -FARTHEST), FARTHEST) + FARTHEST]
            if s - at >= FARTHEST:
                weight /= sources - at - FARTHEST
            elif at - s >= FARTHEST:
                weight /= at - FARTHEST + 1
            moves[r, s] = weight
        moves[r] *= (1 - UNALIGNED) / moves[r].sum()
    return moves


@njit(cache=True, nogil=True, fastmath=True)
def hmm_posteriors(
    emit: Floats, empty: Floats, moves: Floats, posterior: Floats, jump_counts: NDArray[np.float64]
) -> None:
    """Forward-backward. Fills `posterior`, and adds the expected jumps to `jump_counts`."""
    targets, sources = emit.shape
    states = sources + 1
    forward = np.zeros((targets + 1, states), np.float32)  # row t: after t words, summing to 1
    scale = np.empty(targets, np.float32)
    forward[0, sources] = 1
    for t in range(targets):
        linked = posterior[t]  # for now, the forward mass of word t being linked to s
        linked[:] = 0
        for r in range(states):
            mass = forward[t, r]
            for s in range(sources):
                linked[s] += mass * moves[r, s]
        stay = np.float32(UNALIGNED) * empty[t]
        total = stay
        for s in range(sources):
            linked[s] *= emit[t, s]
            total += linked[s]
        scale[t] = 1 / total
        for s in range(sources):
            linked[s] *= scale[t]
            forward[t + 1, s] = linked[s] + forward[t, s] * stay * scale[t]
        forward[t + 1, sources] = forward[t, sources] * stay * scale[t]
    backward = np.ones(states, np.float32)
    ahead = np.empty(sources, np.float32)
    taken = np.zeros((states, sources), np.float32)
    for t in range(targets - 1, -1, -1):
        for s in range(sources):
            posterior[t, s] *= backward[s]
            ahead[s] = backward[s] * emit[t, s] * scale[t]
        stay = np.float32(UNALIGNED) * empty[t] * scale[t]
        for r in range(states):
            total, mass = backward[r] * stay, forward[t, r]
            for s in range(sources):
                total += moves[r, s] * ahead[s]
                taken[r, s] += mass * ahead[s]
            backward[r] = total
    for r in range(states):
        at = r if r < sources else -1
        for s in range(sources):
            jump = min(max(s - at, -FARTHEST), FARTHEST)
            jump_counts[jump + FARTHEST] += taken[r, s] * moves[r, s]
