"""Reading a paraphrase table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import regex

from grammar.errors import InputError
from grammar.files import PathName
from grammar.text.tokens import fold, tokenize
from pivot.rules.features import FEATURE_NAMES
from pivot.table.format import FORMAT
from pivot.table.index import Index
from pivot.table.symbols import escape

_GAP = regex.compile(r"(\[[A-Za-z]+,[12]\])")


class Rule(NamedTuple):
    """The columns of a row that the planner reads; docs/formats.md describes them."""

    label: str
    source: str
    target: str
    score: float
    features: tuple[float, ...]
    pos: str
    heads: str
    relations: str

    def __str__(self) -> str:
        return f"{self.label} -> {self.source} | {self.target}"


@dataclass(frozen=True)
class Entry:
    """A paraphrase of a phrase. A higher score is better."""

    phrase: str
    paraphrase: str
    label: str
    score: float
    features: dict[str, float]
    pivots: list[str]


def _spellings(phrase: str) -> list[str]:
    """A phrase as our tokeniser splits it and, for tables of the user's own tokens, as typed."""
    spellings = []
    for split in (lambda text: [token.text for token in tokenize(text)], str.split):
        symbols: list[str] = []
        for number, part in enumerate(_GAP.split(phrase)):
            symbols += [part.upper()] if number % 2 else [escape(fold(w)) for w in split(part)]
        spellings.append(" ".join(symbols))
    return spellings


class Table:
    """A paraphrase table on disk. Get one from `Table.open` or `build_table`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest: dict[str, Any] = FORMAT.read(path)
        self._index = Index(path, stored=self.manifest["indexed"])

    @classmethod
    def open(cls, path: PathName) -> "Table":
        return cls(Path(path))

    def __len__(self) -> int:
        """The number of rules."""
        return len(self._index.rules)

    def lookup(self, phrase: str, n: int = 10, label: str | None = None) -> list[Entry]:
        """The `n` best paraphrases of a phrase, each once, under its best label or `label`."""
        if n < 1:
            raise InputError(f"n must be 1 or more, got {n}.")
        rows = next(filter(None, map(self._index.find, _spellings(phrase))), None)
        entries: dict[str, Entry] = {}
        for row in rows.to_pylist() if rows else ():
            if row["target"] not in entries and (label or row["label"]).upper() == row["label"]:
                features = {name: round(row[name], 2) for name in FEATURE_NAMES}
                entries[row["target"]] = Entry(
                    row["source"], row["target"], row["label"], round(row["score"], 2),
                    features, row["pivots"],
                )  # fmt: skip
        return list(entries.values())[:n]

    def _rules(self, source: str) -> list[Rule]:
        """The planner's view: every rule of a source written in symbols, best first."""
        rows = self._index.find(source)
        if rows is None:
            return []
        columns = rows.drop_columns(["pivots", "supertags", "links"]).to_pydict()
        columns["features"] = zip(*(columns[name] for name in FEATURE_NAMES), strict=True)
        return [Rule(*row) for row in zip(*(columns[name] for name in Rule._fields), strict=True)]
