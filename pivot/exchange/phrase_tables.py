"""Making a grammar of Moses phrase tables or Joshua grammars, with their own probabilities."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import regex
from numpy.typing import NDArray
from scipy import sparse

from grammar.errors import InputError
from grammar.progress import log
from grammar.text.languages import english_lines, seems_english
from pivot.bilingual.grammar import Grammar, Sightings, take_inventory
from pivot.bilingual.places import BREAK, LONGEST_SIDE, WORD, token_kind
from pivot.corpus.bitext import CorpusSummary
from pivot.corpus.ragged import ragged
from pivot.corpus.readers import Corpus
from pivot.exchange import bars
from pivot.exchange.translations import (
    Translation,
    decode_costs,
    has_unnamed_costs,
    read_translations,
)
from pivot.table.database import scratch_database
from pivot.table.symbols import gap_number

_LINES_TO_TELL_A_LANGUAGE = 20_000
_GAP_NUMBER = regex.compile(r",[12]\]")
_KEYS = ("phrase", "variant", "via", "label", "swapped", "language")

# A variant is a phrase in one file and one letter case. Variants are mixed by how common they are.
_MERGED = """
WITH variants AS (
    SELECT phrase, variant, greatest(round(median(seen / given_side)), 1) AS size
    FROM found GROUP BY ALL
), shares AS (
    SELECT variant, size / sum(size) OVER (PARTITION BY phrase) AS share
    FROM variants
), distinct_entries AS (
    SELECT phrase, variant, via, {label} AS label, swapped, max(seen) AS seen, min(place) AS place,
        max(given_side) AS given_side, max(given_pivot) AS given_pivot
    FROM found GROUP BY ALL
)
SELECT phrase, via, label, swapped, sum(seen) AS seen, min(place) AS place,
    sum(given_side * share ORDER BY variant) AS given_side,
    sum(given_pivot ORDER BY variant) AS given_pivot
FROM distinct_entries JOIN shares USING (variant) GROUP BY ALL
"""


def _numbering() -> defaultdict[Any, int]:
    return defaultdict(count().__next__)


def _english_side(path: Path, side: str | None) -> tuple[int, bool]:
    """Which side to paraphrase, and whether it is English."""
    if side not in (None, "source", "target"):
        raise InputError(f"Unknown side {side!r}. Choose source or target.")
    lines = islice(read_translations(path), _LINES_TO_TELL_A_LANGUAGE)
    texts = list(zip(*(line.sides for line in lines), strict=True))
    at = int(side == "target" if side else english_lines(texts[1]) >= english_lines(texts[0]))
    log.info("%s: paraphrasing the %s side", path, ("source", "target")[at])
    return at, seems_english(texts[at])


class _Entries:
    def __init__(self, max_length: int, labelled: bool) -> None:
        self._max_length, self._labelled = max_length, labelled
        self.phrases, self.labels, self._variants, self._pivots = (_numbering() for _ in range(4))
        self.keys, self.links = array("q"), bytearray()
        self.pivot_names: list[str] = []
        self.word_links: Counter[tuple[str, int]] = Counter()  # foreign word 0 is none
        self._foreign_words = _numbering()

    def _fault(self, english: list[str], foreign: list[str]) -> str:
        words = [symbol for symbol in english if not gap_number(symbol)]
        if not words or all(map(gap_number, foreign)):
            return "without words"
        if len(words) > self._max_length or len(english) > LONGEST_SIDE:
            return "too long"
        if len(words) < len(english) and not self._labelled:
            return "gapped"
        edges = {token_kind(english[0]), token_kind(english[-1])}
        return "punctuated" if edges != {WORD} or BREAK in map(token_kind, words) else ""

    def add(self, line: Translation, at: int, file: int, language: int, name: str) -> str:
        """Store a line with English on side `at`, or say why not."""
        english, foreign = bars.read_side(line.sides[at]), bars.read_side(line.sides[1 - at])
        swapped = bars.number_gaps(english, foreign, line.place)
        links = [(link[at], link[1 - at]) for link in line.links]
        if any(i >= len(english) or j >= len(foreign) for i, j in links):
            raise InputError(f"{line.place}: a link points past its phrase. Count words from 0.")
        if fault := self._fault(english, foreign):
            return fault
        self.keys.extend(
            (
                self.phrases[" ".join(english)],
                self._variants[file, line.sides[at]],
                self._pivots[file, _GAP_NUMBER.sub("]", line.sides[1 - at])],
                self.labels[line.label if self._labelled else "ANY"],
                swapped,
                language,
            )
        )
        self.pivot_names.append(f"{name}: {' '.join(foreign)}")
        bits = bytearray(LONGEST_SIDE)
        links = links or [(0, 0)] * (len(english) == len(foreign) == 1)
        for i, j in links:
            bits[i] |= (1 << j) & 255 if not gap_number(english[i]) else 0
            self.word_links[english[i], 1 + self._foreign_words[language, foreign[j]]] += 1
        linked = {i for i, _ in links}
        self.word_links.update((w, 0) for i, w in enumerate(english) if links and i not in linked)
        self.links += bits
        return ""


def _read(
    corpus: Corpus,
    entries: _Entries,
    at: int,
    file: int,
    language: int,
    probabilities: tuple[int, int] | None,
) -> tuple[NDArray[np.float64], CorpusSummary]:
    """Add a file's entries; return p(foreign | English), p(English | foreign) and count of each."""
    summary, numbers, kept = CorpusSummary(corpus.name, corpus.language), array("d"), array("q")
    unnamed, sides, side_numbers, width = (
        has_unnamed_costs(corpus.path),
        array("q"),
        _numbering(),
        0,
    )
    if probabilities and not unnamed:
        raise InputError(f"{corpus}: its probabilities are known. Leave out --probabilities.")
    for row, line in enumerate(read_translations(corpus.path)):
        width = width or len(line.numbers)
        if len(line.numbers) != width or not width or sum(line.numbers) != sum(line.numbers):
            raise InputError(
                f"{line.place}: features are missing. Give each rule the same numbers."
            )
        numbers.extend(line.numbers)
        if unnamed:
            sides.extend(map(side_numbers.__getitem__, line.sides))
        if fault := entries.add(line, at, file, language, summary.language):
            summary.skipped[fault] += 1
        else:
            kept.append(row)
    summary.pairs, found = len(kept), np.asarray(numbers).reshape(-1, width)
    if unnamed:
        found = decode_costs(corpus.path, found, np.asarray(sides).reshape(-1, 2), probabilities)
    return found[np.asarray(kept)][:, [1 - at, at, 2]].clip(min=1e-18), summary


def read_phrase_tables(
    corpora: Sequence[Corpus],
    folder: Path,
    max_length: int,
    labelled: bool,
    side: str | None,
    probabilities: tuple[int, int] | None,
) -> tuple[Grammar, list[CorpusSummary]]:
    """`folder` is for scratch files."""
    entries, languages = _Entries(max_length, labelled), _numbering()
    chosen = [_english_side(corpus.path, side) for corpus in corpora]
    read = [
        _read(corpus, entries, at, file, languages[corpus.language], probabilities)
        for file, (corpus, (at, _)) in enumerate(zip(corpora, chosen, strict=True))
    ]
    keys = dict(zip(_KEYS, np.asarray(entries.keys).reshape(-1, len(_KEYS)).T.copy(), strict=True))
    values = np.concatenate([numbers for numbers, _ in read]).T.copy()
    if not values.size:
        raise InputError(
            f"{corpora[0]}: every entry was skipped. Give phrases of up to {max_length} words."
        )
    columns = keys | dict(zip(("given_side", "given_pivot", "seen"), values, strict=True))
    with scratch_database(folder) as database:
        database.register("found", pa.table(columns | {"place": np.arange(values.shape[1])}))
        merged, plain = (database.sql(_MERGED.format(label=x)).fetchnumpy() for x in ("label", "0"))
    used = dict.fromkeys(symbol for phrase in entries.phrases for symbol in phrase.split())
    gaps = [
        f"{g}{n}]" for g in dict.fromkeys(s[:-2] for s in used if gap_number(s)) for n in (1, 2)
    ]
    symbols = list(dict.fromkeys([*gaps, *used]))
    number = {symbol: at for at, symbol in enumerate(symbols)}
    phrases = ragged(map(number.__getitem__, phrase.split()) for phrase in entries.phrases)
    found = take_inventory(symbols, np.arange(phrases.rows), phrases, merged, plain)
    places = found.entry_places
    sightings = Sightings(
        pa.array(entries.pivot_names, pa.string()).take(places),
        keys["language"][places].astype(np.int32),
        np.frombuffer(entries.links, np.uint8).reshape(-1, LONGEST_SIDE)[places],
        None,
    )
    cells = np.array([(number[w], f) for w, f in entries.word_links], np.int32).reshape(-1, 2).T
    shape = len(symbols), 2 + cells[1].max(initial=0)
    links = sparse.csr_array((list(entries.word_links.values()), cells), shape, np.float32)
    labels = {at: label for label, at in entries.labels.items()}
    words = links[:, 1:], links[:, [0]].sum(1).astype(np.float64)
    grammar = Grammar(symbols, len(gaps), chosen[0][1], found, labels, None, sightings, *words, {})
    return grammar, [summary for _, summary in read]
