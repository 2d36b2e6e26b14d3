"""`solve sweep`."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from rich import progress
from rich.console import Console

from werewolf_models.errors import InputError
from werewolf_models.mansion.game import SIDES
from werewolf_solver._run import Options
from werewolf_solver.cli import common
from werewolf_solver.formats.config import load_rules, parse_settings
from werewolf_solver.sweep.cluster import solve_on_cluster
from werewolf_solver.sweep.folder import Runner, Sweep
from werewolf_solver.sweep.grid import grid
from werewolf_solver.sweep.local import default_jobs, solve_locally
from werewolf_solver.sweep.summary import SUMMARY, summary_row
from werewolf_solver.sweep.task import Outcome, Request

_MOST_LISTED = 10
_MOST_COMPARED = 40
_STARTS = 3
_STOPPED_NOTE = "short of the tolerance, with true bounds"


@click.command("sweep")
@common.config_option()
@common.set_option
@click.option(
    "--vary",
    "flags",
    multiple=True,
    required=True,
    metavar="KEY=A,B,C",
    help="A key's values; also a range such as 3..7, or all. Repeatable.",
)
@click.option(
    "--three-sided",
    is_flag=True,
    help=f"Compare each side's wins: analysis=three_sided, with {_STARTS} starts unless given.",
)
@common.solver_options
@click.option("--out", type=common.PATH, required=True, metavar="DIR", help="The sweep's folder.")
@click.option("--no-tables", is_flag=True, help="Keep only each point's result.json.")
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Local processes. Default: one a core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which you trust.")
@common.json_option
@click.pass_context
def command(
    context: click.Context,
    /,
    source: str,
    assignments: tuple[str, ...],
    flags: tuple[str, ...],
    three_sided: bool,
    time_limit: float | None,
    out: Path,
    no_tables: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Solve a grid of rules or decks, into a folder for each point and one summary.csv.

    The time limit is for each point. Run the same command again to resume. Besides its keys, a
    Mansion can vary change (one card or rule at a time), swap (one role for a Villager), house_rule
    (one at a time), players (every valid deck of that size) and deck (such as 3V-W-S-F).

    \b
      solve sweep --config duel --vary days=3..7 --vary footprints=2,3 --out grid
      solve sweep --config mansion6 --vary change=all --three-sided --out changes
    """
    runner = _runner(jobs, scheduler)
    if three_sided:
        assignments = (*assignments, "analysis=three_sided")
        if context.get_parameter_source("starts") is ParameterSource.DEFAULT:
            options["starts"] = _STARTS
    points = grid(load_rules(source), parse_settings(assignments), flags)
    sweep = Sweep(out, points, Request(Options(**options), time_limit, tables=not no_tables))
    try:
        with _progress_bar(len(points), len(points) - len(sweep.pending)) as finished:
            sweep.run(runner, finished)
    except KeyboardInterrupt:
        code = common.INTERRUPTED
    else:
        statuses = {outcome.status for outcome in sweep.outcomes}
        code = 0 if statuses - {"invalid"} == {"solved"} else common.STOPPED
    if as_json:
        rows = [{**summary_row(outcome), "reused": outcome.reused} for outcome in sweep.outcomes]
        click.echo(json.dumps({"points": rows}, indent=2))
    else:
        common.echo_lines(_lines(sweep))
    context.exit(code)


def _runner(jobs: int | None, scheduler: str | None) -> Runner:
    if scheduler is None:
        return partial(solve_locally, jobs=jobs or default_jobs())
    if jobs is not None:
        raise InputError("--jobs counts local processes, so it cannot go with --scheduler")
    if not scheduler.strip():
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    return partial(solve_on_cluster, address=scheduler, notify=partial(click.echo, err=True))


@contextmanager
def _progress_bar(total: int, done: int) -> Iterator[Callable[[Outcome], None]]:
    """A bar in a terminal, and a line for each point in a log."""
    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = bar.add_task("points", total=total, completed=done)

    def finished(outcome: Outcome) -> None:
        line = f"{outcome.point.name}: {outcome.status}"
        bar.update(task, advance=1, description=line)
        if bar.disable:
            common.echo_lines([f"[{bar.tasks[0].completed}/{total}] {line}"], err=True)

    with bar if console.is_terminal else nullcontext():
        console.show_cursor()  # A run that ends abruptly could not bring it back.
        yield finished


def _shares(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Each side's wins at each three-sided point, if there are few enough to read."""
    rows = [["Wins in %, in the equilibria found", "Village", "Werewolves", "Fox", ""]]
    for outcome in outcomes:
        if (result := outcome.result) and "deviation_gain" in result:
            details, rates = result["details"], result["win_probability"]
            ends = details.get("range") or {side: [rate] for side, rate in rates.items()}
            shares = [" to ".join({f"{100 * end:.1f}": 0 for end in ends[side]}) for side in SIDES]
            starts = [start for start in details.get("starts", ()) if start["converged"]]
            threats = any(start.get("threats") for start in (details, *starts))
            note = "rests on a threat" * threats if result["converged"] else "did not converge"
            rows.append([outcome.point.name, *shares, note])
    if 1 < len(rows) <= _MOST_COMPARED + 1:
        width = max(len(row[0]) for row in rows)
        for name, *shares, note in rows:
            yield f"{name:<{width}} {' '.join(f'{share:>13}' for share in shares)}  {note}".rstrip()


def _lines(sweep: Sweep) -> Iterator[str]:
    outcomes = sweep.outcomes
    counts = Counter(outcome.status for outcome in outcomes)
    tally = ", ".join(f"{count} {status}" for status, count in counts.items())
    reused = sum(outcome.reused for outcome in outcomes)
    yield (
        f"{len(outcomes)} point{'s' * (len(outcomes) > 1)}: {tally}."
        + (f" Reused {reused} from an earlier run." if reused else "")
    )
    unsolved = [outcome for outcome in outcomes if outcome.status not in ("solved", "pending")]
    unsolved.sort(key=lambda outcome: outcome.status == "invalid")
    for outcome in unsolved[:_MOST_LISTED]:
        yield f"  {outcome.point.name} {outcome.status}: {outcome.message or _STOPPED_NOTE}"
    if len(unsolved) > _MOST_LISTED:
        yield f"  ... and {len(unsolved) - _MOST_LISTED} more"
    yield from _shares(outcomes)
    yield f"Every point's figures are in {sweep.folder / SUMMARY}"
    if counts["pending"]:
        yield "Run the same command again to resume."
    elif counts["solved"] or counts["stopped"]:
        yield f"Draw them with: solve report {common.shell_word(sweep.folder)} --out report"
