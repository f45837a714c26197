"""Fixed vectors for any word, as the mean of its word pieces."""

import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from grammar.storage import Format, reading

FORMAT = Format("word vector set", "vectors.json", 1)
_STEPS_PER_UNIT = 24  # values are stored as int8, which then spans five standard deviations
_LONGEST_WORD = 40


class WordVectors:
    """Pieces that continue a word start with `##`, as in BERT."""

    def __init__(self, pieces: Sequence[str], values: NDArray[np.int8]) -> None:
        self._row = {piece: row for row, piece in enumerate(pieces)}
        self._values = values
        self.size: int = values.shape[1]
        self.vector = lru_cache(maxsize=100_000)(self._vector)

    @classmethod
    def reduce(cls, pieces: Sequence[str], table: NDArray[np.float32], size: int) -> "WordVectors":
        """Keep the first `size` principal components of an embedding table."""
        centred = table - table.mean(0)
        _, axes = np.linalg.eigh(centred.T @ centred)
        reduced = centred @ axes[:, ::-1][:, :size]
        steps = np.rint(reduced / reduced.std() * _STEPS_PER_UNIT)
        return cls(pieces, steps.clip(-127, 127).astype(np.int8))

    @classmethod
    def load(cls, folder: Path) -> "WordVectors":
        pieces = FORMAT.read(folder)["pieces"].split(" ")
        with reading(folder / "vectors.safetensors") as path:
            return cls(pieces, load_file(path)["values"])

    def save(self, folder: Path) -> None:
        (folder / "vectors.safetensors").write_bytes(
            save({"values": np.ascontiguousarray(self._values)})
        )
        FORMAT.write(folder, {"pieces": " ".join(self._row)})

    def _vector(self, word: str) -> NDArray[np.float32]:
        rest = unicodedata.normalize("NFKD", word[:_LONGEST_WORD].lower())
        rows: list[int] = []
        while rest:
            mark = "##" if rows and rest[0].isalnum() else ""
            end = next((n for n in range(len(rest), 0, -1) if mark + rest[:n] in self._row), 0)
            if end:
                rows.append(self._row[mark + rest[:end]])
            rest = rest[max(end, 1) :]
        total: NDArray[np.float32] = self._values[rows].sum(0, dtype=np.float32)
        return total / np.float32(_STEPS_PER_UNIT * max(len(rows), 1))

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> float:
        """The cosine of two phrases' summed vectors; 0 if either is empty."""
        if not first or not second:
            return 0.0
        a, b = (
            sum(map(self.vector, words[1:]), self.vector(words[0])) for words in (first, second)
        )
        return float(a @ b) / (math.sqrt((a @ a) * (b @ b)) + 1e-9)
