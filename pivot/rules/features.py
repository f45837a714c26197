"""The features of a paraphrase rule, and their weights in its log-linear score.

Scoring, the table's columns, `lookup` and the PPDB formats all read these declarations. The score
estimates a mean human rating, from 1 to 5; `python -m benchmarks.ratings` fits the weights.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Feature(NamedTuple):
    name: str
    weight: float
    typical: float  # about its mean in the English table; stands in where a table lacks it
    ppdb: tuple[str, str] | None = None  # its names in PPDB 1.0 and 2.0
    sign: int = 1  # PPDB has -ln where we have ln


FEATURES = (
    Feature("log_forward", 0.079, -3.5, ("p(e|f,LHS)", "-logp(e2|e1,LHS)"), -1),
    Feature("log_backward", 0.059, -3.5, ("p(f|e,LHS)", "-logp(e1|e2,LHS)"), -1),
    Feature("log_forward_unlabelled", 0.019, -4.5, ("p(e|f)", "-logp(e2|e1)"), -1),
    Feature("log_backward_unlabelled", 0.032, -4.5, ("p(f|e)", "-logp(e1|e2)"), -1),
    Feature("log_lexical_forward", 0.007, -4.3, ("Lex(e|f)", "Lex(e2|e1)"), -1),
    Feature("log_lexical_backward", 0.004, -4.3, ("Lex(f|e)", "Lex(e1|e2)"), -1),
    Feature("log_label_share", 0.045, -1.5),
    Feature("log_overlap", 0.032, -2.9),
    Feature("log_pivots", 0.02, 1.4),
    Feature("log_languages", 0.02, 0.3),
    Feature("log_evidence", 0.0, 2.6, ("LogCount", "LogCount")),
    Feature("rarity", -0.3, 0.02, ("RarityPenalty", "RarityPenalty")),
    Feature("length_change", 0.0, 0.0, ("WordCountDiff", "WordCountDiff")),
    Feature("character_change", 0.0, 0.0, ("CharCountDiff", "CharCountDiff")),
    Feature("identity", 0.0, 0.0, ("Identity", "Identity")),
    Feature("reordering", 0.0, 0.0),
    Feature("ngram_similarity", 0.343, 0.13, ("GoogleNgramSim", "GoogleNgramSim")),
    Feature("dependency_similarity", 0.0, 0.16, ("AGigaSim", "AGigaSim")),
    Feature("vector_similarity", 0.475, 0.5),
    Feature("synonym", 0.3, 0.3),
)
FEATURE_NAMES = tuple(feature.name for feature in FEATURES)

# How a target relates to its source, and what that adds to the score.
RELATION_WEIGHTS = {
    "paraphrase": 0.0,
    "same": 0.0,
    "inflection": 0.0,
    "substring": 0.0,
    "superstring": 0.0,
    "sibling": -0.641,
    "antonym": -0.949,
}
RELATIONS = tuple(RELATION_WEIGHTS)
PARAPHRASE, SAME, INFLECTION, SUBSTRING, SUPERSTRING, SIBLING, ANTONYM = range(len(RELATIONS))
BIAS = 4.114
WEIGHTS = {"bias": BIAS, **{f.name: f.weight for f in FEATURES}, **RELATION_WEIGHTS}


def score_rules(features: Mapping[str, NDArray[Any]], relation: NDArray[Any]) -> NDArray[Any]:
    """A feature that is absent, or NaN, counts as typical."""
    total: NDArray[np.float64] = BIAS + np.array(list(RELATION_WEIGHTS.values()))[relation]
    for name, weight, typical, *_ in FEATURES:
        values = features.get(name, np.float64(typical))
        total += weight * np.where(np.isnan(values), typical, values)
    return total.round(2)
