import json
import random
import shutil
from itertools import product

import pyarrow.parquet as pq
import pytest

import pivot.build
from grammar import InputError
from grammar.parsing.parser import Parser
from pivot import Table, TableStack, build_table, import_table
from pivot.table import index


def test_lookup_finds_what_shares_a_translation(table):
    entries = table.lookup("  Bought ", n=1)
    assert [(e.phrase, e.paraphrase) for e in entries] == [("bought", "purchased")]
    assert sorted(entries[0].pivots) == ["de: kaufte", "fr: acheta"]
    assert entries[0].features["log_forward"] == -0.69
    assert {e.paraphrase for e in table.lookup("big", label="jj")} == {"large", "enormous"}
    assert table.lookup("big", label="VP") == table.lookup("unheard of") == table.lookup("") == []


def test_the_score_is_the_weighted_sum_that_the_manifest_states(table):
    weights, typical = table.manifest["weights"], table.manifest["typical"]
    for row in pq.read_table(table.path / "rules.parquet").to_pylist():
        expected = (
            weights["bias"] + weights[row["relation"]] + sum(weights[n] * row[n] for n in typical)
        )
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
    def interrupt(*_):
        raise KeyboardInterrupt

    old = shutil.copytree(table.path, tmp_path / "table")
    monkeypatch.setattr(pivot.build, "write_rules", interrupt)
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


def small(folder, name, text, **settings):
    (folder / f"{name}.tsv").write_text(text, "utf-8")
    return build_table(folder / f"{name}.tsv", folder / name, labels="none", **settings)


@pytest.mark.parametrize(
    "typed", ["Thrown into jail", " THROWN\tinto\xa0 jail", "thrown into jail"]
)
def test_a_phrase_is_found_however_it_is_cased_or_spaced(tmp_path, typed):
    (tmp_path / "links").write_text("0-0 1-0 2-0\n0-0\n")
    text = "Thrown into jail\tfestgenommen\nimprisoned\tfestgenommen\n"
    (entry,) = small(tmp_path, "en-de", text, alignments=tmp_path / "links").lookup(typed)
    assert (entry.paraphrase, entry.pivots) == ("imprisoned", ["de: festgenommen"])
    assert [(e.line, e.text, e.translation) for e in entry.examples()] == [
        (1, "Thrown into jail", "festgenommen"),
        (2, "imprisoned", "festgenommen"),
    ]


def test_related_words_are_listed_only_when_asked_for(tmp_path):
    built = small(
        tmp_path, "a", "".join(f"{w}\tx\n" for w in ("increase", "decrease", "rise", "increased"))
    )
    assert [entry.paraphrase for entry in built.lookup("increase")] == ["rise"]
    assert {e.paraphrase: e.relation for e in built.lookup("increase", relation="all")} == {
        "rise": "paraphrase",
        "decrease": "antonym",
        "increased": "inflection",
    }
    assert built.find("Increase", "DECREASE").score < built.find("increase", "rise").score
    assert built.find("increase", "fall") is None
    with pytest.raises(InputError, match="Unknown relation 'opposite'"):
        built.lookup("increase", relation=["opposite"])


def test_an_upper_table_comes_first_whatever_its_scores(table, tmp_path):
    upper = small(tmp_path, "a", "big\tx\nbulky\tx\nlarge\tx\n")
    listed = TableStack([upper, table]).lookup("big")
    assert listed[:2] == upper.lookup("big")
    assert [entry.paraphrase for entry in listed[2:]] == ["enormous"]
    assert listed[2].score > min(entry.score for entry in listed[:2])


def test_any_language_can_be_paraphrased_without_labels(tmp_path):
    (tmp_path / "links").write_text("0-0 1-0\n0-0 1-0\n")
    built = small(tmp_path, "a", "汽车\tcar\n轿子\tcar\n", alignments=tmp_path / "links")
    (entry,) = built.lookup("汽车")
    assert (entry.paraphrase, entry.features["synonym"]) == ("轿 子", None)


@pytest.mark.parametrize("indexed", [True, False])
def test_small_blocks_never_split_a_source(table, tmp_path, monkeypatch, indexed):
    monkeypatch.setattr(index, "_ROWS_PER_BLOCK", 7)
    rules = pq.read_table(table.path / "rules.parquet")
    content = pivot.build.write_rules(tmp_path, rules.to_batches(3), indexed)
    (tmp_path / "manifest.json").write_text(json.dumps(table.manifest | content))
    assert pq.ParquetFile(tmp_path / "rules.parquet").num_row_groups > 10
    cut = Table.open(tmp_path)
    for source in {*rules["source"].to_pylist(), "", "aardvark", "zebra"}:
        assert list(cut._rules(source)) == list(table._rules(source))
    assert (
        sum(len(list(cut._rules(s))) for s in set(rules["source"].to_pylist()))
        == (table.manifest["relations"]["paraphrase"])
    )


def test_a_second_build_parses_only_its_new_sentences(corpora, tmp_path, monkeypatch):
    build_table(corpora[0], tmp_path / "t", sample=200, cache=tmp_path / "cache", device="cpu")
    parsed, parse = [], Parser.parse
    monkeypatch.setattr(Parser, "parse", lambda self, s: parsed.extend(s) or parse(self, s))
    build_table(corpora[0], tmp_path / "t", cache=tmp_path / "cache", device="cpu")
    assert len(parsed) == 240 - 200


def test_a_source_is_not_found_inside_or_across_others(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_SOURCES_PER_FENCE", 4)
    every = ["".join(letters) for n in (1, 2, 3, 4) for letters in product("xy", repeat=n)]
    stored = random.Random(0).sample(every, 15)
    (tmp_path / "a.tsv").write_text("".join(f"{word}\tis {len(word)}\n" for word in stored))
    table = import_table(tmp_path / "a.tsv", tmp_path / "t")
    for word in every:
        found = [entry.paraphrase for entry in table.lookup(word, relation="all")]
        assert found == [f"is {len(word)}"] * (word in stored)


@pytest.mark.parametrize("phrase", ["Mr. Speaker", "cannot go", "doesn’t  work", "well-known, too"])
def test_a_phrase_is_split_for_lookup_as_it_was_for_the_table(tmp_path, phrase):
    (tmp_path / "a.tsv").write_text(f"{phrase}\tother\n", "utf-8")
    table = import_table(tmp_path / "a.tsv", tmp_path / "t")
    assert table.find(phrase.upper(), "other") == table.find(phrase, "Other") is not None


def test_a_table_put_in_another_s_place_does_not_inherit_its_corpus(table, tmp_path):
    old = shutil.copytree(table.path, tmp_path / "table")
    (tmp_path / "a.tsv").write_text("big\tlarge\n")
    import_table(tmp_path / "a.tsv", old)
    assert {path.name for path in old.iterdir()} == {
        "manifest.json",
        "rules.parquet",
        "index.arrow",
    }
