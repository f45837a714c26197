"""The derived tree: the phrases that result when a derivation's trees are combined.

A word's tree has a spine of nodes above its anchor. Its dependents join the spine from the
inside out, each at the height its relation calls for. Substitution fills a node that is there,
and adjoining adds one. Parts of names, degree words and sentence adverbs join as sisters. NOM is
a noun phrase still short of its determiner, which rules such as `the NOM of NP` need.
"""

from typing import NamedTuple

from grammar.trees.derivation import PUNCTUATION, Derivation
from grammar.trees.elementary import SUBJECTS, own_phrase

_OWN, _MODIFIED, _PP, _VP, _AUXILIARY, _S, _SBAR, _JOINED = range(8)
_ADDS_NODE = (_MODIFIED, _AUXILIARY, _JOINED)
_LABEL_AT = {_PP: "PP", _VP: "VP", _AUXILIARY: "VP", _S: "S", _SBAR: "SBAR"}
_POSTMODIFIERS = frozenset("nmod nmod:unmarked acl acl:relcl appos conj advmod".split())
_CLAUSAL = frozenset("obl obl:unmarked obl:agent advcl ccomp xcomp obj iobj".split())
_DETERMINERS = frozenset("det nmod:poss".split())
_PREMODIFIERS = _DETERMINERS | {"det:predet", "amod", "nummod"}
_ADJUNCTS = frozenset("obl obl:unmarked advcl advmod".split())
_LOOSE = frozenset("parataxis list discourse vocative".split())
_BARE = frozenset("aux aux:pass cop amod compound nummod flat fixed case mark compound:prt".split())


class Phrase(NamedTuple):
    start: int
    end: int
    label: str


def _height(tree: Derivation, child: int, phrase: str, copula: bool) -> int:
    relation, before = tree.relations[child], child < tree.heads[child]
    if relation in SUBJECTS:
        return _S
    if relation == "cop":
        return _VP
    if relation in ("aux", "aux:pass"):
        return _AUXILIARY
    if relation == "mark":
        return _AUXILIARY if tree.pos[child] == "TO" else _SBAR
    if relation == "case":
        return _PP if before else _MODIFIED
    if relation in _LOOSE:
        return _OWN if before else _JOINED
    if relation == "conj" and (phrase == "VP" or copula):
        below = {tree.relations[c] for c in tree.children[child]}
        if below & SUBJECTS:
            return _JOINED
        if phrase == "VP" or "cop" in below or own_phrase(tree, child) == "VP":
            return _AUXILIARY
    if phrase == "VP":
        return _AUXILIARY if before and relation == "advmod" else _VP
    if copula and (relation == "advcl" or (phrase == "NP" and relation in ("advmod", *_CLAUSAL))):
        return _VP
    if not before and (relation == "conj" or (phrase == "NP" and relation in _POSTMODIFIERS)):
        return _MODIFIED
    return _OWN


def _attachments(tree: Derivation, word: int, phrase: str) -> list[tuple[int, int]]:
    """(height, dependent) in the order of joining.

    Outermost punctuation and conjunctions are left out: they fall to the node above.
    """
    children = tree.children[word]
    copula = any(tree.relations[child] == "cop" for child in children)
    joins = []
    for side in ([c for c in reversed(children) if c < word], [c for c in children if c > word]):
        height = _VP if phrase == "VP" else _OWN
        for child in side:
            if tree.pos[child] not in PUNCTUATION and tree.relations[child] != "cc":
                height = max(height, _height(tree, child, phrase, copula))
                joins.append((height, child))
    joins.sort(key=lambda join: (join[0], abs(join[1] - word)))
    return joins


def _projects(tree: Derivation, word: int, phrase: str) -> bool:
    """Whether a word with no dependents is a phrase by itself."""
    return phrase != tree.pos[word] and tree.relations[word] not in _BARE


def phrases(tree: Derivation) -> list[Phrase]:
    """The derived tree's nodes below the root, each after those it contains."""
    found: list[Phrase] = []
    extent = [(word, word + 1) for word in range(len(tree))]
    for word in reversed(tree.top_down()):
        start, end = extent[word]
        label = own_phrase(tree, word)
        joins = _attachments(tree, word, label) if tree.children[word] else []
        pending = _projects(tree, word, label)
        label = "XP" if label == tree.pos[word] else label
        level = _VP if label == "VP" else _OWN
        determined = False
        for height, child in joins:
            relation = tree.relations[child]
            if height == _OWN and label == "NP" and relation in _PREMODIFIERS:
                found.append(Phrase(start, end, "NP" if determined else "NOM"))
                determined = determined or relation in _DETERMINERS
            elif pending and (height != level or height in _ADDS_NODE):
                found.append(Phrase(start, end, label))
            elif height == _VP and relation in _ADJUNCTS and child > word and end - start > 1:
                found.append(
                    Phrase(start, end, label)
                )  # a lone verb keeps its first PP as a sister
            start, end = min(start, extent[child][0]), max(end, extent[child][1])
            level, label, pending = height, _LABEL_AT.get(height, label), True
        if pending:
            if tree.relations[word] == "acl:relcl":
                label = "SBAR"
            found.append(Phrase(start, end, label))
        extent[word] = (start, end)
    return found


def bracketed(tree: Derivation) -> str:
    """The derived tree on one line, in Penn Treebank notation."""
    opening: list[list[str]] = [[] for _ in tree.words]
    closing = [0] * len(tree)
    for start, end, label in [*phrases(tree), Phrase(0, len(tree), "ROOT")]:
        opening[start].insert(0, f"({label} ")
        closing[end - 1] += 1
    words = (word.replace("(", "-LRB-").replace(")", "-RRB-") for word in tree.words)
    return " ".join(
        f"{''.join(before)}({pos} {word}){')' * after}"
        for before, pos, word, after in zip(opening, tree.pos, words, closing, strict=True)
    )
