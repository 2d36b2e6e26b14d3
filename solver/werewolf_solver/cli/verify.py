"""`solve verify`."""

import json
from pathlib import Path

import click

from werewolf_solver.cli import common
from werewolf_solver.verify import verify_folder


@click.command("verify")
@click.argument("folder", type=common.PATH, metavar="DIR")
@common.json_option
@click.pass_context
def command(context: click.Context, folder: Path, as_json: bool) -> None:
    """Re-check an output folder from its files alone.

    The result's claims are recomputed from the exported strategies and the plain rules, without
    the solver. The exit code is 1 if any of them fails.
    """
    verdict = verify_folder(folder)
    if as_json:
        checks = [check._asdict() for check in verdict.checks]
        click.echo(json.dumps({"passed": verdict.passed, "checks": checks}, indent=2))
    else:
        common.echo_lines(
            f"{'ok' if check.passed else 'FAILED':<6}  {check.claim}" for check in verdict.checks
        )
        click.echo("Verified." if verdict else "Verification failed.")
    context.exit(0 if verdict else common.FAILED)
