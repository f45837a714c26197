"""Reading the rows of a file of columns, as a program or a spreadsheet saved it."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import regex

_QUOTED = regex.compile(r'"(?! )(?:[^"]|"")*+"')
_LINES_TO_TELL_A_SEPARATOR = 50


def unquoted(field: str) -> str:
    """Undo a spreadsheet's quoting. Other quotation marks are text, as in most corpora."""
    quoted = field.startswith('"') and _QUOTED.fullmatch(field)
    return field[1:-1].replace('""', '"') if quoted else field


def _fields(line: str, separator: str) -> list[str]:
    if separator == "\t" or len(line) > csv.field_size_limit():
        fields = [unquoted(field.strip()) for field in line.split(separator)]
    else:
        cells = next(
            csv.reader([line.replace("\r", " ")], delimiter=separator, skipinitialspace=True)
        )
        fields = [cell.strip() for cell in cells]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def split_rows(lines: Iterable[str]) -> Iterator[list[str]]:
    """The fields of every line, less any empty ones at its end.

    The separator is a tab if the first lines have one. Failing that, it is whichever of semicolon,
    comma and bar splits most of them.
    """
    rest = iter(lines)
    opening = list(islice(rest, _LINES_TO_TELL_A_SEPARATOR))
    separator = "\t"
    if not any("\t" in line for line in opening):
        separator = max(";,|", key=lambda s: sum(len(_fields(line, s)) > 1 for line in opening))
    return (_fields(line, separator) for line in chain(opening, rest))
