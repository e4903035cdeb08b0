import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tellword
from tellword import examples

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["TELLWORD_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    if not DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def reviews():
    return examples.reviews(1_500)


@pytest.fixture(scope="session")
def audited(reviews):
    return tellword.audit(reviews, "review", "label")


@pytest.fixture(scope="session")
def cities():
    return {city.lower() for city in examples.CITIES}


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in an empty folder."""

    def run(*arguments, code=0, **options):
        command = [sys.executable, "-m", "tellword", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, **options)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr and "This is a bug" not in done.stderr
        if "--json" in arguments and code < 2:
            done.json = json.loads(done.stdout, parse_constant=pytest.fail)
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Chromium on PATH or in CHROMIUM"
        )
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens HTML from a file, and fails on any error, dialog or request for another file."""
    page, problems = browser.new_page(), []

    def is_own(url):
        return url.partition("#")[0].endswith("page.html")

    page.set_default_timeout(15_000)
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: is_own(request.url) or problems.append(request))

    def show(html):
        (tmp_path / "page.html").write_text(html, "utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    page.close()
    assert not problems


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
