"""The derivation that results from applying edits to a sentence.

A rule's stored tags describe it where it was learned. In its new place its head takes over the
role of the words it replaces, and their dependents. Supertags are then read off the new tree.
"""

from collections.abc import Iterator, Sequence

from grammar.trees.derivation import ROOT, Derivation
from pivot.planning.edits import OUTSIDE, Edit

# A node is a source position, or (edit, symbol) for a word that an edit brings.
Node = int | tuple[int, int]

# Relations of words that hang on a word further right, as "of" does in "a lot of".
_LEANING = frozenset("case mark det det:predet amod nummod compound nmod:poss aux cop cc".split())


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
        main = new[next((at for at in loose if at not in leaning), loose[-1])]
        # The word after the edit that its last word hangs on, and whether that hangs on the edit.
        last, after = edit.end - 1, None
        if not edit.gaps and self.relation[last] in _LEANING and self.head[last] not in old:
            after = self.head[last]
        governed = after is not None and self.head[after] in old
        was_marked = after is not None and self.relation[last] == "case"

        heir = main  # takes the dependents of the old words
        if governed and after is not None and leaning == loose:  # a lot of -> many
            heir = main = after
        elif after == role[0] and leaning and leaning != loose and after is not None:  # and back
            role = self.head[after], self.relation[after]
            self.attach(after, main, "nmod")
        inside = range(edit.start, edit.end)
        for node, head in self.head.items():
            if head in old and (head not in fillers or node not in inside):
                self.head[node] = heir
        complement = after if governed or self.head.get(after) == main else self._next(edit, main)  # type: ignore[arg-type]
        for at, (node, symbol) in enumerate(zip(new, edit.target, strict=True)):
            if symbol.head != OUTSIDE:
                self.attach(node, new[symbol.head], symbol.relation)
            elif at in leaning and (main not in new or at > new.index(main)):
                self.attach(node, complement or main, symbol.relation)
            else:
                self.attach(node, main, symbol.relation)
        self.attach(main, *role)
        if complement is not None and complement != main:  # look after <-> mind
            marked = any(edit.target[at].relation == "case" for at in leaning)
            if marked != was_marked and self.relation[complement] in ("obj", "obl"):
                self.relation[complement] = "obl" if marked else "obj"
        for node in edit.replaced:
            del self.head[node]

    def _next(self, edit: Edit, head: Node) -> Node | None:
        """The first dependent of `head` after an edit."""
        later = (n for n, h in self.head.items() if h == head and isinstance(n, int))
        return next((n for n in later if n >= edit.end and self.relation[n] != "punct"), None)


def graft(source: Derivation, edits: Sequence[Edit]) -> tuple[Derivation, list[Node]]:
    """Apply the edits of one derivation. Return the new tree, and where each word comes from."""
    tree = _Tree(source)
    for number in sorted(range(len(edits)), key=lambda n: (edits[n].start, -edits[n].end)):
        tree.apply(number, edits[number])
    nodes = list(_order(edits, 0, len(source)))
    position: dict[Node, int] = {node: at for at, node in enumerate(nodes)} | {ROOT: ROOT}
    words, pos = [], []
    for node in nodes:
        symbol = None if isinstance(node, int) else edits[node[0]].target[node[1]]
        words.append(symbol.word if symbol else source.words[node])  # type: ignore[index]
        pos.append(symbol.pos if symbol else source.pos[node])  # type: ignore[index]
    heads = tuple(position[tree.head[node]] for node in nodes)
    return Derivation(
        tuple(words), tuple(pos), heads, tuple(tree.relation[n] for n in nodes)
    ), nodes
