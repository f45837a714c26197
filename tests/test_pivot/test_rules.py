"""Extraction and pivoting against their definitions, on small random corpora."""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from grammar.trees.labels import span_labels
from pivot.build import aligned_corpus
from pivot.corpus.bitext import read_bitext
from pivot.corpus.parses import join_chunks, pack_trees
from pivot.corpus.ragged import Ragged, offsets
from pivot.corpus.readers import Corpus
from pivot.rules.extraction import extract_rules
from pivot.rules.pivoting import pivot_rules
from pivot.rules.places import unpack_place
from pivot.rules.scoring import scored_rules
from pivot.rules.sides import SideReader
from tests.trees import random_tree, tree

LONGEST = 3
PHRASES = {"NP", "NOM", "VP", "PP", "S", "SBAR", "ADJP", "ADVP"}


def prepared(folder, rows, labelled):
    """Rows are (tree, language, foreign words, links), grouped by language."""
    for parse, language, foreign, _ in rows:
        with (folder / f"en-{language}.tsv").open("a") as file:
            file.write(f"{' '.join(parse.words)}\t{' '.join(foreign)}\n")
    bitext = read_bitext([Corpus(path) for path in sorted(folder.glob("*.tsv"))], tokenized=True)
    links = np.array([link for row in rows for link in row[3]], np.int16).reshape(-1, 2)
    corpus = aligned_corpus(bitext, Ragged(links, offsets([len(row[3]) for row in rows])))
    distinct = list({row[0].words: row[0] for row in rows}.values())
    return bitext, corpus, *join_chunks([pack_trees(distinct if labelled else [])])


def table_rows(bitext, corpus, parses, supertags):
    with duckdb.connect() as database:
        pivot_rules(database, extract_rules(corpus, parses, LONGEST), evidence=1)
        batches = scored_rules(database, SideReader(bitext, corpus, parses, supertags))
        return [row for batch in batches for row in batch.to_pylist()]


def random_rows(seed, pairs):
    rng, parses, rows = random.Random(seed), {}, []
    for number in range(pairs):
        drawn = random_tree(rng, rng.randint(1, 6), "ab")
        foreign = rng.choices("wxyz", k=rng.randint(1, 6))
        places = [(i, j) for i in range(len(drawn)) for j in range(len(foreign))]
        links = [(i, j) for i, j in places if rng.random() < (0.7 if i == j else 0.07)]
        language = "de" if number < pairs / 2 else "fr"
        rows.append((parses.setdefault(drawn.words, drawn), language, foreign, links))
    return rows


def side(words, span, gaps):
    """`gaps` maps a span to its symbol."""
    symbols = list(words[: span[1]])
    for (start, end), symbol in sorted(gaps.items(), reverse=True):
        symbols[start:end] = [symbol]
    return tuple(symbols[span[0] :])


def defined_rules(rows, labelled):
    """(pair, spans, label, English side, pivot, swapped) of every rule, by the definition."""
    found = []
    for pair, (parse, language, foreign, links) in enumerate(rows):
        linked = {i for i, _ in links}
        pairs = {}
        for i, j in combinations(range(len(parse) + 1), 2):
            reached = [f for e, f in links if i <= e < j]
            if reached and {i, i + 1} & linked and {j - 1, j - 2} & linked:
                a, b = min(reached), max(reached) + 1
                if all(i <= e < j for e, f in links if a <= f < b):
                    pairs[i, j] = (a, b)
        labels = span_labels(parse, 12, 12) if labelled else {span: ["ANY"] for span in pairs}
        phrases = [span for span in pairs if labels.get(span, [""])[0] in PHRASES]
        for span in pairs:
            cuts = [((), label) for label in labels.get(span, ()) if span[1] - span[0] <= LONGEST]
            inner = [g for g in phrases if span in phrases and span[0] <= g[0] and g[1] <= span[1]]
            for gaps in [*combinations(inner, 1), *combinations(inner, 2)]:
                words = [i for i in range(*span) if not any(a <= i < b for a, b in gaps)]
                apart = len(gaps) == 1 or gaps[0][1] <= gaps[1][0]
                if apart and len(words) <= 4 and linked.intersection(words):
                    cuts.append((gaps, labels[span][0]))
            for gaps, label in cuts:
                english = side(parse.words, span, {g: labels[g][0] for g in gaps})
                pivot = language, side(foreign, pairs[span], {pairs[g]: labels[g][0] for g in gaps})
                swapped = len(gaps) == 2 and pairs[gaps[1]] < pairs[gaps[0]]
                found.append((pair, (span, *gaps), label, english, pivot, swapped))
    seen = Counter(rule[2:4] for rule in found)
    return [rule for rule in found if len(rule[1]) == 1 or seen[rule[2:4]] > 1]


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_extraction_finds_exactly_the_defined_rules(tmp_path, seed, labelled):
    rows = random_rows(seed, 150)
    _, corpus, parses, _ = prepared(tmp_path, rows, labelled)
    found = Counter()
    for row in pa.concat_tables(extract_rules(corpus, parses, LONGEST)).to_pylist():
        pair, edges = unpack_place(row["place"])
        spans = tuple((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)
        found[pair, spans, bool(row["swapped"])] += 1
    expected = defined_rules(rows, labelled)
    assert found == Counter((pair, spans, swapped) for pair, spans, *_, swapped in expected)
    assert any(len(spans) > 1 for _, spans, _ in found) == labelled


def written(symbols, swapped):
    numbers = iter((2, 1) if swapped else (1, 2))
    return " ".join(f"[{s},{next(numbers)}]" if s in PHRASES else s for s in symbols)


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_probabilities_are_sums_over_shared_pivots(tmp_path, seed, labelled):
    rows = random_rows(seed, 150)
    counts = Counter(rule[2:] for rule in defined_rules(rows, labelled))
    totals = Counter()
    for (label, english, pivot, _), count in counts.items():
        totals[label, english] += count
        totals[label, pivot] += count
    terms = defaultdict(list)
    for (label, first, pivot, one), m in counts.items():
        for (other_label, second, other_pivot, two), n in counts.items():
            shared_edge = any(first[at] in PHRASES and second[at] in PHRASES for at in (0, -1))
            same_pivot = (label, pivot) == (other_label, other_pivot)
            if same_pivot and first != second and (one != two or not shared_edge):
                mass = m * n / totals[label, pivot]
                key = label, written(first, False), written(second, one != two)
                terms[key].append(
                    (mass / totals[label, first], mass / totals[label, second], pivot[0])
                )
    found = table_rows(*prepared(tmp_path, rows, labelled))
    assert len(found) > 20
    assert {(row["label"], row["source"], row["target"]) for row in found} == set(terms)
    for row in found:
        forward, backward, languages = zip(
            *terms[row["label"], row["source"], row["target"]], strict=True
        )
        expected = (sum(forward), sum(backward), len(languages), len(set(languages)))
        names = ("log_forward", "log_backward", "log_pivots", "log_languages")
        assert [row[name] for name in names] == pytest.approx(
            list(map(math.log, expected)), abs=0.006
        )


def test_the_possessive_rule_is_learned_with_its_syntax_and_links(tmp_path):
    rows = []
    for owner, thing in (("kings", "speech"), ("cats", "tail")):
        french = ["le", f"{thing}e", "de", f"{owner}e"]
        genitive = tree(f"{owner}/NNS/3/nmod:poss 's/POS/1/case {thing}/NN/0/root")
        of = tree(f"the/DT/2/det {thing}/NN/0/root of/IN/4/case {owner}/NNS/2/nmod")
        rows.append((genitive, "fr", french, [(0, 3), (1, 0), (1, 2), (2, 1)]))
        rows.append((of, "fr", french, [(0, 0), (1, 1), (2, 2), (3, 3)]))
    found = table_rows(*prepared(tmp_path, rows, labelled=True))
    (rule,) = [row for row in found if row["source"] == "[NP,1] 's [NOM,2]"]
    assert (rule["label"], rule["target"]) == ("NP", "the [NOM,2] of [NP,1]")
    assert rule["supertags"] == "DT>NP NP(NN) P(IN) NP<PP(P,NNS)"
    assert (rule["heads"], rule["relations"]) == ("2 0 4 2", "det root case nmod")
    assert (rule["links"], rule["pivots"]) == ("1-0 1-2", ["fr: le [NOM,2] de [NP,1]"])
    assert (rule["reordering"], rule["log_forward"]) == (1, pytest.approx(math.log(0.5), abs=0.006))
