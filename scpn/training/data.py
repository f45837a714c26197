"""The openly licensed corpora that a model is trained on, found in a folder."""

import hashlib
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from grammar.errors import InputError
from grammar.trees.treebank import TreebankSentence, read_treebank
from pivot.corpus.readers import Corpus
from pivot.corpus.selection import read_exclusions, sentence_key

# This GUM document is taken from a corpus whose licence forbids derivatives.
_CLOSED_DOCUMENTS = frozenset({"GUM_court_carpet"})
_HELD_OUT_PER_FOLDER = 700
_HELD_OUT_LENGTH = range(5, 26)  # words


def _shuffled(sentences: Iterable[str]) -> list[str]:
    """An order that looks random but depends only on the sentences."""
    return sorted(set(sentences), key=lambda text: (zlib.crc32(text.encode()), text))


class TrainingData:
    """Reads `bitext/open`, `pairs/open` and `treebanks`; all of `eval` is kept out of them."""

    def __init__(self, folder: Path, exclude: Iterable[Path] = ()) -> None:
        self._folder = folder
        self.corpora = [Corpus(path) for path in self._files("bitext/open/*/*.tsv*")]
        self._treebanks = self._files("treebanks/*/*train.conllu*")
        # Parser training stops on these. EWT's dev set is what the parser is reported on.
        self._dev = [p for p in self._files("treebanks/*/*dev.conllu*") if "ewt" not in p.name]
        if not self._dev:
            raise InputError(f"{folder}: no dev treebank other than EWT's. Add one, such as GUM's.")
        self._pairs = sorted(folder.glob("pairs/open/*.tsv*"))
        self._exclude = [*exclude, *folder.glob("eval")]

    def _files(self, pattern: str) -> list[Path]:
        if paths := sorted(self._folder.glob(pattern)):
            return paths
        raise InputError(
            f"{self._folder}: nothing matches {pattern}. See docs/model.md for the layout."
        )

    def fingerprint(self) -> str:
        """Changes whenever the text that is trained on, or excluded, changes."""
        digest = hashlib.sha256(" ".join(sorted(self._test_keys)).encode())
        for path in (*(c.path for c in self.corpora), *self._treebanks, *self._dev, *self._pairs):
            digest.update(path.read_bytes())
        return digest.hexdigest()

    @cached_property
    def _test_keys(self) -> set[str]:
        return read_exclusions(self._exclude)

    @cached_property
    def treebank(self) -> list[TreebankSentence]:
        sentences = (sentence for path in self._treebanks for sentence in read_treebank(path))
        return [
            sentence
            for sentence in sentences
            if sentence.document not in _CLOSED_DOCUMENTS
            and sentence_key(sentence.text) not in self._test_keys
        ]

    @cached_property
    def treebank_dev(self) -> list[TreebankSentence]:
        return [sentence for path in self._dev for sentence in read_treebank(path)]

    @cached_property
    def _by_source(self) -> dict[str, list[str]]:
        """The distinct English sentences of each corpus folder and of the treebanks, shuffled."""
        found: dict[str, list[str]] = {"treebanks": [sentence.text for sentence in self.treebank]}
        for corpus in self.corpora:
            found.setdefault(corpus.path.parent.name, []).extend(e for e, _ in corpus.pairs() if e)
        return {
            name: [text for text in _shuffled(texts) if sentence_key(text) not in self._test_keys]
            for name, texts in found.items()
        }

    @cached_property
    def held_out(self) -> list[str]:
        """Sentences for fitting weights, which the table, n-grams and SCPN must not have seen.

        Each source gives a tenth of its sentences, up to a limit.
        """
        chosen = []
        for texts in self._by_source.values():
            fitting = [text for text in texts if len(text.split()) in _HELD_OUT_LENGTH]
            chosen += fitting[: min(len(texts) // 10, _HELD_OUT_PER_FOLDER)]
        return _shuffled(chosen)

    @cached_property
    def excluded(self) -> set[str]:
        return self._test_keys | set(map(sentence_key, self.held_out))

    @cached_property
    def sentences(self) -> dict[str, list[str]]:
        """English to train on, by source, in shuffled order."""
        return {
            name: [text for text in texts if sentence_key(text) not in self.excluded]
            for name, texts in self._by_source.items()
        }

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Pairs of English sentences that mean the same."""
        pairs = (pair for path in self._pairs for pair in Corpus(path).pairs() if all(pair))
        return [pair for pair in pairs if self.excluded.isdisjoint(map(sentence_key, pair))]
