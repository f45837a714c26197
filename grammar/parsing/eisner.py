"""The best projective tree with one root (Eisner 1996)."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

_RIGHT, _LEFT, _OPEN_RIGHT, _OPEN_LEFT = range(4)  # which way an item's head looks


@njit(cache=True, nogil=True)
def _eisner(scores: NDArray[np.float32], heads: NDArray[np.int32]) -> None:
    n = len(heads)
    best = np.zeros((4, n, n), np.float32)
    split = np.zeros((4, n, n), np.int32)
    for width in range(1, n):
        for i in range(n - width):
            j = i + width
            top, at = -np.inf, i
            for k in range(i, j):
                value = best[_RIGHT, i, k] + best[_LEFT, k + 1, j]
                if value > top:
                    top, at = value, k
            best[_OPEN_RIGHT, i, j] = top + scores[j + 1, i + 1]
            best[_OPEN_LEFT, i, j] = top + scores[i + 1, j + 1]
            split[_OPEN_RIGHT, i, j] = split[_OPEN_LEFT, i, j] = at
            top, at = -np.inf, i
            for k in range(i, j):
                value = best[_LEFT, i, k] + best[_OPEN_LEFT, k, j]
                if value > top:
                    top, at = value, k
            best[_LEFT, i, j], split[_LEFT, i, j] = top, at
            top, at = -np.inf, j
            for k in range(i + 1, j + 1):
                value = best[_OPEN_RIGHT, i, k] + best[_RIGHT, k, j]
                if value > top:
                    top, at = value, k
            best[_RIGHT, i, j], split[_RIGHT, i, j] = top, at
    root = int(np.argmax(best[_LEFT, 0, :] + best[_RIGHT, :, n - 1] + scores[1 : n + 1, 0]))
    heads[root] = -1
    stack = [(_LEFT, 0, root), (_RIGHT, root, n - 1)]
    while stack:
        kind, i, j = stack.pop()
        if i == j:
            continue
        k = int(np.int64(split[kind, i, j]))
        if kind == _LEFT:
            stack.extend([(_LEFT, i, k), (_OPEN_LEFT, k, j)])
        elif kind == _RIGHT:
            stack.extend([(_OPEN_RIGHT, i, k), (_RIGHT, k, j)])
        else:
            if kind == _OPEN_RIGHT:
                heads[j] = i
            else:
                heads[i] = j
            stack.extend([(_RIGHT, i, k), (_LEFT, k + 1, j)])


def best_tree(scores: NDArray[np.float32]) -> NDArray[np.int32]:
    """Return each word's head, from 0, and -1 for the root.

    scores[d, h] is the finite score of word d depending on word h, both counted from 1;
    column 0 scores a word as the root, and row 0 is not read.
    """
    if scores.ndim != 2 or not 1 < scores.shape[0] == scores.shape[1]:
        raise ValueError(f"scores must be (words + 1, words + 1), got {scores.shape}")
    heads = np.empty(len(scores) - 1, np.int32)
    _eisner(np.ascontiguousarray(scores, dtype=np.float32), heads)
    return heads
