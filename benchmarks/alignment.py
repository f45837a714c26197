"""Alignment error rate on the 447 hand-aligned Hansards pairs of Och and Ney (2003).

    python benchmarks/alignment.py DATA [--pairs N]

The pairs are aligned together with the Hansards corpus; their links are only used for scoring.
"""

import argparse
import tempfile
import unicodedata
from itertools import islice
from pathlib import Path

import regex

from grammar.files import read_lines
from pivot.alignment.aligner import align_bitext
from pivot.corpus.bitext import read_bitext
from pivot.corpus.readers import Corpus

Links = set[tuple[int, int, int]]


def error_rate(found: Links, gold: list[str]) -> float:
    marked = [
        (mark, (row, int(i) - 1, int(j) - 1))
        for row, line in enumerate(gold)
        for i, mark, j in regex.findall(r"(\d+)([-p])(\d+)", line)
    ]
    sure = {link for mark, link in marked if mark == "-"}
    possible = {link for _, link in marked}
    return 1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure))


def tokens(text: str) -> str:
    """Hansards has no accents, and the gold pairs split words after an apostrophe."""
    return " ".join(regex.findall(r"\w+(?:[-.,]\w+)*'?|\S", text.lower()))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--pairs", type=int, help="use only this many Hansards pairs")
    args = options.parse_args()
    folder, hansards = args.data / "eval/alignment", args.data / "bitext/research/hansards"
    test = [
        regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", line)).replace(" ||| ", "\t")
        for line in read_lines(folder / "enfr.src-tgt")
    ]
    corpus = Corpus(hansards / "hansards.en.xz", hansards / "hansards.fr.xz")
    rest = [f"{tokens(e)}\t{tokens(f)}" for e, f in islice(corpus.pairs(), args.pairs)]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "en-fr.tsv")
        path.write_text("\n".join(test + rest), encoding="utf-8")
        bitext = read_bitext([Corpus(path)], tokenized=True)
    links = align_bitext(bitext, threads=1)
    lines = bitext.line[bitext.line < len(test)].tolist()
    ours = {(line, i, j) for pair, line in enumerate(lines) for i, j in links.row(pair).tolist()}
    stored = read_lines(folder / "fast_align/test.enfr.grow-diagonal.talp")
    peer = {
        (row, int(i), int(j))
        for row, line in enumerate(stored)
        for i, j in regex.findall(r"(\d+)-(\d+)", line)
    }
    gold = list(read_lines(folder / "enfr.gold"))
    print(f"parapivot, on {links.rows:,} pairs: AER {100 * error_rate(ours, gold):.1f}")
    print(f"fast_align's stored links (grow-diag): AER {100 * error_rate(peer, gold):.1f}")


if __name__ == "__main__":
    main()
