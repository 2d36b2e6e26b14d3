"""True bounds on the Village's guarantee with private talk, which tighten with time.

The lower bound needs a plan for every claim profile, so rounds go to those that secure the least.
The upper bound needs one good reply.
"""

from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Final

from msgspec.structs import replace as replace_keys

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards, claim_profiles, dealt, seatings
from werewolf_models.mansion.facts import VILLAGER
from werewolf_solver._collector import uncollected
from werewolf_solver._run import Control, Options
from werewolf_solver._variants import without_idle_keys
from werewolf_solver.engine.budget import Budget
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.open_talk import guarantee as open_talk
from werewolf_solver.mansion.private.attempt import Attempt, Round, promising, work_on
from werewolf_solver.mansion.private.replies import Replies
from werewolf_solver.mansion.tree import guarantee as tree

_LONGEST_RUN: Final = 500.0
"""Seconds, for a run without a time limit. With its tables it takes under ten minutes."""
_MOST_WORK: Final = 1.2e10
"""Entries times iterations, after which such a run ends even sooner."""
_LONGEST_RESERVE: Final = 60.0
"""The seconds that the true tree must leave: it proves nothing until it has every profile."""
_SOLVED: Final = 1e-6
"""The graph cannot narrow bounds that are this close."""
_SECONDS_FOR_A_FLOOR, _LONGEST_FLOOR, _FLOOR_TOLERANCE = 15.0, 60.0, 0.05
_AHEAD: Final = 0.15
"""A plan needs no work while it leads the worst by this share of the gap."""
_MOST_PLAYERS, _MOST_LIARS, _MOST_WORLDS = 12, 4, 600


def check_size(config: MansionConfig) -> None:
    """Refuse a deck that is too large."""
    deck, liars = cards(config), tuple([card.name for card in dealt(config) if card.lies])
    players = len(deck)
    if players > _MOST_PLAYERS or len(liars) > _MOST_LIARS:
        size = f"{players} players, of whom {len(liars)} may lie"
    else:
        worlds = seatings(liars, deck.count(VILLAGER) + len(liars))
        if worlds <= _MOST_WORLDS:
            return
        size = f"{players} players, and {worlds:,} ways to seat the liars among the Villagers"
    raise TooLargeError(
        f"this deck is too large for private talk: it has {size}; the limits are {_MOST_PLAYERS} "
        f"players, {_MOST_LIARS} liars and {_MOST_WORLDS} ways to seat them"
    )


def solve(
    config: MansionConfig, options: Options, tolerance: float, control: Control
) -> tuple[str, list[ProfileBounds]]:
    """The method's name, and bounds for each profile in the order of `claim_profiles`."""
    unlimited, on_the_tree = control.time_limit is None, options.method or "lp"
    if tree.fits(config, quickly=not unlimited):
        return on_the_tree, tree.solve_within_reach(config, options, control)
    if unlimited:
        control = Budget(control, _LONGEST_RUN - control.elapsed)
    try:
        check_size(config)
    except TooLargeError:
        if tree.within_reach(config):
            return on_the_tree, tree.solve_within_reach(config, options, control)
        with suppress(TooLargeError):
            return "cfr", _open_plans(config, control)
        raise

    known = [ProfileBounds(profile) for profile in claim_profiles(config)]
    share = Budget(control, control.remaining - min(control.remaining / 3, _LONGEST_RESERVE))
    if tree.within_reach(config, share):
        known = tree.solve_within_reach(config, options, share)
        gap = min(one.upper for one in known) - min(one.lower for one in known)
        if gap <= max(tolerance, _SOLVED):
            return on_the_tree, known
    if not all(one.plan for one in known) and control.remaining >= _SECONDS_FOR_A_FLOOR:
        share = Budget(control, min(control.remaining / 2, _LONGEST_FLOOR))
        with suppress(TooLargeError):
            known = list(map(_best, known, _open_plans(config, share)))
    return "cfr", on_the_graph(config, tolerance, control, known, _MOST_WORK if unlimited else inf)


def _open_plans(config: MansionConfig, control: Control) -> list[ProfileBounds]:
    """Plans for open talk come sooner, and secure as much in private. Replies would not hold."""
    in_the_open = replace_keys(without_idle_keys(config), talk="open")
    control.report("finding the plans for open talk, as a floor")
    quiet = Budget(control, control.remaining, lambda _: None)
    floors = open_talk.solve(in_the_open, _FLOOR_TOLERANCE, quiet)
    return [replace(one, upper=1, reply=None) for one in floors]


@uncollected()
def on_the_graph(
    config: MansionConfig,
    tolerance: float,
    control: Control,
    known: list[ProfileBounds],
    most_work: float = inf,
) -> list[ProfileBounds]:
    """Each profile's `known` bounds, improved until `tolerance`, a limit, or the last gain."""
    check_size(config)
    table = Tabulation(config, notes=False)
    every = {Attempt(table, one.profile): one for one in known}
    replies = Replies(table, [one.profile for one in known])

    def due() -> list[Round]:
        lowers = {attempt: max(float(one.lower), attempt.lower) for attempt, one in every.items()}
        upper = min(replies.upper, *(float(one.upper) for one in known))
        lower = min(lowers.values())
        control.report(f"Village's guarantee between {lower:.6f} and {upper:.6f}")
        replies.pass_over([attempt.profile for attempt in every if lowers[attempt] >= upper])
        spent = sum(attempt.work for attempt in every) > most_work
        goal = 0.0 if spent else min(upper - tolerance, lower + _AHEAD * (upper - lower))
        behind = [
            attempt
            for attempt, one in every.items()
            if not (one.plan or attempt.plan) or lowers[attempt] < goal
        ]
        behind.sort(key=lowers.__getitem__)
        return [replies.advance] * bool(behind and not replies.stuck) + promising(behind)

    work_on(due, control)
    return [
        _best(_best(one, attempt.bounds()), replies.best.get(one.profile))
        for attempt, one in every.items()
    ]


def _best(known: ProfileBounds, found: ProfileBounds | None) -> ProfileBounds:
    """The better plan and the better reply under one profile."""
    if found is None:
        return known
    planned = found if found.plan and (found.lower > known.lower or not known.plan) else known
    replied = found if found.upper < known.upper else known
    iterations = known.iterations + found.iterations
    return replace(planned, upper=replied.upper, reply=replied.reply, iterations=iterations)
