"""Reading a paraphrase table."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from grammar.errors import InputError
from grammar.files import PathName, paths
from grammar.storage import default_model
from pivot.rules.features import FEATURE_NAMES, PARAPHRASE, RELATIONS
from pivot.table.format import FORMAT
from pivot.table.index import ABSENT, Block, Index
from pivot.table.sentences import Example, read_examples
from pivot.table.symbols import spellings

DEFAULT = "default"  # as a table's name: the English model's table
_EVERY_RULE = 1 << 30


class Rule(NamedTuple):
    """The columns of a row that the planner reads; docs/formats.md describes them."""

    label: str
    source: str
    target: str
    score: float
    features: tuple[float | None, ...]
    pos: str = ""
    heads: str = ""
    relations: str = ""

    def __str__(self) -> str:
        return f"{self.label} -> {self.source} | {self.target}"


def _features(block: Block, row: int) -> tuple[float | None, ...]:
    return tuple([None if x == ABSENT else x / 100 for x in block.details.features(row)])


@dataclass(slots=True)
class Entry:
    """A paraphrase of a phrase. The score estimates how people would rate it, from 1 to 5."""

    phrase: str
    paraphrase: str
    label: str
    score: float
    relation: str
    _place: tuple["Table", Block, int] = field(repr=False, compare=False)

    @property
    def features(self) -> dict[str, float | None]:
        """None where the table lacks a feature."""
        return dict(zip(FEATURE_NAMES, _features(*self._place[1:]), strict=True))

    @property
    def pivots(self) -> list[str]:
        """Up to three of the foreign phrases behind the paraphrase, strongest first."""
        _, block, row = self._place
        return list(dict.fromkeys(filter(None, block.details.pivots.at(row).split("\t"))))

    def examples(self) -> list[Example]:
        """Corpus lines in which the strongest pivot translates the phrase, and the paraphrase.

        There are none unless the table keeps its corpus.
        """
        table, block, row = self._place
        rows = dict.fromkeys(column[row] for column in block.details.examples)
        return read_examples(table.path, table.manifest, [at for at in rows if at >= 0])


@cache
def relation_numbers(relations: str | tuple[str, ...]) -> frozenset[int]:
    names = [name.lower() for name in ((relations,) if isinstance(relations, str) else relations)]
    for name in names:
        if name not in (*RELATIONS, "all"):
            raise InputError(f"Unknown relation {name!r}. Choose {', '.join(RELATIONS)} or all.")
    return frozenset(range(len(RELATIONS)) if "all" in names else map(RELATIONS.index, names))


def table_folder(name: PathName, model: Path | None = None) -> Path:
    """Unless a folder has that name, "default" is the model's table."""
    is_default = str(name) == DEFAULT and not Path(name, FORMAT.manifest).exists()
    return (model or default_model()) / "table" if is_default else Path(name)


class Table:
    """A paraphrase table on disk. Get one from `Table.open`, `build_table` or `import_table`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest: dict[str, Any] = FORMAT.read(path)
        self._index = Index(path, stored=self.manifest["indexed"])

    @classmethod
    def open(cls, path: PathName = DEFAULT) -> "Table":
        """Open a table's folder, or by the name "default" the English model's table."""
        return cls(table_folder(path))

    def __len__(self) -> int:
        """The number of rules."""
        return int(self.manifest["counts"]["rules"])

    def lookup(
        self,
        phrase: str,
        n: int = 10,
        label: str | None = None,
        *,
        relation: str | Collection[str] = "paraphrase",
    ) -> list[Entry]:
        """The `n` best paraphrases of a phrase, each once, under its best label or `label`.

        `relation` names the relations to list, or is "all".
        """
        if n < 1:
            raise InputError(f"n must be 1 or more, got {n}.")
        wanted = relation_numbers(relation if isinstance(relation, str) else tuple(relation))
        for source in spellings(phrase):
            if found := self._index.find(source):
                break
        else:
            return []
        block, rows = found
        (targets, at), (labels, label_at) = block.targets, block.labels
        scores, relations, only = block.scores, block.relations, label and label.strip("[]").upper()
        entries: dict[str, Entry] = {}
        for row in compress(rows, map(wanted.__contains__, relations[rows.start : rows.stop])):
            target = str(targets[at[row] : at[row + 1]], "utf-8")
            if target in entries:
                continue
            own = str(labels[label_at[row] : label_at[row + 1]], "utf-8")
            if not only or own == only:
                kind, place = RELATIONS[relations[row]], (self, block, row)
                entries[target] = Entry(source, target, own, scores[row] / 100, kind, place)
                if len(entries) == n:
                    break
        return list(entries.values())

    def find(self, phrase: str, paraphrase: str) -> Entry | None:
        """The best rule that rewrites one phrase as the other, whatever its relation."""
        entries = {e.paraphrase: e for e in self.lookup(phrase, _EVERY_RULE, relation="all")}
        return next(filter(None, map(entries.get, spellings(paraphrase))), None)

    def _rules(self, source: str) -> Iterator[Rule]:
        """The planner's view: the paraphrases of a source written in symbols, best first."""
        if found := self._index.find(source):
            block, rows = found
            for row in rows:
                if block.relations[row] == PARAPHRASE:
                    texts = block.labels.at(row), source, block.targets.at(row)
                    syntax = block.details.syntax.at(row).split("\t")
                    yield Rule(*texts, block.scores[row] / 100, _features(block, row), *syntax)


class TableStack:
    """Several tables read as one. Each sits over those after it, whatever their scores."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self.tables = list(tables)

    @classmethod
    def open(cls, names: PathName | Iterable[PathName]) -> "TableStack":
        return cls(map(Table.open, paths(names)))

    def lookup(
        self,
        phrase: str,
        n: int = 10,
        label: str | None = None,
        *,
        relation: str | Collection[str] = "paraphrase",
    ) -> list[Entry]:
        entries: dict[str, Entry] = {}
        for table in self.tables:
            for entry in table.lookup(phrase, n, label, relation=relation):
                entries.setdefault(entry.paraphrase, entry)
        return list(entries.values())[:n]

    def find(self, phrase: str, paraphrase: str) -> Entry | None:
        return next(filter(None, (table.find(phrase, paraphrase) for table in self.tables)), None)
