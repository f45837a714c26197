"""Finding the rules of a table whose source side and label fit a parsed sentence."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, product, starmap

from grammar.analysis import Analysis
from grammar.trees.derivation import Derivation
from grammar.trees.elementary import check_inventory
from grammar.trees.labels import CATEGORIES, PHRASE_CATEGORIES, span_labels
from grammar.words.lexicon import WORD_CLASS
from pivot.bilingual.places import GAPPED_WORDS
from pivot.planning.edits import OUTSIDE, Edit, Span, Symbol
from pivot.table.symbols import escape, gap_number, gap_symbol, unescape
from pivot.table.table import Rule, Table

Parse = Callable[[Sequence[Sequence[str]]], list[Derivation]]

_RULES_PER_SPAN = 12
_UNTAGGED_PER_SPAN = 4  # each of these costs a parse
_LONGEST_MATCH = 40  # words that a gapped rule may cover here
_PHRASES = frozenset(CATEGORIES[1:PHRASE_CATEGORIES])


@lru_cache(maxsize=200_000)
def target_symbols(target: str, pos: str, heads: str, relations: str) -> tuple[Symbol, ...]:
    """Read a rule's target side from its columns."""
    words = target.split()
    syntax = (pos, heads, relations) if pos else (f"{x} " * len(words) for x in ("X", 0, "dep"))
    columns = zip(words, *(column.split() for column in syntax), strict=True)
    return tuple(
        Symbol(
            "" if gap_number(word) else unescape(word), gap_number(word), tag, int(head) - 1, name
        )
        for word, tag, head, name in columns
    )


def _cut(target: Sequence[Symbol], start: int, end: int) -> tuple[Symbol, ...]:
    """Symbols start..end, with their heads counted from `start`."""
    return tuple(
        symbol._replace(head=symbol.head - start if start <= symbol.head < end else OUTSIDE)
        for symbol in target[start:end]
    )


def _same(new: str, old: str) -> bool:
    return new == old or {new, old} == {"a", "an"}


def _trimmed(
    words: tuple[str, ...], start: int, end: int, gaps: tuple[Span, ...], rule: Rule
) -> Edit:
    """Words that a phrasal rule repeats at its edges are its context, not part of the edit."""
    target = target_symbols(rule.target, rule.pos, rule.heads, rule.relations)
    first, last = 0, len(target)
    while not gaps and first < last and start < end and _same(target[first].word, words[start]):
        first, start = first + 1, start + 1
    while not gaps and first < last and start < end and target[last - 1].word == words[end - 1]:
        last, end = last - 1, end - 1
    context = len(target) - (last - first)
    return Edit(start, end, gaps, _cut(target, first, last) if context else target, rule, context)


def _gap_choices(start: int, end: int, phrases: Sequence[Span]) -> Iterator[tuple[Span, ...]]:
    inner = [(a, b) for a, b in phrases if start <= a and b <= end and b - a < end - start]
    for a, b in inner:
        words = end - start - (b - a)
        if words <= GAPPED_WORDS:
            yield ((a, b),)
        if a - start <= GAPPED_WORDS:
            yield from (
                ((a, b), (c, d)) for c, d in inner if b <= c and words - (d - c) <= GAPPED_WORDS
            )


def _fits(rule: Rule, tree: Derivation, start: int, end: int) -> bool:
    """Labels from another parser are trusted only for a single word's class: noun, verb..."""
    wanted = WORD_CLASS.get(rule.label) if end - start == 1 else None
    return wanted is None or wanted == WORD_CLASS.get(tree.pos[start])


class Matcher:
    def __init__(self, table: Table, parse: Parse, rank: int = 0) -> None:
        self._parse, self._rank = parse, rank
        self._tagged = table.manifest["inventory"] is not None
        if self._tagged:
            check_inventory(table.path, table.manifest["inventory"])
        self._longest = table.manifest["settings"]["max_length"]
        self._has_gaps = table.manifest["counts"]["gapped"] > 0
        self._rules = lru_cache(maxsize=50_000)(lambda source: list(table._rules(source)))

    def _gap_labels(self, tree: Derivation, span: Span, phrase: str) -> list[str]:
        if self._tagged:
            return [phrase]
        return [phrase, "X", *tree.pos[slice(*span)][: span[1] - span[0] == 1]]

    def _sources(self, tree: Derivation) -> Iterator[tuple[Span, tuple[Span, ...], str, list[str]]]:
        """Each span with its gaps, its text as a rule's source, and its labels."""
        words = [escape(word) for word in tree.words]
        labels = span_labels(tree, _LONGEST_MATCH, self._longest)
        phrases = [span for span, names in labels.items() if names[0] in _PHRASES]
        spans = list(labels) if self._tagged else combinations(range(len(tree) + 1), 2)
        for start, end in spans:
            if end - start <= self._longest:
                yield (start, end), (), " ".join(words[start:end]), labels.get((start, end), [])
        names = {span: self._gap_labels(tree, span, labels[span][0]) for span in phrases}
        for start, end in phrases if self._has_gaps else ():
            for gaps in _gap_choices(start, end, phrases):
                for chosen in product(*map(names.__getitem__, gaps)):
                    symbols = words[start:end]
                    for at in reversed(range(len(gaps))):
                        a, b = gaps[at]
                        symbols[a - start : b - start] = [gap_symbol(chosen[at], at + 1)]
                    yield (start, end), gaps, " ".join(symbols), labels[start, end][:1]

    def _matching(self, tree: Derivation, span: Span, source: str, labels: list[str]) -> list[Rule]:
        rules = self._rules(source)
        if self._tagged or not rules:
            return [rule for rule in rules if rule.label in labels][:_RULES_PER_SPAN]
        distinct: dict[str, Rule] = {}
        for rule in rules:
            if _fits(rule, tree, *span):
                distinct.setdefault(rule.target, rule)
        return list(distinct.values())[:_UNTAGGED_PER_SPAN]

    def edits(self, analysis: Analysis, spans: Sequence[Span] | None = None) -> list[Edit]:
        """Every edit that replaces free words; only those of `spans`, if given."""
        edits = []
        for (start, end), gaps, source, labels in self._sources(analysis.tree):
            if spans is not None and not any(start <= a and b <= end for a, b in spans):
                continue
            for rule in self._matching(analysis.tree, (start, end), source, labels):
                edit = _trimmed(analysis.tree.words, start, end, gaps, rule)
                edit.table = self._rank
                wanted = spans is None or (edit.start, edit.end) in spans
                if (
                    wanted
                    and edit.target
                    and edit.replaced
                    and analysis.fixed.isdisjoint(edit.replaced)
                ):
                    edits.append(edit)
        if not self._tagged:
            self._tag(analysis, edits)
        return edits

    def _tag(self, analysis: Analysis, edits: Sequence[Edit]) -> None:
        """Rules that have no syntax get it from a parse of their words in place."""
        written = tuple(token.text for token in analysis.tokens)
        sentences = [[*written[: e.start], *e.filled(written), *written[e.end :]] for e in edits]
        for edit, tree in zip(edits, self._parse(sentences), strict=True):
            sizes = [len(range(*edit.gaps[s.gap - 1])) if s.gap else 1 for s in edit.target]
            spans = list(pairwise(accumulate(sizes, initial=edit.start)))
            symbol_of = {word: at for at, span in enumerate(spans) for word in range(*span)}
            edit.target = tuple(
                symbol._replace(
                    pos=tree.pos[top],
                    head=symbol_of.get(tree.heads[top], OUTSIDE),
                    relation=tree.relations[top],
                )
                for symbol, top in zip(edit.target, starmap(tree.top, spans), strict=True)
            )
