"""The win rates with no talk, by counting heads: a second derivation beside the solver's.

Players who are alike are only counted. The tests compare this with the plain rules on every seat.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from math import prod
from typing import NamedTuple

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.cards import Card
from werewolf_models.mansion.deck import dealt
from werewolf_models.mansion.facts import GUARDS, LOOKS, VILLAGER
from werewolf_models.mansion.game import Mansion

_MOST_HEADS = 10_000_000
"""Well above any deck that the solver takes."""


class Player(NamedTuple):
    """All that can matter about one living player."""

    card: Card
    looked_at: bool = False
    guarded: bool = False
    """Tonight or, by day, last night if the guard may not be repeated."""
    doomed: bool = False
    """Looked at tonight, and about to die of it."""


Crowd = frozenset[tuple[Player, int]]
Spread = dict[Crowd, Fraction]


def no_talk_rates(config: MansionConfig) -> list[Fraction]:
    """The exact chances of the Village, the Werewolves and the Fox, whatever `config.talk` is."""
    config = replace(config, talk="none")
    deck = _crowd(Counter(map(Player, dealt(config))))
    if _heads(_plain(deck)) > _MOST_HEADS:
        raise TooLargeError(f"a deck of {len(dealt(config))} players has too many cases to count")
    game = Mansion(config)
    rates = [Fraction(0)] * len(game.players)

    def advance(
        spread: Spread, step: Callable[[Crowd], Iterable[tuple[Crowd, Fraction]]]
    ) -> Spread:
        following: Spread = defaultdict(Fraction)
        for crowd, chance in spread.items():
            for after, share in step(crowd):
                following[after] += chance * share
        for crowd in list(following):
            roles = tuple([player.card.name for player, count in crowd for _ in range(count)])
            if (winner := game.winner(roles)) is not None:
                rates[winner] += following.pop(crowd)
        return following

    spread = {deck: Fraction(1)}
    if config.first_night_look and _has(deck, LOOKS):
        spread = advance(spread, _first_look)
    spread = advance(spread, lambda crowd: [(_plain(crowd), Fraction(1))])
    if config.opening_night == "full":
        spread = advance(advance(spread, _guard), partial(_night, config.visible_guard, False))
    elif config.opening_night == "look":
        spread = advance(spread, lambda crowd: [(_dawn(one, False), p) for one, p in _look(crowd)])
    while spread:
        spread = advance(spread, _execution)
        spread = advance(spread, _guard)
        spread = advance(spread, partial(_night, config.visible_guard, not config.repeat_guard))
    return rates


def _crowd(counts: Counter[Player]) -> Crowd:
    return frozenset((+counts).items())


def _has(crowd: Crowd, power: str) -> bool:
    return any(player.card.night == power for player, _ in crowd)


def _heads(crowd: Crowd) -> int:
    """About how many crowds can follow from this one, times the players in it."""
    crowds = prod(count for _, count in crowd)
    return (crowds**2 // 4 if _has(crowd, LOOKS) else crowds) * sum(count for _, count in crowd)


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
    def passes(player: Player) -> bool:
        card = player.card
        return not (card.night == LOOKS or card.seen_as_werewolf or card.dies_if_looked_at)

    for shown, chance in _pick(crowd, passes):
        yield _with(crowd, shown, shown._replace(looked_at=True)), chance


def _execution(crowd: Crowd) -> Iterator[tuple[Crowd, Fraction]]:
    for executed, chance in _pick(crowd, lambda player: True):
        for after, share in _shot(_with(crowd, executed, None), executed.card.shoots):
            yield _plain(after), chance * share


def _shot(crowd: Crowd, fired: bool) -> list[tuple[Crowd, Fraction]]:
    if not fired:
        return [(crowd, Fraction(1))]
    return [(_with(crowd, shot, None), chance) for shot, chance in _pick(crowd, lambda p: True)]


def _plain(crowd: Crowd) -> Crowd:
    """Forget what cannot matter. With no talk, a look only matters if it can kill."""
    hunting = _has(crowd, LOOKS) and any(player.card.dies_if_looked_at for player, _ in crowd)

    def plain(player: Player) -> Player:
        card = player.card
        acts = card.night == GUARDS or (card.night and hunting) or card.shoots
        odd = card.survives_attack or card.dies_if_looked_at or card.wins_with == "fox"
        if card.counts_as == "village role" and not (acts or odd):
            card = Card(VILLAGER)
        return Player(card, player.looked_at and hunting, player.guarded)

    return _all(crowd, plain)


def _guard(crowd: Crowd) -> Iterator[tuple[Crowd, Fraction]]:
    unguarded = _all(crowd, lambda player: player._replace(guarded=False))
    if not _has(crowd, GUARDS):
        yield unguarded, Fraction(1)
        return
    for target, chance in _pick(crowd, lambda p: p.card.night != GUARDS and not p.guarded):
        yield _with(unguarded, target, target._replace(guarded=True)), chance


def _look(crowd: Crowd) -> list[tuple[Crowd, Fraction]]:
    """A living card that dies of a look has never had one, so a new target is always left."""
    if not _has(crowd, LOOKS):
        return [(crowd, Fraction(1))]
    return [
        (_with(crowd, seen, seen._replace(looked_at=True, doomed=seen.card.dies_if_looked_at)), p)
        for seen, p in _pick(crowd, lambda one: one.card.night != LOOKS and not one.looked_at)
    ]


def _night(visible: bool, bars: bool, crowd: Crowd) -> Iterator[tuple[Crowd, Fraction]]:
    """The look, the attack and any shot. The guard may be `visible`, and may bar the next."""
    for looked, chance in _look(crowd):
        for prey, share in _pick(
            looked, lambda p: p.card.counts_as != "Werewolf" and not (visible and p.guarded)
        ):
            dies = not (prey.guarded or prey.card.survives_attack)
            left = _dawn(_with(looked, prey, None) if dies else looked, bars)
            for after, part in _shot(left, dies and prey.card.shoots):
                yield after, chance * share * part


def _dawn(crowd: Crowd, bars: bool) -> Crowd:
    living = frozenset(pair for pair in crowd if not pair[0].doomed)
    return living if bars else _all(living, lambda player: player._replace(guarded=False))
