"""The features of a paraphrase rule, and their weights in its log-linear score.

Scoring, the table's columns and `lookup` all read these declarations.
"""

from typing import NamedTuple


class Feature(NamedTuple):
    name: str
    weight: float
    sql: str  # over the columns of `paraphrases`, and those of the sides `s` and `t`
    meaning: str


FEATURES = (
    Feature("log_forward", 0.45, "ln(forward)", "ln p(target | source, label)"),
    Feature("log_backward", 0.35, "ln(backward)", "ln p(source | target, label)"),
    Feature("log_pivots", 0.5, "ln(pivot_count)", "ln of the foreign phrases that both share"),
    Feature("log_languages", 0.7, "ln(language_count)", "ln of the languages of those phrases"),
    Feature("log_evidence", 0.15, "ln(evidence)", "ln of the rarer side's count with the pivots"),
    Feature("rarity", -1.0, "exp(1 - evidence)", "1 for a single sighting, and soon near 0"),
    Feature("length_change", 0.0, "t.length - s.length", "words gained, or lost if negative"),
    Feature(
        "containment",
        -3.0,
        "s.length != t.length"
        " AND (list_has_all(s.words, t.words) OR list_has_all(t.words, s.words))",
        "1 if the rule only adds or only drops words",
    ),
    Feature("reordering", 0.0, "swapped", "1 if the two gaps change places"),
)
FEATURE_NAMES = tuple(feature.name for feature in FEATURES)
