"""Cutting a table down to the rules that are worth shipping."""

from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pivot.table.format import FORMAT, RULES, write_rules

_COMPRESSION = 19


def prune_table(table: Path, folder: Path, rules: int) -> None:
    """Write the best `rules` rules of a table, or a few fewer, to a table with no stored index."""
    manifest = FORMAT.read(table)
    stored = pq.ParquetFile(table / RULES)
    scores = np.sort(stored.read(["score"])["score"].to_numpy())
    floor = float(scores[-rules - 1]) if len(scores) > rules else -np.inf
    kept = stored.read().filter(pc.field("score") > floor).combine_chunks()
    folder.mkdir(exist_ok=True)
    content = write_rules(folder, kept.to_batches(), _COMPRESSION)
    FORMAT.write(
        folder, manifest | {"indexed": False, "counts": manifest["counts"] | content["counts"]}
    )
