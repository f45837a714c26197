"""How a rule's sides are written: words and gaps such as `[NP,1]`, separated by spaces.

A word that begins with `[` or a backslash gets a backslash before it, so none is taken for a gap.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import regex

from grammar.errors import InputError
from grammar.text.languages import split_foreign
from grammar.text.tokens import fold, split_clitics, split_english

GAP = regex.compile(r"(\[[^\s\[\]]+,[12]\])")
_SPLITS = (str.split, split_english, split_foreign)
_LINKS = regex.compile(r"\s*(?:[0-9]{1,6}-[0-9]{1,6}(?:\s+|$))*+")


def gap_symbol(label: str, number: int) -> str:
    return f"[{label},{number}]"


def gap_number(symbol: str) -> int:
    """1 or 2 for a gap, and 0 for a word."""
    return int(symbol[-2]) if symbol[0] == "[" else 0


def escape(word: str) -> str:
    return "\\" + word if word[0] in "[\\" else word


def unescape(symbol: str) -> str:
    return symbol.removeprefix("\\")


def split_symbols(phrase: str, split: Callable[[str], list[str]]) -> list[str]:
    symbols: list[str] = []
    for number, part in enumerate(GAP.split(phrase)):
        symbols += [part.upper()] if number % 2 else [escape(fold(word)) for word in split(part)]
    return symbols


@lru_cache(maxsize=100_000)
def _chunk_spellings(chunk: str) -> tuple[str, ...]:
    if chunk.isascii() and chunk.isalpha():  # most are, and this is far quicker
        return chunk.lower(), " ".join(split_clitics(chunk)).lower(), chunk.lower()
    return tuple(" ".join(split_symbols(chunk, split)) for split in _SPLITS)


def spellings(phrase: str) -> Iterator[str]:
    """The ways in which a table may have written a phrase: as typed, or split by a tokeniser."""
    chunks, typed = phrase.split(), ""
    if phrase.isascii() and "[" not in phrase and "\\" not in phrase:  # most need nothing more
        yield (typed := " ".join(chunks).lower())
    if "." in phrase or "/" in phrase:  # English tokens depend on what follows these marks
        others = [" ".join(split_symbols(phrase, split)) for split in _SPLITS]
    else:
        others = list(map(" ".join, zip(*map(_chunk_spellings, chunks), strict=True)))
    for other in others:
        if other != typed:
            yield (typed := other)


def parse_links(text: str, place: str) -> list[tuple[int, int]]:
    """Read links written like `0-0 2-1`."""
    if not _LINKS.fullmatch(text):
        raise InputError(f"{place}: {text[:40]!r} is not a list of links. Write them like 0-0 2-1.")
    numbers = list(map(int, text.replace("-", " ").split()))
    return list(zip(numbers[::2], numbers[1::2], strict=True))
