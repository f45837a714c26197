"""What the alignment benchmarks share: Hansards, eflomal, timing, and the error rate."""

import os
import subprocess
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from grammar.files import read_lines
from pivot.corpus.readers import Corpus

Links = set[tuple[int, int, int]]  # row, English position, foreign position
Pairs = Sequence[tuple[str, str]]

PARAPIVOT = [sys.executable, "-m", "cli"]


class Cost(NamedTuple):
    cpu: float
    wall: float
    gigabytes: float


def run(command: Sequence[object], cores: int, output: Path | str = os.devnull) -> Cost:
    """Run a command on the first `cores` cores, and nowhere else."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    began = time.monotonic()
    with open(output, "wb") as stream:
        child = subprocess.Popen(
            list(map(str, command)),
            stdout=stream,
            env=os.environ | {"OMP_NUM_THREADS": str(cores)},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {child.args}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, usage.ru_maxrss / 2**20)


def read_links(lines: Iterable[str], marks: str = "-", first: int = 0) -> Links:
    return {
        (row, int(i) - first, int(j) - first)
        for row, line in enumerate(lines)
        for i, j in regex.findall(rf"(\d+)[{marks}](\d+)", line)
    }


def error_rate(found: Links, sure: Links, possible: Links) -> float:
    return 100 * (1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure)))


def tokens(text: str) -> str:
    """Lower case, and split after an apostrophe as the gold pairs are."""
    return " ".join(regex.findall(r"\w+(?:[-.,]\w+)*'?|\S", text.lower()))


def hansards(data: Path) -> tuple[Pairs, Pairs, Links, Links]:
    """The corpus, the gold pairs without accents (Hansards has none), sure and possible links."""
    folder, corpus = data / "eval/alignment", data / "bitext/research/hansards"
    plain = (
        regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", line.lower())).partition("|||")
        for line in read_lines(folder / "enfr.src-tgt")
    )
    test = [(english.strip(), french.strip()) for english, _, french in plain]
    raw = Corpus(corpus / "hansards.en.xz", corpus / "hansards.fr.xz").pairs()
    gold = list(read_lines(folder / "enfr.gold"))
    pairs = [(tokens(english), tokens(french)) for english, french in raw]
    return pairs, test, read_links(gold, "-", 1), read_links(gold, "-p", 1)


def write_pairs(pairs: Pairs, folder: Path) -> tuple[Path, Path]:
    files = folder / "corpus.en", folder / "corpus.xx"
    for side, path in enumerate(files):
        path.write_text("".join(pair[side] + "\n" for pair in pairs), "utf-8")
    return files


def _last(path: Path, rows: int) -> Links:
    return read_links(list(read_lines(path))[-rows:])


def align_ours(files: tuple[Path, Path], rows: int) -> tuple[Links, Cost]:
    """The links of the last `rows` pairs."""
    output = files[0].with_name("ours.links")
    cost = run([*PARAPIVOT, "align", "--tokenized", "--threads", 1, "--pair", *files], 1, output)
    return _last(output, rows), cost


def _grown(forward: Links, reverse: Links) -> Links:
    """Moses's grow-diag: the intersection, grown into neighbours that link a new word."""
    links = forward & reverse
    english, foreign = {(row, i) for row, i, _ in links}, {(row, j) for row, _, j in links}
    size = -1
    while size != len(links):
        size = len(links)
        for row, i, j in sorted((forward | reverse) - links):
            near = any((row, i + a, j + b) in links for a in (-1, 0, 1) for b in (-1, 0, 1))
            if near and not ((row, i) in english and (row, j) in foreign):
                links.add((row, i, j))
                english.add((row, i))
                foreign.add((row, j))
    return links


def align_eflomal(files: tuple[Path, Path], rows: int) -> tuple[dict[str, Links], Cost]:
    """With its default settings; the links of the last `rows` pairs, by way of joining them."""
    outputs = files[0].with_name("forward.links"), files[0].with_name("reverse.links")
    program = Path(sys.executable).with_name("eflomal-align")
    options = ["-s", files[0], "-t", files[1], "-f", outputs[0], "-r", outputs[1], "--overwrite"]
    cost = run([program, *options], 1)
    forward, reverse = (_last(path, rows) for path in outputs)
    return {"intersection": forward & reverse, "grow-diag": _grown(forward, reverse)}, cost
