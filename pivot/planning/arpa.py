"""Reading a language model in ARPA format, as SRILM and KenLM write it."""

import math
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from grammar.errors import InputError
from grammar.files import read_lines
from grammar.rows import whole_lines
from grammar.text.tokens import fold
from pivot.planning.ngrams import BEGIN, END, MARKS, UNKNOWN, NgramModel, Order

_THEIR_MARKS = {"<unk>": UNKNOWN, "<s>": BEGIN, "</s>": END}
_SIZE = regex.compile(r"ngram\s+([0-9]{1,2})\s*=\s*([0-9]{1,15})")
_NEVER = -99.0  # ARPA's log10 of 0


def _entries(path: Path) -> Iterator[tuple[int, list[str], float, float]]:
    """Line number, words, log10 probability and log10 backoff; shorter n-grams come first."""
    sizes: list[int] | None = None
    order = found = 0
    for number, line in enumerate(whole_lines(read_lines(path), str(path)), 1):
        text = line.strip(" \t")
        if sizes is None or not text:
            sizes = [] if text.lower() == "\\data\\" else sizes
        elif not order and (size := _SIZE.fullmatch(text.lower())):
            sizes.append(int(size[2]))
        elif text.startswith("\\"):
            expected = f"\\{order + 1}-grams:" if order < len(sizes) else "\\end\\"
            if order and found != sizes[order - 1]:
                raise InputError(
                    f"{path}:{number}: {found} {order}-grams end here, but the header says "
                    f"{sizes[order - 1]}. Correct the header, or copy the file again."
                )
            if text.lower() != expected or not sizes:
                raise InputError(
                    f"{path}:{number}: expected {expected} after the sizes and n-grams."
                )
            if order == len(sizes):
                return
            order, found = order + 1, 0
        else:
            fields = list(filter(None, text.replace("\t", " ").split(" ")))
            try:
                logs = [max(float(x), _NEVER) for x in (fields[0], *fields[order + 1 :], "0")]
            except ValueError:
                logs = []
            if len(fields) <= order or len(logs) not in (2, 3) or not math.isfinite(sum(logs)):
                raise InputError(
                    f"{path}:{number}: not an n-gram. Write a log10 probability, {order} words, "
                    "and any backoff."
                )
            found += 1
            yield number, fields[1 : order + 1], logs[0], logs[1]
    lacking = "\\data\\" if sizes is None else "\\end\\"
    raise InputError(f"{path}: no {lacking} line. Give a whole language model in ARPA text format.")


def _order(keys: NDArray[np.int64], logs: NDArray[np.float64]) -> Order:
    keys, first = np.unique(keys, return_index=True)
    return Order(keys, *(logs[first].T * math.log(10)).astype(np.float32))


def read_arpa(path: Path) -> NgramModel:
    """Words are folded, so a model with letter case keeps each word's commonest spelling only."""
    unigrams: dict[str, tuple[float, float]] = {}
    spelled: dict[str, int] = {}
    rows: dict[int, tuple[array[int], array[float]]] = {}  # by order: line and words; two logs
    for number, words, *logs in _entries(path):
        if len(words) == 1:
            unigrams[words[0]] = logs[0], logs[1]
            spelled.setdefault(words[0], len(spelled))
        elif all(word in spelled for word in words):
            numbers, values = rows.setdefault(len(words), (array("q"), array("d")))
            numbers.extend((number, *map(spelled.__getitem__, words)))
            values.extend(logs)
        else:
            raise InputError(
                f"{path}:{number}: a word here is not among the 1-grams. Add it there."
            )
    if not unigrams:
        raise InputError(f"{path}: no 1-grams. Give a language model in ARPA text format.")
    commonest = {
        _THEIR_MARKS.get(word.lower(), fold(word)): word
        for word in sorted(unigrams, key=unigrams.__getitem__)
    }
    words = [*MARKS, *(word for word in commonest if word not in MARKS)]
    ours = np.full(len(spelled), -1)
    for at, word in enumerate(words):
        if word in commonest:
            ours[spelled[commonest[word]]] = at
    rarest = min((log for log, _ in unigrams.values() if log > _NEVER), default=_NEVER), 0.0
    logs_of_words = [unigrams.get(commonest.get(word, ""), rarest) for word in words]
    orders = [_order(np.arange(len(words)), np.array(logs_of_words))]
    for n, (numbers, values) in rows.items():
        table = np.asarray(numbers).reshape(-1, n + 1)
        kept = (ours[table[:, 1:]] >= 0).all(1)
        lines, ngrams = table[kept, 0], ours[table[kept, 1:]]
        key = ngrams[:, 0]
        for shorter, column in zip([*orders, None][: n - 1], ngrams.T[1:], strict=False):
            missing = ~np.isin(key, shorter.keys if shorter else [])
            if shorter is None or missing.any():
                raise InputError(
                    f"{path}:{lines[missing.argmax()]}: this n-gram's first words are no n-gram of "
                    "the model. Build it again without pruning contexts."
                )
            key = shorter.keys.searchsorted(key) * len(words) + column
        orders.append(_order(key, np.asarray(values).reshape(-1, 2)[kept]))
    return NgramModel(words[len(MARKS) :], orders)
