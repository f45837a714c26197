import math
import random

import numpy as np
import pytest

from pivot.planning.ngrams import BEGIN, END, NgramModel


def text(seed):
    rng = random.Random(seed)
    return [rng.choices("abcdefgh", range(8, 0, -1), k=rng.randint(1, 7)) for _ in range(60)]


def probability(model, context, word):
    both, alone = model.log_probabilities([(*context, word), context])
    return math.exp(both - alone)


@pytest.mark.parametrize("min_count", [1, 2])
@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_every_context_gives_a_distribution_even_when_pruned(order, min_count):
    model = NgramModel.train([*text(order), ["rare"]], order, min_count)
    for context in [
        (BEGIN,),
        (BEGIN, "a"),
        ("a", "b"),
        ("h", "h", "h"),
        ("unseen", "a"),
        ("rare",),
    ]:
        total = sum(probability(model, context, word) for word in [*model.words, "unseen", END])
        assert total == pytest.approx(1, abs=1e-4)


def test_probabilities_follow_the_kneser_ney_formula():
    model = NgramModel.train([["san", "francisco"]] * 3 + [["a", "cat"], ["the", "cat"]], order=2)
    # Eight kinds of bigram, ending in six words, of a vocabulary of seven; the discount is 0.75.
    cat, francisco = ((follows - 0.75) / 8 + 0.75 * 6 / 8 / 7 for follows in (2, 1))
    assert probability(model, ("unseen",), "cat") == pytest.approx(cat)
    assert probability(model, ("unseen",), "francisco") == pytest.approx(francisco)
    assert probability(model, ("san",), "francisco") == pytest.approx(2.25 / 3 + 0.25 * francisco)
    assert probability(model, ("san",), "cat") == pytest.approx(0.25 * cat)


def test_a_stored_model_scores_as_before_and_sequences_do_not_mix(tmp_path):
    model, sentences = NgramModel.train(text(0)), text(1)
    model.save(tmp_path)
    stored = NgramModel.load(tmp_path).log_probabilities(sentences)
    alone = np.concatenate([model.log_probabilities([sentence]) for sentence in sentences])
    assert stored == pytest.approx(alone, abs=0.3)
    assert model.log_probabilities(sentences) == pytest.approx(alone)
