"""The embedding cache."""

import shutil

import numpy as np
from helpers import noise_texts
from tiny_models import save_encoder

from tellword.encoders import texts as encoder


def test_embeddings_are_cached_by_content(tmp_path, monkeypatch):
    monkeypatch.setenv("TELLWORD_CACHE", str(tmp_path / "cache"))
    texts, encoded, embed = noise_texts(130, np.random.default_rng(0)), [], encoder.embed
    tiny = save_encoder(tmp_path / "tiny", texts, "bert")
    monkeypatch.setattr(encoder, "embed", lambda *a: encoded.append(len(a[2])) or embed(*a))
    first = encoder.Encoder(tiny, texts[:100], 30, "cpu").frozen
    moved = shutil.copytree(tiny, tmp_path / "moved")
    second = encoder.Encoder(str(moved), texts[120:49:-1], 30, "cpu").frozen
    assert encoded == [100, 21] and (second[21:] == first[:49:-1]).all()
    other = save_encoder(moved, texts, "roberta")
    assert encoder.Encoder(other, texts[:100], 30, "cpu").frozen.any() and encoded[-1] == 100
