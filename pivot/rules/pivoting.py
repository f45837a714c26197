"""Pivoting: p(e2|e1) is the sum over foreign sides f of p(e2|f) p(f|e1).

Labels and languages are part of the hashed sides, so each label is pivoted apart and the
languages add up in proportion to how often each translates e1.
"""

from collections.abc import Iterable

import pyarrow as pa
from duckdb import DuckDBPyConnection

from grammar.progress import log, track

SIDES_PER_PIVOT = 20  # only a pivot's commonest English sides are offered as paraphrases
CANDIDATES_PER_SIDE = 30
LEAST_PROBABILITY = 1e-4  # in either direction
PIVOTS_SHOWN = 3
_SOURCES_AT_ONCE = 1_000_000
# Probabilities are summed as integers, which gives the same total in any order.
_UNIT = 1 << 40

_TRANSLATIONS = f"""
CREATE TABLE translations AS
WITH counted AS MATERIALIZED (
    SELECT english, "pivot", swapped, min(language) AS language, count(*) AS n, min(place) AS place
    FROM occurrences GROUP BY english, "pivot", swapped
), sides AS (
    SELECT english, sum(n)::BIGINT AS side_total FROM counted GROUP BY english
), pivots AS (
    SELECT "pivot", sum(n)::BIGINT AS pivot_total FROM counted GROUP BY "pivot" HAVING count(*) > 1
)
SELECT *,
    row_number() OVER (ORDER BY "pivot", english, swapped) - 1 AS id,
    row_number() OVER (PARTITION BY "pivot" ORDER BY n DESC, place) <= {SIDES_PER_PIVOT} AS offered
FROM counted JOIN pivots USING ("pivot") JOIN sides USING (english)
WHERE side_total >= $evidence
"""

# `weight << 32 | id` lets max() pick the strongest pivot, and the same one on both sides.
_PARAPHRASES = f"""
WITH terms AS (
    SELECT a.english AS source, b.english AS target, a.swapped != b.swapped AS swapped,
        a.side_total AS source_count, b.side_total AS target_count,
        a.language, least(a.n, b.n) AS evidence, a.id AS source_id, b.id AS target_id,
        a.n * b.n / a.pivot_total AS mass,
        (a.n * b.n / a.pivot_total / a.side_total * {1 << 30})::BIGINT << 32 AS weight
    FROM translations a JOIN translations b ON a."pivot" = b."pivot" AND a.english != b.english
    WHERE b.offered AND (a.english & {(1 << 62) - 1}) % $parts = $part
), summed AS (
    SELECT source, target, swapped, source_count, target_count,
        sum((mass / source_count * {_UNIT})::BIGINT)::BIGINT / {_UNIT} AS forward,
        sum((mass / target_count * {_UNIT})::BIGINT)::BIGINT / {_UNIT} AS backward,
        count(*) AS pivot_count,
        bit_count(bit_or(1::BIGINT << (language % 62))) AS language_count,
        sum(evidence)::BIGINT AS evidence,
        max(weight | source_id, {PIVOTS_SHOWN}) AS best,
        max(weight | target_id) & {(1 << 32) - 1} AS target_translation
    FROM terms GROUP BY source, target, swapped, source_count, target_count
)
SELECT * EXCLUDE (best), [weighted & {(1 << 32) - 1} FOR weighted IN best] AS translations
FROM summed
WHERE least(forward, backward) >= {LEAST_PROBABILITY} AND evidence >= $evidence
QUALIFY row_number() OVER (PARTITION BY source ORDER BY forward DESC, target, swapped)
    <= {CANDIDATES_PER_SIDE}
"""

# A side is described by its commonest tagging, since any one parse may be wrong.
_SIDES = """
CREATE TABLE sides AS
SELECT english, label, arg_max(place, (n, -place)) AS place
FROM (
    SELECT english, label, shape, count(*) AS n, min(place) AS place
    FROM occurrences
    WHERE english IN (SELECT source FROM paraphrases UNION SELECT target FROM paraphrases)
    GROUP BY english, label, shape
) GROUP BY english, label
"""


def count_rows(database: DuckDBPyConnection, table: str) -> int:
    return int(database.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0])


def pivot_rules(database: DuckDBPyConnection, batches: Iterable[pa.Table], evidence: int) -> int:
    """Fill `translations`, `paraphrases` and `sides`; return the number of occurrences.

    A paraphrase's evidence is how often its rarer side was seen with each shared pivot, summed.
    """
    database.execute(
        """CREATE TABLE occurrences (english BIGINT, "pivot" BIGINT, place BIGINT, shape INTEGER,
        label SMALLINT, swapped BOOLEAN, language SMALLINT)"""
    )
    for batch in batches:
        database.from_arrow(batch).insert_into("occurrences")
    occurrences = count_rows(database, "occurrences")
    log.info("counting %s rule occurrences", f"{occurrences:,}")
    database.execute(_TRANSLATIONS, {"evidence": evidence})
    parts = 1 + count_rows(database, "translations") // _SOURCES_AT_ONCE
    for part in track(range(parts), "pivoting"):
        into = "INSERT INTO paraphrases" if part else "CREATE TABLE paraphrases AS"
        database.execute(into + _PARAPHRASES, {"parts": parts, "part": part, "evidence": evidence})
    database.execute(_SIDES)
    database.execute("DROP TABLE occurrences")
    return occurrences
