"""Finding a source's rules without loading the table.

The index is derived from the Parquet file: the same rows as uncompressed Arrow, and the row
range of each source, sorted by a hash of the source. Both are memory-mapped.
"""

import os
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from grammar.storage import reading
from pivot.table.format import RULES

_ROWS, _RANGES = "index.arrow", "index.npy"


def _hash(source: str) -> int:
    return zlib.crc32(source.encode(errors="replace"))


def _ranges(rules: pa.Table) -> NDArray[np.int64]:
    """(3, sources): hash, first row and number of rows."""
    runs = pc.run_end_encode(rules["source"].cast(pa.large_string()).combine_chunks())
    ends = runs.run_ends.to_numpy().astype(np.int64)
    sizes = np.diff(ends, prepend=0)
    hashes = np.array([_hash(source) for source in runs.values.to_pylist()], np.int64)
    order = np.argsort(hashes, kind="stable")
    return np.stack([hashes[order], (ends - sizes)[order], sizes[order]])


def _mapped(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def write_index(folder: Path) -> None:
    draft = folder / f"index.{os.getpid()}.unfinished"
    with (
        pq.ParquetFile(folder / RULES) as rules,
        pa.ipc.new_file(str(draft), rules.schema_arrow) as out,
    ):
        for batch in rules.iter_batches(1_000_000):
            out.write_batch(batch)
    draft.replace(folder / _ROWS)
    with draft.open("wb") as stream:
        np.save(stream, _ranges(_mapped(folder / _ROWS)))
    draft.replace(folder / _RANGES)


class Index:
    def __init__(self, folder: Path, stored: bool) -> None:
        """A small table may do without a `stored` index, and is then indexed in memory."""
        if not stored:
            with reading(folder / RULES) as path, pq.ParquetFile(path) as rules:
                self.rules = rules.read()
            self._ranges = _ranges(self.rules)
            return
        if not ((folder / _ROWS).exists() and (folder / _RANGES).exists()):
            with reading(folder / RULES):
                write_index(folder)
        with reading(folder / _ROWS) as path:
            self.rules = _mapped(path)
        with reading(folder / _RANGES) as path:
            self._ranges = np.asarray(np.load(path, mmap_mode="r"))

    def find(self, source: str) -> pa.Table | None:
        key, hashes = _hash(source), self._ranges[0]
        at = int(hashes.searchsorted(key))
        while at < len(hashes) and hashes[at] == key:
            rows = self.rules.slice(*self._ranges[1:, at].tolist())
            if rows["source"][0].as_py() == source:
                return rows
            at += 1
        return None
