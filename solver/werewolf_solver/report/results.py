"""The fields of result.json that a report draws, checked as they are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from werewolf_models.config import DuelConfig, MansionConfig
from werewolf_models.duel import Score, open_scores
from werewolf_models.mansion.deck import claimable, has_side
from werewolf_solver.formats.duel_table import STRATEGY
from werewolf_solver.formats.result import RESULT, DamagedResultError, read_result, result_config
from werewolf_solver.formats.table import table_path
from werewolf_solver.report.figures import Span
from werewolf_solver.report.flags import NOT_CHECKED, NOT_CONVERGED
from werewolf_solver.verify.remembered import is_proven

_ROUNDING = 1e-6

Chance = Annotated[float, Meta(ge=-_ROUNDING, le=1 + _ROUNDING)]
Gain = Annotated[float, Meta(ge=-_ROUNDING, le=2)]


class Bounds(Struct):
    """Bounds on the Village's chance."""

    lower: Chance
    upper: Chance
    exact: Annotated[str, Meta(pattern=r"\A[0-9]+(/[0-9]+)?\Z")] | None = None
    claims: list[str] = []

    def __post_init__(self) -> None:
        if self.lower > self.upper + _ROUNDING:
            raise ValueError("a lower bound is above its upper bound")

    @property
    def span(self) -> Span:
        return Span(*sorted(min(1.0, max(0.0, end)) for end in (self.lower, self.upper)))


class Sides(Struct):
    """A chance for each side."""

    village: Chance
    werewolves: Chance
    fox: Chance

    def named(self, config: MansionConfig) -> dict[str, float]:
        """The sides that this deck has, by name."""
        sides = {"Village": self.village, "Werewolves": self.werewolves}
        return {**sides, "Fox": self.fox} if has_side(config, "fox") else sides


class Gains(Sides):
    """The most that each side can gain by deviating."""

    madman: Chance = 0.0

    @property
    def largest(self) -> float:
        return max(self.village, self.werewolves, self.fox, self.madman)


class Opening(Struct):
    """Whom the plan executes on day 1, after these false claims."""

    claims: list[str]
    execute: dict[str, Chance]
    instead: dict[str, Chance] = {}
    """Calls, challenges and a skip."""


class Start(Struct):
    """Where one search for an equilibrium ended."""

    win_probability: Sides
    deviation_gain: Gains
    converged: bool
    threats: bool = False


class MansionDetails(Struct):
    no_talk: Sides | None = None
    profiles: list[Bounds] = []
    honest: Bounds | None = None
    opening: list[Opening] = []
    starts: list[Start] = []
    threats: bool = False


class MansionFields(Struct):
    village_guarantee: Bounds | None = None
    win_probability: Sides | None = None
    deviation_gain: Gains | None = None
    details: MansionDetails = msgspec.field(default_factory=MansionDetails)


class ScoreValue(Struct):
    own_wins: int
    other_wins: int
    value: Chance


class RoundChances(Struct):
    villager_beats_werewolf: Chance
    two_villagers_succeed: Chance


class DuelDetails(Struct):
    scores: Annotated[list[RoundChances], Meta(min_length=1)]


class DuelFields(Struct):
    details: DuelDetails
    scores: list[ScoreValue] = []
    exploitability: Gain | None = None
    values: list[Chance] = []
    nash_conv: Gain | None = None


class FileFields(Struct):
    values: list[float]
    nash_conv: float


@dataclass(frozen=True, eq=False)
class Saved:
    """What all results share. `name` is the folder as the report shows it."""

    folder: Path
    name: str
    converged: bool
    in_sweep: bool
    proven: bool
    """Whether every claim of the folder was checked."""

    @property
    def flags(self) -> tuple[str, ...]:
        return (NOT_CONVERGED,) * (not self.converged) + (NOT_CHECKED,) * (not self.proven)


@dataclass(frozen=True, eq=False)
class DuelResult(Saved):
    config: DuelConfig
    values: dict[Score, float]
    first_round: RoundChances
    gap: float
    """What a perfect opponent gains at most; for a round alone, both players' gains together."""

    @property
    def has_table(self) -> bool:
        return table_path(self.folder / STRATEGY).is_file()


@dataclass(frozen=True, eq=False)
class GuaranteeResult(Saved):
    config: MansionConfig
    details: MansionDetails
    bounds: Bounds

    @property
    def gap(self) -> float:
        return self.bounds.span.width


@dataclass(frozen=True, eq=False)
class RatesResult(Saved):
    """Win rates with no talk, or in a three-sided result whose largest gain is `gap`."""

    config: MansionConfig
    details: MansionDetails
    rates: Sides
    gap: float
    starts: Sequence[Start] = ()
    """Of a three-sided result, the saved one first."""


@dataclass(frozen=True, eq=False)
class FileResult(Saved):
    file: str
    fields: FileFields


MansionResult = GuaranteeResult | RatesResult
Result = DuelResult | MansionResult | FileResult


def load(folder: Path, name: str) -> Result:
    """Check a folder's result, and read it."""
    proven = is_proven(folder)
    result = read_result(folder)
    shared = (folder, name, result["converged"], "sweep" in result, proven)
    try:
        if result["game"] == "file":
            file = str(result["config"].get("file", ""))
            return FileResult(*shared, file, msgspec.convert(result, FileFields))
        config = result_config(result)
        if isinstance(config, DuelConfig):
            return _duel(shared, config, msgspec.convert(result, DuelFields))
        return _mansion(shared, config, msgspec.convert(result, MansionFields))
    except ValueError as error:
        raise DamagedResultError(f"{folder / RESULT} is damaged: {error}") from None


_Shared = tuple[Path, str, bool, bool, bool]


def _duel(shared: _Shared, config: DuelConfig, fields: DuelFields) -> DuelResult:
    if config.objective == "round":
        values, gap = dict(zip([(0, 0)], fields.values, strict=False)), fields.nash_conv
    else:
        values = {(row.own_wins, row.other_wins): row.value for row in fields.scores}
        gap = fields.exploitability
    if gap is None or sorted(values) != open_scores(config):
        raise ValueError("it lacks a value or its accuracy")
    return DuelResult(*shared, config, values, fields.details.scores[0], gap)


def _mansion(shared: _Shared, config: MansionConfig, fields: MansionFields) -> MansionResult:
    details = fields.details
    named = {role for case in details.opening for role in (*case.claims, *case.execute)}
    if not named.union(*(one.claims for one in details.profiles)).issubset(claimable(config)):
        raise ValueError("it has a claim that nobody can make with its deck")
    rates, gains = fields.win_probability, fields.deviation_gain
    if config.talk == "none" and rates:
        return RatesResult(*shared, config, fields.details, rates, 0.0)
    if config.analysis == "three_sided" and rates and gains:
        starts = [Start(rates, gains, shared[2], details.threats)]
        starts += [start for start in details.starts if start.win_probability != rates]
        return RatesResult(*shared, config, details, rates, gains.largest, starts)
    if config.talk != "none" and config.analysis == "guarantee" and fields.village_guarantee:
        return GuaranteeResult(*shared, config, fields.details, fields.village_guarantee)
    raise ValueError("it lacks the fields of its analysis")
