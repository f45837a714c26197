"""Reading and writing derivations as CoNLL-U."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from grammar.errors import InputError
from grammar.files import read_lines
from grammar.trees.derivation import PARTS_OF_SPEECH, RELATIONS, Derivation
from grammar.trees.elementary import supertags

_POS_CLASSES = {
    ",": "COMMA", ".": "STOP", "$": "SYM", "ADD": "X", "GW": "X", "AFX": "X", "LS": "X",
    "XX": "X", "_": "X",
}  # fmt: skip


@dataclass(frozen=True)
class TreebankSentence:
    document: str
    text: str
    tree: Derivation
    lemmas: tuple[str, ...]  # empty for a word marked as a typo or an abbreviation


def _pos(xpos: str) -> str:
    return xpos if xpos in PARTS_OF_SPEECH else _POS_CLASSES.get(xpos, "PUNCT")


def _relation(deprel: str) -> str:
    return next((r for r in (deprel, deprel.partition(":")[0]) if r in RELATIONS), "dep")


def _sentence(document: str, text: str, rows: Sequence[list[str]]) -> TreebankSentence:
    tree = Derivation(
        words=tuple(row[1] for row in rows),
        pos=tuple(_pos(row[4]) for row in rows),
        heads=tuple(int(row[6]) - 1 for row in rows),
        relations=tuple(_relation(row[7]) for row in rows),
    )
    odd = ("Typo=", "Abbr=", "Style=")
    lemmas = tuple("" if any(mark in row[5] for mark in odd) else row[2] for row in rows)
    return TreebankSentence(document, text or " ".join(tree.words), tree, lemmas)


def read_treebank(path: Path) -> Iterator[TreebankSentence]:
    """Yield the sentences of a Universal Dependencies file that has Penn tags as XPOS."""
    document = text = ""
    rows: list[list[str]] = []
    for number, line in enumerate(chain(read_lines(path), [""]), 1):
        if line.startswith("#"):
            key, _, value = (part.strip() for part in line[1:].partition("="))
            document = value if key == "newdoc id" else document
            text = value if key == "text" else text
        elif line.strip():
            row = line.split("\t")
            if len(row) != 10 or (row[0].isdecimal() and not row[6].isdecimal()):
                raise InputError(
                    f"{path}:{number}: not a CoNLL-U word line. "
                    "It needs ten tab-separated fields, with the head's number in the seventh."
                )
            if row[0].isdecimal():  # 3-4 is a contraction, and 8.1 an empty node
                rows.append(row)
        elif rows:
            if any(int(row[6]) > len(rows) for row in rows):
                raise InputError(
                    f"{path}:{number - 1}: a head in the sentence that ends here points past "
                    f"its {len(rows)} words. Correct the seventh field."
                )
            yield _sentence(document, text, rows)
            text, rows = "", []


def to_conllu(text: str, tree: Derivation) -> str:
    """One CoNLL-U sentence, with each word's supertag in the last column."""
    lines = [f"# text = {' '.join(text.split())}"]
    columns = zip(tree.words, tree.pos, tree.heads, tree.relations, supertags(tree), strict=True)
    for number, (word, pos, head, relation, tag) in enumerate(columns, 1):
        fields = (number, word, "_", "_", pos, "_", head + 1, relation, "_", f"Supertag={tag}")
        lines.append("\t".join(map(str, fields)))
    return "\n".join(lines) + "\n"
