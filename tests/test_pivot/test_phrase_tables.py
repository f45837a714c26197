import math
import random
from collections import Counter

import pytest

from grammar import InputError
from pivot import build_table


def built(folder, lines, **settings):
    (folder / "de-en.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return build_table(folder / "de-en.txt", folder / "table", **settings)


def moses(f, e, f_given_e, e_given_f, n):
    return f"{f} ||| {e} ||| {f_given_e} 0.1 {e_given_f} 0.1 ||| 0-0 ||| 9 9 {n} |||"


def joshua(f, e, f_given_e, e_given_f, n):
    costs = (
        1,
        3 - math.log(e_given_f),
        -math.log(f_given_e),
        math.exp(1 - n),
        -math.log(e_given_f),
    )
    return f"[NP] ||| {f} ||| {e} ||| {' '.join(map(str, costs))}"


def named(f, e, f_given_e, e_given_f, n):
    costs = f"p(e|f)={-math.log(e_given_f)} p(f|e)={-math.log(f_given_e)}"
    return f"[X] ||| {f} ||| {e} ||| RarityPenalty={math.exp(1 - n)} {costs} ||| 0-0"


@pytest.mark.parametrize("write", [moses, joshua, named])
@pytest.mark.parametrize("seed", range(2))
def test_the_file_s_own_probabilities_are_pivoted(tmp_path, write, seed):
    rng = random.Random(seed)
    counts = Counter((rng.choice("abcde"), rng.choice("wxyz")) for _ in range(40))
    total = Counter(side for pair in counts.elements() for side in pair)
    table = built(
        tmp_path, [write(f, e, n / total[e], n / total[f], n) for (e, f), n in counts.items()]
    )
    for source in "abcde":
        assert len(entries := table.lookup(source, relation="all")) > 2
        for entry in entries:
            both = [(counts[source, f], counts[entry.paraphrase, f], total[f]) for f in "wxyz"]
            forward = sum(m / total[source] * n / pivot for m, n, pivot in both)
            evidence = sum(min(m, n) for m, n, _ in both)
            assert [
                entry.features[name] for name in ("log_forward", "log_evidence")
            ] == pytest.approx([math.log(forward), math.log(evidence)], abs=0.006)


def test_moses_escapes_case_and_contractions_become_our_words(tmp_path):
    lines = [moses("nicht", e, 1, 0.25, 2) for e in ("don &apos;t", "Don &apos;t", "never", "no !")]
    table = built(tmp_path, lines)
    entry = table.find("never", "don't")
    assert (entry.features["log_forward"], entry.pivots) == (-0.69, ["de: nicht"])
    assert table.manifest["corpora"][0]["skipped"] == {"punctuated": 1}


def test_the_english_side_is_found_or_named(tmp_path):
    lines = [moses(e, f, 0.5, 0.5, 2) for e in ("the car", "the auto") for f in ("wagen", "karre")]
    assert [e.paraphrase for e in built(tmp_path, lines).lookup("the car")] == ["the auto"]
    assert [e.paraphrase for e in built(tmp_path, lines, side="target").lookup("wagen")] == [
        "karre"
    ]


def test_gaps_keep_their_labels_and_their_order(tmp_path):
    sides = ("the [NN,1] of [NP/X,2]", "[NP/X,2] 's [NN,1]")
    table = built(tmp_path, [named("le [NN,1] de [NP/X,2]", side, 1, 0.5, 3) for side in sides])
    assert [e.paraphrase for e in table.lookup("the [NN,1] of [NP/X,2]")] == ["[NP/X,2] 's [NN,1]"]
    assert [e.paraphrase for e in table.lookup("[NP/X,1] 's [NN,2]")] == ["the [NN,2] of [NP/X,1]"]


def test_unnamed_probabilities_can_be_pointed_out(tmp_path):
    lines = [f"[X] ||| f ||| {e} ||| 0.1 0.2" for e in "ab"] + ["[X] ||| g ||| a ||| 0.1 0.2"]
    with pytest.raises(InputError, match="--probabilities"):
        built(tmp_path, lines)
    assert (
        built(tmp_path, lines, probabilities=(1, 2)).find("b", "a").features["log_forward"] == -0.3
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("f ||| e", "not a line of a Moses phrase table"),
        ("f ||| e ||| 0.5 0.5", "not a line of a Moses phrase table"),
        ("f ||| e ||| 0.6 0.2 0.2 0.2 0.2 0.6", "not a line of a Moses phrase table"),
        ("f ||| e ||| -1 0.5 -2 0.5", "not a line of a Moses phrase table"),
        ("f ||| e ||| 0.5 x 0.5 0.5", "'x' is not a number"),
        ("f ||| e ||| 0.5 0.5 0.5 0.5 ||| 0-1", "a link points past its phrase"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=f"de-en.txt:3: {message}"):
        built(tmp_path, [moses("f", "a", 1, 1, 1), "", line])


def test_what_cannot_be_pivoted_is_refused_with_the_way_out(tmp_path, corpora):
    with pytest.raises(InputError, match="Use parapivot import"):
        built(tmp_path, ["[X] ||| a ||| b ||| PPDB2.0Score=3 ||| 0-0 ||| Equivalence"])
    with pytest.raises(InputError, match="cannot be mixed with corpora"):
        build_table([corpora[0], tmp_path / "de-en.txt"], tmp_path / "table")
