"""A sentence as the planners see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grammar.text.tokens import Token, fold
from grammar.trees.derivation import Derivation
from grammar.trees.elementary import supertags


@dataclass(frozen=True)
class Analysis:
    """Tokens with their offsets, and their derivation, whose words are folded."""

    tokens: tuple[Token, ...]
    tree: Derivation
    fixed: frozenset[int] = frozenset()  # words that no rule may replace

    @classmethod
    def of(cls, tokens: Sequence[Token], tree: Derivation) -> "Analysis":
        return cls(tuple(tokens), replace(tree, words=tuple(map(fold, tree.words))))

    @cached_property
    def supertags(self) -> tuple[str, ...]:
        return supertags(self.tree)
