"""`solve presets`."""

import click

from werewolf_models.presets import descriptions


@click.command("presets")
def command() -> None:
    """List the configs that ship with the solver. Change any key with --set."""
    listed = descriptions()
    for name, description in listed.items():
        click.echo(f"{name:<{max(map(len, listed))}}  {description}")
