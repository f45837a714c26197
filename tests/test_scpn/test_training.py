"""The whole recipe on a tiny folder of corpora, with stand-ins for the pretrained teachers."""

import logging
import lzma
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cli.main import main
from grammar import InputError
from grammar.learning import Schedule
from grammar.text.tokens import tokenize
from grammar.trees.treebank import to_conllu
from grammar.words.lexicon import Lexicon
from pivot import Table
from pivot.planning.ngrams import NgramModel
from pivot.planning.planner import PivotPlanner, PlannerWeights
from scpn import Paraphraser
from scpn.training import teachers
from scpn.training.data import TrainingData
from scpn.training.examples import REJECTED, restoration
from scpn.training.packs import compress, read_pack, write_pack
from scpn.training.ranking import fit_logistic
from scpn.training.recipe import PACK, Recipe, Trainer, analyse
from tests.corpora import sentences, write_corpora

WORDNET = Path(__file__).parents[1] / "fixtures/wordnet"
RECIPE = Recipe(Schedule(12, rate=3e-3, patience=12), Schedule(1), rules=200)
SECRET = "The spy buys a secret secret."


@pytest.fixture(scope="module")
def folder(tmp_path_factory, parser):
    folder = tmp_path_factory.mktemp("training")
    for path in write_corpora(folder / "data/bitext/open/small"):
        with path.open("a") as file:
            file.write(f"{SECRET}\tx y z\nWe buy and sell.\tx y\nThey buy and sell.\tx z\n")
    texts = [row[0] for row in sentences()[:60]] + [SECRET]
    trees = parser.parse([[token.text for token in tokenize(text)] for text in texts])
    treebank = "\n".join(map(to_conllu, texts, trees))
    files = {
        "treebanks/small/train.conllu": treebank,
        "treebanks/small/dev.conllu": treebank,
        "pairs/open/pairs.tsv": f"The man left the car.\tThe car was left.\n{SECRET}\tA b c d.\n",
        "eval/set/test.txt": SECRET.upper(),
    }
    for name, text in files.items():
        (folder / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "data" / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(teachers, "pretrained_vectors", lambda: parser.vectors)
        patch.setattr(teachers, "entailment", lambda pairs, _: np.full(len(pairs), 0.98))
        patch.setattr(teachers, "surprisal", lambda texts, _: np.zeros(len(texts)))
        train(folder, "model")
    return folder


def train(folder, name):
    Trainer(TrainingData(folder / "data"), folder / "work", WORDNET, "cpu", RECIPE).train(
        folder / name
    )


def test_the_recipe_makes_a_model_that_paraphrases(folder):
    assert Paraphraser.load(folder / "model").paraphrase("The man bought a dog.").text == (
        "The man purchased a dog."
    )
    assert 0 < len(Table.open(folder / "model/table")) <= RECIPE.rules


def test_the_lexicon_is_compiled_from_wordnet_and_the_text(folder):
    lexicon = Lexicon.load(folder / "model")
    assert lexicon.inflect("buy", "VB", "VBD") == ("bought",)
    buy, sell = (lexicon.senses((word,), ("VB",)) for word in ("buy", "sell"))
    assert lexicon.related(buy, "opposite") == set(sell) != set()


def test_test_sentences_are_kept_out_of_every_part(folder):
    data = TrainingData(folder / "data")
    assert "secret" not in NgramModel.load(folder / "model")
    assert (
        SECRET not in [s.text for s in data.treebank] + [a for a, _ in data.pairs] + data.held_out
    )
    assert not any("secret" in example.target for example in read_pack(folder / "work" / PACK))
    skipped = Table.open(folder / "model/table").manifest["corpora"][0]["skipped"]
    assert skipped == {"excluded": 1 + len(data.held_out)}


def test_a_second_run_skips_the_finished_stages(folder, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("parapivot"), "handlers", [caplog.handler])
    with caplog.at_level(logging.INFO, "parapivot"):
        train(folder, "again")
    assert {message.endswith("(already done)") for message in caplog.messages} == {True}
    assert (folder / "again/model.json").read_text() == (folder / "model/model.json").read_text()


def test_a_work_folder_is_not_reused_once_more_must_be_excluded(folder, tmp_path):
    (tmp_path / "test.txt").write_text("The man saw a dog.")
    data = TrainingData(folder / "data", [tmp_path / "test.txt"])
    with pytest.raises(InputError, match="other data or settings"):
        Trainer(data, folder / "work", WORDNET, "cpu", RECIPE).train(tmp_path / "model")


def test_a_pack_and_a_model_are_all_that_retraining_needs(folder, tmp_path):
    pack = shutil.copy(folder / "work" / PACK, tmp_path)
    command = ["train", "scpn", pack, "--model", folder / "model", "-o", tmp_path / "new"]
    assert (
        CliRunner().invoke(main, [*map(str, command), "--epochs", "1", "--seed", "1"]).exit_code
        == 0
    )
    old, new = (path / "scpn.safetensors" for path in (folder / "model", tmp_path / "new"))
    assert old.read_bytes() != new.read_bytes()
    assert Paraphraser.load(tmp_path / "new").paraphrase("The man bought a dog.").paraphrases


def test_a_pack_keeps_its_examples_and_its_size_limit(folder, tmp_path):
    examples = read_pack(folder / "work" / PACK)
    block = compress(examples)
    write_pack(tmp_path / "pack.xz", [block] * 5, largest=int(2.9 * len(block)))
    assert (tmp_path / "pack.xz").stat().st_size <= 2.9 * len(block)
    assert read_pack(tmp_path / "pack.xz") == examples * 2
    (tmp_path / "pack.xz").write_bytes(lzma.compress(b'{"version": 2}\n'))
    with pytest.raises(InputError, match="not a pack"):
        read_pack(tmp_path / "pack.xz")


def test_the_target_is_the_human_sentence_unless_it_is_rejected(table, known, parser):
    planner = PivotPlanner([table], known, PlannerWeights(), parser.parse)
    (human,) = analyse(["The teacher bought a big dog."], parser)
    examples = [restoration(human, planner, random.Random(seed)) for seed in range(60)]
    for source, _, target, _ in examples:
        assert source.words != human.tree.words
        assert (source.words[3] == "an") == (source.words[4] == "enormous")  # gives nothing away
        assert all(
            word in (human.tree.words[at], REJECTED) for at, word in enumerate(target) if at != 3
        )
    assert {(bool(e.plan.lattice), REJECTED in e.target) for e in examples} == {
        (False, False), (True, False), (True, True),
    }  # fmt: skip


def test_logistic_regression_recovers_the_weights_behind_its_labels():
    features, weights = np.random.default_rng(0).normal(size=(5000, 3)), np.array([1.5, -2, 0])
    labels = 1 / (1 + np.exp(-features @ weights))
    assert fit_logistic(features, labels, np.zeros(3)) == pytest.approx(weights, abs=0.05)
