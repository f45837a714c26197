"""Word links as text: `0-0 2-1`, English index first, one line for each line of a corpus."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa

from grammar.errors import InputError
from grammar.files import read_lines
from grammar.rows import whole_lines
from pivot.corpus.bitext import EMPTY, LONGEST_PAIR, Bitext
from pivot.corpus.ragged import Ragged, ragged_links
from pivot.table.symbols import parse_links

_ROWS_AT_ONCE = 100_000


def pharaoh_lines(bitext: Bitext, links: Ragged) -> Iterator[str]:
    """The links of each line read; an empty line where the pair was skipped."""
    names = pa.array(f"{i}-{j}" for i in range(LONGEST_PAIR) for j in range(LONGEST_PAIR))
    numbered = Ragged(links.values[:, 0] * LONGEST_PAIR + links.values[:, 1], links.starts)
    lines = np.concatenate(bitext.pair_at)
    for first in range(0, len(lines), _ROWS_AT_ONCE):
        pairs = lines[first : first + _ROWS_AT_ONCE]
        texts = numbered.take(pairs.clip(min=0)).joined(names).to_pylist()
        for pair, text in zip(pairs.tolist(), texts, strict=True):
            yield "" if pair < 0 else text


def _rows(bitext: Bitext, files: Sequence[Path]) -> Iterator[list[tuple[int, int]]]:
    lengths = np.diff(bitext.english.starts)[bitext.sentence], np.diff(bitext.foreign.starts)
    sizes, done = np.stack(lengths, 1).tolist(), 0
    for path, pairs, corpus in zip(files, bitext.pair_at, bitext.summaries, strict=True):
        lines = whole_lines(read_lines(path), str(path))
        for number, (line, pair) in enumerate(zip_longest(lines, pairs.tolist()), 1):
            if pair >= 0 if line is None else pair in (None, EMPTY) and line.strip():
                fault = "no links for" if line is None else "links for no pair of"
                raise InputError(
                    f"{path}:{number}: {fault} {corpus.name}, which has {len(pairs)} lines. Give "
                    "one line of links for each."
                )
            if pair != done:
                continue
            links, (n, m) = sorted(set(parse_links(line, f"{path}:{number}"))), sizes[pair]
            for i, j in links:
                if i >= n or j >= m:
                    raise InputError(
                        f"{path}:{number}: link {i}-{j} points past the {n} English and {m} "
                        "foreign words. Write links English index first, counting from 0, and "
                        "pass --tokenized if they were made on your own tokens."
                    )
            yield links
            done += 1


def read_links(bitext: Bitext, files: Sequence[Path]) -> Ragged:
    """Each pair's links, from one file for each corpus."""
    return ragged_links(_rows(bitext, files))
