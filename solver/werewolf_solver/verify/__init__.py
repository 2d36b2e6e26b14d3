"""Check an output folder against the plain rules, with no engine or analysis code."""

from importlib import import_module
from pathlib import Path

from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver.formats.result import DamagedResultError, read_result, result_config
from werewolf_solver.verify.checks import Check, Verdict


def verify_folder(folder: Path, max_steps: int | None = None) -> Verdict:
    """Recompute a saved result's claims. Damage is a failed check, not an error."""
    try:
        result = read_result(folder)
    except DamagedResultError as error:
        return _failed(str(error))
    try:
        if result["game"] == "file":
            checks = import_module(f"{__name__}.gamefile").check(folder, result)
        elif result["game"] == "mansion":
            check = import_module(f"{__name__}.mansion").check
            checks = check(folder, result_config(result), result, max_steps)
        else:
            checks = import_module(f"{__name__}.duel").check(folder, result_config(result), result)
    except TooLargeError as error:
        return _failed(f"the result cannot be checked: {error}")
    except InputError as error:
        return _failed(str(error))
    except MemoryError:
        return _failed("the result cannot be checked: out of memory")
    except Exception as error:  # A field may have been removed, or given any type, size or shape.
        return _failed(f"the files are malformed ({type(error).__name__}: {error})")
    return Verdict(
        tuple(Check(claim, held if held is None else bool(held)) for claim, held in checks)
    )


def _failed(cause: str) -> Verdict:
    return Verdict((Check(cause, False),))
