"""The pivot planner: a table's rules propose target supertags and lexical alternatives."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import mul

from grammar.analysis import Analysis
from grammar.trees.derivation import PUNCTUATION, Derivation
from grammar.trees.elementary import supertags
from grammar.words.lexicon import WORD_CLASS
from pivot.planning.chart import Application, best_derivations
from pivot.planning.edits import OUTSIDE, Edit, Span, Symbol
from pivot.planning.features import DEFAULT_WEIGHTS, FEATURES, Knowledge, Situation
from pivot.planning.grafting import graft, origins_of
from pivot.planning.matching import Matcher, Parse
from pivot.planning.ngrams import BEGIN, END
from pivot.planning.plan import Arc, Choice, Plan
from pivot.planning.screening import Screen
from pivot.table.table import Table

ARCS_PER_CHOICE = 5
_MOST_CHOICES = 40  # in one sentence's chart


@dataclass(frozen=True)
class PlannerWeights:
    """A derivation scores ln p(every edit is good), plus a reward for the words it changes."""

    edit: Mapping[str, float] = field(default_factory=lambda: DEFAULT_WEIGHTS)
    change: float = 1.5  # the whole reward, earned in proportion up to `enough`
    enough: float = 0.15  # a share of the sentence's words
    interaction: float = 0.3  # for each nat that edits lose together but not one by one
    least: float = 0.45  # edits less likely than this to be good are not planned


def log_sigmoid(logit: float) -> float:
    return min(logit, 0.0) - math.log1p(math.exp(-abs(logit)))


def source_side(tree: Derivation, edit: Edit) -> tuple[Symbol, ...]:
    """What an edit replaces, in the form of a target side; heads only say inside or OUTSIDE."""
    side = []
    for i in range(edit.start, edit.end):
        gap = next((n for n, (a, b) in enumerate(edit.gaps, 1) if a <= i < b), 0)
        if not gap or i == tree.top(*edit.gaps[gap - 1]):
            head = 0 if edit.start <= tree.heads[i] < edit.end else OUTSIDE
            side.append(
                Symbol("" if gap else tree.words[i], gap, tree.pos[i], head, tree.relations[i])
            )
    return tuple(side)


def _changed(tree: Derivation, edit: Edit) -> int:
    """Words replaced, added or dropped, and the words of the shorter gap if two change places."""
    old, new = Counter(tree.words[i] for i in edit.replaced), Counter(edit.words)
    swapped = [symbol.gap for symbol in edit.target if symbol.gap] == [2, 1]
    moved = min(b - a for a, b in edit.gaps) if swapped else 0
    return max((old - new).total(), (new - old).total(), 1) + moved


def _uppermost(edits: Sequence[Edit]) -> list[Edit]:
    """Where a table has an edit for a word, the tables under it give way."""
    top: dict[int, int] = {}
    for edit in edits:
        top |= {word: min(edit.table, top.get(word, edit.table)) for word in edit.replaced}
    return [edit for edit in edits if all(top[word] == edit.table for word in edit.replaced)]


class PivotPlanner:
    def __init__(
        self, tables: Sequence[Table], known: Knowledge, weights: PlannerWeights, parse: Parse
    ) -> None:
        self.known, self.weights = known, weights
        self._matchers = [Matcher(table, parse, rank) for rank, table in enumerate(tables)]
        self._screen = Screen(known.lexicon)
        self._edit_weights = [weights.edit.get(feature.name, 0.0) for feature in FEATURES]

    def _suits(self, tree: Derivation, edit: Edit) -> bool:
        """Whether an edit neither repeats a word of the sentence nor moves or strands a part."""
        old = {tree.words[i] for i in edit.replaced}
        for symbol in edit.target:
            fresh = symbol.pos in WORD_CLASS and symbol.word and symbol.word not in old
            if fresh and symbol.word in tree.words:
                return False
        if any(tree.pos[tree.top(*gap)] in ("PRP", "DT", "WP", "WDT") for gap in edit.gaps):
            return False  # a pronoun's case and place depend on the words around it
        outside = [
            c for i in edit.replaced for c in tree.children[i] if not edit.start <= c < edit.end
        ]
        return not any(tree.relations[c] in ("compound:prt", "fixed") for c in outside) and not any(
            tree.relations[i] in ("compound:prt", "fixed")
            and not edit.start <= tree.heads[i] < edit.end
            for i in edit.replaced
        )

    def _with_articles(self, words: Sequence[str]) -> list[str]:
        """The language model should not blame an edit for an a or an that will be respelled."""
        article, following = self.known.lexicon.article, [*words[1:], END]
        return [
            article(b) if a in ("a", "an") else a for a, b in zip(words, following, strict=True)
        ]

    def _add_lm_gains(self, words: tuple[str, ...], edits: Sequence[Edit]) -> None:
        reach, padded = self.known.ngrams.order, (BEGIN, *words, END)
        windows = []
        for edit in edits:
            before = padded[max(edit.start + 1 - reach, 0) : edit.start + 1]
            after = padded[edit.end + 1 : edit.end + reach]
            for middle in (edit.filled(words), words[edit.start : edit.end]):
                windows.append(self._with_articles([*before, *middle, *after]))
        logs = self.known.ngrams.log_probabilities(windows)
        for edit, gain in zip(edits, (logs[::2] - logs[1::2]).tolist(), strict=True):
            edit.lm_gain = gain

    def matches(self, analysis: Analysis, spans: Sequence[Span] | None = None) -> list[Edit]:
        """What the tables propose, neither screened nor scored."""
        return [edit for matcher in self._matchers for edit in matcher.edits(analysis, spans)]

    def admit(self, tree: Derivation, edit: Edit) -> bool:
        """Screen an edit, and put its verb into the source's form."""
        target = self._screen.fitted(source_side(tree, edit), edit.target)
        if target is None:
            return False
        proposed, edit.target = edit.words, target
        edit.reinflected = edit.words != proposed
        return self._suits(tree, edit)

    def edits(self, analysis: Analysis, spans: Sequence[Span] | None = None) -> list[Edit]:
        """Each distinct edit that passes the screen, scored in its context, best first."""
        tree = analysis.tree
        proposals: dict[object, list[Edit]] = {}
        for edit in self.matches(analysis, spans):
            if self.admit(tree, edit):
                key = (edit.start, edit.end, edit.gaps, *(s.gap or s.word for s in edit.target))
                proposals.setdefault(key, []).append(edit)
        best = [
            (max(same, key=lambda e: (-e.table, e.rule.score)), len(same))
            for same in proposals.values()
        ]
        edits = [edit for edit, _ in best]
        self._add_lm_gains(tree.words, edits)
        for edit, support in best:
            situation = Situation(edit, tree, self.known, support)
            edit.features = tuple([float(feature.value(situation)) for feature in FEATURES])
            edit.logit = sum(map(mul, self._edit_weights, edit.features))
        return sorted(edits, key=lambda edit: -edit.logit)

    def plans(self, analysis: Analysis, k: int) -> list[Plan]:
        """The k best plans that change something, best first."""
        tree, weights = analysis.tree, self.weights
        likely = [
            e for e in self.edits(analysis) if log_sigmoid(e.logit) >= math.log(weights.least)
        ]
        choices = group_by_shape(_uppermost(likely))[:_MOST_CHOICES]
        applications = [
            Application(
                best.start, best.end, best.gaps, log_sigmoid(best.logit), _changed(tree, best)
            )
            for best, *_ in choices
        ]
        enough = max(
            1, math.ceil(weights.enough * sum(p not in PUNCTUATION for p in tree.pos) - 1e-9)
        )
        derivations = [
            (score + reward, reward, used)
            for changed, found in best_derivations(applications, len(tree), k, enough).items()
            if (reward := weights.change * changed / enough)
            for score, used in found
        ]
        ranked = []
        for score, reward, used in sorted(derivations, reverse=True)[:k]:
            chosen = [choices[number] for number in used]
            edits = [group[0] for group in chosen]
            ranked.append((score, reward, sum(e.lm_gain for e in edits), make_plan(tree, chosen)))
        outputs = [tree.words, *(plan.best_words(tree.words) for *_, plan in ranked)]
        old, *new = self.known.ngrams.log_probabilities(
            [self._with_articles((BEGIN, *words, END)) for words in outputs]
        ).tolist()
        plans = []
        for (score, reward, gain, plan), together in zip(ranked, new, strict=True):
            loss = weights.interaction * min(together - old - gain, 0.0)
            plans.append((score + loss, replace(plan, score=reward + loss)))
        return [plan for _, plan in sorted(plans, key=lambda pair: -pair[0])]


def group_by_shape(edits: Sequence[Edit]) -> list[list[Edit]]:
    """Merge the edits that give the same supertags to the same words, keeping their order."""
    groups: dict[object, list[Edit]] = {}
    for edit in edits:
        groups.setdefault(edit.shape, []).append(edit)
    return [group[:ARCS_PER_CHOICE] for group in groups.values()]


def make_plan(tree: Derivation, chosen: Sequence[Sequence[Edit]]) -> Plan:
    """The plan for a derivation, given as one group of alternative edits for each place."""
    target, nodes = graft(tree, [group[0] for group in chosen])
    lattice = tuple(
        Choice(
            tuple(
                at for at, node in enumerate(nodes) if isinstance(node, tuple) and node[0] == number
            ),
            (group[0].start, group[0].end),
            tree.top(group[0].start, group[0].end),
            tuple(Arc(edit.words, edit.logit, edit.prior, str(edit.rule)) for edit in group),
        )
        for number, group in enumerate(chosen)
    )
    return Plan(supertags(target), origins_of(nodes), lattice)
