"""The rules and manifest of a table, as described in docs/formats.md."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from grammar.storage import Format
from pivot.rules.features import FEATURE_NAMES, FEATURES, RELATIONS, WEIGHTS
from pivot.table.index import INDEX, RULES, index_writer, whole_sources
from pivot.table.sentences import SENTENCES

FORMAT = Format("table", "manifest.json", 1, optional=(INDEX, SENTENCES))
SYNTAX = ("pos", "heads", "relations", "supertags")
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("label", "source", "target")),
        ("score", pa.float32()),
        ("relation", pa.string()),
        *((name, pa.float32()) for name in FEATURE_NAMES),
        *((name, pa.string()) for name in (*SYNTAX, "links")),
        ("pivots", pa.list_(pa.string())),
        *((name, pa.int32()) for name in ("source_example", "target_example")),
        ("original", pa.string()),
    ]
)
_VARIED = ("source", "target", "pivots", "source_example", "target_example", "original")


def rule_batch(**columns: Any) -> pa.RecordBatch:
    """Absent columns and NaN become null. `relation` holds numbers of `RELATIONS`."""
    rows = len(columns["source"])
    columns["relation"] = pa.array(RELATIONS).take(columns["relation"])
    arrays = []
    for field in SCHEMA:
        values = columns.get(field.name)
        if isinstance(values, np.ndarray) and field.type == pa.float32():
            absent = np.isnan(values)
            values = values.astype(np.float32) + 0  # which makes -0.0 into 0.0
            values = pa.array(values, mask=absent if absent.any() else None)
        arrays.append(pa.nulls(rows, field.type) if values is None else values)
    return pa.record_batch(arrays, schema=SCHEMA)


def is_gapped(sides: pa.Array) -> pa.Array:
    return pc.or_(pc.starts_with(sides, "["), pc.match_substring(sides, " ["))


def _tally(batch: pa.RecordBatch) -> Counter[str]:
    source, target = batch["source"], batch["target"]
    gapped = is_gapped(source)
    long = pc.or_(*(pc.match_substring(side, " ") for side in (source, target)))
    kinds = pc.value_counts(batch["relation"]).to_pylist()
    return Counter(
        rules=len(batch),
        lexical=pc.or_(long, gapped).false_count,
        phrasal=pc.and_not(long, gapped).true_count,
        gapped=gapped.true_count,
        **{kind["values"]: kind["counts"] for kind in kinds},
    )


def write_rules(
    folder: Path, batches: Iterable[pa.RecordBatch], indexed: bool = True
) -> dict[str, Any]:
    """Store rules that come sorted by source, then best first. Return what the manifest says.

    A table with no index is meant to be shipped, and is compressed harder.
    """
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        out = pq.ParquetWriter(
            folder / RULES,
            SCHEMA,
            compression="zstd",
            compression_level=1 if indexed else 19,
            use_dictionary=[name for name in SCHEMA.names if name not in _VARIED],
            write_batch_size=65_536,
            write_statistics=["source"],
        )
        stack.enter_context(out)
        add_to_index = stack.enter_context(index_writer(folder)) if indexed else None
        for batch in whole_sources(batches):
            out.write_batch(batch)
            counts.update(_tally(batch))
            if add_to_index:
                add_to_index(batch)
    return {
        "indexed": indexed,
        "counts": {name: counts[name] for name in ("rules", "lexical", "phrasal", "gapped")},
        "relations": {name: counts[name] for name in RELATIONS},
        "weights": WEIGHTS,
        "typical": {feature.name: feature.typical for feature in FEATURES},
    }
