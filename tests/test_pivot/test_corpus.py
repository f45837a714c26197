import bz2
import gzip
import lzma

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar import InputError
from grammar.text.tokens import split_english
from pivot.corpus.bitext import Reading, read_bitext
from pivot.corpus.readers import Corpus
from pivot.corpus.selection import read_exclusions, sentence_key
from pivot.corpus.vocabulary import Vocabulary

CLEAN = "I don't know.\tJe ne sais pas.\nThe man\u2028left.\tL'homme\x0cest\rparti.\n"
EXPECTED = [("i do n't know .", "je ne sais pas ."), ("the man left .", "l' homme est parti .")]


def tokens(*corpora, **settings):
    bitext = read_bitext(corpora, Reading(**settings))
    return [
        (
            " ".join(bitext.words[i] for i in bitext.english.row(sentence)),
            " ".join(bitext.foreign_words[i] for i in bitext.foreign.row(pair)),
        )
        for pair, sentence in enumerate(bitext.sentence)
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", CLEAN.encode()),
        ("a.tsv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.tsv.bz2", bz2.compress(CLEAN.encode())),
        ("a.TSV.XZ", lzma.compress(CLEAN.encode())),
        ("windows.tsv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("quoted.tsv", ('"' + CLEAN.replace("\t", '"\t"').replace("\n", '"\n"')[:-1]).encode()),
        ("titled.tsv", f"My corpus\n\n{CLEAN}\t\n\n".encode()),
        ("padded.tsv", CLEAN.replace("\t", " \t ").replace("\n", "\t\n").rstrip().encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert tokens(Corpus(tmp_path / name)) == EXPECTED


def test_two_files_stay_in_step_and_may_differ_in_final_blank_lines(tmp_path):
    rows = [line.split("\t") for line in CLEAN.split("\n")[:2]]
    for column, (name, ending) in enumerate((("a.en", ""), ("a.fr", "\n\n"))):
        (tmp_path / name).write_bytes(("\n".join(row[column] for row in rows) + ending).encode())
    assert tokens(Corpus(tmp_path / "a.en", tmp_path / "a.fr")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", r"a\.tsv: no sentence pairs"),
        (b"\n\t\n", r"a\.tsv: no sentence pairs"),
        (b"one\teins\rtwo\tzwei\r", r"a\.tsv:1: lines end in a carriage return"),
        (b"one,eins\ntwo,zwei\n", r"a\.tsv:1: no tab"),
        (b"one\teins\ntwo\n", r"a\.tsv:2: no tab"),
        (b"one\teins\n2\ttwo\tzwei\n", r"a\.tsv:2: 3 tab-separated fields"),
        (b"one\teins\nfive\tf\xfcnf\n", r"a\.tsv:2: this line is not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, message):
    (tmp_path / "a.tsv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        tokens(Corpus(tmp_path / "a.tsv"))


def test_only_a_spreadsheet_s_quotes_are_undone(tmp_path):
    (tmp_path / "a.tsv").write_text('"Say ""no"", then."\t"Stop," I said, "now."\n"Open\t" a "\n')
    pairs = [('Say "no", then.', '"Stop," I said, "now."'), ('"Open', '" a "')]
    assert list(Corpus(tmp_path / "a.tsv").pairs()) == pairs


def test_skipped_pairs_are_counted_by_reason(tmp_path):
    lines = ["Keep me.\tx", "\tx", "word " * 101 + "\tx", "A TEST, sentence!\tx", "Keep me.\ty"]
    lines += ["Keep me.\tx", "x" * 4001 + "\tx"]
    (tmp_path / "a.tsv").write_text("\n".join(lines))
    (tmp_path / "eval").mkdir()
    (tmp_path / "eval/test.tsv").write_text("1\ta test sentence\n")
    bitext = read_bitext(
        [Corpus(tmp_path / "a.tsv")], Reading(excluded=read_exclusions([tmp_path / "eval"]))
    )
    assert bitext.summaries[0].skipped == {"empty": 1, "too long": 2, "excluded": 1, "duplicate": 1}
    assert bitext.pair_at[0].tolist() == [0, -2, -1, -1, 1, 0, -1]
    assert (bitext.texts["line"].to_pylist(), bitext.sentence.tolist()) == ([1, 5], [0, 0])


def test_a_script_without_spaces_is_split_into_characters(tmp_path):
    (tmp_path / "a.tsv").write_text("I have 20 cats\t我有20只猫\n", "utf-8")
    assert tokens(Corpus(tmp_path / "a.tsv")) == [("i have 20 cats", "我 有 20 只 猫")]


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("news.EN-DE.tsv.xz", "de"),
        ("fr_en.tsv", "fr"),
        ("wmt_en_de.tsv", "de"),
        (("h.en.gz", "h.es.gz"), "es"),
        ("kitchen-de.tsv", "kitchen-de"),
    ],
)
def test_the_language_comes_from_the_name(name, language):
    assert Corpus.named(name).language == language


def test_a_truncated_archive_is_named(tmp_path):
    path = tmp_path / "a.tsv.xz"
    path.write_bytes(lzma.compress(CLEAN.encode())[:-20])
    with pytest.raises(InputError, match=r"a\.tsv\.xz: cannot be read"):
        tokens(Corpus(path))


def test_a_pair_repeated_in_another_corpus_is_dropped_only_within_its_language(tmp_path):
    names = ("a.en-de.tsv", "b.en-de.tsv", "en-nl.tsv")
    for name in names:
        (tmp_path / name).write_text("Water\tWasser\n")
    bitext = read_bitext([Corpus(tmp_path / name) for name in names], Reading())
    assert [(s.pairs, s.skipped["duplicate"]) for s in bitext.summaries] == [(1, 0), (0, 1), (1, 0)]


def test_a_sample_is_exact_drawn_from_everywhere_and_blind_to_order(tmp_path):
    lines = [f"word {i}\tmot {i}" for i in range(300)] * 2 + ["\tempty"] * 300
    (tmp_path / "a.tsv").write_text("\n".join(lines))
    (tmp_path / "b.tsv").write_text("\n".join(reversed(lines)))
    small, large = (tokens(Corpus(tmp_path / "a.tsv"), sample=size) for size in (20, 60))
    assert (len(small), len(set(large))) == (20, 60)
    assert set(small) < set(large) == set(tokens(Corpus(tmp_path / "b.tsv"), sample=60))
    assert {int(english.split()[1]) // 100 for english, _ in large} == {0, 1, 2}


def test_a_first_side_that_is_not_english_is_split_as_its_language_needs(tmp_path):
    (tmp_path / "a.tsv").write_text("我有猫\tI have cats\n", "utf-8")
    assert tokens(Corpus(tmp_path / "a.tsv")) == [("我 有 猫", "i have cats")]


PIECES = [
    "Mr.",
    "No.",
    "J.",
    "w/",
    "etc.",
    "5",
    "Smith",
    "don't",
    "a",
    ".",
    '"',
    "-v",
    "é",
    "www.a.org",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES + [" "] * 8), max_size=12), min_size=1, max_size=3))
def test_splitting_by_chunks_gives_the_tokeniser_s_words(rows):
    sentences = [" ".join("".join(row).split()) for row in rows]
    vocabulary = Vocabulary(split_english)
    numbered = vocabulary.number(pa.array(sentences))
    found = numbered.joined(pa.array(vocabulary.spellings(), pa.string())).to_pylist()
    assert found == [" ".join(split_english(sentence)) for sentence in sentences]


def test_sentences_to_exclude_are_found_however_they_were_saved(tmp_path):
    (tmp_path / "a.CSV").write_bytes('id;text\r1;"The cafe\u0301, closed"\r2;दिन\r'.encode())
    (tmp_path / "b.txt").write_text("Yes, he did.\n")
    keys = read_exclusions([tmp_path])
    assert {sentence_key(text) for text in ("the café closed.", "दिन", "Yes he did")} <= keys
    assert keys.isdisjoint({sentence_key("दान"), "yes"})


def test_the_parser_is_given_accents_in_one_unicode_form(tmp_path):
    (tmp_path / "a.tsv").write_text("A cafe\u0301\tx\n", "utf-8")
    bitext = read_bitext([Corpus(tmp_path / "a.tsv")], Reading())
    assert bitext.written_sentences().to_pylist() == ["A caf\xe9"]
