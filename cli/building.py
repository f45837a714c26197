"""The commands that read corpora: build and align."""

import os
import sys
import time
from pathlib import Path
from typing import Any

import click

from cli import options
from cli.summaries import describe_corpus, describe_table
from grammar.progress import log


@click.command(epilog="Example: parapivot build en-de.tsv en-fr.tsv.xz -o my.table")
@click.argument("corpora", metavar="[CORPUS]...", type=options.PATH, nargs=-1)
@options.pairs
@options.new_table
@click.option(
    "--labels",
    type=click.Choice(["syntax", "none"]),
    default="syntax",
    show_default=True,
    help="With none, nothing is parsed: much faster and for any language, but noisier and "
    "without gapped rules.",
)
@options.tokenized
@click.option(
    "--max-length", default=5, show_default=True, metavar="N", help="Most words in a phrase."
)
@click.option("--monolingual", is_flag=True, help="The pairs are paraphrases, not translations.")
@click.option(
    "--alignments",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="Pharaoh links to use instead of aligning. Give one file for each corpus.",
)
@options.exclude
@click.option(
    "--sample", type=click.IntRange(min=1), metavar="N", help="Use N pairs only, for a preview."
)
@click.option(
    "--cache", type=options.PATH, metavar="DIR", help="Keep parses here for later builds."
)
@click.option(
    "--side",
    type=click.Choice(["source", "target"]),
    help="The side of a phrase table to paraphrase. Default: the English one, or the target.",
)
@click.option(
    "--probabilities",
    callback=options.two_places,
    metavar="I,J",
    help="Which of a Joshua grammar's unnamed features are -ln p(source|target) and "
    "-ln p(target|source). Default: found from their values.",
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
    are aligned together and share their pivots. A Moses phrase table or a Joshua grammar may
    stand in place of a corpus.
    """
    from pivot import build_table

    began = time.monotonic()
    table = build_table([*corpora, *pairs], output, **settings)
    summary = "\n".join(describe_table(table.manifest))
    log.info("Built %s in %.0f s: %s", output, time.monotonic() - began, summary)
    if not len(table):
        log.info("No two phrases share a translation, so the table is empty. Add more text.")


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
    from pivot.alignment.aligner import align_bitext
    from pivot.alignment.pharaoh import pharaoh_lines
    from pivot.corpus.bitext import Reading, read_bitext
    from pivot.corpus.readers import Corpus, CorpusName

    names: list[CorpusName] = [*corpora, *pairs]
    if len(names) != 1:
        raise click.UsageError("Give one corpus: a TSV file, or --pair ENGLISH FOREIGN.")
    began = time.monotonic()
    bitext = read_bitext([Corpus.named(names[0])], Reading(tokenized))
    links = align_bitext(bitext, threads or os.cpu_count() or 1)
    sys.stdout.writelines(f"{line}\n" for line in pharaoh_lines(bitext, links))
    summary = bitext.summaries[0]
    summary.pairs += summary.skipped.pop("duplicate", 0)  # these have links too
    log.info("Aligned %s in %.0f s.", describe_corpus(vars(summary)), time.monotonic() - began)
