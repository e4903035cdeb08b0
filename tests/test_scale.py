"""Streaming, Dask, and runs that are cut short."""

import errno
import json
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, mostly, with_suffix
from hypothesis import given
from hypothesis import strategies as st

import tellword
from tellword import TellwordError
from tellword.auditing import study
from tellword.base import cache, shelf
from tellword.base import workers as cluster
from tellword.base.progress import listening
from tellword.stats import clustered as clustering
from tellword.tables import pages
from tellword.tables.reading import read_table
from tellword.text import tokens

AUDIT = {"text": "text", "label": "label", "group": "g", "meta": "source", "id": "id"}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def frame():
    frame = coin_frame(1500, 0)
    frame = with_suffix(
        frame, mostly(frame, "a", 0.2), "kind regards from the whole support team here"
    )
    frame = with_suffix(frame, mostly(frame, "b", 0.2, 1), "zebra")
    rows = pl.int_range(1500)
    source = pl.Series(np.where(mostly(frame, "a", 0.3, 2), "mail", "chat"))
    frame = frame.with_columns(g=rows % 400, id=rows + 7, source=source)
    return frame.with_columns(text=pl.when(rows % 97 > 0).then("text"))


@pytest.fixture(scope="module")
def whole(frame):
    return tellword.audit(frame, **AUDIT, test=frame[:300]).to_dict()


@pytest.fixture
def small_pieces(monkeypatch):
    """Many pages and batches, all of them on disk."""
    monkeypatch.setattr(tokens, "BATCH_BYTES", 9_000)
    monkeypatch.setattr(pages, "PAGE_ROWS", 130)
    monkeypatch.setattr(shelf, "MEMORY_BYTES", 0)


def assert_same(result, whole, exact=True):
    found = result.to_dict()
    for key in ("rows", "classes", "findings", "hygiene", "probes", "coverage"):
        a, b = (json.dumps(summary[key]) for summary in (found, whole))
        rounded = (json.loads(text, parse_float=lambda x: f"{float(x):.6e}") for text in (a, b))
        assert a == b if exact else next(rounded) == next(rounded)


@pytest.mark.parametrize("ending", ["csv", "ndjson", "parquet"])
def test_pages_and_batches_on_disk_give_the_same_audit(
    frame, whole, small_pieces, tmp_path, ending
):
    getattr(frame, f"write_{ending}")(tmp_path / "d")
    result = tellword.audit(tmp_path / "d", **AUDIT, test=frame[:300])
    corpus = result._studies[0].corpus
    assert min(len(corpus.shards), len(corpus.data.table.pages)) > 10 and len(result.findings) > 2
    assert_same(result, whole)


def test_clusters_dealt_into_buckets_give_the_same_audit(frame, whole, small_pieces, monkeypatch):
    monkeypatch.setattr(clustering, "BUCKET_WORDS", 2_000)
    assert_same(tellword.audit(frame, **AUDIT, test=frame[:300]), whole, exact=False)


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_a_streamed_repair_writes_the_same_file(frame, tmp_path, request, ending):
    frame.with_columns(late=pl.when(pl.col("id") > 1400).then(0.5)).write_ndjson(tmp_path / "d")
    for name in ("whole", "streamed"):
        tellword.repair(tmp_path / "d", "text", "label", write=tmp_path / f"{name}.{ending}")
        request.getfixturevalue("small_pieces")
    a, b = (
        getattr(pl, f"read_{ending}")(
            tmp_path / f"{n}.{ending}",
            **{} if ending == "parquet" else {"infer_schema_length": None},
        )
        for n in ("whole", "streamed")
    )
    assert a.equals(b) and a["late"].dtype == pl.Float64 and a["id"].equals(frame["id"])
    assert not a["text_masked"].str.contains("regards").any()


@given(st.lists(st.integers(0, 1499), max_size=30))
def test_any_rows_can_be_gathered_from_pages(frame, rows):
    table = read_table(frame)
    table.pages = [pages.Page.of(part, shelf.Shelf()) for part in table.frame.iter_slices(130)]
    assert table["text"].gather(rows).to_list() == [frame["text"][row] for row in rows]


@given(
    st.lists(st.text("abn't’_ <>/\né漢Σ0.", max_size=60) | st.text(), max_size=8),
    st.integers(1, 150),
)
def test_the_quick_tokeniser_agrees_with_the_pattern(texts, copies):
    column = pl.Series([f"{n} {text}" for n in range(copies) for text in texts], dtype=pl.String)
    words, found = tokens.Tokeniser().interned(column)
    expected = tokens.Tokeniser().split(column).to_list()
    assert words.gather(found.ids).to_list() == [word for row in expected for word in row]
    assert found.lengths.tolist() == found.counts.sum(axis=1).tolist() == list(map(len, expected))


def test_on_large_data_the_cues_that_say_most_are_kept(frame, monkeypatch):
    """The first two findings both have q = 0 at this size, so q could not rank them."""
    rng = np.random.default_rng(0)
    y = rng.random(40_000) < 0.5
    frame = pl.DataFrame({"text": np.char.add("x ", np.arange(40_000).astype(str)), "label": y})
    for word, lean in (("fair", 0.15), ("strong", 0.3), ("faint", 0.02)):
        has = rng.random(40_000) < np.where(y, 0.5 + lean, 0.5 - lean)
        frame = frame.with_columns(
            pl.col("text")
            + pl.Series(np.where(has, f" {word}", " ;"))
            + pl.Series(np.where(has, "", f" un{word}"))
        )
    monkeypatch.setattr(study, "_LARGE_ROWS", 1_000)
    monkeypatch.setattr(study, "_MOST_TELLS", 4)
    monkeypatch.setattr(study, "all_cues", lambda c, every=study.all_cues: every(c)[:1])
    result = tellword.audit(frame, "text", "label", expect="fair,strong")
    found = [(f.words[0], f.q) for f in result.findings if f.label == "true"]
    assert found == [("strong", 0), ("fair", 0)] and "findings-capped" in codes(result)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A real scheduler and two workers on loopback. Yields its address and the workers."""
    folder = tmp_path_factory.mktemp("dask")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", folder / "scheduler.json"]
    kinds = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *kind, *common], stderr=subprocess.DEVNULL)
        for kind in kinds
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(common[-1]), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, 60)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def tasks_done(client):
    return np.array(
        sorted(client.run(lambda dask_worker: dask_worker.state.executed_count).items())
    )[:, 1].astype(int)


def test_two_workers_give_the_same_results(frame, whole, small_pieces, dask):
    client, _ = dask
    question = frame.with_columns(t=pl.col("id") % 2, y=pl.col("id") % 7)
    runs = [
        lambda **where: tellword.audit(frame, **AUDIT, test=frame[:300], **where),
        lambda **where: tellword.effect(question, outcome="y", treatment="t", text="text", **where),
        lambda **where: tellword.validate(frame[:400], "text", scenario="null", draws=4, **where),
    ]
    first = tasks_done(client)
    for run in runs:
        before = tasks_done(client)
        assert run(scheduler=client.scheduler.address).to_dict() == run().to_dict()
        assert (tasks_done(client) - before).sum() >= 4
    assert (tasks_done(client) > first).all()


def test_a_workers_error_reaches_the_user(frame, dask):
    class Failing:
        name = "failing"

        def fit_predict(self, fold):
            raise TellwordError("It failed.")

    options = {"outcome": "g", "treatment": "label", "treated": "a", "model": Failing()}
    with pytest.raises(TellwordError, match="It failed"):
        tellword.effect(frame, **options, scheduler=dask[0].scheduler.address)


def test_killing_workers_mid_run(frame, whole, small_pieces, dask, tmp_path, monkeypatch):
    """One worker's death changes nothing. The last one's gives a message, and no file."""
    client, workers = dask

    def kill(what, done, total):
        if what == "Testing cues" and done == 3:
            workers.pop().kill()

    with listening(kill):
        result = tellword.audit(
            frame, **AUDIT, test=frame[:300], scheduler=client.scheduler.address
        )
        assert len(workers) == 1
        assert_same(result, whole)
        monkeypatch.setattr(cluster, "PATIENCE", 3)
        with pytest.raises(TellwordError, match="no workers"):
            tellword.repair(
                frame, "text", "label", write=tmp_path / "r.csv", scheduler=client.scheduler.address
            )
    assert not list(tmp_path.iterdir())


def test_a_wrong_address_gives_a_message(frame):
    with pytest.raises(TellwordError, match="No Dask scheduler"):
        tellword.audit(frame, "text", "label", scheduler="nonsense://")


SLOW_WRITE = """
import time, tellword.commands.repair as r, tellword.cli
masked = r.masked
r.masked = lambda *given: time.sleep(2) or masked(*given)
tellword.cli.main()
"""


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(frame, tmp_path, sent):
    frame[:200].write_csv(tmp_path / "d.csv")
    (tmp_path / "r.csv").write_text("old")
    command = [sys.executable, "-c", SLOW_WRITE, "repair", "d.csv", "--write", "r.csv"]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and len(list(tmp_path.iterdir())) < 3:
        time.sleep(0.02)
    process.send_signal(sent)
    assert b"Traceback" not in process.communicate()[1] and process.returncode not in (0, 1)
    assert names(tmp_path) == ["d.csv", "r.csv"]
    assert (tmp_path / "r.csv").read_text() == "old"


@pytest.mark.parametrize("name", ["r.csv", "r.parquet"])
def test_a_full_disk_gives_a_message_and_no_half_file(frame, tmp_path, cli, name):
    resource = pytest.importorskip("resource")
    frame.write_csv(tmp_path / "d.csv")
    limit = (resource.RLIMIT_FSIZE, (20_000, 20_000))
    done = cli(
        "repair", "d.csv", "--write", name, code=2, preexec_fn=lambda: resource.setrlimit(*limit)
    )
    assert re.search(f"Could not write {name}", done.stderr) and names(tmp_path) == ["d.csv"]


def test_a_full_scratch_folder_is_named(frame, small_pieces, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shelf.tempfile, "TemporaryFile", full)
    with pytest.raises(TellwordError, match="TMPDIR"):
        tellword.audit(frame, "text", "label")


def test_runs_can_share_a_cache_and_a_damaged_entry_is_a_miss(tmp_path):
    path = tmp_path / "new" / "entry"

    def use(number):
        cache.keep(path, {"a": np.full(50_000, number)}, {"number": number})
        arrays, notes = cache.recall(path)
        return (arrays["a"] == notes["number"]).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(60)))
    assert names(path.parent) == ["entry"]
    path.write_bytes(path.read_bytes()[:-1])
    assert cache.recall(path) is None
