"""Tiny encoders with random weights, which stand in for published ones."""

import torch
import transformers

_OWN_SIZES = {
    "distilbert": {"hidden_dim": 32},
    "mobilebert": {"embedding_size": 16, "intra_bottleneck_size": 16, "intermediate_size": 32},
    "xlnet": {"d_inner": 32, "d_head": 16, "d_model": 32, "n_head": 2},
    "t5": {"d_ff": 32, "d_kv": 16, "num_decoder_layers": 1},
}


def save_encoder(folder, texts, kind, seed=0):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(texts).split()))]
    tokenizer = transformers.BertTokenizer({word: i for i, word in enumerate(words)})
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    own = _OWN_SIZES.get(kind, {"intermediate_size": 32})
    own = own if kind in ("xlnet", "t5") else own | {"max_position_embeddings": 40}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(words), pad_token_id=0, **sizes, **own
    )
    torch.manual_seed(seed)
    head = transformers.AutoModel if kind in ("xlnet", "t5") else transformers.AutoModelForMaskedLM
    head.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
