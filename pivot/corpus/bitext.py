"""Tokenising corpora into arrays of word numbers."""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, islice
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from grammar.errors import InputError
from grammar.files import read_lines
from grammar.progress import log
from grammar.text.tokens import fold, tokenize
from pivot.corpus.ragged import Ragged, RaggedBuilder
from pivot.corpus.readers import Corpus

LONGEST_PAIR = 100  # tokens on either side
_LONGEST_LINE = 4000  # characters on either side
_REPORT_EVERY = 100_000
_PAIRS_SAMPLED = 1000
_ENGLISH = frozenset("the and you that this with is are it she they have not".split())
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Pivots need only be consistent, so one pattern serves every language: l'homme is l' homme.
_FOREIGN_TOKEN = regex.compile(
    rf"[{_UNSPACED}]\p{{M}}*|\d+(?:[.,]\d+)+|[\w--[{_UNSPACED}]]+(?:['’](?=\p{{L}}))?|\S", regex.V1
)
_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{N}]+")


def sentence_key(sentence: str) -> str:
    """The same for two sentences that differ only in case, spacing and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", sentence.lower())


def read_exclusions(paths: Iterable[Path]) -> set[str]:
    """The keys of every line, or tab-separated field, in these files and folders."""
    files = [f for p in paths for f in (p.rglob("*") if p.is_dir() else [p]) if not f.is_dir()]
    lines = (line for file in files for line in read_lines(file))
    return {sentence_key(sentence) for line in lines for sentence in line.split("\t")} - {""}


@dataclass
class CorpusSummary:
    name: str
    language: str
    pairs: int = 0
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass
class Bitext:
    """The usable pairs of some corpora. Each distinct English sentence is stored once."""

    spellings: list[str]  # English words as written
    written: Ragged  # English sentences, numbered by spelling
    words: list[str]  # English words, folded
    english: Ragged  # the same sentences, numbered by folded word
    foreign_words: list[str]
    foreign: Ragged  # one row a pair
    sentence: NDArray[np.int32]  # each pair's English sentence
    line: NDArray[np.int32]  # each pair's line, from 0, counted through all the corpora
    languages: list[str]
    language: NDArray[np.int32]  # each pair's language
    summaries: list[CorpusSummary]

    def written_sentence(self, number: int) -> list[str]:
        return [self.spellings[i] for i in self.written.row(number).tolist()]


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


def _english_tokens(sentence: str) -> list[str]:
    return [token.text for token in tokenize(sentence)]


def _foreign_tokenizer() -> Callable[[str], list[str]]:
    split = lru_cache(maxsize=500_000)(_FOREIGN_TOKEN.findall)
    return lambda sentence: [token for chunk in sentence.split() for token in split(chunk)]


def _folded(spellings: Iterable[str], sentences: Ragged) -> tuple[list[str], Ragged]:
    words = _numbering()
    number = np.array([words[fold(spelling)] for spelling in spellings], np.int32)
    return list(words), Ragged(number[sentences.values], sentences.starts)


def read_bitext(
    corpora: Sequence[Corpus], tokenized: bool = False, excluded: Container[str] = ()
) -> Bitext:
    """Read corpora, skipping and counting empty, overlong and excluded pairs."""
    split_english = str.split if tokenized else _english_tokens
    split_foreign = str.split if tokenized else _foreign_tokenizer()
    spellings, foreign_spellings, languages = _numbering(), _numbering(), _numbering()
    written, foreign = RaggedBuilder(), RaggedBuilder()
    known: dict[str, int] = {}
    facts = array("i")  # sentence, line and language of each pair

    def add(english: str, translation: str, line: int, language: int) -> str:
        """Store a pair, or say why not."""
        if max(len(english), len(translation)) > _LONGEST_LINE:
            return "too long"
        new = None if english in known else split_english(english)
        other = split_foreign(translation)
        if new == [] or not other:
            return "empty"
        if max(len(new or ()), len(other)) > LONGEST_PAIR:
            return "too long"
        if new:
            if excluded and sentence_key(english) in excluded:
                return "excluded"
            known[english] = len(known)
            written.append(map(spellings.__getitem__, new))
        foreign.append(map(foreign_spellings.__getitem__, other))
        facts.extend((known[english], line, language))
        return ""

    summaries = [CorpusSummary(corpus.name, corpus.language) for corpus in corpora]
    lines = count()
    for corpus, summary in zip(corpora, summaries, strict=True):
        for english, translation in corpus.pairs():
            if reason := add(english, translation, next(lines), languages[summary.language]):
                summary.skipped[reason] += 1
                continue
            summary.pairs += 1
            if summary.pairs % _REPORT_EVERY == 0:
                log.info("reading %s: %s pairs", corpus, f"{summary.pairs:,}")
    sentences = written.finish()
    sentence, line, language = np.array(facts, np.int32).reshape(-1, 3).T.copy()
    return Bitext(
        list(spellings),
        sentences,
        *_folded(spellings, sentences),
        *_folded(foreign_spellings, foreign.finish()),
        sentence,
        line,
        list(languages),
        language,
        summaries,
    )


def english_comes_second(corpus: Corpus) -> bool:
    """Whether the commonest English words are mostly on the side meant for the translation."""
    sample = list(islice(corpus.pairs(), _PAIRS_SAMPLED))
    first, second = (
        sum(not _ENGLISH.isdisjoint(pair[side].lower().split()) for pair in sample)
        for side in (0, 1)
    )
    return second > 3 * first + len(sample) / 5


def read_usable(
    corpora: Sequence[Corpus], tokenized: bool = False, excluded: Container[str] = ()
) -> Bitext:
    """Read corpora, refusing any that gives nothing."""
    if not corpora:
        raise InputError("No corpus given. Name a TSV file, or use --pair ENGLISH FOREIGN.")
    for corpus in corpora:
        if not corpus.is_pipe:  # find faults before long work, in what can be read twice
            deque(corpus.pairs(), maxlen=0)
    bitext = read_bitext(corpora, tokenized, excluded)
    for corpus, summary in zip(corpora, bitext.summaries, strict=True):
        if not summary.pairs:
            reasons = ", ".join(f"{count} {reason}" for reason, count in summary.skipped.items())
            raise InputError(
                f"{corpus}: every pair was skipped ({reasons}). Give sentences of up to "
                f"{LONGEST_PAIR} tokens that are not excluded."
            )
    return bitext
