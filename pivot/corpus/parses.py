"""Parsing a corpus's English side into arrays. The only part of a build that needs torch."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from grammar.progress import track
from grammar.storage import reading
from grammar.trees.derivation import PARTS_OF_SPEECH, RELATIONS, Derivation
from grammar.trees.elementary import INVENTORY, supertags
from grammar.trees.labels import tree_nodes
from pivot.corpus.bitext import Bitext
from pivot.corpus.ragged import Ragged, offsets

_CHUNK = 5000  # sentences parsed, and cached, together
_POS = {name: number for number, name in enumerate(PARTS_OF_SPEECH)}
_RELATION = {name: number for number, name in enumerate(RELATIONS)}


class Parses(NamedTuple):
    """One value for each token of `Bitext.english`, and one row of nodes for each sentence."""

    pos: NDArray[np.int8]
    head: NDArray[np.int8]
    relation: NDArray[np.int8]
    supertag: NDArray[np.int32]
    nodes: Ragged


def pack_trees(trees: list[Derivation]) -> dict[str, NDArray[Any]]:
    names: dict[str, int] = {}
    tags = [names.setdefault(tag, len(names)) for tree in trees for tag in supertags(tree)]
    nodes = [tree_nodes(tree) for tree in trees]
    return {
        "pos": np.array([_POS[pos] for tree in trees for pos in tree.pos], np.int8),
        "head": np.array([head for tree in trees for head in tree.heads], np.int8),
        "relation": np.array([_RELATION[r] for tree in trees for r in tree.relations], np.int8),
        "supertag": np.array(tags, np.int32),
        "names": np.frombuffer(" ".join(names).encode(), np.uint8),
        "nodes": np.array([node for row in nodes for node in row], np.int16).reshape(-1, 3),
        "node_counts": np.array([len(row) for row in nodes], np.int32),
    }


def join_chunks(chunks: list[dict[str, NDArray[Any]]]) -> tuple[Parses, list[str]]:
    """Return the parses, and the supertags that their numbers stand for."""
    names: dict[str, int] = {}
    tags = []
    for chunk in chunks:
        local = [
            names.setdefault(tag, len(names)) for tag in bytes(chunk["names"]).decode().split()
        ]
        tags.append(np.array(local, np.int32)[chunk["supertag"]])
    pos, head, relation, nodes, counts = (
        np.concatenate([chunk[name] for chunk in chunks])
        for name in ("pos", "head", "relation", "nodes", "node_counts")
    )
    parses = Parses(pos, head, relation, np.concatenate(tags), Ragged(nodes, offsets(counts)))
    return parses, list(names)


def parse_bitext(
    bitext: Bitext, model: Path, device: str, threads: int, cache: Path | None
) -> tuple[Parses, list[str]]:
    import torch

    from grammar.networks import choose_device, mixed_precision
    from grammar.parsing.parser import Parser

    parser = Parser.load(model, device)
    parser_id = hashlib.sha256(INVENTORY.encode() + (model / "parser.safetensors").read_bytes())

    def parse(sentences: list[list[str]]) -> dict[str, NDArray[Any]]:
        with mixed_precision(choose_device(device)):
            return pack_trees(parser.parse(sentences))

    def parse_chunk(first: int) -> dict[str, NDArray[Any]]:
        numbers = range(first, min(first + _CHUNK, bitext.english.rows))
        sentences = [bitext.written_sentence(number) for number in numbers]
        if cache is None:
            return parse(sentences)
        key = parser_id.copy()
        key.update(repr(sentences).encode())
        path = cache / f"parses-1-{key.hexdigest()[:32]}.safetensors"
        if not path.exists():
            cache.mkdir(parents=True, exist_ok=True)
            save_file(parse(sentences), path.with_suffix(".unfinished"))
            path.with_suffix(".unfinished").replace(path)
        with reading(path):
            return load_file(path)

    # One sentence batch a thread keeps every core busy while another thread runs Python.
    before = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        jobs = [pool.submit(parse_chunk, first) for first in range(0, bitext.english.rows, _CHUNK)]
        return join_chunks([job.result() for job in track(jobs, "parsing")])
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(before)
