"""A Hugging Face classifier, reached by its folder."""

import numpy as np
import polars as pl
import pytest
import tokenizers
import torch
import transformers
from helpers import coin_frame
from tiny_models import save_encoder

import tellword
from tellword.asking import networks
from tellword.asking.prompts import prompts_of
from tellword.auditing.reading import read_data
from tellword.options.auditing import StudyOptions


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
    pipeline = transformers.pipeline("text-classification", folder, device="cpu")
    (ours,), (theirs,) = (
        tellword.challenge(**asked, **way).results
        for way in ({"model": folder}, {"predict": pipeline})
    )
    assert ours["shift"] > 0 and ours["shift"] == pytest.approx(theirs["shift"], rel=1e-3)
    assert ours["label"] == theirs["label"]


WORDS = [
    "<pad>",
    "<end>",
    "<user>",
    "<assistant>",
    "<system>",
    "why",
    "because",
    "so",
    "be",
    "kind",
]
LEFT = {"tokenizer_options": {"padding_side": "left"}}
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def saved(folder, kind, tokenizer_options=(), **options):
    """A classifier with random weights, whose tokenizer adds no token and states no limit."""
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({w: i for i, w in enumerate(WORDS)}, "so")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", eos_token="<end>", **dict(tokenizer_options)
    )
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(WORDS), pad_token_id=0, initializer_range=0.5, **SIZES | options
    )
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gpt2", LEFT),
        ("bert", {"problem_type": "regression", "intermediate_size": 8}),
        ("xlnet", LEFT | {"d_head": 8, "d_model": 16, "n_head": 2, "d_inner": 8}),
        ("roberta", {"max_position_embeddings": 20, "intermediate_size": 8}),
    ],
)
def test_any_network_scores_a_batch_as_its_pipeline_scores_each_text(tmp_path, kind, options):
    saved(tmp_path, kind, **options)
    texts = ["why so", "be kind because so why", "kind"]
    predict = networks.of_pipeline(networks.load_pipeline(str(tmp_path), "cpu"))
    own = transformers.pipeline("text-classification", str(tmp_path), top_k=None, device="cpu")
    ours = predict([*texts, "so " * 3000])  # The last is past every limit.
    for text, scores in zip(texts, ours, strict=False):
        expected = {each["label"]: each["score"] for each in own([text])[0]}
        assert {each["label"]: each["score"] for each in scores} == pytest.approx(
            expected, abs=1e-4
        )
    assert len(predict([("why", "so " * 3000), ("why", "kind")])) == 2


def test_a_network_keeps_its_number_type_and_a_missing_device_is_named(tmp_path):
    saved(tmp_path, "gpt2").to(torch.bfloat16).save_pretrained(tmp_path)
    assert networks.load_pipeline(str(tmp_path), "auto").model.dtype == torch.bfloat16
    with pytest.raises(tellword.TellwordError, match="cuda:99"):
        networks.load_pipeline(str(tmp_path), "cuda:99")


def said(role, content):
    return {"role": role, "content": content}


@pytest.mark.parametrize(
    ("prompt", "answers", "tokens"),
    [
        ("why ", ["because so", "so"], "why because so <end>"),
        (
            [said("system", "be kind"), said("user", "why")],
            [[said("assistant", "because")], [said("assistant", "so")]],
            "<system> be kind <user> why <assistant> because",
        ),
    ],
)
def test_a_reward_model_reads_the_tokens_that_trl_trains_it_on(tmp_path, prompt, answers, tokens):
    """benchmarks/challenge.py checks this against TRL itself."""
    template = "{% for m in messages %}<{{ m.role }}> {{ m.content }} {% endfor %}"
    model = saved(tmp_path, "gpt2", {"chat_template": template}, num_labels=1)
    row = {"prompt": prompt, "chosen": answers[0], "rejected": answers[1]}
    more = [
        row | {"prompt": f"{n}" if isinstance(prompt, str) else [said("user", f"{n}")]}
        for n in range(40)
    ]
    data = read_data(StudyOptions(pl.DataFrame([row, *more]))).corpus.data
    pipeline = networks.load_pipeline(str(tmp_path), "cpu")
    pair = (
        prompts_of(data, np.array([0]))[0],
        "because so" if isinstance(prompt, str) else "because",
    )
    expected = model(torch.tensor([[WORDS.index(word) for word in tokens.split()]])).logits.item()
    found = networks.of_reward_network(pipeline.tokenizer, pipeline.model)([pair])
    assert found[0][0] == pytest.approx(expected, abs=1e-5)
