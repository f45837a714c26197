"""The SCPN of Widder (2020), with a copy mechanism and short lists.

A sentence encoder and a supertag encoder feed an attentive GRU, which reads one supertag a step.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from scpn.neural.batching import TAG_BUCKETS, Batch
from scpn.neural.shortlists import Kind

_JUMPS = 3  # how far from the last copied word an option's origin is told apart


@dataclass(frozen=True)
class ScpnShape:
    vector: int
    words: int
    embedding: int = 128
    hidden: int = 192
    dropout: float = 0.1


class Encoded(NamedTuple):
    words: Tensor  # (types, embedding)
    source: Tensor  # (batch, 1 + words, hidden); position 0 is zero and stands for no word
    padding: Tensor  # (batch, 1 + words) True past the sentence's end
    tags: Tensor  # (batch, slots, hidden)


def take(states: Tensor, positions: Tensor) -> Tensor:
    """states (batch, n, size) at positions (batch, m): (batch, m, size)."""
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[-1]))


class _Encoder(nn.Module):
    """A bidirectional LSTM that padding cannot reach, without the cost of packing."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(inputs, hidden // 2, batch_first=True)
        self.backward = nn.LSTM(inputs, hidden // 2, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        place = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = (lengths[:, None] - 1 - place) % inputs.shape[1]  # (batch, n); its own inverse
        back = take(self.backward(take(inputs, mirror))[0], mirror)
        return torch.cat([self.onward(inputs)[0], back], -1)  # (batch, n, hidden)


class Scpn(nn.Module):
    def __init__(self, shape: ScpnShape) -> None:
        super().__init__()
        self.shape = shape
        size, hidden = shape.embedding, shape.hidden
        self.project = nn.Linear(shape.vector, size, bias=False)
        self.word = nn.Embedding(shape.words, size)
        self.tag = nn.Embedding(TAG_BUCKETS, size // 2)
        nn.init.normal_(self.word.weight, std=0.05)
        nn.init.normal_(self.tag.weight, std=0.3)
        self.source_encoder = _Encoder(size + size // 2, hidden)
        self.tag_encoder = _Encoder(size + size // 2, hidden)
        self.decoder = nn.GRU(size + 2 * hidden, hidden, batch_first=True)
        self.attend = nn.Linear(hidden, hidden, bias=False)
        self.mix = nn.Linear(4 * hidden, hidden)
        self.queries = nn.Linear(hidden, 2 * size + hidden)
        self.kinds = nn.Linear(hidden, len(Kind) + 2)  # and the weights of prior and coverage
        self.jumps = nn.Linear(hidden, 2 * _JUMPS + 1)
        self.dropout = nn.Dropout(shape.dropout)

    def encode(self, batch: Batch) -> Encoded:
        words = self.dropout(self.project(batch.vectors) + self.word(batch.vocabulary))

        def read(encoder: nn.Module, ids: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
            inputs = [nn.functional.embedding(ids, words), self.tag(tags).sum(2)]
            states: Tensor = encoder(torch.cat(inputs, -1), lengths)
            return states

        source = read(self.source_encoder, batch.source, batch.source_tags, batch.source_lengths)
        source = nn.functional.pad(source, (0, 0, 1, 0))
        padding = (
            torch.arange(source.shape[1], device=source.device) > batch.source_lengths[:, None]
        )
        return Encoded(
            words, source, padding, read(self.tag_encoder, batch.known, batch.tags, batch.lengths)
        )

    def forward(
        self,
        batch: Batch,
        encoded: Encoded,
        slots: slice,  # the steps to take: all of them in training, one in a search
        previous: Tensor,  # (batch, steps) the word before each step
        reached: Tensor,  # (batch, steps) the source position copied last before each step
        used: Tensor,  # (batch, steps, 1 + words) times each source word was copied before it
        state: Tensor | None,  # (1, batch, hidden)
    ) -> tuple[Tensor, Tensor]:
        """Return the score of each step's options (batch, steps, options), and the new state."""
        tags, anchor, origin = (
            encoded.tags[:, slots],
            batch.anchor[:, slots],
            batch.origin[:, slots],
        )
        tied = take(encoded.source, torch.where(anchor > 0, anchor, reached))
        word = nn.functional.embedding(previous, encoded.words)
        steps, after = self.decoder(torch.cat([word, tags, tied], -1), state)
        across = encoded.source.transpose(1, 2)  # (batch, hidden, 1 + words)
        match = (self.attend(steps) @ across).masked_fill(encoded.padding[:, None], -torch.inf)
        context = match.softmax(-1) @ encoded.source  # (batch, steps, hidden)
        mixed = self.mix(torch.cat([steps, context, tags, tied], -1)).tanh()
        size = self.shape.embedding
        for_word, for_last, for_copy = self.queries(mixed).split(
            [size, size, self.shape.hidden], -1
        )
        table = encoded.words.T * size**-0.5
        kinds = self.kinds(mixed)
        jump = (origin - reached[..., None] - 1).clamp(-_JUMPS, _JUMPS) + _JUMPS
        copying = (
            (for_copy @ across).gather(-1, origin)
            + self.jumps(mixed).gather(-1, jump)
            + (kinds[..., -1:] - 4) * used.gather(-1, origin).clamp(max=1)  # coverage penalty
        )
        scores = (
            (for_word @ table).gather(-1, batch.word[:, slots])
            + (for_last @ table).gather(-1, batch.last[:, slots])
            + kinds.gather(-1, batch.kind[:, slots])
            + kinds[..., -2:-1] * batch.prior[:, slots]
            + copying * (origin > 0)
        )
        return scores.float().masked_fill(~batch.offered[:, slots], -torch.inf), after
