"""What the server allows. docs/serve.md states the same figures."""

from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

from werewolf_models.errors import InputError

GIBIBYTE = 2**30


class LimitError(InputError):
    """Nothing is wrong with a request, but there is no room for it."""


class Allowance(NamedTuple):
    """What a worker may spend on one call before it is killed."""

    seconds: float
    gibibytes: float


def _for_a_job() -> Allowance:
    return Allowance(900, min(6, psutil.virtual_memory().total / GIBIBYTE / 3))


@dataclass(frozen=True)
class Limits:
    """A job is a solve, a report or the cribs."""

    request_bytes: int = 65_536
    games_each: int = 50
    games: int = 1000
    idle_days: int = 90
    steps: int = 1000
    decks_each: int = 20
    results: int = 100
    running_jobs: int = 2
    jobs: int = 8
    search_seconds: float = 300
    """A search stops by itself then, with true bounds, and has the rest of `job` to save them."""
    job: Allowance = field(default_factory=_for_a_job)
    advisers: int = 2
    advice: Allowance = field(default=Allowance(600, 1.75))
    """The advisers and the worker for entries have this memory between them."""
