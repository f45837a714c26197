import random
from itertools import product

import numpy as np
import pytest

from grammar import InputError
from pivot.alignment.aligner import align_bitext
from pivot.alignment.hmm import FARTHEST, UNALIGNED, hmm_posteriors, new_trellis, transitions
from pivot.alignment.pharaoh import pharaoh_lines, read_links
from pivot.alignment.training import align_words
from pivot.corpus.bitext import Reading, read_bitext
from pivot.corpus.ragged import ragged
from pivot.corpus.readers import Corpus

NO_TWINS = np.full(40, -1, np.int32)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("targets", "sources"), list(product(range(1, 5), range(1, 4))))
def test_forward_backward_equals_the_sum_over_all_alignments(targets, sources, seed):
    rng = np.random.default_rng(seed)
    emit, empty = rng.random((targets, sources), np.float32), rng.random(targets, np.float32)
    moves = transitions(rng.random(2 * FARTHEST + 1), FARTHEST)
    links, jumps, total = np.zeros(emit.shape), np.zeros(2 * FARTHEST + 1), 0.0
    for alignment in product([None, *range(sources)], repeat=targets):
        probability, at, taken = 1.0, -1, []
        for t, s in enumerate(alignment):
            if s is None:
                probability *= UNALIGNED * float(empty[t])
            else:
                probability *= float(moves[sources, at + 1, s] * emit[t, s])
                taken.append((t, s, s - at))
                at = s
        total += probability
        for t, s, jump in taken:
            links[t, s] += probability
            jumps[jump + FARTHEST] += probability
    for beam, tolerance in ((0, 1e-4), (1e-3, 0.02)):
        trellis = new_trellis(FARTHEST)
        trellis.forward[:] = trellis.backward[:] = 7  # as if left by another sentence
        trellis.emit[:targets, :sources], trellis.empty[:targets] = emit, empty
        hmm_posteriors(trellis, targets, sources, moves, beam)
        assert trellis.posterior[:targets, :sources] == pytest.approx(links / total, abs=tolerance)
        assert trellis.jumps[:-1] == pytest.approx(jumps / total, abs=tolerance)


@pytest.mark.parametrize("sources", [1, 5, 30])
def test_moves_and_staying_unaligned_sum_to_one(sources):
    moves = transitions(np.arange(1.0, 2 * FARTHEST + 2), 30)[sources, : sources + 1, :sources]
    assert moves.sum(1) + UNALIGNED == pytest.approx(np.ones(sources + 1), abs=1e-5)


def test_a_verb_final_language_is_aligned_the_same_on_any_number_of_threads():
    rng = random.Random(0)
    english = [rng.sample(range(40), rng.randint(3, 12)) for _ in range(1500)]
    foreign = [[words[0], *words[2:], words[1]] for words in english]
    one, two = (align_words(ragged(english), ragged(foreign), NO_TWINS, n) for n in (1, 3))
    for number, (e, f) in enumerate(zip(english, foreign, strict=True)):
        assert one.row(number).tolist() == [[i, f.index(word)] for i, word in enumerate(e)]
    assert one.values.tolist() == two.values.tolist()


def test_an_empty_sentence_never_reaches_the_kernel():
    with pytest.raises(ValueError, match="empty"):
        align_words(ragged([[0], []]), ragged([[0], [1]]), NO_TWINS)


def bitext_of(folder, text):
    (folder / "a.tsv").write_text(text, "utf-8")
    return read_bitext([Corpus(folder / "a.tsv")], Reading(tokenized=True))


def test_words_spelled_alike_are_linked_though_seen_once(tmp_path):
    bitext = bitext_of(tmp_path, "president Obama 1999\t1999 obama président\n")
    assert list(pharaoh_lines(bitext, align_bitext(bitext, 1))) == ["0-2 1-1 2-0"]


def test_given_links_come_back_on_their_lines(tmp_path):
    bitext = bitext_of(tmp_path, "Title\na b\tx y\n\nc\tz\na b\tx y\n")
    (tmp_path / "links").write_bytes(b"\xef\xbb\xbf\r\n1-0  0-1\r\n\r\n\r\n0-0\r\n\r\n")
    links = read_links(bitext, [tmp_path / "links"])
    assert list(pharaoh_lines(bitext, links)) == ["", "0-1 1-0", "", "", "0-1 1-0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0-0\n1-0\n", r"links:2: link 1-0 points past the 1 English and 2 foreign words"),
        ("0-0\n0:0\n", r"links:2: '0:0' is not a list of links"),
        ("0-0\n", r"links:2: no links for .*a\.tsv, which has 2 lines"),
        ("0-0\n0-0\n0-0\n", r"links:3: links for no pair"),
    ],
)
def test_a_bad_line_of_links_is_named(tmp_path, text, message):
    (tmp_path / "links").write_text(text)
    with pytest.raises(InputError, match=message):
        read_links(bitext_of(tmp_path, "a b\tx\nc\ty z\n"), [tmp_path / "links"])


def test_links_that_have_slipped_onto_a_blank_line_are_refused(tmp_path):
    (tmp_path / "links").write_text("0-0\n0-0\n\n")
    with pytest.raises(InputError, match="links:1: links for no pair"):
        read_links(bitext_of(tmp_path, "\na\tx\nb\ty\n"), [tmp_path / "links"])
