"""Aligning, building and looking up on Hansards, beside eflomal in the same run.

    python -m benchmarks.building DATA [--keep DIR]

Every command is run once on a little text first, so that numba's compilation is not timed.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.links import (
    PARAPIVOT,
    Cost,
    align_eflomal,
    align_ours,
    error_rate,
    hansards,
    run,
    write_pairs,
)
from pivot import Table

PHRASES, TURNS = 50_000, 2


def report(name: str, cost: Cost, peer: Cost) -> None:
    ratio = cost.cpu / peer.cpu
    figures = f"{cost.cpu:.0f} CPU s, {ratio:.2f} x eflomal; {cost.gigabytes:.1f} GB"
    print(f"{name}: {figures}; {cost.wall:.0f} s on the clock", flush=True)


def build(files: tuple[Path, Path], name: str, threads: int, *options: object) -> Cost:
    table = files[0].with_name(name)
    command = ["build", "--pair", *files, "--tokenized", "-o", table, "--threads", threads]
    return run([*PARAPIVOT, *command, "--device", "cpu", *options], threads)


def both_ways(name: str, peer: Cost, job: Callable[[int], Cost]) -> None:
    """The quickest of a few turns on each number of threads, since other work only adds time."""
    turns = [(job(1), job(2)) for _ in range(TURNS)]
    one, two = (min(costs, key=lambda cost: cost.wall) for costs in zip(*turns, strict=True))
    report(name, one, peer)
    busy = f"{two.cpu / two.wall:.2f} cores busy, {two.gigabytes:.1f} GB"
    each = ", ".join(f"{a.wall / b.wall:.2f}" for a, b in turns)
    print(
        f"  two threads: {one.wall / two.wall:.2f} x as fast (by turn: {each}); {busy}", flush=True
    )


def compare_builds(files: tuple[Path, Path], name: str, peer: Cost, *options: object) -> None:
    both_ways(f"build, {name}", peer, lambda n: build(files, f"{name}.{n}", n, *options))
    one, two = (files[0].with_name(f"{name}.{threads}") for threads in (1, 2))
    same = (one / "rules.parquet").read_bytes() == (two / "rules.parquet").read_bytes()
    print(f"  {'the same table' if same else 'ANOTHER TABLE'}, {len(Table.open(one)):,} rules")
    shutil.rmtree(two)


def time_lookups(name: str, table: Path | str, text: list[str]) -> None:
    command = min(
        run([*PARAPIVOT, "lookup", "a lot of", "--table", table], 1).wall for _ in range(3)
    )
    rng, path = random.Random(0), Table.open(table).path / "rules.parquet"
    sources = pq.read_table(path, columns=["source"])["source"].unique().to_pylist()
    starts = rng.choices(range(len(text)), k=PHRASES)
    kinds = {
        "phrases of the table": rng.choices(sources, k=PHRASES),
        "of running text": [" ".join(text[at : at + rng.randint(1, 3)]) for at in starts],
    }
    rates = []
    for kind, phrases in kinds.items():
        opened, began = Table.open(table), time.perf_counter()
        found = sum(len(opened.lookup(phrase)) for phrase in phrases)
        rate = PHRASES / (time.perf_counter() - began)
        rates.append(f"{rate:,.0f} a second {kind} ({found / PHRASES:.1f} entries each)")
    print(f"lookup, {name}: {command:.2f} s as a command; {', '.join(rates)}", flush=True)


def measure(data: Path, folder: Path) -> None:
    corpus, test, *gold = hansards(data)
    files = write_pairs(corpus[:500], folder)
    for labels in ("none", "syntax"):
        build(files, "warm", 1, "--labels", labels)
    files = write_pairs([*corpus, *test], folder)
    found, peer = align_eflomal(files, len(test))
    rates = ", ".join(f"{error_rate(links, *gold):.1f} by {way}" for way, links in found.items())
    print(f"eflomal: {peer.cpu:.0f} CPU s; AER {rates}", flush=True)
    print(f"align: AER {error_rate(align_ours(files, len(test))[0], *gold):.1f}")
    align = [*PARAPIVOT, "align", "--tokenized", "--pair", *files, "--threads"]
    both_ways("align", peer, lambda threads: run([*align, threads], threads))
    compare_builds(files, "unlabelled", peer, "--labels", "none")
    cache = ("--cache", folder / "cache")
    if not cache[1].exists():
        report("build, parsing on two threads", build(files, "warm", 2, *cache), peer)
    shutil.rmtree(folder / "warm")
    compare_builds(files, "labelled", peer, *cache)
    text = [word for english, _ in corpus for word in english.split()]
    for name in ("unlabelled", "labelled"):
        time_lookups(name, folder / f"{name}.1", text)
    time_lookups("the English model", "default", text)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--keep", type=Path, help="keep the tables and parses in this folder")
    args = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        measure(args.data, folder)


if __name__ == "__main__":
    main()
