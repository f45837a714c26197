"""Check that a GPU parses, paraphrases and trains as the CPU does, and compare their speed.

    python -m benchmarks.cuda [--device cpu]

It needs no data. The exit status is 1 if there is no GPU or the two disagree.
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from grammar import InputError
from grammar.learning import Schedule
from grammar.networks import choose_device
from grammar.parsing.parser import Parser
from grammar.storage import default_model
from pivot import Table
from pivot.planning.planner import PivotPlanner, PlannerWeights
from scpn import Paraphraser
from scpn.model import load_knowledge
from scpn.training.examples import Example, restoration
from scpn.training.network import lesson_loss, make_lesson, train_scpn
from scpn.training.recipe import analyse

PARTS = (
    ("Perhaps the", "Last year the", "However, the", "I think that the", "In the end the"),
    ("firm", "young teacher", "whole team", "owner of the shop", "government"),
    ("rejected", "talked about", "needed", "gave up"),
    ("the plan", "a big problem", "many things"),
    ("because it was difficult.", "quite quickly.", "at the start of the meeting."),
)
SENTENCES = [" ".join(parts) for parts in product(*PARTS)]
LEAST_AGREEMENT = 0.98  # near ties may fall either way on other hardware
LOSS_TOLERANCE = 0.1  # dropout draws differ between devices


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    work()  # fills caches and starts the device
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def measure(device: str, examples: list[Example]) -> dict[str, tuple[Any, float]]:
    parser, paraphraser = Parser.load(default_model(), device), Paraphraser.load(device=device)
    known = load_knowledge(default_model(), parser.vectors)

    def train() -> float:
        with tempfile.TemporaryDirectory() as folder:
            where = Path(folder, "checkpoint"), choose_device(device)
            realizer = train_scpn(examples, known.vectors, known.lexicon, Schedule(3), *where)
        return lesson_loss(realizer.network.cpu(), make_lesson(realizer, examples)).item()

    return {
        "parsing": timed(lambda: parser.parse([text.split() for text in SENTENCES])),
        "paraphrasing": timed(lambda: [r.text for r in paraphraser.paraphrase_many(SENTENCES)]),
        "training": timed(train),
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--device", default="cuda", help="cpu checks this script itself")
    try:
        device = choose_device(options.parse_args().device).type
    except InputError as error:
        sys.exit(str(error))
    parser = Parser.load(default_model(), "cpu")
    known = load_knowledge(default_model(), parser.vectors)
    table = Table.open(default_model() / "table")
    planner, rng = PivotPlanner([table], known, PlannerWeights(), parser.parse), random.Random(0)
    examples = [e for a in analyse(SENTENCES, parser) if (e := restoration(a, planner, rng))]
    baseline, other = measure("cpu", examples), measure(device, examples)
    agreed = True
    for task, (expected, seconds) in baseline.items():
        found, other_seconds = other[task]
        if task == "training":
            verdict = f"loss {found:.3f} against {expected:.3f}"
            agreed &= abs(found - expected) <= LOSS_TOLERANCE
        else:
            share = sum(a == b for a, b in zip(expected, found, strict=True)) / len(found)
            verdict = f"{share:.1%} the same"
            agreed &= share >= LEAST_AGREEMENT
        print(f"{task}: {verdict}; {device} is {seconds / other_seconds:.1f} x as fast as cpu")
    sys.exit(0 if agreed else "The two devices disagree.")


if __name__ == "__main__":
    main()
