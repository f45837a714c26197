"""Scoring pivoted rules, and putting them into the rows of a table."""

from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pivot.rules.features import FEATURES
from pivot.rules.sides import SideReader
from pivot.table.format import SCHEMA

RULES_PER_SIDE = 20  # for each source and label
_ROWS_AT_ONCE = 200_000

_COLUMNS = ", ".join(f"round(({f.sql})::DOUBLE, 2)::FLOAT AS {f.name}" for f in FEATURES)
_SCORE = " + ".join(f"{feature.weight} * {feature.name}::DOUBLE" for feature in FEATURES)
# A gap at the same edge of both sides adds nothing to the shorter rule without it.
_RULES = f"""
WITH described AS (
    SELECT s.label, s.text AS source, if(swapped, t.swapped_text, t.text) AS target, {_COLUMNS},
        t.pos, t.heads, t.relations, t.supertags, translations, target_translation
    FROM paraphrases p JOIN texts s ON p.source = s.english JOIN texts t ON p.target = t.english
    WHERE swapped
        OR NOT (s.opens_with_gap AND t.opens_with_gap OR s.ends_with_gap AND t.ends_with_gap)
)
SELECT *, round({_SCORE}, 2)::FLOAT AS score FROM described
QUALIFY row_number() OVER (PARTITION BY source, label ORDER BY score DESC, target)
    <= {RULES_PER_SIDE}
ORDER BY source, score DESC, label, target
"""


def scored_rules(database: DuckDBPyConnection, reader: SideReader) -> Iterator[pa.RecordBatch]:
    """Yield the rules of a pivoted database in table order: by source, then best first."""
    sides = database.sql("SELECT * FROM sides").to_arrow_table()
    if not len(sides):
        return
    for number, batch in enumerate(sides.combine_chunks().to_batches(_ROWS_AT_ONCE)):
        texts = database.from_arrow(reader.english(batch))
        (texts.insert_into if number else texts.create)("texts")
    places = database.sql("SELECT place FROM translations ORDER BY id").fetchnumpy()["place"]
    for batch in database.sql(_RULES).to_arrow_reader(_ROWS_AT_ONCE):
        targets = batch["target_translation"].to_numpy()
        pivots, links = reader.pivots_and_links(batch["translations"], targets, places)
        batch = batch.append_column("pivots", pivots).append_column("links", links)
        yield batch.select(SCHEMA.names).cast(SCHEMA)
