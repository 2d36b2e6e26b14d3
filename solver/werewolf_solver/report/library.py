"""All the results that a report was given, found by their rules rather than by their folders."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from werewolf_models.config import Config, DuelConfig, MansionConfig, config_keys
from werewolf_models.errors import InputError
from werewolf_solver import _variants as variants
from werewolf_solver.formats.atomic import recover
from werewolf_solver.formats.result import RESULT
from werewolf_solver.formats.table import read_rows
from werewolf_solver.report.document import Section
from werewolf_solver.report.results import (
    DuelResult,
    FileResult,
    GuaranteeResult,
    MansionResult,
    RatesResult,
    Result,
    Sides,
    load,
)
from werewolf_solver.report.unchecked import marked

Talk = Literal["open", "private"]
TALKS: tuple[Talk, ...] = ("open", "private")

_DEPTH = 3
_INVISIBLE_GAP = 1e-4


def rules_of(config: MansionConfig) -> MansionConfig:
    """A Mansion's deck and house rules, whatever the talk and the analysis."""
    return replace(config, talk="open", analysis="guarantee")


def differences(config: Config, base: Config) -> dict[str, Any]:
    """The keys in which a config differs from another."""
    others = config_keys(base)
    return {key: value for key, value in config_keys(config).items() if value != others.get(key)}


def swaps(rules: MansionConfig) -> dict[str, MansionConfig]:
    """The rules with each role in turn swapped for a Villager."""
    keys = config_keys(rules)
    return {
        role: replace(rules, **variants.swapped(keys, role)) for role in variants.swaps_in(keys)
    }


def house_rules(rules: MansionConfig) -> dict[str, MansionConfig]:
    """The rules with each house rule in turn switched."""
    keys = config_keys(rules)
    return {
        rule: replace(rules, **variants.switched(keys, rule)) for rule in variants.rules_in(keys)
    }


def _folders(folder: Path, depth: int) -> Iterator[Path]:
    """A folder, and those below it that may hold results."""
    recover(folder)
    yield folder
    if depth and not os.path.lexists(folder / RESULT):
        for inner in sorted(folder.iterdir()):
            if inner.is_dir() and not inner.name.startswith("."):
                yield from _folders(inner, depth - 1)


def _unsolved(folder: Path) -> Counter[str]:
    """How many valid points of a sweep have no result, by status."""
    try:
        statuses = [row.word("status") for row in read_rows(folder / "summary.csv", ["status"])]
    except InputError:
        return Counter()
    return Counter(status for status in statuses if status in ("refused", "failed", "pending"))


def _preference(result: DuelResult | MansionResult) -> tuple[float, bool, bool, float]:
    """The more accurate first; if both are exact to the eye, one checked, or solved on its own."""
    return max(result.gap, _INVISIBLE_GAP), not result.proven, result.in_sweep, result.gap


class Library:
    """The results under some folders. Of several for the same rules, the most accurate counts.

    Looking a result up marks it as shown, so that the report can end with all that were not.
    """

    def __init__(self, folders: Sequence[Path], progress: Callable[[str], None]) -> None:
        self._progress = progress
        self.results: list[Result] = []
        self.unsolved: dict[str, Counter[str]] = {}
        self.shown: set[Result] = set()
        self._drawn: list[Result] = []
        seen: set[Path] = set()
        for top in folders:
            self._read(top, seen)
        self.duels: dict[DuelConfig, DuelResult] = {}
        self.mansions: dict[MansionConfig, MansionResult] = {}
        games = [result for result in self.results if not isinstance(result, FileResult)]
        for result in sorted(games, key=_preference):
            if isinstance(result, DuelResult):
                self.duels.setdefault(result.config, result)
            elif result.config.talk == "none":
                self.mansions.setdefault(replace(result.config, analysis="guarantee"), result)
            else:
                self.mansions.setdefault(result.config, result)

    def _read(self, top: Path, seen: set[Path]) -> None:
        if not top.is_dir():
            raise InputError(f"{top} is not a folder: name one that solve or solve sweep wrote")
        found = False
        for folder in _folders(top, _DEPTH):
            name = (Path(os.path.abspath(top)).name / folder.relative_to(top)).as_posix()
            if os.path.lexists(folder / RESULT):
                found = True
                if folder.resolve() not in seen:
                    seen.add(folder.resolve())
                    self._progress(f"Checking {folder}")
                    self.results.append(load(folder, name))
            elif unsolved := _unsolved(folder):
                self.unsolved[name] = unsolved
        if not found:
            raise InputError(f"{top} holds no {RESULT}: name a folder that solve --out wrote")

    def draw(self, result: Result) -> None:
        """Note that the section in hand draws on a result."""
        self.shown.add(result)
        self._drawn.append(result)

    def section(self, make: Callable[[], Section]) -> Section:
        """The section, marked if any result that it looks up was not checked in full."""
        self._drawn = []
        return marked(make(), self._drawn)

    def unshown(self) -> list[Result]:
        """The results that no section has drawn, without less accurate repeats."""
        best = {*self.duels.values(), *self.mansions.values()} - self.shown
        return [result for result in self.results if result in best]

    def main_duel(self) -> DuelResult | None:
        """The first Duel solved on its own, or else the sweep's point nearest the printed game."""
        duels = [result for result in self.results if isinstance(result, DuelResult)]
        if not duels:
            return None
        chosen = min(
            duels,
            key=lambda duel: (
                (1, len(differences(duel.config, DuelConfig()))) if duel.in_sweep else (0, 0)
            ),
        )
        rivals = (duel for duel in duels if duel.config == chosen.config)
        self.shown.add(self.duels[chosen.config])
        return min(rivals, key=lambda duel: (not duel.has_table, duel.gap))

    def main_mansion(self) -> MansionConfig | None:
        """The first Mansion solved on its own, or else the one that the sweeps centre on."""
        mansions = [result for result in self.results if isinstance(result, MansionResult)]
        for result in mansions:
            if not result.in_sweep:
                return rules_of(result.config)
        known = dict.fromkeys(rules_of(result.config) for result in mansions)

        def centrality(rules: MansionConfig) -> tuple[bool, int, int]:
            near = (*swaps(rules).values(), *house_rules(rules).values())
            distance = len(differences(rules, MansionConfig()))
            return distance == 0, sum(other in known for other in near), -distance

        return max(known, key=centrality, default=None)

    def _mansion(self, rules: MansionConfig, **changes: str) -> MansionResult | None:
        result = self.mansions.get(replace(rules, **changes))
        if result is not None:
            self.draw(result)
        return result

    def guarantee(self, rules: MansionConfig, talk: Talk) -> GuaranteeResult | None:
        result = self._mansion(rules, talk=talk)
        return result if isinstance(result, GuaranteeResult) else None

    def three_sided(self, rules: MansionConfig, talk: Talk) -> RatesResult | None:
        result = self._mansion(rules, talk=talk, analysis="three_sided")
        return result if isinstance(result, RatesResult) else None

    def no_talk(self, rules: MansionConfig) -> Sides | None:
        """The win rates with no talk, which a result with talk may also hold."""
        result = self._mansion(rules, talk="none")
        if isinstance(result, RatesResult):
            return result.rates
        for talk in TALKS:
            for analysis in ("guarantee", "three_sided"):
                other = self.mansions.get(replace(rules, talk=talk, analysis=analysis))
                if other is not None and other.details.no_talk is not None:
                    return other.details.no_talk
        return None

    def commonest_talk(self, variations: Sequence[MansionConfig]) -> Talk:
        """The kind of talk under which most of these rules have a guarantee."""
        return max(
            TALKS,
            key=lambda talk: sum(
                replace(rules, talk=talk) in self.mansions for rules in variations
            ),
        )
