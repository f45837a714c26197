import pytest

from grammar.words.meaning import commitments


@pytest.mark.parametrize(
    ("word", "pos", "wanted", "forms"),
    [
        ("ate", "VBD", "VBN", ("eaten",)),
        ("stops", "VBZ", "VBG", ("stopping",)),
        ("carry", "VB", "VBD", ("carried",)),
        ("put", "VB", "VBD", ("put",)),
        ("has", "VBZ", "VBP", ("have",)),
        ("is", "VBZ", "VBD", ("was", "were")),
        ("children", "NNS", "NN", ("child",)),
        ("big", "JJ", "JJR", ("bigger",)),
        ("him", "PRP", "PRP", ("him", "he")),
        ("expensive", "JJ", "JJR", ()),
        ("table", "NN", "VBD", ()),
    ],
)
def test_inflections(known, word, pos, wanted, forms):
    assert known.lexicon.inflect(word, pos, wanted) == forms


def test_articles_go_by_sound(known):
    words = ["apple", "hour", "honest", "house", "useful", "european", "ugly"]
    assert [known.lexicon.article(word) for word in words] == "an an an a a a an".split()


def test_synonyms_share_a_sense_whatever_their_inflection(known):
    senses = known.lexicon.senses
    assert set(senses(("gave", "up"), ("VBD", "RP"))) & set(senses(("abandons",), ("VBZ",)))
    assert not set(senses(("cat",), ("NN",))) & set(senses(("table",), ("NN",)))


def test_commitments_ignore_wording_but_not_meaning():
    def of(text):
        return commitments(text.split())

    assert of("everyone ca n't pay 5") == of("5 is a sum everybody can not pay")
    for other in ("he must go", "she should go", "he should not go", "he should go twice"):
        assert of(other) != of("he should go")
