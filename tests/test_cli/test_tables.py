import gzip
import json

import pytest

from tests.test_cli.test_commands import run

PPDB = (
    "[JJ] ||| quick ||| rapid ||| PPDB2.0Score=4.6 AGigaSim=NA ||| 0-0 ||| Equivalence\n"
    "[VB] ||| answer ||| respond ||| PPDB2.0Score=4.6 ||| 0-0 ||| Equivalence\n"
    "[NP] ||| the [NN,1] of [NP,2] ||| [NP,2] 's [NN,1] ||| PPDB2.0Score=4.9 ||| 1-2\n"
)


@pytest.fixture(scope="module")
def ppdb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ppdb")
    (folder / "ppdb").write_text(PPDB)
    assert "3 rules" in run("import", folder / "ppdb", "-o", folder / "table").stderr
    return folder / "table"


def test_an_imported_ppdb_drives_paraphrase_with_and_without_gaps(ppdb):
    lines = ["We got a quick answer.", "I met the brother of the king."]
    result = run("paraphrase", "--table", ppdb, *lines)
    assert result.stdout == "We got a rapid answer.\nI met the king's brother.\n"


def test_an_upper_table_decides_the_words_that_it_has_rules_for(tmp_path):
    (tmp_path / "terms.tsv").write_text("big\tsubstantial\n")
    run("import", tmp_path / "terms.tsv", "-o", tmp_path / "t")
    both = ("--table", tmp_path / "t", "--table", "default")
    outputs = run("paraphrase", *both, "-n", 9, "Perhaps it is a big problem.").stdout.split("\t")
    assert any("Maybe" in text and "substantial" in text for text in outputs)
    assert all("big" in text or "substantial" in text for text in outputs)
    listed = [line.split()[0] for line in run("lookup", "big", *both).stdout.splitlines()]
    assert listed[0] == "substantial" and "large" in listed


def test_an_arpa_model_changes_the_choice(table, tmp_path):
    for word in ("big", "large"):
        words = ("a", "an", word)  # too few to tell English by
        unigrams = "".join(f"-1 {w}\n" for w in words) + "-9 <unk>\n"
        (tmp_path / "lm").write_text(f"\\data\\\nngram 1=4\n\\1-grams:\n{unigrams}\\end\\\n")
        result = run(
            "paraphrase", "--table", table.path, "--lm", tmp_path / "lm", "It is an enormous room"
        )
        assert result.stdout == f"It is a {word} room\n"


def test_score_prints_a_line_for_each_line(table):
    result = run("score", "--table", table.path, stdin="Bought\tpurchased\r\n\nbig\tred\n")
    assert result.stdout == f"{table.lookup('bought')[0].score:.2f}\nNA\nNA\n"
    assert "Scored 1 of 3 lines" in result.stderr
    assert run("score", "--columns", "0,1", stdin="").exit_code == 2


def test_examples_are_lines_of_the_corpus(table, corpora):
    options = ("lookup", "doctor", "--table", table.path, "--examples")
    first, second = json.loads(run(*options, "--format", "jsonl", "-n", 1).stdout)["examples"]
    for example, word in ((first, "doctor"), (second, "physician")):
        lines = (corpora[0].parent.parent / example["corpus"]).read_text("utf-8").splitlines()
        assert lines[example["line"] - 1] == f"{example['text']}\t{example['translation']}"
        assert word in example["text"]
        assert f"{example['corpus']}:{example['line']}: {example['text']}" in run(*options).stdout
    assert "No examples" in run("lookup", "big", "--examples").stderr


def test_a_build_from_align_s_links_is_the_build_that_aligns(corpora, tmp_path):
    (tmp_path / "links").write_text(run("align", corpora[0]).stdout)
    exports = []
    for options in ((), ("--alignments", tmp_path / "links")):
        run("build", corpora[0], "--labels", "none", "-o", tmp_path / "t", *options)
        run("export", tmp_path / "t", "--format", "ppdb", "-o", tmp_path / "out.gz")
        exports.append(gzip.decompress((tmp_path / "out.gz").read_bytes()))
    assert exports[0] == exports[1]
    assert b"[X] ||| bought ||| purchased ||| PPDB2.0Score=" in exports[0]


def test_a_sample_and_duplicates_show_in_the_summary(corpora, tmp_path):
    options = ("--labels", "none", "-o", tmp_path / "t")
    assert "from a sample of 50 pairs" in run("build", *corpora, *options, "--sample", 50).stderr
    assert "0 pairs; skipped 240 duplicate" in run("build", corpora[0], corpora[0], *options).stderr


@pytest.mark.parametrize(
    ("word", "unwanted"),
    [("increase", "decrease"), ("Monday", "tuesday"), ("expensive", "cheap"), ("buy", "bought")],
)
def test_the_english_table_lists_no_antonym_sibling_or_inflection(word, unwanted):
    lines = run("lookup", word, "-n", 100, "--format", "jsonl").stdout.splitlines()
    assert unwanted not in [json.loads(line)["paraphrase"] for line in lines]
