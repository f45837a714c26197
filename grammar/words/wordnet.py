"""Reading WordNet 3's database files, as Debian's `wordnet-base` installs them."""

from dataclasses import dataclass, field
from pathlib import Path

from grammar.errors import InputError
from grammar.files import read_lines

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_POINTERS = {"@": "broader", "&": "broader", "!": "opposite"}  # & links similar adjectives

Synset = tuple[str, str]  # word class and offset


@dataclass
class WordNet:
    senses: dict[str, dict[str, list[Synset]]] = field(default_factory=dict)  # by class and lemma
    irregular: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # likewise
    links: dict[str, dict[Synset, list[Synset]]] = field(default_factory=dict)  # by relation


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in read_lines(path) if not line.startswith(" ")]


def read_wordnet(folder: Path) -> WordNet:
    if not (folder / "index.noun").is_file():
        raise InputError(
            f"{folder}: no WordNet here. Install the wordnet-base package, or name the folder "
            "that holds index.noun with --wordnet."
        )
    wordnet = WordNet(links={"broader": {}, "opposite": {}})
    for name, file in _FILES.items():
        wordnet.senses[name] = {
            row[0]: [(name, offset) for offset in row[-int(row[2]) :]]
            for row in _rows(folder / f"index.{file}")
        }
        irregular = wordnet.irregular[name] = {}
        for form, *lemmas in _rows(folder / f"{file}.exc"):
            for lemma in lemmas:
                irregular.setdefault(lemma, []).append(form)
        for row in _rows(folder / f"data.{file}"):
            count_at = 4 + 2 * int(row[3], 16)
            for at in range(count_at + 1, count_at + 1 + 4 * int(row[count_at]), 4):
                symbol, offset = row[at : at + 2]
                if symbol in _POINTERS and (symbol != "&" or row[2] == "s"):
                    others = wordnet.links[_POINTERS[symbol]].setdefault((name, row[0]), [])
                    others.append((name, offset))
    return wordnet
