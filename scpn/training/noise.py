"""Rewriting a human sentence into a noisy source for the SCPN to restore."""

import math
import random

from grammar.analysis import Analysis
from grammar.trees.derivation import PUNCTUATION, Derivation
from grammar.trees.derived import phrases
from grammar.trees.elementary import SUBJECTS
from pivot.planning.edits import OUTSIDE, Edit, Symbol
from pivot.planning.planner import PivotPlanner
from pivot.table.table import Rule

_WORDS_PER_EDIT = 4
_LEAST_PRIOR = -3.0
_MOVE = Rule("S", "", "", 0.0, ())


def rewordings(analysis: Analysis, planner: PivotPlanner, rng: random.Random) -> list[Edit]:
    """Edits by the table's rules that neither overlap nor touch, the likelier ones more often."""
    likely = [edit for edit in planner.matches(analysis) if edit.prior > _LEAST_PRIOR]
    drawn = sorted(likely, key=lambda e: rng.expovariate(math.exp(e.prior / 2 + bool(e.gaps))))
    chosen: list[Edit] = []
    for edit in drawn:
        apart = all(edit.end < other.start or other.end < edit.start for other in chosen)
        if apart and planner.admit(analysis.tree, edit):
            chosen.append(edit)
            if len(chosen) > len(analysis.tree) // _WORDS_PER_EDIT:
                break
    return sorted(chosen, key=lambda edit: edit.start)


def movements(tree: Derivation) -> list[Edit]:
    """Ways to move an adjunct from one end of the main clause to the other.

    Few learned rules reorder, and without these the network would only learn to copy in order.
    """
    root = tree.top(0, len(tree))
    subjects = [child for child in tree.children[root] if tree.relations[child] in SUBJECTS]
    last = len(tree) - (tree.pos[-1] in PUNCTUATION)
    extents = {tree.top(start, end): (start, end) for start, end, _ in phrases(tree)}
    clause = Symbol("", 0, tree.pos[root], OUTSIDE, "root")
    found = []
    for word in tree.children[root] if subjects else ():
        if (
            tree.relations[word] not in ("obl", "obl:unmarked", "advcl", "advmod")
            or word not in extents
        ):
            continue
        start, end = extents[word]
        adjunct = Symbol("", 0, tree.pos[word], 0, tree.relations[word])
        if start == 0 and end <= subjects[0] and end <= root:
            gaps = (0, end), (end + (tree.pos[end] == "COMMA"), last)
            found.append(
                Edit(0, last, gaps, (clause._replace(gap=2), adjunct._replace(gap=1)), _MOVE)
            )
        elif end == last and start > root:
            gaps = (0, start - (tree.pos[start - 1] == "COMMA")), (start, last)
            comma = Symbol(",", 0, "COMMA", 0, "punct")
            target = adjunct._replace(gap=2, head=2), comma, clause._replace(gap=1)
            found.append(Edit(0, last, gaps, target, _MOVE))
    return [
        edit for edit in found if all(a < b for a, b in edit.gaps) and root not in edit.replaced
    ]
