"""The log-linear model that judges an edit in its sentence.

Each feature is declared once, with the weight it has until a model's own weights are fitted.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grammar.trees.derivation import Derivation
from grammar.words.lexicon import WORD_CLASS, Lexicon
from grammar.words.vectors import WordVectors
from pivot.planning.edits import GOOD_SCORE, Edit
from pivot.planning.ngrams import NgramModel
from pivot.rules.features import FEATURE_NAMES
from pivot.rules.features import FEATURES as RULE_FEATURES

_PIVOTS = FEATURE_NAMES.index("log_pivots")
# The others are worked out again here, where the words' tags are known.
_FROM_THE_RULE = [
    (index, feature)
    for index, feature in enumerate(RULE_FEATURES)
    if feature.name not in ("identity", "vector_similarity", "synonym")
]


class Knowledge(NamedTuple):
    """What a planner knows of English, besides its table."""

    lexicon: Lexicon
    vectors: WordVectors
    ngrams: NgramModel


@dataclass
class Situation:
    """An edit in its sentence, with what several features need."""

    edit: Edit
    tree: Derivation
    known: Knowledge
    support: int  # rules, of any label or context, that propose this same edit

    def __post_init__(self) -> None:
        edit, tree = self.edit, self.tree
        replaced = edit.replaced
        self.old = tuple(tree.words[i] for i in replaced)
        self.old_pos = tuple(tree.pos[i] for i in replaced)
        self.new = edit.words
        self.new_pos = tuple(symbol.pos for symbol in edit.target if not symbol.gap)
        self.old_content = _content(self.old, self.old_pos)
        self.new_content = _content(self.new, self.new_pos)
        self.top = tree.top(edit.start, edit.end)
        self.word_class = WORD_CLASS.get(tree.pos[self.top], "")
        self.old_senses = self.known.lexicon.senses(self.old, self.old_pos)
        self.new_senses = self.known.lexicon.senses(self.new, self.new_pos)

    @cached_property
    def sense_ranks(self) -> tuple[int, int] | None:
        """How common the likeliest shared sense is for each side, from 0."""
        shared = [
            (i, self.new_senses.index(s))
            for i, s in enumerate(self.old_senses)
            if s in self.new_senses
        ]
        return min(shared, key=sum, default=None)

    @cached_property
    def broader(self) -> list[set[int]]:
        return [
            self.known.lexicon.related(s[:3], "broader") for s in (self.old_senses, self.new_senses)
        ]

    @cached_property
    def unigrams(self) -> list[list[float]]:
        return [list(map(self.known.ngrams.unigram, words)) for words in (self.old, self.new)]

    def governs(self, *relations: str) -> bool:
        """Whether the edit's head has such a dependent after the edit."""
        below = self.tree.children[self.top]
        return any(i >= self.edit.end and self.tree.relations[i] in relations for i in below)


class Feature(NamedTuple):
    name: str
    weight: float
    value: Callable[[Situation], float]


def _content(words: Sequence[str], pos: Sequence[str]) -> list[str]:
    return [word for word, tag in zip(words, pos, strict=True) if tag in WORD_CLASS]


def _similarity(s: Situation) -> float:
    return s.known.vectors.similarity(s.old_content or s.old, s.new_content or s.new)


def _in_compound(s: Situation) -> bool:
    return "compound" in s.tree.relations[max(s.top - 1, 0) : s.top + 1]


def _association(s: Situation) -> float:
    """The language model's gain, less what the words' own frequencies explain."""
    return max(-8.0, min(s.edit.lm_gain - sum(s.unigrams[1]) + sum(s.unigrams[0]), 8.0))


def _edge_changes(s: Situation, at: int) -> bool:
    """Whether a function word appears at, or vanishes from, one edge of the edit."""
    return (s.old_pos[at] in WORD_CLASS) != (s.new_pos[at] in WORD_CLASS)


def _next_is(s: Situation, *pos: str) -> bool:
    return s.edit.end < len(s.tree) and s.tree.pos[s.edit.end] in pos


def _rule_feature(index: int) -> Callable[[Situation], float]:
    typical = RULE_FEATURES[index].typical
    return lambda s: typical if (value := s.edit.rule.features[index]) is None else value


def _imported_score(s: Situation) -> float:
    """A rule from elsewhere has no count of pivots, so its own score must speak for it."""
    rule = s.edit.rule
    return rule.score - GOOD_SCORE + 1 if rule.features[_PIVOTS] is None else 0


FEATURES = (
    Feature("bias", -1.0, lambda s: 1.0),
    # The rule, as the table scored it.
    *(Feature(f.name, 2 * f.weight, _rule_feature(i)) for i, f in _FROM_THE_RULE),
    Feature("imported_score", 2.0, _imported_score),
    Feature("log_support", 0.3, lambda s: math.log(s.support)),
    Feature("rule_context", 0.2, lambda s: min(s.edit.context, 2)),
    Feature("constituent", 0.2, lambda s: s.edit.rule.label.isalpha()),
    Feature("gapped", 0.0, lambda s: bool(s.edit.gaps)),
    Feature("reinflected", -0.3, lambda s: s.edit.reinflected),
    # How the new words sit among their neighbours.
    Feature("lm_gain", 0.05, lambda s: min(max(s.edit.lm_gain, 0), 8)),
    Feature("lm_loss", 0.2, lambda s: max(min(s.edit.lm_gain, 0), -15)),
    Feature("association_gain", 0.05, lambda s: max(_association(s), 0)),
    Feature("association_loss", 0.1, lambda s: min(_association(s), 0)),
    Feature("old_rarity", 0.0, lambda s: -min(s.unigrams[0]) - 8),
    Feature("new_rarity", 0.0, lambda s: -min(s.unigrams[1]) - 8),
    # How close the two meanings are.
    Feature("similarity", 2.0, _similarity),
    Feature("synonym", 0.5, lambda s: s.sense_ranks is not None),
    Feature("usual_old_sense", 0.5, lambda s: 1 / (1 + s.sense_ranks[0]) if s.sense_ranks else 0),
    Feature("usual_new_sense", 0.3, lambda s: 1 / (1 + s.sense_ranks[1]) if s.sense_ranks else 0),
    Feature("broader", 0.0, lambda s: not s.broader[0].isdisjoint(s.new_senses)),
    Feature("narrower", 0.0, lambda s: not s.broader[1].isdisjoint(s.old_senses)),
    Feature("sibling", -0.5, lambda s: not s.sense_ranks and bool(s.broader[0] & s.broader[1])),
    Feature("old_polysemy", -0.1, lambda s: math.log1p(len(s.old_senses))),
    Feature("new_polysemy", 0.0, lambda s: math.log1p(len(s.new_senses))),
    # What is replaced, and what depends on it.
    Feature("noun", 0.0, lambda s: s.word_class == "n"),
    Feature("verb", 0.0, lambda s: s.word_class == "v"),
    Feature("adjective", 0.0, lambda s: s.word_class == "a"),
    Feature("adverb", 0.0, lambda s: s.word_class == "r"),
    Feature("preposition", -1.0, lambda s: s.old_pos in (("IN",), ("RP",), ("TO",))),
    Feature("old_length", 0.0, lambda s: len(s.old) - 1),
    Feature("new_length", 0.0, lambda s: len(s.new) - 1),
    Feature("same_tags", 0.3, lambda s: s.old_pos == s.new_pos),
    Feature("content_lost", -0.5, lambda s: len(s.old_content) > len(s.new_content)),
    Feature("content_added", -0.5, lambda s: len(s.old_content) < len(s.new_content)),
    Feature("left_edge_changes", -0.5, lambda s: _edge_changes(s, 0)),
    Feature("right_edge_changes", -0.3, lambda s: _edge_changes(s, -1)),
    Feature("in_compound", -0.5, _in_compound),
    Feature("before_preposition", -0.2, lambda s: _next_is(s, "IN", "TO")),
    Feature("governs_clause", -0.3, lambda s: s.governs("xcomp", "ccomp")),
    Feature("governs_object", 0.0, lambda s: s.governs("obj")),
)  # fmt: skip
DEFAULT_WEIGHTS = {feature.name: feature.weight for feature in FEATURES}
