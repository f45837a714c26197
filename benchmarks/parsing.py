"""Accuracy and speed of the tokeniser and the parser, on EWT dev and MASC.

    python benchmarks/parsing.py DATA [--model DIR]

Needs nltk, to read the trees of MASC.
"""

import argparse
import lzma
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from pathlib import Path

import nltk
import torch

from grammar.parsing.parser import LONGEST_SENTENCE, Parser
from grammar.parsing.training import accuracy
from grammar.storage import default_model
from grammar.text.sentences import split_sentences
from grammar.text.tokens import tokenize
from grammar.trees.derivation import ROOT, Derivation
from grammar.trees.derived import phrases
from grammar.trees.elementary import supertags
from grammar.trees.treebank import read_treebank

LABELS = ("S", "SBAR", "VP", "NP", "PP")


def f1(gold: set[object], found: set[object]) -> float:
    return round(200 * len(gold & found) / (len(gold) + len(found)), 1)


def facts(trees: Iterable[Derivation]) -> dict[str, set[object]]:
    """Tokens are known by their offsets in the text without its spaces."""
    found: dict[str, set[object]] = {
        "token": set(),
        "sentence": set(),
        "supertag": set(),
        "uas": set(),
    }
    offset = 0
    for tree in trees:
        edges = list(accumulate((len("".join(w.split())) for w in tree.words), initial=offset))
        spans = list(zip(edges, edges[1:], strict=False))
        heads = [None if head == ROOT else spans[head] for head in tree.heads]
        found["sentence"].add((offset, edges[-1]))
        found["token"].update(spans)
        found["supertag"].update(zip(spans, supertags(tree), strict=True))
        found["uas"].update(zip(spans, heads, strict=True))
        offset = edges[-1]
    return found


def brackets(tree: nltk.Tree, words: list[str], found: set[tuple[int, int, str]]) -> None:
    """Collect a Penn tree's words and phrases, leaving out its empty and edited nodes."""
    label, start = tree.label().split("-")[0].split("=")[0], len(words)
    if tree.label() in ("-NONE-", "CODE", "EDITED"):
        return
    for child in tree:
        if isinstance(child, str):
            words.append({"-LRB-": "(", "-RRB-": ")"}.get(child, child))
        else:
            brackets(child, words, found)
    found.add((start, len(words), label))


def masc_scores(parser: Parser, path: Path) -> dict[str, float]:
    """Spans are compared without their punctuation."""
    counts: Counter[str] = Counter()
    for tree in nltk.Tree.fromstring(f"(ALL {lzma.decompress(path.read_bytes()).decode()})"):
        words: list[str] = []
        gold: set[tuple[int, int, str]] = set()
        brackets(tree, words, gold)
        if not 0 < len(words) <= LONGEST_SENTENCE:
            continue
        at = list(accumulate((any(map(str.isalnum, word)) for word in words), initial=0))
        a, b = (
            {(at[i], at[j], label) for i, j, label in spans if label in LABELS and at[i] < at[j]}
            for spans in (gold, phrases(parser.parse([words])[0]))
        )
        crossing = sum(any(i < k < j < m or k < i < m < j for k, m, _ in a) for i, j, _ in b)
        counts.update(gold=len(a), found=len(b), both=len(a & b), crossing=crossing)
    shares = {
        "recall": ("both", "gold"),
        "precision": ("both", "found"),
        "crossing": ("crossing", "found"),
    }
    return {name: round(100 * counts[a] / counts[b], 1) for name, (a, b) in shares.items()}


def tokens_a_second(parser: Parser, batches: Sequence[Sequence[Sequence[str]]]) -> float:
    began = time.perf_counter()
    tokens = sum(len(supertags(tree)) for batch in batches for tree in parser.parse(batch))
    return tokens / (time.perf_counter() - began)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--model", type=Path, default=default_model())
    args = options.parse_args()
    parser = Parser.load(args.model, "cpu")
    dev = list(read_treebank(args.data / "treebanks/ud-ewt/en_ewt-ud-dev.conllu.xz"))
    gold = [sentence.tree for sentence in dev]
    words = [tree.words for tree in gold]
    scores = accuracy(gold, parser.parse(words))
    print("gold tokens:", {name: round(100 * value, 1) for name, value in scores.items()})
    documents = [" ".join(s.text for s in group) for _, group in groupby(dev, lambda s: s.document)]
    for name, sentences in (
        ("raw sentences", [tokenize(sentence.text) for sentence in dev]),
        ("raw documents", [tokens for text in documents for tokens in split_sentences(text)]),
    ):
        found = facts(parser.parse([[token.text for token in tokens] for tokens in sentences]))
        print(f"{name}, F1:", {key: f1(right, found[key]) for key, right in facts(gold).items()})
    batched = tokens_a_second(parser, [words] * 3)
    single = tokens_a_second(parser, [[sentence] for sentence in words])
    print(
        f"{batched:,.0f} tokens a second on {torch.get_num_threads()} threads, "
        f"{batched / single:.1f} x one sentence at a time"
    )
    print("MASC brackets:", masc_scores(parser, args.data / "treebanks/masc/masc-other.ptb.xz"))


if __name__ == "__main__":
    main()
