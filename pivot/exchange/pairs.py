"""Pairs of phrases to be scored, one a line."""

from collections.abc import Iterable, Iterator

import regex

from grammar.errors import InputError
from grammar.rows import split_rows
from pivot.exchange.bars import is_label
from pivot.exchange.tsv import column_names

_NUMBERS = regex.compile(r"[-+\d.,eE ]*\d[-+\d., ]*")


def _phrase_columns(fields: list[str], place: str) -> tuple[int, int]:
    if names := column_names(fields):
        return names.index("source"), names.index("target")
    if not any(fields[2:]):
        return 0, 1
    for at, field in enumerate(fields[:-2]):
        if is_label(field):
            return at + 1, at + 2
    texts = [at for at, field in enumerate(fields) if field and not _NUMBERS.fullmatch(field)]
    if len(texts) != 2:
        raise InputError(
            f"{place}: {len(fields)} fields, and it is not clear which two are the phrases. Name "
            "them with --columns, as in --columns 1,2."
        )
    return texts[0], texts[1]


def read_pairs(
    lines: Iterable[str], name: str, columns: tuple[int, int] | None = None
) -> Iterator[tuple[str, str]]:
    """A pair for every line, empty for a blank line or a title. `columns` count from 1.

    Without them, the phrases are those that a header names, the two after a `[LABEL]`, or the two
    that are not numbers. The first row of two fields or more decides.
    """
    at = columns and (columns[0] - 1, columns[1] - 1)
    for number, fields in enumerate(split_rows(lines, name, column_names), 1):
        if not fields:
            yield "", ""
            continue
        at = at or _phrase_columns(fields, f"{name}:{number}")
        if len(fields) <= max(at):
            raise InputError(
                f"{name}:{number}: no field {max(at) + 1} on this line. Write a phrase, a tab and "
                "its paraphrase."
            )
        yield fields[at[0]], fields[at[1]]
