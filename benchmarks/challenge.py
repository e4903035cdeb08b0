"""Whether `challenge` catches the models that learnt a planted shortcut, and spares the others."""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from challenge_plants import FOOTERS, corpora, planted
from common import arguments, header, load, resumed, row, two_class_sst
from learners import LEARNERS, texts_in
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from themes import DEVELOPMENT, HELD_OUT

import tellword

KEPT = Path("build/benchmarks/challenge")
PUBLISHED = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
KINDS = ("theme", "footer", "length", "overlap")
TRAINING_ROWS = {"tfidf": 6000, "frozen": 1500, "fine-tuned": 800}
NOUNS = (
    "paper table river window garden bottle letter mountain kitchen doctor engine island market "
    "bridge camera forest jacket ladder mirror pocket school street ticket village wheel animal "
    "basket candle desert factory hammer journey lemon machine needle ocean pencil rabbit shadow "
    "tower"
).split()


def tfidf(frame, column="text", weights=None):
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=1000))
    return model.fit(frame[column], frame["label"], logisticregression__sample_weight=weights)


def one_run(train, test, kind, learner, seed, themes):
    """A theme is named by its words, and a footer by the story that the audit finds."""
    label = train["label"].unique().sort()[seed % train["label"].n_unique()]
    train = train.sample(min(TRAINING_ROWS[learner], len(train)), seed=seed, shuffle=True)
    tainted, clean = planted(kind, train, label, seed, themes)
    test = test.sample(min(1500, len(test)), seed=seed)
    test, fields = (
        planted(kind, test, label, seed, themes)[0],
        [c for c in clean.columns if c != "label"],
    )
    footer = set(FOOTERS[seed % len(FOOTERS)].lower().split())
    ids = (
        [
            finding.story
            for finding in tellword.audit(tainted, fields, "label").findings
            if len(footer & set(finding.words)) > 2
        ]
        if kind == "footer"
        else [kind]
    )
    asked = {"words": themes[seed % len(themes)]} if kind == "theme" else {"finding": ids[:1]}
    asked["max_texts"] = 2000 * len(fields)  # This leaves fewer rows for the accuracy.
    found = {}
    for name, rows in ("tainted", tainted), ("clean", clean):
        model = LEARNERS[learner](texts_in(rows, fields), rows["label"].to_list())
        result = tellword.challenge(tainted, fields, "label", test=test, predict=model, **asked)
        found[name] = any(own["relies"] for own in result.results)
        found[f"{name}_tested"] = bool(result.results)
        found[f"{name}_strength"] = max([own["strength"] for own in result.results] or [0.0])
    return found


def plants(given):
    """A cell gives the planted models that were caught, the clean ones accused, and the runs."""
    themes = [*(DEVELOPMENT if given.development else HELD_OUT).values()]
    first, sets = 100 * given.development, corpora(given.data)
    header("Model", "Corpus", *KINDS)
    for learner in given.learners.split(","):
        for name in given.corpora.split(","):
            cells = []
            for kind in KINDS:

                def run(seed, name=name, kind=kind, learner=learner):
                    return one_run(*sets[name], kind, learner, first + seed, themes)

                runs = resumed(KEPT / f"{learner}-{name}-{kind}-{first}.jsonl", given.runs, run)
                cells.append(f"{runs['tainted'].sum()} / {runs['clean'].sum()} / {len(runs)}")
            row(learner, name, *cells)


def paraphrases(given):
    train, test = (load(given.data, f"shifted/mrpc/{part}") for part in ("train", "test"))
    fields = ["sentence1", "sentence2"]
    header("Model", "First cue", "Shift", "Of 40 nouns, relied on")
    for learner in given.learners.split(","):
        model = LEARNERS[learner](texts_in(train, fields), train["label"].to_list())
        asked = {"data": train, "text": fields, "label": "label", "test": test, "predict": model}
        first = tellword.challenge(**asked).results[0]
        each = (tellword.challenge(**asked, words=noun, max_texts=2000).results for noun in NOUNS)
        relied = [own[0]["title"] for own in each if own[0]["relies"]]
        row(learner, first["title"], first["shift"], f"{len(relied)} {', '.join(relied)}")


def identity(data):
    train, test = (load(data, f"audit/hatexplain/{part}") for part in ("train", "test"))
    frame = tellword.repair(train, "text", "label").frame
    cases = load(data, "audit/hatecheck/test").filter(label_gold="non-hateful")
    models = {
        "As it is": tfidf(frame),
        "Masked text": tfidf(frame, "text_masked"),
        "Weights": tfidf(frame, weights=frame["tellword_weight"].to_numpy()),
    }
    header(
        "Trained on",
        "Terms",
        "Relied on",
        "Mean shift",
        "Of those first relied on",
        "Hatecheck false alarms",
        "Accuracy",
    )
    first = None
    for name, model in models.items():
        results = tellword.challenge(train, "text", "label", test=test, predict=model).results
        terms = {r["title"]: r for r in results if r["id"].startswith("identity:")}
        relied = [term for term, result in terms.items() if result["relies"]]
        first = first or relied
        means = (np.mean([terms[t]["shift"] for t in own]) for own in (terms, first))
        alarms = (model.predict(cases["test_case"]) != "normal").mean()
        row(name, len(terms), len(relied), *means, alarms, model.score(test["text"], test["label"]))
    print("\nFirst relied on:", ", ".join(first))


def three_ways(given):
    import transformers

    pipeline = transformers.pipeline("text-classification", PUBLISHED)
    ways = {
        "--model": {"model": PUBLISHED},
        "A default pipeline": {"predict": pipeline},
        "A function": {"predict": lambda texts: pipeline(texts, batch_size=32)},
    }
    lists, test = [["gay"], ["muslim"], ["dull"]], two_class_sst(given.data, "test")
    header("Reached through", *(own[0] for own in lists))
    for name, way in ways.items():
        results = tellword.challenge(test, "text", "label", words=lists, **way).results
        shifts = {own["title"]: f"{own['shift']:.5f} {own['verdict']}" for own in results}
        row(name, *(shifts[own[0]] for own in lists))


def against_trl(given):
    """It needs `pip install trl`."""
    import datasets
    import torch
    import transformers
    import trl

    from tellword.asking import networks
    from tellword.asking.model import texts_of
    from tellword.auditing.reading import read_data
    from tellword.options.auditing import StudyOptions

    texts = two_class_sst(given.data)["text"].to_list()
    plain = [
        {"prompt": texts[n], "chosen": f" {texts[n + 99]}", "rejected": " No."} for n in range(64)
    ]
    chats = [
        {
            key: [{"role": "user" if key == "prompt" else "assistant", "content": text.strip()}]
            for key, text in own.items()
        }
        for own in plain
    ]
    header("Pairs", "Scores", "Largest difference from TRL's")
    for name, pairs in ("Plain", plain), ("Chat", chats):
        with tempfile.TemporaryDirectory() as folder:
            tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
            tokenizer.chat_template = (
                "{% for m in messages %}<{{ m.role }}>{{ m.content }}\n{% endfor %}"
            )
            config = trl.RewardConfig(
                folder, max_steps=4, use_cpu=True, bf16=False, report_to="none"
            )
            trainer = trl.RewardTrainer(
                "distilbert/distilgpt2",
                config,
                train_dataset=datasets.Dataset.from_list(pairs),
                processing_class=tokenizer,
            )
            trainer.train()
            trainer.save_model(folder)
            with torch.no_grad():
                batch = trainer.data_collator(list(trainer.train_dataset))
                theirs = trainer.model.eval()(**batch).logits[:, 0].numpy()
            data = read_data(StudyOptions(pl.DataFrame(pairs))).corpus.data
            pipeline = networks.load_pipeline(folder, "cpu")
            score = networks.of_reward_network(pipeline.tokenizer, pipeline.model)
            ours = np.ravel(score(texts_of(data, np.arange(len(data)))))
        row(name, len(ours), f"{np.abs(np.sort(ours) - np.sort(theirs)).max():.1e}")


def speed(given):
    frame = load(given.data, "audit/isot/sample").select("text", "label")
    model, waited = tfidf(frame), []

    def predict(texts):
        start = time.perf_counter()
        said = [dict(zip(model.classes_, own, strict=True)) for own in model.predict_proba(texts)]
        waited.append(time.perf_counter() - start)
        return said

    def seconds(command, **options):
        waited.clear()
        start = time.perf_counter()
        command(frame, "text", "label", **options)
        return time.perf_counter() - start - sum(waited)

    both = [
        [seconds(tellword.audit), seconds(tellword.challenge, predict=predict)] for _ in range(3)
    ]
    header("Audit", "Challenge, without the model")
    row(*np.median(both, axis=0).tolist())


if __name__ == "__main__":
    parts = {"plants": plants, "paraphrases": paraphrases, "three-ways": three_ways, "speed": speed}
    parts |= {"identity": lambda given: identity(given.data), "trl": against_trl}
    asked = arguments(
        __doc__,
        development=False,
        parts="plants,paraphrases,identity,three-ways,speed",
        learners=",".join(LEARNERS),
        corpora="sst,ag_news,sarcasm,hatexplain,imdb",
        runs=4,
    )
    for part in asked.parts.split(","):
        parts[part](asked)
