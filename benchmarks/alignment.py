"""The aligner beside eflomal on 5,000 pairs: other languages and scripts, and free word order.

    python -m benchmarks.alignment DATA

Only French has gold links. The other references are model-labelled: multilingual BERT links the
words that are each other's nearest (Jalili Sabet et al. 2020).
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.links import (
    Links,
    Pairs,
    align_eflomal,
    align_ours,
    error_rate,
    hansards,
    write_pairs,
)
from grammar.text.languages import split_foreign
from grammar.text.tokens import split_english
from pivot.corpus.readers import Corpus

PAIRS, SCORED = 5000, 150
LABELLER, LAYER = "google-bert/bert-base-multilingual-cased", 8
CORPORA = {
    "German news": "wmt-news/en-de",
    "Czech captions": "multi30k/en-cs",
    "Russian news": "wmt-news/en-ru",
    "Chinese news": "wmt-news/en-zh",
}


@torch.inference_mode()
def model_links(pairs: Pairs) -> Links:
    tokenizer = AutoTokenizer.from_pretrained(LABELLER)
    model = AutoModel.from_pretrained(LABELLER, num_hidden_layers=LAYER, use_safetensors=True)
    links = set()
    for row, pair in enumerate(pairs):
        inputs = [tokenizer(s.split(), is_split_into_words=True, return_tensors="pt") for s in pair]
        one, two = (model(**side).last_hidden_state[0, 1:-1] for side in inputs)
        cosines = torch.cosine_similarity(one[:, None], two[None], dim=-1)
        english, foreign = (side.word_ids()[1:-1] for side in inputs)
        back = cosines.argmax(0).tolist()
        nearest = enumerate(cosines.argmax(1).tolist())
        links |= {(row, english[i], foreign[j]) for i, j in nearest if back[j] == i}
    return links


def drawn(path: Path, seed: int) -> Pairs:
    rows = random.Random(seed).sample(list(Corpus(path).pairs()), 2 * PAIRS)
    split = [(split_english(e.lower()), split_foreign(f.lower())) for e, f in rows]
    fitting = [pair for pair in split if all(0 < len(side) <= 100 for side in pair)]
    return [(" ".join(english), " ".join(foreign)) for english, foreign in fitting[:PAIRS]]


def scrambled(pairs: Pairs, rows: int, *references: Links) -> tuple[Pairs, list[Links]]:
    """Cut each translation into runs of one to four words, and shuffle the runs."""
    rng, mixed, places = random.Random(0), [], []
    for english, foreign in pairs:
        words, runs, at = foreign.split(), [], 0
        while at < len(words):
            runs.append(range(at, min(at + rng.randint(1, 4), len(words))))
            at = runs[-1].stop
        order = [j for run in rng.sample(runs, len(runs)) for j in run]
        mixed.append((english, " ".join(words[j] for j in order)))
        places.append(order)
    last = places[-rows:]
    return mixed, [{(r, i, last[r].index(j)) for r, i, j in links} for links in references]


def tasks(data: Path) -> Iterator[tuple[str, Pairs, int, list[Links]]]:
    corpus, test, *gold = hansards(data)
    pairs = [*random.Random(1).sample(corpus, PAIRS - len(test)), *test]
    yield "French Hansards (gold)", pairs, len(test), gold
    mixed, moved = scrambled(pairs, len(test), *gold)
    yield "The same, order scrambled", mixed, len(test), moved
    for name, path in CORPORA.items():
        pairs = drawn(data / f"bitext/research/{path}.tsv.xz", seed=1)
        yield name, pairs, SCORED, [model_links(pairs[-SCORED:])] * 2


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    for name, pairs, rows, reference in tasks(options.parse_args().data):
        with tempfile.TemporaryDirectory() as scratch:
            files = write_pairs(pairs, Path(scratch))
            ours, peer = align_ours(files, rows)[0], align_eflomal(files, rows)[0]
        best = min(error_rate(links, *reference) for links in peer.values())
        print(f"{name}: AER {error_rate(ours, *reference):.1f}, eflomal {best:.1f}", flush=True)


if __name__ == "__main__":
    main()
