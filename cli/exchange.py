"""The commands that convert tables: export and import."""

from pathlib import Path
from typing import Any

import click

from cli import options
from cli.streams import output_stream
from cli.summaries import describe_table
from grammar.progress import log

_COUNT = click.IntRange(min=1)


@click.command(epilog="Example: parapivot export default --format solr --min-score 4 --top 3")
@click.argument("table", type=options.PATH, default="default")
@click.option(
    "--format",
    "style",
    type=click.Choice(["ppdb", "ppdb1", "tsv", "joshua", "solr"]),
    default="tsv",
    show_default=True,
    help="ppdb is PPDB 2.0. solr is a synonyms file, which Elasticsearch reads too.",
)
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write lines to a file.")
@click.option("--min-score", type=float, metavar="S", help="Only rules that score S or more.")
@click.option("--min-pivots", type=_COUNT, metavar="N", help="Only rules with N pivots or more.")
@click.option("--top", type=_COUNT, metavar="N", help="Only each phrase's best N paraphrases.")
@click.option("--max-length", type=_COUNT, metavar="N", help="Most words on either side.")
@click.option(
    "--vocabulary",
    type=options.PATH,
    metavar="FILE",
    help="Only rules whose words are all in FILE.",
)
@options.relation("all; for solr, paraphrase")
def export(table: Path, style: str, output: Path | None, **filters: Any) -> None:
    """Write the rules of TABLE as text; by default, those of the English model."""
    from pivot import Table, export_lines

    lines, count = export_lines(Table.open(table), style, **filters), 0
    with output_stream(output) as stream:
        for line in lines:
            stream.write(f"{line}\n")
            count += 1
        stream.flush()
    log.info("Wrote %s lines.", f"{count:,}")


@click.command("import", epilog="Example: parapivot import ppdb-2.0-s-all.gz -o ppdb.table")
@click.argument("file", type=options.PATH)
@options.new_table
@options.model
def import_(file: Path, output: Path, model: Path | None) -> None:
    """Make a table from a PPDB 1.0, PPDB 2.0 or TSV file, which may be compressed.

    A TSV file is one that export wrote, or has a phrase, its paraphrase and any score on each line.
    """
    from pivot import import_table

    table = import_table(file, output, model=model)
    log.info("Imported %s: %s", output, "\n".join(describe_table(table.manifest)))
