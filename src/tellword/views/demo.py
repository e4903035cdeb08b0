"""How the demo is shown."""

from tellword.examples import Demo
from tellword.views import audit, effect
from tellword.views.blocks import Card, Page, Paragraph, aside


def page(demo: Demo) -> Page:
    cards = [
        Card(
            f"tellword {own.result._command}",
            [*map(aside, own.alerts), Paragraph(own.headline), Paragraph(own.size), *own.blocks],
        )
        for own in (audit.page(demo.audit), effect.page(demo.effect))
    ]
    written = [Paragraph(f"Wrote {path}") for path in demo.settings["written"]]
    return Page(demo, "Two jobs, on made-up hotel reviews.", [*cards, *written])
