import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar.text.sentences import split_sentences
from grammar.text.tokens import fold, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I don't know, he can’t.", "I do n't know , he ca n’t ."),
        ("They shouldn't've cannot", "They should n't 've can not"),
        ("the dogs' bowls and Ann's", "the dogs ' bowls and Ann 's"),
        ("Dr. Lee paid $1,200.50 (5%) at 10:30.", "Dr. Lee paid $ 1,200.50 ( 5 % ) at 10:30 ."),
        ("a well-known e-mail co-author", "a well - known e-mail co-author"),
        ("Really?! Wait... no -- yes", "Really ?! Wait ... no -- yes"),
        ("in the U.S. by o'clock", "in the U.S. by o'clock"),
        ("cafe\u0301 naïve", "cafe\u0301 naïve"),
    ],
)
def test_tokens_follow_the_treebanks(text, tokens):
    assert [token.text for token in tokenize(text)] == tokens.split()


@pytest.mark.parametrize(
    "literal",
    [
        "https://example.org/a-b?x=1&y=2#top",
        "www.example.org/wiki/Cat_(animal)",
        "ann.lee+news@example.co.uk",
        "{name}",
        "{{user.id}}",
        "${HOME}",
        "%s",
        "%(count)d",
        "%1$s",
        "<b>",
        "`a.b()`",
        "snake_case",
        "--dry-run",
        "#big",
        "notes.txt",
        "👩🏽‍💻",
        "🇫🇷",
        "❤️",
    ],
)
def test_literals_stay_whole(literal):
    tokens = tokenize(f"See {literal}, or {literal}.")
    assert [token.text for token in tokens] == ["See", literal, ",", "or", literal, "."]
    assert [token.literal for token in tokens] == [False, True, False, False, True, False]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rained.", "We left!", "Why?"],
        ["Mr. Lee met J. Smith in the U.S. Senate.", "It cost 3.5 dollars."],
        ['He said "Stop."', '"Why?" she asked.'],
        ["They sell pens, ink, etc.", "The rest is online."],
        ["it rained.", "we left"],
        ["1. Open the box... slowly."],
    ],
)
def test_sentence_boundaries(sentences):
    line = "  ".join(sentences)
    assert [line[tokens[0].start : tokens[-1].end] for tokens in split_sentences(line)] == sentences


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text("an't s.’-@:/{}%1A\t\u00a0\u2028\u0301\u200d👩"))
def test_tokens_hold_all_of_any_text_in_order(text):
    tokens = [token for sentence in split_sentences(text) for token in sentence]
    assert all(text[token.start : token.end] == token.text != "" for token in tokens)
    assert all(a.end <= b.start for a, b in zip(tokens, tokens[1:], strict=False))
    assert "".join(token.text for token in tokens) == "".join(text.replace("\ufeff", " ").split())


def test_folding_hides_case_quote_style_and_unicode_form():
    assert fold("N’T") == "n't"
    assert fold("Cafe\u0301") == "café"
