"""A BiLSTM with biaffine arc scores (Dozat and Manning 2017) and tagging heads."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from grammar.trees.derivation import PARTS_OF_SPEECH, RELATIONS

SPELLINGS = 8192  # hash buckets for affixes and word shapes
_FARTHEST = 24  # arcs longer than this share one distance bias


@dataclass(frozen=True)
class ParserShape:
    vector: int
    words: int
    supertags: int
    embedding: int = 64
    hidden: int = 192
    layers: int = 3
    dropout: float = 0.3


class ParserNetwork(nn.Module):
    def __init__(self, shape: ParserShape) -> None:
        super().__init__()
        self.shape = shape
        wide, hidden = 2 * shape.hidden, shape.hidden
        self.word = nn.Embedding(shape.words, shape.embedding)
        self.spelling = nn.EmbeddingBag(SPELLINGS, shape.embedding, mode="sum")
        nn.init.normal_(self.word.weight, std=0.1)
        nn.init.normal_(self.spelling.weight, std=0.1)
        inputs = [shape.vector + 2 * shape.embedding] + [wide] * (shape.layers - 1)
        self.layers = nn.ModuleList(
            nn.LSTM(size, hidden, batch_first=True, bidirectional=True) for size in inputs
        )
        self.pos = nn.Linear(2 * wide, len(PARTS_OF_SPEECH))
        self.supertag = nn.Linear(wide, shape.supertags)
        self.arc_ends = nn.Linear(wide, wide)
        self.arc = nn.Linear(hidden, hidden)
        nn.init.zeros_(self.arc.weight)
        self.distance = nn.Parameter(torch.zeros(2 * _FARTHEST + 1))
        self.relation_pair = nn.Linear(2 * wide, hidden)
        self.relation = nn.Linear(hidden, len(RELATIONS))

    def _drop(self, states: Tensor) -> Tensor:
        """Dropout with one mask for all of a sentence's words."""
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.shape.dropout)

    def forward(
        self,
        vectors: Tensor,  # (batch, words, vector); position 0 stands for the root
        words: Tensor,  # (batch, words)
        spellings: Tensor,  # (batch, words, features)
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return each word's state, its part-of-speech scores and its scores for every head."""
        spelled = self.spelling(spellings.flatten(0, 1)).unflatten(0, words.shape)
        parts = [vectors, self.word(words), spelled]
        if self.training:  # hide a word's whole vector, identity or spelling now and then
            keep = torch.rand(3, *words.shape, 1, device=words.device)
            rates = (0.08, 0.3, 0.08)
            parts = [p * (k > r) / (1 - r) for p, k, r in zip(parts, keep, rates, strict=True)]
        states = [self._drop(torch.cat(parts, -1))]
        for depth, layer in enumerate(self.layers):
            output = self._drop(layer(states[-1])[0])  # (batch, words, 2 * hidden)
            states.append(output + states[-1] if depth else output)
        top = states[-1]
        pos = self.pos(torch.cat([states[1], top], -1))  # (batch, words, parts of speech)
        dependent, head = self._drop(nn.functional.leaky_relu(self.arc_ends(top), 0.1)).chunk(2, -1)
        place = torch.arange(words.shape[1], device=words.device)
        gap = (place[None] - place[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        arcs = self.arc(dependent) @ head.transpose(1, 2) + self.distance[gap] * (place > 0)
        return top, pos, arcs  # arcs: (batch, dependent, head)

    def relations(
        self,
        states: Tensor,  # (batch, words, 2 * hidden)
        heads: Tensor,  # (batch, words) positions
    ) -> Tensor:
        """Score each word's relation to its head: (batch, words, relations)."""
        above = states.gather(1, heads[..., None].expand_as(states))
        pair = self.relation_pair(torch.cat([states, above], -1)).relu()
        scores: Tensor = self.relation(pair)
        return scores
