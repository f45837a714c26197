"""Counting the occurrences of bilingual rules into a grammar. DuckDB counts, on hashes."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from grammar.progress import log
from grammar.trees.labels import label_name
from pivot.bilingual.contexts import dependency_contexts, ngram_contexts
from pivot.bilingual.grammar import Grammar, Inventory, take_inventory
from pivot.bilingual.places import PAIR_SHIFT
from pivot.bilingual.sides import FIRST_WORD, SideReader

_CONTEXTS_PER_PHRASE = 1000  # about this many occurrences of a commoner phrase are drawn

_OCCURRENCES = """
CREATE TABLE occurrences (phrase BIGINT, via BIGINT, place BIGINT, shape INTEGER, label SMALLINT,
    plain BOOLEAN, swapped BOOLEAN)
"""
_COUNTED = """
CREATE TABLE counted AS
SELECT phrase, via, label, swapped, count(*)::INTEGER AS seen, count_if(plain)::INTEGER AS plain,
    min(place) AS place, max(place) AS last_place
FROM occurrences GROUP BY ALL
"""
# A side is kept, with all its entries, if it shares a pivot with another. A pivot from one sentence
# pair does not count: its sides differ only by unlinked words at their edges.
_ENTRIES = f"""
CREATE TABLE entries AS
WITH pivots AS (
    SELECT via, label, sum(seen)::BIGINT AS pivot_total,
        min(place) >> {PAIR_SHIFT} != max(last_place) >> {PAIR_SHIFT} AS shared
    FROM counted WHERE label != 0 GROUP BY ALL HAVING count(*) > 1
), joined AS MATERIALIZED (
    FROM counted LEFT JOIN pivots USING (via, label)
), sides AS (
    SELECT phrase, label, sum(seen)::BIGINT AS side_total FROM joined
    GROUP BY ALL HAVING bool_or(shared) AND side_total >= $evidence
)
SELECT phrase, via, label, swapped, seen, place, (seen / side_total)::FLOAT AS given_side,
    (seen / coalesce(pivot_total, seen))::FLOAT AS given_pivot, side_total::INTEGER AS side_total
FROM joined JOIN sides USING (phrase, label)
"""
_PHRASES = """
CREATE TABLE phrases AS
SELECT phrase, min(place) AS place, max(side_total) AS total FROM entries GROUP BY ALL
"""
_PLAIN = """
WITH plain AS MATERIALIZED (
    SELECT phrase, via, swapped, sum(plain)::INTEGER AS seen FROM counted GROUP BY ALL
), kept AS MATERIALIZED (
    FROM plain SEMI JOIN phrases USING (phrase)
), sides AS (SELECT phrase, sum(seen)::BIGINT AS side_total FROM kept GROUP BY ALL),
pivots AS (SELECT via, sum(seen)::BIGINT AS pivot_total FROM plain GROUP BY ALL)
SELECT phrase, via, swapped, seen, (seen / side_total)::FLOAT AS given_side,
    (seen / pivot_total)::FLOAT AS given_pivot
FROM kept JOIN sides USING (phrase) JOIN pivots USING (via)
"""
# A side is described by its commonest tagging, since any one parse may be wrong.
_TYPICAL_PLACES = """
SELECT side, arg_max(place, (seen, -place)) AS place
FROM (
    SELECT side, shape, count(*) AS seen, min(place) AS place
    FROM occurrences JOIN numbered_sides USING (phrase, label) GROUP BY ALL
) GROUP BY ALL ORDER BY side
"""
_DRAWN_PLACES = f"""
SELECT number, o.place
FROM occurrences o JOIN (FROM phrases JOIN numbered_phrases USING (phrase)) USING (phrase)
WHERE plain AND ((o.place >> {PAIR_SHIFT}) * 7919) % total < {_CONTEXTS_PER_PHRASE}
"""


def _typical_places(database: DuckDBPyConnection, found: Inventory) -> NDArray[np.int64]:
    columns = [np.arange(len(found.side_label)), found.phrase_keys[found.side_phrase]]
    sides = pa.table([*columns, found.side_label], ["side", "phrase", "label"])
    database.register("numbered_sides", sides)
    return np.asarray(database.sql(_TYPICAL_PLACES).fetchnumpy()["place"])


def _inventory(
    database: DuckDBPyConnection, reader: SideReader, evidence: int, threads: int
) -> Inventory:
    database.execute(_COUNTED)
    database.execute(_ENTRIES, {"evidence": evidence})
    database.execute(_PHRASES)
    plain = database.sql(_PLAIN).fetchnumpy() if reader.is_labelled else None
    entries = database.sql("SELECT * EXCLUDE (side_total) FROM entries").fetchnumpy()
    database.execute("DROP TABLE counted; DROP TABLE entries")
    keys, places = (
        database.sql("SELECT phrase, place FROM phrases ORDER BY 1").fetchnumpy().values()
    )
    return take_inventory(reader.symbols, keys, reader.phrases(places), entries, plain, threads)


def count_grammar(
    database: DuckDBPyConnection,
    batches: Iterable[pa.Table],
    reader: SideReader,
    evidence: int,
    threads: int,
) -> Grammar:
    """Sides seen fewer than `evidence` times are left out, but count towards their pivots."""
    database.execute(_OCCURRENCES)
    for batch in batches:
        database.from_arrow(batch).insert_into("occurrences")
    log.info("counting translations")
    found = _inventory(database, reader, evidence, threads)
    syntax = reader.syntax(_typical_places(database, found)) if reader.is_labelled else None
    numbers = np.arange(len(found.phrase_keys), dtype=np.int32)
    database.register(
        "numbered_phrases", pa.table({"phrase": found.phrase_keys, "number": numbers})
    )
    phrase, place = database.sql(_DRAWN_PLACES).fetchnumpy().values()
    database.execute("DROP TABLE occurrences")
    log.info("gathering contexts")
    drawn = reader.corpus, phrase, place, len(numbers), threads
    contexts = {"ngram_similarity": ngram_contexts(*drawn)}
    if reader.is_labelled:
        contexts["dependency_similarity"] = dependency_contexts(reader.parses, *drawn)
    return Grammar(
        reader.symbols,
        FIRST_WORD,
        reader.is_english,
        found,
        {label: label_name(label) for label in np.unique(found.side_label).tolist()},
        syntax,
        reader.sightings(found.entry_places),
        *reader.word_links(),
        contexts,
    )
