"""The docs against the product, and the promises about programs and stored files."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import tellword
from tellword.spaces.storage import save_space

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["tutorial", "sign-off", "referee"])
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
    listed = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/warnings.md").read_text(), re.M)
    assert set(re.findall(r'Notice\(\s*"([a-z-]+)"', source)) == set(
        re.findall("`(.*?)`", "".join(listed))
    )


def test_the_public_surface_is_listed_and_loads():
    page = (ROOT / "docs/api.md").read_text()
    for name in tellword.__all__:
        assert getattr(tellword, name) is not None and re.search(rf"[`=]{name}\b", page), name


def test_a_space_in_format_1_opens(tmp_path):
    header = {
        "format": 1,
        "name": "tiny",
        "dims": 2,
        "scale": 0.5,
        "tokeniser": "words",
        "about": {},
    }
    tensors = {
        "words": np.frombuffer('["red","thé","tea"]'.encode(), np.uint8),
        "values": np.array([2, 1, 4], np.uint8),
        "dims": np.array([0, 1, 1], np.uint8),
        "ends": np.array([0, 1, 2, 3], np.uint8),
    }
    save_file(tensors, tmp_path / "old", {"tellword-space": json.dumps(header)})
    save_space(tellword.load_space(tmp_path / "old"), tmp_path / "new")
    for name in ("old", "new"):
        dims = tellword.space.show(tmp_path / name, word="tea").dims
        assert dims == [{"id": 1, "value": 2.0, "words": ["tea", "thé"]}]
    save_file(tensors, tmp_path / "later", {"tellword-space": json.dumps(header | {"format": 2})})
    with pytest.raises(tellword.TellwordError, match="later Tellword"):
        tellword.load_space(tmp_path / "later")


def test_accepted_findings_in_format_1_still_match(reviews, tmp_path):
    """The id is written out, so that a change to ids or to the built-in space cannot pass
    unseen."""
    (tmp_path / "ok.json").write_text('{"format": 1, "accepted": [{"id": "concept-120-30ccd9"}]}')
    result = tellword.audit(reviews, "review", "label", accepted=tmp_path / "ok.json")
    assert [f.words[0] for f in result.findings if f.accepted] == ["barcelona"]
