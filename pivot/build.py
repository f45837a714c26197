"""Corpus in, table out: tokens, word links, parses, labelled rules, pivoting."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from grammar.errors import InputError
from grammar.files import PathName, paths
from grammar.progress import log
from grammar.storage import default_model
from grammar.trees.elementary import INVENTORY
from pivot.alignment.aligner import align_bitext
from pivot.corpus.bitext import Bitext, english_comes_second, read_exclusions, read_usable
from pivot.corpus.parses import join_chunks, pack_trees, parse_bitext
from pivot.corpus.ragged import Ragged
from pivot.corpus.readers import Corpus, CorpusName
from pivot.rules.extraction import extract_rules
from pivot.rules.pivoting import pivot_rules
from pivot.rules.places import BREAK, JOINER, LONGEST_SIDE, WORD, AlignedCorpus
from pivot.rules.scoring import scored_rules
from pivot.rules.sides import SideReader
from pivot.table.format import FORMAT, write_rules
from pivot.table.index import write_index
from pivot.table.table import Table


@dataclass(frozen=True)
class BuildSettings:
    labels: str = "syntax"
    tokenized: bool = False
    max_length: int = 5
    min_evidence: int = 1
    model: Path | None = None
    device: str = "auto"
    threads: int | None = None
    cache: Path | None = None

    def __post_init__(self) -> None:
        if self.labels not in ("syntax", "none"):
            raise InputError(f"Unknown labels {self.labels!r}. Choose syntax or none.")
        if not 1 <= self.max_length <= LONGEST_SIDE:
            raise InputError(f"The maximum length must be from 1 to {LONGEST_SIDE} words.")
        if self.threads is not None and self.threads < 1:
            raise InputError("The number of threads must be 1 or more.")


def aligned_corpus(bitext: Bitext, links: Ragged) -> AlignedCorpus:
    kinds = [
        WORD if any(map(str.isalnum, word)) else JOINER if word in (",", "-", "'") else BREAK
        for word in bitext.words
    ]
    kind = np.array(kinds, np.int8)
    return AlignedCorpus(
        bitext.english, kind, bitext.foreign, links, bitext.sentence, bitext.language
    )


def write_table(bitext: Bitext, folder: Path, settings: BuildSettings) -> None:
    """Build a table in an empty folder; its manifest comes last."""
    threads = settings.threads or os.cpu_count() or 1
    labelled = settings.labels == "syntax"
    if labelled:
        log.info("parsing %s English sentences", f"{bitext.english.rows:,}")
        model = settings.model or default_model()
        parses, supertags = parse_bitext(bitext, model, settings.device, threads, settings.cache)
    else:
        parses, supertags = join_chunks([pack_trees([])])
    log.info("aligning %s sentence pairs", f"{len(bitext.sentence):,}")
    corpus = aligned_corpus(bitext, align_bitext(bitext, threads))
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        duckdb.connect(config={"threads": threads, "temp_directory": scratch}) as database,
    ):
        database.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
        batches = extract_rules(corpus, parses, settings.max_length)
        occurrences = pivot_rules(database, batches, settings.min_evidence)
        log.info("scoring and writing rules")
        reader = SideReader(bitext, corpus, parses, supertags)
        content = write_rules(folder, scored_rules(database, reader))
    write_index(folder)
    content["counts"] |= {"pairs": len(bitext.sentence), "occurrences": occurrences}
    recorded = ("labels", "tokenized", "max_length", "min_evidence")
    FORMAT.write(
        folder,
        {
            "inventory": INVENTORY if labelled else None,
            "indexed": True,
            "settings": {name: getattr(settings, name) for name in recorded},
            **content,
            "corpora": [vars(summary) for summary in bitext.summaries],
        },
    )


def build_table(
    corpora: Iterable[CorpusName] | PathName,
    output: PathName,
    *,
    labels: str = "syntax",
    tokenized: bool = False,
    max_length: int = 5,
    exclude: PathName | Iterable[PathName] = (),
    model: PathName | None = None,
    device: str = "auto",
    threads: int | None = None,
    cache: PathName | None = None,
) -> Table:
    """Build a paraphrase table in the folder `output`, and open it.

    Each corpus is a TSV file with English first, or a tuple of two parallel files. Pairs whose
    English is in a file or folder of `exclude` are left out. Parses are kept in `cache`, if
    given, for later builds. An existing table is replaced only once the new one is whole.
    """
    settings = BuildSettings(
        labels,
        tokenized,
        max_length,
        model=Path(model) if model else None,
        device=device,
        threads=threads,
        cache=Path(cache) if cache else None,
    )
    names = [corpora] if isinstance(corpora, str | os.PathLike) else corpora
    named = [Corpus.named(name) for name in names]
    for corpus in named:
        if not corpus.is_pipe and english_comes_second(corpus):
            if labels == "syntax":
                raise InputError(
                    f"{corpus}: English seems to come second. Put it first, or pass --labels none "
                    "to paraphrase the other language."
                )
            log.info("%s: English seems to come second, so the table will not be English", corpus)
    with FORMAT.replacing(Path(output)) as draft:
        excluded = read_exclusions(paths(exclude))
        bitext = read_usable(named, tokenized, excluded)
        write_table(bitext, draft, settings)
    return Table.open(output)
