import pytest
import torch

from grammar.learning import Schedule
from grammar.parsing.parser import Parser
from grammar.parsing.training import accuracy, train_parser
from tests.trees import ACTIVE, PASSIVE


def test_the_english_parser_reads_both_voices(parser):
    assert parser.parse([ACTIVE.words, PASSIVE.words]) == [ACTIVE, PASSIVE]


def test_a_parse_does_not_depend_on_its_batch(parser):
    texts = ["Go !", "time flies like an arrow", "We saw her duck under the old fence .", "x " * 40]
    sentences = [text.split() for text in texts]
    assert parser.parse(sentences) == [parser.parse([words])[0] for words in sentences]


@pytest.mark.parametrize("words", [[], ["word"] * 251])
def test_sentences_past_the_limits_are_refused(parser, words):
    with pytest.raises(ValueError, match="1 to 250"):
        parser.parse([words])


def test_a_new_parser_learns_its_treebank_and_survives_storage(parser, tmp_path):
    trees = [ACTIVE, PASSIVE]
    schedule = Schedule(epochs=40, rate=0.02, patience=40)
    trained = train_parser(
        trees * 8, trees, parser.vectors, schedule, tmp_path / "checkpoint", torch.device("cpu"), 16
    )
    trained.save(tmp_path)
    parser.vectors.save(tmp_path)
    assert Parser.load(tmp_path).parse([tree.words for tree in trees]) == trees


def test_accuracy_counts_tokens():
    wrong = type(ACTIVE)(ACTIVE.words, ACTIVE.pos, (1, 2, -1, 2, 2, 2), ACTIVE.relations)
    assert accuracy([ACTIVE], [wrong]) == {"supertag": 5 / 6, "pos": 1, "uas": 5 / 6, "las": 5 / 6}
