"""Choosing which pairs of a corpus to use: test sentences to leave out, and samples."""

import hashlib
import heapq
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import regex

from grammar.files import read_lines
from grammar.rows import split_line

_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{M}\p{N}]+")

Line = tuple[int, int, str, str]  # its corpus, its number there from 1, and its two sides


def sentence_key(sentence: str) -> str:
    """The same for two sentences that differ only in case, spacing and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFC", sentence).lower())


def _texts(path: Path) -> Iterator[str]:
    lines = [part for line in read_lines(path) for part in line.split("\r")]
    yield from (field for line in lines for field in line.split("\t"))
    if ".csv" in map(str.lower, path.suffixes):
        yield from (field for mark in ",;" for line in lines for field in split_line(line, mark))


def read_exclusions(paths: Iterable[Path]) -> set[str]:
    """The keys of every line or field in these files and folders; commas count only in a `.csv`."""
    files = [f for p in paths for f in (p.rglob("*") if p.is_dir() else [p]) if not f.is_dir()]
    return {sentence_key(text) for file in files for text in _texts(file)} - {""}


def draw_sample(lines: Iterable[Line], size: int, usable: Callable[[Line], bool]) -> list[Line]:
    """Up to `size` distinct usable lines, in their order, drawn by a hash of their text.

    So a sample does not depend on where its lines stand, and holds every smaller sample.
    """
    drawn: list[tuple[bytes, Line]] = []
    lots: set[bytes] = set()
    for line in lines:
        lot = hashlib.blake2b("\t".join(line[2:]).encode(), digest_size=8).digest()
        if (len(drawn) < size or lot > drawn[0][0]) and lot not in lots and usable(line):
            lots.add(lot)
            (heapq.heappush if len(drawn) < size else heapq.heapreplace)(drawn, (lot, line))
    return sorted(line for _, line in drawn)
