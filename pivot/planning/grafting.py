"""The derivation that results from applying edits to a sentence.

A rule's stored tags describe it where it was learned. In its new place its head takes over the
role of the words it replaces, and their dependents. Supertags are then read off the new tree.
"""

from collections.abc import Iterator, Sequence

from grammar.trees.derivation import ROOT, Derivation
from pivot.planning.edits import OUTSIDE, Edit
from pivot.planning.plan import NEW

# A node is a source position, or (edit, symbol) for a word that an edit brings.
Node = int | tuple[int, int]

# Relations of words that hang on a word further right, as "of" does in "a lot of".
_LEANING = frozenset("case mark det det:predet amod nummod compound nmod:poss aux cop cc".split())
_OBJECTS = ("obj", "obl")


def _order(edits: Sequence[Edit], start: int, end: int) -> Iterator[Node]:
    while start < end:
        here = [n for n, edit in enumerate(edits) if edit.start == start and edit.end <= end]
        if not here:
            yield start
            start += 1
            continue
        number = max(here, key=lambda n: edits[n].end)
        for at, symbol in enumerate(edits[number].target):
            if symbol.gap:
                yield from _order(edits, *edits[number].gaps[symbol.gap - 1])
            else:
                yield number, at
        start = edits[number].end


class _Tree:
    def __init__(self, source: Derivation) -> None:
        self.head: dict[Node, Node] = dict(enumerate(source.heads))
        self.relation: dict[Node, str] = dict(enumerate(source.relations))

    def attach(self, node: Node, head: Node, relation: str) -> None:
        self.head[node], self.relation[node] = head, relation

    def depth(self, node: Node) -> int:
        return 0 if node == ROOT else 1 + self.depth(self.head[node])

    def apply(self, number: int, edit: Edit) -> None:
        fillers = [min(range(*gap), key=self.depth) for gap in edit.gaps]
        old = [*edit.replaced, *fillers]
        new: list[Node] = [
            fillers[symbol.gap - 1] if symbol.gap else (number, at)
            for at, symbol in enumerate(edit.target)
        ]
        top = min(old, key=self.depth)
        role = self.head[top], self.relation[top]
        loose = [at for at, symbol in enumerate(edit.target) if symbol.head == OUTSIDE]
        leaning = [at for at in loose if edit.target[at].relation in _LEANING]
        main_at = next((at for at in loose if at not in leaning), loose[-1])
        main = new[main_at]  # takes the old words' role and their dependents

        complement = None  # the word outside that the new words' preposition belongs to
        last, was_marked = edit.end - 1, False
        if not edit.gaps and self.relation[last] in _LEANING and self.head[last] not in old:
            leaned_on, was_marked = self.head[last], self.relation[last] == "case"
            if self.head[leaned_on] in old:
                complement = leaned_on
                if leaning == loose:  # a lot of -> many
                    main, main_at = leaned_on, -1
            elif leaned_on == role[0] and leaning and leaning != loose:  # many -> a lot of
                complement, role = leaned_on, (self.head[leaned_on], self.relation[leaned_on])
                self.attach(leaned_on, main, "nmod")

        inside = range(edit.start, edit.end)
        for node, head in self.head.items():
            if head in old and (head not in fillers or node not in inside):
                self.head[node] = main
        complement = self._next(edit, main) if complement is None else complement
        for at, (node, symbol) in enumerate(zip(new, edit.target, strict=True)):
            if symbol.head != OUTSIDE:
                self.attach(node, new[symbol.head], symbol.relation)
            else:
                leans = at in leaning and at > main_at
                self.attach(node, complement if leans else main, symbol.relation)
        self.attach(main, *role)
        marked = any(edit.target[at].relation == "case" for at in leaning)
        if complement != main and marked != was_marked and self.relation[complement] in _OBJECTS:
            self.relation[complement] = "obl" if marked else "obj"  # look after <-> mind
        for node in edit.replaced:
            del self.head[node]

    def _next(self, edit: Edit, head: Node) -> Node:
        """The first dependent of `head` after an edit, or else `head` itself."""
        later = (n for n, h in self.head.items() if h == head and isinstance(n, int))
        return next((n for n in later if n >= edit.end and self.relation[n] != "punct"), head)


def origins_of(nodes: Sequence[Node]) -> tuple[int, ...]:
    """The source position behind each word of a grafted tree, or NEW."""
    return tuple(node if isinstance(node, int) else NEW for node in nodes)


def graft(source: Derivation, edits: Sequence[Edit]) -> tuple[Derivation, list[Node]]:
    """Apply the edits of one derivation. Return the new tree, and where each word comes from."""
    tree = _Tree(source)
    for number in sorted(range(len(edits)), key=lambda n: (edits[n].start, -edits[n].end)):
        tree.apply(number, edits[number])
    nodes = list(_order(edits, 0, len(source)))
    position: dict[Node, int] = {node: at for at, node in enumerate(nodes)} | {ROOT: ROOT}
    words, pos = [], []
    for node in nodes:
        if isinstance(node, int):
            words.append(source.words[node])
            pos.append(source.pos[node])
        else:
            symbol = edits[node[0]].target[node[1]]
            words.append(symbol.word)
            pos.append(symbol.pos)
    heads = tuple(position[tree.head[node]] for node in nodes)
    return Derivation(
        tuple(words), tuple(pos), heads, tuple(tree.relation[n] for n in nodes)
    ), nodes
