"""Kernels over sparse rows whose columns are sorted."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

_Kernel = TypeVar("_Kernel", bound=Callable[..., Any])


def inner_kernel(function: _Kernel) -> _Kernel:
    """Compile a small function that makes no arrays, without counting references to its own."""
    options: dict[str, Any] = {"cache": True, "nogil": True, "_nrt": False}
    return cast(_Kernel, njit(**options)(function))


class Rows(NamedTuple):
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Rows":
        matrix.sort_indices()
        return cls(
            matrix.indptr.astype(np.int64, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            matrix.data.astype(np.float32, copy=False),
        )


@inner_kernel
def seek(values: NDArray[Any], low: int, end: int, wanted: int) -> int:
    """The first place in low..end whose value is `wanted` or more; quickest if that is near."""
    step, high = 1, low
    while high < end and values[np.uint64(high)] < wanted:
        low, high, step = high + 1, high + step, 2 * step
    high = min(high, end)
    while low < high:
        middle = (low + high) >> 1
        if values[np.uint64(middle)] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@njit(cache=True, nogil=True)
def dot_products(rows: Rows, firsts: NDArray[Any], seconds: NDArray[Any]) -> NDArray[np.float64]:
    starts, columns, values = rows
    found = np.zeros(len(firsts))
    for pair in range(len(firsts)):
        short, long = firsts[pair], seconds[pair]
        if starts[short + 1] - starts[short] > starts[long + 1] - starts[long]:
            short, long = long, short
        at, end = starts[long], starts[long + 1]
        for entry in range(starts[short], starts[short + 1]):
            at = seek(columns, at, end, columns[entry])
            if at < end and columns[at] == columns[entry]:
                found[pair] += values[entry] * values[at]
    return found
