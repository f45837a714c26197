"""Training a whole model, stage by stage. A stage whose result is in the work folder is skipped."""

import gc
import multiprocessing
import os
import random
import shutil
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from sys import intern

import torch

from grammar.analysis import Analysis
from grammar.errors import InputError
from grammar.learning import Schedule
from grammar.networks import choose_device
from grammar.parsing.parser import Parser
from grammar.parsing.training import train_parser
from grammar.progress import log, track
from grammar.text.tokens import fold, tokenize
from grammar.words.compiling import compile_lexicon
from grammar.words.vectors import WordVectors
from grammar.words.wordnet import read_wordnet
from pivot.build import BuildSettings, write_table
from pivot.corpus.bitext import Reading, read_bitext
from pivot.planning.ngrams import NgramModel
from pivot.planning.planner import PivotPlanner, PlannerWeights
from pivot.table import format as table_format
from pivot.table.table import Table
from scpn.model import FORMAT, load_knowledge
from scpn.realizers import ScpnRealizer
from scpn.text.guards import parser_input, protect, verbatim_spans
from scpn.training import teachers
from scpn.training.data import TrainingData
from scpn.training.examples import from_pair, restoration
from scpn.training.network import train_from_pack
from scpn.training.packs import compress, write_pack
from scpn.training.pruning import prune_table
from scpn.training.ranking import ask_teachers, draw_trials, fit_weights

PACK = "examples.jsonl.xz"
_BLOCK = 2000  # sentences that one process turns into examples at a time
_EXAMPLE_LENGTH = range(4, 31)  # words


@dataclass(frozen=True)
class Recipe:
    parser: Schedule = Schedule(epochs=40, rate=3e-3, patience=6)
    scpn: Schedule = Schedule(epochs=4, rate=2e-3, patience=2)
    rules: int = 660_000
    sentences_per_source: int = 40_000
    pairs: int = 8_000


def analyse(texts: Sequence[str], parser: Parser) -> list[Analysis]:
    tokens = [tokenize(text) for text in texts]
    trees = parser.parse([parser_input(sentence) for sentence in tokens])
    return [
        protect(Analysis.of(sentence, tree), verbatim_spans(text))
        for text, sentence, tree in zip(texts, tokens, trees, strict=True)
    ]


def _fits(text: str) -> bool:
    return len(text.split()) in _EXAMPLE_LENGTH and len(text) < 240


def _start_worker() -> None:
    torch.set_num_threads(1)
    gc.set_threshold(100_000)  # or a third of the time goes on scanning the planner's caches


@cache
def _untuned(model: Path) -> tuple[Parser, PivotPlanner]:
    parser = Parser.load(model, "cpu")
    known = load_knowledge(model, parser.vectors)
    return parser, PivotPlanner(
        [Table.open(model / "table")], known, PlannerWeights(), parser.parse
    )


def _block(model: Path, seed: int, texts: Sequence[str], pairs: Sequence[tuple[str, str]]) -> bytes:
    parser, planner = _untuned(model)
    rng = random.Random(seed)
    restored = [restoration(analysis, planner, rng) for analysis in analyse(texts, parser)]
    sides = analyse([text for pair in pairs for text in pair], parser)
    return compress([*filter(None, restored), *map(from_pair, sides[::2], sides[1::2])])


class Trainer:
    def __init__(
        self, data: TrainingData, work: Path, wordnet: Path, device: str, recipe: Recipe
    ) -> None:
        self._data, self._work, self._wordnet, self._recipe = data, work, wordnet, recipe
        self._device = choose_device(device)
        self._model = work / "model"

    def train(self, output: Path) -> None:
        stages = {
            "model/vectors.json": self.vectors,
            "model/lexicon.json": self.lexicon,
            "model/ngrams.json": self.ngrams,
            "model/parser.json": self.parser,
            "table/manifest.json": self.table,
            "model/table/manifest.json": self.pruned_table,
            PACK: self.examples,
            "model/scpn.json": self.scpn,
            "model/model.json": self.weights,
        }
        with FORMAT.replacing(output) as draft:
            self._claim_work_folder()
            for number, (result, stage) in enumerate(stages.items(), 1):
                done = (self._work / result).exists()
                name = stage.__name__.replace("_", " ")
                log.info(
                    "stage %d of %d: %s%s", number, len(stages), name, " (already done)" * done
                )
                if not done:
                    stage()
            shutil.copytree(self._model, draft, dirs_exist_ok=True)

    def _claim_work_folder(self) -> None:
        """Results made from other data might hold sentences that this run must exclude."""
        run, note = f"{self._data.fingerprint()} {self._recipe}\n", self._work / "run.txt"
        if note.exists() and note.read_text("utf-8") != run:
            raise InputError(
                f"{self._work}: this holds a run with other data or settings. Delete it, or "
                "choose another folder with --work."
            )
        self._model.mkdir(parents=True, exist_ok=True)
        note.write_text(run, "utf-8")

    @cached_property
    def _text(self) -> list[list[str]]:
        sources = [*self._data.sentences.values(), [second for _, second in self._data.pairs]]
        texts = [text for source in sources for text in source]
        return [
            [intern(token.text) for token in tokenize(text)] for text in track(texts, "tokenising")
        ]

    def vectors(self) -> None:
        teachers.pretrained_vectors().save(self._model)

    def lexicon(self) -> None:
        compile_lexicon(read_wordnet(self._wordnet), self._data.treebank, self._text).save(
            self._model
        )

    def ngrams(self) -> None:
        folded = [list(map(fold, sentence)) for sentence in self._text]
        NgramModel.train(folded, order=3, min_count=2).save(self._model)
        del self._text

    def parser(self) -> None:
        train, dev = (
            [s.tree for s in part] for part in (self._data.treebank, self._data.treebank_dev)
        )
        vectors, checkpoint = WordVectors.load(self._model), self._work / "parser.checkpoint"
        train_parser(train, dev, vectors, self._recipe.parser, checkpoint, self._device).save(
            self._model
        )

    def table(self) -> None:
        settings = BuildSettings(
            min_evidence=2, model=self._model, device=self._device.type, cache=self._work / "cache"
        )
        with table_format.FORMAT.replacing(self._work / "table") as draft:
            reading = Reading(excluded=self._data.excluded, english=True)
            write_table(read_bitext(self._data.corpora, reading), draft, settings)

    def pruned_table(self) -> None:
        prune_table(self._work / "table", self._model / "table", self._recipe.rules)

    def examples(self) -> None:
        recipe, rng = self._recipe, random.Random(self._recipe.scpn.seed)
        texts = [
            text
            for source in self._data.sentences.values()
            for text in list(filter(_fits, source))[: recipe.sentences_per_source]
        ]
        pairs = [pair for pair in self._data.pairs if all(map(_fits, pair))]
        pairs = rng.sample(pairs, min(len(pairs), recipe.pairs))
        rng.shuffle(texts)
        count = 1 + len(texts) // _BLOCK
        pool = ProcessPoolExecutor(
            min(os.cpu_count() or 1, count), multiprocessing.get_context("spawn"), _start_worker
        )
        try:
            jobs = [
                pool.submit(_block, self._model, i, texts[i::count], pairs[i::count])
                for i in range(count)
            ]
            write_pack(self._work / PACK, (job.result() for job in track(jobs, "making examples")))
        finally:
            pool.shutdown(cancel_futures=True)

    def scpn(self) -> None:
        checkpoint = self._work / "scpn.checkpoint"
        train_from_pack(
            self._work / PACK, self._model, self._recipe.scpn, checkpoint, self._device
        ).save(self._model)

    def weights(self) -> None:
        parser, planner = _untuned(self._model)
        texts = self._data.held_out
        trials = draw_trials(list(zip(texts, analyse(texts, parser), strict=True)), planner)
        labels = ask_teachers([(trial.source, trial.output) for trial in trials], self._device)
        realizer = ScpnRealizer.load(
            self._model, parser.vectors, planner.known.lexicon, self._device.type
        )
        fit_weights(trials, labels, realizer).save(self._model)
