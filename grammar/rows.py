"""Reading the rows of a file of columns, as a program or a spreadsheet saved it."""

import csv
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import regex

from grammar.errors import InputError
from grammar.progress import log

_QUOTED = regex.compile(r'"(?! )(?:[^"]|"")*+"')
_SEPARATORS = "\t|;,"  # the earlier, the less likely in text
_LINES_TO_TELL_A_LAYOUT = 50
_MOST_TITLES = 3


def unquoted(field: str) -> str:
    """Undo a spreadsheet's quoting. Other quotation marks are text, as in most corpora."""
    quoted = field.startswith('"') and _QUOTED.fullmatch(field)
    return field[1:-1].replace('""', '"') if quoted else field


def whole_lines(lines: Iterable[str], name: str) -> Iterator[str]:
    """For formats whose text holds no carriage return: it ends lines if no newline does."""
    rest = iter(lines)
    opening = list(islice(rest, 2))
    for number, line in enumerate(
        chain(opening[0].split("\r") if len(opening) == 1 else opening, rest), 1
    ):
        if "\r" in line:
            raise InputError(
                f"{name}:{number}: a carriage return within this line. Remove it, or end all lines "
                "alike."
            )
        yield line


def split_line(line: str, separator: str) -> list[str]:
    if separator == "\t" or len(line) > csv.field_size_limit():
        return [unquoted(field.strip()).strip() for field in line.split(separator)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _is_row(fields: list[str]) -> bool:
    return len(fields) - fields.count("") > 1


def split_rows(
    lines: Iterable[str], name: str, is_header: Callable[[list[str]], object] = lambda _: False
) -> Iterator[list[str]]:
    """The fields of every line; none for a blank line, or a title above the first row.

    The separator is the first of tab, bar, semicolon and comma that splits over half as many of
    the opening lines as any other does. Columns that are empty at the left are dropped.
    """
    rest = whole_lines(lines, name)
    opening = list(islice(rest, _LINES_TO_TELL_A_LAYOUT))
    split = {s: sum(_is_row(split_line(line, s)) for line in opening) for s in _SEPARATORS}
    separator = next((s for s in _SEPARATORS if split[s] > max(split.values()) / 2), "\t")
    rows = {
        at: row for at, line in enumerate(opening) if _is_row(row := split_line(line, separator))
    }
    if opening and any(map(str.strip, opening)) and not rows:
        number = 1 + next(at for at, line in enumerate(opening) if line.strip())
        raise InputError(f"{name}:{number}: no columns here. Separate the fields with a tab.")
    headers = (at for at in islice(rows, _MOST_TITLES + 1) if is_header(rows[at]))
    first = next(headers, min(rows, default=0))
    if titles := sum(any(split_line(line, separator)) for line in opening[:first]):
        log.info("%s: %d lines above line %d are read as a title", name, titles, first + 1)
    starts = (next(i for i, x in enumerate(row) if x) for at, row in rows.items() if at >= first)
    margin = min(starts, default=0)
    yield from [[]] * first
    for line in chain(opening[first:], rest):
        fields = split_line(line, separator)
        yield (fields if any(fields[:margin]) else fields[margin:]) if any(fields) else []
