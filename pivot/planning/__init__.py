"""From a parsed sentence and a table to plans for a realiser."""
