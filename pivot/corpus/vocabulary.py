"""Numbering the tokens of many sentences at once."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from grammar.text.tokens import fold, split_english
from pivot.corpus.ragged import Ragged, ragged


class Vocabulary:
    """Arrow cuts sentences into chunks at spaces, and `split` sees each distinct chunk once."""

    def __init__(self, split: Callable[[str], list[str]]) -> None:
        self._split = split
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._chunk = lru_cache(maxsize=1_000_000)(
            lambda chunk: tuple(map(self._numbers.__getitem__, split(normalize("NFC", chunk))))
        )

    def number(self, sentences: pa.Array) -> Ragged:
        # English tokens depend on what follows these two marks (Mr. Smith), so they end no chunk.
        if self._split is split_english:
            sentences = pc.replace_substring_regex(sentences, r"([./])\s+", "\\1\n")
        chunks = pc.split_pattern(sentences, " ")
        distinct = chunks.flatten().dictionary_encode()
        split = ragged(map(self._chunk, distinct.dictionary.to_pylist()))
        tokens, starts = split.take(distinct.indices.to_numpy())
        return Ragged(tokens, starts[chunks.offsets.to_numpy()])

    def spellings(self) -> list[str]:
        return list(self._numbers)

    def folded(self, sentences: Ragged) -> tuple[list[str], Ragged]:
        """The distinct folded words, and the sentences numbered by them."""
        words: defaultdict[str, int] = defaultdict(count().__next__)
        number = np.array([words[fold(spelling)] for spelling in self._numbers], np.int32)
        return list(words), Ragged(number[sentences.values], sentences.starts)
