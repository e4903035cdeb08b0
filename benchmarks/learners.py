"""Three kinds of model that a user might train. Each is `fit(texts, labels, weights)`.

A text is a string, or a tuple of two. None of them uses any of Tellword's code.
"""

from functools import cache

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 96


def _columns(texts):
    return [texts] if isinstance(texts[0], str) else [list(own) for own in zip(*texts, strict=True)]


def _linear(features, texts, labels, weights, strength):
    model = LogisticRegression(C=strength, max_iter=1000).fit(features(texts), labels, weights)
    return lambda new: [
        dict(zip(model.classes_.tolist(), own, strict=True))
        for own in model.predict_proba(features(new)).tolist()
    ]


def tfidf(texts, labels, weights=None):
    """Of a pair it also sees the cosine, without which it could not use their overlap."""
    words = TfidfVectorizer(sublinear_tf=True).fit([t for own in _columns(texts) for t in own])

    def features(texts):
        blocks = [words.transform(own) for own in _columns(texts)]
        shared = [blocks[0].multiply(blocks[1]).sum(axis=1)] if len(blocks) > 1 else []
        return sparse.hstack([*blocks, *map(sparse.csr_array, shared)], format="csr")

    return _linear(features, texts, labels, weights, 1.0)


def _batches(tokenizer, texts, order, size):
    for start in range(0, len(order), size):
        at = order[start : start + size]
        columns = _columns([texts[row] for row in at])
        cut = {"padding": True, "truncation": True, "max_length": TOKENS, "pad_to_multiple_of": 8}
        yield at, tokenizer(*columns, **cut, return_tensors="pt")


def _outputs(tokenizer, texts, read):
    import torch

    order = np.argsort([len(str(text)) for text in texts], kind="stable")
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
        parts = [read(inputs).float() for _, inputs in _batches(tokenizer, texts, order, 32)]
    return torch.cat(parts).numpy()[np.argsort(order)]


@cache
def _minilm():
    from transformers import AutoModel, AutoTokenizer

    return AutoTokenizer.from_pretrained(MINILM), AutoModel.from_pretrained(MINILM), {}


def sentence_vectors(texts):
    tokenizer, model, known = _minilm()

    def mean(inputs):
        return (model(**inputs).last_hidden_state * inputs["attention_mask"][:, :, None]).sum(1)

    if new := sorted(set(texts) - known.keys()):
        vectors = _outputs(tokenizer, new, mean)
        known.update(zip(new, vectors / np.linalg.norm(vectors, axis=1)[:, None], strict=True))
    return np.array([known[text] for text in texts])


def frozen(texts, labels, weights=None):
    """Logistic regression on MiniLM's sentence vectors."""

    def features(texts):
        u, *others = map(sentence_vectors, _columns(texts))
        parts = ([v, abs(u - v), (u * v).sum(axis=1)[:, None]] for v in others)
        return np.hstack([u, *next(parts, [])])

    return _linear(features, texts, labels, weights, 4.0)


def fine_tuned(texts, labels, weights=None, epochs=2):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.manual_seed(0)
    names, y = np.unique(labels, return_inverse=True)
    weights = torch.tensor(np.ones(len(y)) if weights is None else weights / np.mean(weights))
    tokenizer, rng = AutoTokenizer.from_pretrained(MINILM), np.random.default_rng(0)
    model = AutoModelForSequenceClassification.from_pretrained(MINILM, num_labels=len(names))
    model.base_model.embeddings.requires_grad_(False)
    optimiser = torch.optim.AdamW(model.eval().parameters(), 1e-4, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * (len(y) // 16 + 1))
    # Batches of like length, and no dropout, make it much faster on a CPU.
    sizes, batches = np.array([len(str(text)) for text in texts]), []
    for _ in range(epochs):
        rows = rng.permutation(len(y))[: len(y) // 16 * 16]
        for some in np.array_split(rows.reshape(-1, 16), len(y) // 64 + 1):
            pooled = some.ravel()[np.argsort(sizes[some.ravel()])]
            batches += list(rng.permutation(pooled.reshape(-1, 16)))
    order = np.concatenate(batches)
    for at, inputs in _batches(tokenizer, texts, order, 16):
        with torch.autocast("cpu", torch.bfloat16):
            logits = model(**inputs).logits
        losses = torch.nn.functional.cross_entropy(
            logits.float(), torch.tensor(y[at]), reduction="none"
        )
        (losses * weights[at]).mean().backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return lambda new: [
        dict(zip(names.tolist(), own, strict=True))
        for own in _outputs(tokenizer, new, lambda x: model(**x).logits.float().softmax(1)).tolist()
    ]


LEARNERS = {"tfidf": tfidf, "frozen": frozen, "fine-tuned": fine_tuned}


def texts_in(frame, fields):
    return frame[fields[0]].to_list() if len(fields) == 1 else frame.select(fields).rows()


def balanced_accuracy(predict, frame, fields):
    said = np.array([max(own, key=own.get) for own in predict(texts_in(frame, fields))])
    labels = frame["label"].to_numpy()
    return float(np.mean([(said[labels == name] == name).mean() for name in set(labels)]))
