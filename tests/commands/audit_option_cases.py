"""For each option of the commands that audit, a case in which it changes, warns or is refused."""

import numpy as np
import polars as pl
from helpers import coin_frame, mostly, with_suffix
from made_up_choices import FLAGS, items
from scipy import sparse
from sentence_option_cases import sentence_cases

import tellword
from tellword import ReadOptions


def cases(folder):
    """Each case is (command, option, base arguments, further arguments, what is expected)."""
    frame = coin_frame(400, 0).with_columns(title=coin_frame(400, 1)["text"], n=pl.int_range(400))
    frame = with_suffix(frame, mostly(frame, "a", 0.7), "zebra")
    frame = with_suffix(frame, mostly(frame, "b", 0.7, 1), "violin")
    cities = ["paris", "london", "berlin", "madrid", "vienna"]
    frame = with_suffix(frame, mostly(frame, "a", 0.5, 3), cities * 80)
    frame = frame.with_columns(
        author=pl.col("n") // 2,
        source=np.where(mostly(frame, "a", 0.6, 2), "mail", "chat"),
        guess=pl.col("label").shift(1, fill_value="a"),
    )
    base = {"data": frame, "text": "text", "label": "label"}
    found = tellword.audit(**base, save_accepted=folder / "ok.json").findings
    zebra = next(finding.id for finding in found if "zebra" in finding.words)
    # Beside zebras and violins, cities would pass for a topic. Alone, they are suspect.
    places = with_suffix(coin_frame(400, 0), mostly(frame, "a", 0.5, 3), cities * 80)["text"]
    suspect = base | {"data": frame.with_columns(places)}
    english = tellword.load_space()
    dense = sparse.csr_array(english.dense[:3000] / 127, dtype=np.float32)
    space = tellword.Space("other", english.words[:3000], dense)

    def each(command, base, expected, **values):
        return [(command, name, base, {name: value}, expected) for name, value in values.items()]

    def shared(command, base):
        return [
            *each(command, base, "changes", data=frame[:350], text="title", label="guess"),
            *each(command, base, "changes", group="author", meta="source", space=space, seed=1),
            *each(command, base, "changes", expect="zebra,violin,paris", accepted="ok.json"),
            *each(command, base | {"accepted": "ok.json"}, "changes", never="zebra,violin,paris"),
            *each(command, base, "changes", describe={"a": " ".join(cities), "b": "violin cello"}),
            *each(
                command, base, "changes", task_kind="topics" if command == "review" else "relation"
            ),
            *each(command, base, "warns", encoder="some/encoder", about="text"),
            *each(command, base, "warns", never="unicorn", expect="unicorn"),
            *each(command, base, "warns", judge_model="large", judge_rows=2),
            *each(command, base, "refused", judge="https://user:key@localhost"),
            *each(command, base, "warns", read=ReadOptions(sheet="first")),
            *each(command, base, "refused", label_kind="number", lang="?", scheduler="nonsense://"),
            *each(command, base, "refused", choice="text", answers="text", choice_kind="benchmark"),
            *sentence_cases(command, base, folder),
        ]

    def compared():
        """The cases that audit has, on data that gains its cues, and those of compare alone."""
        old = frame.with_columns(text=coin_frame(400, 2)["text"], source=pl.lit("chat"))
        sides = {"old": old, "new": suspect["data"], "text": "text", "label": "label"}
        own = ("data", "seed", "group", "save_dictionary")
        return [
            *(
                (command, name, sides | {k: v for k, v in more.items() if k not in base}, *rest)
                for command, name, more, *rest in shared("compare", suspect)
                if name not in own
            ),
            *each("compare", sides, "changes", old=frame, new=frame, new_text="title"),
            *each("compare", sides, "changes", fail_on="any", out="compare.html"),
            *each("compare", sides, "refused", seed=-1, group="source"),
            *each("compare", sides | {"new": frame}, "shows", top=1),
            ("compare", "save_dictionary", sides, saving, "changes"),
        ]

    def embed(texts):
        return np.array([[text.count(letter) for letter in "aeioustn"] for text in texts], float)

    saving = {"embeddings": embed, "save_dictionary": "compare.sentences"}

    def predict(texts):
        return [{"a": (len(text) % 5 + 4 * ("zebra" in text)) / 10} for text in texts]

    tellword.challenge(**base, words="zebra", write=folder / "edits.csv")
    scored = pl.read_csv(folder / "edits.csv").with_columns(prediction=pl.lit("a"))
    listed = base | {"words": "zebra", "predict": predict}
    test, others = frame[:100], {"predictions": "guess", "id": "n"}
    turned = frame[300:].with_columns(pl.col("label").replace({"a": "b", "b": "a"}))
    sides = {"train": frame[:200], "new": turned, "text": "text", "label": "label"}
    inspected, repaired = base | {"words": "zebra"}, base | {"test": test}
    return [
        *(
            (
                command,
                "audit",
                given,
                {"audit": tellword.audit(**base | {"data": frame[:50]})},
                "refused",
            )
            for command, given in {
                "inspect": inspected,
                "challenge": listed,
                "diagnose": sides,
                "review": suspect,
                "repair": base,
            }.items()
        ),
        *shared("audit", base),
        *each("audit", base, "changes", test=test, fail_on="any", **others),
        *each("audit", base, "changes", save_accepted="saved.json", out="audit.html"),
        *each("audit", base, "refused", probe="other"),
        *each("audit", base, "shows", top=1),
        *each("audit", base | {"test": test.drop("author")}, "warns", group="author"),
        *each("audit", base | {"text": ["text", "title"]}, "changes", about="title"),
        *shared("inspect", inspected | {"row": 0}),
        *each("inspect", inspected, "changes", test=test, write="rows.csv", row=1, **others),
        *each("inspect", inspected, "changes", words="violin", meta="source", never="zebra"),
        *each("inspect", base | {"words": "violin"}, "changes", finding=zebra),
        *each("inspect", inspected | {"row": 0}, "changes", label=["label", "source"]),
        *each("inspect", inspected, "warns", probe="paper"),
        *each("inspect", base | {"words": "the"}, "warns", test=test, **others),
        *each(
            "inspect",
            base | {"words": "the"},
            "warns",
            meta="source",
            group="author",
            never="zebra",
        ),
        *shared("confirm", base | {"top": 1}),
        *each("confirm", base | {"top": 1}, "changes", top=2, out="confirm.html"),
        *shared("challenge", suspect | {"predict": predict}),
        *each("challenge", listed, "changes", words="violin", finding=zebra, test=test, pairs=10),
        *each("challenge", listed, "changes", min_shift=0.9, max_texts=60, fail_on="reliance"),
        *each("challenge", listed, "changes", rename={"a": "b"}, out="challenge.html"),
        *each("challenge", listed, "changes", predict=lambda texts: ["a"] * len(texts)),
        *each(
            "challenge", listed, "refused", batch_size=0, model="m", write="e.csv", scored=scored
        ),
        *each("challenge", listed, "changes", phrase="all rights reserved"),
        *each("challenge", listed, "refused", device="cpu"),
        *each(
            "diagnose", sides, "changes", train=frame[:250], new=frame[330:], test=frame[200:300]
        ),
        *each("diagnose", sides, "changes", text="title", label="guess", group="author", seed=1),
        *each("diagnose", sides, "changes", write="better.csv", out="diagnosis.html"),
        *each("diagnose", sides, "changes", fit=lambda *_: predict, fail_on="drop"),
        ("diagnose", "to_label", sides, {"to_label": 5, "write": "sheet.csv"}, "changes"),
        *each("diagnose", sides | {"train": suspect["data"][:300]}, "changes", space=space),
        *each("diagnose", sides, "warns", encoder="some/encoder", read=ReadOptions(sheet="first")),
        *each("diagnose", sides, "refused", predict=predict, model="m", predictions="guess"),
        *each("diagnose", sides, "refused", device="cpu", rename={"a": "b"}, batch_size=8),
        *each("diagnose", sides, "refused", label_kind="number", lang="?", scheduler="nonsense://"),
        *each("diagnose", sides, "refused", choice="text", answers="text"),
        *shared("review", suspect),
        *each("review", suspect, "changes", test=test, write="review.csv", out="review.html"),
        *each("review", suspect, "changes", predictions="guess"),
        ("review", "id", suspect, {"id": "n", "write": "keyed.csv"}, "changes"),
        *shared("repair", suspect),
        *each("repair", base, "changes", words="violin"),
        *each("repair", suspect, "changes", fit=lambda *_: predict),
        *each("repair", base, "shows", dry_run=True),
        *each("repair", {"data": items(60, 0, first=2), **FLAGS}, "changes", shuffle=True),
        *each(
            "repair", {"data": items(60, 0), **FLAGS, "shuffle": True}, "refused", keep_order=True
        ),
        *each("repair", base, "changes", test=test, fail_on="any"),
        *each("repair", base | {"never": "violin"}, "changes", finding=zebra),
        *each("repair", repaired, "changes", write="r.csv", write_test="t.csv", out="repair.html"),
        *compared(),
        *each("demo", {}, "changes", out="demo.html", write="demo.csv", seed=1),
    ]
