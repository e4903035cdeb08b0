"""The real command, in its own process."""

import gzip
import subprocess
import sys

import polars as pl
import pytest
from common import without_probes

import tellword

COMMON = {"format", "version", "settings", "warnings"}
COLUMNS = ["--text", "review", "--label", "label"]
EFFECT = ["--outcome", "votes", "--treatment", "replied", "--text", "review"]


@pytest.fixture
def data(reviews, tmp_path):
    reviews.write_csv(tmp_path / "reviews.csv")
    return "reviews.csv"


def test_audit_json_has_the_fixed_keys_and_nothing_is_written(cli, data, tmp_path):
    found = cli("audit", data, *COLUMNS, "--json").json
    assert set(found) >= COMMON | {"rows", "classes", "coverage", "probes", "findings", "hygiene"}
    assert found["format"] == 1 and found["rows"] == {"read": 1500, "used": 1500, "dropped": {}}
    assert set(found["probes"][0]) >= {"fields", "accuracy", "macro_f1", "interval", "majority"}
    keys = "id kind field label words rows rate base_rate q examples verdict suspicion reason"
    assert set(found["findings"][0]) >= set(keys.split())
    assert [path.name for path in tmp_path.iterdir()] == [data]


def test_effect_and_validate_json(cli, data):
    found = cli("effect", data, *EFFECT, "--json").json
    keys = (
        "rows estimand estimator estimate se interval unadjusted estimates overlap "
        "robustness_value trusted"
    )
    assert set(found) >= COMMON | set(keys.split())
    assert set(found["estimates"]) >= {"q_only", "plugin", "aipw", "tmle"}
    assert set(found["overlap"]) >= {"effective_controls", "trimmed"}
    results = cli("validate", data, "--text", "review", "--draws", 1, "--json").json["results"]
    assert set(results[0]) >= {
        "scenario",
        "model",
        "estimator",
        "truth",
        "bias",
        "rmse",
        "coverage",
        "draws",
    }


def test_space_show(cli):
    assert (
        len(cli("space", "show", "--json", "--top", 3).json["dims"]) == tellword.load_space().dims
    )
    dims = cli("space", "show", "--word", "Violin", "--json").json["dims"]
    assert "cello" in dims[0]["words"] and len(dims[0]["words"]) == 10
    assert "does not know" in cli("space", "show", "--word", "qzqzq", code=2).stderr


def test_demo(cli, tmp_path):
    done = cli("demo")
    assert "synthetic" in done.stdout and "cities" in done.stdout and "suspect" in done.stdout
    assert {path.name for path in tmp_path.iterdir()} == {
        "tellword-demo.html",
        "tellword-demo-effect.html",
    }


def test_the_gate_sets_the_exit_code(cli, data):
    failed = cli(
        "audit",
        data,
        *COLUMNS,
        "--fail-on",
        "suspect",
        "--json",
        "--save-accepted",
        "ok.json",
        code=1,
    )
    assert failed.json["failures"] and "Failed" in failed.stderr
    cli("audit", data, *COLUMNS, "--fail-on", "any", "--accepted", "ok.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "no file missing.csv"),
        (["reviews.csv", "--text", "body"], "no column 'body'. Its columns are 'review'"),
        (["reviews.csv", "--label", "review", "--text", "review"], "only one of these parts"),
        (["reviews.csv", "--out", "reviews.csv"], "never overwritten"),
        (["reviews.csv", "--out", "no/such.html"], "does not exist"),
        (["reviews.csv", "--describe", "great"], "CLASS=WORDS"),
        (["reviews.csv", "--describe", "neutral=so so"], "the classes are"),
        (["reviews.csv", "--space", "reviews.csv"], "Line 1 of reviews.csv is not a word followed"),
        (["reviews.csv", "--encoding", "klingon"], "is unknown"),
    ],
)
def test_one_clear_message_and_exit_2(cli, data, arguments, message):
    done = cli("audit", *arguments, "--json", code=2)
    assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


def test_a_crash_never_exits_1():
    script = (
        "import sys, tellword, tellword.cli as c; tellword.demo = None; sys.argv[1:] = "
        "['demo']; c.main()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr


def test_standard_input(cli, reviews):
    assert cli("audit", "-", "--json", input=reviews.write_ndjson()).json["rows"]["used"] == len(
        reviews
    )


def imported(script):
    script = f"import sys\ntry:\n    {script}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True
        ).stderr.split()
    )


def test_help_imports_no_numerical_library_and_the_core_needs_no_extra():
    modules = imported("sys.argv[1:] = ['audit', '--help']; import tellword.cli as c; c.main()")
    assert "typer" in modules and not modules & {"numpy", "scipy", "polars", "sklearn"}
    modules = imported("import tellword; tellword.demo()")
    assert "tellword.causal.answering" in modules and not modules & {
        "torch",
        "transformers",
        "icu4py",
        "huggingface_hub",
    }


def test_every_format_gives_the_same_findings_and_effect(reviews, tmp_path):
    frame = reviews.with_columns(
        pl.col("review").str.replace("coffee", "café"), pl.col("votes") / 4
    )
    writers = {
        "a.csv": frame.write_csv,
        "a.jsonl": frame.write_ndjson,
        "a.json": frame.write_json,
        "a.parquet": frame.write_parquet,
        "a.xlsx": frame.write_excel,
        "a.tsv.gz": lambda p: p.write_bytes(
            gzip.compress(frame.write_csv(separator="\t").encode("utf-16"))
        ),
        "b.csv": lambda p: p.write_bytes(
            frame.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n").encode(
                "cp1252"
            )
        ),
        "c.csv": lambda p: frame.write_csv(p, separator="|", include_bom=True),
    }

    def results(source):
        effect = tellword.effect(source, outcome="votes", treatment="replied", text="review")
        return without_probes(source, "review").findings, effect.estimate, effect.se

    expected = results(frame)
    for name, write in writers.items():
        write(tmp_path / name)
        assert results(tmp_path / name) == expected, name
