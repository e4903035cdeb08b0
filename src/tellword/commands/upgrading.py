"""Brings the JSON of an earlier release's result up to today's keys, as it is loaded.

Keys are only added, so nothing that was stored is lost. No view knows of an older result.
"""

from collections.abc import Callable

from tellword.base.plain import Json

# The first release wrote no `command`. The first of these keys in its JSON tells which it was.
_COMMAND_BY_KEY = {
    "probes": "audit",
    "explanation": "inspect",
    "chosen_on": "confirm",
    "repaired": "repair",
    "estimand": "effect",
    "results": "validate",
    "audit": "demo",
    "objective": "space train",
    "dims": "space show",
    "space": "space convert",
    "quiz": "space quiz",
    "judges": "space answers",
    "scores": "space score",
}


def upgraded(saved: Json) -> Json:
    guessed = (command for key, command in _COMMAND_BY_KEY.items() if key in saved)
    command = saved.get("command") or next(guessed, None) or saved["command"]
    return _UPGRADES.get(command, dict)(saved | {"command": command})


def _with_settings(saved: Json, **defaults: object) -> Json:
    return saved | {"settings": _filled([saved["settings"]], **defaults)[0]}


def _filled(entries: list[Json], **defaults: object) -> list[Json]:
    return [entry | {k: v for k, v in defaults.items() if k not in entry} for entry in entries]


def _audit(saved: Json) -> Json:
    """Where no stories were told, each finding stands alone."""
    saved = _with_settings(saved, top=8, task_kind=None)
    if "stories" in saved:
        return saved
    unknown = dict.fromkeys(("accuracy_alone", "gain", "majority"))
    stories = [
        f | unknown | {"family": f["kind"], "findings": [f["id"]]} for f in saved["findings"]
    ]
    return saved | {"stories": stories}


def _challenge(saved: Json) -> Json:
    results = [
        result | {"edits": _filled(result["edits"], unseen=0)}
        for result in _filled(saved["results"], turned_wrong=[], is_ordinary=False)
    ]
    return _with_settings(saved, choice=[]) | {"results": results}


def _compare(saved: Json) -> Json:
    return saved | {"changes": _filled(saved["changes"], excerpt_from="")}


def _effect(saved: Json) -> Json:
    unset = "trials words top pairs control training learners counts write gold_probability".split()
    off = ("embeddings", "sentences", "by_concepts", "randomised", "reads_text")
    group = saved["settings"]["group"]
    saved = _with_settings(
        saved,
        **dict.fromkeys(unset) | dict.fromkeys(off, False),
        gold=[],
        labels=[],
        mediator=[],
        clustered_by=[group] if group else [],
        asked=None,
    )
    for key in ("themes", "features", "unconfirmed"):
        saved |= {key: _filled(saved[key], splits=None)} if saved.get(key) else {}
    if saved.get("contrasts"):
        saved |= {"contrasts": _filled(saved["contrasts"], gold=None)}
    return saved


def _validate(saved: Json) -> Json:
    return saved | {"results": _filled(saved["results"], trusted=None, trusted_and_wrong=None)}


def _repair(saved: Json) -> Json:
    saved = _with_settings(saved, words=[], dry_run=False, shuffle=False, choice=[], fit=None)
    return saved | {"comparison": _filled(saved["comparison"], worst_group=None)}


_UPGRADES: dict[str, Callable[[Json], Json]] = {
    "audit": _audit,
    "challenge": _challenge,
    "compare": _compare,
    "demo": lambda saved: saved | {key: upgraded(saved[key]) for key in ("audit", "effect")},
    "effect": _effect,
    "repair": _repair,
    "validate": _validate,
}
