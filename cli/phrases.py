"""The commands that read a table: lookup, score and info."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cli import options
from cli.streams import input_lines, json_line
from cli.summaries import describe_table
from grammar.progress import log
from grammar.storage import default_model

if TYPE_CHECKING:
    from pivot import Entry, Example

_FIELDS = ("phrase", "paraphrase", "label", "score", "features", "pivots")


def _examples(entries: list["Entry"]) -> list[list["Example"]]:
    found = [entry.examples() for entry in entries]
    if entries and not any(found):
        log.info("No examples: only a table that you built from a corpus keeps its lines.")
    return found


def _print_entries(entries: list["Entry"], examples: list[list["Example"]]) -> None:
    width = max(len(entry.paraphrase) for entry in entries)
    for entry, lines in zip(entries, examples, strict=True):
        mark = "" if entry.relation == "paraphrase" else f"({entry.relation})  "
        start = f"{entry.paraphrase:{width}}  {entry.score:5.2f}  {entry.label:9}"
        click.echo(f"{start}  {mark}{'; '.join(entry.pivots)}".rstrip())
        for line in lines:
            click.echo(f"    {line.corpus}:{line.line}: {line.text}\n        {line.translation}")


@click.command(epilog='Example: parapivot lookup "a lot of" --label NP/NP')
@click.argument("phrase")
@options.tables
@click.option("--label", help="Only paraphrases with this label, such as NP or VP/NP.")
@click.option(
    "-n", type=click.IntRange(min=1), default=10, show_default=True, help="How many to list."
)
@options.relation("paraphrase")
@click.option("--examples", is_flag=True, help="Show corpus lines behind each paraphrase.")
@click.option(
    "--format", "style", type=click.Choice(["text", "jsonl"]), default="text", show_default=True
)
def lookup(
    phrase: str,
    tables: tuple[Path, ...],
    label: str | None,
    n: int,
    relation: tuple[str, ...],
    examples: bool,
    style: str,
) -> None:
    """List the paraphrases of PHRASE, best first, with score, label and pivots."""
    from pivot import TableStack

    stack = TableStack.open(tables or "default")
    entries = stack.lookup(phrase, n, label, relation=relation or "paraphrase")
    lines = _examples(entries) if examples else [[] for _ in entries]
    if not entries:
        others = not relation and stack.lookup(phrase, 1, label, relation="all")
        log.info(
            "No paraphrases of %r%s in this table.%s",
            phrase,
            f" with label {label}" if label else "",
            " For its antonyms, inflections and the like, add --relation all." if others else "",
        )
    elif style == "text":
        _print_entries(entries, lines)
    else:
        for entry, own in zip(entries, lines, strict=True):
            record = {name: getattr(entry, name) for name in _FIELDS}
            record |= {"relation": entry.relation} if relation else {}
            record |= {"examples": list(map(asdict, own))} if examples else {}
            click.echo(json_line(record), nl=False)


@click.command(epilog="Example: parapivot score pairs.tsv --table my.table")
@click.argument("pairs", metavar="PAIRS.tsv", type=options.PATH, default="-")
@options.tables
@click.option(
    "--columns",
    callback=options.two_places,
    metavar="I,J",
    help="Where the two phrases are, counting from 1.",
)
def score(pairs: Path, tables: tuple[Path, ...], columns: tuple[int, int] | None) -> None:
    """Print the score of each line's pair of phrases, or NA if no rule has it.

    A line has a phrase, a tab and its paraphrase. Standard input is read by default.
    """
    from pivot import TableStack
    from pivot.exchange.pairs import read_pairs

    stack, found, total = TableStack.open(tables or "default"), 0, 0
    lines = (line.text for line in input_lines((), pairs))
    for pair in read_pairs(lines, "standard input" if str(pairs) == "-" else str(pairs), columns):
        entry = stack.find(*pair)
        sys.stdout.write(f"{entry.score:.2f}\n" if entry else "NA\n")
        found, total = found + bool(entry), total + 1
    sys.stdout.flush()
    log.info("Scored %s of %s lines.", f"{found:,}", f"{total:,}")


@click.command(epilog="Example: parapivot info my.table")
@click.argument("path", type=options.PATH, required=False)
def info(path: Path | None) -> None:
    """Describe a table or a model; by default, the English model."""
    from pivot.table.format import FORMAT
    from pivot.table.table import table_folder

    folder = table_folder(path) if path else default_model()
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
    is_model = (folder / "model.json").is_file()
    manifest = FORMAT.read(folder / "table" if is_model else folder)
    click.echo(f"{'Model' if is_model else 'Table'} {folder}, {size:.1f} MB")
    inventory = manifest["inventory"] or "none"
    settings = ", ".join(f"{name} {value}" for name, value in manifest["settings"].items() if value)
    click.echo(f"Table format {manifest['version']}; supertags {inventory}; {settings}")
    click.echo("\n".join(describe_table(manifest)))
