"""Lines in and out, each keeping its own line end."""

import io
import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import click

from grammar.files import OPENERS, decode_lines, raw_lines


class Line(NamedTuple):
    mark: str  # a byte order mark, if the line has one
    text: str
    ending: str


def _split(line: str) -> Line:
    unmarked = line.removeprefix("\ufeff")
    text = unmarked.removesuffix("\n").removesuffix("\r")
    return Line(line[: len(line) - len(unmarked)], text, unmarked[len(text) :])


def input_lines(texts: Sequence[str], path: Path | None) -> Iterator[Line]:
    """The lines of the arguments, or else of the file, or else of standard input."""
    if texts and path:
        raise click.UsageError("Give TEXT or -i FILE, not both.")
    if texts:
        typed = "".join(f"{text}\n" for text in texts).encode(errors="surrogateescape")
        return map(_split, decode_lines(io.BytesIO(typed), "TEXT"))
    if path and str(path) != "-":
        return map(_split, raw_lines(path))
    return map(_split, decode_lines(sys.stdin.buffer, "standard input"))


def json_line(record: dict[str, Any]) -> str:
    # These end a line for some readers, although JSON allows them in a string.
    escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return json.dumps(record, ensure_ascii=False).translate(escapes) + "\n"


def lines_at_once(texts: Sequence[str], path: Path | None) -> int:
    """A person at a terminal is answered line by line."""
    return 1 if not texts and not path and sys.stdin.isatty() else 128


@contextmanager
def output_stream(path: Path | None) -> Iterator[TextIO]:
    """A file is replaced only once it is whole, so it may also be the input."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    if path.is_dir() or not path.parent.is_dir():
        raise click.ClickException(
            f"{path}: cannot write here. Name a file in a folder that exists."
        )
    opener = OPENERS.get(path.suffix.lower(), open)
    if path.exists() and not path.is_file():  # a pipe or a device
        with opener(path, "wt", encoding="utf-8", newline="") as stream:
            yield stream
        return
    place = path.resolve()
    draft = place.with_name(f".{place.name}.unfinished")
    try:
        with opener(draft, "wt", encoding="utf-8", newline="") as stream:
            yield stream
        if place.exists():
            shutil.copymode(place, draft)
        draft.replace(place)
    finally:
        draft.unlink(missing_ok=True)
