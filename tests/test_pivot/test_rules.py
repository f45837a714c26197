"""Extraction and pivoting against their definitions, on small random corpora."""

import math
import random
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations

import duckdb
import numpy as np
import pyarrow as pa
import pytest
import regex

from grammar.trees.labels import span_labels
from pivot.bilingual.counting import count_grammar
from pivot.bilingual.extraction import extract_rules
from pivot.bilingual.places import aligned_corpus, unpack_place
from pivot.bilingual.sides import SideReader
from pivot.corpus.bitext import Reading, read_bitext
from pivot.corpus.parses import pack_trees, unpack_trees
from pivot.corpus.ragged import Ragged, offsets
from pivot.corpus.readers import Corpus
from pivot.rules import lexical, pivoting, scoring
from pivot.rules.sparse import seek
from pivot.rules.words import WordKnowledge
from tests.trees import random_tree, tree

LONGEST = 3
PHRASES = {"NP", "NOM", "VP", "PP", "S", "SBAR", "ADJP", "ADVP"}


def prepared(folder, rows, labelled):
    """Rows are (tree, language, foreign words, links), grouped by language."""
    for parse, language, foreign, _ in rows:
        with (folder / f"en-{language}.tsv").open("a") as file:
            file.write(f"{' '.join(parse.words)}\t{' '.join(foreign)}\n")
    bitext = read_bitext([Corpus(path) for path in sorted(folder.glob("*.tsv"))], Reading(True))
    links = np.array([link for row in rows for link in row[3]], np.int16).reshape(-1, 2)
    corpus = aligned_corpus(bitext, Ragged(links, offsets([len(row[3]) for row in rows])))
    distinct = list({row[0].words: row[0] for row in rows}.values())
    return bitext, corpus, *unpack_trees(pack_trees(distinct if labelled else []))


def table_rows(bitext, corpus, parses, supertags):
    with duckdb.connect() as database:
        reader = SideReader(bitext, corpus, parses, supertags, threads=1)
        grammar = count_grammar(database, extract_rules(corpus, parses, LONGEST, 1), reader, 1, 1)
    batches = scoring.scored_rules(
        grammar, WordKnowledge(None).facts(grammar.symbols), evidence=1, threads=1
    )
    return [row for batch in batches for row in batch.to_pylist()]


def random_rows(seed, pairs):
    rng, parses, rows = random.Random(seed), {}, {}
    for number in range(pairs):
        drawn = random_tree(rng, rng.randint(1, 6), "ab")
        foreign = rng.choices("wxyz", k=rng.randint(1, 6))
        places = [(i, j) for i in range(len(drawn)) for j in range(len(foreign))]
        links = [(i, j) for i, j in places if rng.random() < (0.7 if i == j else 0.07)]
        language = "de" if number < pairs / 2 else "fr"
        row = parses.setdefault(drawn.words, drawn), language, foreign, links
        rows.setdefault((drawn.words, language, *foreign), row)
    return list(rows.values())


def side(words, span, gaps):
    """`gaps` maps a span to its symbol."""
    symbols = list(words[: span[1]])
    for (start, end), symbol in sorted(gaps.items(), reverse=True):
        symbols[start:end] = [symbol]
    return tuple(symbols[span[0] :])


def defined_rules(rows, labelled):
    """(pair, spans, label, English side, pivot, swapped) of every rule, by the definition.

    A span with no label has the label "".
    """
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
            cuts = [((), label) for label in labels.get(span, [""]) if span[1] - span[0] <= LONGEST]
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
    for row in pa.concat_tables(extract_rules(corpus, parses, LONGEST, 2)).to_pylist():
        pair, edges = unpack_place(row["place"])
        spans = tuple((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)
        found[pair, spans, bool(row["swapped"])] += 1
    expected = defined_rules(rows, labelled)
    assert found == Counter((pair, spans, swapped) for pair, spans, *_, swapped in expected)
    assert any(len(spans) > 1 for _, spans, _ in found) == labelled


def written(symbols, swapped):
    numbers = iter((2, 1) if swapped else (1, 2))
    return " ".join(f"[{s},{next(numbers)}]" if s in PHRASES else s for s in symbols)


def pivot_sums(occurrences):
    """The terms of each (label, source, target): both probabilities, language and evidence."""
    counts, totals, terms = Counter(occurrences), Counter(), defaultdict(list)
    for (label, english, pivot, _), count in counts.items():
        totals[label, english] += count
        totals[label, pivot] += count
    for (label, first, pivot, one), m in counts.items():
        for (other_label, second, other_pivot, two), n in counts.items():
            if (label, pivot) == (other_label, other_pivot):
                mass = m * n / totals[label, pivot]
                terms[label, written(first, False), written(second, one != two)].append(
                    (mass / totals[label, first], mass / totals[label, second], pivot[0], min(m, n))
                )
    return terms


def is_idle(source, target):
    """Whether a rule only repeats a gap at one edge of a shorter rule."""
    one, two = source.split(), target.split()
    in_order = [s for s in one if "[" in s] == [s for s in two if "[" in s]
    return in_order and any("[" in one[at] and "[" in two[at] for at in (0, -1))


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_probabilities_are_sums_over_shared_pivots(tmp_path, seed, labelled):
    rows = random_rows(seed, 150)
    rules = defined_rules(rows, labelled)
    terms = pivot_sums(rule[2:] for rule in rules if rule[2])
    plain = pivot_sums(("", *rule[3:]) for rule in {rule[:2]: rule for rule in rules}.values())
    found = table_rows(*prepared(tmp_path, rows, labelled))
    assert len(found) > 20
    met = defaultdict(list)
    for pair, _, label, english, pivot, swapped in rules:
        met[label, pivot].append((pair, (label, written(english, False)), swapped))
    kept = {
        side
        for own in met.values()
        if len({pair for pair, *_ in own}) > 1 and len({seen[1:] for seen in own}) > 1
        for _, side, _ in own
    }
    expected = {
        (label, source, target)
        for (label, source, target), own in terms.items()
        if source != target
        and {(label, source), (label, renumbered(target))} <= kept
        and not is_idle(source, target)
        and (sum(t[3] for t in own) > 1 or own[0][0] >= pivoting.LEAST_IF_SEEN_ONCE[0])
    }
    seen = Counter((label, written(english, False)) for _, _, label, english, *_ in rules)
    anyhow = Counter({rule[:2]: written(rule[3], False) for rule in rules}.values())
    expected |= {(label, s, s) for label, s, _ in expected if seen[label, s] > 1}
    assert {(row["label"], row["source"], row["target"]) for row in found} == expected
    for row in found:
        source, target = row["source"], row["target"]
        forward, backward, languages, evidence = zip(
            *terms[row["label"], source, target], strict=True
        )
        there, back = (sum(term[at] for term in plain["", source, target]) for at in (0, 1))
        stays = [sum(term[0] for term in plain["", s, s]) for s in (source, renumbered(target))]
        values = {
            "log_forward": sum(forward),
            "log_backward": sum(backward),
            "log_forward_unlabelled": there,
            "log_backward_unlabelled": back,
            "log_overlap": math.sqrt(there * back / math.prod(stays)),
            "log_label_share": math.prod(
                seen[row["label"], s] / anyhow[s] for s in (source, renumbered(target))
            ),
            "log_pivots": len(languages),
            "log_languages": len(set(languages)),
            "log_evidence": sum(evidence),
        }
        for name, value in values.items():
            assert row[name] == pytest.approx(math.log(value), abs=0.006), name
        assert row["identity"] == (source == target)
        assert row["length_change"] == len(target.split()) - len(source.split())


def renumbered(side):
    """With its gaps numbered from the left, as a source has them."""
    numbers = iter("12")
    return regex.sub(r"\d(?=\])", lambda _: next(numbers), side)


@pytest.fixture(autouse=True)
def no_quotas(monkeypatch):
    monkeypatch.setattr(scoring, "OTHERS_PER_SIDE", scoring.PARAPHRASES_PER_SIDE)


@pytest.mark.parametrize("seed", range(3))
def test_lexical_weights_pivot_the_word_links(tmp_path, seed):
    rows = random_rows(seed, 200)
    rows = [
        (replace(row[0], words=renamed(row[0].words, n)), *row[1:]) for n, row in enumerate(rows)
    ]
    rows = list({(row[0].words, row[1], *row[2]): row for row in rows}.values())
    links, unlinked = Counter(), Counter()
    for parse, language, foreign, own in rows:
        links.update((parse.words[i], (language, foreign[j])) for i, j in own)
        unlinked.update(w for i, w in enumerate(parse.words) if i not in dict(own))

    def given(new, old):
        total = sum(n for (e, _), n in links.items() if e == old)
        shares = {
            f: links[new, f] / sum(n for k, n in links.items() if k[1] == f) for _, f in links
        }
        return sum(links[old, f] / total * share for f, share in shares.items())

    def weight(source, target):
        return sum(
            math.log(
                max(unlinked[w] / unlinked.total(), lexical.FLOOR, *(given(w, s) for s in source))
            )
            for w in target
            if w not in source
        )

    found = table_rows(*prepared(tmp_path, rows, labelled=False))[::7]
    assert len({row["log_lexical_forward"] for row in found}) > 5
    for row in found:
        source, target = row["source"].split(), row["target"].split()
        assert row["log_lexical_forward"] == pytest.approx(weight(source, target), abs=0.006)
        assert row["log_lexical_backward"] == pytest.approx(weight(target, source), abs=0.006)


def renamed(words, number):
    return tuple(word * (1 + (number + at) % 2) for at, word in enumerate(words))


def test_similarity_is_high_for_shared_contexts_and_zero_for_none(tmp_path):
    texts = {
        "big": "a/DT/3/det big/JJ/3/amod dog/NN/0/root",
        "large": "a/DT/3/det large/JJ/3/amod dog/NN/0/root",
        "huge": "one/DT/4/det huge/JJ/4/amod old/JJ/4/amod dog/NN/0/root",
        "vast": "the/DT/3/det vast/JJ/3/amod sea/NN/0/root",
    }
    rows = [(tree(text), "de", ["gross"], [(1, 0)]) for text in texts.values()]
    found = {
        row["target"]: (row["ngram_similarity"], row["dependency_similarity"])
        for row in table_rows(*prepared(tmp_path, rows, labelled=True))
        if (row["source"], row["label"]) == ("big", "JJ")
    }
    assert found == {"large": (1, 1), "huge": (0, 1), "vast": (0, 0)}


@pytest.mark.parametrize("seed", range(5))
def test_seek_finds_what_a_binary_search_does(seed):
    values = np.sort(np.random.default_rng(seed).integers(0, 30, 25))
    for low, end in combinations(range(len(values) + 1), 2):
        for wanted in range(0, 32, 3):
            assert seek(values, low, end, wanted) == bisect_left(values, wanted, low, end)


def test_the_possessive_rule_is_learned_with_its_syntax_and_links(tmp_path):
    rows = []
    for owner, thing in (("kings", "speech"), ("cats", "tail")):
        french = ["le", f"{thing}e", "de", f"{owner}e"]
        genitive = tree(f"{owner}/NNS/3/nmod:poss 's/POS/1/case {thing}/NN/0/root")
        of = tree(f"the/DT/2/det {thing}/NN/0/root of/IN/4/case {owner}/NNS/2/nmod")
        rows.append((genitive, "fr", french, [(0, 3), (1, 0), (1, 2), (2, 1)]))
        rows.append((of, "fr", french, [(0, 0), (1, 1), (2, 2), (3, 3)]))
    found = table_rows(*prepared(tmp_path, rows, labelled=True))
    (rule,) = [row for row in found if row["source"] == "[NP,1] 's [NOM,2]" != row["target"]]
    assert (rule["label"], rule["target"]) == ("NP", "the [NOM,2] of [NP,1]")
    assert rule["supertags"] == "DT>NP NP(NN) P(IN) NP<PP(P,NNS)"
    assert (rule["heads"], rule["relations"]) == ("2 0 4 2", "det root case nmod")
    assert (rule["links"], rule["pivots"]) == ("1-0 1-2", ["fr: le [NOM,2] de [NP,1]"])
    assert (rule["reordering"], rule["log_forward"]) == (1, pytest.approx(math.log(0.5), abs=0.006))
