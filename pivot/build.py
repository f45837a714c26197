"""Corpus in, table out: tokens, word links, parses, labelled rules, pivoting."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from grammar.errors import InputError
from grammar.files import PathName, paths
from grammar.progress import log
from grammar.storage import default_model
from grammar.trees.elementary import INVENTORY
from pivot.alignment.aligner import align_bitext
from pivot.alignment.pharaoh import read_links
from pivot.bilingual.counting import count_grammar
from pivot.bilingual.extraction import extract_rules
from pivot.bilingual.grammar import Grammar
from pivot.bilingual.monolingual import monolingual_corpus
from pivot.bilingual.places import LONGEST_SIDE, aligned_corpus
from pivot.bilingual.sides import SideReader, symbols_of
from pivot.corpus.bitext import Bitext, CorpusSummary, Reading, english_comes_second, read_bitext
from pivot.corpus.parses import pack_trees, parse_sentences, unpack_trees
from pivot.corpus.readers import Corpus, CorpusName
from pivot.corpus.selection import read_exclusions
from pivot.exchange.phrase_tables import read_phrase_tables
from pivot.exchange.translations import is_phrase_table
from pivot.rules.scoring import scored_rules
from pivot.rules.words import Facts, WordKnowledge
from pivot.table.database import scratch_database
from pivot.table.format import FORMAT, write_rules
from pivot.table.sentences import write_sentences
from pivot.table.table import Table


@dataclass(frozen=True)
class BuildSettings:
    labels: str = "syntax"
    tokenized: bool = False
    max_length: int = 5
    monolingual: bool = False
    sample: int | None = None
    min_evidence: int = 1
    alignments: Sequence[Path] = ()
    model: Path = default_model()
    device: str = "auto"
    threads: int = os.cpu_count() or 1
    cache: Path | None = None

    def __post_init__(self) -> None:
        if self.labels not in ("syntax", "none"):
            raise InputError(f"Unknown labels {self.labels!r}. Choose syntax or none.")
        if not 1 <= self.max_length <= LONGEST_SIDE:
            raise InputError(f"The maximum length must be from 1 to {LONGEST_SIDE} words.")
        if self.threads < 1:
            raise InputError("The number of threads must be 1 or more.")
        if self.sample is not None and self.sample < 1:
            raise InputError("The sample must be 1 pair or more.")


def corpus_grammar(bitext: Bitext, folder: Path, settings: BuildSettings) -> Grammar:
    """`folder` is for scratch files."""
    threads = settings.threads
    if settings.alignments:
        links = read_links(bitext, settings.alignments)
    else:
        log.info("aligning %s sentence pairs", f"{len(bitext.sentence):,}")
        links = align_bitext(bitext, threads)
    if settings.labels == "syntax":
        sentences = bitext.written_sentences()
        parsed = parse_sentences(
            sentences, settings.model, settings.device, threads, settings.cache
        )
    else:
        parsed = unpack_trees(pack_trees([]))
    if settings.monolingual:
        bitext, corpus = monolingual_corpus(bitext, links, settings.max_length)
    else:
        corpus = aligned_corpus(bitext, links)
    batches = extract_rules(corpus, parsed[0], settings.max_length, threads)
    reader = SideReader(bitext, corpus, *parsed, threads)
    with scratch_database(folder, threads) as database:
        return count_grammar(database, batches, reader, settings.min_evidence, threads)


def _facts(symbols: Sequence[str], is_english: bool, settings: BuildSettings) -> Facts:
    return WordKnowledge(settings.model if is_english else None).facts(symbols)


def _write_pivoted(
    grammar: Grammar,
    facts: Facts,
    corpora: Sequence[CorpusSummary],
    folder: Path,
    settings: BuildSettings,
    labels: str,
) -> None:
    log.info("pivoting %s phrases", f"{grammar.inventory.phrases.rows:,}")
    rules = scored_rules(grammar, facts, settings.min_evidence, settings.threads)
    recorded = ("tokenized", "max_length", "monolingual", "sample", "min_evidence")
    FORMAT.write(
        folder,
        {
            "inventory": None if grammar.syntax is None else INVENTORY,
            "settings": {"labels": labels} | {name: getattr(settings, name) for name in recorded},
            **write_rules(folder, rules),
            "corpora": list(map(vars, corpora)),
        },
    )


def write_table(bitext: Bitext, folder: Path, settings: BuildSettings) -> None:
    """Build a table in an empty folder; its manifest comes last."""
    with ThreadPoolExecutor(1) as pool:  # small jobs, to fill the gaps between parallel stages
        written = pool.submit(write_sentences, folder, bitext.texts)
        facts = pool.submit(_facts, symbols_of(bitext.words), bitext.is_english, settings)
        if settings.threads == 1:
            facts.result()
        grammar = corpus_grammar(bitext, folder, settings)
        written.result()
    _write_pivoted(grammar, facts.result(), bitext.summaries, folder, settings, settings.labels)


def _check_corpora(corpora: Sequence[Corpus], settings: BuildSettings) -> None:
    if settings.alignments and len(settings.alignments) != len(corpora):
        raise InputError(
            f"{len(corpora)} corpora, but links for {len(settings.alignments)}. Give --alignments "
            "once for each corpus, in their order."
        )
    if settings.alignments and settings.sample:
        raise InputError("--sample cannot be used with --alignments. Leave one out.")
    for corpus in corpora:
        if not corpus.is_pipe and english_comes_second(corpus):
            if settings.labels == "syntax":
                raise InputError(
                    f"{corpus}: English seems to come second. Put it first, or pass --labels none "
                    "to paraphrase the other language."
                )
            log.info("%s: English seems to come second, so the table will not be English", corpus)


def build_table(
    corpora: Iterable[CorpusName] | PathName,
    output: PathName,
    *,
    labels: str = "syntax",
    tokenized: bool = False,
    max_length: int = 5,
    monolingual: bool = False,
    alignments: PathName | Iterable[PathName] = (),
    exclude: PathName | Iterable[PathName] = (),
    sample: int | None = None,
    side: str | None = None,
    probabilities: tuple[int, int] | None = None,
    model: PathName | None = None,
    device: str = "auto",
    threads: int | None = None,
    cache: PathName | None = None,
) -> Table:
    """Build a paraphrase table in the folder `output`, and open it.

    Each corpus is a TSV file with English first, or a tuple of two parallel files; or all are
    Moses phrase tables or Joshua grammars. The keywords are the options of `parapivot build`.
    An existing table is replaced only once the new one is whole.
    """
    settings = BuildSettings(
        labels,
        tokenized,
        max_length,
        monolingual,
        sample,
        alignments=paths(alignments),
        model=Path(model) if model else default_model(),
        device=device,
        threads=BuildSettings.threads if threads is None else threads,
        cache=Path(cache) if cache else None,
    )
    names = [corpora] if isinstance(corpora, str | os.PathLike) else corpora
    named, excluded = [Corpus.named(name) for name in names], paths(exclude)
    tables = [c for c in named if not (c.translation or c.is_pipe) and is_phrase_table(c.path)]
    if tables and (tables != named or monolingual or settings.alignments or excluded or sample):
        raise InputError(
            f"{tables[0]}: a phrase table has no sentences, so it cannot be mixed with corpora or "
            "take --monolingual, --alignments, --exclude or --sample. Build it by itself."
        )
    if not tables and (side or probabilities):
        raise InputError("--side and --probabilities are for phrase tables. Leave them out.")
    if not tables:
        _check_corpora(named, settings)
    with FORMAT.replacing(Path(output)) as draft:
        if tables:
            grammar, summaries = read_phrase_tables(
                tables, draft, max_length, labels != "none", side, probabilities
            )
            facts = _facts(grammar.symbols, grammar.is_english, settings)
            kind = "none" if set(grammar.label_names.values()) == {"ANY"} else "given"
            _write_pivoted(grammar, facts, summaries, draft, settings, kind)
        else:
            keys = read_exclusions(excluded)
            reading = Reading(tokenized, keys, sample, monolingual, english=labels == "syntax")
            bitext = read_bitext(named, reading)
            if excluded and not (sample or any(s.skipped["excluded"] for s in bitext.summaries)):
                log.info("--exclude left nothing out: none of its sentences is in the corpora")
            write_table(bitext, draft, settings)
    return Table.open(output)
