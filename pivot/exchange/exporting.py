"""Writing a table's rules, or some of them, as lines of text."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from grammar.errors import InputError
from grammar.files import PathName, read_lines
from grammar.text.languages import split_foreign
from grammar.text.tokens import fold, split_english
from pivot.exchange import bars
from pivot.exchange.ppdb import ppdb_lines
from pivot.exchange.tsv import HEADER, tsv_lines
from pivot.rules.features import FEATURES, RELATIONS
from pivot.table.format import is_gapped
from pivot.table.index import read_rules
from pivot.table.symbols import escape, unescape
from pivot.table.table import Table, relation_numbers

_JOINED = regex.compile(
    r" (?=(?:n't|'s|'re|'ve|'ll|'d|'m|,|%)(?: |$))| (-) |(?<=\p{Sc}) (?=\d)"
    r"|(?<=\b(?:gon|wan)) (?=na\b)|(?<=\bgot) (?=ta\b)"
)
_SOLR_SPECIAL = regex.compile(r"[\\,]|=(?=>)|^#")


def _joshua_lines(rules: pa.RecordBatch) -> list[str]:
    """Joshua's features are costs with no names: here the score and each feature, negated."""
    columns = [rules["score"], *(rules[f.name].fill_null(f.typical) for f in FEATURES)]
    costs = [bars.negated(column).cast(pa.string()) for column in columns]
    fields = [*bars.written_sides(rules), pc.binary_join_element_wise(*costs, " ")]
    lines: list[str] = pc.binary_join_element_wise(*fields, bars.BAR).to_pylist()
    return lines


def _solr_phrase(side: str) -> str:
    """As it stands in running text, which is what a search engine's tokeniser expects."""
    text = _JOINED.sub(r"\1", " ".join(map(unescape, side.split())))
    return _SOLR_SPECIAL.sub(r"\\\g<0>", text)


def _solr_lines(rules: pa.RecordBatch) -> list[str]:
    """A phrase maps to itself too, or a search would no longer find it."""
    lines = []
    pairs = zip(rules["source"].to_pylist(), rules["target"].to_pylist(), strict=True)
    for source, group in groupby(pairs, key=lambda pair: pair[0]):
        phrases = list(dict.fromkeys(map(_solr_phrase, [source, *(target for _, target in group)])))
        if len(phrases) > 1:
            lines.append(f"{phrases[0]} => {', '.join(phrases)}")
    return lines


_WRITERS: dict[str, Callable[[pa.RecordBatch], list[str]]] = {
    "ppdb": partial(ppdb_lines, version=2),
    "ppdb1": partial(ppdb_lines, version=1),
    "tsv": tsv_lines,
    "joshua": _joshua_lines,
    "solr": _solr_lines,
}


def _read_vocabulary(path: Path) -> pa.Array:
    chunks = {chunk for line in read_lines(path) for chunk in line.split()}
    if not chunks:
        raise InputError(f"{path}: no words in this vocabulary. Give a list of words, or a text.")
    words = {word for c in chunks for word in (c, *split_english(c), *split_foreign(c))}
    return pa.array({escape(fold(word)) for word in words})


def _fitting(side: pa.Array, max_length: int | None, vocabulary: pa.Array | None) -> pa.Array:
    """Gaps count neither as words nor against the vocabulary."""
    lists = pc.split_pattern(side, " ")
    symbols, starts = lists.flatten(), lists.offsets.to_numpy()[:-1]
    words = pc.invert(pc.starts_with(symbols, "[")).to_numpy(zero_copy_only=False)
    fits = np.add.reduceat(words, starts, dtype=np.int64) <= (max_length or math.inf)
    if vocabulary:
        known = pc.is_in(symbols, vocabulary).to_numpy(zero_copy_only=False)
        fits &= np.logical_and.reduceat(known | ~words, starts)
    return pa.array(fits)


def _top(rules: pa.RecordBatch, top: int) -> pa.RecordBatch:
    """The rules of each source's first `top` targets, under any label."""
    kept: list[bool] = []
    pairs = zip(rules["source"].to_pylist(), rules["target"].to_pylist(), strict=True)
    for _, group in groupby(pairs, key=lambda pair: pair[0]):
        ranks: dict[str, int] = {}
        kept += [ranks.setdefault(target, len(ranks)) < top for _, target in group]
    return rules.filter(pa.array(kept, pa.bool_()))


def export_lines(
    table: Table,
    format: str,
    *,
    min_score: float | None = None,
    min_pivots: int | None = None,
    top: int | None = None,
    max_length: int | None = None,
    vocabulary: PathName | None = None,
    relation: str | Collection[str] = (),
) -> Iterator[str]:
    """A table's lines, without line ends, as ppdb (2.0), ppdb1, tsv, joshua or solr.

    The keywords are the filters of `parapivot export`.
    """
    if format not in _WRITERS:
        raise InputError(f"Unknown format {format!r}. Choose {', '.join(_WRITERS)}.")
    if any(limit is not None and limit < 1 for limit in (min_pivots, top, max_length)):
        raise InputError("The limits on pivots, rank and length must be 1 or more.")
    names = relation if isinstance(relation, str) else tuple(relation)
    wanted = relation_numbers(names or ("paraphrase" if format == "solr" else "all"))
    words = _read_vocabulary(Path(vocabulary)) if vocabulary else None

    def lines(rules: pa.RecordBatch) -> list[str]:
        keep = pc.is_in(rules["relation"], pa.array(RELATIONS[number] for number in wanted))
        if min_score is not None:
            keep = pc.and_(
                keep, pc.greater_equal(rules["score"], pa.scalar(min_score, pa.float32()))
            )
        if min_pivots:
            least = round(math.log(min_pivots), 2) - 0.005  # as it is stored
            keep = pc.and_(keep, pc.greater(rules["log_pivots"].fill_null(0), least))
        if format == "solr":
            keep = pc.and_not(keep, is_gapped(rules["source"]))
        for side in ("source", "target") if max_length or words else ():
            keep = pc.and_(keep, _fitting(rules[side], max_length, words))
        rules = _top(rules.filter(keep), top) if top else rules.filter(keep)
        return _WRITERS[format](rules) if len(rules) else []

    header = [HEADER] if format == "tsv" else []
    return chain(header, chain.from_iterable(map(lines, read_rules(table.path))))
