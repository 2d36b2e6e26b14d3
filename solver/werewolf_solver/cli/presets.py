"""`solve presets`."""

import click

from werewolf_models.presets import descriptions


@click.command("presets")
def command() -> None:
    """List the configs that ship with the solver. Change any key with --set."""
    for name, description in descriptions().items():
        click.echo(f"{name:<9} {description}")
