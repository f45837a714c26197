"""Rows of different lengths in one flat array, as the kernels take them."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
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
    values, starts = array("i"), array("q", [0])
    for row in rows:
        values.extend(row)
        starts.append(len(values))
    return Ragged(np.asarray(values), np.asarray(starts))


def ragged_links(rows: Iterable[Iterable[tuple[int, int]]]) -> Ragged:
    """Rows of (English position, foreign position), as the aligner gives them."""
    ends, starts = ragged(map(chain.from_iterable, rows))
    return Ragged(ends.reshape(-1, 2).astype(np.int16), starts // 2)
