"""Which families of structural rewrites a labelled table has learned.

    python -m benchmarks.families [TABLE]

Each family is a pattern over `source | target`, with a test of the two sides' words or of the
target's relations. The rules with the most evidence are shown, whether they are right or not.
"""

import argparse
import math
from collections.abc import Callable
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq
import regex

from pivot import Table
from pivot.table.format import is_gapped

Rule = dict[str, Any]
SHOWN = 3
LIGHT = "make|makes|made|making|take|takes|took|taken|taking|give|gives|gave|given|giving"


def same_words(rule: Rule) -> bool:
    one, two = (sorted(rule[side].replace(" , ", " ").split()) for side in ("source", "target"))
    return one == two


def is_verb(rule: Rule) -> bool:
    return rule["label"].startswith("VP") and "VB" in rule["pos"]


def has(relation: str) -> Callable[[Rule], bool]:
    return lambda rule: relation in rule["relations"].split()


FAMILIES: dict[str, tuple[str, list[Callable[[Rule], bool]]]] = {
    "possessive": (r".*\[\w+,1\] of .*\[\w+,2\] \| .*2\] 's .*1\]", []),
    "dative shift": (r"(.+) \[NP,1\] to (\S+) \| \1 \2 \[NP,1\]", [has("iobj")]),
    "adverb movement": (r"(.+) (\[ADVP,\d\])(.*) \| (?!\1 \2).*", [same_words]),
    "adjective movement": (r"(.+) (\[ADJP,\d\])(.*) \| (?!\1 \2).*", [same_words]),
    "particle shift": (r"(\w+) (\w+) \[NP,1\] \| \1 \[NP,1\] \2", [has("compound:prt")]),
    "reduced relative": (r"(.+) (?:that|which|who) (?:is|are|was|were) (.+) \| \1 \2",
                         [has("acl")]),
    "partitive": (r"(\S+) of (?:the )?(.+) \| \1 (?:the )?\2", [lambda r: r["pos"][:2] in "CD PD"]),
    "topicalisation": (r"(.+) (\[(?:NP|PP|SBAR),\d\]) \| \2 (?:, )?\1",
                       [lambda rule: rule["label"] == "S"]),
    "passive": (r"(?!.*\bby\b.*\|).+ \| .+ by .+", [has("aux:pass"), has("obl:agent")]),
    "light verb": (rf"(to |)(?:{LIGHT}) (?:an? )?(\w{{4}})\w+( \[.+|) \| \1\2\w*\3",
                   [is_verb]),
}  # fmt: skip


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("table", nargs="?", default="default")
    path = Table.open(options.parse_args().table).path / "rules.parquet"
    stored = pq.read_table(path, columns="label source target pos relations log_evidence".split())
    light = pc.match_substring_regex(stored["source"], f"^(to )?({LIGHT}) ")
    rules = stored.filter(pc.or_(is_gapped(stored["source"]), light))
    rules = rules.sort_by([("log_evidence", "descending")])
    sides = [(f"{rule['source']} | {rule['target']}", rule) for rule in rules.to_pylist()]
    for name, (pattern, tests) in FAMILIES.items():
        match = regex.compile(pattern).fullmatch
        found = [(s, rule) for s, rule in sides if match(s) and all(test(rule) for test in tests)]
        print(f"{name}: {len(found):,} rules" if found else f"{name}: none was learned")
        for text, rule in found[:SHOWN]:
            print(
                f"    {rule['label']} -> {text}   (evidence {math.exp(rule['log_evidence']):.0f})"
            )


if __name__ == "__main__":
    main()
