"""The seam between the statistical half and the neural half."""

from dataclasses import dataclass
from typing import NamedTuple

from pivot.planning.edits import Span

NEW = -1


class Arc(NamedTuple):
    """One rule's words for the slots of a choice. They are taken together or not at all."""

    words: tuple[str, ...]
    logit: float  # the planner's log odds that they are a good paraphrase here
    prior: float  # from the rule's score in its table
    rule: str


class Choice(NamedTuple):
    """Alternatives, best first, for some slots. A gap's slots may lie between them."""

    slots: tuple[int, ...]
    span: Span  # the source words that they rewrite, gaps included
    head: int  # the source word that heads that span
    arcs: tuple[Arc, ...]


@dataclass(frozen=True)
class Plan:
    """A target supertag for each slot and, optionally, what may fill the slots."""

    tags: tuple[str, ...]
    origins: tuple[int, ...] = ()  # the source word that each slot copies, or NEW
    lattice: tuple[Choice, ...] = ()
    score: float = 0.0  # the part of the log-linear score that no choice of arcs alters

    def best_words(self, source: tuple[str, ...]) -> tuple[str, ...]:
        """The sentence that the best arc of every choice gives."""
        words = ["" if origin == NEW else source[origin] for origin in self.origins]
        for choice in self.lattice:
            for at, word in zip(choice.slots, choice.arcs[0].words, strict=True):
                words[at] = word
        return tuple(words)
