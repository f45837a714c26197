import pytest
import torch

from grammar.parsing.parser import Parser
from grammar.storage import default_model
from scpn import Paraphraser
from scpn.model import load_knowledge
from tests.corpora import write_corpora

torch.set_num_threads(1)


@pytest.fixture(scope="session")
def parser():
    return Parser.load(default_model(), "cpu")


@pytest.fixture(scope="session")
def known(parser):
    return load_knowledge(default_model(), parser.vectors)


@pytest.fixture(scope="session")
def paraphraser():
    return Paraphraser.load(device="cpu")


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("corpora"))


@pytest.fixture(scope="session")
def table(corpora, tmp_path_factory):
    from pivot import build_table

    return build_table(corpora, tmp_path_factory.mktemp("tables") / "small.table", device="cpu")
