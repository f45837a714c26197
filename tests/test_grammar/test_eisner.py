from itertools import product

import numpy as np
import pytest

from grammar.parsing.eisner import best_tree


def is_projective_tree(heads):
    def ancestors(word):
        found = []
        while word != -1 and len(found) <= len(heads):
            found.append(word := heads[word])
        return found

    return heads.count(-1) == 1 and all(
        -1 in ancestors(word)
        and (
            head == -1
            or all(head in ancestors(w) for w in range(min(word, head) + 1, max(word, head)))
        )
        for word, head in enumerate(heads)
    )


@pytest.mark.parametrize("words", range(1, 6))
def test_the_best_tree_is_the_best_of_all_projective_trees(words):
    trees = list(filter(is_projective_tree, product(range(-1, words), repeat=words)))
    for seed in range(20):
        scores = np.random.default_rng(seed).normal(size=(words + 1, words + 1))
        totals = [sum(scores[d + 1, h + 1] for d, h in enumerate(heads)) for heads in trees]
        assert tuple(best_tree(scores)) == trees[np.argmax(totals)]


def test_scores_of_the_wrong_shape_never_reach_the_kernel():
    with pytest.raises(ValueError, match="words"):
        best_tree(np.zeros((3, 4)))
