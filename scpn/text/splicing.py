"""Writing a realisation back into the user's text, touching nothing but what was rewritten."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grammar.analysis import Analysis
from pivot.planning.plan import NEW, Plan
from scpn.text.guards import first_word, is_shouted

_UNSPACED = frozenset({"'s", "n't", ",", "-", "'"})


@dataclass(frozen=True)
class Edit:
    """Replace source[start:end], counted in characters, with `replacement`."""

    start: int
    end: int
    replacement: str
    rule: str


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """The edits are in order and do not overlap."""
    pieces, at = [], 0
    for edit in edits:
        pieces += [source[at : edit.start], edit.replacement]
        at = edit.end
    return "".join(pieces) + source[at:]


def keeps_layout(source: str, edits: Iterable[Edit]) -> bool:
    """Whether no edit drops or moves a tab or a line break."""
    return not any(c in "\t\n\r" for edit in edits for c in source[edit.start : edit.end])


def _written(
    line: str, analysis: Analysis, origins: Sequence[int], words: Sequence[str]
) -> list[str]:
    """Each slot's word as it is to be written: the capital stays at the start of the sentence."""
    tokens, first = analysis.tokens, first_word(analysis.tokens)
    shouted = is_shouted(tokens)
    written = []
    for at, (origin, word) in enumerate(zip(origins, words, strict=True)):
        if origin != NEW and analysis.tree.words[origin] == word:
            text = tokens[origin].text
            if (
                origin == first != at
                and origin not in analysis.fixed
                and word != "i"
                and not shouted
            ):
                text = text.lower()
        elif shouted or (word == "i" and line != line.lower()):
            text = word.upper()
        else:
            text = word.replace("'", "’") if "’" in line else word
        if at == first != origin or (at == first and text != tokens[first].text):
            text = text[0].upper() + text[1:] if tokens[first].text[0].isupper() else text
        written.append(text)
    return written


def splice(
    line: str, analysis: Analysis, plan: Plan, words: Sequence[str], arcs: Sequence[int]
) -> list[Edit]:
    """One edit for each rule that is not in another's gap, and for each word that agrees anew."""
    tokens, origins = analysis.tokens, plan.origins
    written = _written(line, analysis, origins, words)
    edits = []
    slot = position = 0
    while position < len(tokens):
        ends = [choice.span[1] for choice in plan.lattice if choice.span[0] == position]
        end = max(ends, default=position + 1)
        inside = [
            (choice, arc)
            for choice, arc in zip(plan.lattice, arcs, strict=True)
            if position <= choice.span[0] < end
        ]
        size = sum(len(choice.slots) for choice, _ in inside) + sum(
            position <= o < end for o in origins
        )
        text = written[slot]
        for at in range(slot + 1, slot + size):
            if NEW != origins[at - 1] == origins[at] - 1:
                text += line[tokens[origins[at - 1]].end : tokens[origins[at]].start]
            elif words[at] not in _UNSPACED and words[at - 1] != "-":
                text += " "
            text += written[at]
        start, stop = tokens[position].start, tokens[end - 1].end
        if (
            position
            and tokens[position - 1].end == start
            and tokens[position - 1].text[-1].isalnum()
        ):
            text = text if not ends or words[slot] in _UNSPACED else " " + text
        if text != line[start:stop]:
            rules = "; ".join(choice.arcs[arc].rule for choice, arc in inside)
            edits.append(Edit(start, stop, text, rules or "agreement"))
        slot, position = slot + size, end
    return edits
