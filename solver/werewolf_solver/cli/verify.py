"""`solve verify`."""

import json
from pathlib import Path

import click

from werewolf_solver.cli import common
from werewolf_solver.verify import verify_folder
from werewolf_solver.verify.checks import Verdict

_MARKS = {True: "ok", False: "FAILED", None: "not checked"}


@click.command("verify")
@click.argument("folder", type=common.PATH, metavar="DIR")
@click.option(
    "--max-steps",
    type=click.IntRange(min=1),
    metavar="N",
    help="The work limit of each search in a Mansion's tables. Ten million steps can take 3 GB.",
)
@click.option("--strict", is_flag=True, help="Exit with code 3 if a claim was not checked.")
@common.json_option
@click.pass_context
def command(
    context: click.Context, folder: Path, max_steps: int | None, strict: bool, as_json: bool
) -> None:
    """Re-check an output folder from its files alone.

    The result's claims are recomputed from the exported strategies and the plain rules, without
    the solver. The exit code is 1 if any of them fails.
    """
    verdict = verify_folder(folder, max_steps)
    if as_json:
        checks = [check._asdict() for check in verdict.checks]
        fields = {"passed": verdict.passed, "complete": verdict.complete, "checks": checks}
        click.echo(json.dumps(fields, indent=2))
    else:
        common.echo_lines(_lines(verdict))
    if not verdict:
        context.exit(common.FAILED)
    context.exit(common.STOPPED if strict and not verdict.complete else 0)


def _lines(verdict: Verdict) -> list[str]:
    width = max((len(_MARKS[check.passed]) for check in verdict.checks), default=0)
    lines = [f"{_MARKS[check.passed]:<{width}}  {check.claim}" for check in verdict.checks]
    skipped = sum(check.passed is None for check in verdict.checks)
    if not verdict:
        return [*lines, "Verification failed."]
    if skipped:
        claims = "1 claim was" if skipped == 1 else f"{skipped} claims were"
        return [*lines, f"Incomplete: nothing failed, but {claims} not checked."]
    return [*lines, "Verified."]
