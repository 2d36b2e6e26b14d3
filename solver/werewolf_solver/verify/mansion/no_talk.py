"""The win rates with no talk, by counting heads: a second derivation beside the solver's.

Players who are alike are only counted. The tests compare this with the plain rules on every seat.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import FOX, KNIGHT, SEER, VILLAGE_ROLES, VILLAGER, WEREWOLF
from werewolf_models.mansion.game import Mansion

_MOST_HEADS = 10_000_000
"""Well above any deck that the solver takes."""


class Player(NamedTuple):
    """All that can matter about one living player."""

    role: str
    looked_at: bool = False
    guarded: bool = False
    """Tonight or, by day, last night if the guard may not be repeated."""


Crowd = frozenset[tuple[Player, int]]
Spread = dict[Crowd, Fraction]


def no_talk_rates(config: MansionConfig) -> list[Fraction]:
    """The exact chances of the Village, the Werewolves and the Fox, whatever `config.talk` is."""
    players = len(cards(config))
    crowds = (players - config.werewolves - config.foxes - config.knights) * config.werewolves
    if (crowds**2 // 4 if config.seers and config.foxes else crowds) * players > _MOST_HEADS:
        raise TooLargeError(f"a deck of {players} players has too many cases to count")
    game = Mansion(replace(config, talk="none"))
    rates = [Fraction(0)] * len(game.players)

    def advance(
        spread: Spread, step: Callable[[Crowd], Iterable[tuple[Crowd, Fraction]]]
    ) -> Spread:
        following: Spread = defaultdict(Fraction)
        for crowd, chance in spread.items():
            for after, share in step(crowd):
                following[after] += chance * share
        for crowd in list(following):
            roles = tuple([player.role for player, count in crowd for _ in range(count)])
            if (winner := game.winner(roles)) is not None:
                rates[winner] += following.pop(crowd)
        return following

    spread = {_crowd(Counter(map(Player, cards(config)))): Fraction(1)}
    if config.first_night_look and config.seers:
        spread = advance(spread, _first_look)
    while spread:
        spread = advance(spread, _execution)
        spread = advance(spread, _guard)
        spread = advance(spread, lambda crowd: _night(config, crowd))
    return rates


def _crowd(counts: Counter[Player]) -> Crowd:
    return frozenset((+counts).items())


def _has(crowd: Crowd, role: str) -> bool:
    return any(player.role == role for player, _ in crowd)


def _pick(crowd: Crowd, allowed: Callable[[Player], bool]) -> list[tuple[Player, Fraction]]:
    options = [(player, count) for player, count in crowd if allowed(player)]
    total = sum(count for _, count in options)
    return [(player, Fraction(count, total)) for player, count in options]


def _with(crowd: Crowd, old: Player, new: Player | None) -> Crowd:
    """One player changed, or dead."""
    counts = Counter(dict(crowd))
    counts[old] -= 1
    if new is not None:
        counts[new] += 1
    return _crowd(counts)


def _all(crowd: Crowd, change: Callable[[Player], Player]) -> Crowd:
    counts: Counter[Player] = Counter()
    for player, count in crowd:
        counts[change(player)] += count
    return _crowd(counts)


def _first_look(crowd: Crowd) -> Iterator[tuple[Crowd, Fraction]]:
    for shown, chance in _pick(crowd, lambda p: p.role in VILLAGE_ROLES and p.role != SEER):
        yield _with(crowd, shown, shown._replace(looked_at=True)), chance


def _execution(crowd: Crowd) -> Iterator[tuple[Crowd, Fraction]]:
    for executed, chance in _pick(crowd, lambda player: True):
        yield _plain(_with(crowd, executed, None)), chance


def _plain(crowd: Crowd) -> Crowd:
    """Forget what cannot matter. With no talk, a look only matters if it can kill the Fox."""
    hunting = _has(crowd, SEER) and _has(crowd, FOX)
    acting = (KNIGHT, WEREWOLF, FOX, SEER) if hunting else (KNIGHT, WEREWOLF, FOX)
    return _all(
        crowd,
        lambda p: Player(
            p.role if p.role in acting else VILLAGER, p.looked_at and hunting, p.guarded
        ),
    )


def _guard(crowd: Crowd) -> Iterator[tuple[Crowd, Fraction]]:
    unguarded = _all(crowd, lambda player: player._replace(guarded=False))
    if not _has(crowd, KNIGHT):
        yield unguarded, Fraction(1)
        return
    for target, chance in _pick(crowd, lambda p: p.role != KNIGHT and not p.guarded):
        yield _with(unguarded, target, target._replace(guarded=True)), chance


def _night(config: MansionConfig, crowd: Crowd) -> Iterator[tuple[Crowd, Fraction]]:
    """The look, then the attack. The living Fox has never been looked at, so a target is left."""
    looks = [(crowd, False, Fraction(1))]
    if _has(crowd, SEER):
        looks = [
            (_with(crowd, seen, seen._replace(looked_at=True)), seen.role == FOX, chance)
            for seen, chance in _pick(crowd, lambda p: p.role != SEER and not p.looked_at)
        ]
    for looked, fox_dies, chance in looks:
        for prey, share in _pick(
            looked, lambda p: p.role != WEREWOLF and not (config.visible_guard and p.guarded)
        ):
            after = looked if prey.guarded or prey.role == FOX else _with(looked, prey, None)
            if fox_dies:
                after = frozenset(pair for pair in after if pair[0].role != FOX)
            if config.repeat_guard:
                after = _all(after, lambda player: player._replace(guarded=False))
            yield after, chance * share
