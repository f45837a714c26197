"""Sources, plans and short lists as tensors."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from grammar.trees.elementary import read_supertag
from grammar.words.vectors import WordVectors
from scpn.neural.shortlists import NO_ARC, Slot, Source

TAG_BUCKETS = 4096
_PARTS_OF_A_TAG = 5


class Batch(NamedTuple):
    """Words are numbered within the batch; word 0 is no word."""

    vectors: Tensor  # (types, vector)
    vocabulary: Tensor  # (types,) each word's row of trained embeddings, or 0
    source: Tensor  # (batch, words)
    source_tags: Tensor  # (batch, words, parts)
    source_lengths: Tensor  # (batch,)
    tags: Tensor  # (batch, slots, parts)
    lengths: Tensor  # (batch,)
    known: Tensor  # (batch, slots) the word of a slot that the plan copies
    anchor: Tensor  # (batch, slots) source position + 1, or 0
    choice: Tensor  # (batch, slots) the slot's choice + 1, or 0
    word: Tensor  # (batch, slots, options), like all that follow
    last: Tensor
    kind: Tensor
    origin: Tensor  # source position + 1, or 0
    arc: Tensor  # arc + 1, or 0
    prior: Tensor
    offered: Tensor  # True where there is an option

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


class Request(NamedTuple):
    source: Source
    tags: tuple[str, ...]
    slots: list[Slot]


@cache
def _tag_parts(tag: str) -> tuple[int, ...]:
    """A tag is the sum of its parts, so one never seen in training still means something."""
    tree = read_supertag(tag)
    parts = (tree.anchor, tree.root, (tree.site, tree.precedes), tree.left, tree.right)
    return tuple(zlib.crc32(f"{i}{part}".encode()) % TAG_BUCKETS for i, part in enumerate(parts))


def _padded(rows: Sequence[Sequence[Any]], *inner: int) -> NDArray[np.int64]:
    grid = np.zeros((len(rows), max(map(len, rows)), *inner), np.int64)
    for line, row in zip(grid, rows, strict=True):
        line[: len(row)] = row
    return grid


def make_batch(
    requests: Sequence[Request], vectors: WordVectors, vocabulary: dict[str, int]
) -> Batch:
    types = {"": 0}

    def number(word: str) -> int:
        return types.setdefault(word, len(types))

    def describe(slot: Slot) -> tuple[int, int, int]:
        copied = slot.anchor >= 0 and slot.choice == NO_ARC
        return number(slot.options[0].word) if copied else 0, slot.anchor + 1, slot.choice + 1

    slots = _padded([list(map(describe, request.slots)) for request in requests], 3)
    source = _padded([list(map(number, request.source.words)) for request in requests])
    listed = np.array(
        [
            (row, at, k, number(o.word), number(o.last), o.kind, o.origin + 1, o.arc + 1, o.prior)
            for row, request in enumerate(requests)
            for at, slot in enumerate(request.slots)
            for k, o in enumerate(slot.options)
        ],
        np.float32,
    ).T
    row, at, k = listed[:3].astype(np.int64)
    options = np.zeros((6, *slots.shape[:2], k.max() + 1), np.float32)
    options[:, row, at, k] = listed[3:]
    offered = np.zeros(options.shape[1:], np.bool_)
    offered[row, at, k] = offered[..., 0] = True  # a slot past the end has one idle option
    arrays = (
        np.stack([vectors.vector(word) for word in types]),
        np.array([vocabulary.get(word, 0) for word in types]),
        source,
        _padded([list(map(_tag_parts, r.source.tags)) for r in requests], _PARTS_OF_A_TAG),
        np.array([len(request.source.words) for request in requests]),
        _padded([list(map(_tag_parts, r.tags)) for r in requests], _PARTS_OF_A_TAG),
        np.array([len(request.tags) for request in requests]),
        *np.moveaxis(slots, -1, 0),
        *options[:5].astype(np.int64),
        options[5],
        offered,
    )
    return Batch(*map(torch.from_numpy, arrays))
