"""The commands. Each takes its flags from its options, calls its function and prints."""

import inspect
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import tellword
from tellword.base.errors import TellwordError
from tellword.cli import flags
from tellword.cli.output import complain, progress, show
from tellword.options import auditing, causal, challenge, compare, demo, diagnose, review, space
from tellword.options.declaring import several

COMMANDS = {
    "demo": demo.DemoOptions,
    "audit": auditing.AuditOptions,
    "inspect": auditing.InspectOptions,
    "confirm": auditing.ConfirmOptions,
    "review": review.ReviewOptions,
    "challenge": challenge.ChallengeOptions,
    "diagnose": diagnose.DiagnoseOptions,
    "repair": auditing.RepairOptions,
    "compare": compare.CompareOptions,
    "effect": causal.EffectOptions,
    "validate": causal.ValidateOptions,
    "space train": space.TrainOptions,
    "space show": space.ShowOptions,
    "space score": space.ScoreOptions,
    "space intrusion": space.IntrusionOptions,
    "space convert": space.ConvertOptions,
}
_JSON = inspect.Parameter(
    "as_json",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, typer.Option("--json", help="Print one JSON object.")],
)
# The other outputs are named by the result itself.
_ANNOUNCED = ("export", "save_model", "save_accepted", "out")


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer has no flag whose value may be left out, so that of a bare --judge is filled in."""
        following = [*args[1:], "-"]
        if "judge_rows" in {parameter.name for parameter in self.params}:
            args = [
                f"--judge={auditing.LOCAL_JUDGE}"
                if word == "--judge" and after.startswith("-")
                else word
                for word, after in zip(args, following, strict=False)
            ]
        for parameter in self.params:
            both = [*parameter.opts, *parameter.secondary_opts]
            if parameter.secondary_opts and set(both) <= set(args):
                raise TellwordError(f"Give either {' or '.join(both)}.")
        return super().parse_args(ctx, args)


def add_commands(app: typer.Typer) -> None:
    spaces = typer.Typer(
        no_args_is_help=True, help="Train, read and judge word spaces.", rich_markup_mode=None
    )
    for name, options in COMMANDS.items():
        group, _, own = name.rpartition(" ")
        (spaces if group else app).command(own, help=options.__doc__, cls=_Command)(
            _callback(name, options)
        )
    app.add_typer(spaces, name="space")


def function_of(name: str) -> Any:
    group, _, own = name.rpartition(" ")
    return getattr(tellword.space if group else tellword, own)


def _callback(name: str, declared: Any) -> Any:
    def callback(as_json: bool, **given: Any) -> None:
        from tellword.commands.running import run

        options = flags.options_from(declared, given)
        with progress():
            result = run(function_of(name).__wrapped__, options)
        show(result, as_json)
        if hasattr(result, "to_html"):
            for option in options.given(*_ANNOUNCED):
                for path in several(getattr(options, option)):
                    complain(f"Wrote {path}")
        for reason in (failures := getattr(result, "failures", [])):
            complain(f"Failed: {reason}")
        if failures:
            raise typer.Exit(1)

    parameters = [*flags.parameters(declared), _JSON]
    vars(callback)["__signature__"] = inspect.Signature(parameters)
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback
