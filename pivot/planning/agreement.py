"""Words whose spelling depends on a neighbour: a or an, and the possessive ending."""

from collections.abc import Container, Sequence

from grammar.trees.elementary import read_supertag
from grammar.words.lexicon import Lexicon
from pivot.planning.plan import NEW, Plan


def agree(
    words: Sequence[str], plan: Plan, lexicon: Lexicon, fixed: Container[int] = ()
) -> tuple[str, ...]:
    """Respell them where the plan gives them a new neighbour, unless they are `fixed`."""
    agreed = list(words)
    pos = [read_supertag(tag).anchor for tag in plan.tags]
    for left, origin in enumerate(plan.origins[:-1]):
        right = left + 1
        if NEW != origin == plan.origins[right] - 1:
            continue
        if pos[left] == "DT" and words[left] in ("a", "an") and origin not in fixed:
            agreed[left] = lexicon.article(words[right])
        if pos[right] == "POS" and plan.origins[right] not in fixed:
            plural = pos[left] in ("NNS", "NNPS") and words[left].endswith("s")
            agreed[right] = "'" if plural else "'s"
    return tuple(agreed)
