import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar import InputError
from grammar.storage import default_model
from pivot import build_table
from scpn import Paraphraser

SENTENCES = [
    "We bought a big house.",
    "Perhaps the answer is correct.",
    "They don't have enough money to fix the problem.",
    'She said "the big problem is difficult" to Mr. Big.',
    "Maybe we should talk about {big} issues at https://example.org/big?x=1 on 3 May 🙂",
]


def applied(source, edits):
    for edit in reversed(edits):
        source = source[: edit.start] + edit.replacement + source[edit.end :]
    return source


@pytest.mark.parametrize("realizer", ["scpn", "rules"])
def test_paraphrases_are_distinct_ranked_and_explained_by_their_edits(paraphraser, realizer):
    result = paraphraser.paraphrase(SENTENCES[1], n=3, realizer=realizer)
    texts = [paraphrase.text for paraphrase in result.paraphrases]
    scores = [paraphrase.score for paraphrase in result.paraphrases]
    assert len({result.source, *texts}) == len(texts) + 1 > 2
    assert scores == sorted(scores, reverse=True)
    assert [applied(result.source, paraphrase.edits) for paraphrase in result.paraphrases] == texts
    assert all(" -> " in edit.rule for edit in result.paraphrases[0].edits)


@pytest.mark.parametrize("labels", ["syntax", "none"])
def test_a_user_s_table_supplies_the_words(corpora, tmp_path, labels):
    table = build_table(corpora, tmp_path / "table", labels=labels)
    line = "\tI  purchased “a big car”.  WE PURCHASED IT.  It is 5% off \u2028"
    result = Paraphraser.load(table=table.path).paraphrase(line)
    assert result.text == line.replace("purchased", "bought").replace("PURCHASED", "BOUGHT")


def test_the_article_follows_its_new_neighbour(table):
    result = Paraphraser.load(table=table.path).paraphrase("An automobile arrived.")
    assert result.text == "A car arrived."
    assert [edit.replacement for edit in result.paraphrases[0].edits] == ["A", "car"]


def test_protected_text_comes_through_every_paraphrase(paraphraser):
    quoted, literal = (paraphraser.paraphrase(text, n=10).paraphrases for text in SENTENCES[3:])
    assert literal
    assert all('"the big problem is difficult" to Mr. Big.' in p.text for p in quoted)
    for part in (" we should ", "{big}", "https://example.org/big?x=1", "3 May 🙂"):
        assert all(part in paraphrase.text for paraphrase in literal)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \t", "blank line"),
        ("42", "no safe paraphrase found"),
        ("Wir haben gestern ein großes Haus gekauft und sind sehr zufrieden.", "not English"),
        ("a big house and " * 30, "sentence over 100 tokens"),
        ("Go. " * 30_000, "line over 100000 characters"),
    ],
    ids=range(5),
)
def test_a_line_with_nothing_safe_comes_back_with_the_reason(paraphraser, text, reason):
    result = paraphraser.paraphrase(text)
    assert (result.text, result.paraphrases, result.reason) == (text, [], reason)


def test_a_result_does_not_depend_on_its_neighbours(paraphraser):
    together = [result.text for result in paraphraser.paraphrase_many(SENTENCES)]
    assert together == [paraphraser.paraphrase(text).text for text in SENTENCES]


def test_lines_are_read_only_as_they_are_needed(paraphraser):
    lines = iter(SENTENCES)
    next(paraphraser.paraphrase_many(lines, batch_size=2))
    assert list(lines) == SENTENCES[2:]


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 51}, {"realizer": "magic"}, {"batch_size": 0}])
def test_bad_settings_are_refused_at_once(paraphraser, options):
    with pytest.raises(InputError, match=next(iter(options))):
        paraphraser.paraphrase_many([], **options)


PIECES = st.sampled_from(" ".join(SENTENCES).split() + ["a lot of", "the end of", "'s", "-"])
GLUE = st.sampled_from([" ", " ", " ", "  ", "\t", "\u00a0", ""])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.tuples(PIECES | st.text(max_size=3), GLUE), max_size=14), max_size=4))
def test_any_lines_stay_in_step_and_change_only_where_edits_say(paraphraser, pieces):
    lines = ["".join(word + glue for word, glue in line) for line in pieces]
    results = list(paraphraser.paraphrase_many(lines, n=2))
    assert [result.source for result in results] == lines
    for result in results:
        for paraphrase in result.paraphrases:
            assert applied(result.source, paraphrase.edits) == paraphrase.text != result.source
            places = [at for edit in paraphrase.edits for at in (edit.start, edit.end)]
            assert places == sorted(places)


def test_several_tables_all_propose(table):
    both = Paraphraser.load(table=[table.path, default_model() / "table"])
    texts = [p.text for p in both.paraphrase("Perhaps a physician came.", n=20).paraphrases]
    assert "Maybe a doctor came." in texts
