"""Training the SCPN on examples, by teacher forcing."""

import random
import shutil
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot, pad

from grammar.errors import InputError
from grammar.learning import Schedule, fit
from grammar.networks import choose_device
from grammar.progress import log, track
from grammar.words.lexicon import Lexicon
from grammar.words.vectors import WordVectors
from pivot.planning.plan import NEW
from scpn.model import FORMAT
from scpn.neural.batching import Batch
from scpn.neural.network import Scpn, ScpnShape
from scpn.neural.shortlists import NO_ARC, Kind, Slot
from scpn.realizers import ScpnRealizer
from scpn.training.examples import Example
from scpn.training.packs import read_pack

_VOCABULARY = 6000  # words with an embedding of their own; the rest have only their vector
_VALIDATION_SHARE = 0.02
_IGNORED = -100


class Lesson(NamedTuple):
    batch: Batch
    picks: Tensor  # (batch, slots) the option to feed to the next step
    answers: Tensor  # (batch, slots) the same, but ignored where there is nothing to learn

    def to(self, device: torch.device) -> "Lesson":
        return Lesson(self.batch.to(device), self.picks.to(device), self.answers.to(device))


def _answers(example: Example, slots: Sequence[Slot]) -> list[tuple[int, int]]:
    """For each slot, the option to go on with, and the option to learn."""
    right_arc = {
        number: next((a for a, arc in enumerate(c.arcs) if arc.words == words), NO_ARC)
        for number, c in enumerate(example.plan.lattice)
        for words in [tuple(example.target[at] for at in c.slots)]
    }
    found = []
    used = set(example.origins) - {NEW}
    for slot, word, origin in zip(slots, example.target, example.origins, strict=True):
        arc = right_arc.get(slot.choice, NO_ARC)
        right = [k for k, o in enumerate(slot.options) if o.word == word and o.arc == arc]
        # Prefer the aligned source word, then one that nothing else uses, then a function word.
        right.sort(
            key=lambda k: (
                slot.options[k].origin != origin or origin == NEW,
                slot.options[k].origin in used,
            )
        )
        pick = right[0] if right else 0
        # Past a choice's first slot, the arc already taken leaves nothing to choose.
        free = slot.choice == NO_ARC or slot.options[0].kind == Kind.REJECT
        found.append((pick, pick if right and free and len(slot.options) > 1 else _IGNORED))
    return found


def make_lesson(realizer: ScpnRealizer, examples: Sequence[Example]) -> Lesson:
    requests = [realizer.request(example.source, example.plan) for example in examples]
    batch = realizer.batch(requests)
    picks, answers = torch.zeros_like(batch.anchor), torch.full_like(batch.anchor, _IGNORED)
    for row, (example, request) in enumerate(zip(examples, requests, strict=True)):
        size = len(request.slots)
        picks[row, :size], answers[row, :size] = torch.tensor(_answers(example, request.slots)).T
    return Lesson(batch, picks, answers)


def lesson_loss(network: Scpn, lesson: Lesson) -> Tensor:
    """The mean surprisal of the right options."""
    batch, picks, answers = lesson
    word, origin = (part.gather(-1, picks[..., None]) for part in (batch.word, batch.origin))
    previous, copied = pad(word[:, :-1, 0], (1, 0)), pad(origin[:, :-1, 0], (1, 0))
    step = torch.arange(copied.shape[1], device=copied.device)
    reached = copied.gather(1, (step * (copied > 0)).cummax(1).values)
    used = one_hot(copied, batch.source.shape[1] + 1).cumsum(1)
    scores, _ = network(batch, network.encode(batch), slice(None), previous, reached, used, None)
    total = cross_entropy(scores.flatten(0, 1), answers.flatten(), reduction="sum")
    return total / (answers != _IGNORED).sum().clamp(min=1)


def _groups(examples: Sequence[Example], size: int) -> list[Sequence[Example]]:
    """Examples of one kind and about one length go together."""
    ordered = sorted(
        examples, key=lambda example: (bool(example.plan.lattice), len(example.target))
    )
    return [ordered[first : first + size] for first in range(0, len(ordered), size)]


def train_scpn(
    examples: Sequence[Example],
    vectors: WordVectors,
    lexicon: Lexicon,
    schedule: Schedule,
    checkpoint: Path,
    device: torch.device,
    hidden: int = ScpnShape.hidden,
    batch_size: int = 64,
) -> ScpnRealizer:
    """A few examples are held back, and training stops once their loss no longer falls."""
    if len(examples) < 2:
        raise InputError(
            "Too few examples to train the SCPN. Give it more text, or a larger table."
        )
    shuffled = random.Random(schedule.seed).sample(examples, len(examples))
    held = max(1, int(_VALIDATION_SHARE * len(examples)))
    counts = Counter(word for example in examples for word in example.source.words)
    words = [word for word, _ in counts.most_common(_VOCABULARY)]
    torch.manual_seed(schedule.seed)
    network = Scpn(ScpnShape(vectors.size, len(words) + 1, hidden=hidden)).to(device)
    realizer = ScpnRealizer(network, words, vectors, lexicon)
    validation, training = (
        [make_lesson(realizer, group) for group in track(_groups(part, batch_size), "batching")]
        for part in (shuffled[:held], shuffled[held:])
    )

    def loss(lesson: Lesson) -> Tensor:
        return lesson_loss(network, lesson.to(device))

    def validate() -> float:
        return -float(torch.stack([loss(lesson) for lesson in validation]).mean())

    data = str(zlib.crc32(repr([example.target for example in examples]).encode()))
    fit(
        network,
        lambda rng: rng.sample(training, len(training)),
        loss,
        validate,
        schedule,
        checkpoint,
        data,
    )
    return realizer


def train_from_pack(
    pack: Path, model: Path, schedule: Schedule, checkpoint: Path, device: torch.device
) -> ScpnRealizer:
    examples = read_pack(pack)
    log.info("training the SCPN on %s examples, on %s", f"{len(examples):,}", device)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    return train_scpn(
        examples, WordVectors.load(model), Lexicon.load(model), schedule, checkpoint, device
    )


def retrain_scpn(
    pack: Path, model: Path, output: Path, work: Path, schedule: Schedule, device: str
) -> None:
    """Write a copy of `model` that has a newly trained SCPN."""
    FORMAT.read(model)
    with FORMAT.replacing(output) as draft:
        realizer = train_from_pack(
            pack, model, schedule, work / "scpn.checkpoint", choose_device(device)
        )
        shutil.copytree(model, draft, ignore=shutil.ignore_patterns("__*"), dirs_exist_ok=True)
        realizer.save(draft)
