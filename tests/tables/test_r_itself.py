"""Files that R wrote are read right, and R finds those that we write identical to its own."""

import datetime
import os
import shutil
import subprocess

import polars as pl
import pytest
from helpers import coin_frame

import tellword
from tellword.tables.reading import read_table

MAKE = """
d <- read.csv("texts.csv"); n <- nrow(d); some <- function(...) rep_len(c(...), n)
d$day <- as.Date("2024-02-28") + some(0, 1, NA)
d$arm <- factor(some("new", "old", NA), c("old", "new", "unused"))
d$grade <- ordered(some("low", "high"), c("low", "high"))
d$moment <- as.POSIXct("2024-01-31 12:30:00", tz = "Europe/Paris") + some(0, 60, NA)
d$id <- as.integer64(some("9007199254740993", "-5", NA))
d$small <- as.integer64(some(1, 2, 3))
d$z <- scale(some(1, 2, 3))
d$q <- labelled_spss(some(1, 999, 97, NA), c(Agree = 1, Refused = 999), 999, c(90, 98), label = "Q")
d$wait <- as.difftime(some(1.5, NA), units = "hours")
d$flag <- some(TRUE, NA); d$count <- some(1L, NA); d$who <- some("Zo\\u00eb", NA)
saveRDS(d, "a.rds"); survey <- d; other <- d["count"]; save(other, survey, file = "a.RData")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    if not shutil.which("Rscript") or r(folder, "", check=False).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs R, with bit64 and haven")
    coin_frame(60, 0).write_csv(folder / "texts.csv")
    r(folder, MAKE)
    return folder


def r(folder, code, check=True):
    script = f"suppressMessages({{library(bit64); library(haven)}})\n{code}"
    done = subprocess.run(
        ["Rscript", "-"], input=script, text=True, cwd=folder, capture_output=True
    )
    assert not (check and done.returncode), done.stderr
    return done


def test_declared_codes_large_integers_and_scaled_columns_are_read(folder):
    frame = read_table(folder / "a.rds").frame[:4]
    assert frame["q"].to_list() == ["Agree", None, None, None]
    assert frame["id"].to_list() == ["9007199254740993", "-5", None, "9007199254740993"]
    assert frame["z"].cast(float).to_list() == pytest.approx(
        [-1.2145, 0, 1.2145, -1.2145], abs=1e-4
    )


@pytest.mark.parametrize(("ending", "load"), [("rds", "readRDS(f)"), ("RData", "get(load(f))")])
def test_r_finds_each_column_of_a_repaired_file_identical(folder, ending, load):
    tellword.repair(folder / f"a.{ending}", "text", "label", write=folder / f"b.{ending}")
    r(
        folder,
        f"""f <- "b.{ending}"; new <- {load}; old <- readRDS("a.rds")
        for (name in names(old)) if (!identical(old[[name]], new[[name]])) stop(name)
        stopifnot(is.double(new$tellword_weight), all(new$tellword_keep), nrow(new) == 60)""",
    )
    assert read_table(folder / f"b.{ending}")["id"].whole()[0] == "9007199254740993"


def test_r_reads_the_types_of_a_frame_from_elsewhere(folder):
    frame = coin_frame(60, 0).with_columns(
        day=datetime.date(2024, 2, 29), arm=pl.lit("x", pl.Enum(["w", "x"])), id=2**53 + 1
    )
    tellword.repair(frame, "text", "label", write=folder / "c.rds")
    r(
        folder,
        """d <- readRDS("c.rds")
        stopifnot(identical(d$day[1], as.Date("2024-02-29")), identical(levels(d$arm), c("w", "x")))
        stopifnot(as.character(d$id[1]) == "9007199254740993")""",
    )
