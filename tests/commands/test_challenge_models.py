"""A Hugging Face classifier, reached by its folder."""

import pytest
import torch
import transformers
from helpers import coin_frame
from tiny_models import save_encoder

import tellword


def test_a_classifier_gives_what_its_own_pipeline_gives(tmp_path):
    frame = coin_frame(60, 0)
    folder = save_encoder(tmp_path, [*frame["text"], "zebra"], "bert")
    asked = {"data": frame, "words": "zebra", "rename": {"LABEL_0": "b", "LABEL_1": "a"}}
    with pytest.raises(tellword.TellwordError, match="left random"):
        tellword.challenge(**asked, model=folder)
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    model.classifier.weight.data *= 30
    model.save_pretrained(folder := f"{folder}/tuned")
    transformers.AutoTokenizer.from_pretrained(tmp_path).save_pretrained(folder)
    with pytest.raises(tellword.TellwordError, match='--rename "LABEL_0=CLASS"'):
        tellword.challenge(frame, words="zebra", model=folder)
    pipeline = transformers.pipeline("text-classification", folder, top_k=None, device="cpu")
    (ours,), (theirs,) = (
        tellword.challenge(**asked, **way).results
        for way in ({"model": folder}, {"predict": pipeline})
    )
    assert ours["shift"] > 0 and ours["shift"] == pytest.approx(theirs["shift"], rel=0.05)
    assert ours["label"] == theirs["label"]
