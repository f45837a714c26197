import json
import shutil

import pyarrow.parquet as pq
import pytest

import pivot.build
from grammar import InputError
from grammar.parsing.parser import Parser
from pivot import Table, build_table


def test_lookup_finds_what_shares_a_translation(table):
    entries = table.lookup("  Bought ", n=1)
    assert [(e.phrase, e.paraphrase) for e in entries] == [("bought", "purchased")]
    assert sorted(entries[0].pivots) == ["de: kaufte", "fr: acheta"]
    assert entries[0].features["log_forward"] == -0.69
    assert {e.paraphrase for e in table.lookup("big", label="jj")} == {"large", "enormous"}
    assert table.lookup("big", label="VP") == table.lookup("unheard of") == table.lookup("") == []


def test_the_score_is_the_weighted_sum_that_the_manifest_states(table):
    weights = table.manifest["weights"]
    for row in pq.read_table(table.path / "rules.parquet").to_pylist():
        expected = sum(weight * row[name] for name, weight in weights.items())
        assert row["score"] == pytest.approx(expected, abs=0.006)


def test_threads_and_cached_parses_give_the_same_table(table, corpora, tmp_path, monkeypatch):
    one = build_table(corpora, tmp_path / "one", threads=1, cache=tmp_path / "cache", device="cpu")
    monkeypatch.setattr(Parser, "parse", None)
    two = build_table(corpora, tmp_path / "two", threads=2, cache=tmp_path / "cache", device="cpu")
    rules = [(built.path / "rules.parquet").read_bytes() for built in (table, one, two)]
    assert rules[0] == rules[1] == rules[2]


def test_a_deleted_index_is_rebuilt(table, tmp_path):
    copy = shutil.copytree(table.path, tmp_path / "copy", ignore=shutil.ignore_patterns("index.*"))
    assert Table.open(copy).lookup("big") == table.lookup("big") != []


def test_words_that_look_like_gaps_stay_words(tmp_path):
    (tmp_path / "a.tsv").write_text("[x]\tf\n<s>\tf\n\\n\tf\n")
    built = build_table(tmp_path / "a.tsv", tmp_path / "table", labels="none", tokenized=True)
    assert sorted(entry.paraphrase for entry in built.lookup("[x]")) == ["<s>", "\\\\n"]
    assert built.manifest["counts"]["gapped"] == 0


@pytest.mark.parametrize("labels", ["syntax", "none"])
def test_a_corpus_with_no_paraphrases_gives_an_empty_table(tmp_path, labels):
    (tmp_path / "a.tsv").write_text("Hello\tHallo\n")
    built = build_table([tmp_path / "a.tsv"], tmp_path / "table", labels=labels)
    assert (len(built), built.lookup("hello")) == (0, [])


def test_an_interrupted_build_leaves_the_old_table_and_nothing_else(
    table, corpora, tmp_path, monkeypatch
):
    def interrupt(folder):
        raise KeyboardInterrupt

    old = shutil.copytree(table.path, tmp_path / "table")
    monkeypatch.setattr(pivot.build, "write_index", interrupt)
    with pytest.raises(KeyboardInterrupt):
        build_table(corpora[0], old, labels="none")
    assert list(tmp_path.iterdir()) == [old]
    assert Table.open(old).lookup("big") == table.lookup("big")


def test_a_build_never_replaces_what_is_not_a_table(corpora, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(InputError, match="left alone"):
        build_table(corpora, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["manifest.json"]


def test_a_newer_or_damaged_table_is_refused_by_name(table, tmp_path):
    copy = shutil.copytree(table.path, tmp_path / "copy")
    (copy / "index.arrow").write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"index\.arrow: missing or damaged"):
        Table.open(copy)
    (copy / "manifest.json").write_text(json.dumps(table.manifest | {"version": 2}))
    with pytest.raises(InputError, match="table format 2, but this release reads format 1"):
        Table.open(copy)


def test_rebuilding_keeps_the_user_s_files_and_takes_one_path_to_exclude(table, corpora, tmp_path):
    old = shutil.copytree(table.path, tmp_path / "table")
    (old / "notes.txt").write_text("The man saw a dog.")
    built = build_table(corpora[0], old, labels="none", exclude=str(old / "notes.txt"))
    assert built.manifest["corpora"][0]["skipped"] == {"excluded": 1}
    assert (old / "notes.txt").read_text() == "The man saw a dog."
