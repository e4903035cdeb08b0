"""How the demo is shown."""

from tellword.examples import Demo
from tellword.views import audit, effect
from tellword.views.blocks import Card, Page, Sentence, aside


def page(demo: Demo) -> Page:
    cards = [
        Card(
            f"tellword {own.result._command}",
            [*map(aside, own.alerts), Sentence(own.headline), Sentence(own.size), *own.blocks],
        )
        for own in (audit.page(demo.audit), effect.page(demo.effect))
    ]
    written = [Sentence(f"Wrote {path}") for path in demo.settings["written"]]
    return Page(demo, "Two jobs, on made-up hotel reviews.", [*cards, *written])
