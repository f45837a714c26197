import pytest

from pivot import build_table
from pivot.bilingual.monolingual import context_links

PAIRS = (
    "Ann fell apart at once and he tried to calm her.\tAnn collapsed and he tried to soothe her.\n"
    "They want to buy a house.\tThey want to purchase a house.\n"
    "We will calm the dog.\tWe will quieten the dog.\n"
)


def linked(first, second, longest=5):
    words = [first.split(), second.split()]
    numbers = [[sorted({*words[0], *words[1]}).index(word) for word in side] for side in words]
    pairs = [(words[0][i], words[1][j]) for i, j in context_links(*numbers, longest)]
    return [pair for pair in pairs if pair[0] != pair[1]]


def test_a_stretch_is_linked_only_between_enough_shared_words():
    assert linked("we gave up soon", "we quit soon") == [("gave", "quit"), ("up", "quit")]
    assert linked("we gave up soon", "we quit soon", longest=1) == []
    assert linked("a b c d e", "x b y d z") == []
    assert linked("big dogs bark", "large dogs bark") == [("big", "large")]


@pytest.mark.parametrize("labels", ["none", "syntax"])
def test_pairs_of_paraphrases_give_rules_both_ways(tmp_path, labels):
    (tmp_path / "a.tsv").write_text(PAIRS)
    table = build_table(
        tmp_path / "a.tsv", tmp_path / "t", monolingual=True, labels=labels, device="cpu"
    )
    assert {entry.paraphrase for entry in table.lookup("calm")} == {"soothe", "quieten"}
    assert [entry.paraphrase for entry in table.lookup("soothe")] == ["calm"]
    (entry,) = table.lookup("purchase")
    assert (entry.paraphrase, entry.label == "ANY") == ("buy", labels == "none")
    assert sorted(entry.pivots) == ["alignment: purchase", "context: purchase"]
    assert [example.line for example in entry.examples()] == [2]
    assert "context: collapsed" in table.find("collapsed", "fell apart at once").pivots


def test_a_test_sentence_is_excluded_on_either_side(tmp_path):
    (tmp_path / "a.tsv").write_text(PAIRS)
    (tmp_path / "test").write_text("they want to purchase a house\n")
    table = build_table(
        tmp_path / "a.tsv",
        tmp_path / "t",
        monolingual=True,
        labels="none",
        exclude=tmp_path / "test",
    )
    assert (table.lookup("buy"), table.manifest["corpora"][0]["skipped"]) == ([], {"excluded": 1})
