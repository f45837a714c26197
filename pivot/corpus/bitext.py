"""Tokenising corpora into arrays of word numbers."""

from array import array
from collections import Counter, deque
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from grammar.errors import InputError
from grammar.progress import log
from grammar.text.languages import english_lines, seems_english, split_foreign
from grammar.text.tokens import split_english
from pivot.corpus.ragged import Ragged, concatenate, ragged
from pivot.corpus.readers import Corpus
from pivot.corpus.selection import Line, draw_sample, sentence_key
from pivot.corpus.vocabulary import Vocabulary
from pivot.table.sentences import SCHEMA as SENTENCES

LONGEST_PAIR = 100  # tokens on either side
SKIPPED, EMPTY = -1, -2  # in place of a pair
_LONGEST_LINE = 4000  # characters on either side
_LINES_AT_ONCE = 100_000
_LINES_TO_TELL_A_LANGUAGE = 1000


@dataclass(frozen=True)
class Reading:
    """How corpora are read."""

    tokenized: bool = False
    excluded: Container[str] = ()  # sentence keys
    sample: int | None = None
    monolingual: bool = False  # both sides are in the paraphrased language
    english: bool = False  # take the first side for English, whatever it looks like


@dataclass
class CorpusSummary:
    name: str
    language: str
    pairs: int = 0
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass
class Bitext:
    """The distinct usable pairs of some corpora. Each English sentence is stored once.

    "English" is the side to be paraphrased, even where `is_english` is false.
    """

    is_english: bool
    spellings: list[str]  # English words as written
    written: Ragged  # English sentences, numbered by spelling
    words: list[str]  # English words, folded
    english: Ragged  # the same sentences, numbered by folded word
    foreign_words: list[str]
    foreign: Ragged  # one row a pair
    sentence: NDArray[np.int32]  # each pair's English sentence
    partner: NDArray[np.int32]  # if monolingual, its second sentence
    languages: list[str]
    language: NDArray[np.int32]  # each pair's language
    texts: pa.Table  # each pair as written, and where
    pair_at: list[NDArray[np.int32]]  # by corpus: each line's pair, SKIPPED or EMPTY
    summaries: list[CorpusSummary]

    def written_sentences(self) -> pa.Array:
        """The English sentences, with their tokens joined by spaces."""
        return self.written.joined(pa.array(self.spellings, pa.string())).cast(pa.large_string())


class _Collector:
    def __init__(self, corpora: Sequence[Corpus], reading: Reading, is_english: bool) -> None:
        self._reading, self._is_english = reading, is_english
        own = str.split if reading.tokenized else split_english if is_english else split_foreign
        other = own if reading.tokenized or reading.monolingual else split_foreign
        self._splits = own, other
        self._own = Vocabulary(own)
        self._other = self._own if reading.monolingual else Vocabulary(other)
        self._written, self._foreign = [ragged([])], [ragged([])]
        self._sentences: dict[str, int] = {}
        self._pairs: dict[tuple[str, str, int], int] = {}
        self._facts = array("i")  # sentence, partner and language of each pair
        self._pair_at = [array("i") for _ in corpora]
        self._texts = [SENTENCES.empty_table()]
        names = ["monolingual" if reading.monolingual else corpus.language for corpus in corpora]
        self._summaries = list(map(CorpusSummary, (corpus.name for corpus in corpora), names))
        self._languages = list(dict.fromkeys(names))
        self._language = list(map(self._languages.index, names))

    def _is_excluded(self, line: Line) -> bool:
        sides = line[2:] if self._reading.monolingual else line[2:3]
        return any(sentence_key(side) in self._reading.excluded for side in sides)

    def is_usable(self, line: Line) -> bool:
        sides = zip(self._splits, line[2:], strict=True)
        return not self._is_excluded(line) and all(
            len(text) <= _LONGEST_LINE and 0 < len(split(text)) <= LONGEST_PAIR
            for split, text in sides
        )

    def _add(self, lines: list[Line]) -> None:
        table = pa.table([[line[at] for line in lines] for at in range(4)], schema=SENTENCES)
        texts = [table[name].combine_chunks() for name in ("text", "translation")]
        overlong = np.maximum(*(pc.utf8_length(side).to_numpy() for side in texts)) > _LONGEST_LINE
        texts = [pc.if_else(overlong, "", side) for side in texts]
        own, other = self._own.number(texts[0]), self._other.number(texts[1])
        lengths = np.diff(own.starts), np.diff(other.starts)
        overlong |= np.maximum(*lengths) > LONGEST_PAIR
        faults = np.where(overlong, 1, 2 * (np.minimum(*lengths) == 0)).tolist()
        pairs, sentences, added, new = self._pairs, self._sentences, [], []
        for row, (line, fault) in enumerate(zip(lines, faults, strict=True)):
            corpus, _, english, foreign = line
            if fault or (self._reading.excluded and self._is_excluded(line)):
                self._summaries[corpus].skipped[("excluded", "too long", "empty")[fault]] += 1
                self._pair_at[corpus].append(EMPTY if fault == 2 else SKIPPED)
                continue
            language, fresh = self._language[corpus], len(pairs)
            pair = pairs.setdefault((english, foreign, language), fresh)
            self._pair_at[corpus].append(pair)
            if pair != fresh:
                self._summaries[corpus].skipped["duplicate"] += 1
                continue
            self._summaries[corpus].pairs += 1
            added.append(row)
            if english not in sentences:
                sentences[english] = len(sentences)
                new.append(row)
            if self._reading.monolingual and foreign not in sentences:
                sentences[foreign] = len(sentences)
                new.append(len(lines) + row)
            partner = sentences[foreign] if self._reading.monolingual else 0
            self._facts.extend((sentences[english], partner, language))
        rows = np.array(added, np.int64)
        self._written.append(concatenate([own, other]).take(np.array(new, np.int64)))
        self._foreign.append(other.take(rows))
        self._texts.append(table.take(rows))

    def collect(self, lines: Iterator[Line]) -> Bitext:
        while batch := list(islice(lines, _LINES_AT_ONCE)):
            self._add(batch)
            if len(batch) == _LINES_AT_ONCE:
                log.info("reading: %s pairs", f"{len(self._pairs):,}")
        written = concatenate(self._written)
        sentence, partner, language = np.array(self._facts, np.int32).reshape(-1, 3).T.copy()
        return Bitext(
            self._is_english,
            self._own.spellings(),
            written,
            *self._own.folded(written),
            *self._other.folded(concatenate(self._foreign)),
            sentence,
            partner,
            self._languages,
            language,
            pa.concat_tables(self._texts),
            [np.array(pairs, np.int32) for pairs in self._pair_at],
            self._summaries,
        )


def _lines(corpora: Sequence[Corpus]) -> Iterator[Line]:
    for corpus in corpora[1:]:
        if not corpus.is_pipe:  # find faults before long work, in what can be read twice
            deque(corpus.pairs(), maxlen=0)
    for at, corpus in enumerate(corpora):
        for number, (english, foreign) in enumerate(corpus.pairs(), 1):
            yield at, number, english, foreign


def read_bitext(corpora: Sequence[Corpus], reading: Reading) -> Bitext:
    """Read corpora, skipping and counting empty, overlong, excluded and duplicate pairs."""
    if not corpora:
        raise InputError("No corpus given. Name a TSV file, or use --pair ENGLISH FOREIGN.")
    lines = _lines(corpora)
    opening = list(islice(lines, _LINES_TO_TELL_A_LANGUAGE))
    is_english = reading.english or seems_english([line[2] for line in opening])
    collector, lines = _Collector(corpora, reading, is_english), chain(opening, lines)
    if reading.sample:
        lines = iter(draw_sample(lines, reading.sample, collector.is_usable))
    bitext = collector.collect(lines)
    for corpus, summary in zip(corpora, bitext.summaries, strict=True):
        missed_by_sample = reading.sample and len(bitext.sentence)
        if not (summary.pairs or summary.skipped["duplicate"] or missed_by_sample):
            reasons = ", ".join(f"{count} {reason}" for reason, count in summary.skipped.items())
            raise InputError(
                f"{corpus}: every pair was skipped{f' ({reasons})' if reasons else ''}. Give "
                f"sentences of up to {LONGEST_PAIR} tokens that are not excluded."
            )
    return bitext


def english_comes_second(corpus: Corpus) -> bool:
    """Whether the commonest English words are mostly on the side meant for the translation."""
    sample = list(islice(corpus.pairs(), _LINES_TO_TELL_A_LANGUAGE))
    first, second = (english_lines([pair[side] for pair in sample]) for side in (0, 1))
    return second > 3 * first + len(sample) / 5
