"""The probe's accuracy on test sets, beside the best of Bourgeade et al. (2021), Table 4."""

from common import arguments, header, row

import tellword

SETS = {  # The text columns, the split that is scored, and the paper's best interpretable space.
    "imdb": (["text"], "test", 82.2),
    "sst3": (["text"], "test", 62.9),
    "boolq": (["question", "passage"], "dev", 66.9),
    "sarcasm": (["quote", "response"], "test", 70.5),
    "emergent": (["claim", "headline"], "test", 72.2),
    "snli": (["premise", "hypothesis"], "test", 65.5),
}


def run(data, name, fields, split, **options):
    folder = data / "audit" / name
    test = folder / f"{split}.jsonl.gz"
    return tellword.audit(folder / "train.jsonl.gz", fields, "label", test=test, **options)


def main(data):
    header(
        "Set",
        "Accuracy",
        "Standard error",
        "Majority",
        "Paper's best",
        "Each field alone",
        "Coverage",
    )
    for name, (fields, split, paper) in SETS.items():
        result = run(data, name, fields, split)
        whole, *alone = result.probes
        share = whole["accuracy"]
        error = (share * (1 - share) / whole["rows"]) ** 0.5
        each = ", ".join(f"{p['fields'][0]} {100 * p['accuracy']:.1f}" for p in alone)
        shown = (f"{100 * value:.1f}" for value in (share, error, whole["majority"]))
        row(name, *shown, str(paper), each, f"{result.coverage:.1%}")


if __name__ == "__main__":
    main(arguments(__doc__).data)
