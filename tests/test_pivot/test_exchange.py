import gzip

import pyarrow.parquet as pq
import pytest

from grammar import InputError
from pivot import build_table, export_lines, import_table
from pivot.exchange import importing
from pivot.exchange.pairs import read_pairs

PPDB1 = (
    "[JJ] ||| quick ||| rapid ||| Abstract=0 Lex(e|f)=61.25000 p(LHS|e)=0.12345 p(e|f)=1.38629 "
    "p(f|e)=2.07944 RarityPenalty=0.00005 AGigaSim=0.81234 ||| 0-0"
)
PPDB2 = [
    "[NP] ||| the [NN,1] of [NP,2] ||| [NP,2] 's [NN,1] ||| PPDB2.0Score=4.61111 MVLSASim=NA "
    "-logp(e2|e1)=2.30259 AGigaSim=NA ||| 1-2 2-1 3-0 ||| Equivalence",
    "[JJ] ||| wet ||| arid ||| PPDB2.0Score=2.10000 ||| 0-0 ||| Exclusion",
]


def imported(folder, lines, name="rules"):
    (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return import_table(folder / name, folder / f"{name}.table")


def rows(table, *without):
    rules = pq.read_table(table.path / "rules.parquet")
    return rules.drop_columns(["source_example", "target_example", *without]).to_pylist()


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """Words that other formats give a meaning to."""
    folder = tmp_path_factory.mktemp("odd")
    words = [
        "[X]",
        "[NP,1]",
        "a|||b",
        "NA",
        "null",
        "<s>",
        "\\n",
        "&amp;",
        "=1+1",
        '"q"',
        "#a,b",
        "é",
    ]
    (folder / "a.tsv").write_text("".join(f"{word}\tf\n" for word in words), "utf-8")
    return build_table(folder / "a.tsv", folder / "table", labels="none", tokenized=True)


@pytest.mark.parametrize("name", ["table", "odd"])
@pytest.mark.parametrize("format", ["tsv", "ppdb", "ppdb1"])
def test_a_round_trip_loses_only_what_the_format_has_no_place_for(request, tmp_path, name, format):
    table = request.getfixturevalue(name)
    lines = list(export_lines(table, format))
    again = imported(tmp_path, lines)
    lost = () if format == "tsv" else ("pivots", "pos", "heads", "relations", "supertags")
    assert len(table) > 100
    assert rows(again, *lost) == rows(table, *lost)
    assert list(export_lines(again, format)) == lines
    assert again.manifest["inventory"] == (table.manifest["inventory"] if format == "tsv" else None)


def test_ppdb_comes_back_as_it_was_even_through_tsv(tmp_path):
    table = imported(tmp_path, [PPDB1, *PPDB2])
    through = imported(tmp_path, export_lines(table, "tsv"), "again")
    assert list(export_lines(through, "ppdb"))[1:] == PPDB2
    assert next(export_lines(through, "ppdb1")) == PPDB1
    newer = next(export_lines(table, "ppdb"))
    assert "-logp(LHS|e2)=0.12345 -logp(e2|e1)=1.38629" in newer
    assert list(export_lines(imported(tmp_path, [newer], "newer"), "ppdb1")) == [PPDB1]


def test_ppdb_s_features_are_read_with_their_signs(tmp_path):
    table = imported(tmp_path, ["My rules", "", PPDB1, *PPDB2])
    (quick,), (possessive,) = table.lookup("Quick"), table.lookup("the [NN,1] of [NP,2]")
    expected = {"log_forward_unlabelled": -1.39, "dependency_similarity": 0.81, "log_pivots": None}
    assert quick.features.items() >= expected.items()
    assert (possessive.score, possessive.features["reordering"]) == (4.61, 1)
    assert possessive.features["dependency_similarity"] is None
    assert (table.lookup("wet"), table.find("wet", "arid").relation) == ([], "antonym")


def test_an_import_is_sorted_across_its_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_RULES_AT_ONCE", 2)
    text = "zoo\tpark\t1\nbig\thuge\t3\nétat\tstate\t2\nzoo\tmenagerie\t4\nbig\tlarge\t5\n"
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(text.encode()))
    table = import_table(tmp_path / "a.tsv.gz", tmp_path / "t")
    assert [row["target"] for row in rows(table)] == ["large", "huge", "menagerie", "park", "state"]
    assert [entry.paraphrase for entry in table.lookup("État")] == ["state"]


@pytest.mark.parametrize(
    "text",
    [
        "Can't\tis unable to\t4.5\n",
        "\ufeffMy list\r\n\r\nScore\tParaphrase\tPhrase\r\n4.5\tis unable to\tcan't\t\r\n",
        'phrase,paraphrase,score,note\n"can\'t","is unable to",4.5,"a, b"\n,,,\n',
        "My list, version 2\nphrase,paraphrase,score\ncan't,is unable to,4.5\t\n",
        "\tMy list\n\tcan't\tis unable to\t4.5\n",
        "source|target|score|relation\ncan't|is unable to|4,5|Paraphrase\n",
        "phrase\tparaphrase\tscore\rcan't\tis unable to\t4.5\r",
        "source;target;score\ncan’t;is  unable to;4,5\n",
    ],
)
def test_a_written_list_reads_the_same_however_it_was_saved(tmp_path, text):
    (row,) = rows(imported(tmp_path, [text]))
    assert (row["source"], row["target"], row["score"]) == ("ca n't", "is unable to", 4.5)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "rules: no rules found"),
        ([PPDB1, "[JJ] ||| a ||| b"], "rules:2: not a PPDB rule"),
        (["a ||| b ||| 0.1 0.1 0.1 0.1 ||| 0-0"], "rules:1: not a PPDB rule"),
        (["[X] ||| a ||| b ||| p(e|f)=high"], "rules:1: 'high' is not a number"),
        (["[X] ||| a ||| b ||| p(e|f)=inf"], "rules:1: 'inf' is not a number"),
        (["[X] ||| a ||| b ||| 0.5"], "rules:1: the feature '0.5' has no name"),
        (["[X] ||| a [X,1] ||| b ||| x=1"], "rules:1: the two sides have different gaps"),
        (["[X] ||| a ||| b ||| x=1 ||| 0_0"], "rules:1: '0_0' is not a list of links"),
        (["a\tb", "", "c"], "rules:3: no pair here"),
        (["a\tb\tgood"], "rules:1: score: 'good' is not a number"),
        (["a\tb\t1e9"], "rules:1: score: '1e9' is not a number of at most 1,000,000"),
        (["a\tb\t1\tnoun phrase"], "rules:1: .* the label is not one word"),
        (["a\tb", "c\rd\te"], "rules:2: a carriage return within this line"),
        (["a => a, b"], "Solr synonyms cannot be imported"),
        (["just words"], "rules:1: no columns here"),
        (["[X] ||| a [X,3] ||| b [X,3] ||| x=1"], "rules:1: a rule may have two gaps"),
        (["a\tb\t1\tNP\tmore"], "rules:1: 5 fields"),
        (["source\ttarget\trelation", "a\tb\tcousin"], "rules:2: the relation must be"),
        (["source\ttarget\tpos", "a\tb c\tNN"], "rules:2: pos must have one known item"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_left(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, lines)
    assert [path.name for path in tmp_path.iterdir()] == ["rules"]


LIST = [
    "source\ttarget\tscore\tlabel\tlog_pivots",
    "big\tlarge\t4.3\tJJ\t1.1",
    "big\tlarge\t4.2\tADJP\t0.69",
    "big\thuge\t4.1\tJJ\t0",
    "big\tsmall\t4.0\tJJ\t0",
    "big\tof great size\t3\tJJ\t",
    "hand [NP,1] in\tsubmit [NP,1]\t2\tVP\t0",
]


@pytest.mark.parametrize(
    ("filters", "scores"),
    [
        ({}, "4.3 4.2 4.1 4 3 2"),
        ({"min_score": 4.1}, "4.3 4.2 4.1"),
        ({"min_pivots": 2}, "4.3 4.2"),
        ({"min_pivots": 3}, "4.3"),
        ({"top": 2}, "4.3 4.2 4.1 2"),
        ({"top": 3, "relation": "paraphrase"}, "4.3 4.2 4.1 3 2"),
        ({"max_length": 2}, "4.3 4.2 4.1 4 2"),
        ({"relation": ["antonym"]}, "4"),
        ({"vocabulary": "words"}, "4.1 2"),
    ],
)
def test_filters(tmp_path, monkeypatch, filters, scores):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words").write_text("Big, huge.\nhand in\nsubmit\n")
    table = imported(tmp_path, LIST)
    lines = list(export_lines(table, "tsv", **filters))[1:]
    assert " ".join(line.split("\t")[2] for line in lines) == scores
    assert len(list(export_lines(table, "joshua", **filters))) == len(lines)


def test_solr_synonyms_are_plain_text_without_antonyms_or_gaps(tmp_path):
    table = imported(tmp_path, [*LIST, "can't\twell-known, a => b\t1", "gonna\t$5 or 5%"])
    assert list(export_lines(table, "solr")) == [
        "big => big, large, huge, of great size",
        "can't => can't, well-known\\, a = > b",
        "gonna => gonna, $5 or 5%",
    ]


def test_a_joshua_rule_has_unnamed_costs(tmp_path):
    *sides, costs = list(export_lines(imported(tmp_path, LIST), "joshua"))[-1].split(" ||| ")
    assert sides == ["[VP]", "hand [NP,1] in", "submit [NP,1]"]
    assert (len(list(map(float, costs.split()))), costs.split()[0]) == (21, "-2")


def test_no_exported_cell_is_a_formula_and_no_word_a_separator(odd):
    for line in export_lines(odd, "tsv"):
        assert not any(cell.startswith(("=", '"')) for cell in line.split("\t"))
    assert {len(line.split("|||")) for line in export_lines(odd, "ppdb")} == {6}
    assert "\\#a\\,b => \\#a\\,b, " in next(export_lines(odd, "solr"))


@pytest.mark.parametrize(
    ("lines", "pairs"),
    [
        (["Title", "a\tb", "", "1\t2"], [("", ""), ("a", "b"), ("", ""), ("1", "2")]),
        (["3.5\t[NP]\t1\tb\t3.0,4.0"], [("1", "b")]),
        (["a\tb", "c\t"], [("a", "b"), ("c", "")]),
        (["a,b", "c,d", "e,f\tg"], [("a", "b"), ("c", "d"), ("e", "f\tg")]),
        (
            ["Ratings, May", "id,phrase,paraphrase", "1,a,b"],
            [("", ""), ("phrase", "paraphrase"), ("a", "b")],
        ),
        (["4.5\ta\tb\t2"], [("a", "b")]),
        (["id,Paraphrase,Phrase", 'x,"b, c",a'], [("Phrase", "Paraphrase"), ("a", "b, c")]),
    ],
)
def test_pairs_to_score_stay_in_step_with_their_lines(lines, pairs):
    assert list(read_pairs(lines, "f")) == pairs


def test_pairs_among_other_texts_need_their_columns():
    assert list(read_pairs(["a\tb\tc"], "f", (3, 1))) == [("c", "a")]
    for lines, message in ((["a\tb\tc"], "f:1: .*--columns"), (["a\tb", "c"], "f:2: no field 2")):
        with pytest.raises(InputError, match=message):
            list(read_pairs(lines, "f"))
