"""Training the parser on treebanks, and measuring it."""

import random
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from grammar.learning import Schedule, fit
from grammar.parsing.network import ParserNetwork, ParserShape
from grammar.parsing.parser import Parser, length_batches
from grammar.text.tokens import fold
from grammar.trees.derivation import PARTS_OF_SPEECH, PUNCTUATION, RELATIONS, ROOT, Derivation
from grammar.trees.elementary import supertags
from grammar.words.vectors import WordVectors

_BATCH_TOKENS = 1000
_UNCASED, _UNPUNCTUATED = 0.12, 0.08  # shares of each epoch's sentences
_IGNORED = -100


def accuracy(gold: Sequence[Derivation], found: Sequence[Derivation]) -> dict[str, float]:
    """Shares of all tokens, punctuation included, that are right."""
    right: Counter[str] = Counter()
    for a, b in zip(gold, found, strict=True):
        for i, (tag, guess) in enumerate(zip(supertags(a), supertags(b), strict=True)):
            right["supertag"] += tag == guess
            right["pos"] += a.pos[i] == b.pos[i]
            right["uas"] += a.heads[i] == b.heads[i]
            right["las"] += a.heads[i] == b.heads[i] and a.relations[i] == b.relations[i]
    return {name: count / sum(map(len, gold)) for name, count in right.items()}


def _unpunctuated(tree: Derivation) -> Derivation:
    kept = [
        i
        for i, pos in enumerate(tree.pos)
        if pos not in PUNCTUATION or tree.children[i] or tree.heads[i] == ROOT
    ]
    place = {old: new for new, old in enumerate(kept)} | {ROOT: ROOT}
    return Derivation(
        tuple(tree.words[i] for i in kept),
        tuple(tree.pos[i] for i in kept),
        tuple(place[tree.heads[i]] for i in kept),
        tuple(tree.relations[i] for i in kept),
    )


def _roughened(tree: Derivation, rng: random.Random) -> Derivation:
    """Now and then, the sentence as it would be typed in a hurry."""
    draw = rng.random()
    if draw < _UNPUNCTUATED:
        tree = _unpunctuated(tree)
    if _UNPUNCTUATED / 2 < draw < _UNPUNCTUATED / 2 + _UNCASED:
        tree = replace(tree, words=tuple(word.lower() for word in tree.words))
    return tree


def _loss(parser: Parser, tag_id: dict[str, int], trees: Sequence[Derivation]) -> Tensor:
    """Heads, relations and parts of speech make the supertag; it is also predicted whole."""
    states, pos, arcs = parser.network(*parser.encode([tree.words for tree in trees]))
    gold = torch.full((4, *arcs.shape[:2]), _IGNORED)
    for row, tree in enumerate(trees):
        gold[:, row, 1 : len(tree) + 1] = torch.tensor(
            [
                [head + 1 for head in tree.heads],
                [RELATIONS.index(relation) for relation in tree.relations],
                [PARTS_OF_SPEECH.index(name) for name in tree.pos],
                [tag_id.get(tag, 0) for tag in supertags(tree)],
            ]
        )
    gold = gold.to(arcs.device)
    relations = parser.network.relations(states, gold[0].clamp(min=0))
    scores = (arcs, relations, pos, parser.network.supertag(states))
    losses = [
        cross_entropy(guess.flatten(0, 1).float(), right.flatten(), reduction="sum")
        for guess, right in zip(scores, gold, strict=True)
    ]
    return torch.stack(losses).sum() / _BATCH_TOKENS


def train_parser(
    train: Sequence[Derivation],
    dev: Sequence[Derivation],
    vectors: WordVectors,
    schedule: Schedule,
    checkpoint: Path,
    device: torch.device,
    hidden: int = ParserShape.hidden,
) -> Parser:
    word_counts = Counter(fold(word) for tree in train for word in tree.words)
    words = sorted(word for word, count in word_counts.items() if count >= 3 and " " not in word)
    tag_counts = Counter(tag for tree in train for tag in supertags(tree))
    common = sorted(tag for tag, count in tag_counts.items() if count >= 10)
    tag_id = {tag: number for number, tag in enumerate(common, 1)}
    torch.manual_seed(schedule.seed)
    shape = ParserShape(vectors.size, len(words) + 1, len(common) + 1, hidden=hidden)
    parser = Parser(ParserNetwork(shape).to(device), words, vectors)

    def batches(rng: random.Random) -> list[list[Derivation]]:
        trees = [_roughened(tree, rng) for tree in train]
        order = rng.sample(range(len(trees)), len(trees))
        groups = length_batches([tree.words for tree in trees], order, _BATCH_TOKENS)
        return [[trees[i] for i in group] for group in rng.sample(groups, len(groups))]

    def validate() -> float:
        scores = accuracy(dev, parser.parse([tree.words for tree in dev]))
        return (scores["supertag"] + scores["uas"]) / 2

    data = str(zlib.crc32(repr(train).encode()))
    fit(
        parser.network,
        batches,
        lambda b: _loss(parser, tag_id, b),
        validate,
        schedule,
        checkpoint,
        data,
    )
    return parser
