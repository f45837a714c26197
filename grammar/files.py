"""Reading lines from plain or compressed UTF-8 files."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from grammar.errors import InputError

PathName = str | PathLike[str]

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def paths(names: PathName | Iterable[PathName]) -> list[Path]:
    """One path or several, as a list."""
    return [Path(names)] if isinstance(names, str | PathLike) else [Path(name) for name in names]


def decode_lines(stream: Iterable[bytes], name: str) -> Iterator[str]:
    """Yield each line whole, with its line end. Only a newline ends a line."""
    for number, line in enumerate(stream, 1):
        try:
            yield line.decode("utf-8")
        except UnicodeDecodeError:
            raise InputError(
                f"{name}:{number}: this line is not UTF-8. Save the text as UTF-8."
            ) from None


def raw_lines(path: Path) -> Iterator[str]:
    """Yield a file's lines exactly as they are written."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield from decode_lines(stream, str(path))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder. Name a file in it.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(
            f"{path}: cannot be read ({error}). Check that it is whole and readable."
        ) from None


def read_lines(path: Path) -> Iterator[str]:
    """Yield a file's lines without line ends or byte order marks."""
    return (line.removeprefix("\ufeff").rstrip("\r\n") for line in raw_lines(path))
