"""Prepared examples in one small file, which is all that training the SCPN needs beside a model.

A pack is xz-compressed JSON lines: a header, then one example a line.
"""

import json
import lzma
from collections.abc import Iterable, Sequence
from pathlib import Path
from sys import intern

from grammar.errors import InputError
from grammar.files import read_lines
from grammar.trees.elementary import INVENTORY
from pivot.planning.plan import Arc, Choice, Plan
from scpn.neural.shortlists import Source
from scpn.training.examples import Example

LARGEST_PACK = 39_000_000  # bytes
_HEADER = json.dumps({"format": "parapivot examples", "version": 1, "inventory": INVENTORY})


def compress(examples: Sequence[Example]) -> bytes:
    """A block of a pack. Blocks can be made side by side, since xz streams may be joined."""
    rows = []
    for source, plan, target, origins in examples:
        lattice = [
            (slots, span, head, [(" ".join(arc.words), round(arc.prior, 1)) for arc in arcs])
            for slots, span, head, arcs in plan.lattice
        ]
        texts = map(" ".join, (source.words, source.tags, plan.tags, target))
        rows.append(json.dumps([*texts, origins, lattice], separators=(",", ":")) + "\n")
    return lzma.compress("".join(rows).encode())


def write_pack(path: Path, blocks: Iterable[bytes], largest: int = LARGEST_PACK) -> None:
    """Write blocks until they run out, or the next would take the file past `largest` bytes."""
    draft = path.with_name(path.name + ".unfinished")
    with draft.open("wb") as out:
        out.write(lzma.compress(f"{_HEADER}\n".encode()))
        for block in blocks:
            if out.tell() + len(block) > largest:
                break
            out.write(block)
    draft.replace(path)


def _example(line: str) -> Example:
    *texts, origins, lattice = json.loads(line)
    words, source_tags, tags, target = (tuple(map(intern, text.split(" "))) for text in texts)
    choices = tuple(
        Choice(
            tuple(slots),
            (start, end),
            head,
            tuple(Arc(tuple(w.split()), 0.0, p, "") for w, p in arcs),
        )
        for slots, (start, end), head, arcs in lattice
    )
    plan = Plan(tags, tuple(origins) if choices else (), choices)
    return Example(Source(words, source_tags), plan, target, tuple(origins))


def read_pack(path: Path) -> list[Example]:
    lines = read_lines(path)
    if next(lines, "") != _HEADER:
        raise InputError(
            f"{path}: not a pack of examples that this release reads. Use the examples.jsonl.xz "
            "that `parapivot train model` leaves in its work folder."
        )
    examples = []
    for number, line in enumerate(lines, 2):
        try:
            examples.append(_example(line))
        except (ValueError, TypeError, AttributeError):
            raise InputError(f"{path}:{number}: not an example. Make the pack again.") from None
    return examples
