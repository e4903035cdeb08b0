"""Marks, codes and statuses give the result that blanks give, in every role of a column."""

import json

import datasets
import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame, noise_texts
from hypothesis import given
from hypothesis import strategies as st

import tellword
from tellword import ReadOptions, TellwordError
from tellword.tables.undeclared_codes import codes_among

ROWS = 600
FIRST = pl.int_range(pl.len()) < 40


@pytest.fixture(scope="module")
def study():
    """The effect is 0. The rows that lack their block are confounded by the one that they had."""
    rng = np.random.default_rng(0)
    block, is_lost = rng.integers(1, 11, ROWS), np.arange(ROWS) % 3 == 0
    t = (rng.random(ROWS) < np.where(block > 5, 0.8, 0.2)) * 1
    frame = pl.DataFrame({"t": t, "y": block + rng.normal(size=ROWS), "block": block.astype(str)})
    return frame.with_columns(block=pl.when(pl.Series(~is_lost)).then("block"))


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(1)
    t = np.arange(ROWS) % 2
    columns = {"t": t, "y": rng.integers(1, 7, ROWS) + t, "age": rng.integers(18, 80, ROWS)}
    columns |= {"w": rng.integers(1, 4, ROWS), "site": rng.integers(1, 9, ROWS)}
    return pl.DataFrame(columns | {"why": noise_texts(ROWS, rng)})


def effect(data, **options):
    return tellword.effect(data, **{"outcome": "y", "treatment": "t"} | options)


def answer(result):
    return result.estimate, result.se, result.rows, result.subgroups


def with_value(frame, name, value):
    return frame.with_columns(pl.when(FIRST).then(pl.lit(value)).otherwise(name).alias(name))


def saved(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize("mark", ["NA", " n/a ", "#N/A", "unknown"])
@pytest.mark.parametrize("role", ["within", "group", "categorical", "by"])
def test_a_mark_in_a_column_that_makes_groups_is_a_blank(study, role, mark):
    frame = study.with_columns(block="site " + pl.col("block").cast(int).mod(4).cast(str))
    marked = frame.with_columns(pl.col("block").fill_null(mark))
    assert answer(effect(marked, **{role: "block"})) == answer(effect(frame, **{role: "block"}))


@pytest.mark.parametrize("role", ["within", "categorical"])
def test_rows_that_lack_their_confounder_do_not_bias_the_estimate(study, role):
    result = effect(study.with_columns(pl.col("block").fill_null("NA")), **{role: "block"})
    assert result.rows["used"] == 400 and result.interval[0] < 0 < result.interval[1]


def test_rows_that_lack_a_category_which_confounds_nothing_are_kept(survey):
    assert effect(with_value(survey, "site", None), categorical="site").rows["used"] == ROWS


@pytest.mark.parametrize(
    ("name", "code", "options"),
    [
        *(("y", code, {}) for code in (-99, -9, -1, 9, 98, 999, 100)),
        ("t", -99, {}),
        ("age", 999, {"covariate": "age"}),
        ("age", 99, {"covariate": "age"}),
        ("w", 99, {"weight": "w"}),
        ("site", -99, {"within": "site"}),
        ("site", 999, {"group": "site"}),
    ],
)
def test_a_code_off_the_scale_is_refused_until_it_is_declared(survey, name, code, options):
    coded = with_value(survey, name, code)
    with pytest.raises(TellwordError, match=rf"40 rows hold {code},.*--missing \S*{code}\."):
        effect(coded, **options)
    declared = effect(coded, **options, read=ReadOptions(missing=f"{name}={code}"))
    assert answer(declared) == answer(effect(with_value(survey, name, None), **options))


def test_a_code_can_be_declared_for_all_columns_or_be_called_real(survey, cli, tmp_path):
    with_value(survey, "y", -99).write_csv(tmp_path / "a.csv")
    asked = "effect", "a.csv", "--outcome", "y", "--treatment", "t", "--json"
    result = cli(*asked, "--missing", "-99").json
    assert result["rows"]["dropped"] == {"missing outcome": 40}
    assert result["estimate"] == pytest.approx(effect(survey[40:]).estimate)
    assert cli(*asked, "--not-missing", "-99").json["rows"]["used"] == ROWS
    assert "option-ignored" in codes(effect(survey, read=ReadOptions(missing=-99)))


def test_a_code_among_labels_is_refused_and_written_back_as_it_was():
    frame = with_value(coin_frame(300, 0), "label", "-99")
    with pytest.raises(TellwordError, match="--missing -99"):
        tellword.audit(frame)
    result = tellword.repair(frame, read=ReadOptions(missing=["-99"]))
    assert result.rows["dropped"] == {"empty label": 40}
    assert result.frame["label"].equals(frame["label"])


SCALES = {
    "scale": lambda rng, n: rng.integers(1, rng.integers(4, 12), n),
    "centred": lambda rng, n: rng.integers(-3, 4, n),
    "counts": lambda rng, n: rng.poisson(rng.uniform(0.3, 6), n),
    "long tail": lambda rng, n: rng.lognormal(1, 1.3, n).round(),
    "change": lambda rng, n: rng.normal(2, 2, n).round(),
    "percent": lambda rng, n: rng.integers(0, 101, n),
    "doses": lambda rng, n: 10 ** rng.integers(0, 6, n),
}


@pytest.mark.parametrize("kind", SCALES)
def test_under_two_in_a_hundred_real_columns_are_taken_to_hold_a_code(kind):
    rng = np.random.default_rng(0)
    columns = (SCALES[kind](rng, rng.integers(100, 2000)) * 1.0 for _ in range(300))
    assert sum(bool(codes_among(*np.unique(c, return_counts=True), True)) for c in columns) < 6


@given(st.integers(4, 11), st.sets(st.sampled_from([-999, -99, -98, 77, 98, 99, 999]), min_size=1))
def test_all_codes_around_a_scale_are_named_at_once(top, planted):
    values = np.array(sorted({*range(top), *planted}), float)
    assert codes_among(values, np.full(len(values), 5), True) == sorted(planted)


@pytest.mark.parametrize("code", ["-99", "999", "NA"])
def test_a_code_in_place_of_an_open_answer_is_no_theme(survey, code):
    is_silent = (pl.col("t") == 1) & (pl.col("age") < 40)
    frame = survey.with_columns(why=pl.when(is_silent).then(pl.lit(code)).otherwise("why"))
    result = tellword.effect(frame, role="outcome", text="why", treatment="t")
    assert result.rows["dropped"] == {"empty text": len(survey.filter(is_silent))}
    assert not result.themes and not result.trusted


@pytest.mark.parametrize("form", ["csv", "xlsx", "frame"])
def test_the_further_headers_of_qualtrics_are_no_rows(survey, form, tmp_path):
    frame = survey.select(ResponseId=pl.format("R_{}", pl.int_range(ROWS)), t="t", y="y", why="why")
    headers = [["Response ID", "Condition", "How far do you agree?", "Say why."]]
    headers += [[json.dumps({"ImportId": name}) for name in frame.columns]] * (form != "xlsx")
    source = export = pl.concat(
        [pl.DataFrame(headers, frame.columns, orient="row"), frame.cast(str)]
    )
    if form != "frame":
        (export.write_csv if form == "csv" else export.write_excel)(source := tmp_path / "a")
        source = next(tmp_path.iterdir())
    result = effect(source)
    assert result.rows["used"] == ROWS and result.estimate == effect(frame).estimate
    assert tellword.audit(source, "why", "t").classes == {"0": 300, "1": 300}


@pytest.mark.parametrize(
    "spell", [lambda n: f"{n} kg", lambda n: f"{n // 12}'{n % 12}", "EUR {}".format]
)
def test_amounts_with_units_are_not_adjusted_for_as_categories(survey, spell):
    frame = survey.with_columns(age=pl.Series(list(map(spell, survey["age"]))))
    with pytest.raises(TellwordError, match=r"amount with its unit.*--categorical age"):
        effect(frame, covariate="age")
    assert effect(frame, categorical="age").rows["used"] == ROWS


def test_a_covariate_with_more_levels_than_can_be_adjusted_for_is_refused(survey):
    with pytest.raises(TellwordError, match=r"150 different values.*--within"):
        effect(survey.with_columns(site=pl.int_range(ROWS) // 4), categorical="site")


def test_a_point_in_every_number_of_a_semicolon_file_needs_a_flag(survey, tmp_path):
    frame = survey.select("t", y=pl.format("{}.{}5", "y", "age"))
    frame.write_csv(tmp_path / "a.csv", separator=";")
    with pytest.raises(TellwordError, match="--decimal comma"):
        effect(tmp_path / "a.csv")
    in_thousands = effect(tmp_path / "a.csv", read=ReadOptions(decimal="comma")).estimate
    assert in_thousands == pytest.approx(1000 * effect(frame).estimate)


def test_a_row_that_a_line_break_cut_in_two_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,y,t\n1,fine,2,0\n2,first half\nsecond half,3,1\n")
    with pytest.raises(TellwordError, match=r"Lines 3 and 4 .* two halves"):
        effect(tmp_path / "a.csv")


def choice(label, control="q"):
    return {"from_name": control, "value": {"choices": [label]}}


# Each makes a record from its valid answers and its void ones, and comes with its --label.
TOOLS = {
    "argilla, flat": (
        "q.responses",
        lambda good, void: {
            "q.responses": good + void,
            "q.responses.status": ["submitted"] * len(good) + ["discarded", "draft"][: len(void)],
        },
    ),
    "argilla, nested": (
        "responses.q.value",
        lambda good, void: {
            "responses": {
                "q": [{"value": v, "status": "submitted"} for v in good]
                + [{"value": v, "status": "draft"} for v in void]
            }
        },
    ),
    "label studio": (
        "annotations.result.value.choices",
        lambda good, void: {
            "annotations": [
                {"result": [choice(v)], "was_cancelled": at >= len(good)}
                for at, v in enumerate(good + void)
            ]
        },
    ),
    "prodigy": (
        "accept",
        lambda good, void: {
            "accept": (good or void)[:1],
            "answer": "accept" if good else ["reject", "ignore"][len(void) - 1],
        },
    ),
    "a status for the row": (
        "label",
        lambda good, void: {
            "label": (good or void)[0],
            "status": "Validated" if good else "Discarded",
        },
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_an_answer_that_its_status_voids_is_dropped_and_counted(tool, tmp_path):
    """The last rows have a valid answer, which two void ones must not outvote."""
    label, record = TOOLS[tool]
    answers = [(["a"], [])] * 60 + [(["b"], [])] * 40 + [([], ["a"])] * 15 + [([], ["b", "b"])] * 5
    answers += [(["b"], ["a", "a"])] * 10
    texts = coin_frame(len(answers), 0)["text"]
    records = [{"text": text} | record(*own) for text, own in zip(texts, answers, strict=True)]
    result = tellword.repair(
        saved(tmp_path / "a.jsonl", records), "text", label, write=tmp_path / "b.jsonl"
    )
    assert result.rows["dropped"] == {"voided by its status": 20}
    assert tellword.audit(tmp_path / "a.jsonl", "text", label).classes == {"a": 60, "b": 50}
    written = map(json.loads, (tmp_path / "b.jsonl").read_text().splitlines())
    assert all(new | old == new for new, old in zip(written, records, strict=True))


def test_a_status_of_the_users_own_voids_nothing_and_prodigys_answer_can_be_the_label():
    frame = coin_frame(90, 0).with_columns(status=pl.Series(["draft", "published", "sent"] * 30))
    assert tellword.audit(frame, "text", "label").rows["used"] == 90
    frame = frame.with_columns(answer=pl.Series(["accept", "reject", "ignore"] * 30))
    assert tellword.audit(frame, "text", "answer").classes == {"accept": 30, "reject": 30}


def test_two_controls_of_label_studio_are_kept_apart(tmp_path):
    records = [
        {
            "data": {"text": text},
            "annotations": [
                {
                    "result": [
                        choice("no" if at % 4 else "yes", "spam"),
                        choice("no" if at % 2 else "yes", "rude"),
                    ]
                }
            ],
        }
        for at, text in enumerate(coin_frame(120, 0)["text"])
    ]
    path = saved(tmp_path / "a.jsonl", records)
    classes = tellword.audit(path, "data.text", "annotations.result.value.choices").classes
    assert (classes["annotations.spam=yes"], classes["annotations.rude=yes"]) == (30, 60)
    assert tellword.audit(path, "data.text", "annotations.spam").classes == {"no": 90, "yes": 30}


def test_lists_of_codes_are_tags_or_are_refused_and_half_stars_are_not():
    def audit(labels, **read):
        frame = coin_frame(120, 0).with_columns(label=pl.Series(labels * (120 // len(labels))))
        return tellword.audit(frame, read=ReadOptions(**read))

    assert audit(["1,3", "1,2,4", "2,3", "3,4"]).classes == {"1": 60, "2": 60, "3": 90, "4": 60}
    with pytest.raises(TellwordError, match="--lists tags"):
        audit(["1,3", "1,2", "2,3", "3"])
    assert audit(["1,3", "1,2", "2,3", "3"], lists="tags").classes == {"1": 60, "2": 60, "3": 90}
    assert set(audit(["1,5", "2", "2,5", "5"]).classes) == {"1,5", "2", "2,5", "5"}


def test_a_list_of_class_labels_is_read_by_its_names(tmp_path):
    columns = {"text": coin_frame(90, 0)["text"].to_list(), "tags": [[0], [0, 2], [1]] * 30}
    names = datasets.List(datasets.ClassLabel(names=["joy", "fear", "pride"]))
    data = datasets.Dataset.from_dict(columns).cast_column("tags", names)
    data.to_parquet(tmp_path / "a.parquet")
    for source in (data, tmp_path / "a.parquet"):
        assert tellword.audit(source, "text", "tags").classes == {
            "fear": 30,
            "joy": 60,
            "pride": 30,
        }


def test_a_mark_in_place_of_a_prediction_is_not_scored():
    frame = coin_frame(200, 0).with_columns(guess="label")
    result = tellword.audit(with_value(frame, "guess", "NA"), "text", "label", predictions="guess")
    assert (result.model["rows"], result.model["accuracy"]) == (160, 1)


def test_a_sheets_row_of_totals_is_no_observation(survey, tmp_path):
    frame = survey.select(id=pl.format("R{}", pl.int_range(ROWS)), t="age", y="y")
    totals = frame.sum().with_columns(id=pl.lit("Total"))
    pl.concat([frame, totals]).write_csv(tmp_path / "a.csv")
    result = effect(tmp_path / "a.csv")
    assert result.rows["dropped"] == {"row of totals": 1} and result.se == effect(frame).se


def test_a_declared_code_is_found_in_any_spelling_of_its_number(survey):
    frame = with_value(survey.cast(str), "y", "(99)").with_columns(pl.col("t") + "E+00")
    assert effect(frame, read=ReadOptions(missing=-99)).estimate == effect(survey[40:]).estimate
