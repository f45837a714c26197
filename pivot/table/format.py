"""The files of a table, as described in docs/formats.md."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from grammar.storage import Format
from pivot.rules.features import FEATURE_NAMES, FEATURES

FORMAT = Format("table", "manifest.json", 1)
RULES = "rules.parquet"
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("label", "source", "target")),
        *((name, pa.float32()) for name in ("score", *FEATURE_NAMES)),
        *((name, pa.string()) for name in ("pos", "heads", "relations", "supertags", "links")),
        ("pivots", pa.list_(pa.string())),
    ]
)


def write_rules(folder: Path, batches: Iterable[pa.RecordBatch], level: int = 3) -> dict[str, Any]:
    """Store rules that come sorted by source, then best first. Return what the manifest says."""
    counts = dict.fromkeys(("rules", "lexical", "phrasal", "gapped"), 0)
    with pq.ParquetWriter(
        folder / RULES, SCHEMA, compression="zstd", compression_level=level
    ) as out:
        for batch in batches:
            out.write_batch(batch)
            both = pc.binary_join_element_wise(batch["source"], batch["target"], " ")
            counts["rules"] += len(batch)
            counts["lexical"] += pc.sum(pc.equal(pc.count_substring(both, " "), 1)).as_py() or 0
            counts["gapped"] += pc.sum(pc.match_substring(both, " [")).as_py() or 0
    counts["phrasal"] = counts["rules"] - counts["lexical"] - counts["gapped"]
    return {"counts": counts, "weights": {feature.name: feature.weight for feature in FEATURES}}
