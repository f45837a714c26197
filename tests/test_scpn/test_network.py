import math
from itertools import permutations, product

import pytest
import torch

from grammar.learning import Schedule
from grammar.storage import default_model
from grammar.trees.elementary import supertags
from pivot.planning.plan import NEW, Arc, Choice, Plan
from scpn.neural.network import Scpn, ScpnShape
from scpn.neural.search import beam_search
from scpn.neural.shortlists import Source
from scpn.realizers import Blend, ScpnRealizer
from scpn.training.examples import Example
from scpn.training.network import lesson_loss, make_lesson, train_scpn
from tests.trees import ACTIVE, PASSIVE

ACTIVE_TAGS, PASSIVE_TAGS = supertags(ACTIVE), supertags(PASSIVE)
SOURCE = Source(ACTIVE.words, ACTIVE_TAGS)


def arcs(*texts):
    return tuple(Arc(tuple(text.split()), 0.0, 0.0, text) for text in texts)


# The verb and its particle are one choice, on either side of the object.
PARTICLE = Plan(
    ("DT>NP", "NP(NN)", "S(NP0,VBD,NP1,PRT)", "DT>NP", "NP(NN)", "PRT(RP)", "STOP"),
    (0, NEW, NEW, 3, 4, NEW, 5),
    (
        Choice((2, 5), (2, 5), 2, arcs("gave up", "called off", "gave back")),
        Choice((1,), (1, 2), 1, arcs("kitten", "pet")),
    ),
)


@pytest.fixture
def untrained(known):
    torch.manual_seed(0)
    network = Scpn(ScpnShape(known.vectors.size, 1, embedding=16, hidden=16)).eval()
    return ScpnRealizer(network, [], known.vectors, known.lexicon)


def best_text(realizer, source, tags):
    return " ".join(realizer.realize([(source, Plan(tuple(tags)))], Blend(), 4)[0][0].words)


def test_a_network_learns_to_write_one_source_in_the_voice_that_its_tags_ask_for(known, tmp_path):
    nouns = ["cat", "dog", "man", "girl", "horse", "bird", "doctor"]
    verbs = [("saw", "seen"), ("chased", "chased"), ("bit", "bitten"), ("liked", "liked")]
    examples = []
    for (agent, patient), (past, participle) in product(permutations(nouns, 2), verbs):
        active = ("the", agent, past, "the", patient, ".")
        passive = ("the", patient, "was", participle, "by", "the", agent, ".")
        source = Source(active, ACTIVE_TAGS)
        examples.append(Example(source, Plan(ACTIVE_TAGS), active, (0, 1, 2, 3, 4, 5)))
        examples.append(Example(source, Plan(PASSIVE_TAGS), passive, (3, 4, NEW, 2, NEW, 0, 1, 5)))
    realizer = train_scpn(
        examples, known.vectors, known.lexicon, Schedule(8, rate=0.01), tmp_path / "checkpoint",
        torch.device("cpu"), hidden=32, batch_size=16,
    )  # fmt: skip
    unseen = Source(("the", "wolf", "ate", "the", "goat", "."), ACTIVE_TAGS)
    assert best_text(realizer, unseen, ACTIVE_TAGS) == "the wolf ate the goat ."
    assert best_text(realizer, unseen, PASSIVE_TAGS) == "the goat was eaten by the wolf ."


def test_the_english_network_reads_its_plan(known, parser):
    realizer = ScpnRealizer.load(default_model(), known.vectors, known.lexicon, "cpu")
    texts = ["we left the city in the morning .", "in the morning , we left the city ."]
    tags = [supertags(tree) for tree in parser.parse([text.split() for text in texts])]
    source = Source(tuple(texts[0].split()), tags[0])
    assert [best_text(realizer, source, sequence) for sequence in tags] == texts


def test_a_rule_s_words_are_chosen_together_and_the_source_word_is_hidden(untrained):
    found = untrained.realize([(SOURCE, PARTICLE)], Blend(), beam=20)[0]
    assert sorted(" ".join(realization.words) for realization in found) == sorted(
        f"the {noun} {verb} a fish {particle} ."
        for noun in ("kitten", "pet")
        for verb, particle in (("gave", "up"), ("called", "off"), ("gave", "back"))
    )


def test_a_wide_beam_scores_every_sentence_as_teacher_forcing_does(untrained, monkeypatch):
    monkeypatch.setattr(untrained.lexicon, "function_words", {})
    source = Source(("old", "red", "cats", "dogs"), ("JJ>NP", "JJ>NP", "NP(NNS)", "NP(NNS)"))
    plan = Plan(("NP(NNS)", "JJ>NP", "NP(NNS)"))
    expected = {}
    for origins in product((2, 3), (0, 1), (2, 3)):
        words = tuple(source.words[origin] for origin in origins)
        lesson = make_lesson(untrained, [Example(source, plan, words, origins)])
        expected[words] = -3 * lesson_loss(untrained.network, lesson).item()
    found = untrained.realize([(source, plan)], Blend(), beam=10)[0]
    assert {r.words: r.score for r in found} == pytest.approx(expected, abs=1e-4)
    assert [r.words for r in found] == sorted(expected, key=expected.get, reverse=True)
    assert sum(math.exp(r.score) for r in found) == pytest.approx(1, abs=1e-4)


def test_padding_does_not_reach_a_plan(untrained):
    longer = (Source(PASSIVE.words * 2, PASSIVE_TAGS * 2), Plan(PASSIVE_TAGS * 2))
    alone = untrained.realize([(SOURCE, PARTICLE)], Blend(), 3)[0]
    together = untrained.realize([longer, (SOURCE, PARTICLE)], Blend(), 3)[1]
    assert [r.words for r in alone] == [r.words for r in together]
    assert [r.score for r in alone] == pytest.approx([r.score for r in together], abs=1e-4)


def test_search_keeps_every_tensor_on_the_network_s_device(untrained):
    """The meta device holds no values, so a read back to the host or a stray tensor fails."""
    batch = untrained.batch([untrained.request(SOURCE, PARTICLE)]).to(torch.device("meta"))
    beams = beam_search(untrained.network.to("meta"), batch, batch.prior, 0.3, beam=2)
    assert [(part.device.type, part.shape[:2]) for part in beams] == [("meta", (1, 2))] * 3
