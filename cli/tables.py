"""The commands that make and read tables: build, align, lookup and info."""

import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cli import options
from grammar.progress import log
from grammar.storage import default_model


def _describe_corpus(corpus: dict[str, Any]) -> str:
    skipped = "".join(
        f"; skipped {count:,} {reason}" for reason, count in corpus["skipped"].items()
    )
    return f"{corpus['name']} ({corpus['language']}): {corpus['pairs']:,} pairs{skipped}"


def _describe_table(manifest: dict[str, Any]) -> Iterator[str]:
    counts = manifest["counts"]
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("lexical", "phrasal", "gapped"))
    yield f"{counts['rules']:,} rules ({kinds}) from {counts['pairs']:,} sentence pairs"
    yield from (f"  {_describe_corpus(corpus)}" for corpus in manifest["corpora"])


@click.command(epilog="Example: parapivot build en-de.tsv en-fr.tsv.xz -o my.table")
@click.argument("corpora", metavar="[CORPUS]...", type=options.PATH, nargs=-1)
@options.pairs
@click.option(
    "-o", "--output", type=options.PATH, required=True, metavar="TABLE", help="Folder to write."
)
@click.option(
    "--labels",
    type=click.Choice(["syntax", "none"]),
    default="syntax",
    show_default=True,
    help="With none, nothing is parsed: much faster, but noisier and without gapped rules.",
)
@options.tokenized
@click.option(
    "--max-length", default=5, show_default=True, metavar="N", help="Most words in a phrase."
)
@options.exclude
@click.option(
    "--cache", type=options.PATH, metavar="DIR", help="Keep parses here for later builds."
)
@options.threads
@options.model
@options.device
def build(
    corpora: tuple[Path, ...], pairs: tuple[tuple[Path, Path], ...], output: Path, **settings: Any
) -> None:
    """Build a paraphrase table from parallel corpora.

    A CORPUS has an English sentence, a tab and its translation on each line, and may be
    compressed. Corpora whose names give one language, such as news.en-de.tsv and en-de.tsv.gz,
    are aligned together and share their pivots.
    """
    from pivot import build_table

    began = time.monotonic()
    table = build_table([*corpora, *pairs], output, **settings)
    summary = "\n".join(_describe_table(table.manifest))
    log.info("Built %s in %.0f s: %s", output, time.monotonic() - began, summary)
    if not len(table):
        log.info(
            "No two English phrases share a translation, so the table is empty. Add more text."
        )


@click.command(epilog="Example: parapivot align --tokenized en-de.tsv > en-de.links")
@click.argument("corpora", metavar="[CORPUS]", type=options.PATH, nargs=-1)
@options.pairs
@options.tokenized
@options.threads
def align(
    corpora: tuple[Path, ...],
    pairs: tuple[tuple[Path, Path], ...],
    tokenized: bool,
    threads: int | None,
) -> None:
    """Print word links in Pharaoh format: English index first, from 0.

    There is one line for each line of the corpus, empty where a pair was skipped.
    """
    from pivot.alignment.aligner import align_bitext, pharaoh_lines
    from pivot.corpus.bitext import read_usable
    from pivot.corpus.readers import Corpus, CorpusName

    names: list[CorpusName] = [*corpora, *pairs]
    if len(names) != 1:
        raise click.UsageError("Give one corpus: a TSV file, or --pair ENGLISH FOREIGN.")
    began = time.monotonic()
    bitext = read_usable([Corpus.named(names[0])], tokenized)
    for line in pharaoh_lines(bitext, align_bitext(bitext, threads or os.cpu_count() or 1)):
        print(line)
    log.info(
        "Aligned %s in %.0f s.",
        _describe_corpus(vars(bitext.summaries[0])),
        time.monotonic() - began,
    )


@click.command(epilog='Example: parapivot lookup "a lot of" --label NP/NP')
@click.argument("phrase")
@click.option("--table", type=options.PATH, metavar="TABLE", help="Default: the English model's.")
@click.option("--label", help="Only paraphrases with this label, such as NP or VP/NP.")
@click.option(
    "-n", type=click.IntRange(min=1), default=10, show_default=True, help="How many to list."
)
@click.option(
    "--format", "style", type=click.Choice(["text", "jsonl"]), default="text", show_default=True
)
def lookup(phrase: str, table: Path | None, label: str | None, n: int, style: str) -> None:
    """List the paraphrases of PHRASE, best first, with score, label and pivots."""
    from pivot import Table

    entries = Table.open(table or default_model() / "table").lookup(phrase, n, label)
    width = max((len(entry.paraphrase) for entry in entries), default=0)
    for entry in entries:
        if style == "jsonl":
            click.echo(json.dumps(asdict(entry), ensure_ascii=False))
        else:
            pivots = "; ".join(entry.pivots)
            click.echo(f"{entry.paraphrase:{width}}  {entry.score:6.2f}  {entry.label:9}  {pivots}")
    if not entries:
        log.info(
            "No paraphrases of %r%s in this table.", phrase, f" with label {label}" if label else ""
        )


@click.command(epilog="Example: parapivot info my.table")
@click.argument("path", type=options.PATH, required=False)
def info(path: Path | None) -> None:
    """Describe a table or a model; by default, the English model."""
    from pivot.table.format import FORMAT

    folder = path or default_model()
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
    is_model = (folder / "model.json").is_file()
    manifest = FORMAT.read(folder / "table" if is_model else folder)
    click.echo(f"{'Model' if is_model else 'Table'} {folder}, {size:.1f} MB")
    inventory = manifest["inventory"] or "none"
    settings = ", ".join(f"{name} {value}" for name, value in manifest["settings"].items())
    click.echo(f"Table format {manifest['version']}; supertags {inventory}; {settings}")
    click.echo("\n".join(_describe_table(manifest)))
