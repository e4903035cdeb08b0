"""`--audit`: follow-ups that start from a saved audit."""

import polars as pl
import pytest
from made_up_choices import FLAGS, items

import tellword


@pytest.fixture
def saved(reviews, tmp_path, monkeypatch):
    """Its text column is not the one that would be guessed."""
    monkeypatch.chdir(tmp_path)
    reviews.with_columns(text=pl.col("review").reverse()).write_csv("reviews.csv")
    return tellword.audit("reviews.csv", "review", "label", out="audit.json")


def answer(result):
    return {
        key: value for key, value in result.to_dict().items() if key not in ("settings", "warnings")
    }


def test_each_follow_up_gives_what_it_gives_with_the_columns_named(saved, reviews):
    new = reviews[:300].with_columns(pl.col("review") + " again")
    for function, more, options in [
        (tellword.inspect, (), {"finding": saved.stories[0].id}),
        (tellword.repair, (), {}),
        (tellword.review, (), {}),
        (tellword.challenge, (), {"predict": lambda texts: ["positive"] * len(texts), "pairs": 10}),
        (tellword.diagnose, (new,), {}),
    ]:
        resumed = function("reviews.csv", *more, audit="audit.json", **options)
        assert answer(resumed) == answer(
            function("reviews.csv", *more, "review", "label", **options)
        )


def test_inspect_counts_no_cue_again_and_the_report_offers_the_file(saved, monkeypatch):
    monkeypatch.setattr("tellword.commands.inspect.run_audit", None)
    found = tellword.inspect("reviews.csv", audit="audit.json", finding=saved.stories[0].id)
    assert len(found.rows) == saved.stories[0].rows
    assert "tellword repair reviews.csv --audit audit.json --write" in str(saved)


def test_choices_start_from_their_audit_too():
    frame = items(300, 0, length=1.5)
    audited = tellword.audit(frame, **FLAGS)
    story = audited.stories[0]
    assert (
        tellword.inspect(frame, audit=audited, finding=story.id).rows == audited.inspect(story).rows
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame[1:],
        lambda frame: frame.reverse(),
        lambda frame: frame.with_columns(pl.col("label").shift(1, fill_value="positive")),
        lambda frame: frame.with_columns(pl.col("review").str.replace("Paris", "Perth")),
    ],
)
def test_other_data_is_noticed_and_another_format_is_not(saved, reviews, change):
    assert tellword.inspect(reviews, audit="audit.json", words="paris").rows
    with pytest.raises(tellword.TellwordError, match="not the data that was audited"):
        tellword.inspect(change(reviews), audit="audit.json", words="paris")
