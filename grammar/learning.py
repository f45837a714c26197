"""The training loop of every network: seeded, with checkpoints, resuming and early stopping."""

import json
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from grammar.errors import InputError
from grammar.networks import mixed_precision
from grammar.progress import log, track
from grammar.storage import reading

_Batch = TypeVar("_Batch")
_WARM_UP = 0.02  # share of the run over which the learning rate rises


@dataclass(frozen=True)
class Schedule:
    epochs: int
    rate: float = 2e-3
    patience: int = 3  # epochs without a better validation score before stopping
    seed: int = 0


@dataclass
class _Progress:
    epoch: int = 0
    best_epoch: int = 0
    best_score: float = float("-inf")


class _Checkpoint:
    """The weights, the best weights so far and the optimiser's state, in one safetensors file."""

    def __init__(
        self, path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, run: str
    ) -> None:
        self.path, self.network, self.optimizer, self.run = path, network, optimizer, run

    def save(self, progress: _Progress, best: dict[str, Tensor]) -> None:
        groups = {"now": self.network.state_dict(), "best": best}
        groups |= {str(i): state for i, state in self.optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": value.cpu().clone()
            for group, values in groups.items()
            for name, value in values.items()
        }
        draft = self.path.with_suffix(".unfinished")
        notes = {"version": "1", "run": self.run, "progress": json.dumps(asdict(progress))}
        save_file(tensors, draft, notes)
        draft.replace(self.path)

    def restore(self) -> tuple[_Progress, dict[str, Tensor]]:
        groups: dict[str, dict[str, Tensor]] = {}
        with reading(self.path), safe_open(self.path, "pt") as stored:
            notes = stored.metadata()
            for key, value in load_file(self.path).items():
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = value
        if notes.get("run") != self.run:
            raise InputError(
                f"{self.path}: this checkpoint is from a run with other data or settings. "
                "Delete it to start again."
            )
        self.network.load_state_dict(groups.pop("now"))
        best = groups.pop("best")
        state = {int(i): values for i, values in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        return _Progress(**json.loads(notes["progress"])), best


def fit(
    network: nn.Module,
    batches: Callable[[random.Random], Sequence[_Batch]],
    loss: Callable[[_Batch], Tensor],
    validate: Callable[[], float],
    schedule: Schedule,
    checkpoint: Path,
    data: str,
) -> float:
    """Train `network`, leave its best weights in it, and return their validation score.

    `batches` deals one epoch, and `validate` gives a score where higher is better. A run that
    finds its `checkpoint` goes on from there; `data` identifies the examples it was made from.
    """
    device = next(network.parameters()).device
    optimizer = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.95), weight_decay=0.02, fused=True
    )
    shapes = [list(parameter.shape) for parameter in network.parameters()]
    store = _Checkpoint(
        checkpoint, network, optimizer, json.dumps([data, asdict(schedule), shapes])
    )
    progress, best = store.restore() if checkpoint.exists() else (_Progress(), {})
    name = checkpoint.stem
    if progress.epoch:
        log.info("%s: resuming after epoch %d", name, progress.epoch)
    while progress.epoch < min(schedule.epochs, progress.best_epoch + schedule.patience):
        began, seed = time.monotonic(), schedule.seed * 100_003 + progress.epoch
        torch.manual_seed(seed)
        epoch = batches(random.Random(seed))
        total = torch.zeros((), device=device)
        network.train()
        for step, batch in enumerate(track(epoch, f"{name}: epoch {progress.epoch + 1}")):
            done = (progress.epoch + (step + 0.5) / len(epoch)) / schedule.epochs
            optimizer.param_groups[0]["lr"] = schedule.rate * min(done / _WARM_UP, 1 - done)
            with mixed_precision(device):
                value = loss(batch)
            optimizer.zero_grad()
            value.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            total += value.detach()
        network.eval()
        with torch.no_grad():
            score = validate()
        progress.epoch += 1
        if score > progress.best_score or not best:
            progress.best_epoch, progress.best_score = progress.epoch, score
            best = {key: value.clone() for key, value in network.state_dict().items()}
        store.save(progress, best)
        log.info(
            "%s: epoch %d of %d, loss %.3f, validation %.4f, %.0f s",
            name, progress.epoch, schedule.epochs, total / len(epoch), score,
            time.monotonic() - began,
        )  # fmt: skip
    network.load_state_dict(best)
    network.eval()
    return progress.best_score
