"""Files that Dask's workers read for themselves must give just what a local run gives."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
import streamed
from helpers import codes, mostly, with_cities, with_suffix
from made_up_choices import FLAGS, items
from streamed import AUDIT

import tellword
from tellword import TellwordError
from tellword.auditing import examples, gains, readers
from tellword.base.progress import listening
from tellword.cues import phrase
from tellword.tables.distributed import files
from tellword.text.corpus import Corpus

frame = streamed.frame


@pytest.fixture(autouse=True)
def _small_samples(monkeypatch):
    """The command then has at hand only a part of the rows, as it has with millions."""
    sample = Corpus.sample
    monkeypatch.setattr(
        Corpus, "sample", lambda self, most, seed=0: sample(self, min(most, 300), seed)
    )
    monkeypatch.setattr("tellword.text.sampled.SampledCorpus.sample", Corpus.sample)
    monkeypatch.setattr(phrase, "_SAMPLE_TOKENS", 6_000)
    monkeypatch.setattr(examples, "_LIKELY_ROWS", 50)
    monkeypatch.setattr(readers, "MOST_FITTED", 300)
    monkeypatch.setattr("tellword.tables.limits.OPTIONS", 4)
    for module in (examples, gains, readers):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 300)


@pytest.fixture
def address(dask):
    return dask[0].scheduler.address


def shards(frame, folder, ending="parquet", count=3):
    folder.mkdir()
    writer = {"parquet": "write_parquet", "jsonl": "write_ndjson", "csv": "write_csv"}[ending]
    for number, part in enumerate(frame.iter_slices(-(-len(frame) // count))):
        getattr(part, writer)(folder / f"part-{number}.{ending}")
    return f"{folder}/*.{ending}"


def rounded(result):
    """Sums of fractions depend on the order of their terms."""
    summary = json.loads(result.to_json(), parse_float=lambda x: round(float(x), 5))
    return summary | {"settings": summary["settings"] | {"write": None, "write_test": None}}


def on_both(address, data, **options):
    result = tellword.audit(data, **options, scheduler=address)
    assert "read-by-command" not in codes(result)
    assert rounded(result) == rounded(tellword.audit(data, **options))
    return result


def test_groups_copies_and_a_test_set(frame, address, tmp_path, monkeypatch):
    rows = pl.int_range(pl.len())
    is_rare = (frame["label"] == "a").to_numpy() & (np.arange(1500) % 27 == 0)
    is_rare[:65] = False  # These rows get copies with other labels.
    frame = with_suffix(frame, is_rare, "xqz")
    copies = frame[5:65].with_columns(g=rows + 900, label=pl.Series(["B.", "a", "-"] * 20))
    test = with_suffix(frame[:300], np.arange(300) % 3 == 0, "too")
    monkeypatch.chdir(tmp_path)  # The workers stay in their own folder.
    shards(pl.concat([frame, copies]), tmp_path / "train")
    test = shards(test, tmp_path / "test", "jsonl", 2)
    result = on_both(address, "train", **AUDIT, test=test, seed=3)
    assert len(result.hygiene) == 5 and any(f.words == ["xqz"] for f in result.findings)
    again = pickle.loads(pickle.dumps(result))
    assert len(again.inspect(words="zebra", row=7).rows) > 100


def test_one_large_file_of_pairs_is_split(frame, address, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PART_ROWS", 400)
    premises = frame["text"].gather(np.arange(1500) % 500)
    pairs = frame.select(premise=premises, hypothesis="text", label="label").sort("label")
    pairs.write_parquet(tmp_path / "pairs.parquet", row_group_size=250)
    assert len(files.split(tmp_path / "pairs.parquet")) == 4
    assert "default-group" in codes(on_both(address, tmp_path / "pairs.parquet"))


def test_diagnose(frame, address, tmp_path):
    turned = frame[1100:].with_columns(pl.col("label").replace({"a": "b", "b": "a"}))
    asked = (
        shards(frame[:1100], tmp_path / "train"),
        shards(turned, tmp_path / "new"),
        "text",
        "label",
    )
    result = tellword.diagnose(*asked, scheduler=address)
    assert "read-by-command" not in codes(result) and result.causes and result.recommended
    assert rounded(result) == rounded(tellword.diagnose(*asked))


def test_choices(address, tmp_path):
    frame = items(700, 0, sizes=(2, 3), length=1.0, cue="zebra", first=0.5)
    frame = pl.concat([frame, frame[:40].with_columns(answer=pl.Series([0, None] * 20))])
    frame = frame.with_row_index("key")
    train, test = shards(frame, tmp_path / "a", "jsonl"), shards(frame[:90], tmp_path / "b")
    result = on_both(address, train, **FLAGS, id="key", test=test)
    assert any("zebra" in finding.words for finding in result.findings) and result.hygiene


def test_repair_writes_a_shard_for_each(address, tmp_path):
    frame = with_cities(1500, 0, 0.3)
    frame = with_suffix(frame, mostly(frame, "b", 0.2, 5), "muslim")
    frame = frame.with_columns(label=pl.when(pl.int_range(1500) % 50 > 0).then("label"))
    data, test = shards(frame, tmp_path / "a", "csv"), shards(frame[:200], tmp_path / "b", count=2)
    results = [
        tellword.repair(
            data,
            test=test,
            write=tmp_path / name,
            write_test=tmp_path / f"{name}-test",
            scheduler=scheduler,
        )
        for name, scheduler in [("there", address), ("here", None)]
    ]
    assert rounded(results[0]) == rounded(results[1]) and results[0].edited_rows > 100
    names = sorted(path.name for path in (tmp_path / "there").iterdir())
    assert names == [f"part-{number}.csv" for number in range(3)]
    for name in names:
        assert (tmp_path / "there" / name).read_text() == (tmp_path / "here" / name).read_text()
    assert pl.read_parquet(tmp_path / "there-test").equals(results[1].test_frame)
    assert results[0].frame.equals(results[1].frame)
    with pytest.raises(TellwordError, match="not empty"):
        tellword.repair(data, write=tmp_path / "there", scheduler=address)
    assert not list(tmp_path.glob(".*"))


def test_a_bad_row_names_its_file_and_line(frame, address, tmp_path):
    data = shards(frame, tmp_path / "a", "jsonl")
    with (tmp_path / "a" / "part-1.jsonl").open("a") as file:
        file.write("{broken\n")
    with pytest.raises(TellwordError, match=r"Line 501 of .*part-1\.jsonl"):
        tellword.repair(data, "text", "label", write=tmp_path / "out", scheduler=address)
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        ({"label": pl.col("id") / 7}, {}, "is a number"),
        ({"label": pl.concat_list("label")}, {}, "lists"),
        ({"text": pl.when(pl.col("id") > 250).then("text")}, {}, "part-0.parquet has no usable"),
        ({"guess": pl.col("label")}, {"predictions": "guess"}, "--predictions"),
    ],
)
def test_the_command_says_why_it_reads(frame, address, tmp_path, change, options, reason):
    data = shards(frame[:600].with_columns(**change), tmp_path / "a")
    result = tellword.audit(data, "text", "label", **options, scheduler=address)
    assert any(reason in w.message for w in result.warnings if w.code == "read-by-command")
    assert result.rows["read"] == 600


def test_files_that_the_workers_cannot_see(frame, address):
    """fsspec's memory is that of one process."""
    import fsspec

    for number in range(2):
        with fsspec.open(f"memory://unseen/{number}.csv", "wb") as file:
            frame[number::2].write_csv(file)
    heard = []
    with listening(lambda what, done, total: heard.append(what)):
        result = tellword.audit("memory://unseen/*.csv", "text", "label", scheduler=address)
    said = next(place for place, what in enumerate(heard) if "cannot read memory://unseen" in what)
    assert said < heard.index("Counting words") and result.rows["read"] == 1500


def test_an_address_and_a_killed_worker(frame, dask, address, tmp_path):
    """It comes last, since the cluster is then one worker short."""
    data, workers = "file://" + shards(frame, tmp_path / "a", "csv", 4), dask[1]

    def kill(what, done, total):
        if what == "Testing cues" and len(workers) == 2:
            workers.pop().kill()

    with listening(kill):
        on_both(address, data, **AUDIT)
    assert len(workers) == 1
