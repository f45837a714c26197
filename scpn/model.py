"""A model folder: its manifest, with the weights that join its parts."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from grammar.storage import Format
from grammar.words.lexicon import Lexicon
from grammar.words.vectors import WordVectors
from pivot.planning.arpa import read_arpa
from pivot.planning.features import Knowledge
from pivot.planning.ngrams import NgramModel
from pivot.planning.planner import PlannerWeights
from scpn.realizers import Blend

FORMAT = Format("model", "model.json", 1)


@dataclass(frozen=True)
class Weights:
    planner: PlannerWeights = field(default_factory=PlannerWeights)
    blend: Blend = field(default_factory=Blend)
    confidence: float = 0.3  # outputs less likely than this to be good are withheld

    @classmethod
    def load(cls, folder: Path) -> "Weights":
        stored = FORMAT.read(folder)["weights"]
        return cls(
            PlannerWeights(**stored["planner"]), Blend(**stored["blend"]), stored["confidence"]
        )

    def save(self, folder: Path) -> None:
        """Write the model's manifest, which marks the folder as finished."""
        FORMAT.write(folder, {"weights": asdict(self) | {"blend": self.blend._asdict()}})


def load_knowledge(folder: Path, vectors: WordVectors, arpa: Path | None = None) -> Knowledge:
    ngrams = read_arpa(arpa) if arpa else NgramModel.load(folder)
    return Knowledge(Lexicon.load(folder), vectors, ngrams)
