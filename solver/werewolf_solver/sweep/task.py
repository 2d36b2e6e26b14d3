"""The work of one point. It touches no file, so it can run on a machine that shares none."""

import gzip
import io
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any, Literal

from werewolf_models.config import make_config
from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver._api import answer
from werewolf_solver._run import Control, Options
from werewolf_solver.sweep.grid import Point

Status = Literal["solved", "stopped", "invalid", "refused", "failed", "pending"]

_DEFAULT_TOLERANCE = {"duel": 1e-9, "guarantee": 1e-4, "three_sided": 1e-3}
_PIECE = 1 << 20


def _solver_version() -> str:
    return version("werewolf-solver")


@dataclass(frozen=True)
class Request:
    """How to solve every point. The time limit is for each point."""

    options: Options
    time_limit: float | None = None
    tables: bool = True
    version: str = field(default_factory=_solver_version)

    def record(self, point: Point) -> dict[str, Any]:
        """The field `sweep` of a point's result, which decides whether a later run reuses it."""
        default = _DEFAULT_TOLERANCE[point.keys.get("analysis", "duel")]
        return {
            **asdict(self.options),
            "tolerance": self.options.tolerance or default,
            "time_limit": self.time_limit,
            "tables": self.tables,
        }


@dataclass(frozen=True)
class Outcome:
    """What became of a point. `tables` are compressed for the journey from a worker."""

    point: Point
    status: Status
    message: str = ""
    result: dict[str, Any] | None = None
    tables: dict[str, bytes] = field(default_factory=dict)
    reused: bool = False


def status_of(result: dict[str, Any]) -> Status:
    """The status of a point that has a result."""
    return "solved" if result["converged"] else "stopped"


def solve_point(point: Point, request: Request, control: Control | None = None) -> Outcome:
    """Solve a point. Whatever goes wrong is its outcome, and does not stop the sweep."""
    if request.version != _solver_version():
        cause = f"the worker has version {_solver_version()} of the solver, not {request.version}"
        return Outcome(point, "failed", cause)
    try:
        result, files = answer(
            make_config(point.keys), request.options, control or Control(request.time_limit)
        )
        tables = {name: _packed(pieces()) for name, pieces in files.items() if request.tables}
    except TooLargeError as error:
        return Outcome(point, "refused", str(error))
    except InputError as error:
        return Outcome(point, "invalid", str(error))
    except MemoryError:
        return Outcome(point, "failed", "out of memory")
    except Exception as error:
        return Outcome(point, "failed", f"{type(error).__name__}: {error}")
    result.update(files=sorted(tables), sweep=request.record(point))
    return Outcome(point, status_of(result), result=result, tables=tables)


def _packed(pieces: Iterable[str]) -> bytes:
    packed = io.BytesIO()
    with gzip.open(packed, "wt", compresslevel=1, encoding="utf-8", newline="") as text:
        text.writelines(pieces)
    return packed.getvalue()


def unpacked(table: bytes) -> Iterator[str]:
    """The text of one of an outcome's tables, in pieces."""
    with gzip.open(io.BytesIO(table), "rt", encoding="utf-8", newline="") as text:
        yield from iter(lambda: text.read(_PIECE), "")
