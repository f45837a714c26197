import pytest

from pivot.planning.edits import Edit
from pivot.planning.planner import make_plan
from pivot.table.table import Rule
from scpn import Edit as TextEdit
from scpn.text.guards import is_faithful, protect, verbatim_spans
from scpn.text.splicing import apply_edits, keeps_layout, splice
from scpn.training.recipe import analyse
from tests.test_pivot.test_planning import side
from tests.trees import analysis

RULE = Rule("NP", "source", "target", 0.0, (), "", "", "")
GENITIVE = "Old/JJ/2/amod kings/NNS/4/nmod:poss 's/POS/2/case hats/NNS/5/nsubj fell/VBD/0/root"
OF = "the/DT/2/det 2/NN/0/nsubj of/IN/4/case 1/NNP/2/nmod"


def rewritten(text, spec, start, end, gaps, target):
    sentence = protect(analysis(text, spec), [])
    plan = make_plan(sentence.tree, [[Edit(start, end, gaps, side(target), RULE)]])
    return apply_edits(
        text, splice(text, sentence, plan, plan.best_words(sentence.tree.words), [0])
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  Old  kings's hats\tfell ", "  The hats of old  kings\tfell "),
        ("old kings's hats fell", "the hats of old kings fell"),
        ("OLD KINGS'S HATS FELL", "THE HATS OF OLD KINGS FELL"),
    ],
)
def test_moved_words_keep_their_spacing_and_the_capital_stays_first(text, expected):
    assert rewritten(text, GENITIVE, 0, 4, ((0, 2), (3, 4)), OF) == expected


def test_a_new_clitic_is_attached_in_the_line_s_own_style():
    spec = "It/PRP/4/nsubj ’s/VBZ/4/cop the/DT/4/det hat/NN/0/root of/IN/6/case Ann/NNP/4/nmod"
    target = "2/NNP/3/nmod:poss 's/POS/1/case 1/NN/0/root"
    assert (
        rewritten("It’s the hat of Ann", spec, 2, 6, ((3, 4), (5, 6)), target) == "It’s Ann’s hat"
    )


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ('She said "a big idea" twice', "She said twice"),
        ("He wrote 'it isn't big' there", "He wrote there"),
        ("Open config.yaml or print(value) now", "Open or now"),
        ("The „big house“ is ``very big'' now", "The is now"),
        ("Send 3 boxes to New York via {big name}", "Send boxes to via"),
        ("I don't like well-known and/or big `rm big` tools", "I like big tools"),
    ],
)
def test_names_numbers_quotes_and_word_pieces_are_fixed(parser, text, free):
    (sentence,) = analyse([text], parser)
    assert [
        t.text for i, t in enumerate(sentence.tokens) if i not in sentence.fixed
    ] == free.split()


def test_apostrophes_and_inches_open_no_quotation():
    assert verbatim_spans("the dogs' bowls aren't 5\" wide") == []


def test_an_output_that_loses_a_name_or_a_negation_is_unfaithful(parser):
    (sentence,) = analyse(["We never saw Paris"], parser)
    assert is_faithful(sentence, "we never visited paris".split())
    assert not is_faithful(sentence, "we often saw paris".split())
    assert not is_faithful(sentence, "we never saw town".split())


def test_no_edit_may_swallow_a_tab_or_a_line_break():
    edit = TextEdit(5, 13, "much", "")
    assert [keeps_layout(f"Take a{gap}lot of\tcake", [edit]) for gap in " \t\n"] == [
        True,
        False,
        False,
    ]
