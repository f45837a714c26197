"""Elementary trees, read off a derivation, and the supertags that name them.

`S(NP0,VBD,NP1)` is an initial tree: an S anchored by a past-tense verb, with substitution slots
for deep roles 0 and 1. `DT>NP` adjoins to an NP on its right, and `VP<PP(P,NN)` to a VP on its
left. `X` stands for any category. The inventory is every tree that this module can produce.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex

from grammar.errors import InputError
from grammar.trees.derivation import PARTS_OF_SPEECH, PUNCTUATION, ROOT, Derivation

# Stored tables and models name this inventory. Any change to the trees needs a new name.
INVENTORY = "ud-tag-1"

PHRASE_OF = {
    **dict.fromkeys("NN NNS NNP NNPS PRP EX WP CD FW X".split(), "NP"),
    **dict.fromkeys("JJ JJR JJS".split(), "ADJP"),
    **dict.fromkeys("RB RBR RBS WRB".split(), "ADVP"),
    **dict.fromkeys("VB VBD VBG VBN VBP VBZ MD".split(), "VP"),
}
SUBJECTS = frozenset({"nsubj", "nsubj:pass", "csubj", "expl"})
_SLOT_OF = {
    "nsubj": "NP0", "csubj": "S0", "obl:agent": "PP0", "nsubj:pass": "NP1", "obj": "NP1",
    "ccomp": "S1", "iobj": "NP2", "expl": "NP", "xcomp": "XP", "compound:prt": "PRT",
}  # fmt: skip
_SITE_OF = {
    **dict.fromkeys("det det:predet amod nummod compound flat appos acl acl:relcl".split(), "NP"),
    **dict.fromkeys("nmod nmod:poss nmod:unmarked case".split(), "NP"),
    **dict.fromkeys("aux aux:pass cop mark advcl obl obl:unmarked".split(), "VP"),
    **dict.fromkeys("parataxis discourse vocative list".split(), "S"),
}
_NOMINAL = frozenset("nsubj nsubj:pass obj iobj obl obl:agent nmod expl".split())
_SUPERTAG = regex.compile(
    r"(?:(?<before>[A-Z]+)<)?(?:(?<root>[A-Z]+)\((?<frontier>[A-Z$012,]+)\)|(?<frontier>[A-Z$]+))"
    r"(?:>(?<after>[A-Z]+))?"
)


def check_inventory(folder: Path, inventory: str) -> None:
    if inventory != INVENTORY:
        raise InputError(
            f"{folder}: made with the supertags {inventory}, but this release uses {INVENTORY}. "
            "Upgrade parapivot, or build it again with this release."
        )


class ElementaryTree(NamedTuple):
    root: str
    left: tuple[str, ...]  # substitution slots before the anchor; a digit is a deep role
    anchor: str
    right: tuple[str, ...]
    site: str  # the category it adjoins to; empty for an initial tree
    precedes: bool  # whether it adjoins from the left


@cache
def supertag(tree: ElementaryTree) -> str:
    frontier = ",".join((*tree.left, tree.anchor, *tree.right))
    body = frontier if tree.root == frontier else f"{tree.root}({frontier})"
    if not tree.site:
        return body
    return f"{body}>{tree.site}" if tree.precedes else f"{tree.site}<{body}"


@cache
def read_supertag(tag: str) -> ElementaryTree:
    match = _SUPERTAG.fullmatch(tag)
    frontier = match["frontier"].split(",") if match else []
    anchors = [i for i, symbol in enumerate(frontier) if symbol in PARTS_OF_SPEECH]
    if not match or len(anchors) != 1 or (match["before"] and match["after"]):
        raise InputError(f"{tag!r} is not a supertag. See `parapivot parse --format tags`.")
    at = anchors[0]
    return ElementaryTree(
        root=match["root"] or frontier[at],
        left=tuple(frontier[:at]),
        anchor=frontier[at],
        right=tuple(frontier[at + 1 :]),
        site=match["before"] or match["after"] or "",
        precedes=bool(match["after"]),
    )


def slot(tree: Derivation, word: int) -> str:
    """The slot in its head's tree that a word's tree is substituted into; empty if it adjoins."""
    relation, head = tree.relations[word], tree.heads[word]
    if head == ROOT:
        return ""
    if relation == "case":
        return "P" if word < head else ""
    if relation == "mark":
        return "" if tree.pos[word] == "TO" else "C"
    if relation == "nsubj:pass" and any(tree.relations[c] == "obj" for c in tree.children[head]):
        return "NP2"  # "she was given a book"
    return _SLOT_OF.get(relation, "")


def own_phrase(tree: Derivation, word: int) -> str:
    """The phrase that a word projects by itself, before any preposition or copula."""
    pos = tree.pos[word]
    if pos in PHRASE_OF:
        return PHRASE_OF[pos]
    return "NP" if tree.relations[word] in _NOMINAL else pos


def _root(tree: Derivation, word: int, slots: list[str]) -> str:
    relation = tree.relations[word]
    if relation in ("aux", "aux:pass", "cop", "fixed", "case", "mark", "compound:prt"):
        filled = slot(tree, word)
        return filled or tree.pos[word]
    if "C" in slots or relation == "acl:relcl":
        return "SBAR"
    below = [tree.relations[child] for child in tree.children[word]]
    if not SUBJECTS.isdisjoint(below):
        return "S"
    if "cop" in below:
        return "VP"
    return "PP" if "P" in slots else own_phrase(tree, word)


def _site(tree: Derivation, word: int) -> str:
    relation, head = tree.relations[word], tree.heads[word]
    siblings = tree.children[head]
    if relation in ("advmod", "advcl", "obl", "obl:unmarked"):
        if any(word < s < head and tree.relations[s] in SUBJECTS for s in siblings):
            return "S"
        if relation == "advmod":
            phrase = PHRASE_OF.get(tree.pos[head], "X")
            copula = phrase == "NP" and any(tree.relations[s] == "cop" for s in siblings)
            return "VP" if copula else phrase
    return _SITE_OF.get(relation, "X")


def elementary_tree(tree: Derivation, word: int) -> ElementaryTree:
    pos, head = tree.pos[word], tree.heads[word]
    if pos in PUNCTUATION:  # punctuation adjoins anywhere, from either side
        return ElementaryTree(pos, (), pos, (), "", False)
    left: list[str] = []
    right: list[str] = []
    for child in tree.children[word]:
        if filled := slot(tree, child):
            (left if child < word else right).append(filled)
    site = "" if head == ROOT or slot(tree, word) else _site(tree, word)
    root = _root(tree, word, left + right)
    return ElementaryTree(root, tuple(left), pos, tuple(right), site, bool(site) and word < head)


def supertags(tree: Derivation) -> tuple[str, ...]:
    return tuple(supertag(elementary_tree(tree, word)) for word in range(len(tree)))
