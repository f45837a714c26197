import random
from itertools import combinations

import pytest

from grammar import InputError
from grammar.trees.derived import bracketed, phrases
from grammar.trees.elementary import elementary_tree, read_supertag, supertags
from grammar.trees.labels import span_labels
from grammar.trees.treebank import read_treebank, to_conllu
from tests.trees import ACTIVE, PASSIVE, random_tree, tree


def test_active_and_passive_trees_differ_but_agree_on_deep_roles():
    assert " ".join(supertags(ACTIVE)) == "DT>NP NP(NN) S(NP0,VBD,NP1) DT>NP NP(NN) STOP"
    assert " ".join(supertags(PASSIVE)) == (
        "DT>NP NP(NN) VBD>VP S(NP1,VBN,PP0) P(IN) DT>NP PP(P,NN) STOP"
    )


def test_a_modifier_names_the_category_and_side_that_it_adjoins_to():
    fronted = tree("at/IN/2/case noon/NN/4/obl we/PRP/4/nsubj left/VBD/0/root")
    final = tree("we/PRP/2/nsubj left/VBD/0/root at/IN/4/case noon/NN/2/obl")
    assert (supertags(fronted)[1], supertags(final)[3]) == ("PP(P,NN)>S", "VP<PP(P,NN)")


def test_the_derived_tree():
    assert bracketed(PASSIVE) == (
        "(ROOT (S (NP (DT a) (NOM (NN fish))) (VP (VBD was) (VP (VBN eaten) "
        "(PP (IN by) (NP (DT the) (NOM (NN cat))))))) (STOP .))"
    )
    clause = tree("left/VBD/0/root as/IN/5/mark it/PRP/5/nsubj was/VBD/5/cop late/JJ/1/advcl")
    assert bracketed(clause) == (
        "(ROOT (VP (VBD left) (SBAR (IN as) (S (NP (PRP it)) (VP (VBD was) (ADJP (JJ late)))))))"
    )


def test_spans_get_constituent_slash_and_joined_labels():
    labels = span_labels(PASSIVE, 8, 8)
    assert labels[4, 7] == ["PP"]
    assert labels[3, 5] == ["VP/NP"]
    assert labels[2, 4] == ["VP/PP"]
    assert labels[1, 3] == ["NOM+VBD"]
    assert labels[0, 1] == ["DT", "NP/NP"]
    assert span_labels(tree("a/DT/2/det b/NN/0/root of/IN/4/case c/NN/2/nmod"), 4, 4)[1, 4] == [
        "NP\\DT"
    ]


@pytest.mark.parametrize("seed", range(50))
def test_any_derivation_gives_nested_phrases_and_readable_supertags(seed):
    drawn = random_tree(random.Random(seed), 9)
    for a, b in combinations(phrases(drawn), 2):
        assert not (a.start < b.start < a.end < b.end or b.start < a.start < b.end < a.end)
    trees = [elementary_tree(drawn, word) for word in range(len(drawn))]
    assert [read_supertag(tag) for tag in supertags(drawn)] == trees


@pytest.mark.parametrize("tag", ["", "t27", "S(NP0,NP1)", "S(NN,VB)", "NP<NN>VP"])
def test_a_malformed_supertag_is_refused(tag):
    with pytest.raises(InputError, match="not a supertag"):
        read_supertag(tag)


def test_conllu_is_read_back_past_contractions_and_windows_line_ends(tmp_path):
    text = to_conllu("a fish", PASSIVE).replace("3\twas", "3-4\tx" + "\t_" * 8 + "\n3\twas")
    path = tmp_path / "a.conllu"
    path.write_bytes(f"\ufeff{text}\n{to_conllu('b', ACTIVE)}".replace("\n", "\r\n").encode())
    assert [(s.text, s.tree) for s in read_treebank(path)] == [("a fish", PASSIVE), ("b", ACTIVE)]


def test_a_bad_conllu_line_is_named(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text("# text = hi\n1 hi\n")
    with pytest.raises(InputError, match=r"a\.conllu:2: not a CoNLL-U word line"):
        list(read_treebank(path))
