"""C-BERT's training steps against a plain transformers loop, on PeerRead's abstracts.

Both take batches of 16 texts of up to 250 tokens, and the same three losses. The plain loop runs
in 32-bit floats, pads each batch to its longest text, and applies the library's own head.
"""

import resource
import time

import numpy as np
import torch
import transformers
from common import arguments, header, load, row

import tellword
from tellword.causal.inputs import Inputs
from tellword.causal.models import make_model
from tellword.causal.models.neural import fitting
from tellword.causal.models.neural.heads import Heads, Known
from tellword.causal.models.neural.model import QUICK_ENCODER
from tellword.encoders.devices import has_bf16
from tellword.encoders.loading import load_encoder
from tellword.text.tokens import Tokeniser


def rate(take, batches):
    """Texts a second, after one step to warm up."""
    take(batches[0])
    start = time.perf_counter()
    for batch in batches[1:]:
        take(batch)
    return sum(map(len, batches[1:])) / (time.perf_counter() - start)


def ours(papers, known, name, steps):
    model = make_model("cbert", encoder=name, training=tellword.Training(device="cpu"))
    covariates = np.zeros((len(papers), 0))
    inputs = Inputs({"text": papers["abstract"]}, covariates, tellword.load_space(), Tokeniser())
    fold = tellword.Fold(
        inputs, known.rows, known.rows[:0], known.t, known.y, known.w, known.rows, True, 0
    )
    reader = model.reader(fold, np.random.default_rng(0))
    heads = Heads(reader.size, covariates, True, True)
    network, groups = fitting.Network(reader, heads, (1, 1, 1)), reader.groups()
    descent = fitting.Descent([*groups, {"params": list(heads.parameters())}], 1_000, "")
    # Batches differ in length, so take some from each part of the range.
    lengths = reader.encoder.pieces.lengths
    batches = sorted(reader.batches(known.rows), key=lambda rows: lengths[rows].max())
    chosen = [batches[int((i + 0.5) * len(batches) / (3 * steps))] for i in range(3 * steps)]
    return rate(lambda rows: descent.take(network.loss(known[rows])), [batches[-1], *chosen])


def plain(papers, known, name, steps):
    tokenizer, model = load_encoder(name, "AutoModelForMaskedLM")
    heads = Heads(model.config.hidden_size, np.zeros((len(papers), 0)), True, True)
    optimiser = torch.optim.AdamW([*model.train().parameters(), *heads.parameters()], 3e-5)
    collate = transformers.DataCollatorForLanguageModeling(tokenizer)

    def take(rows):
        texts = papers["abstract"].gather(rows)
        batch = collate([tokenizer(text, truncation=True, max_length=250) for text in texts])
        output = model(**batch, output_hidden_states=True)
        scores = heads(output.hidden_states[-1][:, 0], rows)
        (output.loss + sum(heads.losses(scores, known[rows]))).backward()
        optimiser.step()
        optimiser.zero_grad()

    return rate(
        take, np.random.default_rng(0).permutation(len(papers))[: 16 * (steps + 1)].reshape(-1, 16)
    )


if __name__ == "__main__":
    given = arguments(__doc__, encoder=QUICK_ENCODER, steps=4)
    papers = load(given.data, "effect/peerread")
    t, y = papers.select("theorem", "accepted").to_numpy().T.astype(float)
    known = Known(np.arange(len(papers)), t, y, np.ones(len(papers)))
    fast = ours(papers, known, given.encoder, given.steps)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    slow = plain(papers, known, given.encoder, given.steps)
    header("Encoder", "bf16", "Texts a second", "Megabytes", "Plain loop", "Times as fast")
    row(given.encoder, has_bf16("cpu"), f"{fast:.1f}", memory, f"{slow:.1f}", f"{fast / slow:.1f}")
