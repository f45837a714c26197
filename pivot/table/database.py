"""A DuckDB database for one job, which spills to disk beside the table being written."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb


@contextmanager
def scratch_database(
    folder: Path, threads: int | None = None, memory: str | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        given: dict[str, Any] = {"threads": threads, "memory_limit": memory}
        config = {"temp_directory": scratch} | {k: v for k, v in given.items() if v}
        with duckdb.connect(config=config) as database:
            database.execute(
                "SET enable_progress_bar = false; SET preserve_insertion_order = false"
            )
            yield database
