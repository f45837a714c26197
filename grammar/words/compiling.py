"""Compiling a lexicon from WordNet, a treebank and plain text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, pairwise

import regex

from grammar.text.tokens import fold
from grammar.trees.treebank import TreebankSentence
from grammar.words.lexicon import INFLECTIONS, Lexicon
from grammar.words.wordnet import Synset, WordNet

_FUNCTION_RELATIONS = frozenset(
    "aux aux:pass cop mark case det cc expl compound:prt punct det:predet".split()
)
_FUNCTION_POS = frozenset("PRP PRP$ WDT WP WRB".split())
_FUNCTION_WORDS_PER_POS = 16
_ENDINGS = {
    "NNS": "s",
    "VBZ": "s",
    "VBG": "ing",
    "VBD": "ed",
    "VBN": "ed",
    "JJR": "er",
    "JJS": "est",
}


def _regular(lemma: str, ending: str) -> str:
    if ending != "ing" and regex.search(r"[^aeiou]y$", lemma):
        return lemma[:-1] + ("ies" if ending == "s" else "i" + ending)
    if ending == "s":
        return lemma + ("es" if regex.search(r"(s|x|z|ch|sh)$", lemma) else "s")
    drops_e = lemma.endswith("e") and not (ending == "ing" and lemma.endswith(("ee", "oe", "ye")))
    return (lemma[:-1] if drops_e else lemma) + ending


def _guesses(lemma: str, pos: str, irregular: list[str]) -> list[str]:
    """WordNet lists irregular forms without saying which is which, so go by their endings."""
    ending = _ENDINGS[pos]
    if ending != "ed":
        fitting = [form for form in irregular if pos == "NNS" or form.endswith(ending)]
        return [*fitting, _regular(lemma, ending)]
    past = [form for form in irregular if not form.endswith(("ing", "s"))]
    if not past:
        return [_regular(lemma, ending)]
    return past if len(past) == 1 and past[0].endswith(("d", "t")) else []


def _paradigms(
    wordnet: WordNet, treebank: Sequence[TreebankSentence], frequency: Counter[str]
) -> dict[str, dict[str, str]]:
    """Each form is the treebank's, or else the guess that the text holds most often."""
    attested: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sentence in treebank:
        for word, pos, lemma in zip(
            sentence.tree.words, sentence.tree.pos, sentence.lemmas, strict=True
        ):
            if word.isalpha():
                attested[lemma, pos][fold(word)] += 1

    def form(name: str, lemma: str, pos: str) -> str:
        guesses = _guesses(lemma, pos, wordnet.irregular[name].get(lemma, []))
        seen = attested.get((lemma, pos), Counter())
        if seen and (seen.total() > 1 or not guesses):
            return seen.most_common(1)[0][0]
        best = max(guesses, key=frequency.__getitem__, default="")
        return best if frequency[best] else "-"

    paradigms = {}
    for name in "nva":
        lemmas = sorted(filter(frequency.get, wordnet.senses[name]), key=lambda w: -frequency[w])
        rows = {w: " ".join(form(name, w, pos) for pos in INFLECTIONS[name][1:]) for w in lemmas}
        paradigms[name] = {lemma: row for lemma, row in rows.items() if row.strip("- ")}
    return paradigms


def _function_words(treebank: Sequence[TreebankSentence]) -> dict[str, str]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tree in (sentence.tree for sentence in treebank):
        for word, pos, relation in zip(tree.words, tree.pos, tree.relations, strict=True):
            if relation in _FUNCTION_RELATIONS or pos in _FUNCTION_POS:
                counts[pos][fold(word)] += 1
    return {
        pos: " ".join(
            word
            for word, count in words.most_common(_FUNCTION_WORDS_PER_POS)
            if count > words.total() / 200
        )
        for pos, words in sorted(counts.items())
        if words.total() > len(treebank) / 500
    }


def compile_lexicon(
    wordnet: WordNet, treebank: Sequence[TreebankSentence], text: Iterable[Sequence[str]]
) -> Lexicon:
    """Keep what concerns the words of `text`, which is tokenised and has its letter case."""
    frequency: Counter[str] = Counter()
    capitals: Counter[str] = Counter()  # times with a capital, less times without
    an: Counter[str] = Counter()  # times after "an", less times after "a"
    for sentence in text:
        frequency.update(map(fold, sentence))
        for before, word in pairwise(sentence):
            if before.islower():
                capitals[fold(word)] += 1 if word[0].isupper() else -1
            if before in ("a", "an"):
                an[fold(word)] += 1 if before == "an" else -1
    number: defaultdict[Synset, int] = defaultdict(count().__next__)
    senses = {
        name: {
            lemma: " ".join(str(number[synset]) for synset in synsets)
            for lemma, synsets in lemmas.items()
            if all(frequency[part] > 1 for part in lemma.split("_"))
            and (name != "n" or "_" not in lemma)
        }
        for name, lemmas in wordnet.senses.items()
    }
    known = list(number)
    links = {
        relation: {
            str(number[synset]): " ".join(str(number[other]) for other in others[synset])
            for synset in known
            if synset in others
        }
        for relation, others in wordnet.links.items()
    }
    odd = [word for word, lead in an.items() if lead and (lead > 0) != (word[0] in "aeiou")]
    # One slip in the text is not evidence, except where spelling is known to mislead.
    odd = [word for word in odd if abs(an[word]) > 2 or word.startswith(("u", "eu", "ho", "one"))]
    return Lexicon(
        {
            "paradigms": _paradigms(wordnet, treebank, frequency),
            "function_words": _function_words(treebank),
            "names": " ".join(sorted(word for word, lead in capitals.items() if lead > 0)),
            "odd_onsets": " ".join(sorted(odd)),
            "senses": senses,
            **links,
        }
    )
