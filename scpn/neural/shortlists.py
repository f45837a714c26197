"""The words that the network may choose from at each slot of a plan."""

from enum import IntEnum
from typing import NamedTuple

from grammar.trees.elementary import read_supertag
from grammar.words.lexicon import Lexicon
from pivot.planning.plan import NEW, Plan

NO_ARC = -1


class Kind(IntEnum):
    COPY = 0  # a source word as it stands
    INFLECTION = 1  # another form of a source word
    FUNCTION_WORD = 2
    ARC = 3  # a rule's word
    REJECT = 4  # none of a choice's arcs; always first in its list


class Option(NamedTuple):
    word: str
    kind: Kind
    origin: int = NEW  # the source word that it uses up
    arc: int = NO_ARC
    last: str = ""  # the last word of its arc, so that "give up" and "give in" differ at "give"
    prior: float = 0.0


class Slot(NamedTuple):
    options: list[Option]
    anchor: int = NEW  # the source word that the plan ties this slot to
    choice: int = NO_ARC  # which of the plan's choices it belongs to


class Source(NamedTuple):
    """A sentence as the network reads it."""

    words: tuple[str, ...]
    tags: tuple[str, ...]


def _open_slot(source: Source, tag: str, lexicon: Lexicon) -> Slot:
    """With tags alone: every source word that can take the tag, and its function words."""
    wanted = read_supertag(tag).anchor
    options = [
        Option(form, Kind.COPY if form == word else Kind.INFLECTION, origin)
        for origin, (word, own) in enumerate(zip(source.words, source.tags, strict=True))
        for form in lexicon.inflect(word, read_supertag(own).anchor, wanted)
    ]
    options += [Option(word, Kind.FUNCTION_WORD) for word in lexicon.function_words.get(wanted, ())]
    return Slot(options or [Option(word, Kind.COPY, i) for i, word in enumerate(source.words)])


def short_lists(source: Source, plan: Plan, lexicon: Lexicon) -> list[Slot]:
    """An edited slot never offers the source's word: whether to edit is the planner's decision."""
    if not plan.origins:
        return [_open_slot(source, tag, lexicon) for tag in plan.tags]
    slots = {
        at: Slot([Option(source.words[origin], Kind.COPY, origin)], origin)
        for at, origin in enumerate(plan.origins)
        if origin != NEW
    }
    for number, choice in enumerate(plan.lattice):
        for offset, at in enumerate(choice.slots):
            options = [] if offset else [Option("", Kind.REJECT)]
            options += [
                Option(arc.words[offset], Kind.ARC, NEW, index, arc.words[-1], arc.prior)
                for index, arc in enumerate(choice.arcs)
            ]
            slots[at] = Slot(options, choice.head, number)
    return [slots[at] for at in range(len(plan.tags))]
