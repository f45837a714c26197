"""Cutting a table down to the rules that are worth shipping."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pivot.table.format import FORMAT, write_rules
from pivot.table.index import read_rules


def _worth(rules: pa.RecordBatch) -> NDArray[np.float64]:
    """A rule's score, raised by how often it is likely to be asked for.

    The best scores alone belong mostly to long, rare phrases.
    """
    source, target = (pc.count_substring(rules[s], " ").to_numpy() for s in ("source", "target"))
    score, evidence = (rules[name].to_numpy() for name in ("score", "log_evidence"))
    worth = score.astype(np.float64) + 0.6 * evidence - 0.5 * source - 0.15 * target
    relation = rules["relation"].to_numpy(zero_copy_only=False)
    worth -= (relation != "paraphrase") & (source + target > 0)
    return np.where(relation == "same", -np.inf, worth)


def prune_table(table: Path, folder: Path, rules: int) -> None:
    """Write the `rules` rules most worth having, or a few fewer, with no index or examples."""
    worths = np.sort(np.concatenate([[], *(_worth(batch) for batch in read_rules(table))]))
    floor = float(worths[-rules - 1]) if len(worths) > rules else -np.inf

    def kept(batch: pa.RecordBatch) -> pa.RecordBatch:
        batch = batch.filter(_worth(batch) > floor)
        for name in ("source_example", "target_example"):
            at = batch.schema.get_field_index(name)
            batch = batch.set_column(at, name, pa.nulls(len(batch), pa.int32()))
        return batch

    folder.mkdir(exist_ok=True)
    content = write_rules(folder, map(kept, read_rules(table)), indexed=False)
    FORMAT.write(folder, FORMAT.read(table) | content)
