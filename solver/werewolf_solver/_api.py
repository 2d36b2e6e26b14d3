"""The one path from a config to a saved result, for Python, the command and sweeps alike."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from werewolf_models.config import Config, DuelConfig, config_keys
from werewolf_models.errors import InputError, nearest, quoted
from werewolf_solver._keep import save_or_keep
from werewolf_solver._run import Answer, Control, Options
from werewolf_solver.formats.config import GameFile, load_config
from werewolf_solver.formats.result import FORMAT_VERSION, check_output, read_result, table_names
from werewolf_solver.formats.text import terminal_text
from werewolf_solver.verify import verify_folder
from werewolf_solver.verify.checks import Verdict

MAX_STARTS = 1000
_METHODS = ("cfr", "lp")


def check_options(options: Options, time_limit: float | None) -> None:
    """Refuse options that no analysis can use."""
    if options.method is not None and options.method not in _METHODS:
        method = str(options.method)
        raise InputError(f"there is no method {quoted(method)}; {nearest(method, _METHODS)}")
    tolerance = options.tolerance
    if tolerance is not None and not (_is_number(tolerance) and 0 < tolerance < math.inf):
        raise InputError(f"the tolerance must be a number above 0, not {quoted(tolerance)}")
    if time_limit is not None and not (_is_number(time_limit) and time_limit >= 0):
        raise InputError(f"the time limit must be 0 or more seconds, not {quoted(time_limit)}")
    if type(options.starts) is not int or not 1 <= options.starts <= MAX_STARTS:
        raise InputError(f"starts must be from 1 to {MAX_STARTS}, not {quoted(options.starts)}")
    if type(options.seed) is not int or not 0 <= options.seed < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {quoted(options.seed)}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _keys(config: Config | GameFile) -> dict[str, Any]:
    if isinstance(config, GameFile):
        return {"game": "file", "file": terminal_text(config.path.name)}
    return config_keys(config)


def _analysed(config: Config | GameFile, options: Options, control: Control) -> Answer:
    if isinstance(config, GameFile):
        from werewolf_solver.gamefile import analysis as gamefile

        return gamefile.analyse(config, options, control)
    if isinstance(config, DuelConfig):
        from werewolf_solver.duel import analysis as duel

        return duel.analyse(config, options, control)
    from werewolf_solver.mansion import analysis as mansion
    from werewolf_solver.verify.mansion import certify

    return mansion.analyse(config, options, control, certify)


def answer(
    config: Config | GameFile, options: Options, control: Control
) -> tuple[dict[str, Any], Mapping[str, Callable[[], Iterable[str]]]]:
    """Solve a checked config: its result, and the makers of its tables."""
    keys = _keys(config)
    found = _analysed(config, options, control)
    result = {
        "format_version": FORMAT_VERSION,
        "game": keys["game"],
        "config": keys,
        "method": found.method,
        "converged": bool(found.converged),
        "seconds": control.elapsed,
        **found.fields,
        "files": sorted(found.files),
    }
    return result, found.files


def run(
    config: Config | GameFile, options: Options, control: Control, out: Path | None = None
) -> dict[str, Any]:
    """Check the options and the folder, solve, and save the result if there is a folder for it."""
    check_options(options, control.time_limit)
    if out is not None:
        check_output(out, table_names(config))
    result, files = answer(config, options, control)
    if out is not None:
        control.report(f"Writing {out}")
        if not save_or_keep(out, result, files, control.stopped):
            result["kept_earlier"] = True
    return result


def solve(
    config: str | os.PathLike[str] | Mapping[str, object],
    settings: Mapping[str, object] | None = None,
    *,
    method: Literal["cfr", "lp"] | None = None,
    tolerance: float | None = None,
    time_limit: float | None = None,
    exact: bool = False,
    starts: int = 1,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[str], None] | None = None,
) -> dict[str, Any]:
    """Solve a game as the command `solve` does, and return the object that `--json` prints.

    `config` is a preset's name, the path of a TOML or Gambit file, or a mapping of keys with `game`
    among them. `settings` overrides keys. `progress` is called with each line of progress. Files
    are written only if `out` names a folder. Bad input raises InputError; a run that meets its
    time limit returns true bounds with `converged` false. If `out` holds a better result for the
    same game, that one stays, and the returned object has `kept_earlier`.
    """
    options = Options(method=method, tolerance=tolerance, exact=exact, starts=starts, seed=seed)
    folder = None if out is None else Path(out)
    return run(load_config(config, settings), options, Control(time_limit, progress), folder)


def load_result(folder: str | os.PathLike[str]) -> dict[str, Any]:
    """The result saved in an output folder, as `solve` returned it. Nothing is recomputed."""
    return read_result(Path(folder))


def verify_result(folder: str | os.PathLike[str], *, max_steps: int | None = None) -> Verdict:
    """Recompute an output folder's claims from its files alone, as `solve verify` does."""
    if max_steps is not None and (type(max_steps) is not int or max_steps < 1):
        raise InputError(f"max_steps must be a whole number of at least 1, not {quoted(max_steps)}")
    return verify_folder(Path(folder), max_steps)
