"""Splitting a line's tokens into sentences."""

from itertools import pairwise

from grammar.text.tokens import TITLES, Token, fold, tokenize

_CLOSERS = frozenset("\"'”’)]»") | {"''"}
_OPENERS = frozenset("\"'“‘([«")
# After "etc." or "U.S.", a capital may begin a name. These words begin a sentence instead.
_STARTERS = frozenset(
    "a an the this that these those there i we you he she it they my our your his her its their "
    "but and so yet if when in on at for as however what why how who please".split()
)


def _ends_sentence(last: Token, following: str) -> bool:
    text = last.text
    if last.literal:
        return False
    if text == "…" or text.startswith(".."):
        return following[0].isupper()
    if not text.strip(".!?"):
        return True
    abbreviation = text.endswith(".") and len(text) > 2 and fold(text[:-1]) not in TITLES
    return abbreviation and following[0].isupper() and fold(following) in _STARTERS


def split_sentences(text: str) -> list[list[Token]]:
    """Tokenise a line. Offsets count from the start of the line."""
    tokens = tokenize(text)
    cuts = [0]
    last = 0  # the latest token that is not a closing quote or bracket
    for i in range(1, len(tokens)):
        token = tokens[i]
        spaced = token.start > tokens[i - 1].end
        if token.text in _CLOSERS and not spaced:
            continue
        following = tokens[i + 1] if token.text in _OPENERS and i + 1 < len(tokens) else token
        goes_on = last < i - 1 and following.text[0].islower()  # "Why?" she asked.
        begins = token.text in _OPENERS or token.literal or token.text[0].isalnum()
        list_number = i - cuts[-1] == 2 and tokens[cuts[-1]].text.isdigit()
        may_cut = spaced and begins and not goes_on and not list_number
        if may_cut and _ends_sentence(tokens[last], following.text):
            cuts.append(i)
        last = i
    return [tokens[start:end] for start, end in pairwise([*cuts, len(tokens)]) if start < end]
