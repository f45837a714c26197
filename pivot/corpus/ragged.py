"""Rows of different lengths in one flat array, as the kernels take them."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


class Ragged(NamedTuple):
    """Row i is values[starts[i]:starts[i + 1]]."""

    values: NDArray[Any]
    starts: NDArray[np.int64]

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    def row(self, number: int) -> NDArray[Any]:
        return self.values[self.starts[number] : self.starts[number + 1]]

    def take(self, numbers: NDArray[Any]) -> "Ragged":
        lengths = np.diff(self.starts)[numbers]
        starts = offsets(lengths)
        places = np.repeat(self.starts[numbers] - starts[:-1], lengths) + np.arange(starts[-1])
        return Ragged(self.values[places], starts)

    def joined(self, names: pa.Array) -> pa.Array:
        """Each row as text: the names that its values number, separated by spaces."""
        return pc.binary_join(pa.ListArray.from_arrays(self.starts, names.take(self.values)), " ")


def offsets(lengths: NDArray[Any]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def concatenate(parts: Sequence[Ragged]) -> Ragged:
    lengths = np.concatenate([np.diff(part.starts) for part in parts])
    return Ragged(np.concatenate([part.values for part in parts]), offsets(lengths))


def ragged(rows: Iterable[Iterable[int]]) -> Ragged:
    builder = RaggedBuilder()
    for row in rows:
        builder.append(row)
    return builder.finish()


class RaggedBuilder:
    def __init__(self) -> None:
        self._values = array("i")
        self._starts = array("q", [0])

    def append(self, row: Iterable[int]) -> None:
        self._values.extend(row)
        self._starts.append(len(self._values))

    def finish(self) -> Ragged:
        return Ragged(np.asarray(self._values), np.asarray(self._starts))
