"""Training examples for the SCPN. The target is always a sentence that a person wrote.

The grammar rewrites a real sentence into a noisy source. The planner then plans that source,
and the network learns to take the arcs that restore the original, or to reject them all.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from grammar.analysis import Analysis
from grammar.trees.derivation import Derivation
from grammar.trees.elementary import supertags
from pivot.planning.agreement import agree
from pivot.planning.edits import Edit, Span
from pivot.planning.grafting import graft, origins_of
from pivot.planning.plan import NEW, Plan
from pivot.planning.planner import ARCS_PER_CHOICE, PivotPlanner, make_plan
from scpn.neural.shortlists import Source
from scpn.training.noise import movements, rewordings

REJECTED = ""  # the target of a slot whose choice holds no right arc
_TAGS_ALONE = 0.25  # share of examples without their lattice
_MOVED = 0.8  # share of those in which an adjunct is moved, if one can be
_WITHHELD = 0.15  # share of right arcs taken out of their choice


class Example(NamedTuple):
    source: Source
    plan: Plan
    target: tuple[str, ...]
    origins: tuple[int, ...]  # the source word behind each target word, or NEW


def _alternatives(
    edits: Sequence[Edit], noisy: Derivation, original: tuple[str, ...], rng: random.Random
) -> tuple[list[Edit], tuple[str, ...]]:
    """One choice for a noisy span, and the words that restore it if the choice has them."""
    right = next((e for e in edits if tuple(e.filled(noisy.words)) == original), None)
    model = right or edits[0]
    group = [edit for edit in edits if edit.shape == model.shape][:ARCS_PER_CHOICE]
    if right in group and len(group) > 1 and rng.random() < _WITHHELD:
        group = [edit for edit in group if edit is not right]
    return group, model.words if right in group else (REJECTED,) * len(model.words)


def restoration(analysis: Analysis, planner: PivotPlanner, rng: random.Random) -> Example | None:
    """An example made from one sentence; None if no rule applies to it."""
    human = analysis.tree
    alone = rng.random() < _TAGS_ALONE
    moves = movements(human) if alone and rng.random() < _MOVED else []
    noise = [rng.choice(moves)] if moves else rewordings(analysis, planner, rng)
    if alone and not moves:
        del noise[1:]  # its words cannot be restored without a lattice, so they teach nothing
    if not noise:
        return None
    noisy, nodes = graft(human, noise)
    # An article left as it was would give the right arc away.
    rewriting = Plan(supertags(noisy), origins_of(nodes))
    noisy = replace(noisy, words=agree(noisy.words, rewriting, planner.known.lexicon))
    source = Source(noisy.words, rewriting.tags)
    if alone:
        origins = tuple(nodes.index(i) if i in nodes else NEW for i in range(len(human)))
        return Example(source, Plan(analysis.supertags), human.words, origins)
    spans: list[Span] = []
    shift = 0
    for edit in noise:
        size = len(edit.filled(human.words))
        spans.append((edit.start + shift, edit.start + shift + size))
        shift += size - (edit.end - edit.start)
    proposed = planner.edits(Analysis((), noisy), spans)
    choices = [
        _alternatives(here, noisy, human.words[edit.start : edit.end], rng)
        for edit, span in zip(noise, spans, strict=True)
        if (here := [other for other in proposed if (other.start, other.end) == span])
    ]
    if not choices:
        return None
    plan = make_plan(noisy, [group for group, _ in choices])
    target = [REJECTED if origin == NEW else noisy.words[origin] for origin in plan.origins]
    for choice, (_, words) in zip(plan.lattice, choices, strict=True):
        for at, word in zip(choice.slots, words, strict=True):
            target[at] = word
    return Example(source, plan, tuple(target), plan.origins)


def from_pair(first: Analysis, second: Analysis) -> Example:
    """Two sentences that mean the same: write the second from the first and its own tags."""
    origins = [NEW] * len(second.tree)
    matcher = SequenceMatcher(None, first.tree.words, second.tree.words, autojunk=False)
    for a, b, size in matcher.get_matching_blocks():
        origins[b : b + size] = range(a, a + size)
    source = Source(first.tree.words, first.supertags)
    return Example(source, Plan(second.supertags), second.tree.words, tuple(origins))
