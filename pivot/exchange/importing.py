"""Making a table of rules from a file. Rules pass through in batches, and DuckDB sorts on disk."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from grammar.errors import InputError
from grammar.files import PathName, read_lines
from grammar.progress import log
from grammar.rows import whole_lines
from grammar.storage import default_model
from grammar.trees.elementary import INVENTORY
from pivot.bilingual.places import LONGEST_SIDE
from pivot.corpus.ragged import ragged
from pivot.corpus.readers import Corpus
from pivot.exchange.ppdb import read_ppdb
from pivot.exchange.tsv import read_tsv
from pivot.rules.features import FEATURE_NAMES, RELATIONS, score_rules
from pivot.rules.pivoting import Pairs
from pivot.rules.relations import compare_sides
from pivot.rules.words import WordKnowledge
from pivot.table.database import scratch_database
from pivot.table.format import FORMAT, SCHEMA, SYNTAX, rule_batch, write_rules
from pivot.table.table import Table

_RULES_AT_ONCE = 20_000
_LINES_TO_TELL_A_FORMAT = 100
_SORTING_MEMORY = "500MB"
_USUAL_LOG_STAY = -1.0  # ln p(e | e), which an imported rule does not give


def _batch(rules: list[dict[str, Any]], knowledge: WordKnowledge) -> pa.RecordBatch:
    """Work out what the rules leave unsaid and their words can tell."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    sides = [rule[side] for rule in rules for side in ("source", "target")]
    phrases, rows = ragged(map(numbers.__getitem__, s) for s in sides), 2 * np.arange(len(rules))
    given = {
        name: np.array([rule.get(name, np.nan) for rule in rules]).round(2)
        for name in ("score", *FEATURE_NAMES)
    }
    overlap = (given["log_forward_unlabelled"] + given["log_backward_unlabelled"]) / 2
    pairs = Pairs(rows, rows + 1, np.zeros(len(rules), np.bool_))
    facts = knowledge.facts(list(numbers))
    relation, features = compare_sides(facts, phrases, pairs, overlap - _USUAL_LOG_STAY)
    ours = np.array(["relation" in rule and "original" not in rule for rule in rules])
    for name, values in features.items():
        given[name] = np.where(np.isnan(given[name]) & ~ours, values.round(2), given[name])
    for row, rule in enumerate(rules):
        if "relation" in rule:
            relation[row] = RELATIONS.index(rule["relation"])
    # PPDB's lexical weights are on another scale than ours.
    usable = {name: values for name, values in given.items() if "lexical" not in name}
    given["score"] = np.where(
        np.isnan(given["score"]), score_rules(usable, relation), given["score"]
    )
    texts = pa.array(map(" ".join, sides), pa.string())
    return rule_batch(
        source=texts.take(rows),
        target=texts.take(rows + 1),
        relation=relation,
        **given,
        **{
            name: pa.array([rule.get(name) for rule in rules], SCHEMA.field(name).type)
            for name in ("label", *SYNTAX, "links", "pivots", "original")
        },
    )


def _read(path: Path) -> Iterator[dict[str, Any]]:
    lines = whole_lines(read_lines(path), str(path))
    opening = list(islice(lines, _LINES_TO_TELL_A_FORMAT))
    first = next((line for line in opening if "\t" in line.strip() or "|||" in line), "")
    if not first and sum(" => " in line for line in opening) > len(opening) / 2:
        raise InputError(f"{path}: Solr synonyms cannot be imported. Give PPDB or TSV.")
    is_ppdb = "|||" in first and "\t" not in first.partition("|||")[0].strip()
    reader = read_ppdb if is_ppdb else read_tsv
    return reader(chain(opening, lines), str(path))


def import_table(file: PathName, output: PathName, *, model: PathName | None = None) -> Table:
    """Make a table in the folder `output` from a PPDB 1.0, PPDB 2.0 or TSV file, and open it."""
    path, total, longest, tagged = Path(file), 0, 1, True
    with FORMAT.replacing(Path(output)) as draft:
        rules, unsorted = _read(path), draft / "unsorted.parquet"
        knowledge = WordKnowledge(Path(model) if model else default_model())
        with pq.ParquetWriter(unsorted, SCHEMA) as out:
            while batch := list(islice(rules, _RULES_AT_ONCE)):
                out.write_batch(_batch(batch, knowledge))
                longest = max(longest, *(len(rule["source"]) for rule in batch))
                tagged = tagged and all("pos" in rule for rule in batch)
                total += len(batch)
                if total % (10 * _RULES_AT_ONCE) == 0:
                    log.info("reading %s: %s rules", path, f"{total:,}")
        if not total:
            raise InputError(
                f"{path}: no rules found. Give PPDB lines, or a phrase, a tab and its paraphrase."
            )
        with scratch_database(draft, memory=_SORTING_MEMORY) as database:
            stored = database.read_parquet(str(unsorted), file_row_number=True)
            ordered = stored.order("source, score DESC, file_row_number")
            batches = ordered.select("* EXCLUDE (file_row_number)").to_arrow_reader(_RULES_AT_ONCE)
            content = write_rules(draft, (batch.cast(SCHEMA) for batch in batches))
        unsorted.unlink()
        settings = {"imported": Corpus(path).name, "max_length": min(longest, LONGEST_SIDE)}
        inventory = INVENTORY if tagged else None
        FORMAT.write(
            draft, {"inventory": inventory, "settings": settings, **content, "corpora": []}
        )
    return Table.open(output)
