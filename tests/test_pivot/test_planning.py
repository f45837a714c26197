import random

import pytest

from grammar import InputError
from grammar.trees.derivation import ROOT
from pivot import Table
from pivot.planning.agreement import agree
from pivot.planning.edits import Edit, Symbol
from pivot.planning.grafting import graft
from pivot.planning.plan import NEW, Plan
from pivot.planning.planner import PivotPlanner, PlannerWeights
from pivot.planning.screening import Screen
from tests.trees import analysis, random_tree, tree


def side(spec):
    """Like `tree`, but 0 is any head outside, and the words 1 and 2 are gaps."""
    rows = zip(*vars(tree(spec)).values(), strict=True)
    return tuple(
        Symbol("", int(w), *rest) if w in "12" else Symbol(w, 0, *rest) for w, *rest in rows
    )


MANY = "we/PRP/2/nsubj saw/VBD/0/root many/JJ/4/amod dogs/NNS/2/obj"
A_LOT = "we/PRP/2/nsubj saw/VBD/0/root a/DT/4/det lot/NN/2/obj of/IN/6/case dogs/NNS/4/nmod"
MIND = "we/PRP/2/nsubj mind/VBP/0/root dogs/NNS/2/obj"
LOOK_AFTER = "we/PRP/2/nsubj look/VBP/0/root after/IN/4/case dogs/NNS/2/obl"
GENITIVE = "see/VB/0/root kings/NNS/4/nmod:poss 's/POS/2/case speech/NN/1/obj"
OF = "see/VB/0/root the/DT/3/det talk/NN/1/obj of/IN/5/case kings/NNS/3/nmod"


@pytest.mark.parametrize(
    ("source", "edits", "target"),
    [
        (A_LOT, [(2, 5, (), "many/JJ/0/amod")], MANY),
        (MANY, [(2, 3, (), "a/DT/2/det lot/NN/0/nsubj of/IN/0/case")], A_LOT),
        (MIND, [(1, 2, (), "look/VBP/0/ccomp after/IN/0/case")], LOOK_AFTER),
        (LOOK_AFTER, [(1, 3, (), "mind/VBP/0/advcl")], MIND),
        (
            GENITIVE,
            [
                (3, 4, (), "talk/NN/0/obl"),
                (1, 4, ((1, 2), (3, 4)), "the/DT/2/det 2/NN/0/nsubj of/IN/4/case 1/NNP/2/nmod"),
            ],
            OF,
        ),
    ],
)
def test_a_rule_is_attached_anew_in_its_new_place(source, edits, target):
    applied = [Edit(start, end, gaps, side(spec), None) for start, end, gaps, spec in edits]
    assert graft(tree(source), applied)[0] == tree(target)


@pytest.mark.parametrize("seed", range(20))
def test_grafting_anything_anywhere_gives_a_tree(seed):
    rng = random.Random(seed)
    for _ in range(100):
        source, edits = random_tree(rng, 8), []
        cuts = sorted(rng.choices(range(9), k=6))
        for start, end in zip(cuts[::2], cuts[1::2], strict=True):
            whole = random_tree(rng, 5, "xyz")
            first, last = sorted(rng.sample(range(6), 2))
            rows = list(zip(*list(vars(whole).values())[:4], strict=True))[first:last]
            target = tuple(
                Symbol(word, 0, pos, head - first if first <= head < last else -1, relation)
                for word, pos, head, relation in rows
            )
            if start < end:
                edits.append(Edit(start, end, (), target, None))
        result = graft(source, edits)[0]
        assert result.heads.count(ROOT) == 1
        assert sorted(result.top_down()) == list(range(len(result)))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("increase/VB/0/root", "decrease/VB/0/root"),
        ("huge/JJ/0/amod", "tiny/JJ/0/amod"),
        ("likely/JJ/0/amod", "unlikely/JJ/0/amod"),
        ("he/PRP/0/nsubj", "she/PRP/0/nsubj"),
        ("us/PRP/0/obj", "we/PRP/0/nsubj"),
        ("should/MD/0/aux", "must/MD/0/aux"),
        ("two/CD/0/nummod", "three/CD/0/nummod"),
        ("told/VBD/0/root", "tells/VBZ/0/root"),
        ("left/VBD/0/root", "has/VBZ/2/aux gone/VBN/0/root"),
        ("car/NN/0/obj", "vehicles/NNS/0/obj"),
        ("colour/NN/0/obj", "color/NN/0/obj"),
        ("good/JJ/0/root", "really/RB/2/advmod good/JJ/0/root"),
        ("big/JJ/0/amod", "larger/JJR/0/amod"),
        ("foreign/JJ/0/amod", "european/JJ/0/amod"),
        ("remained/VBD/0/root", "was/VBD/0/cop"),
        ("because/IN/0/mark", "although/IN/0/mark"),
        ("expensive/JJ/0/root", "much/JJ/0/root"),
        ("perhaps/RB/0/advmod", "so/RB/0/advmod"),
        ("you/PRP/0/nsubj can/MD/0/aux", "can/MD/0/aux you/PRP/0/nsubj"),
        ("appear/VBP/0/root to/TO/0/mark", "seem/VBP/0/root"),
        ("living/VBG/0/acl in/IN/0/case", "live/VB/0/root on/IN/0/case"),
        ("rarely/RB/0/advmod", "sometimes/RB/0/advmod"),
        ("this/DT/2/det proposal/NN/0/obj", "a/DT/2/det motion/NN/0/obj"),
        ("rose/VBD/0/root above/IN/0/case", "went/VBD/0/root below/IN/0/case"),
        ("on/IN/0/case", "off/IN/0/case"),
        (
            "hand/VB/0/root 1/NN/1/obj to/IN/4/case 2/NN/1/obl",
            "give/VB/0/root 2/NN/1/obj to/IN/4/case 1/NN/1/obl",
        ),
    ],
)
def test_the_screen_refuses_what_is_no_paraphrase(known, source, target):
    assert Screen(known.lexicon).fitted(side(source), side(target)) is None


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        ("big/JJ/0/amod", "large/JJ/0/amod", ["large"]),
        ("abandoned/VBD/0/root", "gives/VBZ/0/root up/RP/1/compound:prt", ["gave", "up"]),
        (
            "give/VB/0/root 1/NN/1/obj to/IN/4/case 2/NN/1/obl",
            "hand/VB/0/root 2/NN/1/iobj 1/NN/1/obj",
            ["hand", "", ""],
        ),
    ],
)
def test_the_screen_passes_paraphrases_in_the_form_of_the_source(known, source, target, words):
    assert [s.word for s in Screen(known.lexicon).fitted(side(source), side(target))] == words


def test_rules_with_the_same_supertags_share_a_plan(table, known, parser):
    sentence = analysis(
        "We sold a big house",
        "We/PRP/2/nsubj sold/VBD/0/root a/DT/5/det big/JJ/5/amod house/NN/2/obj",
    )
    (plan,) = PivotPlanner([table], known, PlannerWeights(least=0.01), parser.parse).plans(
        sentence, 8
    )
    assert (plan.tags, plan.origins) == (sentence.supertags, (0, 1, 2, NEW, 4))
    (choice,) = plan.lattice
    assert (choice.slots, choice.span) == ((3,), (3, 4))
    assert [arc.words for arc in choice.arcs] == [("large",), ("enormous",)]


def test_a_table_with_other_supertags_is_reported(table, known, parser):
    other = Table.open(table.path)
    other.manifest["inventory"] = "mica"
    with pytest.raises(InputError, match="made with the supertags mica"):
        PivotPlanner([other], known, PlannerWeights(), parser.parse)


@pytest.mark.parametrize(
    ("words", "tags", "origins", "agreed"),
    [
        ("a huge", "DT JJ", (0, NEW), "a huge"),
        ("a immense", "DT JJ", (0, NEW), "an immense"),
        ("an historic", "DT JJ", (0, 1), "an historic"),
        ("a appears", "NN VBZ", (1, NEW), "a appears"),
        ("kids 's", "NNS POS", (NEW, 2), "kids '"),
        ("people '", "NNS POS", (NEW, 2), "people 's"),
        ("boss 's", "NN POS", (3, NEW), "boss 's"),
    ],
)
def test_articles_and_possessives_agree_with_new_neighbours(known, words, tags, origins, agreed):
    plan = Plan(tuple(tags.split()), origins)
    assert " ".join(agree(words.split(), plan, known.lexicon)) == agreed
