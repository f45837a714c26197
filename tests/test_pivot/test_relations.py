import numpy as np
import pytest

from grammar.storage import default_model
from pivot.corpus.ragged import ragged
from pivot.rules.features import RELATIONS
from pivot.rules.pivoting import Pairs
from pivot.rules.relations import compare_sides
from pivot.rules.words import WordKnowledge

MUCH, LITTLE = 0.0, -6.0  # overlap of translations


@pytest.fixture(scope="module")
def english():
    return WordKnowledge(default_model())


def compare(knowledge, source, target, overlap=MUCH):
    symbols = sorted({*source.split(), *target.split()})
    phrases = ragged(map(symbols.index, side.split()) for side in (source, target))
    pairs = Pairs(np.array([0]), np.array([1]), np.array([False]))
    relation, features = compare_sides(
        knowledge.facts(symbols), phrases, pairs, np.array([overlap])
    )
    return RELATIONS[relation[0]], {name: values[0] for name, values in features.items()}


@pytest.mark.parametrize(
    ("source", "target", "relation"),
    [
        ("big", "large", "paraphrase"),
        ("a lot of", "many", "paraphrase"),
        ("not possible", "impossible", "paraphrase"),
        ("do n't", "do not", "paraphrase"),
        ("two", "2", "paraphrase"),
        ("1,000", "1000", "paraphrase"),
        ("3/25/99", "25/3/1999", "paraphrase"),
        ("give [NP,1] to [NP,2]", "give [NP,2] [NP,1]", "paraphrase"),
        ("turn off [NP,1]", "turn [NP,1] off", "paraphrase"),
        ("the car", "the car", "same"),
        ("bought a car", "buys a car", "inflection"),
        ("is", "were", "inflection"),
        ("the red car", "car", "substring"),
        ("cars", "a car", "superstring"),
        ("a sharp increase", "a sharp decrease", "antonym"),
        ("bought", "sold", "antonym"),
        ("is ready", "is not ready", "antonym"),
        ("on monday", "on tuesday", "sibling"),
        ("a million", "a billion", "sibling"),
        ("has never been", "has ever been", "antonym"),
        ("he", "him", "inflection"),
        ("june", "july", "sibling"),
        ("he said", "she said", "sibling"),
        ("208", "36", "sibling"),
    ],
)
def test_relations(english, source, target, relation):
    assert compare(english, source, target)[0] == relation


@pytest.mark.parametrize(
    ("source", "target", "relation"),
    [
        ("problem", "difficulty", "paraphrase"),
        ("uncle", "aunt", "antonym"),
        ("car", "truck", "sibling"),
    ],
)
def test_weak_hints_count_against_sides_that_share_few_translations(
    english, source, target, relation
):
    assert compare(english, source, target, LITTLE)[0] == relation
    assert compare(english, "car", "truck", MUCH)[0] == "paraphrase"


def test_the_features_of_the_text(english):
    _, features = compare(english, "a big [NP,1]", "a very large [NP,1]")
    assert (features["length_change"], features["character_change"]) == (1, 7)
    assert (features["synonym"], features["identity"]) == (1, 0)
    near, far = (
        compare(english, "big", word)[1]["vector_similarity"] for word in ("huge", "onion")
    )
    assert near > far + 0.3


def test_other_languages_are_compared_by_spelling_alone():
    other = WordKnowledge(None)
    assert compare(other, "die regierung", "die regierungen")[0] == "inflection"
    assert compare(other, "die regierung", "regierung")[0] == "substring"
    assert compare(other, "hell", "heaven")[0] == "paraphrase"
