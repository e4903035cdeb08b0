"""Marks, search and the quiz in Firefox. Playwright cannot drive its stock build."""

import json
import os
import shutil
import socket

import pytest
from common import without_probes
from helpers import with_cities

from tellword.views.space import quiz_page

OFFLINE = {"network.proxy.type": 1, "network.proxy.failover_direct": False}
OFFLINE |= {f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("firefox")


@pytest.fixture(scope="module")
def firefox(folder):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox on PATH")
    from marionette_driver.marionette import Marionette

    with socket.socket() as free, socket.socket() as closed:
        free.bind(("127.0.0.1", 0))
        closed.bind(("127.0.0.1", 0))  # It takes no connection, so Firefox reaches nothing.
        port, proxy = free.getsockname()[1], closed.getsockname()[1]
        free.close()
        prefs = OFFLINE | {f"network.proxy.{kind}_port": proxy for kind in ("http", "ssl")}
        prefs |= {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
        prefs |= {"browser.download.alwaysOpenPanel": False}
        log = str(folder / "gecko.log")
        client = Marionette(port=port, bin=path, headless=True, prefs=prefs, gecko_log=log)
        client.start_session()
        client.timeout.implicit = 10
        yield client
        client.cleanup()


def open_tab(firefox, folder, html):
    (folder / "page.html").write_text(html, "utf-8")
    firefox.switch_to_window(handle := firefox.open(type="tab")["handle"])
    firefox.navigate((folder / "page.html").as_uri())
    return handle


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def wait_for(firefox, condition):
    from marionette_driver import Wait

    return Wait(firefox, timeout=15).until(lambda _: condition())


def saved(firefox, folder, name):
    def content():
        return next((own for path in folder.glob(name) if (own := path.read_text())), None)

    return json.loads(wait_for(firefox, content))


@pytest.fixture(scope="module")
def result():
    return without_probes(with_cities(2_000, 0, 0.2), "text")


def test_marks_of_two_tabs_add_up(firefox, folder, result):
    story = f"#{result.stories[0].id}"
    first = open_tab(firefox, folder, result.to_html())
    find(firefox, f"{story} [value=repair]").click()
    open_tab(firefox, folder, result.to_html())
    find(firefox, f"{story} :is(textarea, [type=text])").send_keys("Ask")
    firefox.switch_to_window(first)
    note = find(firefox, f"{story} :is(textarea, [type=text])")
    wait_for(firefox, lambda: note.get_property("value") == "Ask")
    find(firefox, "#download").click()
    line = saved(firefox, folder, "marks.json")["accepted"][0]
    assert (line["mark"], line["note"]) == ("repair", "Ask")


def test_search_finds_a_word_and_says_when_there_is_none(firefox, folder, result):
    open_tab(firefox, folder, result.to_html())
    find(firefox, "#search").send_keys(f"{result.stories[0].words[0]}'s")
    assert wait_for(firefox, lambda: "Showing" in find(firefox, "#status").text)
    assert not find(firefox, "#absent").text
    find(firefox, "#search").send_keys(" unicorn")
    assert wait_for(firefox, lambda: "is in no finding" in find(firefox, "#absent").text)


def test_a_closed_quiz_resumes_and_saves(firefox, folder):
    html = quiz_page("q", [["ant", "cat", "dog", "fox", "owl"]])
    open_tab(firefox, folder, html)
    find(firefox, "#judge").send_keys("A")
    find(firefox, ".question label:nth-of-type(3)").click()
    firefox.switch_to_window(firefox.close()[0])
    open_tab(firefox, folder, html)
    find(firefox, "#resume").click()
    find(firefox, "#save").click()
    assert saved(firefox, folder, "answers*.json")["answers"] == [2]
