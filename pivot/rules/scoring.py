"""Pivoting a grammar into the scored rows of a table, one run of sources at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from grammar.progress import track
from grammar.threads import in_order
from pivot.bilingual.grammar import Grammar
from pivot.bilingual.places import LONGEST_SIDE
from pivot.corpus.ragged import Ragged, offsets
from pivot.rules.features import PARAPHRASE, SAME, score_rules
from pivot.rules.lexical import log_lexical_weights, word_model
from pivot.rules.pivoting import Pairs, Shared, make_offers, propose, rescaled, share
from pivot.rules.relations import compare_sides
from pivot.rules.sparse import Rows, dot_products
from pivot.rules.words import Facts
from pivot.table.format import rule_batch

PARAPHRASES_PER_SIDE, OTHERS_PER_SIDE = 20, 10  # the others have some other relation
_SIDES_AT_ONCE = 10_000
_NO_LANGUAGES = np.zeros(0, np.int32)


@lru_cache(maxsize=100_000)
def _link_text(bits: int) -> str:
    places = [divmod(bit, LONGEST_SIDE) for bit in range(bits.bit_length()) if bits >> bit & 1]
    return " ".join(f"{i}-{j}" for i, j in places)


@njit(cache=True, nogil=True)
def _link_bits(source: NDArray[np.uint8], target: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """Two English symbols are linked if they are linked to one symbol of the pivot."""
    bits = np.zeros(len(source), np.uint64)
    for row in range(len(source)):
        for i in range(LONGEST_SIDE):
            for j in range(LONGEST_SIDE):
                linked = source[row, i] & target[row, j] > 0
                bits[row] |= np.uint64(linked) << np.uint64(i * LONGEST_SIDE + j)
    return bits


def _links(source: NDArray[np.uint8], target: NDArray[np.uint8]) -> pa.Array:
    patterns = pa.array(_link_bits(source, target)).dictionary_encode()
    texts = pa.array(map(_link_text, patterns.dictionary.to_pylist()), pa.string())
    return texts.take(patterns.indices)


def _best_rows(
    pairs: Pairs, phrase: NDArray[Any], score: NDArray[Any], relation: NDArray[Any]
) -> NDArray[np.int64]:
    """The rows that make each side's quotas, by phrase and then best first."""
    order = np.argsort((phrase.astype(np.int64) << 20) - np.rint(score * 100), kind="stable")
    group = (4 * pairs.source.astype(np.int64) + relation.clip(max=SAME + 1))[order]
    by_group = np.argsort(group, kind="stable")
    rank = np.empty(len(order), np.int64)
    rank[by_group] = np.arange(len(order)) - group[by_group].searchsorted(group[by_group])
    quota = np.where(relation[order] == PARAPHRASE, PARAPHRASES_PER_SIDE, OTHERS_PER_SIDE)
    return order[rank < quota]


class _Pivoter:
    def __init__(self, grammar: Grammar, facts: Facts, evidence: int, threads: int) -> None:
        self._grammar, self._found, self._evidence = grammar, grammar.inventory, evidence
        found, (symbols, starts) = self._found, self._found.phrases
        self._proposing = rescaled(found.labelled)
        with ThreadPoolExecutor(threads) as pool:
            offers = pool.submit(make_offers, self._proposing, found.entry_places)
            words = pool.submit(word_model, grammar.word_links, grammar.unlinked, grammar.gaps)
        self._facts, self._offers, self._words = facts, offers.result(), words.result()
        self._contexts = {name: Rows.of(rows) for name, rows in grammar.contexts.items()}
        is_gap = symbols < grammar.gaps
        edges = is_gap[starts[:-1]] + 2 * is_gap[starts[1:] - 1]
        self._edges = edges.astype(np.uint8)[found.side_phrase]
        self._symbols = pa.array(grammar.symbols)
        labels, self._label = np.unique(found.side_label, return_inverse=True)
        self._labels = pa.array([grammar.label_names[label] for label in labels.tolist()])
        with_label, in_all = (
            np.add.reduceat(t.seen, t.starts[:-1], dtype=np.float64)
            for t in (found.labelled, found.plain)
        )
        self._log_share = np.log(with_label / in_all[found.side_phrase])  # ln p(label | e)
        stays = found.plain.given_side.astype(np.float64) * found.plain.given_pivot
        self._log_stays = np.log(np.add.reduceat(stays, found.plain.starts[:-1]))  # ln p(e | e)

    def _features(self, sides: Pairs, pairs: Pairs, shared: Shared) -> dict[str, NDArray[Any]]:
        """`pairs` holds the phrases of `sides`."""
        found, (source, target, swapped) = self._found, pairs
        plain = (
            shared if found.plain is found.labelled else share(found.plain, _NO_LANGUAGES, pairs)
        )
        forward, backward = np.log(plain.forward), np.log(plain.backward)
        stays = self._log_stays[source] + self._log_stays[target]
        lexical = log_lexical_weights(self._words, found.phrases, source, target)
        return {
            "log_forward": np.log(shared.forward),
            "log_backward": np.log(shared.backward),
            "log_forward_unlabelled": forward,
            "log_backward_unlabelled": backward,
            "log_lexical_forward": lexical[0],
            "log_lexical_backward": lexical[1],
            "log_label_share": self._log_share[sides.source] + self._log_share[sides.target],
            "log_overlap": (forward + backward - stays) / 2,
            "log_pivots": np.log(shared.pivots),
            "log_languages": np.log(np.bitwise_count(shared.languages).astype(np.float64)),
            "log_evidence": np.log(shared.evidence),
            "rarity": np.exp(1 - shared.evidence),
            "reordering": swapped.astype(np.float64),
            **{name: dot_products(rows, source, target) for name, rows in self._contexts.items()},
        }

    def _targets(self, phrases: NDArray[Any], swapped: NDArray[np.bool_]) -> pa.Array:
        texts = self._found.texts.take(phrases)
        if not swapped.any():
            return texts
        symbols, starts = self._found.phrases.take(phrases[swapped])
        renumbered = Ragged(symbols ^ (symbols < self._grammar.gaps), starts)
        return pc.replace_with_mask(texts, pa.array(swapped), renumbered.joined(self._symbols))

    def _provenance(self, sources: NDArray[np.int32], target: NDArray[np.int32]) -> dict[str, Any]:
        """The columns that come from the entries of a rule's strongest pivots."""
        seen, shown = self._grammar.sightings, sources >= 0
        names = seen.pivot_name.take(sources[shown])
        columns = {
            "pivots": pa.ListArray.from_arrays(offsets(shown.sum(1)), names),
            "links": _links(seen.links[sources[:, 0]], seen.links[target]),
        }
        if seen.example is not None:
            columns["source_example"] = seen.example[sources[:, 0]]
            columns["target_example"] = seen.example[target]
        return columns

    def rules(self, run: tuple[int, int]) -> pa.RecordBatch:
        grammar, found = self._grammar, self._found
        sides = propose(self._proposing, self._offers, self._edges, *run)
        shared = share(found.labelled, grammar.sightings.language, sides)
        if self._evidence > 1:
            enough = shared.evidence >= self._evidence
            rewrites = enough & ((sides.source != sides.target) | sides.swapped)
            enough &= np.isin(sides.source, sides.source[rewrites])  # no identity rule stands alone
            sides = Pairs._make(column[enough] for column in sides)
            shared = Shared._make(column[enough] for column in shared)
        pairs = Pairs(
            found.side_phrase[sides.source], found.side_phrase[sides.target], sides.swapped
        )
        features = self._features(sides, pairs, shared)
        relation, more = compare_sides(self._facts, found.phrases, pairs, features["log_overlap"])
        features = {name: values.round(2) for name, values in (features | more).items()}
        score = score_rules(features, relation)
        kept = _best_rows(sides, pairs.source, score, relation)
        syntax = grammar.syntax.take(sides.target[kept]) if grammar.syntax else pa.table({})
        return rule_batch(
            label=self._labels.take(self._label[sides.source[kept]]),
            source=found.texts.take(pairs.source[kept]),
            target=self._targets(pairs.target[kept], pairs.swapped[kept]),
            score=score[kept],
            relation=relation[kept],
            **{name: values[kept] for name, values in features.items()},
            **{name: syntax[name].combine_chunks() for name in syntax.column_names},
            **self._provenance(shared.source_entries[kept], shared.target_entry[kept]),
        )


def scored_rules(
    grammar: Grammar, facts: Facts, evidence: int, threads: int
) -> Iterator[pa.RecordBatch]:
    """Yield the rules that have this much `evidence`, by source and then best first."""
    phrase = grammar.inventory.side_phrase
    if not len(phrase):
        return
    cuts = np.unique([*phrase.searchsorted(phrase[::_SIDES_AT_ONCE]), len(phrase)]).tolist()
    runs = track(list(pairwise(cuts)), "pivoting")
    yield from in_order(_Pivoter(grammar, facts, evidence, threads).rules, runs, threads)
