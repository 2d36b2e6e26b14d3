"""The command `solve`. A subcommand is imported only when it is run."""

import io
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import click

from werewolf_models.errors import InputError, nearest, quoted
from werewolf_solver.cli import common
from werewolf_solver.formats.text import reason

_COMMANDS = {
    "verify": "Re-check an output folder from its files alone.",
    "exploit": "Find what a perfect opponent wins against your table.",
    "crib": "Boil a Mansion's solution down to one page for each side.",
    "export": "Write a Duel round or a small Mansion as a Gambit file.",
    "sweep": "Solve a grid of rules or decks.",
    "report": "Write a balance report from output folders.",
    "play": "Play either game against the solver.",
    "advise": "Follow a real game, and say what to play now.",
    "serve": "Serve the page for the phones at the table.",
    "presets": "List the configs that ship with the solver.",
}
_SUMMARIES = {"duel": "summary_duel", "mansion": "summary_mansion", "file": "summary_gamefile"}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing:
                return None
            from werewolf_models.presets import descriptions

            hint = nearest(cmd_name, _COMMANDS)
            if cmd_name in descriptions() or os.path.isfile(cmd_name):
                hint = "to solve it, put --config before it"
            raise InputError(f"there is no command {quoted(cmd_name)}; {hint}")
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(
    "solve",
    cls=_LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 done; 1 a verification failed; 2 bad input or a refusal; "
    "3 stopped by a limit, with true bounds; 130 interrupted, likewise; 141 output closed.",
)
@common.config_option(required=False)
@common.set_option
@common.solver_options
@click.option("--out", type=common.PATH, metavar="DIR", help="Save the result and its tables.")
@common.json_option
@click.version_option(package_name="werewolf-solver", prog_name="werewolf-solver")
@click.pass_context
def command(
    context: click.Context,
    /,
    source: str | None,
    assignments: tuple[str, ...],
    time_limit: float | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Solve a Werewolf Duel, a Werewolf Mansion, or a game in a Gambit .efg or .nfg file.

    \b
      solve --config duel --out duel-result
      solve --config mansion5 --set talk=private
      solve verify duel-result
    """
    if context.invoked_subcommand is not None:
        _refuse_early_flags(context)
        return
    if source is None:
        raise InputError("name a game with --config, as in: solve --config duel (or: solve --help)")

    from werewolf_solver._api import run
    from werewolf_solver._run import Options
    from werewolf_solver.formats.config import load_config, parse_settings
    from werewolf_solver.formats.result import exact_values, result_text

    config = load_config(source, parse_settings(assignments))
    with common.controlled(time_limit) as control:
        result = run(config, Options(**options), control, out)
    if as_json:
        click.echo(result_text(result), nl=False)
    else:
        summary = import_module(f"{__package__}.{_SUMMARIES[result['game']]}")
        common.echo_lines(summary.lines(result))
        if options["exact"] and _lacks_proof(result):
            common.echo_lines(["No proof in fractions: the run stopped, or it was out of reach."])
        if out is not None and "kept_earlier" not in result:
            common.echo_lines(["", f"Saved. Check it with: solve verify {common.shell_word(out)}"])
    if "kept_earlier" in result:
        kept = f"Not saved: kept the earlier result in {out}, which is better than this run's."
        common.echo_lines(["", kept], err=as_json)
    if control.interrupted:
        context.exit(common.INTERRUPTED)
    cut_short = options["exact"] and control.stopped and None in exact_values(result)
    context.exit(0 if result["converged"] and not cut_short else common.STOPPED)


def _lacks_proof(result: Mapping[str, Any]) -> bool:
    """Whether a result shows no trace of `--exact`, so that its summary cannot speak of it."""
    if "village_guarantee" in result:
        return "exact_bounds" not in result["details"]
    return result["game"] == "duel" and "strategy_exact.csv" not in result["files"]


def _refuse_early_flags(context: click.Context) -> None:
    """A flag before a subcommand would be dropped without a word."""
    for flag in context.command.params:
        if context.get_parameter_source(flag.name or "") is click.core.ParameterSource.COMMANDLINE:
            raise InputError(
                f"put {flag.opts[0]} after {context.invoked_subcommand}, not before it"
            )


def exit_code(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and turn each failure that a user can mend into a line and a code."""
    try:
        code = command.main(arguments, prog_name="solve", standalone_mode=False)
        return code if isinstance(code, int) else 0
    except (click.Abort, KeyboardInterrupt):
        return _ended("Interrupted.", common.INTERRUPTED)
    except SystemExit as stop:
        if stop.code == 1:  # How click and rich answer a closed pipe. Our own codes are returned.
            return common.CLOSED_PIPE
        raise
    except click.ClickException as error:
        message = error.format_message()
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "out of memory: the game is too large for this machine"
    except OSError as error:
        message = f"{error.filename}: {reason(error)}" if error.filename else reason(error)
    return _ended(f"Error: {message}", common.BAD_INPUT)


def _ended(message: str, code: int) -> int:
    with suppress(OSError):  # The code must be right even if nobody reads the message.
        common.echo_lines(message.split("\n"), err=True)
    return code


def main() -> NoReturn:
    """Run the command as this process, on its standard streams."""
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)
    code = exit_code()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # There is nothing left to interrupt.
    for output in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            output.flush()
        except OSError:  # Python would fail on it again at exit, and change the code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
    sys.exit(code)
