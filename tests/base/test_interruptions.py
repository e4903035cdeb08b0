"""Runs that are cut short by a signal or a full disk, and runs that share a cache."""

import errno
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import streamed

import tellword
from tellword import TellwordError
from tellword.base import cache, shelf

frame, whole, small_pieces = streamed.frame, streamed.whole, streamed.small_pieces


def names(folder):
    return sorted(path.name for path in folder.iterdir())


SLOW_WRITE = """
import time, tellword.repairing.columns as r, tellword.cli
added = r.AddedColumns.__call__
r.AddedColumns.__call__ = lambda *given: time.sleep(2) or added(*given)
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
