"""The derivation tree: which word's elementary tree each word attaches to, and how."""

from dataclasses import dataclass
from functools import cached_property

ROOT = -1

# Penn Treebank tags, with punctuation and symbols merged into a few readable classes.
PARTS_OF_SPEECH = tuple(
    "CC CD DT EX FW IN JJ JJR JJS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB X COMMA STOP HYPH PUNCT".split()
)
PUNCTUATION = frozenset({"COMMA", "STOP", "HYPH", "PUNCT"})

# Universal Dependencies relations, with the subtypes that decide a tree's shape or roles.
RELATIONS = tuple(
    "root nsubj nsubj:pass csubj expl obj iobj ccomp xcomp obl obl:agent obl:unmarked advcl "
    "advmod aux aux:pass cop mark case det det:predet amod nummod compound compound:prt nmod "
    "nmod:poss nmod:unmarked acl acl:relcl appos flat fixed conj cc parataxis discourse "
    "vocative list punct dep".split()
)


@dataclass(frozen=True)
class Derivation:
    """A sentence's words with their parts of speech, heads (ROOT for the top) and relations."""

    words: tuple[str, ...]
    pos: tuple[str, ...]
    heads: tuple[int, ...]
    relations: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def children(self) -> list[list[int]]:
        """Each word's dependents, left to right."""
        children: list[list[int]] = [[] for _ in self.words]
        for word, head in enumerate(self.heads):
            if head != ROOT:
                children[head].append(word)
        return children

    def top(self, start: int, end: int) -> int:
        """The word that heads words[start:end]: the nearest to the root, then the first."""
        return min(range(start, end), key=self.depths.__getitem__)

    @cached_property
    def depths(self) -> list[int]:
        depths = [0] * len(self)
        for word in self.top_down():
            for child in self.children[word]:
                depths[child] = depths[word] + 1
        return depths

    def top_down(self) -> list[int]:
        """The words, each before its dependents."""
        order = [word for word, head in enumerate(self.heads) if head == ROOT]
        for word in order:
            order.extend(self.children[word])
        return order
