"""Labels for any span of a sentence: constituents, slash labels and joined labels.

`VP/NP` is a VP that lacks an NP on its right, `NP\\DT` an NP that lacks a determiner on its left,
and `VB+RP` two neighbours that form no phrase. Labels are small integers, so that the same code
serves the extraction kernel and the planner.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from grammar.trees.derivation import PARTS_OF_SPEECH, PUNCTUATION, Derivation
from grammar.trees.derived import phrases

CATEGORIES = ("", "NP", "NOM", "VP", "PP", "S", "SBAR", "ADJP", "ADVP", "XP", *PARTS_OF_SPEECH)
PHRASE_CATEGORIES = CATEGORIES.index("XP")  # the phrases before this one may be gaps
UNLABELLED = 1 << 14  # named ANY: the label of every span in an unlabelled table
LABELS_PER_SPAN = 4
_ID = {name: number for number, name in enumerate(CATEGORIES)}
_LACKS_RIGHT, _LACKS_LEFT, _JOINED = 1, 2, 3
_NOUN_PHRASE, _NOMINAL = _ID["NP"], _ID["NOM"]


def label_name(label: int) -> str:
    if label == UNLABELLED:
        return "ANY"
    sign = ("", "/", "\\", "+")[label >> 12]
    return CATEGORIES[label & 63] + sign + CATEGORIES[label >> 6 & 63]


def tree_nodes(tree: Derivation) -> list[tuple[int, int, int]]:
    """(start, end, category) of the words and then the phrases, inner before outer."""
    words = [(i, i + 1, _ID[pos]) for i, pos in enumerate(tree.pos) if pos not in PUNCTUATION]
    return words + [(start, end, _ID[label]) for start, end, label in phrases(tree)]


@njit(cache=True, nogil=True)
def fill_labels(nodes: NDArray[np.int16], n: int, longest: int) -> NDArray[np.int16]:
    """labels[start, length] holds a span's labels, and 0 for those it lacks.

    They are: its phrase (or, failing all others, a joined label), its part of speech, and
    the smallest phrase that it begins, or ends, with just one constituent missing.
    """
    outer = np.zeros((n + 1, n + 1), np.int16)
    labels = np.zeros((n, longest + 1, LABELS_PER_SPAN), np.int16)
    for k in range(len(nodes)):
        start, end, category = nodes[k, 0], nodes[k, 1], nodes[k, 2]
        outer[start, end] = category
        if end - start <= longest:
            labels[start, end - start, 0 if category <= PHRASE_CATEGORIES else 1] = category
    for i in range(n):
        for j in range(i + 1, min(n, i + longest) + 1):
            span = labels[i, j - i]
            for k in range(j + 1, n + 1):
                if outer[i, k] and outer[j, k]:
                    # A missing NOM counts as an NP, so that "many" can pair with "a lot of".
                    missing = _NOUN_PHRASE if outer[j, k] == _NOMINAL else outer[j, k]
                    span[2] = outer[i, k] | missing << 6 | _LACKS_RIGHT << 12
                    break
            if span[0] or span[1]:
                continue
            for k in range(i - 1, -1, -1):
                if outer[k, j] and outer[k, i]:
                    span[3] = outer[k, j] | outer[k, i] << 6 | _LACKS_LEFT << 12
                    break
            if span[2] == 0 and span[3] == 0:
                for k in range(i + 1, j):
                    if outer[i, k] and outer[k, j]:
                        span[0] = outer[i, k] | outer[k, j] << 6 | _JOINED << 12
                        break
    return labels


def span_labels(
    tree: Derivation, longest_phrase: int, longest_other: int
) -> dict[tuple[int, int], list[str]]:
    """The labels of every span that has any, up to these lengths; a phrase's label is first."""
    nodes = np.array(tree_nodes(tree), np.int16).reshape(-1, 3)
    labels = fill_labels(nodes, len(tree), max(longest_phrase, longest_other))
    long_spans = labels[:, longest_other + 1 :]
    long_spans[long_spans > PHRASE_CATEGORIES] = 0
    found: dict[tuple[int, int], list[str]] = {}
    starts, lengths, kinds = labels.nonzero()
    for start, length, label in zip(
        starts.tolist(), lengths.tolist(), labels[starts, lengths, kinds].tolist(), strict=True
    ):
        found.setdefault((start, start + length), []).append(label_name(label))
    return found
