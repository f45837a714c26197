import random
from itertools import product

import numpy as np
import pytest

from pivot.alignment.aligner import align_words
from pivot.alignment.hmm import FARTHEST, UNALIGNED, hmm_posteriors, transitions
from pivot.corpus.ragged import RaggedBuilder


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("targets", "sources"), list(product(range(1, 5), range(1, 4))))
def test_forward_backward_equals_the_sum_over_all_alignments(targets, sources, seed):
    rng = np.random.default_rng(seed)
    emit, empty = rng.random((targets, sources), np.float32), rng.random(targets, np.float32)
    moves = transitions(rng.random(2 * FARTHEST + 1), sources)
    links, jumps, total = np.zeros(emit.shape), np.zeros(2 * FARTHEST + 1), 0.0
    for alignment in product([None, *range(sources)], repeat=targets):
        probability, at, taken = 1.0, -1, []
        for t, s in enumerate(alignment):
            if s is None:
                probability *= UNALIGNED * float(empty[t])
            else:
                probability *= float(moves[at, s] * emit[t, s])
                taken.append((t, s, s - at))
                at = s
        total += probability
        for t, s, jump in taken:
            links[t, s] += probability
            jumps[jump + FARTHEST] += probability
    posterior, counted = np.empty_like(emit), np.zeros_like(jumps)
    hmm_posteriors(emit, empty, moves, posterior, counted)
    assert posterior == pytest.approx(links / total, abs=1e-4)
    assert counted == pytest.approx(jumps / total, abs=1e-4)


@pytest.mark.parametrize("sources", [1, 5, 30])
def test_moves_and_staying_unaligned_sum_to_one(sources):
    moves = transitions(np.arange(1.0, 2 * FARTHEST + 2), sources)
    assert moves.sum(1) + UNALIGNED == pytest.approx(np.ones(sources + 1), abs=1e-5)


def ragged(rows):
    builder = RaggedBuilder()
    for row in rows:
        builder.append(row)
    return builder.finish()


def test_a_verb_final_language_is_aligned_the_same_on_any_number_of_threads():
    rng = random.Random(0)
    english = [rng.sample(range(40), rng.randint(3, 7)) for _ in range(300)]
    foreign = [[words[0], *words[2:], words[1]] for words in english]
    one, two = (align_words(ragged(english), ragged(foreign), threads) for threads in (1, 2))
    for number, (e, f) in enumerate(zip(english, foreign, strict=True)):
        assert one.row(number).tolist() == [[i, f.index(word)] for i, word in enumerate(e)]
    assert one.values.tolist() == two.values.tolist()


def test_an_empty_sentence_never_reaches_the_kernel():
    with pytest.raises(ValueError, match="empty"):
        align_words(ragged([[0], []]), ragged([[0], [1]]))
