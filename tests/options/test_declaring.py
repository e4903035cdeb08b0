"""The flag, the signature and the docstring of each option all come from one declaration."""

import inspect
import re
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import tellword
from tellword.cli import app
from tellword.cli.commands import COMMANDS, function_of
from tellword.options.declaring import declarations


@pytest.mark.parametrize("name", COMMANDS)
def test_an_option_is_a_keyword_a_line_of_the_docstring_and_a_flag(name):
    options, function, command = COMMANDS[name], function_of(name), typer.main.get_command(app)
    for part in name.split():
        command = command.commands[part]
    flags = {flag.name: flag for flag in command.params}
    parameters = inspect.signature(function).parameters
    assert set(parameters) == {each.name for each in declarations(options)}
    for own, _, default, option in declarations(options):
        assert parameters[own].default == default
        assert re.fullmatch(r"[A-Z].*\.", option.help) and f"\n    {own}: " in function.__doc__
        if option.flag != "none" and not option.group:
            assert flags[own].help.startswith(option.help)


def test_a_flag_that_takes_one_value_refuses_two():
    with pytest.raises(tellword.TellwordError, match="either --quoting or --no-quoting"):
        CliRunner().invoke(app, "audit d.csv --quoting --no-quoting", catch_exceptions=False)
    for flag in ("--outcome", "--within", "--sheet"):
        with pytest.raises(tellword.TellwordError, match=f"{flag} takes one value"):
            arguments = f"effect d.csv --outcome y --within b --sheet s --treatment t {flag} other"
            CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_options_and_results_are_never_loose_dicts():
    for path in Path(tellword.__file__).parent.rglob("*.py"):
        source = path.read_text("utf-8")
        assert "locals()" not in source, path
        assert "dict[str, Any]" not in source or path.name == "plain.py", path
