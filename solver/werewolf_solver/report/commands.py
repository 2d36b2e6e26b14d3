"""The commands that a report suggests, for exactly the rules that it is about."""

from werewolf_models import presets
from werewolf_models.config import Config, MansionConfig
from werewolf_solver.report.library import differences


def settings(config: Config, base: Config) -> list[str]:
    """What tells a config from another, as KEY=VALUE."""
    return [f"{key}={str(value).lower()}" for key, value in differences(config, base).items()]


def _config_flags(config: Config) -> str:
    """The nearest preset, and the settings that turn it into this config."""
    candidates = (
        (name, settings(config, preset))
        for name in presets.descriptions()
        if type(preset := presets.preset(name)) is type(config)
    )
    name, changes = min(candidates, key=lambda candidate: len(candidate[1]))
    return " ".join([f"--config {name}", *(f"--set {change}" for change in changes)])


def solve(config: Config, out: str) -> str:
    """The command that solves a config."""
    may_be_long = isinstance(config, MansionConfig) and config.talk != "none"
    return f"solve {_config_flags(config)}{' --time-limit 600' * may_be_long} --out {out}"


def sweep(config: Config, out: str, flags: str) -> str:
    """The command that sweeps around a config."""
    return f"solve sweep {_config_flags(config)} {flags} --no-tables --out {out}"
