"""Published vector files."""

import gzip
import zipfile

import numpy as np
import pytest

from tellword import TellwordError, load_space
from tellword import space as commands

WORDS = ["the", "new york", " ", "#", "Été", "the", "1990"]
VALUES = np.round(np.random.default_rng(0).normal(size=(7, 4)), 3).astype(np.float32) * [1, 0, 1, 1]
KEPT = [0, 1, 2, 3, 4, 6]


def text(head="", separator=" ", end="\n"):
    rows = zip(WORDS, VALUES, strict=True)
    return (head + "".join(separator.join([w, *map(str, v)]) + end for w, v in rows)).encode()


@pytest.mark.parametrize("packing", ["plain", "gzip", "zip"])
@pytest.mark.parametrize(
    "content", [text(), text("7 4\n", end=" \r\n"), text("# Made up\n# dims: 4\n", "\t")]
)
def test_text_layouts_load_whole(tmp_path, content, packing):
    path = tmp_path / "vectors"
    path.write_bytes(gzip.compress(content) if packing == "gzip" else content)
    if packing == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("README.txt", "About")
            archive.writestr("inner/vectors.txt", content)
    space = load_space(path)
    assert space.words.to_list() == [WORDS[i] for i in KEPT]
    assert space.codes.toarray() == pytest.approx(VALUES[KEPT])
    assert space.lookup(["été", "the", "other"]).tolist() == [4, 0, -1]


def test_word2vec_binary(tmp_path):
    rows = (
        w.encode() + b" " + v.astype("<f4").tobytes() + b"\n"
        for w, v in zip(["a", "é"], VALUES, strict=False)
    )
    content = b"2 4\n" + b"".join(rows)
    (tmp_path / "v.bin").write_bytes(content)
    space = load_space(tmp_path / "v.bin")
    assert space.words.to_list() == ["a", "é"] and space.codes.toarray() == pytest.approx(
        VALUES[:2]
    )
    (tmp_path / "v.bin").write_bytes(content[:-6])
    with pytest.raises(TellwordError, match="word 2 of 2"):
        load_space(tmp_path / "v.bin")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text() + b"short 0.1 0.2\n", "Line 8"),
        (text() + b"long 0.1 0.2 0.3 0.4 0.5\n", "Line 8"),
        (text() + b"odd 0.1 nan 0.3 0.4\n", "Line 8"),
        (text("9 4\n"), "has 7 vectors"),
        (b"", "no vectors"),
    ],
)
def test_a_broken_file_names_its_line(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(TellwordError, match=message):
        load_space(tmp_path / "vectors")


@pytest.mark.parametrize("name", ["v.txt", "v.tsv", "v.vec", "v.vec.gz", "v.bin", "v.space"])
def test_a_converted_space_reads_back(tmp_path, name):
    (tmp_path / "given").write_bytes(text())
    if name == "v.bin":
        with pytest.raises(TellwordError, match="cannot hold 'new york'"):
            commands.convert(tmp_path / "given", write=tmp_path / name)
        (tmp_path / "given").write_bytes(text().replace(b"w y", b"w_y").replace(b"\n ", b"\n_"))
    result = commands.convert(tmp_path / "given", write=tmp_path / name)
    before, after = load_space(tmp_path / "given"), load_space(tmp_path / name)
    assert after.words.equals(before.words) and (after.codes != before.codes).nnz == 0
    assert [warning.code for warning in result.warnings] == ["repeated-words"]
