"""What `load` says of files that are no result. tests/promises has the round trips."""

import pytest

import tellword


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "not the whole JSON"),
        ("[1, 2]", "not the whole JSON"),
        ('{"format": 1, "command": "audit", "warnings": []}', "not the whole JSON"),
        ('{"format": 2, "command": "audit"}', "later Tellword"),
        ('{"format": 1, "command": "divine"}', "later Tellword"),
        (None, "Could not read"),
    ],
)
def test_a_file_that_is_no_result_gets_a_message(tmp_path, content, message):
    if content is not None:
        (tmp_path / "saved.json").write_text(content)
    with pytest.raises(tellword.TellwordError, match=message):
        tellword.load(tmp_path / "saved.json")
