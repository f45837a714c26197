"""Paraphrase tables: building them from parallel corpora, and reading them."""

from typing import TYPE_CHECKING, Any

from pivot.table.table import Entry, Table

if TYPE_CHECKING:
    from pivot.build import build_table

__all__ = ["Entry", "Table", "build_table"]


def __getattr__(name: str) -> Any:
    """Building needs numba and DuckDB, which a lookup should not wait for."""
    if name == "build_table":
        from pivot.build import build_table

        return build_table
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
