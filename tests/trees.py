"""Derivations for tests: written out, or drawn at random."""

from grammar.analysis import Analysis
from grammar.text.tokens import tokenize
from grammar.trees.derivation import RELATIONS, ROOT, Derivation


def tree(spec):
    """From `word/POS/head/relation ...`, with heads counted from 1 and 0 for the root."""
    words, pos, heads, relations = zip(*(item.rsplit("/", 3) for item in spec.split()), strict=True)
    return Derivation(words, pos, tuple(int(head) - 1 for head in heads), relations)


def analysis(text, spec):
    return Analysis.of(tokenize(text), tree(spec))


def random_tree(rng, length, words="abc"):
    """Any projective tree, however unlike English."""
    heads = [ROOT] * length

    def grow(start, end, head):
        while start < end:
            stop = end if head == ROOT else rng.randint(start + 1, end)
            word = rng.randrange(start, stop)
            heads[word] = head
            grow(start, word, word)
            grow(word + 1, stop, word)
            start = stop

    grow(0, length, ROOT)
    tags = ["NN", "NNS", "VBD", "VB", "JJ", "IN", "DT", "RB", "PRP", "TO"]
    return Derivation(
        tuple(rng.choice(words) for _ in heads),
        tuple(rng.choice(tags) for _ in heads),
        tuple(heads),
        tuple("root" if head == ROOT else rng.choice(RELATIONS[1:]) for head in heads),
    )


ACTIVE = tree("the/DT/2/det cat/NN/3/nsubj ate/VBD/0/root a/DT/5/det fish/NN/3/obj ./STOP/3/punct")
PASSIVE = tree(
    "a/DT/2/det fish/NN/4/nsubj:pass was/VBD/4/aux:pass eaten/VBN/0/root by/IN/7/case "
    "the/DT/7/det cat/NN/4/obl:agent ./STOP/4/punct"
)
