"""English tokens as the treebanks have them ("do n't"), each with its character offsets."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

# Abbreviations that stand before what they belong to, and so never end a sentence.
TITLES = frozenset(
    "mr mrs ms messrs dr prof rev hon sen rep gov gen col lt sgt capt maj pres st mt ft vs v cf "
    "e.g i.e approx".split()
)
_ABBREVIATIONS = TITLES - {"e.g", "i.e"} | frozenset(
    "jr sr inc corp co ltd bros dept univ ave blvd rd etc al jan feb apr jun jul aug sep sept oct "
    "nov dec tel ext ph.d".split()
)
_BEFORE_NUMBERS = "no nos art fig figs vol p pp ch sec para ca".split()
# The treebanks split at hyphens, except after these.
_PREFIXES = (
    "a anti bi co counter cross de e ex extra inter intra macro micro mid mini mis multi neo non "
    "over pan post pre pro pseudo quasi re semi sub super trans tri ultra un uni vice".split()
)
_LETTER = r"[\p{L}\p{M}\p{N}\u00ad\u200c]"
_URL_END = r"""[^\s<>"“”.,;:!?'’()\[\]{}]"""
_URL_REST = rf"""(?:[^\s<>"“”()]|\([^\s()]*\))*(?:{_URL_END}|\([^\s()]*\))"""
_LITERAL = rf"""
    (?i:(?:https?|ftp|file)://|www\.|mailto:){_URL_REST}
  | [\w.+%-]{{1,64}}@[\w-]+(?:\.[\w-]+)*
  | (?:[\w-]{{1,64}}\.){{1,6}}
    (?i:com|org|net|edu|gov|io|uk|html?|pdf|docx?|xlsx?|txt|csv|json|md|py|jpe?g|png|gif|zip)
    \b(?:/{_URL_REST})?
  | `[^`\s]{{1,200}}`
  | \$?\{{\{{?[^\s{{}}]{{0,80}}\}}\}}?
  | (?<!\d)%(?:\(\w+\)|\d+\$)?[-+0\#]?\d*(?:\.\d+)?[sdifrgx@](?!\p{{L}})
  | </?\p{{L}}[\w:-]*/?>
  | &\#?\w{{1,10}};
  | [@\#$]\p{{L}}\w*
  | (?<!\S)--?\p{{Ll}}[\w-]*
  | {_LETTER}+(?:_+{_LETTER}+)+
  | (?<!\w)[:;=]-?[()DPp](?!\w)
  | (?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}]|[\d\#*]\ufe0f)\X
"""
_TOKEN = regex.compile(
    rf"""
    (?=\S)(?:
    (?<literal>{_LITERAL})
  | (?:\p{{L}}\.){{2,}}(?!\p{{L}}) | (?:\p{{Lu}}\.)+\p{{Lu}}(?!\w)
  | (?i:\L<abbreviations>)\.(?!\.|\s*$)
  | (?i:\L<before_numbers>)\.(?=\s?\d)
  | (?!I\b)\p{{Lu}}\.(?=\s\p{{Lu}})
  | (?:\d{{3}}-)?\d{{3}}-\d{{4}}(?!\d) | \d{{4}}-\d\d-\d\d | \d+/\d+(?:/\d+)?
  | \d+(?:[.,:]\d+)+ | (?<!\S)\.\d+ | \d+(?=(?i:[ap]m|k|km|kg|mm|cm|mph|lbs?|ft)\b)
  | (?<!\w)['’](?:(?i:s|re|ve|ll|d|m|em)|\d\ds?)(?![\w'’])
  | \p{{Lu}}{{1,3}}&\p{{Lu}}{{1,3}}\b | (?i:b/c|w/o)\b | (?i:w/)(?=\s)
  | (?<word>(?:(?i:\L<prefixes>)-(?=\p{{L}}{{2}}))?{_LETTER}+(?:['’]{_LETTER}+)*)
  | [.!?]+ | (?<run>[-*=_+~<>\#$,/])\g<run>+ | ''
  | [^\s]\p{{M}}*
    )""",
    regex.VERBOSE,
    abbreviations=_ABBREVIATIONS,
    before_numbers=_BEFORE_NUMBERS,
    prefixes=_PREFIXES,
)
_CLITIC = regex.compile(
    r"(?i)(?<=.)(?:n['’]t|['’](?:s|re|ve|ll|d|m))$|(?<=^can)not$|(?<=^(?:gon|wan))na$|(?<=^got)ta$"
    r"|(?<=^(?:do|does|did|is|are|was|were|ca|wo|would|could|should|have|has))nt$"
    r"|(?<=^i)(?:m|ve)$|(?<=^(?:that|what|there))s$"
)
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\u00ad": None})
_CHUNK = regex.compile(r"[^\s\x1c-\x1f\ufeff]+")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    literal: bool = False  # a URL, address, placeholder, code name or emoji


@lru_cache(maxsize=200_000)
def fold(word: str) -> str:
    """The form in which tables and models know a word: composed, lower case, straight quotes."""
    return unicodedata.normalize("NFC", word).translate(_PLAIN).lower() or word


@lru_cache(maxsize=200_000)
def split_clitics(word: str) -> tuple[str, ...]:
    clitics: list[str] = []
    while len(clitics) < 3 and (clitic := _CLITIC.search(word)):
        clitics.insert(0, clitic[0])
        word = word[: clitic.start()]
    return (word, *clitics)


def tokenize(text: str) -> list[Token]:
    """Split text into tokens that hold all of it except white space."""
    tokens = []
    for chunk in _CHUNK.finditer(text):
        start, end = chunk.span()
        while start < end:
            rest = text[start : min(end, start + 100)]
            plain = (
                end - start == len(rest) and rest.isalpha()
            )  # most of any text, and far quicker than the pattern
            match = None if plain else _TOKEN.match(text, start)
            found = match[0][: end - start] if match else rest
            literal = bool(match and match["literal"])
            for piece in split_clitics(found) if not match or match["word"] else (found,):
                tokens.append(Token(piece, start, start + len(piece), literal))
                start += len(piece)
    return tokens


def split_english(text: str) -> list[str]:
    return [token.text for token in tokenize(text)]
