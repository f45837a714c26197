import json

import pytest
from click.testing import CliRunner

from cli.main import main


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def test_a_file_comes_back_byte_for_byte_but_for_its_edits(table, tmp_path):
    text = "\ufeffI purchased it.  We purchased “this”!\r\n\r\n  \n42\x0c\rok\nI purchased it"
    path = tmp_path / "essay.txt"
    path.write_bytes(text.encode())
    result = run("paraphrase", "--table", table.path, "-i", path, "-o", path)
    assert path.read_bytes() == text.replace("purchased", "bought").encode()
    assert result.stdout == ""
    assert "Paraphrased 2 of 5 lines" in result.stderr
    assert "blank line: 2" in result.stderr


def test_several_paraphrases_share_their_line(table):
    result = run("paraphrase", "--table", table.path, "-n", 2, stdin="It is an enormous room.\n\n")
    first, blank = result.stdout.splitlines()
    assert (sorted(first.split("\t")), blank) == (["It is a big room.", "It is a large room."], "")


@pytest.mark.parametrize("realizer", ["scpn", "rules"])
def test_jsonl_gives_edits_or_a_reason(table, realizer):
    options = ("--table", table.path, "--format", "jsonl", "--realizer", realizer)
    changed, kept = map(
        json.loads, run("paraphrase", *options, "I purchased it.", "42").stdout.splitlines()
    )
    assert list(changed) == ["source", "paraphrases"]
    (best,) = changed["paraphrases"]
    assert list(best) == ["text", "score", "supertags", "edits"]
    assert best["supertags"] == ["NP(PRP)", "S(NP0,VBD,NP1)", "NP(PRP)", "STOP"]
    (edit,) = best["edits"]
    assert edit.pop("rule").endswith(" -> purchased | bought")
    assert edit == {"start": 2, "end": 11, "replacement": "bought"}
    assert kept == {"source": "42", "paraphrases": [], "reason": "no safe paraphrase found"}


def test_bad_input_leaves_an_existing_output_alone(tmp_path):
    (tmp_path / "in.txt").write_bytes(b"fine\ncaf\xe9\n")
    (tmp_path / "out.txt").write_text("precious")
    result = run("paraphrase", "-i", tmp_path / "in.txt", "-o", tmp_path / "out.txt")
    assert (result.exit_code, (tmp_path / "out.txt").read_text()) == (1, "precious")
    assert "in.txt:2: this line is not UTF-8" in result.stderr
    assert len(list(tmp_path.iterdir())) == 2


def test_parse_formats_keep_lines_in_step():
    lines = "Cats sleep. Dogs bark.\n\n" + "word " * 300 + "\n"
    result = run("parse", "--format", "tags", stdin=lines)
    assert result.stdout == "NP(NNS) S(NP0,VBP) STOP NP(NNS) S(NP0,VBP) STOP\n\n\n"
    assert "line 3: not parsed" in result.stderr
    assert run("parse", "We left").stdout == "(ROOT (S (NP (PRP We)) (VP (VBD left))))\n"
    assert run("parse", "--format", "conllu", "We left").stdout == (
        "# text = We left\n"
        "1\tWe\t_\t_\tPRP\t_\t2\tnsubj\t_\tSupertag=NP(PRP)\n"
        "2\tleft\t_\t_\tVBD\t_\t0\troot\t_\tSupertag=S(NP0,VBD)\n\n"
    )


def test_build_then_lookup_and_info(corpora, tmp_path):
    built = run("build", *corpora, "-o", tmp_path / "t", "--labels", "none", "--max-length", 1)
    assert built.stdout == ""
    # Both ways between a and an, two nouns twice, two verbs and three adjectives;
    # and each of the 11 words to itself.
    assert "25 rules (25 lexical, 0 phrasal, 0 gapped) from 480 pairs" in built.stderr
    assert run("lookup", "doctor", "--table", tmp_path / "t").stdout.split()[::2][:2] == [
        "physician",
        "ANY",
    ]
    entry = json.loads(run("lookup", "Car", "--table", tmp_path / "t", "--format", "jsonl").stdout)
    assert list(entry) == ["phrase", "paraphrase", "label", "score", "features", "pivots"]
    assert "en-fr.tsv (fr): 240 pairs" in run("info", tmp_path / "t").stdout


def test_align_prints_a_line_for_every_line(corpora, tmp_path):
    path = tmp_path / "en-de.tsv"
    path.write_text(
        "\nThe man saw a dog.\tDer Mann sah einen Hund.\n" + corpora[0].read_text("utf-8"), "utf-8"
    )
    lines = run("align", path).stdout.splitlines()
    assert (len(lines), lines[:2]) == (242, ["", "0-0 1-1 2-2 3-3 4-4 5-5"])


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (["missing.tsv"], "missing.tsv: no such file"),
        (["empty.tsv"], "empty.tsv: no sentence pairs"),
        (["--pair", "two.en", "one.de"], "two.en has 2 lines but one.de has 1"),
        (["second.tsv"], "second.tsv: English seems to come second"),
        (["."], ".: this is a folder"),
        ([], "No corpus given"),
    ],
)
def test_a_bad_corpus_gets_one_line_and_leaves_nothing(tmp_path, monkeypatch, corpus, message):
    monkeypatch.chdir(tmp_path)
    files = {
        "empty.tsv": "",
        "two.en": "a\nb\n",
        "one.de": "a\n",
        "second.tsv": "Der Hund\tThe dog\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = run("build", *corpus, "-o", "my.table")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith(f"Error: {message}")
    assert {path.name for path in tmp_path.iterdir()} == set(files)


@pytest.mark.parametrize(
    "command",
    [
        ("lookup", "a", "--table"),
        ("paraphrase", "a", "--model"),
        ("parse", "a", "--model"),
        ("info",),
    ],
)
def test_a_missing_table_or_model_is_named(command):
    result = run(*command, "nowhere")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: nowhere: not a parapivot")
