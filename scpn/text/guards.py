"""What must come through a paraphrase unchanged, and the check that it did."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from grammar.analysis import Analysis
from grammar.text.tokens import Token
from grammar.trees.derivation import PUNCTUATION
from grammar.words.meaning import commitments

# Quotations, code, and placeholders that hold spaces. An unclosed quote runs to the line's end.
_VERBATIM = regex.compile(
    r"""(?<!\d)"[^"]*"?|“[^”]*”?|„[^“”]*[“”]|«[^»]*»"""
    r"""|``.*?(?:''|``)|`[^`]*`|\{[^{}]*\}|<[a-zA-Z/][^<>]*>"""
    r"""|(?<!\w)['‘](?=\w)(?:[^'‘’]|['’](?=\w))*['’]"""
)
_CODE = regex.compile(r"(?<!\S)\S*?\w[.\\/(\[=:]\w\S*")  # config.yaml, print(x), and/or
_MOSTLY = 0.6


def verbatim_spans(line: str) -> list[tuple[int, int]]:
    return [match.span() for pattern in (_VERBATIM, _CODE) for match in pattern.finditer(line)]


def is_shouted(tokens: Sequence[Token]) -> bool:
    words = [token.text for token in tokens if not token.literal]
    return len(words) > 2 and "".join(words).isupper()


def parser_input(tokens: Sequence[Token]) -> list[str]:
    """Capitals throughout say nothing of which words are names, so the parser is spared them."""
    shouted = is_shouted(tokens)
    return [token.text.lower() if shouted else token.text for token in tokens]


def first_word(tokens: Sequence[Token]) -> int:
    return next((i for i, token in enumerate(tokens) if any(map(str.isalnum, token.text))), 0)


def protect(analysis: Analysis, verbatim: Sequence[tuple[int, int]]) -> Analysis:
    """Fix names, numbers, literals, quoted text, and the pieces of words such as "don't"."""
    tokens, pos = analysis.tokens, analysis.tree.pos
    shouted, first = is_shouted(tokens), first_word(tokens)
    fixed = set()
    for i, token in enumerate(tokens):
        text = token.text
        capital = not shouted and text != "I" and any(map(str.isupper, text[i == first :]))
        name = capital or pos[i] in ("NNP", "NNPS", "X", "FW", "SYM")
        quoted = any(start <= token.start < end for start, end in verbatim)
        if name or quoted or token.literal or any(map(str.isdigit, text)):
            fixed.add(i)
        if i and tokens[i - 1].end == token.start:
            pair = (pos[i - 1], pos[i])
            if "HYPH" in pair or (PUNCTUATION.isdisjoint(pair) and pos[i] != "POS"):
                fixed.update((i - 1, i))
    return replace(analysis, fixed=frozenset(fixed))


def is_english(tokens: Sequence[Token], known: Sequence[bool]) -> bool:
    """Whether most lower-case words are `known` to the language model."""
    votes = [
        k
        for token, k in zip(tokens, known, strict=True)
        if token.text.isalpha() and token.text.islower()
    ]
    return len(votes) < 3 or sum(votes) >= _MOSTLY * len(votes)


def is_faithful(analysis: Analysis, words: Sequence[str]) -> bool:
    """Whether an output keeps every fixed word, negation, modal, person and amount."""
    source = analysis.tree.words
    fixed = [source[i] for i in analysis.fixed]
    kept = all(words.count(word) >= fixed.count(word) for word in fixed)
    return kept and commitments(source) == commitments(words)
