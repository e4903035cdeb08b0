"""Tiny encoders with random weights, which stand in for published ones."""

import torch
import transformers


def save_encoder(folder, texts, kind):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(texts).split()))]
    tokenizer = transformers.BertTokenizer({word: i for i, word in enumerate(words)})
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    inner = {"hidden_dim": 32} if kind == "distilbert" else {"intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(words), max_position_embeddings=40, pad_token_id=0, **sizes, **inner
    )
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
