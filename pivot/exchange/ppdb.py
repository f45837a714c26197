"""PPDB 1.0 and 2.0: `[LABEL] ||| source ||| target ||| name=value ... ||| links ||| entailment`.

Only 2.0 has the last field. Probabilities are written as -ln.
"""

from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from grammar.errors import InputError
from pivot.exchange import bars
from pivot.rules.features import FEATURES, RELATIONS
from pivot.table.symbols import parse_links

_SCORE = ("ParapivotScore", "PPDB2.0Score")
_RELATION = "RelationCode"  # ours alone, so it also tells a line that we wrote
_NAMES = [feature.ppdb or (feature.name, feature.name) for feature in FEATURES]
_UNUSED_NAMES = [
    ("p(LHS|f)", "-logp(LHS|e1)"), ("p(LHS|e)", "-logp(LHS|e2)"),
    ("p(f|LHS)", "-logp(e1|LHS)"), ("p(e|LHS)", "-logp(e2|LHS)"),
]  # fmt: skip
_ENTAILMENT = {
    "paraphrase": "Equivalence", "same": "Equivalence", "inflection": "OtherRelated",
    "substring": "ForwardEntailment", "superstring": "ReverseEntailment",
    "sibling": "Exclusion", "antonym": "Exclusion",
}  # fmt: skip
_READ = {
    name: (f.name, f.sign) for f, names in zip(FEATURES, _NAMES, strict=True) for name in names
}
_READ |= dict.fromkeys(_SCORE, ("score", 1))


def _rule(line: str, place: str) -> dict[str, Any]:
    fields = bars.split_fields(line)
    if not (4 <= len(fields) <= 6 and bars.is_label(fields[0]) and fields[1] and fields[2]):
        raise InputError(
            f"{place}: not a PPDB rule. Write [LABEL] ||| phrase ||| paraphrase ||| features, and "
            "then any links and entailment. To pivot a Moses phrase table, use parapivot build."
        )
    source, target = bars.read_side(fields[1]), bars.read_side(fields[2])
    named, (links, entailment) = bars.read_named(fields[3], place), (*fields[4:], "", "")[:2]
    parse_links(links, place)
    rule: dict[str, Any] = {"label": bars.read_label(fields[0]), "source": source, "target": target}
    rule |= {"links": links, "reordering": float(bars.number_gaps(source, target, place))}
    for name, value in named.items():
        if ours := _READ.get(name):
            rule[ours[0]] = ours[1] * bars.read_number(value, place)
    if _RELATION in named:
        if named[_RELATION] not in map(str, range(len(RELATIONS))):
            raise InputError(f"{place}: {_RELATION} must be from 0 to {len(RELATIONS) - 1}.")
        return rule | {"relation": RELATIONS[int(named[_RELATION])]}
    rule["original"] = " ".join(line.split())
    return rule | {"relation": "antonym"} if entailment == "Exclusion" else rule


def read_ppdb(lines: Iterable[str], name: str) -> Iterator[dict[str, Any]]:
    return starmap(_rule, bars.entry_lines(lines, name))


def _converted(original: str, relation: str, version: int) -> str:
    """An imported line, with all its own features, in either version."""
    fields = bars.split_fields(original)
    if (len(fields) == 6 or "-logp(" in fields[3] or _SCORE[1] in fields[3]) == (version == 2):
        return original
    renamed = {names[2 - version]: names[version - 1] for names in (*_NAMES, *_UNUSED_NAMES)}
    named = bars.read_named(fields[3], "").items()
    fields[3] = " ".join(f"{renamed.get(name, name)}={value}" for name, value in named)
    return bars.BAR.join([*(*fields, "")[:5], *[_ENTAILMENT[relation]] * (version - 1)])


def ppdb_lines(rules: pa.RecordBatch, version: int) -> list[str]:
    relation = pc.index_in(rules["relation"], pa.array(RELATIONS))
    values = {_SCORE[version - 1]: rules["score"]}
    for feature, names in zip(FEATURES, _NAMES, strict=True):
        own = rules[feature.name]
        values[names[version - 1]] = own if feature.sign > 0 else bars.negated(own)
    named = [
        pc.binary_join_element_wise(name, column.cast(pa.string()).fill_null("NA"), "=")
        for name, column in (values | {_RELATION: relation}).items()
    ]
    fields = [*bars.written_sides(rules), pc.binary_join_element_wise(*named, " ")]
    fields.append(rules["links"].fill_null(""))
    if version == 2:
        fields.append(pa.array(map(_ENTAILMENT.get, RELATIONS)).take(relation))
    ours = pc.binary_join_element_wise(*fields, bars.BAR).to_pylist()
    rows = zip(ours, rules["original"].to_pylist(), relation.to_pylist(), strict=True)
    return [_converted(old, RELATIONS[at], version) if old else new for new, old, at in rows]
