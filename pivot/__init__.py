"""Paraphrase tables: building, importing, reading and exporting them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pivot.table.sentences import Example
from pivot.table.table import Entry, Table, TableStack

if TYPE_CHECKING:
    from pivot.build import build_table
    from pivot.exchange.exporting import export_lines
    from pivot.exchange.importing import import_table

__all__ = ["Entry", "Example", "Table", "TableStack", "build_table", "export_lines", "import_table"]

# These need numba and DuckDB, or other code that a lookup should not wait for.
_LATE = {
    "build_table": "pivot.build",
    "export_lines": "pivot.exchange.exporting",
    "import_table": "pivot.exchange.importing",
}


def __getattr__(name: str) -> Any:
    if name in _LATE:
        return getattr(import_module(_LATE[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
