"""Link posteriors for one sentence pair, under IBM Model 1 or an HMM (Vogel et al. 1996).

Each target word is emitted by one source word, or by none. The HMM's state is the last source
position used, so a word emitted by none leaves the state where it was (Och and Ney 2003).

Sentences are short and many, so the kernels work in the corner of arrays that are made once.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FARTHEST = 10  # jumps of this length or more share one weight
FREE_ORDER = 0.15  # the share of jumps that go anywhere alike, or long ones would die out
UNALIGNED = 0.15  # the prior probability that no source word emits a word


class Trellis(NamedTuple):
    """One direction of one sentence pair. State 0 is the start, and state s + 1 is source s."""

    emit: Floats  # (target, source): p(target word | source word)
    empty: Floats  # (target,): p(target word | none)
    posterior: Floats  # (target, source)
    forward: Floats  # (words emitted, state), each row summing to 1
    scale: Floats  # (target,)
    backward: Floats  # (state,)
    ahead: Floats  # (source,)
    jumps: Floats  # expected jumps of each length, from -longest


@njit(cache=True, nogil=True)
def new_trellis(longest: int) -> Trellis:
    size = longest + 1
    squares, rows = np.zeros((3, size, size), np.float32), np.zeros((4, size), np.float32)
    jumps = np.zeros(2 * size, np.float32)
    return Trellis(squares[0], rows[0], squares[1], squares[2], rows[1], rows[2], rows[3], jumps)


def transitions(jumps: NDArray[np.float64], longest: int) -> Floats:
    """moves[sources, state, s] is p(next position s | state) in a sentence of that length."""
    sources, state, s = np.ogrid[: longest + 1, : longest + 1, :longest]
    jump = s + 1 - state
    far = np.where(jump > 0, sources + 1 - state - FARTHEST, state - FARTHEST)
    sharing = np.where(abs(jump) >= FARTHEST, far.clip(min=1), 1)
    weight = jumps[jump.clip(-FARTHEST, FARTHEST) + FARTHEST] / sharing * (s < sources)
    learned = weight / weight.sum(2, keepdims=True).clip(min=1e-30)
    anywhere = (s < sources) / sources.clip(min=1)
    moves: Floats = (1 - UNALIGNED) * (learned + FREE_ORDER * (anywhere - learned))
    return moves.astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def model1_posteriors(trellis: Trellis, targets: int, sources: int) -> None:
    emit, posterior = trellis.emit, trellis.posterior
    for t in range(targets):
        total = trellis.empty[t] * np.float32(UNALIGNED * sources / (1 - UNALIGNED))
        for s in range(sources):
            total += emit[t, s]
        scale = np.float32(1) / total
        for s in range(sources):
            posterior[t, s] = emit[t, s] * scale


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def hmm_posteriors(
    trellis: Trellis, targets: int, sources: int, moves: Floats, beam: float
) -> None:
    """Forward-backward over the states whose forward probability is above `beam`."""
    emit, empty, posterior, forward, scale, backward, ahead, jumps = trellis
    for r in range(sources + 1):
        forward[0, r], backward[r] = r == 0, 1
    for t in range(targets):
        for s in range(sources):
            ahead[s] = 0
        stay, total = np.float32(UNALIGNED) * empty[t], np.float32(0)
        for r in range(sources + 1):
            mass = forward[t, r]
            if mass > beam:
                total += mass * stay
                for s in range(sources):
                    ahead[s] += mass * moves[sources, r, s]
            else:
                forward[t, r] = 0
        for s in range(sources):
            ahead[s] *= emit[t, s]
            total += ahead[s]
        scale[t] = step = np.float32(1) / total
        forward[t + 1, 0] = forward[t, 0] * stay * step
        for s in range(sources):
            posterior[t, s] = linked = ahead[s] * step  # so far, only the forward mass of a link
            forward[t + 1, s + 1] = linked + forward[t, s + 1] * stay * step
    for back in range(targets):
        t = max(targets - 1 - back, 0)  # so that numba need not allow for a negative index
        step = scale[t]
        for s in range(sources):
            posterior[t, s] *= backward[s + 1]
            ahead[s] = backward[s + 1] * emit[t, s] * step
        stay = np.float32(UNALIGNED) * empty[t] * step
        for r in range(sources + 1):
            mass, total = forward[t, r], np.float32(0)
            if mass > 0:
                total, first = backward[r] * stay, np.uint64(len(backward) - r)
                for s in range(sources):
                    onward = moves[sources, r, s] * ahead[s]
                    total += onward
                    jumps[first + np.uint64(s)] += mass * onward
            backward[r] = total
