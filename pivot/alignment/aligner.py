"""Aligning a bitext: each language apart, and words by their first letters."""

import unicodedata

import numpy as np
import regex

from pivot.alignment.training import align_words
from pivot.corpus.bitext import Bitext
from pivot.corpus.ragged import Ragged, concatenate

_STEM_LENGTHS = (7, 6, 5, 4)
_RARE, _RARE_SHARE = 3, 0.02
_LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")


def _stems(words: list[str], sentences: Ragged) -> tuple[dict[str, int], Ragged]:
    """Cutting words short pools their inflections. The less text, the shorter they must be cut.

    The length is the longest that leaves few tokens with a rare stem.
    """
    counts = np.bincount(sentences.values)
    used = np.flatnonzero(counts)
    plain = [words[word] for word in used.tolist()]
    plain = [
        w if w.isascii() else _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", w)) for w in plain
    ]
    stem = np.zeros(len(counts), np.int32)
    for length in _STEM_LENGTHS:
        stems: dict[str, int] = {}
        stem[used] = [stems.setdefault(word[:length], len(stems)) for word in plain]
        pooled = np.bincount(stem, counts)
        if pooled[pooled <= _RARE].sum() <= _RARE_SHARE * len(sentences.values):
            break
    return stems, Ragged(stem[sentences.values], sentences.starts)


def align_bitext(bitext: Bitext, threads: int) -> Ragged:
    """One row of links for each pair."""
    by_language = []
    for language in np.unique(bitext.language):
        pairs = np.flatnonzero(bitext.language == language)
        stems, english = _stems(bitext.words, bitext.english.take(bitext.sentence[pairs]))
        others, foreign = _stems(bitext.foreign_words, bitext.foreign.take(pairs))
        twin = np.array([others.get(stem, -1) for stem in stems], np.int32)
        task = f"aligning {bitext.languages[language]}"
        by_language.append(align_words(english, foreign, twin, threads, task))
    return concatenate(by_language).take(np.argsort(np.argsort(bitext.language, kind="stable")))
