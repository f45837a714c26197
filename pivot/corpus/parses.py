"""Parsing a corpus's English side into arrays. The only part of a build that needs torch."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from grammar.progress import log, track
from grammar.storage import reading
from grammar.trees.derivation import PARTS_OF_SPEECH, RELATIONS, Derivation
from grammar.trees.elementary import INVENTORY, supertags
from grammar.trees.labels import tree_nodes
from pivot.corpus.ragged import Ragged, offsets

_CHUNK = 5000  # sentences parsed, and cached, together
_CACHE_VERSION = 1
_POS = {name: number for number, name in enumerate(PARTS_OF_SPEECH)}
_RELATION = {name: number for number, name in enumerate(RELATIONS)}
_SCHEMA = pa.schema(
    [
        ("sentence", pa.large_string()),
        *((name, pa.list_(pa.int8())) for name in ("pos", "head", "relation")),
        ("supertag", pa.list_(pa.string())),
        ("nodes", pa.list_(pa.int16())),
    ]
)


class Parses(NamedTuple):
    """One value for each token of `Bitext.english`, and one row of nodes for each sentence."""

    pos: NDArray[np.int8]
    head: NDArray[np.int8]
    relation: NDArray[np.int8]
    supertag: NDArray[np.int32]
    nodes: Ragged


def pack_trees(trees: Sequence[Derivation]) -> pa.Table:
    columns = [
        [" ".join(tree.words) for tree in trees],
        [[_POS[pos] for pos in tree.pos] for tree in trees],
        [tree.heads for tree in trees],
        [[_RELATION[relation] for relation in tree.relations] for tree in trees],
        [supertags(tree) for tree in trees],
        [[value for node in tree_nodes(tree) for value in node] for tree in trees],
    ]
    return pa.table(columns, schema=_SCHEMA)


def unpack_trees(rows: pa.Table) -> tuple[Parses, list[str]]:
    """Return the parses, and the supertags that their numbers stand for."""
    pos, head, relation, nodes = (
        pc.list_flatten(rows[name]).to_numpy().copy()
        for name in ("pos", "head", "relation", "nodes")
    )
    tags = pc.list_flatten(rows["supertag"])
    names = pc.unique(tags)
    starts = offsets(pc.list_value_length(rows["nodes"]).to_numpy() // 3)
    tag = pc.index_in(tags, names).to_numpy().copy()
    return Parses(pos, head, relation, tag, Ragged(nodes.reshape(-1, 3), starts)), names.to_pylist()


def _cached(folder: Path, sentences: pa.Array) -> pa.Table:
    found = [pack_trees([])]
    for path in sorted(folder.glob("*.parquet")):
        with reading(path), pq.ParquetFile(path) as stored:
            found.append(stored.read().cast(_SCHEMA))
    rows = pa.concat_tables(found)
    return rows.filter(pc.is_in(rows["sentence"], sentences))


def _parsed(
    sentences: pa.Array, model: Path, device: str, threads: int, folder: Path | None
) -> list[pa.Table]:
    import torch

    from grammar.networks import choose_device, mixed_precision
    from grammar.parsing.parser import Parser

    parser = Parser.load(model, device)

    def parse(first: int) -> pa.Table:
        chunk = sentences[first : first + _CHUNK].to_pylist()
        with mixed_precision(choose_device(device)):
            rows = pack_trees(parser.parse([sentence.split(" ") for sentence in chunk]))
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"{hashlib.sha256(repr(chunk).encode()).hexdigest()[:32]}.unfinished"
            pq.write_table(rows, draft, compression="zstd")
            draft.replace(draft.with_suffix(".parquet"))
        return rows

    log.info("parsing %s English sentences", f"{len(sentences):,}")
    # One sentence batch a thread keeps every core busy while another thread runs Python.
    before = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        jobs = [pool.submit(parse, first) for first in range(0, len(sentences), _CHUNK)]
        return [job.result() for job in track(jobs, "parsing")]
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(before)


def parse_sentences(
    sentences: pa.Array, model: Path, device: str, threads: int, cache: Path | None
) -> tuple[Parses, list[str]]:
    """Parse sentences whose tokens are joined by spaces, except those that `cache` holds."""
    folder, known = None, pack_trees([])
    if cache:
        with reading(model / "parser.safetensors") as path:
            parser = hashlib.sha256(INVENTORY.encode() + path.read_bytes()).hexdigest()[:16]
        folder = cache / f"parses-{_CACHE_VERSION}-{parser}"
        known = _cached(folder, sentences)
    missing = pc.unique(sentences.filter(pc.invert(pc.is_in(sentences, known["sentence"]))))
    if len(missing):
        known = pa.concat_tables([known, *_parsed(missing, model, device, threads, folder)])
    return unpack_trees(known.take(pc.index_in(sentences, known["sentence"])))
