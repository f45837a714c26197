import math
import random
from itertools import product

import pytest

from grammar import InputError
from pivot.planning.arpa import read_arpa
from pivot.planning.ngrams import BEGIN, END

SMALL = "\n\\data\\\nngram 1=3\nngram 2=1\n\n"
SMALL += "\\1-grams:\n-1\ta\t-0.5\n-2\tb\n-3\tA\n\n\\2-grams:\n-0.1\ta b\n\n\\end\\\n"


def read(folder, text):
    (folder / "lm").write_bytes(text.encode())
    return read_arpa(folder / "lm")


@pytest.mark.parametrize("seed", range(5))
def test_probabilities_back_off_as_the_format_defines(tmp_path, seed):
    rng, words, ngrams = random.Random(seed), ["<s>", "</s>", "<unk>", "a", "b", "c"], {}
    for order in range(1, 5):
        for ngram in product(words, repeat=order):
            if order == 1 or (ngram[:-1] in ngrams and rng.random() < 0.5):
                ngrams[ngram] = (-rng.uniform(0, 3), -rng.random() * (order < 4))
    text = "\\data\\\n" + "".join(
        f"ngram {n}={sum(len(g) == n for g in ngrams)}\n" for n in range(1, 5)
    )
    for order in range(1, 5):
        lines = [f"{p}\t{' '.join(g)}\t{b}\n" for g, (p, b) in ngrams.items() if len(g) == order]
        text += f"\n\\{order}-grams:\n" + "".join(rng.sample(lines, len(lines)))
    model = read(tmp_path, text + "\\end\\\n")

    def log10(ngram):
        known = ngram in ngrams
        return ngrams[ngram][0] if known else ngrams.get(ngram[:-1], (0, 0))[1] + log10(ngram[1:])

    for _ in range(30):
        sentence = rng.choices("abcx", k=rng.randint(1, 6))
        theirs = ("<s>", *(word.replace("x", "<unk>") for word in sentence), "</s>")
        expected = sum(log10(theirs[max(i - 3, 0) : i + 1]) for i in range(1, len(theirs)))
        (found,) = model.log_probabilities([(BEGIN, *sentence, END)])
        assert found == pytest.approx(expected * math.log(10), abs=1e-4)


@pytest.mark.parametrize(
    "text", [SMALL, "\ufeff" + SMALL.replace("\n", "\r\n").replace("\t", "  ")]
)
def test_the_commonest_spelling_stands_for_a_word_and_the_rarest_for_the_unknown(tmp_path, text):
    found = read(tmp_path, text).log_probabilities([["a", "b"], ["a", "a"], ["new"]]) / math.log(10)
    assert found == pytest.approx([-1.1, -2.5, -3])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", r"lm: no \\data\\ line"),
        ("\\end\\", "", r"lm: no \\end\\ line"),
        ("1=3", "1=4", "lm:11: 3 1-grams end here, but the header says 4"),
        ("-2\tb", "two\tb", "lm:8: not an n-gram"),
        ("-2\tb", "nan\tb", "lm:8: not an n-gram"),
        ("a b", "a", "lm:12: not an n-gram"),
        ("a b", "a z", "lm:12: a word here is not among the 1-grams"),
        ("\\2-grams", "\\3-grams", r"lm:11: expected \\2-grams:"),
    ],
)
def test_a_bad_line_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, SMALL.replace(old, new))
