"""The k best derivations of a sentence under a synchronous grammar.

A derivation is a set of rule applications, each either apart from the others or inside a gap of
one of them; all other words are copied. The chart keeps its k best for each number of changed
words, so that a reward for change that levels off can still be applied exactly.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from pivot.planning.edits import Span


class Application(NamedTuple):
    start: int
    end: int
    gaps: tuple[Span, ...]
    score: float
    changed: int


Scored = tuple[float, tuple[int, ...]]  # a score, and the numbers of the applications
Cell = dict[int, list[Scored]]  # by words changed; best first


def best_derivations(applications: Sequence[Application], length: int, k: int, enough: int) -> Cell:
    """The k best derivations for each count of changed words, counted up to `enough`."""
    ending_at = defaultdict(list)
    for number, application in enumerate(applications):
        ending_at[application.end].append(number)

    def join(left: Cell, right: Cell, into: Cell) -> Cell:
        for changed_left, firsts in left.items():
            for changed_right, seconds in right.items():
                # The i-th best of one list and the j-th of another trail i * j - 1 other pairs.
                into.setdefault(min(changed_left + changed_right, enough), []).extend(
                    (score + other, used + more)
                    for rank, (score, used) in enumerate(firsts, 1)
                    for other, more in seconds[: k // rank]
                )
        return into

    def pruned(cell: Cell) -> Cell:
        return {changed: heapq.nlargest(k, found) for changed, found in cell.items()}

    @cache
    def applied(number: int) -> Cell:
        application = applications[number]
        cell: Cell = {min(application.changed, enough): [(application.score, (number,))]}
        for gap in application.gaps:
            cell = pruned(join(cell, covered(*gap), {}))
        return cell

    @cache
    def covered(start: int, end: int) -> Cell:
        cells: dict[int, Cell] = {start: {0: [(0.0, ())]}}  # derivations of words[start:position]
        for position in range(start + 1, end + 1):
            fitting = [n for n in ending_at[position] if applications[n].start >= start]
            cell = cells[position - 1]
            if fitting:
                cell = {changed: list(found) for changed, found in cell.items()}
                for number in fitting:
                    join(cells[applications[number].start], applied(number), cell)
                cell = pruned(cell)
            cells[position] = cell
        return cells[end]

    return covered(0, length)
