"""English tokens, TAG supertags, the parser and span labels."""

from grammar.errors import InputError

__all__ = ["InputError"]
