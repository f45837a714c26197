"""TSV: every column of a table under a header, or a list of pairs that someone wrote."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from grammar.errors import InputError
from grammar.rows import split_rows
from grammar.text.tokens import split_english
from grammar.trees.derivation import PARTS_OF_SPEECH
from grammar.trees.derivation import RELATIONS as DEPENDENCIES
from pivot.exchange import bars
from pivot.rules.features import FEATURE_NAMES, RELATIONS
from pivot.table.format import SCHEMA, SYNTAX
from pivot.table.symbols import GAP, parse_links, split_symbols

_FIRST = ["source", "target", "score", "label"]
COLUMNS = [*_FIRST, *(n for n in SCHEMA.names if n not in _FIRST and not n.endswith("_example"))]
HEADER = "\t".join(COLUMNS)
_ALIASES = {"phrase": "source", "paraphrase": "target"}
_VOUCHED_FOR = 4.5  # the score of a pair that someone listed with no numbers
_BETWEEN_PIVOTS = ";  "  # no pivot holds two spaces


def tsv_lines(rules: pa.RecordBatch) -> list[str]:
    """A backslash keeps a spreadsheet from taking a text for a formula, or its quotes away."""
    cells = []
    for name in COLUMNS:
        column = pc.binary_join(rules[name], _BETWEEN_PIVOTS) if name == "pivots" else rules[name]
        if column.type == pa.string():
            column = pc.replace_substring_regex(column, r'^([=+\-@"\\])', r"\\\1")
        cells.append(column.cast(pa.string()).fill_null(""))
    lines: list[str] = pc.binary_join_element_wise(*cells, "\t").to_pylist()
    return lines


def column_names(fields: list[str]) -> list[str] | None:
    """The names in a header; None if the row is not one."""
    names = [_ALIASES.get(name, name) for name in (f.lower().replace(" ", "_") for f in fields)]
    return names if {"source", "target"} <= set(names) else None


def _check_syntax(rule: dict[str, Any], place: str) -> None:
    size = len(rule["target"])
    allowed = {
        "pos": PARTS_OF_SPEECH,
        "heads": map(str, range(size + 1)),
        "relations": DEPENDENCIES,
    }
    for name, known in allowed.items():
        items = rule.get(name, "").split()
        if len(items) != size or not set(items) <= set(known):
            raise InputError(
                f"{place}: {name} must have one known item for each symbol of the target. Correct "
                f"it, or empty all of {', '.join(SYNTAX)}."
            )


def _rule(cells: dict[str, str], exported: bool, place: str) -> dict[str, Any]:
    if not ("source" in cells and "target" in cells):
        raise InputError(f"{place}: no pair here. Write a phrase, a tab and its paraphrase.")
    rule: dict[str, Any] = dict(cells)
    for side in ("source", "target"):
        symbols = cells[side].split()
        as_stored = exported and all(s[0] != "[" or GAP.fullmatch(s) for s in symbols)
        rule[side] = symbols if as_stored else split_symbols(cells[side], split_english)
    rule["reordering"] = float(bars.number_gaps(rule["source"], rule["target"], place))
    for name in cells.keys() & {"score", *FEATURE_NAMES}:
        rule[name] = bars.read_number(cells[name].replace(",", "."), f"{place}: {name}")
    if cells.keys().isdisjoint({"score", *FEATURE_NAMES}):
        rule["score"] = _VOUCHED_FOR
    rule["label"] = cells.get("label", "ANY").strip("[]").upper()
    if not (bars.is_label(f"[{rule['label']}]") and rule["source"] and rule["target"]):
        raise InputError(f"{place}: a side has no words, or the label is not one word such as NP.")
    if "relation" in cells:
        rule["relation"] = cells["relation"].lower()
        if rule["relation"] not in RELATIONS:
            raise InputError(f"{place}: the relation must be one of {', '.join(RELATIONS)}.")
    if "pivots" in cells:
        rule["pivots"] = cells["pivots"].split(_BETWEEN_PIVOTS)
    parse_links(cells.get("links", ""), place)
    if cells.keys() & set(SYNTAX):
        _check_syntax(rule, place)
    return rule


def read_tsv(lines: Iterable[str], name: str) -> Iterator[dict[str, Any]]:
    """Without a header, the columns are the phrase, its paraphrase, and any score and label."""
    names: list[str] = []
    for number, fields in enumerate(split_rows(lines, name, column_names), 1):
        if not fields:
            continue
        if not names and (names := column_names(fields) or []):
            continue
        names, place = names or _FIRST, f"{name}:{number}"
        if any(fields[len(names) :]):
            raise InputError(
                f"{place}: {len(fields)} fields, but only {len(names)} columns are known. Name "
                "them in a header, with source and target for the two phrases."
            )
        exported = "relation" in names and "links" in names
        texts = (field.removeprefix("\\") for field in fields) if exported else fields
        cells = {
            key: text for key, text in zip(names, texts, strict=False) if text and key in COLUMNS
        }
        yield _rule(cells, exported, place)
