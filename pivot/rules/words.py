"""What the lexicon and the word vectors know of a table's symbols, in arrays for a kernel."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from grammar.words.lexicon import Lexicon
from grammar.words.meaning import NEGATIVE_PREFIXES, NEGATORS, commitments
from grammar.words.vectors import WordVectors
from pivot.corpus.ragged import Ragged, ragged
from pivot.table.symbols import gap_number, unescape

# Each symbol has a set of numbers of each kind: its lemmas; what it is the negative of (happy, for
# unhappy); its synsets, the commonest of them, and their opposites; its synsets with those just
# broader; and what it is a kind of, as a noun.
LEMMAS, NEGATED, SENSES, USUAL, OPPOSITES, NEAR, KIND_OF = KINDS = range(7)
GAP, NEGATOR, NAME, DIGITS = 1, 2, 4, 8  # flags

_SAME_LEMMA = {
    "an": "a", "these": "this", "those": "that",
    "me": "i", "us": "we", "him": "he", "her": "she", "them": "they", "whom": "who",
}  # fmt: skip
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
_NO_VALUE = regex.compile(r"[.,]0{1,2}$|[.,](?=\d{3}(?!\d))")  # 5.0 is 5, and 1,000 is 1000
_USUAL_SENSES = 2  # of each word class
_SHORTEST_STEM, _LONGEST_ENDING = 4, 2  # in letters, for words that the lexicon lacks


class Facts(NamedTuple):
    sets: Ragged  # row len(KINDS) * symbol + kind, sorted
    flags: NDArray[np.uint8]
    closed_class: NDArray[np.int32]  # 0 for none
    letters: NDArray[np.int32]
    vectors: NDArray[np.float32]  # (symbol, size); the size is 0 unless the words are English


class _Word(NamedTuple):
    sets: tuple[list[int], ...]
    flags: int
    closed_class: int
    letters: int


class WordKnowledge:
    def __init__(self, model: Path | None) -> None:
        """Without a model the words are not English, and only their spelling is known."""
        self._lexicon = Lexicon.load(model) if model else None
        self._vectors = WordVectors.load(model) if model else None
        classes = self._lexicon.function_words.values() if self._lexicon else ()
        self._function_words = {word for words in classes for word in words}
        self._numbers: defaultdict[str, int] = defaultdict(count(1).__next__)
        self._word = lru_cache(maxsize=500_000)(self._look_up)

    def _numbered(self, words: Iterable[str]) -> list[int]:
        return sorted({self._numbers[word] for word in words})

    def _look_up(self, symbol: str) -> _Word:
        word, lexicon = unescape(symbol), self._lexicon
        none: tuple[list[int], ...] = ([],) * len(KINDS)
        if gap_number(symbol):
            return _Word(none, GAP, 0, 0)
        cuts = range(max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM), len(word))
        stems = {word, *(word[:cut] for cut in cuts if word.isalpha())}
        numbers = _NUMBER.findall(word)  # a date has several, and many ways to order them
        closed = [_NO_VALUE.sub("", numbers[0])] if len(numbers) == 1 else []
        if lexicon is None:
            number = self._numbers[closed[0]] if closed else 0
            return _Word((self._numbered(stems), *none[1:]), 0, number, len(word))
        readings = lexicon.readings(word)
        by_class = list(readings.values())
        senses = sorted({sense for found in by_class for sense in found})
        usual = sorted({sense for found in by_class for sense in found[:_USUAL_SENSES]})
        closed = closed if numbers else commitments([word])
        lemmas = {word, _SAME_LEMMA.get(word, word), *(lemma for _, lemma in readings)}
        if word in NEGATORS:
            lemmas.add(word.removeprefix("n"))  # so that never is ever, negated
        if len(lemmas) == 1 and not (senses or closed or word in self._function_words):
            lemmas = stems
        bases = (
            word.removeprefix(prefix) for prefix in NEGATIVE_PREFIXES if word.startswith(prefix)
        )
        nouns = [
            s for (name, _), own in readings.items() if name == "n" for s in own[:_USUAL_SENSES]
        ]
        sets = (
            self._numbered(lemmas),
            self._numbered(base for base in bases if len(base) >= _SHORTEST_STEM),
            senses,
            usual,
            sorted(lexicon.related(senses, "opposite")),
            sorted(lexicon.related(usual, "broader").union(senses)),
            sorted(lexicon.related(nouns, "broader")),
        )
        flags = NEGATOR * (word in NEGATORS) | NAME * lexicon.is_name(word) | DIGITS * bool(numbers)
        return _Word(sets, flags, self._numbers[closed[0]] if closed else 0, len(word))

    def facts(self, symbols: Sequence[str]) -> Facts:
        words = list(map(self._word, symbols))
        vectors = np.zeros((len(symbols), self._vectors.size if self._vectors else 0), np.float32)
        if self._vectors:
            for row, symbol in enumerate(symbols):
                vectors[row] = self._vectors.vector(unescape(symbol))
        return Facts(
            ragged(row for word in words for row in word.sets),
            np.array([word.flags for word in words], np.uint8),
            np.array([word.closed_class for word in words], np.int32),
            np.array([word.letters for word in words], np.int32),
            vectors,
        )
