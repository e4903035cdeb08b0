"""Preference data as it is published: lists of answers, tool calls, flags, ranks and subsets."""

import json

import numpy as np
import polars as pl
import pytest
from helpers import codes, noise_texts

import tellword
from tellword import TellwordError

ITEMS = 300
PAIR = {"choice": ["a", "b"], "text": "prompt"}


def texts(seed, shortest=6, longest=14):
    return noise_texts(ITEMS, np.random.default_rng(seed), shortest, longest)


@pytest.fixture(scope="module")
def pairs():
    """The longer answer wins four items in five, and stands first in two of three."""
    at, long, short = np.arange(ITEMS), texts(1, 20, 30), texts(2)
    long_is_first = at % 3 > 0
    a_wins = long_is_first == (at % 5 > 0)
    a, b = np.where(long_is_first, long, short), np.where(long_is_first, short, long)
    frame = pl.DataFrame({"prompt": texts(0), "a": a, "b": b})
    return frame.with_columns(winner=np.where(a_wins, "a", "b"))


A_WINS = pl.col("winner") == "a"


def audit_records(tmp_path, records, **options):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tellword.audit(tmp_path / "a.jsonl", **options)


@pytest.mark.parametrize("wrap", [str, lambda text: [{"role": "assistant", "content": text}]])
def test_each_answer_in_a_list_of_rejected_ones_is_an_option(wrap, tmp_path):
    records = [
        {"prompt": prompt, "chosen": [wrap(chosen)], "rejected": list(map(wrap, rejected))}
        for prompt, chosen, *rejected in zip(*map(texts, range(5)), strict=True)
    ]
    result = audit_records(tmp_path, records)
    assert result.classes == {"chosen": 300, "rejected": 900} and not result.findings
    records[7]["chosen"] *= 2
    with pytest.raises(TellwordError, match=r"row 7 .* not clear which one was chosen"):
        audit_records(tmp_path, records)


def openai(text, tool, query):
    call = {"type": "function", "function": {"name": tool, "arguments": json.dumps({"q": query})}}
    return [{"role": "assistant", "content": text, "tool_calls": [call] if tool else None}]


def in_parts(text, tool, query):
    parts = [{"type": "text", "text": text}] * bool(text)
    parts += [{"type": "tool_use", "name": tool, "input": {"q": query}}] * bool(tool)
    return [{"role": "assistant", "content": parts}]


@pytest.mark.parametrize("message", [openai, in_parts])
def test_a_tools_name_and_the_call_itself_are_cues(message, tmp_path):
    rows = list(zip(*map(texts, range(4)), strict=True))
    both = [
        {"chosen": message(a, "lookup", c), "rejected": message(b, "delete", d)}
        for a, b, c, d in rows
    ]
    (name,) = (f for f in audit_records(tmp_path, both).findings if f.label == "chosen")
    assert (name.words[0], name.rows, name.rate) == ("lookup", 300, 1)
    half = [
        {
            "chosen": message(None, "lookup", a) if at % 2 else message(a, None, None),
            "rejected": message(b, None, None),
        }
        for at, (a, b, _, _) in enumerate(rows)
    ]
    found = [(f.title, f.rows, f.label) for f in audit_records(tmp_path, half).findings]
    assert ("calls a tool", 150, "chosen") in found


@pytest.mark.parametrize("name", ["a_wins", "firstIsBetter", "winner_a", "labels", "y"])
@pytest.mark.parametrize("kind", [pl.Int8, pl.Boolean])
def test_a_flag_for_the_winner_is_refused_until_its_side_is_given(pairs, name, kind):
    frame = pairs.with_columns(A_WINS.cast(kind).alias(name)).drop("winner")
    with pytest.raises(TellwordError, match="--answers first-wins"):
        tellword.audit(frame, **PAIR, label=name)
    assert (
        tellword.audit(frame, **PAIR, label=name, answers="first-wins").baselines["longest"] == 0.8
    )


def test_under_the_name_label_one_is_the_second_option(pairs):
    frame = pairs.with_columns(label=(~A_WINS).cast(int))
    assert tellword.audit(frame, **PAIR, label="label").baselines["longest"] == 0.8


def test_a_column_that_names_the_winner_is_not_passed_over(pairs):
    with pytest.raises(TellwordError, match="--label winner"):
        tellword.audit(pairs, **PAIR)


@pytest.mark.parametrize(
    ("name", "if_a_wins"), [("human_ranking", [0, 1]), ("rank", [1, 2]), ("scores", [7.5, 3.0])]
)
def test_the_winner_can_be_given_by_ranks_or_scores(pairs, name, if_a_wins):
    numbers = pl.when(A_WINS).then(if_a_wins).otherwise(if_a_wins[::-1])
    frame = pairs.select("prompt", numbers.alias(name), response=pl.concat_list("a", "b"))
    assert tellword.audit(frame, choice="response", label=name).baselines["longest"] == 0.8


def test_of_three_options_ranks_and_an_order_are_told_apart_by_the_user():
    options = list(zip(texts(1), texts(2, 20, 30), texts(3), strict=True))
    frame = pl.DataFrame({"response": list(map(list, options)), "ranking": [[1, 2, 0]] * ITEMS})
    with pytest.raises(TellwordError, match=r"--answers ranks .* --answers order"):
        tellword.audit(frame, choice="response", label="ranking")
    for coding, longest in (("order", 1), ("ranks", 0)):
        result = tellword.audit(frame, choice="response", label="ranking", answers=coding)
        assert result.baselines["longest"] == longest


def by_subset(long_wins):
    long, short = texts(1, 20, 30), texts(2)
    columns = {
        "chosen": np.where(long_wins, long, short),
        "rejected": np.where(long_wins, short, long),
    }
    return pl.DataFrame({"prompt": texts(0), **columns, "subset": ["chat", "maths"] * 150})


def test_length_can_win_in_one_subset_and_lose_in_another():
    at = np.arange(ITEMS)
    frame = by_subset((at % 2 == 0) ^ (at % 25 == 0))
    result = tellword.audit(frame, meta="subset", test=frame[:100])
    assert {(f.title, f.rows, round(f.rate, 2), f.verdict) for f in result.findings} == {
        ("length: where subset is chat, the longest option", 150, 0.96, "suspect"),
        ("length: where subset is maths, the shortest option", 150, 0.96, "suspect"),
    }
    with pytest.raises(TellwordError, match="has no column 'subset'"):
        tellword.audit(frame, meta="subset", test=frame.drop("subset"))
    assert tellword.load(result.to_dict()).findings[0].cue == result.findings[0].cue
    repaired = tellword.repair(frame, meta="subset").repaired
    assert [round(each["weighted_rate"], 1) for each in repaired] == [0.5, 0.5]


def test_subsets_that_agree_are_one_finding_and_chance_makes_few():
    (found,) = tellword.audit(by_subset(np.arange(ITEMS) % 7 > 0), meta="subset").findings
    assert found.title == "length: the longest option"
    flips = (np.random.default_rng(seed).random(ITEMS) < 0.5 for seed in range(20))
    assert sum(bool(tellword.audit(by_subset(own), meta="subset").findings) for own in flips) <= 2


def test_items_with_two_equal_options_are_counted(pairs):
    frame = pairs.with_columns(b=pl.when(pl.int_range(ITEMS) % 15 == 3).then("a").otherwise("b"))
    result = tellword.audit(frame, **PAIR, label="winner")
    (entry,) = result.hygiene
    assert (entry["kind"], entry["rows"], entry["examples"][0]) == ("equal-options", 20, 3)
    assert "20 rows have two equal options" in str(result)


FOLLOWERS = {
    "left_score": pl.when(A_WINS).then(9).otherwise(1),
    "annotator2": pl.when(A_WINS ^ (pl.int_range(ITEMS) % 7 == 0))
    .then(pl.lit("a"))
    .otherwise(pl.lit("b")),
    "margin": pl.when(A_WINS).then(1).otherwise(-1) * (1 + pl.int_range(ITEMS) % 7),
    "lengths": pl.concat_list(pl.col("a").str.len_chars(), pl.col("b").str.len_chars()),
}


@pytest.mark.parametrize("name", FOLLOWERS)
def test_the_order_stays_and_a_shuffle_that_would_leave_a_column_behind_is_refused(pairs, name):
    frame = pairs.with_columns(FOLLOWERS[name].alias(name))
    assert tellword.repair(frame, **PAIR, label="winner").frame[frame.columns].equals(frame)
    with pytest.raises(TellwordError, match=f"cannot be shuffled.*{name}"):
        tellword.repair(frame, **PAIR, label="winner", shuffle=True)


def test_a_shuffle_moves_the_columns_that_it_understands(pairs):
    frame = pairs.with_columns(
        a_wins=A_WINS, size_a=pl.col("a").str.len_chars(), size_b=pl.col("b").str.len_chars()
    ).with_row_index("id")
    new = tellword.repair(frame, **PAIR, label="winner", shuffle=True).frame
    assert new["a_wins"].sum() == 150 and (new["a_wins"] == (new["winner"] == "a")).all()
    assert (new["size_a"] == new["a"].str.len_chars()).all() and new["id"].equals(frame["id"])


def test_an_item_stays_if_an_option_or_an_explanation_refers_to_a_place():
    pointing = ["Neither of the first two", "A and C only", "The former", "Either of the above"]
    options = [list(own) for own in zip(texts(1), texts(2), texts(3), strict=True)]
    for own, last in zip(options, pointing, strict=False):
        own[-1] = last
    why = ["It follows."] * 4 + ["So the answer is (A).", "B is too vague.", "The first one fits."]
    frame = pl.DataFrame({"question": texts(0), "options": options, "answer": "A"})
    frame = frame.with_columns(why=pl.Series(why).extend_constant("It follows.", ITEMS - len(why)))
    result = tellword.repair(frame, choice="options", label="answer", shuffle=True)
    assert result.frame[: len(why)][frame.columns].equals(frame[: len(why)])
    assert (result.frame["answer"] == "A").mean() < 0.4 and "cannot-shuffle" in codes(result)
