"""The sentence pairs that a table was built from, kept so that a rule can show its examples."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from grammar.storage import reading

SENTENCES = "sentences.parquet"
SCHEMA = pa.schema(
    [
        *((name, pa.int32()) for name in ("corpus", "line")),
        *((name, pa.string()) for name in ("text", "translation")),
    ]
)
_ROWS_PER_GROUP = 4096  # one group is read for each example


@dataclass(frozen=True)
class Example:
    """A line of a corpus."""

    corpus: str
    line: int
    text: str
    translation: str


def write_sentences(folder: Path, pairs: pa.Table) -> None:
    pq.write_table(
        pairs, folder / SENTENCES, _ROWS_PER_GROUP, use_dictionary=["corpus"], compression="zstd"
    )


def read_examples(folder: Path, manifest: dict[str, Any], rows: list[int]) -> list[Example]:
    if not (folder / SENTENCES).exists():
        return []
    with reading(folder / SENTENCES) as path, pq.ParquetFile(path) as stored:
        places = (divmod(row, _ROWS_PER_GROUP) for row in rows)
        found = [stored.read_row_group(group)[at : at + 1].to_pylist()[0] for group, at in places]
    return [
        Example(**row | {"corpus": manifest["corpora"][row["corpus"]]["name"]}) for row in found
    ]
