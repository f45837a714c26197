"""Text in, paraphrases out."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grammar.analysis import Analysis
from grammar.errors import InputError
from grammar.files import PathName, paths
from grammar.parsing.parser import Parser
from grammar.storage import default_model
from grammar.text.sentences import split_sentences
from grammar.text.tokens import Token, fold
from pivot.planning.agreement import agree
from pivot.planning.ngrams import NgramModel
from pivot.planning.plan import Plan
from pivot.planning.planner import PivotPlanner
from pivot.table.table import Table, table_folder
from scpn.model import Weights, load_knowledge
from scpn.neural.shortlists import Source
from scpn.realizers import Realization, ScpnRealizer, realize_by_rules
from scpn.text.guards import is_english, is_faithful, parser_input, protect, verbatim_spans
from scpn.text.splicing import Edit, apply_edits, keeps_layout, splice

LONGEST_LINE = 100_000  # characters
LONGEST_SENTENCE = 100  # tokens
MOST_PARAPHRASES = 50
_PLANS, _BEAM = 8, 3  # at least; more when many paraphrases are asked for


@dataclass(frozen=True)
class Paraphrase:
    """`edits`, applied to the source, give `text`. A higher score is better."""

    text: str
    score: float
    supertags: list[str]
    edits: list[Edit]


@dataclass(frozen=True)
class Result:
    """Paraphrases, best first. If there are none, `reason` says why."""

    source: str
    paraphrases: list[Paraphrase]
    reason: str | None = None

    @property
    def text(self) -> str:
        """The best paraphrase, or else the source."""
        return self.paraphrases[0].text if self.paraphrases else self.source


class _Version(NamedTuple):
    """One way to write a sentence, or a run of sentences."""

    score: float
    supertags: tuple[str, ...]
    edits: tuple[Edit, ...]


class _Sentence(NamedTuple):
    line: int
    analysis: Analysis
    plans: list[Plan]


def _combine(line: str, sentences: Sequence[list[_Version]], n: int) -> list[Paraphrase]:
    """The n best ways to write a line, taking one version of each of its sentences."""
    best = [_Version(0.0, (), ())]
    for versions in sentences:
        joined = (
            _Version(a.score + b.score, a.supertags + b.supertags, a.edits + b.edits)
            for rank, a in enumerate(best, 1)
            for b in versions[: n // rank]
        )
        best = heapq.nlargest(n, joined, key=lambda version: version.score)
    return [
        Paraphrase(apply_edits(line, edits), round(score, 2), list(tags), list(edits))
        for score, tags, edits in best
        if edits
    ]


class Paraphraser:
    """Get one from `Paraphraser.load`."""

    def __init__(self, model: Path, tables: Sequence[Path], lm: Path | None, device: str) -> None:
        self._weights = Weights.load(model)
        rules = list(map(Table, tables))
        self._parser = Parser.load(model, device)
        known = load_knowledge(model, self._parser.vectors, lm)
        self._planner = PivotPlanner(rules, known, self._weights.planner, self._parser.parse)
        self._english = NgramModel.load(model) if lm else known.ngrams  # its words tell English
        self._scpn = ScpnRealizer.load(model, known.vectors, known.lexicon, device)

    @classmethod
    def load(
        cls,
        model: PathName | None = None,
        *,
        table: PathName | Iterable[PathName] = (),
        lm: PathName | None = None,
        device: str = "auto",
    ) -> "Paraphraser":
        """Load a model folder, by default the English one.

        Tables replace the model's own, which is named "default", and each sits over those after
        it. `lm` is an ARPA file that replaces its language model.
        """
        folder = Path(model) if model else default_model()
        tables = [table_folder(name, folder) for name in paths(table)] or [folder / "table"]
        return cls(folder, tables, Path(lm) if lm else None, device)

    def paraphrase(self, text: str, n: int = 1, *, realizer: str = "scpn") -> Result:
        """Up to `n` paraphrases of a text of one or more sentences."""
        return next(self.paraphrase_many([text], n, realizer=realizer))

    def paraphrase_many(
        self, lines: Iterable[str], n: int = 1, *, realizer: str = "scpn", batch_size: int = 128
    ) -> Iterator[Result]:
        """Yield one result for each line, reading `batch_size` lines at a time."""
        if not 1 <= n <= MOST_PARAPHRASES:
            raise InputError(f"n must be from 1 to {MOST_PARAPHRASES}, got {n}.")
        if realizer not in ("scpn", "rules"):
            raise InputError(f"Unknown realizer {realizer!r}. Choose scpn or rules.")
        if batch_size < 1:
            raise InputError(f"batch_size must be 1 or more, got {batch_size}.")
        stream = iter(lines)
        batches = iter(lambda: list(islice(stream, batch_size)), [])
        return (result for batch in batches for result in self._results(batch, n, realizer))

    def _refusal(self, tokens: Sequence[Token]) -> str | None:
        if len(tokens) > LONGEST_SENTENCE:
            return f"sentence over {LONGEST_SENTENCE} tokens"
        known = [fold(token.text) in self._english for token in tokens]
        return None if is_english(tokens, known) else "not English"

    def _results(self, lines: Sequence[str], n: int, realizer: str) -> list[Result]:
        reasons: dict[int, str] = {}
        usable: list[tuple[int, list[Token]]] = []
        for number, line in enumerate(lines):
            if len(line) > LONGEST_LINE:
                reasons[number] = f"line over {LONGEST_LINE} characters"
            elif not (split := split_sentences(line)):
                reasons[number] = "blank line"
            else:
                for tokens in split:
                    if refusal := self._refusal(tokens):
                        reasons[number] = refusal
                    else:
                        usable.append((number, tokens))
        verbatim = {number: verbatim_spans(lines[number]) for number in dict(usable)}
        trees = self._parser.parse([parser_input(tokens) for _, tokens in usable])
        sentences = []
        for (number, tokens), tree in zip(usable, trees, strict=True):
            analysis = protect(Analysis.of(tokens, tree), verbatim[number])
            sentences.append(
                _Sentence(number, analysis, self._planner.plans(analysis, max(_PLANS, 2 * n)))
            )
        realized = iter(self._realize(sentences, n, realizer))
        versions: list[list[list[_Version]]] = [[] for _ in lines]
        for number, analysis, plans in sentences:
            found = [(plan, realization) for plan in plans for realization in next(realized)]
            versions[number].append(self._versions(lines[number], analysis, found, n))
        results = []
        for number, line in enumerate(lines):
            paraphrases = _combine(line, versions[number], n)
            reason = None if paraphrases else reasons.get(number, "no safe paraphrase found")
            results.append(Result(line, paraphrases, reason))
        return results

    def _realize(
        self, sentences: Sequence[_Sentence], n: int, realizer: str
    ) -> list[list[Realization]]:
        jobs = [
            (Source(analysis.tree.words, analysis.supertags), plan)
            for _, analysis, plans in sentences
            for plan in plans
        ]
        if realizer == "rules":
            return [[realize_by_rules(source, plan)] for source, plan in jobs]
        return self._scpn.realize(jobs, self._weights.blend, max(_BEAM, min(n, 10)))

    def _versions(
        self, line: str, analysis: Analysis, found: Sequence[tuple[Plan, Realization]], n: int
    ) -> list[_Version]:
        """A sentence's n best distinct, faithful rewrites; failing any, the sentence itself."""
        versions: dict[tuple[str, ...], _Version] = {}
        for plan, realization in sorted(found, key=lambda pair: -pair[0].score - pair[1].score):
            words = agree(realization.words, plan, self._planner.known.lexicon, analysis.fixed)
            sure = realization.score >= math.log(self._weights.confidence)
            fresh = words not in versions and words != analysis.tree.words
            if sure and fresh and len(versions) < n and is_faithful(analysis, words):
                edits = splice(line, analysis, plan, words, realization.arcs)
                if keeps_layout(line, edits):
                    versions[words] = _Version(
                        plan.score + realization.score, plan.tags, tuple(edits)
                    )
        return list(versions.values()) or [_Version(0.0, analysis.supertags, ())]
