"""Words in, derivations out."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from grammar.networks import choose_device, load_weights, save_weights
from grammar.parsing.eisner import best_tree
from grammar.parsing.network import SPELLINGS, ParserNetwork, ParserShape
from grammar.storage import Format
from grammar.text.tokens import fold
from grammar.trees.derivation import PARTS_OF_SPEECH, RELATIONS, ROOT, Derivation
from grammar.trees.elementary import INVENTORY, check_inventory
from grammar.words.vectors import WordVectors

FORMAT = Format("parser", "parser.json", 1)
LONGEST_SENTENCE = 250  # tokens; the tree search is cubic
_BATCH_TOKENS = 2000
_START, _PADDING = " start", " padding"  # no token holds a space


@lru_cache(maxsize=200_000)
def _spelling(word: str) -> tuple[int, ...]:
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    shape = "".join(kind * min(len(list(run)), 2) for kind, run in groupby(kinds))[:8]
    plain = fold(word)
    parts = (shape, plain[:2], plain[-1:], plain[-2:], plain[-3:], plain[-4:])
    return tuple(
        zlib.crc32(f"{i}{part}".encode(errors="replace")) % SPELLINGS
        for i, part in enumerate(parts)
    )


def padded_length(words: Sequence[str]) -> int:
    """Padding depends on a sentence's own length, so its parse does not depend on its batch."""
    return (len(words) + 4) // 4 * 4


def length_batches(
    sentences: Sequence[Sequence[str]], order: Iterable[int], tokens: int
) -> list[list[int]]:
    """Group sentence numbers into batches of one padded length and about `tokens` tokens."""
    buckets = defaultdict(list)
    for number in order:
        buckets[padded_length(sentences[number])].append(number)
    batches = []
    for length, bucket in buckets.items():
        count = -(-len(bucket) * length // max(tokens, length))
        batches += [bucket[i::count] for i in range(count)]
    return batches


class Parser:
    def __init__(self, network: ParserNetwork, words: Sequence[str], vectors: WordVectors) -> None:
        self.network = network
        self.vectors = vectors
        self._word_id = {word: number for number, word in enumerate(words, 1)}

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> "Parser":
        manifest = FORMAT.read(folder)
        check_inventory(folder, manifest["inventory"])
        network = ParserNetwork(ParserShape(**manifest["shape"]))
        load_weights(network, folder / "parser.safetensors")
        network.to(choose_device(device))
        return cls(network, manifest["words"].split(" "), WordVectors.load(folder))

    def save(self, folder: Path) -> None:
        save_weights(self.network, folder / "parser.safetensors")
        shape, words = asdict(self.network.shape), " ".join(self._word_id)
        FORMAT.write(folder, {"inventory": INVENTORY, "shape": shape, "words": words})

    def encode(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor, Tensor]:
        """The network's input for sentences of one padded length."""
        types = {_PADDING: 0, _START: 1}
        grid = np.zeros((len(sentences), padded_length(sentences[0])), np.int64)
        grid[:, 0] = types[_START]
        for row, words in zip(grid, sentences, strict=True):
            row[1 : len(words) + 1] = [types.setdefault(word, len(types)) for word in words]
        folded = [fold(word) for word in types]
        vectors = np.stack([self.vectors.vector(word) for word in folded])
        vectors[:2] = 0
        ids = np.array([self._word_id.get(word, 0) for word in folded])
        spellings = np.array([_spelling(word) for word in types])
        device = self.network.distance.device
        a, b, c = (torch.from_numpy(part[grid]).to(device) for part in (vectors, ids, spellings))
        return a, b, c

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Derivation]:
        """Parse tokenised sentences of 1 to LONGEST_SENTENCE words."""
        if not all(0 < len(words) <= LONGEST_SENTENCE for words in sentences):
            raise ValueError(f"sentences must have 1 to {LONGEST_SENTENCE} words")
        trees: dict[int, Derivation] = {}
        for batch in length_batches(sentences, range(len(sentences)), _BATCH_TOKENS):
            trees.update(zip(batch, self._parse([sentences[i] for i in batch]), strict=True))
        return [trees[number] for number in range(len(sentences))]

    @torch.inference_mode()
    def _parse(self, sentences: Sequence[Sequence[str]]) -> list[Derivation]:
        states, pos_scores, arcs = self.network(*self.encode(sentences))
        heads = np.zeros(arcs.shape[:2], np.int64)
        for row, scores, words in zip(heads, arcs.float().cpu().numpy(), sentences, strict=True):
            end = len(words) + 1
            row[1:end] = best_tree(scores[:end, :end]) + 1
        relation_scores = self.network.relations(states, torch.from_numpy(heads).to(states.device))
        relations = (relation_scores[..., 1:].argmax(-1) + 1).tolist()  # 0 is kept for the root
        rows = zip(
            sentences, pos_scores.argmax(-1).tolist(), (heads - 1).tolist(), relations, strict=True
        )
        trees = []
        for words, pos, above, named in rows:
            real = slice(1, len(words) + 1)
            named[above.index(ROOT, 1)] = RELATIONS.index("root")
            trees.append(
                Derivation(
                    tuple(words),
                    tuple([PARTS_OF_SPEECH[i] for i in pos[real]]),
                    tuple(above[real]),
                    tuple([RELATIONS[i] for i in named[real]]),
                )
            )
        return trees
