"""A table's scores against the human ratings of Pavlick et al. (2015), and fitting their weights.

    python -m benchmarks.ratings DATA [--table TABLE] [--fit]

The pairs are split in two by a hash of their text. Weights are fitted on one half, and only the
other is reported.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
from scipy.optimize import lsq_linear
from scipy.stats import spearmanr

from grammar.files import read_lines
from pivot import Entry, Table
from pivot.rules.features import FEATURES, RELATIONS, WEIGHTS

RIDGE = 150.0  # on standardised features
# The ratings say nothing of these: they have no gaps and no equal sides, and go both ways alike.
UNFITTED = {"identity", "reordering", "length_change", "character_change", "paraphrase", "same"}
# Nor can they show how often a rule with little evidence is junk, as PPDB had found every pair.
UNFITTED |= {"log_pivots", "log_languages", "rarity"}


def half(data: Path, fitting: bool) -> list[tuple[float, str, str]]:
    """A pair and its reverse fall in the same half."""
    rows = (
        line.split("\t") for line in read_lines(data / "eval/phrase-ratings/ppdb-sample.tsv.xz")
    )
    pairs = [(float(mean), phrase, other) for mean, _, phrase, other, _ in rows]
    return [p for p in pairs if zlib.crc32("\t".join(sorted(p[1:])).encode()) % 2 == fitting]


def covered(table: Table, pairs: list[tuple[float, str, str]]) -> tuple[list[float], list[Entry]]:
    found = [(mean, entry) for mean, *pair in pairs if (entry := table.find(*pair))]
    return [mean for mean, _ in found], [entry for _, entry in found]


def fit(means: list[float], entries: list[Entry]) -> dict[str, float]:
    """Ridge regression, with each weight kept to the sign that its meaning calls for."""
    columns = {f.name: [entry.features[f.name] for entry in entries] for f in FEATURES}
    columns |= {name: [entry.relation == name for entry in entries] for name in RELATIONS}
    names = [name for name in columns if name not in UNFITTED]
    values = np.array([columns[name] for name in names], np.float64).T
    centre, spread = values.mean(0), values.std(0) + 1e-9
    rows = np.vstack([(values - centre) / spread, np.sqrt(RIDGE) * np.eye(len(names))])
    rest = means - sum(WEIGHTS[name] * np.array(columns[name]) for name in UNFITTED)
    wanted = np.concatenate([rest - rest.mean(), np.zeros(len(names))])
    low = [-np.inf if name in RELATIONS else 0 for name in names]
    high = [0 if name in RELATIONS else np.inf for name in names]  # none beats a paraphrase
    weights = lsq_linear(rows, wanted, (low, high)).x / spread
    return {"bias": rest.mean() - weights @ centre, **dict(zip(names, weights, strict=True))}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--table", default="default")
    options.add_argument("--fit", action="store_true", help="print weights for a labelled table")
    args = options.parse_args()
    pairs = half(args.data, args.fit)
    means, entries = covered(Table.open(args.table), pairs)
    print(f"{len(entries):,} of {len(pairs):,} pairs covered ({len(entries) / len(pairs):.1%})")
    if args.fit:
        for name, weight in fit(means, entries).items():
            print(f"{name}: {weight:.3f}")
        return
    columns = {"score": [entry.score for entry in entries]}
    for name in ("log_forward", "log_forward_unlabelled"):
        columns[name] = [entry.features[name] for entry in entries]
    draws = np.random.default_rng(0).integers(len(means), size=(1000, len(means)))
    for name, values in columns.items():
        both = np.array([means, values])
        low, high = np.percentile([spearmanr(*both[:, at])[0] for at in draws], [2.5, 97.5])
        print(f"{name}: Spearman {spearmanr(*both)[0]:.3f} (95% interval {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
