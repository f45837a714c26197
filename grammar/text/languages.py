"""Telling English from other languages, and splitting those into tokens."""

from collections.abc import Sequence

import regex

_ENGLISH = frozenset("the and you that this with are it she they have not".split())
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# Pivots need only be consistent, so one pattern serves every language: l'homme is l' homme.
_TOKEN = regex.compile(
    rf"[{_UNSPACED}]\p{{M}}*|\d+(?:[.,]\d+)+|[\w--[{_UNSPACED}]]+(?:['’](?=\p{{L}}))?|\S", regex.V1
)
_WORDS_TO_JUDGE = 200


def split_foreign(text: str) -> list[str]:
    """The tokens of any language. A script written without spaces is split into characters."""
    return [token for chunk in text.split() for token in _TOKEN.findall(chunk)]


def english_lines(texts: Sequence[str]) -> int:
    """How many of these texts hold one of the commonest English words."""
    return sum(not _ENGLISH.isdisjoint(text.lower().split()) for text in texts)


def seems_english(texts: Sequence[str]) -> bool:
    """A few words in ASCII are too little to tell by, and pass for English."""
    text = " ".join(texts).lower()
    words = text.split()
    too_little = len(words) < _WORDS_TO_JUDGE and text.isascii()
    return too_little or sum(word in _ENGLISH for word in words) > 0.02 * len(words)
