"""Realisers turn plans into words: the SCPN, or the grammar's own best words."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import torch

from grammar.networks import choose_device, load_weights, save_weights
from grammar.storage import Format
from grammar.trees.elementary import INVENTORY, check_inventory
from grammar.words.lexicon import Lexicon
from grammar.words.vectors import WordVectors
from pivot.planning.plan import Plan
from pivot.planning.planner import log_sigmoid
from scpn.neural.batching import Batch, Request, make_batch
from scpn.neural.network import Scpn, ScpnShape
from scpn.neural.search import beam_search
from scpn.neural.shortlists import Source, short_lists

FORMAT = Format("SCPN", "scpn.json", 1)
_PLANS_AT_ONCE = 96


class Realization(NamedTuple):
    words: tuple[str, ...]
    score: float  # ln p that its choices are all good
    arcs: tuple[int, ...]  # the arc taken for each of the plan's choices
    margins: tuple[float, ...] = ()  # the network's log odds for each, against rejecting them all


class Blend(NamedTuple):
    """An arc's final log odds are a weighted sum of the planner's, the network's and a bias."""

    planner: float = 1.0
    network: float = 0.3
    bias: float = 0.0


def realize_by_rules(source: Source, plan: Plan) -> Realization:
    """Take the planner's best arc for every choice."""
    score = sum(log_sigmoid(choice.arcs[0].logit) for choice in plan.lattice)
    return Realization(plan.best_words(source.words), score, (0,) * len(plan.lattice))


class ScpnRealizer:
    def __init__(
        self, network: Scpn, words: Sequence[str], vectors: WordVectors, lexicon: Lexicon
    ) -> None:
        self.network, self.vectors, self.lexicon = network, vectors, lexicon
        self._vocabulary = {word: number for number, word in enumerate(words, 1)}

    @classmethod
    def load(
        cls, folder: Path, vectors: WordVectors, lexicon: Lexicon, device: str
    ) -> "ScpnRealizer":
        manifest = FORMAT.read(folder)
        check_inventory(folder, manifest["inventory"])
        network = Scpn(ScpnShape(**manifest["shape"]))
        load_weights(network, folder / "scpn.safetensors")
        return cls(network.to(choose_device(device)), manifest["words"].split(), vectors, lexicon)

    def save(self, folder: Path) -> None:
        save_weights(self.network, folder / "scpn.safetensors")
        shape, words = asdict(self.network.shape), " ".join(self._vocabulary)
        FORMAT.write(folder, {"inventory": INVENTORY, "shape": shape, "words": words})

    @property
    def device(self) -> torch.device:
        return self.network.word.weight.device

    def request(self, source: Source, plan: Plan) -> Request:
        return Request(source, plan.tags, short_lists(source, plan, self.lexicon))

    def batch(self, requests: Sequence[Request]) -> Batch:
        return make_batch(requests, self.vectors, self._vocabulary)

    def realize(
        self, jobs: Sequence[tuple[Source, Plan]], blend: Blend, beam: int
    ) -> list[list[Realization]]:
        """Up to `beam` realisations of each plan, best first."""
        order = sorted(range(len(jobs)), key=lambda number: len(jobs[number][1].tags))
        found: dict[int, list[Realization]] = {}
        for first in range(0, len(order), _PLANS_AT_ONCE):
            numbers = order[first : first + _PLANS_AT_ONCE]
            found.update(
                zip(numbers, self._realize([jobs[n] for n in numbers], blend, beam), strict=True)
            )
        return [found[number] for number in range(len(jobs))]

    @torch.inference_mode()
    def _realize(
        self, jobs: Sequence[tuple[Source, Plan]], blend: Blend, beam: int
    ) -> list[list[Realization]]:
        requests = [self.request(source, plan) for source, plan in jobs]
        batch = self.batch(requests)
        odds = torch.zeros(batch.word.shape).numpy()
        for row, ((_, plan), request) in enumerate(zip(jobs, requests, strict=True)):
            for choice in plan.lattice:
                options = request.slots[choice.slots[0]].options
                logits = [blend.planner * choice.arcs[o.arc].logit + blend.bias for o in options]
                odds[row, choice.slots[0], : len(logits)] = logits
        on_device = batch.to(self.device), torch.from_numpy(odds).to(self.device)
        beams = beam_search(self.network, *on_device, blend.network, beam)
        results = []
        for (_, plan), request, *paths in zip(
            jobs, requests, *(part.tolist() for part in beams), strict=True
        ):
            opening = [choice.slots[0] for choice in plan.lattice]
            realizations = []
            for score, picks, margins in zip(*paths, strict=True):
                if score > -torch.inf:
                    taken = [slot.options[k] for slot, k in zip(request.slots, picks, strict=False)]
                    words, arcs = (
                        tuple(o.word for o in taken),
                        tuple(taken[at].arc for at in opening),
                    )
                    realizations.append(
                        Realization(words, score, arcs, tuple(margins[at] for at in opening))
                    )
            results.append(realizations)
        return results
