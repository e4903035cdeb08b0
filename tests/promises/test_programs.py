"""Programs written against a release keep working: their names, flags, JSON keys and ids."""

import gzip
import json
import pickle

import programs
import pytest
import surface

import tellword

RELEASE = programs.FIRST_RELEASE
RESULTS = {
    f"{path.parent.name}/{path.name.removesuffix('.json.gz')}": path
    for path in RELEASE.parent.glob("*/*.json.gz")
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return programs.run_all(tmp_path_factory.mktemp("programs"))


def released(name):
    return json.loads(
        gzip.decompress(RESULTS[name if "/" in name else f"0.1.0/{name}"].read_bytes())
    )


def ids(findings):
    return {name for finding in findings for name in (finding["id"], *finding["merged"])}


def test_nothing_has_left_the_public_surface(made):
    pinned, today = set(surface.PINNED.read_text().splitlines()), surface.surface(made)
    assert not pinned - today
    assert not today - pinned, "The surface has grown. If it should, run tests/promises/surface.py."


@pytest.mark.parametrize("name", ["audit", "audit-labels", "b1ff0aa/audit"])
def test_each_released_finding_keeps_its_id(made, name):
    before = released(name)["findings"]
    assert {finding["id"] for finding in before} <= ids(
        made[name.split("/")[-1]].to_dict()["findings"]
    )


def test_the_pinned_ids_are_of_every_released_kind():
    kinds = {name.partition("-")[0] for name in ids(released("audit")["findings"])}
    assert kinds == set("concept word negation phrase format length overlap meta".split())


def test_each_released_story_still_finds_its_cues(made):
    for story in released("b1ff0aa/audit")["stories"]:
        found = made["audit"].inspect(story["id"]).findings
        assert ids(finding.to_dict() for finding in found) & set(story["findings"]), story["id"]


@pytest.mark.parametrize("release", ["0.1.0", "b1ff0aa"])
def test_a_released_file_of_accepted_findings_still_passes_the_gate(release):
    result = tellword.audit(
        programs.reviews(),
        ["review", "title"],
        "label",
        group="hotel",
        meta="channel",
        accepted=RELEASE.parent / release / "accepted.json",
        fail_on="any",
    )
    assert result.findings and not result.failures


def test_a_released_space_opens():
    trained = released("space-train")["dims"]
    space = tellword.load_space(RELEASE / "tiny.space")
    assert [space.top_words(dim["id"]) for dim in trained] == [dim["words"] for dim in trained]


def assert_holds(today, before, path):
    """Every key of `before` has the same value today. Today's result may have more keys."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(today[key], value, f"{path}.{key}")
    elif isinstance(before, list):
        assert len(today) == len(before), path
        for place, value in enumerate(before):
            assert_holds(today[place], value, f"{path}[{place}]")
    else:
        assert today == before, path


@pytest.mark.parametrize("name", programs.PROGRAMS)
def test_a_result_survives_pickling_and_its_json(made, name, tmp_path):
    result = made[name]
    (tmp_path / "saved.json").write_text(result.to_json())
    for copy in (pickle.loads(pickle.dumps(result)), tellword.load(tmp_path / "saved.json")):
        assert type(copy) is type(result)
        assert copy.to_dict() == result.to_dict() and str(copy) == str(result)
        assert not hasattr(result, "to_html") or copy.to_html() == result.to_html()


@pytest.mark.parametrize("name", sorted(RESULTS))
def test_the_releases_json_opens_whole_and_can_be_shown(name):
    result = tellword.load(released(name))
    assert result.to_dict()["command"].split()[0] in name and str(result)
    assert_holds(result.to_dict(), released(name), name)
    assert not hasattr(result, "to_html") or (result.to_html() and result.to_markdown())


def test_a_pickled_result_keeps_its_rows_and_a_loaded_one_says_that_it_has_none(made):
    for name, rows_of in {
        "audit": lambda result: result.inspect(words="zebra", row=1).frame(),
        "inspect": lambda result: result.frame(),
        "repair": lambda result: result.frame,
        "effect": lambda result: result.predictions(),
    }.items():
        assert rows_of(pickle.loads(pickle.dumps(made[name]))).equals(rows_of(made[name]))
        with pytest.raises(tellword.TellwordError, match="holds no rows"):
            rows_of(tellword.load(made[name].to_dict()))
