"""Every published shape of some items is read alike, and shuffled without changing an answer."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellword import TellwordError
from tellword.repairing.choices.shuffling import shuffle
from tellword.repairing.choices.tables import repaired_table
from tellword.tables.choice_columns import choice_columns
from tellword.tables.choices.unrolling import label_options
from tellword.tables.reading import read_table

ITEMS = [([f"reply {n} {word}" for word in ("red", "green", "blue")], n % 3) for n in range(30)]
THREE = ["output_a", "output_b", "output_c"]


def in_columns(spell):
    return THREE, lambda own, at: dict(zip(THREE, own, strict=True)) | {"key": spell(own, at)}


def in_one(name, shape):
    return [name], lambda own, at: {name.split(".")[0]: shape(own), "key": "ABC"[at]}


def lettered(own):
    return [{"label": "ABC"[at], "text": text} for at, text in enumerate(own)]


SHAPES = {
    "from 0": in_columns(lambda own, at: at),
    "from 1": in_columns(lambda own, at: str(at + 1)),
    "floats": in_columns(lambda own, at: at + 1.0),
    "letters": in_columns(lambda own, at: f"({'abc'[at]})"),
    "ordinals": in_columns(lambda own, at: ["First", "Second", "Third"][at]),
    "column names": in_columns(lambda own, at: THREE[at]),
    "like column names": in_columns(lambda own, at: "model_" + "abc"[at]),
    "the text": in_columns(lambda own, at: own[at]),
    "a list": in_one("choices", list),
    "a printed list": in_one("choices", repr),
    "a dict": in_one("choices", lambda own: dict(zip("ABC", own, strict=True))),
    "records": in_one("choices", lettered),
    "lists in a record": in_one("choices", lambda own: {"text": own, "label": list("ABC")}),
    "a dotted list": in_one("c.text", lambda own: {"text": own, "label": list("ABC")}),
    "dotted records": in_one("q.choices.text", lambda own: {"choices": lettered(own)}),
    "dotted columns": (
        ["r.a", "r.b", "r.c"],
        lambda own, at: {"r": dict(zip("abc", own, strict=True)), "key": at},
    ),
}


def read(source, options=(), label="key", coding=None):
    table = read_table(source, keep_values=True)
    columns = choice_columns(table, list(options), [label] if label else [], [])
    return label_options(table, columns, coding, None)


def winners(data):
    return data.text("option", np.flatnonzero(data.labels["choice"] == 0)).to_list()


def saved(records, path):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def shuffled(data, seed=0):
    return repaired_table(data, {}, shuffle(data, None, seed))[0]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_read_and_shuffled_in_files_and_frames(shape, tmp_path):
    options, record = SHAPES[shape]
    records, right = [record(*item) for item in ITEMS], [own[at] for own, at in ITEMS]
    for source in (saved(records, tmp_path / "in.jsonl"), frame := pl.DataFrame(records)):
        data = read(source, options)
        assert winners(data) == right and len(data) == 90
        table = shuffled(data)
        assert table.frame().drop("tellword_order").schema == frame.schema
        assert not table.frame().drop("tellword_order").equals(frame)
        for ending in ("jsonl", "csv", "parquet"):
            (path := tmp_path / f"out.{ending}").unlink(missing_ok=True)
            table.write(path)
            again = read(path, options)
            assert winners(again) == right and again.items.coding == data.items.coding
            assert (
                np.bincount(again.facts["place"][again.labels["choice"] == 0]).tolist() == [10] * 3
            )


def test_what_belongs_to_an_option_moves_with_it_and_its_letter_stays():
    records = [
        {"choices": lettered(own), "scores": [len(t) for t in own], "key": "ABC"[at], "index": at}
        for own, at in ITEMS
    ]
    new = shuffled(read(pl.DataFrame(records), ["choices"])).frame()
    for row, (own, _) in zip(new.to_dicts(), ITEMS, strict=True):
        texts = [each["text"] for each in row["choices"]]
        assert [each["label"] for each in row["choices"]] == list("ABC")
        assert row["scores"] == list(map(len, texts)) and "ABC"[row["index"]] == row["key"]
        assert texts == [own[int(place) - 1] for place in row["tellword_order"].split()]


def test_a_users_own_frame_keeps_its_kind_and_its_codes():
    import datasets

    records = [
        {"a": own[0], "b": own[1], "by_a": "red", "by_b": "green", "key": at % 2}
        for own, at in ITEMS
    ]
    frame = pl.DataFrame(records)
    hub = datasets.Dataset.from_list(records).cast_column(
        "key", datasets.ClassLabel(names=["A", "B"])
    )
    for source in (frame.to_pandas().set_index(np.arange(30) * 2), hub, frame.to_arrow()):
        data = read(source, ["a", "b"])
        new = shuffled(data).as_given()
        assert type(new) is type(source) and winners(read(new, ["a", "b"])) == winners(data)
        rows = read_table(new).frame
        assert all(a.endswith(by) for a, by in rows.select("a", "by_a").rows())
        assert set(rows["by_a"]) == {"red", "green"}
    assert shuffled(read(hub, ["a", "b"])).as_given().features["key"] == hub.features["key"]


@settings(max_examples=15)
@given(st.lists(st.integers(2, 5), min_size=4, max_size=25), st.integers(0, 99))
def test_items_of_any_size_get_even_places_unless_an_option_points_at_others(sizes, seed):
    lists = [[f"word{n} x{at}" for at in range(size)] for n, size in enumerate(sizes)]
    lists += [["one", "two", "All of the above"], ["one", "two", "both A and B"], ["A) x", "B) y"]]
    data = read(pl.DataFrame({"o": lists, "key": "A"}), ["o"])
    new = shuffled(data, seed).frame()
    assert new["o"].to_list()[-3:] == lists[-3:]
    assert winners(read(new, ["o"])) == [own[0] for own in lists]
    for size in set(sizes):
        keys = new.head(-3).filter(pl.col("o").list.len() == size)["key"].to_list()
        assert np.ptp([keys.count(letter) for letter in "ABCDE"[:size]]) <= 1


def test_dialogues_and_messages_lose_their_shared_start():
    def chat(n, text):
        return [
            {"role": "user", "content": f"Question {n}?"},
            {"role": "assistant", "content": text},
        ]

    def plain(n, text):
        return f"\n\nHuman: Question {n}?\n\nAssistant: {text}"

    for spell in (chat, plain):
        rows = [
            {"chosen": spell(n, o[0]), "rejected": spell(n, o[1])} for n, (o, _) in enumerate(ITEMS)
        ]
        data = read(pl.DataFrame(rows), label=None)
        assert winners(data) == [own[0] for own, _ in ITEMS]
        assert "Question 4?" in data.items.prompts.gather([4])[0]


def test_ties_and_blanks_are_counted_and_written_back_unchanged():
    keys = ["1", "2"] * 12 + ["tie", "1.5", "", "NA", "tie (bothbad)", "2"]
    frame = pl.DataFrame(
        {"a": [o[0] for o, _ in ITEMS], "b": [o[1] for o, _ in ITEMS], "key": keys}
    )
    data = read(frame, ["a", "b"])
    assert data.accounting == {"read": 30, "used": 25, "dropped": {"tie": 3, "empty label": 2}}
    assert shuffled(data).frame().drop("tellword_order")[24:29].equals(frame[24:29])


def test_a_coding_that_could_be_read_in_two_ways_is_refused_with_the_flag():
    frame = pl.DataFrame({"o": [own for own, _ in ITEMS], "key": [1, 2] * 15})
    with pytest.raises(TellwordError, match=r"--answers from-0.*--answers from-1"):
        read(frame, ["o"])
    assert winners(read(frame, ["o"], coding="from-1"))[0] == "reply 0 red"
    with pytest.raises(TellwordError, match="name no option"):
        read(frame.with_columns(key=pl.lit("purple")), ["o"])


def test_items_that_share_a_prompt_or_their_options_share_a_cluster():
    lists, prompts = [own for own, _ in ITEMS], [f"question {n}" for n in range(30)]
    lists[1], prompts[3] = lists[0][::-1], prompts[2]
    data = read(pl.DataFrame({"o": lists, "question": prompts, "key": "A"}), ["o"])
    clusters = data.grouping.clusters[::3]
    assert clusters[0] == clusters[1] and clusters[2] == clusters[3] and len(set(clusters)) == 28
