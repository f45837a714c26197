"""What syntactic labels cost in coverage, and what they save in sub- and superstrings.

    python -m benchmarks.labels UNLABELLED_TABLE LABELLED_TABLE

Both tables are built from one corpus. Gapped rules are left out, and a phrase's top paraphrase is
its likeliest under any label.
"""

import argparse
from pathlib import Path

import duckdb

QUERY = """
WITH rules AS (
    SELECT source, target, max(log_forward) AS likelihood,
        contains(' ' || source || ' ', ' ' || target || ' ')
        OR contains(' ' || target || ' ', ' ' || source || ' ') AS nested
    FROM read_parquet($table)
    WHERE source != target AND NOT contains(source, '[') AND regexp_full_match(label, $labels)
    GROUP BY ALL
), tops AS (
    SELECT source, first(nested ORDER BY likelihood DESC, hash(target)) AS nested
    FROM rules GROUP BY ALL
), baseline AS (SELECT DISTINCT source FROM read_parquet($baseline))
SELECT count(*), count_if(source IN (FROM baseline)) / (SELECT count(*) FROM baseline),
    (SELECT avg(nested::INTEGER) FROM rules), avg(nested::INTEGER)
FROM tops
"""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("unlabelled", type=Path)
    options.add_argument("labelled", type=Path)
    plain, labelled = (str(t / "rules.parquet") for t in vars(options.parse_args()).values())
    rows = {
        "no labels": (plain, ".*"),
        "constituents only": (labelled, "[A-Z$]+"),
        "with slash and joined labels": (labelled, ".*"),
    }
    for name, (table, labels) in rows.items():
        parameters = {"table": table, "labels": labels, "baseline": plain}
        ((phrases, coverage, of_all, of_top),) = duckdb.execute(QUERY, parameters).fetchall()
        print(
            f"{name}: {phrases:,} phrases, coverage {coverage:.0%}; sub- or superstrings are "
            f"{of_all:.0%} of all paraphrases and {of_top:.0%} of the top ones"
        )


if __name__ == "__main__":
    main()
