"""The deals that explain a story under the cards' powers alone, and how likely each one is.

Nobody with a village role says anything false. Each has claimed when the role came out, and has
voted with the plan, unless no deal explains the story so. The weights are those of liars who attack
and report by lot.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Final

import numpy as np
from numpy.typing import NDArray

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past, talk
from werewolf_models.mansion.facts import DEAD, VILLAGER, Fact
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import OPENING
from werewolf_solver.table.mansion.nights import Night, ways
from werewolf_solver.table.mansion.record import WINNERS
from werewolf_solver.table.mansion.story import Story, Word, game_of
from werewolf_solver.table.mansion.variants import three_sided

Cards = NDArray[np.uint8]
Floats = NDArray[np.float64]
Roles = tuple[str, ...]

DISSENT: Final = ""
"""Among the roles that stayed silent, this stands for village roles who voted against the plan."""
GOING: Final = -1
_MOST_DEALS: Final = 1_500_000
"""Of more, a sample of this size is kept."""


@dataclass(frozen=True, eq=False)
class Deals:
    """A row of cards for each deal, by their places in `names`."""

    names: Roles
    cards: Cards
    weights: Floats
    by_day: Floats
    """The part of each weight that the nights have no share in."""
    winners: NDArray[np.int64]
    """The place in WINNERS of the side that the last death has made win, or GOING."""
    silent: frozenset[str]

    def __len__(self) -> int:
        return len(self.weights)

    def where(self, kept: NDArray[np.bool_]) -> "Deals":
        """Some of the deals."""
        weights, by_day, winners = self.weights[kept], self.by_day[kept], self.winners[kept]
        return Deals(self.names, self.cards[kept], weights, by_day, winners, self.silent)

    @property
    def current(self) -> "Deals":
        """Those in which the game goes on, or all if there is none."""
        going = self.winners == GOING
        return self.where(going) if going.any() and not going.all() else self

    @property
    def is_over(self) -> bool:
        """Whether the game has ended in every deal."""
        return not (self.winners == GOING).any()

    def roles(self, row: int) -> Roles:
        """One deal."""
        return tuple([self.names[card] for card in self.cards[row].tolist()])

    def odds(self, weights: Floats) -> Floats:
        """The chance of each card at each seat, under some weights of the deals."""
        shares = weights / weights.sum()
        return np.array([np.bincount(column, shares, len(self.names)) for column in self.cards.T])


def explain(story: Story) -> Deals:
    """The deals in which the fewest roles stayed silent."""
    denied = (word.answer for word in story.words if word.kind == say.ANSWERS)
    excuses = list(dict.fromkeys([*(one.role for one in story.out), *denied]))
    excuses += [DISSENT] * any(event.dissent for event in story.events)
    for count in range(len(excuses) + 1):
        found = [frozenset(some) for some in combinations(excuses, count)]
        if len(found) > 1:
            found = [silent for silent in found if len(weigh(story, silent))]
        if found and len(deals := weigh(story, frozenset().union(*found))):
            return deals
    return weigh(story, frozenset(excuses))


def clash(story: Story, silent: Iterable[str] | None = None) -> list[int]:
    """Entries that no deal explains together, though one does without any of them.

    Only the roles in `silent` may have stayed silent, or any if that is None.
    """
    excuses = frozenset([DISSENT, *story.rules.deck] if silent is None else silent)
    ignored: set[int] = set()
    for entry in reversed(range(story.told)):
        if not len(weigh(story, excuses, ignored | {entry})):
            ignored.add(entry)
    return [entry for entry in range(story.told) if entry not in ignored]


def weigh(story: Story, silent: frozenset[str], ignored: Collection[int] = ()) -> Deals:
    """The deals of a story if these roles may have kept silent, without some entries' evidence."""
    words = [word for word in (*story.words, *story.secrets) if word.entry not in ignored]
    scales = _Scales(story, _allowed(story, words, silent, ignored))
    for word in words:
        scales.word(word)
    living, shooting = set(range(len(story.rules.deck))), False
    for before, event in zip((None, *story.events), story.events, strict=False):
        if before and not shooting:
            scales.go_on(living, heeded=before.entry not in ignored)
        if event.entry not in ignored and event.kind == say.ATTACK:
            scales.night(Night.of(event, words), living, opening=not event.number)
        elif event.entry not in ignored and event.dissent and DISSENT not in silent:
            scales.dissent(event.dissent, living)
        living -= set(event.dead)
        shooting = any(story.rules.cards[fact.word].shoots for fact in event.shown)
    winners = np.full(len(scales.cards), GOING) if shooting else scales.winners(living)
    kept = np.ones(len(winners), bool)
    if story.winner and story.told - 1 not in ignored:
        kept = winners == WINNERS.index(story.winner)
    elif story.events and not story.winner and _went_on(story):
        kept = (winners == GOING) | (story.events[-1].entry in ignored)
    weights = scales.by_day * scales.by_night
    return Deals(scales.names, scales.cards, weights, scales.by_day, winners, silent).where(kept)


def _went_on(story: Story) -> bool:
    """Whether anything public has been told since the last death."""
    since = set(range(story.events[-1].entry + 1, story.told))
    return bool(since - {word.entry for word in story.secrets})


def _allowed(
    story: Story, words: list[Word], silent: frozenset[str], ignored: Collection[int]
) -> NDArray[np.bool_]:
    """The cards that each seat may hold, by the claims and by the cards that were shown."""
    rules, claims, dead = story.rules, story.claims, story.dead
    names = np.array(list(dict.fromkeys(rules.deck)))
    lies = np.array([name in rules.side for name in names])
    shoots = np.array([rules.cards[name].shoots for name in names])
    allowed = np.ones((len(claims), len(names)), bool)
    for word in words:
        if word.kind in (say.CLAIMS, say.IS):
            allowed[word.seat] &= (names == word.answer) | (lies & (word.kind == say.CLAIMS))
        elif word.kind == say.ANSWERS and word.answer not in silent:
            allowed[word.seat] &= names != word.answer
    for entry, role, deaths in story.out:
        if role not in silent and entry not in ignored:
            for seat in set(range(len(claims))) - set(dead[:deaths]):
                allowed[seat] &= (names != role) | (claims[seat] == role)
    for event in story.events:
        shown = {fact.seat: fact.word for fact in event.shown}
        for seat in event.dead if event.entry not in ignored else ():
            allowed[seat] &= names == shown[seat] if seat in shown else ~shoots
    return allowed


def _arrangements(counts: NDArray[np.int8], allowed: NDArray[np.bool_]) -> Cards:
    """Every way to deal so many of each card, seat by seat, the least free seat first."""
    order = np.argsort(allowed.sum(axis=1), kind="stable")
    rows, left = np.zeros((1, len(order)), np.uint8), counts[None]
    for at, seat in enumerate(order):
        room = allowed[order[at + 1 :]].sum(axis=0)
        urgent = left > room
        options = (left > 0) & allowed[seat] & (urgent.sum(axis=1, keepdims=True) == urgent)
        parents, cards = np.nonzero(options & (left <= room + 1))
        if len(parents) > _MOST_DEALS:
            kept = np.random.default_rng(0).random(len(parents)) < _MOST_DEALS / len(parents)
            parents, cards = parents[kept], cards[kept]
        rows, left = rows[parents], left[parents]
        rows[:, seat] = cards
        left[np.arange(len(cards)), cards] -= 1
    return rows


@lru_cache(maxsize=1 << 15)
def _night_chance(config: MansionConfig, roles: Roles, known: Night, opening: bool) -> float:
    claims = tuple([role and VILLAGER for role in roles])
    position = Position(Phase.ORDER, roles, claims, (), (OPENING,) * opening)
    return sum(way.chance for way in ways(game_of(config), position, known))


class _Scales:
    """Weighs all deals at once. The rules are asked once for each group of deals that are alike."""

    def __init__(self, story: Story, allowed: NDArray[np.bool_]) -> None:
        self._story, self._rules = story, story.rules
        self.names = tuple(dict.fromkeys(story.rules.deck))
        counts = np.array([story.rules.deck.count(name) for name in self.names], np.int8)
        self._places = np.cumprod([1, *(counts + 1).tolist()])
        self.cards = _arrangements(counts, allowed)
        self.by_day, self.by_night = np.ones(len(self.cards)), np.ones(len(self.cards))

    def _ask(
        self, seats: Collection[int], living: Collection[int], rule: Callable[[Roles], float]
    ) -> Floats:
        """A figure that depends only on the cards at some seats, and on which other cards live."""
        rest = sorted(set(living) - set(seats))
        key = np.zeros(len(self.cards), np.int64)
        for seat in rest:
            key += self._places[self.cards[:, seat]]
        for seat in seats:
            key = key * len(self.names) + self.cards[:, seat]
        _, firsts, groups = np.unique(key, return_index=True, return_inverse=True)
        rows = self.cards[firsts]
        rows[:, rest] = np.sort(rows[:, rest])
        return np.array(list(map(rule, self._spelled(rows, living))), float)[groups]

    def _spelled(self, rows: Cards, living: Collection[int]) -> Iterator[Roles]:
        for row in rows.tolist():
            yield tuple([self.names[card] if at in living else DEAD for at, card in enumerate(row)])

    def _times(self, by_day: Floats | float, by_night: Floats | float = 1.0) -> None:
        self.by_day, self.by_night = self.by_day * by_day, self.by_night * by_night
        kept = self.by_day * self.by_night > 0
        self.cards, self.by_day = self.cards[kept], self.by_day[kept]
        self.by_night = self.by_night[kept]

    def word(self, word: Word) -> None:
        """Weigh a finding or a name. An honest Seer's findings are weighed with their nights."""
        rules, (_, kind, seat, when, other, answer) = self._rules, word
        if kind == say.MEDIUM_FOUND:
            other = self._story.executed[when - 1]
        elif kind not in (say.SEER_FOUND, say.NAMES, say.VOUCHES):
            return

        def chance(roles: Roles) -> float:
            if kind == say.VOUCHES:
                sides = (rules.side.get(roles[one], roles[one]) for one in (seat, other))
                return len(set(sides)) == 1
            if roles[seat] in rules.side:
                return 1 / len(talk.findings(rules, rules.holder[kind])) if answer else 1.0
            if kind == say.NAMES:
                looks = talk.first_looks(rules, Position(Phase.FIRST_LOOK, roles))
                return (Fact(kind, seat, other),) in looks
            return kind == say.SEER_FOUND or past.medium_answer(rules, roles[other]) == answer

        everyone = range(len(rules.deck))
        self._times(self._ask({seat, other} & set(everyone), everyone, chance))

    def night(self, known: Night, living: set[int], opening: bool) -> None:
        """Weigh a night's deaths, and what a true Seer said of it."""
        config = self._story.config

        def chance(roles: Roles) -> float:
            return _night_chance(config, roles, known, opening)

        self._times(1.0, self._ask(known.seats & living, living, chance))

    def dissent(self, seats: tuple[int, ...], living: set[int]) -> None:
        """Keep the deals in which exactly the liars dissented."""
        lies = np.array([name in self._rules.side for name in self.names])
        fits = lies[self.cards[:, sorted(living)]] == np.isin(sorted(living), seats)
        self._times(fits.all(axis=1))

    def winners(self, living: set[int]) -> NDArray[np.int64]:
        """The end check."""
        winner = game_of(three_sided(self._story.config)).winner

        def side(roles: Roles) -> float:
            return GOING if (found := winner(roles)) is None else found

        return self._ask((), living, side).astype(np.int64)

    def go_on(self, living: set[int], heeded: bool) -> None:
        """Keep the deals that pass the end check."""
        if heeded:
            self._times((self.winners(living) == GOING).astype(float))
