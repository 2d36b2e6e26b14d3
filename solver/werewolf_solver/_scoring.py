"""What a Mansion's plans and cribs secure. The graph is quick, and the verifier takes any rules."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, NamedTuple

import msgspec

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError, TooLargeError
from werewolf_models.mansion.deck import cards, claim_profiles
from werewolf_models.mansion.facts import LETTERS, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Position
from werewolf_solver._collector import uncollected
from werewolf_solver._run import Control
from werewolf_solver.formats.following.book import Book
from werewolf_solver.formats.step_table import StepTable, read_step_table
from werewolf_solver.table.crib import sheet
from werewolf_solver.table.crib.conditions import View
from werewolf_solver.table.crib.following import Following
from werewolf_solver.table.crib.rows import Crib, Found
from werewolf_solver.verify.mansion.best_response import BestResponse
from werewolf_solver.verify.mansion.lines import Line
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile
from werewolf_solver.verify.mansion.stated import WORK_LIMIT
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work

_SMALL_DECK: Final = 7
_FEW_STEPS: Final = 1_000_000
"""For the real adversary on a larger deck, where it can only follow a very short crib."""
_SLACK: Final = 1e-10


class Score(NamedTuple):
    """What a Village's plan wins against a best response."""

    secures: float
    exact: bool
    """If not, it may win more."""
    claims: Profile
    """Those that hurt most."""
    floors: dict[Profile, float]
    line: Line | None


def with_talk(config: MansionConfig) -> MansionConfig:
    """The config, if its Village follows a plan."""
    if config.talk == "none":
        raise InputError("with talk = none every move is drawn by lot, so there is no plan")
    if (players := len(cards(config))) > len(LETTERS):
        raise TooLargeError(f"a plan has letters for {len(LETTERS)} players, not {players}")
    return config


@uncollected()
def score_file(config: MansionConfig, path: Path, control: Control) -> Score:
    """The score of a crib or a step table, against all the liars as one."""
    game = Mansion(msgspec.structs.replace(with_talk(config), analysis="guarantee"))
    if sheet.is_crib(path):
        return score_crib(game, sheet.read(path, game), control)
    return score_table(game, read_step_table(path), path.name, control)


def score_table(game: Mansion, table: StepTable, name: str, control: Control) -> Score:
    """An adversary that is shown the game gives floors, and the real one is then searched."""
    plan = {VILLAGE: Book(table, name, len(game.rules.deck))}
    floors = dict.fromkeys(claim_profiles(game.config), 0.0)
    adversary = BestResponse(game, plan, Work(WORK_LIMIT))
    control.report("Answering the table")
    try:
        shown = adversary.if_shown(list(floors))
    except OutOfWorkError:
        return Score(0.0, False, next(iter(floors)), floors, None)
    floors = {claims: max(0.0, 1 - float(most)) for claims, most in zip(floors, shown, strict=True)}
    return _searched(adversary, floors, control)


@uncollected()
def secured_by_table(game: Mansion, path: Path) -> float:
    """What the adversary's table wins against a best response."""
    book = Book(read_step_table(path), path.name, len(game.rules.deck))
    try:
        return 1 - float(BestResponse(game, {ADVERSARY: book}, Work(WORK_LIMIT)).value())
    except OutOfWorkError:
        raise TooLargeError(f"a best response to {path} passes the work limit") from None


@uncollected()
def score_function(
    game: Mansion, mix: Callable[[Position, View], Mapping[Facts, float]]
) -> tuple[float, bool]:
    """What a plan with no memory secures on the graph, and whether that is exact."""
    from werewolf_solver.table.crib.derive import MOST_ENTRIES
    from werewolf_solver.table.crib.plans import FunctionPlan, on_the_graph, open_guarantee
    from werewolf_solver.table.crib.states import States

    config = open_guarantee(game.config)
    plan = FunctionPlan(States(config), mix) if on_the_graph(config) else None
    if plan is None or not plan.build(2 * MOST_ENTRIES, Control()):
        raise TooLargeError("the graph cannot hold all that the policy leads to")
    return min(plan.secured(())), game.informed


def score_crib(game: Mansion, crib: Crib, control: Control) -> Score:
    """The graph gives floors, which are exact if the adversary can tell the world."""
    from werewolf_solver.table.crib.derive import MOST_ENTRIES
    from werewolf_solver.table.crib.plans import Plans, on_the_graph, open_guarantee
    from werewolf_solver.table.crib.states import States

    floors, config = dict.fromkeys(claim_profiles(game.config), 0.0), open_guarantee(game.config)
    plans = Plans(States(config), crib) if on_the_graph(config) else None
    if plans is None or not plans.build(2 * MOST_ENTRIES, control):
        return _searched(_against(game, {VILLAGE: crib}), floors, control)
    floors = dict(zip(floors, plans.secured(crib), strict=True))
    claims = min(floors, key=floors.__getitem__)
    score = Score(floors[claims], game.informed, claims, floors, None)
    if len(game.rules.deck) <= _SMALL_DECK and not game.informed:
        score = _searched(_against(game, {VILLAGE: crib}), floors, control)
    if score.line or not Mansion(config).informed or control.stopped:
        return score
    control.report("Following the line that hurts most")
    table = plans.step_table(crib, list(floors).index(score.claims))
    plan = {VILLAGE: Book(table, "the crib", len(game.rules.deck))}
    with suppress(OutOfWorkError):
        line = BestResponse(Mansion(config), plan, Work(WORK_LIMIT)).line(score.claims)
        return score._replace(line=line)
    return score


def _against(game: Mansion, cribs: Mapping[int, Crib]) -> BestResponse:
    policies = {side: Following(game, side, crib) for side, crib in cribs.items()}
    small = len(game.rules.deck) <= _SMALL_DECK
    return BestResponse(game, policies, Work(WORK_LIMIT if small else _FEW_STEPS))


def _searched(adversary: BestResponse, floors: dict[Profile, float], control: Control) -> Score:
    """The real adversary's best response, under those claims whose floors are low enough."""
    floors, settled, line = dict(floors), set(), None
    control.report("Searching for the best response")
    with suppress(OutOfWorkError, TooLargeError):
        while (
            claims := min(floors, key=lambda one: floors[one] - _SLACK * (one in settled))
        ) not in settled:
            if control.stopped:
                break
            floors[claims] = max(0.0, 1 - float(adversary.value(claims)))
            settled.add(claims)
        else:
            line = adversary.line(claims)
    return Score(floors[claims], claims in settled, claims, floors, line)


@uncollected()
def secured_by_liars(game: Mansion, cribs: Mapping[int, Crib], side: int) -> float | None:
    """What one side of liars wins whatever the Village does. None past the work limit."""
    village = _against(_Spiteful(game.config, side), cribs)
    with suppress(OutOfWorkError, TooLargeError):
        return max(0.0, 1 - float(village.value()))
    return None


class _Spiteful(Mansion):
    """The game in which all that the Village wants is for one side to lose."""

    def __init__(self, config: MansionConfig, victim: int) -> None:
        super().__init__(config)
        self._victim = victim

    def wins(self, side: int, winner: int | None) -> bool:
        """Whether the victim has lost."""
        return not super().wins(self._victim, winner)


def settled(config: MansionConfig, found: list[Found], control: Control) -> Iterator[Found]:
    """Each side's crib with what it secures exactly, where the graph gave only a floor."""
    game = Mansion(config)
    merged = Mansion(msgspec.structs.replace(config, analysis="guarantee"))
    liars = {side: one.crib for side, one in enumerate(found) if side != VILLAGE}
    for side, one in enumerate(found):
        if one.exact or control.stopped or len(game.rules.deck) > _SMALL_DECK:
            yield one
        elif side == VILLAGE:
            floors = dict(one.profiles) or dict.fromkeys(claim_profiles(config), 0.0)
            score = _searched(_against(merged, {side: one.crib}), floors, control)
            profiles = tuple(score.floors.items())
            yield one._replace(secures=score.secures, exact=score.exact, profiles=profiles)
        else:
            secured = secured_by_liars(game, liars, side)
            yield one if secured is None else one._replace(secures=secured, exact=True)


def profile_list(floors: Mapping[Profile, float]) -> list[dict[str, Any]]:
    """What is secured at least against each set of claims, the lowest first."""
    ordered = sorted(floors, key=floors.__getitem__)
    return [{"claims": list(claims), "secures": floors[claims]} for claims in ordered]
