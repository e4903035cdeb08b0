"""A model that would give a meaningless answer is refused, and each cause has its own cure."""

import http.server
import json
import shutil
import socket
import threading
from pathlib import Path

import huggingface_hub
import numpy as np
import polars as pl
import pytest
import torch
import transformers
from helpers import noise_texts
from safetensors.torch import load_file, save_file
from tiny_models import save_encoder

from tellword import TellwordError
from tellword.concepts import adapted
from tellword.encoders.loading import load_encoder
from tellword.encoders.texts import Encoder
from tellword.encoders.words import encode_words
from tellword.text.tokens import Tokeniser

TEXTS = noise_texts(40, np.random.default_rng(0))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("tiny"), TEXTS, "bert")


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    monkeypatch.setenv("TELLWORD_CACHE", str(tmp_path / "cache"))
    return Path(shutil.copytree(original, tmp_path / "model"))


def without_tokeniser(folder):
    for path in [*folder.glob("token*"), *folder.glob("vocab*")]:
        path.unlink()


def with_other_names(folder):
    weights = load_file(folder / "model.safetensors")
    save_file(
        {f"mine.{key}": value for key, value in weights.items()}, folder / "model.safetensors"
    )


def cut_off(folder):
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:-99])


def with_own_code(folder):
    own = {"model_type": "mine", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(own))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (without_tokeniser, "no tokeniser files"),
        (with_other_names, "would be left random"),
        (cut_off, "cut off or damaged"),
        (with_own_code, "code of its own"),
    ],
)
def test_a_folder_that_is_not_a_whole_model(folder, damage, message, capsys):
    damage(folder)
    with pytest.raises(TellwordError, match=message):
        load_encoder(str(folder))
    assert not capsys.readouterr().out


def test_a_classifier_needs_its_trained_head(folder):
    with pytest.raises(TellwordError, match="would be left random"):
        load_encoder(str(folder), "AutoModelForSequenceClassification")


def test_the_callers_settings_are_left_as_they_were(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.parent))
    monkeypatch.setattr(torch.cuda, "manual_seed_all", pytest.fail)
    transformers.logging.enable_progress_bar()
    level, state = transformers.logging.get_verbosity(), torch.get_rng_state()
    load_encoder("~/model")
    assert transformers.logging.get_verbosity() == level and torch.get_rng_state().equal(state)
    assert transformers.logging.is_progress_bar_enabled()
    assert not huggingface_hub.utils.are_progress_bars_disabled()


def test_a_cached_model_or_revision_loads_without_the_network(folder, tmp_path, monkeypatch):
    cached = tmp_path / "hub" / "models--some--model"
    shutil.copytree(folder, cached / "snapshots" / ("a" * 40))
    (cached / "refs").mkdir()
    for revision in ("main", "v2"):
        (cached / "refs" / revision).write_text("a" * 40)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network."))
    for name in ("some/model", "some/model@v2"):
        assert load_encoder(name)[1].config.hidden_size == 32


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        cause = self.path.split("/")[2]
        self.send_response(403 if cause == "GatedRepo" else 404)
        self.send_header("X-Error-Code", cause)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


def test_each_cause_on_a_mock_of_the_hub_has_its_cure(monkeypatch):
    causes = {
        "GatedRepo": "Accept its terms",
        "RepoNotFound": "Check the name",
        "RevisionNotFound@v9": "no revision 'v9'",
    }
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = (
            f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        )
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        for name, cure in causes.items():
            with pytest.raises(TellwordError, match=cure):
                load_encoder(f"some/{name}")
        server.shutdown()
    with pytest.raises(TellwordError, match="out of reach"):
        load_encoder("some/model")


def test_an_encoder_retrained_in_its_folder_gives_a_new_space(folder, monkeypatch):
    monkeypatch.setattr(adapted, "_english_concepts", lambda vectors, _: vectors[:, :1] * 0)
    words = pl.Series(sorted(set(" ".join(TEXTS).split())))

    def vectors():
        return adapted.adapted_space(words, np.ones(len(words)), "en", Tokeniser(), folder).dense

    first = vectors()
    assert (vectors() == first).all()
    save_encoder(folder, TEXTS, "bert", seed=1)
    assert (vectors() != first).any()


def test_a_tokeniser_that_is_python_code(folder):
    """As BERTweet's and Japanese BERT's are."""
    expected = Encoder(str(folder), TEXTS, 10, "cpu")
    vocabulary = sorted(expected.tokenizer.get_vocab().items(), key=lambda item: item[1])
    without_tokeniser(folder)
    (folder / "vocab.txt").write_text("\n".join(word for word, _ in vocabulary))
    slow = transformers.BertJapaneseTokenizer(
        str(folder / "vocab.txt"), word_tokenizer_type="basic"
    )
    slow.save_pretrained(folder)
    found = Encoder(str(folder), TEXTS, 10, "cpu")
    assert found.cutter is None and (found.keys == expected.keys).all()
    assert found.pieces.cut_short == expected.pieces.cut_short > 0


def test_xlnet_embeds_and_t5_is_refused(tmp_path):
    xlnet = Encoder(save_encoder(tmp_path / "xlnet", TEXTS, "xlnet"), TEXTS, None, "cpu")
    assert xlnet.frozen.shape == (40, 32) and not xlnet.pieces.cut_short
    with pytest.raises(TellwordError, match="with a decoder"):
        encode_words(["word"], save_encoder(tmp_path / "t5", TEXTS, "t5"))


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        (
            {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
            lambda states: states[0],
        ),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
        (
            {"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": False},
            lambda states: states.amax(0),
        ),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda states: states[2:].mean(0)),
    ],
)
def test_a_sentence_transformer_is_read_as_it_declares(folder, config, pool):
    prompt, kinds = TEXTS[0].split()[0] + " ", {"": "Transformer", "1_P": "Pooling", "2_D": "Dense"}
    files = {
        "modules.json": [
            {"name": k, "path": p, "type": f"sentence_transformers.models.{k}"}
            for p, k in kinds.items()
        ],
        "sentence_bert_config.json": {"max_seq_length": 12},
        "config_sentence_transformers.json": {"prompts": {"q": prompt}, "default_prompt_name": "q"},
        "1_P/config.json": config | {"word_embedding_dimension": 32},
        "2_D/config.json": {
            "in_features": 32,
            "out_features": 5,
            "bias": False,
            "activation_function": "torch.nn.modules.activation.Tanh",
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    weight = torch.randn(5, 32, generator=torch.Generator().manual_seed(0)) / 8
    save_file({"linear.weight": weight}, folder / "2_D" / "model.safetensors")
    tokenizer, model = load_encoder(str(folder))

    def expected(text):
        pieces = tokenizer(prompt + text, truncation=True, max_length=12, return_tensors="pt")
        return (weight @ pool(model(**pieces).last_hidden_state[0])).tanh().detach().numpy()

    found = Encoder(str(folder), TEXTS, None, "cpu").frozen
    assert found == pytest.approx(np.array(list(map(expected, TEXTS))), abs=0.03)  # For bf16.
    word = TEXTS[1].split()[0]
    assert encode_words([word], str(folder))[0] == pytest.approx(expected(word), abs=0.03)


def test_a_model_that_the_library_saved_gives_the_librarys_vectors(folder, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    steps = [
        modules.Transformer(str(folder), max_seq_length=9),
        modules.Pooling(32, "mean"),
        modules.Normalize(),
        modules.Dense(32, 32, use_residual=True),
    ]
    model = SentenceTransformer(modules=steps, truncate_dim=20, device="cpu")
    model.save(str(tmp_path / "saved"))
    found = Encoder(str(tmp_path / "saved"), TEXTS, None, "cpu").frozen
    assert found == pytest.approx(model.encode(TEXTS), abs=0.03)
