"""Who does the work on Dask, and whether the findings are those of a local run.

Parquet shards are audited here, and by a scheduler with two workers on this machine. The largest
set is audited twice more: with one worker killed, and through a link of 20 Mbit/s.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from common import arguments, header, measured, row
from distributed import Client
from scale import short_rows

LINK_BYTES = 20e6 / 8  # A second.


@contextmanager
def cluster(folder):
    """Yields the scheduler's address, and the processes of the scheduler and the workers."""
    (file := folder / "scheduler.json").unlink(missing_ok=True)
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    processes = [
        psutil.Popen(
            [sys.executable, "-m", "dask", *kind, *common, "--scheduler-file", file],
            stderr=subprocess.DEVNULL,
        )
        for kind in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, 60)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def slow_link(address):
    """The address of a relay to the scheduler, and a list of the sizes of what it has carried."""
    loop, carried = asyncio.new_event_loop(), []

    async def carry(reader, writer, line):
        with suppress(OSError):
            while block := await reader.read(2**16):
                async with line:  # All connections share it.
                    await asyncio.sleep(len(block) / LINK_BYTES)
                carried.append(len(block))
                writer.write(block)
                await writer.drain()
        writer.close()

    async def relay(reader, writer):
        theirs = await asyncio.open_connection("127.0.0.1", int(address.rpartition(":")[2]))
        await asyncio.gather(carry(reader, theirs[1], up), carry(theirs[0], writer, down))

    up, down = asyncio.Lock(), asyncio.Lock()
    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"tcp://127.0.0.1:{server.sockets[0].getsockname()[1]}", carried


def audit(shards, *flags):
    """The result, and the command's seconds, CPU seconds and peak megabytes."""
    command = ["tellword", "audit", shards, "--text", "text", "--label", "label", "--json", *flags]
    printed, *spent = measured([sys.executable, "-m", *command])
    return json.loads(printed), list(map(round, spent))


def on_dask(folder, shards, local, kill_after=None, is_slow=False):
    with cluster(folder) as (address, processes):

        def clocks():
            return np.array(
                [sum(each.cpu_times()[:2]) for each in processes[: 2 if kill_after else 3]]
            )

        address, carried = slow_link(address) if is_slow else (address, [])
        if kill_after:
            threading.Timer(kill_after, processes[2].kill).start()
        before = clocks()
        result, spent = audit(shards, "--scheduler", address)
        scheduler, *workers = clocks() - before
        memory = sum(each.memory_info().rss for each in processes[1 : 1 + len(workers)]) / 2**20
    how = "one worker killed" if kill_after else "two workers"
    how = f"20 Mbit/s, {sum(carried) / 1e6:.0f} MB in all" if is_slow else how
    others = map(round, (sum(workers), memory, scheduler))
    row(result["rows"]["read"], how, *spent, *others, "yes" if result == local else "NO")
    return spent[0]


def main(data, sizes, hard):
    header(
        *("Rows", "Run", "Seconds", "Command, CPU s", "Command, MB"),
        *("Workers, CPU s", "Workers, MB at the end", "Scheduler, CPU s", "Same JSON"),
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in sizes:
            (shards := folder / str(size)).mkdir()
            for number, part in enumerate(short_rows(data, size)):
                part.write_parquet(shards / f"{number:04}.parquet")
            local, spent = audit(shards)
            row(size, "local", *spent, "", "", "", "")
            seconds = on_dask(folder, shards, local)
        if hard:
            on_dask(folder, shards, local, kill_after=seconds / 2)
            on_dask(folder, shards, local, is_slow=True)


if __name__ == "__main__":
    given = arguments(__doc__, rows="500000,5000000", easy=False)
    main(given.data, [int(size) for size in given.rows.split(",")], not given.easy)
