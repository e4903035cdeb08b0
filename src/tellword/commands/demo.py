"""`demo`: an audit and an effect, on made-up hotel reviews."""

from tellword.base import purposes
from tellword.base.errors import Notice
from tellword.commands.audit import audit
from tellword.commands.effect import effect
from tellword.commands.running import command
from tellword.examples import (
    EFFECT,
    Demo,
    reviews,
)
from tellword.options.command_line import DEMO_DATA
from tellword.options.demo import DemoOptions, report_paths
from tellword.tables.reading import read_table
from tellword.tables.writing import Extended


@command(DemoOptions)
def demo(options: DemoOptions) -> Demo:
    """Audit the made-up reviews, and estimate the effect that is planted in them."""
    frame = reviews(seed=options.seed)
    if options.write is not None:
        table = Extended(read_table(frame, keep_values=True), lambda cells, start: [])
        table.write(options.write, purposes.DEMO_DATA)
    results = (
        audit(frame, "review", "label", seed=options.seed),
        effect(frame, outcome="votes", treatment="replied", text="review", seed=options.seed),
    )
    planted = (
        "The planted shortcut: positive reviews name one of 20 cities far more often.",
        f"The planted effect: a reply adds {EFFECT:g} votes, while spa hotels get more of both.",
    )
    paths = [] if options.out is None else report_paths(options.out)
    for result, what in zip(results, planted, strict=True):
        result.settings["data"] = DEMO_DATA
        result.warnings.insert(0, Notice("synthetic", f"These reviews are synthetic. {what}"))
    for result, path in zip(results, paths, strict=False):
        result.save(path)
    return Demo(
        {"seed": options.seed, "written": [str(path) for path in [*paths, options.write] if path]},
        [],
        audit=results[0],
        effect=results[1],
    )
