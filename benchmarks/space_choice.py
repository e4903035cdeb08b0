"""Candidates for the built-in space, on training splits and the development themes only."""

import sys
from pathlib import Path

import numpy as np
from common import arguments, header, load, row
from planted import recall
from themes import DEVELOPMENT

import tellword

sys.path.insert(0, str(Path(__file__).parents[1] / "tools"))
import build_english as english

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def coherence(space, judge):
    """The mean cosine between a dimension's top ten words, under MiniLM."""
    tops = [judge[space.top_rows(dim, 10) % len(judge)] for dim in range(space.dims)]
    return float(
        np.mean(
            [(top @ top.T)[np.triu_indices(len(top), 1)].mean() for top in tops if len(top) > 1]
        )
    )


def main(data):
    words, bert = english.vocabulary(english.WORD_LIST)
    mpnet, judge = (english.encoded(words, model) for model in (english.MPNET, MINILM))
    sources = {"BERT and MPNet": english.blend(bert, mpnet), "BERT": bert, "MPNet": mpnet}
    candidates = [(name, 1024, 20) for name in sources]
    candidates += [("BERT and MPNet", *size) for size in ((512, 20), (2048, 20), (1024, 8))]
    sst, sarcasm = load(data, "audit/sst3/train"), load(data, "audit/sarcasm/train")
    header(
        "Source", "Words", "Dimensions", "Active", "Recall at 1.2%", "Coherence", "SST-3", "Sarcasm"
    )
    for name, dims, active in candidates:
        size = len(sources[name])
        space = english.build(words[:size], sources[name], len(bert), dims, active)
        probes = (
            tellword.audit(frame, fields, "label", space=space).probes[0]["accuracy"]
            for frame, fields in ((sst, ["text"]), (sarcasm, ["quote", "response"]))
        )
        found = f"{recall(sst, DEVELOPMENT, 0.012, 2, space):.0%}"
        row(
            name,
            f"{size:,}",
            dims,
            active,
            found,
            coherence(space, judge),
            *(f"{100 * p:.1f}" for p in probes),
        )


if __name__ == "__main__":
    main(arguments(__doc__).data)
