"""Finding a source's rules without loading the table.

Rules are sorted by source and stored in blocks that never split a source, so binary searches
find them. The index holds the blocks' searched columns uncompressed, to be memory-mapped. A small
table can do without one: its Parquet row groups are then unpacked as they are needed.
"""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from grammar.storage import reading
from pivot.rules.features import FEATURE_NAMES, RELATIONS

RULES, INDEX = "rules.parquet", "index.arrow"
ABSENT = -(1 << 15)  # numbers are stored as hundredths in 16 bits, and this for null
_ROWS_PER_BLOCK = 50_000
_SOURCES_PER_FENCE = 32  # one source in so many is kept in a Python list
_EXAMPLES = ["source_example", "target_example"]
_SYNTAX = ["pos", "heads", "relations"]
_LISTED = ["source", "target", "label", "score", "relation"]
_DETAILED = [*FEATURE_NAMES, *_SYNTAX, "pivots", *_EXAMPLES]
_SCHEMA = pa.schema(
    [
        ("source", pa.run_end_encoded(pa.int32(), pa.string())),
        *((name, pa.string()) for name in ("target", "label")),
        ("score", pa.int32()),
        ("relation", pa.int8()),
        ("features", pa.list_(pa.int16(), len(FEATURE_NAMES))),
        *((name, pa.string()) for name in ("syntax", "pivots")),
        *((name, pa.int32()) for name in _EXAMPLES),
    ]
)


def whole_sources(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Cut sorted rules anew, into blocks of some size that end where a source ends."""
    held: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        if sum(map(len, held)) >= _ROWS_PER_BLOCK:
            rest = pc.index(pc.equal(batch["source"], held[-1]["source"][-1]), False).as_py()
            if rest >= 0:
                yield pa.concat_batches([*held, batch[:rest]]) if rest or held[1:] else held[0]
                held, batch = [], batch[rest:]
        held.append(batch)
    if held:
        yield pa.concat_batches(held)


def read_rules(folder: Path) -> Iterator[pa.RecordBatch]:
    with reading(folder / RULES) as path, pq.ParquetFile(path) as stored:
        yield from whole_sources(stored.iter_batches())


def _listed(rules: pa.RecordBatch) -> dict[str, pa.Array]:
    return {
        "source": pc.run_end_encode(rules["source"]),
        "target": rules["target"],
        "label": rules["label"],
        "score": pa.array(np.rint(rules["score"].to_numpy() * 100).astype(np.int32)),
        "relation": pc.index_in(rules["relation"], pa.array(RELATIONS)).cast(pa.int8()),
    }


def _detailed(rules: pa.RecordBatch) -> dict[str, pa.Array]:
    columns = np.stack([rules[name].to_numpy(zero_copy_only=False) for name in FEATURE_NAMES])
    steps = np.rint(columns * 100).clip(ABSENT + 1, -ABSENT - 1)
    steps[np.isnan(steps)] = ABSENT
    features = pa.array(steps.astype(np.int16).T.ravel())
    return {
        "features": pa.FixedSizeListArray.from_arrays(features, len(FEATURE_NAMES)),
        "syntax": pc.binary_join_element_wise(*rules.select(_SYNTAX).columns, "\t").fill_null(""),
        "pivots": pc.binary_join(rules["pivots"], "\t").fill_null(""),
        **{name: rules[name].fill_null(-1) for name in _EXAMPLES},
    }


@contextmanager
def index_writer(folder: Path) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Yield a function that takes each block of rules in turn."""
    draft = folder / f"index.{os.getpid()}.unfinished"
    try:
        with pa.ipc.new_file(str(draft), _SCHEMA) as out:
            yield lambda rules: out.write(
                pa.record_batch(_listed(rules) | _detailed(rules), _SCHEMA)
            )
        draft.replace(folder / INDEX)
    finally:
        draft.unlink(missing_ok=True)


def _numbers(array: pa.Array) -> "memoryview[int]":
    """Python reads single values from a memoryview many times as fast as from an array."""
    return array.to_numpy().data  # type: ignore[no-any-return]


class Strings(NamedTuple):
    data: "memoryview[int]"
    starts: "memoryview[int]"

    @classmethod
    def of(cls, array: pa.Array) -> "Strings":
        _, starts, data = array.buffers()
        return cls(memoryview(data or b""), memoryview(starts).cast("i")[array.offset :])

    def at(self, row: int) -> str:
        data, starts = self
        return str(data[starts[row] : starts[row + 1]], "utf-8")


class Details:
    def __init__(self, columns: Any) -> None:
        self._features = _numbers(columns["features"].flatten())
        self.syntax, self.pivots = Strings.of(columns["syntax"]), Strings.of(columns["pivots"])
        self.examples = [_numbers(columns[name]) for name in _EXAMPLES]

    def features(self, row: int) -> list[int]:
        return self._features[row * len(FEATURE_NAMES) : (row + 1) * len(FEATURE_NAMES)].tolist()


class Block:
    """The columns that list a block's rules, and those read only for the rules that are chosen."""

    def __init__(self, columns: Any, details: Callable[[], Any]) -> None:
        self._sources = Strings.of(columns["source"].values)
        fences = np.arange(0, len(columns["source"].values), _SOURCES_PER_FENCE)
        self._fences = columns["source"].values.take(fences).cast(pa.binary()).to_pylist()
        self._ends = _numbers(columns["source"].run_ends)
        self.targets, self.labels = Strings.of(columns["target"]), Strings.of(columns["label"])
        self.scores, self.relations = _numbers(columns["score"]), _numbers(columns["relation"])
        self._details = details

    @cached_property
    def details(self) -> Details:
        return Details(self._details())

    def rows(self, source: bytes) -> range:
        """Find the stretch of sources that could hold this one, then search its bytes."""
        (data, starts), ends = self._sources, self._ends
        first = (bisect_right(self._fences, source) - 1) * _SOURCES_PER_FENCE
        last, base = min(first + _SOURCES_PER_FENCE, len(ends)), starts[first]
        stretch = data[base : starts[last]].tobytes()
        place = stretch.find(source)
        while place >= 0:
            at = bisect_left(starts, base + place, first, last)
            if at == last:
                break
            if starts[at] == base + place and starts[at + 1] - starts[at] == len(source):
                return range(ends[at - 1] if at else 0, ends[at])
            place = stretch.find(source, max(place + 1, starts[at] - base))
        return range(0)


class Index:
    def __init__(self, folder: Path, stored: bool) -> None:
        self._path = folder / (INDEX if stored else RULES)
        if stored and not self._path.exists():
            with index_writer(folder) as add:
                for block in read_rules(folder):
                    add(block)
        with reading(self._path) as path:
            if stored:
                self._file = pa.ipc.open_file(pa.memory_map(str(path)))
                batches = map(self._file.get_batch, range(self._file.num_record_batches))
                firsts = [batch["source"].values[0].as_py() for batch in batches]
            else:
                self._file = pq.ParquetFile(path)
                at = self._file.schema.names.index("source")
                groups = map(self._file.metadata.row_group, range(self._file.num_row_groups))
                firsts = [group.column(at).statistics.min for group in groups]
        self._firsts = [source.encode() for source in firsts]
        self._load = self._mapped if stored else self._unpacked
        self._blocks: dict[int, Block] = {}

    def _mapped(self, number: int) -> Block:
        batch = self._file.get_batch(number)
        return Block(batch, lambda: batch)

    def _unpacked(self, number: int) -> Block:
        def read(columns: list[str]) -> pa.RecordBatch:
            with (
                reading(self._path),
                pq.ParquetFile(self._path, metadata=self._file.metadata) as own,
            ):
                return pa.concat_batches(own.read_row_group(number, columns).to_batches())

        return Block(_listed(read(_LISTED)), lambda: _detailed(read(_DETAILED)))

    def find(self, source: str) -> tuple[Block, range] | None:
        key = source.encode(errors="replace")
        number = bisect_right(self._firsts, key) - 1
        if number < 0:
            return None
        if number not in self._blocks:
            self._blocks[number] = self._load(number)
        rows = self._blocks[number].rows(key)
        return (self._blocks[number], rows) if rows else None
