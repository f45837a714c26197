"""Cutting a table down to the rules that are worth shipping."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot.table.format import FORMAT, write_rules
from pivot.table.index import read_rules


def _worth(rules: pa.RecordBatch) -> pa.Array:
    return rules["score"]


def prune_table(table: Path, folder: Path, rules: int) -> None:
    """Write the best `rules` rules of a table, or a few fewer, with no index and no examples."""
    worths = np.sort(np.concatenate([[], *(_worth(batch) for batch in read_rules(table))]))
    floor = float(worths[-rules - 1]) if len(worths) > rules else -np.inf

    def kept(batch: pa.RecordBatch) -> pa.RecordBatch:
        batch = batch.filter(pc.greater(_worth(batch), floor))
        for name in ("source_example", "target_example"):
            at = batch.schema.get_field_index(name)
            batch = batch.set_column(at, name, pa.nulls(len(batch), pa.int32()))
        return batch

    folder.mkdir(exist_ok=True)
    content = write_rules(folder, map(kept, read_rules(table)), indexed=False)
    FORMAT.write(folder, FORMAT.read(table) | content)
