"""An interpolated, modified Kneser-Ney language model (Chen and Goodman 1998).

Each order is a sorted array of keys: (row of the n-gram's first n-1 words) * vocabulary size +
its last word. Whole batches of text are then counted, or scored, with a few array operations.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from grammar.storage import Format, reading

FORMAT = Format("language model", "ngrams.json", 1)
UNKNOWN, BEGIN, END = " unknown", " begin", " end"  # no token holds a space
MARKS = (UNKNOWN, BEGIN, END)
_STEPS_PER_NAT = 16  # stored precision


class Order(NamedTuple):
    keys: NDArray[np.int64]
    log_probability: NDArray[np.float32]
    log_backoff: NDArray[np.float32]  # of this n-gram as the context of a longer one


def _discounts(counts: NDArray[Any]) -> NDArray[np.float64]:
    """For counts of 0, 1, 2 and more; too little text to estimate them gives 0.75."""
    n = np.bincount(counts.clip(max=5), minlength=6)
    if not n[1:5].all():
        return np.array([0, 0.75, 0.75, 0.75])
    y = n[1] / (n[1] + 2 * n[2])
    return np.array([0, *(max(k - (k + 1) * y * n[k + 1] / n[k], 0.05) for k in (1, 2, 3))])


def _previous(rows: NDArray[Any], first: NDArray[Any]) -> NDArray[np.int64]:
    """The row at each token's left neighbour; -1 at the first token of a sequence."""
    shifted = np.roll(rows, 1)
    shifted[first] = -1
    return shifted


class NgramModel:
    def __init__(self, words: Sequence[str], orders: Sequence[Order]) -> None:
        self.words = list(words)
        self._id = {word: number for number, word in enumerate((*MARKS, *words))}
        self._orders = orders
        self.order = len(orders)

    def _numbered(self, sequences: Sequence[Sequence[str]]) -> tuple[NDArray[Any], NDArray[Any]]:
        lengths = np.array([len(sequence) for sequence in sequences], np.int64)
        number = self._id.get
        tokens = np.array([number(word, 0) for word in chain.from_iterable(sequences)], np.int64)
        return tokens, lengths.cumsum() - lengths

    @classmethod
    def train(
        cls, sentences: Sequence[Sequence[str]], order: int = 3, min_count: int = 1
    ) -> "NgramModel":
        """Words, and n-grams of the highest order, seen under `min_count` times are left out."""
        frequency = Counter(chain.from_iterable(sentences))
        words = sorted(word for word, count in frequency.items() if count >= min_count)
        tokens, first = cls(words, [])._numbered([(BEGIN, *words, END) for words in sentences])
        size, begin = len(words) + len(MARKS), MARKS.index(BEGIN)
        keys, counts = [np.arange(size)], [np.bincount(tokens, minlength=size)]
        suffixes, rows = [np.zeros(size, np.int64)], tokens
        for _ in range(1, order):
            context = _previous(rows, first)
            at = np.flatnonzero(context >= 0)
            found, example, row, count = np.unique(
                context[at] * size + tokens[at], True, True, True
            )
            suffixes.append(rows[at[example]])
            # A shorter n-gram counts the words it follows, unless it begins the sentence.
            follows = np.bincount(suffixes[-1], minlength=len(keys[-1]))
            counts[-1] = np.where(follows > 0, follows, counts[-1])
            keys.append(found)
            counts.append(count)
            rows = np.full(len(tokens), -1)
            rows[at] = row
        counts[0][begin] = 0
        lower = np.array([1 / (size - 1)])
        orders: list[Order] = []
        for n, (key, count, suffix) in enumerate(zip(keys, counts, suffixes, strict=True), 1):
            context, contexts = key // size, len(lower)
            kept = count >= (min_count if n == order > 1 else 0)
            total = np.bincount(context, count, contexts)[context]
            share = kept * (count - _discounts(count)[count.clip(max=3)]) / total
            backoff = 1 - np.bincount(context, share, contexts)
            lower = share + backoff[context] * lower[suffix]
            if orders:
                orders[-1].log_backoff[:] = np.log(backoff)
            logs = np.log(lower[kept]).astype(np.float32)
            orders.append(Order(key[kept], logs, np.zeros_like(logs)))
        return cls(words, orders)

    def log_probabilities(self, sequences: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        """ln p of each non-empty sequence of folded words, which may hold BEGIN and END."""
        if not sequences:
            return np.zeros(0)
        tokens, first = self._numbered(sequences)
        rows = tokens
        logs = self._orders[0].log_probability[tokens].astype(np.float64)
        for shorter, longer in zip(self._orders, self._orders[1:], strict=False):
            context = _previous(rows, first)
            logs += np.where(context >= 0, shorter.log_backoff[context], 0)
            if not len(longer.keys):
                break
            key = context * len(self._id) + tokens
            at = longer.keys.searchsorted(key).clip(max=len(longer.keys) - 1)
            rows = np.where(longer.keys[at] == key, at, -1)
            logs = np.where(rows >= 0, longer.log_probability[at], logs)
        logs[tokens == MARKS.index(BEGIN)] = 0
        return np.add.reduceat(logs, first)

    def unigram(self, word: str) -> float:
        """ln p of a word with no context."""
        return float(self._orders[0].log_probability[self._id.get(word, 0)])

    def __contains__(self, word: str) -> bool:
        return word in self._id

    def save(self, folder: Path) -> None:
        keys, *logs = map(np.concatenate, zip(*self._orders, strict=True))
        steps = [np.rint(values * _STEPS_PER_NAT).astype(np.int16) for values in logs]
        pq.write_table(
            pa.table([keys, *steps], names=list(Order._fields)),
            folder / "ngrams.parquet",
            compression="zstd",
            compression_level=15,
            use_dictionary=list(Order._fields[1:]),
            column_encoding={"keys": "DELTA_BINARY_PACKED"},
        )
        sizes = [len(order.keys) for order in self._orders]
        FORMAT.write(folder, {"ngrams": sizes, "words": " ".join(self.words)})

    @classmethod
    def load(cls, folder: Path) -> "NgramModel":
        manifest = FORMAT.read(folder)
        with reading(folder / "ngrams.parquet") as path, pq.ParquetFile(path) as stored:
            keys, *steps = (column.to_numpy() for column in stored.read().columns)
        columns = [keys, *(values.astype(np.float32) / _STEPS_PER_NAT for values in steps)]
        cuts = np.cumsum(manifest["ngrams"])[:-1]
        orders = zip(*(np.split(column, cuts) for column in columns), strict=True)
        return cls(manifest["words"].split(), [Order(*order) for order in orders])
