"""An edit is one rule applied at one place in a sentence."""

from dataclasses import dataclass
from typing import NamedTuple

from pivot.table.table import Rule

OUTSIDE = -1
GOOD_SCORE, _PRIOR_SPREAD = 4.1, 2.5
Span = tuple[int, int]


class Symbol(NamedTuple):
    """A word or a gap of an edit's target side."""

    word: str  # empty for a gap
    gap: int  # 1 or 2, in source order; 0 for a word
    pos: str
    head: int  # another symbol, or OUTSIDE
    relation: str


@dataclass
class Edit:
    start: int
    end: int
    gaps: tuple[Span, ...]  # source spans that the edit keeps, and may move
    target: tuple[Symbol, ...]
    rule: Rule
    context: int = 0  # words at the rule's edges that it leaves as they are
    table: int = 0  # which of the planner's tables, from the top
    reinflected: bool = False
    features: tuple[float, ...] = ()
    lm_gain: float = 0.0
    logit: float = 0.0  # the log odds that this edit is a good paraphrase here

    @property
    def prior(self) -> float:
        """The rule's score, centred and spread as the SCPN takes it."""
        return _PRIOR_SPREAD * (self.rule.score - GOOD_SCORE)

    @property
    def replaced(self) -> list[int]:
        """The source words that the edit removes."""
        words = list(range(self.start, self.end))
        for start, end in reversed(self.gaps):
            del words[start - self.start : end - self.start]
        return words

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(symbol.word for symbol in self.target if not symbol.gap)

    @property
    def shape(self) -> tuple[object, ...]:
        """Edits of one shape differ only in their words, and so share their supertags."""
        return (self.start, self.end, self.gaps, *(s.gap or s.pos for s in self.target))

    def filled(self, source: tuple[str, ...]) -> list[str]:
        """The target's words, with the source's words in its gaps."""
        return [
            word
            for symbol in self.target
            for word in (source[slice(*self.gaps[symbol.gap - 1])] if symbol.gap else [symbol.word])
        ]
