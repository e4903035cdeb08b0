"""Dask, with a real scheduler and workers."""

import os
import time

import numpy as np
import polars as pl
import pytest
import streamed
from distributed import versions
from streamed import AUDIT, assert_same

import tellword
from tellword import TellwordError
from tellword.base import workers as spreading
from tellword.base.progress import listening

frame, whole, small_pieces = streamed.frame, streamed.whole, streamed.small_pieces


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


def test_the_folds_on_a_worker_share_one_copy_of_the_features(frame, dask, tmp_path):
    class Telling:
        name = "telling"

        def fit_predict(self, fold):
            features = fold.inputs.tfidf
            (tmp_path / f"{os.getpid()} {id(features)} {fold.test[0]}").touch()
            return tellword.Predictions(*np.full((3, len(fold.test)), 0.5))

    options = {"outcome": "g", "treatment": "label", "treated": "a", "text": "text", "folds": 6}
    tellword.effect(frame, **options, model=Telling(), scheduler=dask[0].scheduler.address)
    workers, copies, folds = zip(*(path.name.split() for path in tmp_path.iterdir()), strict=True)
    assert len(folds) == 6 and str(os.getpid()) not in workers
    assert len(set(zip(workers, copies, strict=True))) == len(set(workers))


def test_a_workers_error_reaches_the_user(frame, dask):
    class Failing:
        name = "failing"

        def fit_predict(self, fold):
            raise TellwordError("It failed.")

    options = {"outcome": "g", "treatment": "label", "treated": "a", "model": Failing()}
    with pytest.raises(TellwordError, match="It failed"):
        tellword.effect(frame, **options, scheduler=dask[0].scheduler.address)


def test_a_result_that_is_slow_to_arrive_is_fetched_once(dask):
    class Slow:
        def __reduce__(self):
            time.sleep(1.5)
            return str, ("arrived",)

    with spreading.connected(dask[0].scheduler.address):
        assert list(spreading.spread(lambda _: Slow(), [0])) == ["arrived"]


def test_what_a_worker_lacks_is_named(dask, tmp_path, monkeypatch):
    address = dask[0].scheduler.address
    with spreading.connected(address):
        with pytest.raises(TellwordError, match=r"failed on a worker.*absent\.txt"):
            list(spreading.spread(open, [tmp_path / "absent.txt"]))
        with pytest.raises(TellwordError, match=r"lacks a package.*absent_extra"):
            list(spreading.spread(__import__, ["absent_extra"]))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "encoder").mkdir()
    with (
        pytest.raises(TellwordError, match=r"no folder '\./encoder'"),
        spreading.connected(address, "./encoder"),
    ):
        pass
    with monkeypatch.context() as patch:
        patch.setattr(tellword, "__file__", str(tmp_path / "__init__.py"))
        with pytest.raises(TellwordError, match="same commit"), spreading.connected(address):
            pass
    real = versions.get_package_info
    monkeypatch.setattr(
        versions,
        "get_package_info",
        lambda p: {n: v + "0" * (n == "tellword") for n, v in real(p).items() if v},
    )
    with (
        pytest.raises(TellwordError, match=r"has tellword .*tellword=="),
        spreading.connected(address),
    ):
        pass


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
        monkeypatch.setattr(spreading, "PATIENCE", 3)
        with pytest.raises(TellwordError, match="no workers"):
            tellword.repair(
                frame, "text", "label", write=tmp_path / "r.csv", scheduler=client.scheduler.address
            )
    assert not list(tmp_path.iterdir())


def test_a_wrong_address_gives_a_message(frame):
    with pytest.raises(TellwordError, match="No Dask scheduler"):
        tellword.audit(frame, "text", "label", scheduler="nonsense://")
