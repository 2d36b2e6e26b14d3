"""All the results that a report was given, found by their rules rather than by their folders."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from werewolf_models.config import (
    Config,
    DuelConfig,
    MansionConfig,
    config_keys,
)
from werewolf_models.errors import InputError
from werewolf_solver import _variants as variants
from werewolf_solver.formats.atomic import recover
from werewolf_solver.formats.result import RESULT
from werewolf_solver.formats.table import read_rows
from werewolf_solver.report import saved_cribs
from werewolf_solver.report.results import (
    DuelResult,
    FileResult,
    GuaranteeResult,
    MansionResult,
    RatesResult,
    Result,
    load,
)

Talk = Literal["open", "private"]

_DEPTH = 3
_INVISIBLE_GAP = 1e-3


def rules_of(config: MansionConfig) -> MansionConfig:
    """A Mansion's deck and house rules, whatever the talk, the analysis and the spelling."""
    cards = []
    for card in config.cards:
        usual = variants.traits_of(card.like)
        idle = {trait: None for trait, value in card.traits.items() if value == usual[trait]}
        cards += [replace(card, **idle)] * bool(card.count)
    return replace(config, talk="open", analysis="guarantee", cards=tuple(cards))


def differences(config: Config, base: Config) -> dict[str, Any]:
    """The keys in which a config differs from another."""
    others = config_keys(base)
    return {key: value for key, value in config_keys(config).items() if value != others.get(key)}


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
    """The results under some folders, those for the same rules in their order of preference.

    Looking a result up marks it as shown, so that the report can end with all that were not.
    """

    def __init__(self, folders: Sequence[Path], progress: Callable[[str], None]) -> None:
        self._progress = progress
        self.results: list[Result] = []
        self.cribs: list[saved_cribs.Cribs] = []
        self.unsolved: dict[str, Counter[str]] = {}
        self.shown: set[Result] = set()
        seen: set[Path] = set()
        for top in folders:
            self._read(top, seen)
        self.duels: dict[DuelConfig, DuelResult] = {}
        self.mansions: dict[MansionConfig, list[MansionResult]] = defaultdict(list)
        games = [result for result in self.results if not isinstance(result, FileResult)]
        for result in games:
            if isinstance(result, MansionResult):
                self.mansions[rules_of(result.config)].append(result)
        self.mansions = {
            rules: sorted(its, key=_preference) for rules, its in self.mansions.items()
        }
        for result in sorted(games, key=_preference):
            if isinstance(result, DuelResult):
                self.duels.setdefault(result.config, result)
        talks = Counter(one.config.talk for its in self.mansions.values() for one in its)
        self.talk: Talk = "private" if talks["private"] > talks["open"] else "open"
        """The kind of talk under which rules are compared."""

    def _read(self, top: Path, seen: set[Path]) -> None:
        if not top.is_dir():
            raise InputError(f"{top} is not a folder: name one that solve or solve sweep wrote")
        found = False
        for folder in _folders(top, _DEPTH):
            name = (Path(os.path.abspath(top)).name / folder.relative_to(top)).as_posix()
            if os.path.lexists(folder / saved_cribs.FILE):
                found = True
                self.cribs.append(saved_cribs.load(folder))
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

    def unshown(self) -> list[Result]:
        """The results that no section has drawn, without less accurate repeats."""
        mansions = {one.config: one for its in self.mansions.values() for one in reversed(its)}
        best = {*self.duels.values(), *mansions.values()} - self.shown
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
        for result in self.results:
            if isinstance(result, MansionResult) and not result.in_sweep:
                return rules_of(result.config)
        of_cribs = next((rules_of(cribs.config) for cribs in self.cribs), None)
        return max(self.mansions, key=self._centrality, default=of_cribs)

    def _centrality(self, rules: MansionConfig) -> tuple[bool, bool, int, int]:
        keys = config_keys(rules)
        known = {
            name: rules_of(changed) in self.mansions
            for name, changed in variants.single_changes(rules).items()
        }
        distance = len(differences(rules, MansionConfig()))
        every_rule = all(known[rule] for rule in variants.rules_in(keys) if rule in known)
        return every_rule, distance == 0, sum(known.values()), -distance

    def _solved(self, rules: MansionConfig, talk: str) -> list[MansionResult]:
        return [result for result in self.mansions.get(rules, ()) if result.config.talk == talk]

    def guarantee(self, rules: MansionConfig, talk: Talk | None = None) -> GuaranteeResult | None:
        """The most accurate one."""
        solved = self._solved(rules, talk or self.talk)
        found = [result for result in solved if isinstance(result, GuaranteeResult)]
        self.shown.update(found)
        return next(iter(found), None)

    def three_sided(self, rules: MansionConfig, talk: Talk | None = None) -> list[RatesResult]:
        """All of them, since each may have found other equilibria."""
        solved = self._solved(rules, talk or self.talk)
        found = [result for result in solved if isinstance(result, RatesResult)]
        self.shown.update(found)
        return found

    def no_talk(self, rules: MansionConfig) -> dict[str, float] | None:
        """The win rates with no talk, which a result with talk may also hold."""
        for result in self._solved(rules, "none"):
            if isinstance(result, RatesResult):
                self.shown.add(result)
                return result.rates.named(rules)
        listed = (result.details.no_talk for result in self.mansions.get(rules, ()))
        return next((rates.named(rules) for rates in listed if rates), None)
