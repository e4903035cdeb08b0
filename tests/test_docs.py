"""The docs against the product."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import tellword

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["start", "effects", "choices"])
def test_a_guide_runs(page, tmp_path):
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    assert blocks
    for language, code in blocks:
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0 and "Do not rely" not in done.stdout, done.stderr


def test_every_warning_is_listed():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    listed = re.findall(
        r"^\| (`.*?) \|", (ROOT / "docs/python.md").read_text().partition("## Warn")[2], re.M
    )
    assert set(re.findall(r'Notice\(\s*"([a-z-]+)"', source)) == set(
        re.findall("`(.*?)`", "".join(listed))
    )


def test_the_public_surface_is_listed_and_loads():
    page = (ROOT / "docs/python.md").read_text()
    for name in tellword.__all__:
        assert getattr(tellword, name) is not None and re.search(rf"[`=]{name}\b", page), name


def test_the_reference_is_what_the_code_gives():
    made = runpy.run_path(str(ROOT / "tools/reference.py"))["page"]()
    assert made == (ROOT / "docs/reference.md").read_text("utf-8"), "Run make reference."


def test_every_link_and_every_page_that_the_code_names_exists():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/results/*.md")]
    for page in pages:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings]
            assert not anchor or anchor in slugs, (page, name, anchor)
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    assert all((ROOT / name).exists() for name in re.findall(r"docs/[\w-]+\.md", source))
