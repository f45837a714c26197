"""Inflections, articles, letter case and WordNet relations of folded words."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from grammar.storage import Format

FORMAT = Format("lexicon", "lexicon.json", 1)

# The word classes of WordNet, and the parts of speech that are inflections of each.
INFLECTIONS = {
    "n": ("NN", "NNS"),
    "v": ("VB", "VBZ", "VBG", "VBD", "VBN"),
    "a": ("JJ", "JJR", "JJS"),
    "r": ("RB",),
}
WORD_CLASS = {pos: name for name, tags in INFLECTIONS.items() for pos in tags} | {"VBP": "v"}
_BE = {
    "VB": ("be",), "VBZ": ("is",), "VBP": ("are", "am"), "VBG": ("being",),
    "VBD": ("was", "were"), "VBN": ("been",),
}  # fmt: skip
_FORMS_OF_BE = {"'s", "'re", "'m"}.union(*_BE.values())
_CASES = [("i", "me"), ("we", "us"), ("he", "him"), ("she", "her"), ("they", "them")]
_OTHER_CASE = dict(_CASES) | {accusative: nominative for nominative, accusative in _CASES}
_NO_FORM = "-"


class Lexicon:
    """`content` is what `compile_lexicon` makes; docs/formats.md describes it."""

    def __init__(self, content: dict[str, Any]) -> None:
        self._content = content
        self._names = set(content["names"].split())
        self._odd_onsets = set(content["odd_onsets"].split())
        self.function_words: dict[str, list[str]] = {
            pos: words.split() for pos, words in content["function_words"].items()
        }
        self._lemmas: dict[str, dict[str, str]] = {
            name: {
                form: lemma
                for lemma, forms in reversed(paradigms.items())
                for form in forms.split()
            }
            for name, paradigms in content["paradigms"].items()
        }
        self.senses = lru_cache(maxsize=100_000)(self._senses)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        return cls(FORMAT.read(folder))

    def save(self, folder: Path) -> None:
        FORMAT.write(folder, self._content)

    def lemma(self, word: str, pos: str) -> str:
        name = WORD_CLASS.get(pos, "")
        if name == "v" and word in _FORMS_OF_BE:
            return "be"
        paradigms = self._content["paradigms"].get(name, ())
        if word in paradigms and pos in ("NN", "VB", "VBP", "JJ"):
            return word
        return self._lemmas.get(name, {}).get(word, word)

    def inflect(self, word: str, pos: str, wanted: str) -> tuple[str, ...]:
        """The forms that a word may take as part of speech `wanted`; none if it has none."""
        name = WORD_CLASS.get(pos)
        if name == WORD_CLASS.get(wanted) == "v" and word in _FORMS_OF_BE:
            own = (word,) if pos == wanted else ()
            return tuple(dict.fromkeys(own + _BE[wanted]))
        if pos == wanted:
            return (word, _OTHER_CASE[word]) if pos == "PRP" and word in _OTHER_CASE else (word,)
        if name is None or name != WORD_CLASS.get(wanted):
            return ()
        lemma = self.lemma(word, pos)
        if lemma not in self._content["paradigms"].get(name, ()):
            return ()
        forms = [lemma, *self._content["paradigms"][name][lemma].split()]
        form = forms[INFLECTIONS[name].index("VB" if wanted == "VBP" else wanted)]
        return () if form == _NO_FORM else (form,)

    def article(self, word: str) -> str:
        """The indefinite article that goes before a word."""
        return "an" if (word[0] in "aeiou") != (word in self._odd_onsets) else "a"

    def is_name(self, word: str) -> bool:
        """Whether a word is mostly written with a capital, even within a sentence."""
        return word in self._names

    def _senses(self, words: tuple[str, ...], pos: tuple[str, ...]) -> tuple[int, ...]:
        """The WordNet synsets of a word or phrase, commonest first."""
        for at, name in enumerate(map(WORD_CLASS.get, pos)):
            if name == "v" or at == len(words) - 1:
                lemma = "_".join((*words[:at], self.lemma(words[at], pos[at]), *words[at + 1 :]))
                names = [name] if name == "v" or len(words) == 1 else "nra"
                found = (self._content["senses"].get(n, {}).get(lemma, "") for n in names)
                return tuple(map(int, " ".join(found).split()))
        return ()

    def readings(self, word: str) -> dict[tuple[str, str], list[int]]:
        """The synsets of a word that has no tag, by each word class and lemma that it may have."""
        found = {}
        for name, senses in self._content["senses"].items():
            is_be = name == "v" and word in _FORMS_OF_BE
            lemma = "be" if is_be else self._lemmas.get(name, {}).get(word, word)
            for base in (word, lemma):
                if base != word or base in senses:
                    found[name, base] = list(map(int, senses.get(base, "").split()))
        return found

    def related(self, senses: Sequence[int], relation: str) -> set[int]:
        """The synsets that are `broader` than some of these, or their `opposite`."""
        links = self._content[relation]
        return {int(other) for sense in senses for other in links.get(str(sense), "").split()}
