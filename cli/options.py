"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)

device = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    show_default=True,
    help="Where the networks run; auto takes a GPU if there is one.",
)
model = click.option(
    "--model", type=PATH, metavar="DIR", help="Model to use instead of the English one."
)
threads = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="Default: one a core."
)
tokenized = click.option("--tokenized", is_flag=True, help="Split the corpus at spaces only.")
source = click.option(
    "-i", "--input", "source", type=PATH, metavar="FILE", help="Read lines from a file."
)
exclude = click.option(
    "--exclude",
    type=PATH,
    multiple=True,
    help="Leave out the English sentences in this file or folder. Repeatable.",
)
pairs = click.option(
    "--pair",
    "pairs",
    type=(PATH, PATH),
    multiple=True,
    metavar="ENGLISH FOREIGN",
    help="A corpus given as two parallel files.",
)
new_table = click.option(
    "-o", "--output", type=PATH, required=True, metavar="TABLE", help="Folder to write."
)
tables = click.option(
    "--table",
    "tables",
    type=PATH,
    multiple=True,
    metavar="TABLE",
    help="Table to use instead of the English model's, which is named default. Repeatable: "
    "each sits over those after it.",
)


def relation(default: str) -> Callable[[_Command], _Command]:
    return click.option(
        "--relation",
        multiple=True,
        metavar="NAME",
        help="Only rules of this relation: paraphrase, same, inflection, substring, superstring, "
        f"sibling, antonym, or all. Repeatable. Default: {default}.",
    )


def two_places(_: click.Context, __: click.Parameter, value: str | None) -> tuple[int, int] | None:
    """Read an option's `I,J`."""
    if value is None:
        return None
    first, _comma, second = (part.strip() for part in value.partition(","))
    if not (first.isdecimal() and second.isdecimal() and int(first) and int(second)):
        raise click.BadParameter("give two numbers from 1 up, as in 1,2.")
    return int(first), int(second)
