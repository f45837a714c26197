"""Finding the rules of a table whose source side and label fit a parsed sentence."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from grammar.analysis import Analysis
from grammar.trees.derivation import Derivation
from grammar.trees.elementary import check_inventory
from grammar.trees.labels import CATEGORIES, PHRASE_CATEGORIES, UNLABELLED, label_name, span_labels
from pivot.planning.edits import OUTSIDE, Edit, Span, Symbol
from pivot.rules.features import FEATURE_NAMES
from pivot.rules.places import GAPPED_WORDS
from pivot.table.symbols import escape, gap_number, gap_symbol, unescape
from pivot.table.table import Rule, Table

Parse = Callable[[Sequence[Sequence[str]]], list[Derivation]]

_RULES_PER_SPAN = 12
_UNTAGGED_PER_SPAN = 4  # each of these costs a parse
_LONGEST_MATCH = 40  # words that a gapped rule may cover here
_PHRASES = frozenset(CATEGORIES[1:PHRASE_CATEGORIES])
_ANY = label_name(UNLABELLED)
_CONTAINMENT = FEATURE_NAMES.index("containment")


@lru_cache(maxsize=200_000)
def target_symbols(target: str, pos: str, heads: str, relations: str) -> tuple[Symbol, ...]:
    """Read a rule's target side from its columns."""
    words = target.split()
    if not pos:
        return tuple(Symbol(unescape(word), 0, "", OUTSIDE, "") for word in words)
    columns = zip(words, pos.split(), heads.split(), relations.split(), strict=True)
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


class Matcher:
    def __init__(self, table: Table, parse: Parse) -> None:
        self._parse = parse
        self._labelled = table.manifest["inventory"] is not None
        if self._labelled:
            check_inventory(table.path, table.manifest["inventory"])
        self._longest = table.manifest["settings"]["max_length"]
        self._rules = lru_cache(maxsize=50_000)(
            lambda source: [r for r in table._rules(source) if not r.features[_CONTAINMENT]]
        )

    def _sources(self, tree: Derivation) -> Iterator[tuple[Span, tuple[Span, ...], str, list[str]]]:
        """Each span with its gaps, its text as a rule's source, and its labels."""
        words = [escape(word) for word in tree.words]
        if self._labelled:
            labels = span_labels(tree, _LONGEST_MATCH, self._longest)
        else:
            ends = range(1, len(tree) + 1)
            labels = {(i, j): [_ANY] for j in ends for i in range(max(j - self._longest, 0), j)}
        phrases = [span for span, names in labels.items() if names[0] in _PHRASES]
        for (start, end), names in labels.items():
            if end - start <= self._longest:
                yield (start, end), (), " ".join(words[start:end]), names
        for start, end in phrases:
            for gaps in _gap_choices(start, end, phrases):
                symbols = words[start:end]
                for number, (a, b) in reversed(list(enumerate(gaps, 1))):
                    symbols[a - start : b - start] = [gap_symbol(labels[a, b][0], number)]
                yield (start, end), gaps, " ".join(symbols), labels[start, end][:1]

    def edits(self, analysis: Analysis, spans: Sequence[Span] | None = None) -> list[Edit]:
        """Every edit that replaces free words; only those of `spans`, if given."""
        edits = []
        most = _RULES_PER_SPAN if self._labelled else _UNTAGGED_PER_SPAN
        for (start, end), gaps, source, labels in self._sources(analysis.tree):
            if spans is not None and not any(start <= a and b <= end for a, b in spans):
                continue
            for rule in islice((r for r in self._rules(source) if r.label in labels), most):
                edit = _trimmed(analysis.tree.words, start, end, gaps, rule)
                wanted = spans is None or (edit.start, edit.end) in spans
                if (
                    wanted
                    and edit.target
                    and edit.replaced
                    and analysis.fixed.isdisjoint(edit.replaced)
                ):
                    edits.append(edit)
        if not self._labelled:
            self._tag(analysis, edits)
        return edits

    def _tag(self, analysis: Analysis, edits: Sequence[Edit]) -> None:
        """Rules that have no syntax get it from a parse of their words in place."""
        written = [token.text for token in analysis.tokens]
        sentences = [[*written[: e.start], *e.words, *written[e.end :]] for e in edits]
        for edit, tree in zip(edits, self._parse(sentences), strict=True):
            columns = zip(tree.words, tree.pos, tree.heads, tree.relations, strict=True)
            symbols = [Symbol(word, 0, pos, head, name) for word, pos, head, name in columns]
            edit.target = _cut(symbols, edit.start, edit.start + len(edit.target))
