"""How a rule's sides are written: words and gaps such as `[NP,1]`, separated by spaces.

A word that begins with `[` or a backslash gets a backslash before it, so none is taken for a gap.
"""


def gap_symbol(label: str, number: int) -> str:
    return f"[{label},{number}]"


def gap_number(symbol: str) -> int:
    """1 or 2 for a gap, and 0 for a word."""
    return int(symbol[-2]) if symbol[0] == "[" else 0


def escape(word: str) -> str:
    return "\\" + word if word[0] in "[\\" else word


def unescape(symbol: str) -> str:
    return symbol.removeprefix("\\")
