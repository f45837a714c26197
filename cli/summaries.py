"""Describing a table in a few lines."""

from collections.abc import Iterator
from typing import Any


def describe_corpus(corpus: dict[str, Any]) -> str:
    skipped = "".join(
        f"; skipped {count:,} {reason}" for reason, count in corpus["skipped"].items()
    )
    return f"{corpus['name']} ({corpus['language']}): {corpus['pairs']:,} pairs{skipped}"


def describe_table(manifest: dict[str, Any]) -> Iterator[str]:
    counts, settings = manifest["counts"], manifest["settings"]
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("lexical", "phrasal", "gapped"))
    pairs = f"{sum(corpus['pairs'] for corpus in manifest['corpora']):,} pairs"
    origin = settings.get("imported") or (f"a sample of {pairs}" if settings["sample"] else pairs)
    yield f"{counts['rules']:,} rules ({kinds}) from {origin}"
    if relations := [f"{count:,} {name}" for name, count in manifest["relations"].items() if count]:
        yield f"  by relation: {', '.join(relations)}"
    yield from (f"  {describe_corpus(corpus)}" for corpus in manifest["corpora"])
