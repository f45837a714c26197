"""Pairs of sentences in one language, set out so that extraction pairs their phrases directly.

The second sentence plays the translation, both of the first and of itself, and each of its places
is a pivot of its own. This is done twice, as if for two languages: with the aligner's links, and
with links from shared contexts. A rule that both find counts two languages.
"""

from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from pivot.bilingual.places import AlignedCorpus, token_kinds
from pivot.corpus.bitext import Bitext
from pivot.corpus.ragged import Ragged, concatenate, ragged_links

METHODS = ["alignment", "context"]
_SHARED_AROUND = 3  # words on the two sides together; a sentence's edge counts as one


def context_links(first: list[int], second: list[int], longest: int) -> list[tuple[int, int]]:
    """Link equal words in order, and the stretches that differ between them (Barzilay and McKeown).

    A stretch is linked, all to all, if it has at most `longest` words in both sentences and enough
    shared words around it. Any other stretch is left unlinked.
    """
    one, two = ([-1, *words, -2] for words in (first, second))
    blocks = SequenceMatcher(None, one, two, autojunk=False).get_matching_blocks()[:-1]
    links = [(a + k, b + k) for a, b, size in blocks for k in range(size)]
    for before, after in zip(blocks, blocks[1:], strict=False):
        old, new = range(before.a + before.size, after.a), range(before.b + before.size, after.b)
        if before.size + after.size >= _SHARED_AROUND and max(len(old), len(new)) <= longest:
            links += [(i, j) for i in old for j in new]
    return sorted((i - 1, j - 1) for i, j in links if 0 < i <= len(first))


def _with_itself(links: Ragged) -> Ragged:
    """Each linked word of the second sentence, linked to itself."""
    pair = np.repeat(np.arange(links.rows), np.diff(links.starts))
    keys = np.unique(pair << 16 | links.values[:, 1])
    words = (keys & 0xFFFF).astype(np.int16)
    return Ragged(np.stack([words, words], 1), (keys >> 16).searchsorted(np.arange(links.rows + 1)))


def monolingual_corpus(
    bitext: Bitext, aligned: Ragged, longest: int
) -> tuple[Bitext, AlignedCorpus]:
    """The bitext with its methods for languages, and four aligned pairs for each of its own."""
    framed = ragged_links(
        context_links(bitext.english.row(a).tolist(), bitext.english.row(b).tolist(), longest)
        for a, b in zip(bitext.sentence, bitext.partner, strict=True)
    )
    pairs = np.arange(len(bitext.sentence), dtype=np.int32)
    corpus = AlignedCorpus(
        bitext.english,
        token_kinds(bitext.words),
        bitext.foreign.take(np.tile(pairs, 4)),
        concatenate([aligned, _with_itself(aligned), framed, _with_itself(framed)]),
        np.concatenate([bitext.sentence, bitext.partner] * 2),
        np.repeat(np.arange(len(METHODS), dtype=np.int32), 2 * len(pairs)),
        np.tile(pairs, 4),
        True,
    )
    return replace(bitext, languages=METHODS), corpus
