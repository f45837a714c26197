"""Sentence pairs from a tab-separated file, or from two parallel files."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import regex

from grammar.errors import InputError
from grammar.files import OPENERS, PathName, read_lines
from grammar.rows import unquoted

CorpusName = PathName | tuple[PathName, PathName]

_LANGUAGE_PAIRS = [
    regex.compile(rf"(?<![a-z]){pair}(?![a-z])")
    for pair in ("eng?[-_]([a-z]{2,3})", "([a-z]{2,3})[-_]eng?")  # in this order, for wmt_en_de
]
_LINES_TO_FIND_A_PAIR = 100


@dataclass(frozen=True)
class Corpus:
    """One TSV file with English first, or an English file and its translation."""

    path: Path
    translation: Path | None = None

    @classmethod
    def named(cls, name: CorpusName) -> "Corpus":
        return cls(*map(Path, name)) if isinstance(name, tuple) else cls(Path(name))

    def __str__(self) -> str:
        return f"{self.path} and {self.translation}" if self.translation else str(self.path)

    @property
    def name(self) -> str:
        """Enough of the path to tell corpora apart, without the rest of the user's disk."""
        return "/".join((self.translation or self.path).resolve().parts[-2:])

    @property
    def language(self) -> str:
        """The other language, from a name such as `en-de.tsv` or `news.de`; else the name."""
        path = self.translation or self.path
        name = (path.with_suffix("") if path.suffix.lower() in OPENERS else path).name.lower()
        ending = name.rpartition(".")[2]
        if self.translation and len(ending) == 2 and ending.isalpha():
            return ending
        for pattern in _LANGUAGE_PAIRS:
            if match := pattern.search(name):
                return str(match[1])
        return regex.sub(r"\.(?:tsv|txt|grammar|phrase-table)$", "", name)

    @property
    def is_pipe(self) -> bool:
        return any(path and path.is_fifo() for path in (self.path, self.translation))

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Yield one pair for every line; a side is empty where the line has none."""
        found = False
        for pair in self._two_files(self.translation) if self.translation else self._one_file():
            found = found or all(pair)
            yield pair
        if not found:
            raise InputError(
                f"{self}: no sentence pairs found. Give an English sentence and its translation "
                "for each line."
            )

    def _two_files(self, translation: Path) -> Iterator[tuple[str, str]]:
        for english, foreign in zip_longest(read_lines(self.path), read_lines(translation)):
            if english is not None and foreign is not None:
                yield english.strip(), foreign.strip()
            elif (english or foreign or "").strip():
                sizes = [sum(1 for _ in read_lines(path)) for path in (self.path, translation)]
                raise InputError(
                    f"{self.path} has {sizes[0]} lines but {translation} has {sizes[1]}. "
                    "Line N of one must translate line N of the other."
                )

    def _one_file(self) -> Iterator[tuple[str, str]]:
        """Lines with no tab are titles if they come before the first pair, and faults after."""
        first_untabbed, paired = 0, False
        for number, line in enumerate(read_lines(self.path), 1):
            fields = [unquoted(field.strip()) for field in line.split("\t")]
            if len(fields) == 1 and fields[0]:
                first_untabbed = number if paired else first_untabbed or number
                if paired or number > _LINES_TO_FIND_A_PAIR:
                    raise self._no_tab(first_untabbed)
            if any(fields[2:]) and "\r" in line:
                raise InputError(
                    f"{self.path}:{number}: lines end in a carriage return alone. Save the file "
                    "with Unix or Windows line ends."
                )
            if any(fields[2:]):
                raise InputError(
                    f"{self.path}:{number}: {len(fields)} tab-separated fields. "
                    "Keep two: English, then its translation."
                )
            english, foreign = (*fields, "")[:2]
            paired = paired or bool(english and foreign)
            yield english, foreign
        if first_untabbed and not paired:
            raise self._no_tab(first_untabbed)

    def _no_tab(self, number: int) -> InputError:
        return InputError(
            f"{self.path}:{number}: no tab on this line. Write English, a tab, then the "
            "translation; for two parallel files, use --pair ENGLISH FOREIGN."
        )
