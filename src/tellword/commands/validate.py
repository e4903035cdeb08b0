"""`validate`: which method recovers known effects on these texts?"""

from typing import Any

from threadpoolctl import threadpool_limits

from tellword.base.errors import Notice, TellwordError, check_choice, listing
from tellword.base.workers import connected
from tellword.causal.models import check_used, make_model
from tellword.causal.models.self_reports import settings_of
from tellword.causal.simulating import HINTED, SCENARIOS, USUAL, options_of
from tellword.causal.validation import ValidationResult, read_world, simulate
from tellword.commands.running import command
from tellword.options.causal import ValidateOptions
from tellword.options.declaring import as_list, several
from tellword.tables import guess
from tellword.tables.reading import read_table
from tellword.tables.rows import RowFilter, check_distinct


@command(ValidateOptions)
def validate(options: ValidateOptions) -> ValidationResult:
    """Simulate known effects on your texts, and score each model. See docs/effects.md."""
    given = several(options.model or None)
    asked: list[Any] = list(dict.fromkeys(given or ["default"]))
    # Beside a model that needs the encoder, `default` stays the plain baseline.
    stacked = None if {"encoder", "cbert"} & set(asked) else options.encoder
    models = [
        make_model(m, None, stacked if m == "default" else options.encoder, options.training)
        if isinstance(m, str)
        else m
        for m in asked
    ]
    check_used(asked, options.encoder, options.training)
    scenarios = _scenarios(options)

    table = read_table(
        options.data,
        [*as_list(options.text), options.treatment, options.confounder, options.outcome],
        options.read,
    )
    roles = {
        "treatment": options.treatment,
        "confounder": options.confounder,
        "outcome": options.outcome,
    }
    named = {role: [table.column(name)] for role, name in roles.items() if name}
    fields = guess.text_columns(
        table, as_list(options.text), [names[0] for names in named.values()]
    )
    check_distinct(named | {"text": fields})
    rows = RowFilter(table)
    world, notices = read_world(
        rows,
        fields,
        {role: names[0] for role, names in named.items()},
        options.treated,
        options.space,
        options.lang,
        options.strength,
    )
    with threadpool_limits(1, "blas"), connected(options.scheduler, options.encoder):
        results = simulate(world, scenarios, models, options.draws, options.seed)
    settings = {
        "data": table.name,
        "text": fields,
        **roles,
        "model": [m.name for m in models],
        "training": {m.name: settings_of(m, world.inputs) for m in models},
        "scenario": scenarios,
        "strength": options.strength,
        "draws": options.draws,
        "seed": options.seed,
        "read": table.detected,
    }
    warnings = rows.notices() + notices + _unused_options(options, scenarios)
    return ValidationResult(settings, warnings, rows=rows.summary(), results=results)


def _scenarios(options: ValidateOptions) -> list[str]:
    """Unless it is asked for by name, a scenario runs only if the columns it needs are given."""
    needs = {"rejection": options.outcome} | dict.fromkeys(HINTED, options.confounder)
    chosen: list[str] = []
    for name in as_list(options.scenario):
        check_choice("scenario", name, ["all", *SCENARIOS])
        chosen += (
            [other for other in SCENARIOS if needs.get(other, True)] if name == "all" else [name]
        )
    chosen = chosen or [name for name in USUAL if needs.get(name, True)]
    if "rejection" in chosen and not (options.outcome and options.treatment):
        raise TellwordError(
            "The scenario 'rejection' needs an experiment's --treatment and --outcome."
        )
    if set(chosen) & set(HINTED) and not options.confounder:
        raise TellwordError("The hinted scenarios need --confounder, a label that people gave.")
    return list(dict.fromkeys(chosen))


def _unused_options(options: ValidateOptions, scenarios: list[str]) -> list[Notice]:
    unused = {"treatment", "treated", "confounder", "outcome", "strength"}
    unused = unused.difference(*map(options_of, scenarios))
    found = options.ignoring(f"it plays no part in {listing(scenarios)}", *unused)
    if options.treatment is None and "treated" not in unused:
        found += options.ignoring("there is no --treatment for it to be a level of", "treated")
    return found
