"""The commands that a report suggests, for exactly the rules that it is about."""

import shlex

from werewolf_models import presets
from werewolf_models.config import Config, MansionConfig, settings_text


def settings(config: Config, base: Config) -> list[str]:
    """What tells a config from another, as KEY=VALUE."""
    others = settings_text(base).items()
    return ["=".join(item) for item in settings_text(config).items() if item not in others]


def _config_flags(config: Config) -> str:
    """The nearest preset, and the settings that turn it into this config."""
    candidates = (
        (name, settings(config, preset))
        for name in presets.descriptions()
        if type(preset := presets.preset(name)) is type(config)
    )
    name, changes = min(candidates, key=lambda candidate: len(candidate[1]))
    return " ".join([f"--config {name}", *(f"--set {shlex.quote(change)}" for change in changes)])


def solve(config: Config, out: str) -> str:
    """The command that solves a config."""
    may_be_long = isinstance(config, MansionConfig) and config.talk != "none"
    return f"solve {_config_flags(config)}{' --time-limit 600' * may_be_long} --out {out}"


def sweep(config: Config, out: str, flags: str) -> str:
    """The command that sweeps around a config."""
    return f"solve sweep {_config_flags(config)} {flags} --no-tables --out {out}"


def crib(config: MansionConfig) -> str:
    """The command that finds a crib for each side."""
    return f"solve crib {_config_flags(config)} --time-limit 600 --out cribs"
