"""The results of the `space` commands are typed values."""

import gzip
import json
import pickle

import programs
import pytest

from tellword.concepts.results import SPACE_RESULTS


@pytest.mark.parametrize("kind", SPACE_RESULTS)
def test_a_released_result_loads_pickles_and_prints(kind):
    path = programs.FIRST_RELEASE / f"{kind._command.replace(' ', '-')}.json.gz"
    saved = json.loads(gzip.decompress(path.read_bytes()))
    result = pickle.loads(pickle.dumps(kind._from_dict(saved)))
    assert result.to_dict() == saved | {"command": kind._command}
    assert str(result) == str(kind._from_dict(json.loads(result.to_json()))) != ""
