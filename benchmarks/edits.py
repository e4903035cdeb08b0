"""Edited rows drawn at random, to be read, and their perplexity under GPT-2 before and after.

The default repair edits no row of some sets, so their names, places and dates are named too.
"""

from pathlib import Path

import numpy as np
import polars as pl
import torch
import transformers
from common import arguments, header, row
from sets import english

import tellword
from tellword.text.edits import difference


def perplexity(texts, tokenizer, model):
    with torch.inference_mode():
        pieces = (tokenizer(text, return_tensors="pt")["input_ids"] for text in texts)
        return np.exp(np.mean([model(ids, labels=ids).loss.item() for ids in pieces]))


def main(given):
    reader = (
        transformers.AutoTokenizer.from_pretrained(given.model),
        transformers.AutoModelForCausalLM.from_pretrained(given.model),
    )
    header("Set", "Rows edited by default", "With those named", "Perplexity before", "After")
    for name in "sst3", "imdb", "hateval", "snips":
        frame, _ = english(given.data, name)
        audited = tellword.audit(frame, "text", "label")
        usual = tellword.repair(frame, audit=audited)
        topics = {f.topic for f in audited.findings if "-unclear-" in f.topic}
        named = [t for t in topics if any(own in t for own in ("names", "places", "dates"))]
        named += [story["id"] for story in usual.stories]
        is_enough = usual.edited_rows >= 100 or not named
        result = usual if is_enough else tellword.repair(frame, audit=audited, finding=named)
        edited = result.frame.filter(pl.col("text") != pl.col("text_masked"))
        drawn = edited.sample(min(100, len(edited)), seed=given.seed)
        pairs = list(map(difference, drawn["text"], drawn["text_masked"]))
        Path(given.folder).mkdir(exist_ok=True)
        pl.DataFrame(pairs, ["before", "after"], orient="row").write_csv(
            Path(given.folder, f"{name}.csv")
        )
        scores = (f"{perplexity(side, *reader):.0f}" for side in zip(*pairs, strict=True))
        row(name, usual.edited_rows, result.edited_rows, *scores)


if __name__ == "__main__":
    main(arguments(__doc__, folder="edits", seed=2, model="openai-community/gpt2"))
