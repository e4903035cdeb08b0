"""The data sets of the audit, with the flags that name their columns and no others."""

import re

import numpy as np
import polars as pl
from common import load

# For each set: its file, its text columns and its label.
ENGLISH = {
    "ag_news": ("ag_news/test", ["title", "description"], "class_name"),
    "ag_news, codes": ("ag_news/test", ["title", "description"], "class"),
    "banking77": ("banking77/train", ["text"], "category"),
    "boolq": ("boolq/train", ["question", "passage"], "label"),
    "cad_nli": ("cad_nli/original_train", ["premise", "hypothesis"], "label"),
    "cad_sentiment": ("cad_sentiment/original_train", ["text"], "label"),
    "emergent": ("emergent/train", ["claim", "headline"], "label"),
    "fever": ("fever/dev", ["claim"], "label"),
    "gum": ("gum/train", ["arg1", "arg2"], "label"),
    "halueval_qa": ("halueval_qa/train", ["knowledge", "question", "answer"], "label"),
    "hans": ("hans/test", ["premise", "hypothesis"], "label"),
    "hateval": ("../shifted/hateval/train", ["text"], "label"),
    "hatecheck": ("hatecheck/test", ["test_case"], "label_gold"),
    "hatexplain": ("hatexplain/train", ["text"], "label"),
    "hc3_plus": ("hc3_plus/val", ["text"], "label"),
    "imdb": ("imdb/train", ["text"], "label"),
    "isot": ("isot/sample", ["text"], "label"),
    "movie_sentences": ("movie_sentences/all", ["text"], "label"),
    "mrpc": ("../shifted/mrpc/train", ["sentence1", "sentence2"], "label"),
    "outfox": ("../shifted/outfox/train", ["text"], "label"),
    "paws": ("paws/dev", ["sentence1", "sentence2"], "label"),
    "sarcasm": ("sarcasm/train", ["quote", "response"], "label"),
    "snips": ("snips/train", ["text"], "label"),
    "snli": ("snli/train", ["premise", "hypothesis"], "label"),
    "spamassassin": ("spamassassin/sample", ["text"], "label"),
    "sst3": ("sst3/train", ["text"], "label"),
    "sst5": ("sst5/train", ["text"], "label"),
    "stac": ("stac/train", ["arg1", "arg2"], "label"),
    "toxic_comments": ("toxic_comments/all", ["text"], "label"),
    "trec": ("trec/train", ["text"], "coarse"),
}
OTHERS = {
    "audit/goemotions/train": {"text": "text", "label": "labels"},
    "audit/fr_allocine/train": {"text": "text", "label": "label", "lang": "fr"},
    "audit/fr_tweets/train": {"text": "text", "label": "label", "lang": "fr"},
    "audit/zh_hotel/all": {"text": "text", "label": "label", "lang": "zh"},
    "audit/zh_waimai/all": {"text": "text", "label": "label", "lang": "zh"},
}


def english(data, name):
    """The frame, with its label in the column `label`, and its text columns."""
    if name in _DERIVED:
        return _DERIVED[name](data)[0], ["text"]
    path, fields, label = ENGLISH[name]
    return load(data, f"audit/{path}").select(*fields, label=pl.col(label).cast(pl.String)), fields


def labelled_words(data, name):
    """Whether each word is spurious, for a set whose words were labelled."""
    if name in _DERIVED:
        return _DERIVED[name](data)[1]
    words = load(data, "verdicts/words").filter(set=name.partition(",")[0])
    return dict(words.select("word", "spurious").iter_rows())


def _by_marks(uses):
    """`uses` are (word, whether people marked it). A word is genuine if they did so in half of its
    uses, and spurious if in under a tenth. The words between those stay unlabelled."""
    shares = pl.DataFrame(uses, ["word", "marked"], orient="row").group_by("word").mean()
    return {word: share < 0.1 for word, share in shares.iter_rows() if not 0.1 <= share < 0.5}


def _words(text):
    return re.findall(r"[a-z0-9]+", text.lower())


def _yelp(data):
    reviews, uses = load(data, "verdicts/yelp_hat"), []
    for text, readers in reviews.select("Input.text", "highlighted").iter_rows():
        for marked in (set(_words(" ".join(words))) for words in readers):
            uses += [(word, word in marked) for word in set(_words(text))]
    label = np.where(reviews["Input.label"] == 1, "positive", "negative")
    return reviews.select(text="Input.text").with_columns(label=label), _by_marks(uses)


def _toxic_sentences(data):
    """Each sentence of a post is a row, and is toxic if people marked any of it."""
    rows, uses = [], []
    for spans, text in load(data, "verdicts/toxic_spans").select("spans", "text").iter_rows():
        marked = set(spans)
        for sentence in re.finditer(r"[^.!?\n]*\w[^.!?\n]*[.!?]*", text) if marked else ():
            is_toxic = not marked.isdisjoint(range(*sentence.span()))
            rows.append((sentence[0].strip(), "toxic" if is_toxic else "civil"))
        uses += [(word[0].lower(), word.start() in marked) for word in re.finditer(r"\w+", text)]
    return pl.DataFrame(rows, ["text", "label"], orient="row"), _by_marks(uses)


_DERIVED = {"yelp_hat": _yelp, "toxic_spans": _toxic_sentences}
LABELLED = ["movie_sentences", "toxic_comments", *_DERIVED, "hatexplain", "ag_news", "banking77"]
