"""Options that several commands share."""

from pathlib import Path

import click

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
