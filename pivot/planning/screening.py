"""Refusing edits that pivoting proposes but that are no paraphrase.

Pivoting also finds antonyms, changes of person, tense or number, spelling variants, and phrases
with a word more or less. Their kind shows without any context beyond the source's tags.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from grammar.trees.derivation import PUNCTUATION
from grammar.trees.elementary import SUBJECTS
from grammar.words.lexicon import WORD_CLASS, Lexicon
from grammar.words.meaning import NEGATIVE_PREFIXES, commitments
from pivot.planning.edits import OUTSIDE, Symbol

Side = tuple[Symbol, ...]

_ARTICLES = {"a": 0, "an": 0, "the": 1, "this": 2, "these": 2, "that": 3, "those": 3}  # by kind
_NOT_WORDS = PUNCTUATION | {"NNP", "NNPS", "X", "FW", "SYM"}
_ROLES = {
    "obl:agent": "nsubj", "nsubj:pass": "obj", "iobj": "obl", "nmod": "obl", "nmod:poss": "obl",
    "compound": "obl",
}  # fmt: skip


def _words(side: Side) -> list[str]:
    return [symbol.word for symbol in side if not symbol.gap]


def _first(side: Side, word_class: str) -> int | None:
    found = (i for i, s in enumerate(side) if not s.gap and WORD_CLASS.get(s.pos) == word_class)
    return next(found, None)


def _auxiliaries(side: Side) -> list[str]:
    return [s.word for s in side if s.pos == "MD" or s.relation in ("aux", "aux:pass")]


def _outer_noun(side: Side) -> str:
    """The number of the noun that the rest of the sentence must agree with."""
    nouns = (s.pos for s in side if s.head == OUTSIDE and s.pos in ("NN", "NNS"))
    return next(nouns, "")


def _degree(side: Side) -> list[str]:
    return [s.pos[-1] for s in side if s.pos in ("JJR", "JJS", "RBR", "RBS") and not s.gap]


def _roles(side: Side) -> dict[int, str]:
    """Each gap's deep role, which a rule must keep: `hand A to B` is not `give B to A`."""
    return {
        s.gap: "head" if s.head == OUTSIDE else _ROLES.get(s.relation, s.relation)
        for s in side
        if s.gap
    }


def _frame(side: Side) -> tuple[bool, bool]:
    """Whether a verb precedes its subject, as in a question, and whether an infinitive follows."""
    subject = next((at for at, s in enumerate(side) if s.relation in SUBJECTS), 0)
    inverted = any(s.relation in ("aux", "aux:pass", "cop") for s in side[:subject])
    return inverted, side[-1].pos == "TO"


def _pronouns(side: Side) -> list[str]:
    return [s.word for s in side if s.word and s.pos in ("PRP", "PRP$")]


def _prepositions_differ(source: Side, target: Side) -> bool:
    """Whether a preposition changes although no content word does; such pairs are rarely alike."""
    differing = [
        s
        for a, b in ((source, target), (target, source))
        for s in a
        if s.word and s.word not in _words(b)
    ]
    marks = [
        s
        for s in differing
        if s.relation in ("case", "compound:prt", "fixed") or s.pos in ("RP", "TO")
    ]
    possessive = sorted(s.word for s in marks) == ["'s", "of"]
    return bool(marks) and not possessive and not any(s.pos in WORD_CLASS for s in differing)


def _is_variant(old: str, new: str) -> bool:
    """One word in two spellings or with two endings, or a word and its negative."""
    if any(prefix + a == b for prefix in NEGATIVE_PREFIXES for a, b in ((old, new), (new, old))):
        return True
    return old[0] == new[0] and SequenceMatcher(None, old, new).ratio() >= 0.8


class Screen:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.fitted = lru_cache(maxsize=200_000)(self._fitted)

    def _fitted(self, source: Side, target: Side) -> Side | None:
        """The target with its verb in the source's form; None if it is no paraphrase."""
        if self._breaks_closed_classes(source, target) or self._is_idle(source, target):
            return None
        if _roles(source) != _roles(target) or _frame(source) != _frame(target):
            return None
        if any(self._opposed(a, b) for a in source for b in target if a.word and b.word):
            return None
        fitted = self._inflected(source, target)
        return None if fitted is None or _prepositions_differ(source, fitted) else fitted

    def _inflected(self, source: Side, target: Side) -> Side | None:
        old, new = _first(source, "v"), _first(target, "v")
        if old is None or new is None:
            return target if old == new else None
        verb, form = target[new], source[old].pos
        forms = self._lexicon.inflect(verb.word, verb.pos, form)
        if len(forms) > 1:  # was or were: only the source's own is known to agree with its subject
            forms = tuple(form for form in forms if form == source[old].word)
        if not forms:
            return None
        return (*target[:new], verb._replace(word=forms[0], pos=form), *target[new + 1 :])

    def _breaks_closed_classes(self, source: Side, target: Side) -> bool:
        old, new = _words(source), _words(target)
        for symbol in target:
            if symbol.word and symbol.word not in old and not self._is_plain(symbol):
                return True
        numbers = {_outer_noun(source), _outer_noun(target)}
        articles = [[word for word in words if word in _ARTICLES] for words in (old, new)]
        return (
            commitments(old) != commitments(new)
            or _auxiliaries(source) != _auxiliaries(target)
            or _pronouns(source) != _pronouns(target)
            or _degree(source) != _degree(target)
            or numbers == {"NN", "NNS"}
            or (all(articles) and _ARTICLES[articles[0][0]] != _ARTICLES[articles[1][0]])
            or articles[0] == old
            or articles[1] == new
        )

    def _is_plain(self, symbol: Symbol) -> bool:
        """Whether a word is safe to write in lower case wherever the rule applies."""
        if symbol.pos == "POS":
            return symbol.word == "'s"
        plain = symbol.word.replace("-", "").isalpha() and symbol.pos not in _NOT_WORDS
        return plain and (symbol.word == "i" or not self._lexicon.is_name(symbol.word))

    def _is_idle(self, source: Side, target: Side) -> bool:
        """Whether the edit only adds, drops, inflects or respells words."""
        old, new = (
            [self._lexicon.lemma(s.word, s.pos) or str(s.gap) for s in side]
            for side in (source, target)
        )
        if len(old) != len(new):
            nested = set(old) <= set(new) or set(new) <= set(old)
            return nested or _is_variant("".join(old), "".join(new))
        return all(a == b or _is_variant(a, b) for a, b in zip(old, new, strict=True))

    def _opposed(self, old: Symbol, new: Symbol) -> bool:
        senses: list[Sequence[int]] = [
            self._lexicon.senses((s.word,), (s.pos,)) for s in (old, new)
        ]
        if old.pos.startswith("JJ"):  # "huge" is opposed to "tiny" through "large" and "small"
            senses = [[*own, *self._lexicon.related(own[:2], "broader")] for own in senses]
        opposites = self._lexicon.related(senses[0], "opposite")
        return old.word != new.word and not opposites.isdisjoint(senses[1])
