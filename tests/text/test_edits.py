import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from tellword.text import edits
from tellword.text.evening import evened
from tellword.text.spans import cut_texts
from tellword.text.tokens import Tokeniser

WORDS = st.lists(st.sampled_from(["Paris", "paris,", "is", "not", "(big)", "café"]), min_size=1)


def words_of(text):
    return Tokeniser().words_of([text])[0]


@given(WORDS)
def test_an_edit_changes_its_own_word_and_no_other(words):
    (text,) = cut_texts([" ".join(words)], Tokeniser())
    before, places = words_of(" ".join(words)), edits.places_of(text, {"paris"})
    assert words_of(edits.deleted(text, places)) == [word for word in before if word != "paris"]
    swapped = edits.replaced(text, places, lambda _: "rome")
    assert swapped == " ".join(words).replace("Paris", "Rome").replace("paris", "rome")
    assert words_of(edits.inserted(text, 0, "new")) == ["new", *before]


@given(WORDS, st.sampled_from([" .", ".", ". ", "  ."]), st.sampled_from(["n t", "n't", "n’t"]))
def test_every_way_of_writing_a_text_is_evened_out_to_one(words, end, negation):
    one, other = (f"It is{n} {' '.join(words)}{e}" for n, e in ((negation, end), ("n't", ".")))
    assert (
        evened(pl.Series([one, other.lower()]), {"apostrophes", "spacing", "casing"}).n_unique()
        == 1
    )
