"""Values by playing the game out, where the rest of it is too large to solve.

The Village follows its table, or else a plain habit, and the liars play by default. So the figures
are rough, and they are not those of best play.
"""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Final, Self

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.game import CHANCE
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import night, past, talk
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import VILLAGER, WEREWOLF, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.follower import Follower, TableState
from werewolf_solver.formats.following.lettering import seats_of
from werewolf_solver.table.mansion.deals import Deals, Floats
from werewolf_solver.table.mansion.plans import Place
from werewolf_solver.table.mansion.story import Story, game_of, of_kind
from werewolf_solver.table.mansion.worlds import worlds_of

_DEALS: Final = 150
_GAMES: Final = 900
_GAMES_BY_TABLE: Final = 300


def quiet_move(game: Mansion, position: Position, dice: random.Random) -> Facts:
    """A liar's default move, without listing every past that it could have told."""
    if position.phase != Phase.CLAIM or not (roles := talk.coming(position)):
        return dice.choice(default_actions(game, position))
    said: list[Fact] = []
    for seat in game.members(position, game.mover(position)):
        if (role := position.claims[seat]) in roles:
            told = dice.choice(past.false_pasts(game.rules, position, seat, role))
            said += [Fact(say.CLAIMS, seat, word=role), *told]
        else:
            said.append(Fact(say.PASSES, seat))
    return tuple(sorted(said))


class Rollouts:
    """Seeded games from a sample of worlds."""

    def __init__(
        self, story: Story, deals: Deals, weights: Floats, config: MansionConfig, public: Deals
    ) -> None:
        """The worlds are drawn by the `weights`, and the Village knows only the `public` deals."""
        self._game, self._dice = game_of(config), random.Random(0)
        rules, odds = self._game.rules, public.odds(public.weights)
        cards = [rules.cards[name] for name in deals.names]
        self._enemy = (
            odds @ [card.lies and card.wins_with == card.side for card in cards]
        ).tolist()
        self._honest = (odds @ [not card.lies for card in cards]).tolist()
        rows = np.random.default_rng(0).choice(len(deals), _DEALS, p=weights / weights.sum())
        self._starts: list[Position] = []
        for row, count in Counter(rows.tolist()).items():
            if worlds := worlds_of(story, deals, config, [row], 1, self._dice):
                self._starts += [world.position for world in worlds] * count

    def values(self, side: int, moves: Sequence[tuple[Facts, Place | None]]) -> list[float]:
        """The side's rate of wins with each first move, and the Village's table after it."""
        most = _GAMES_BY_TABLE if any(place for _, place in moves) else _GAMES
        starts = self._dice.choices(self._starts, k=most // len(moves)) if self._starts else []
        followers = {place.follower: Follower(place.follower.book) for _, place in moves if place}
        rates = []
        for move, place in moves:
            own = place and place._replace(follower=followers[place.follower])
            wins = [self._play(start, side, move, own, seed) for seed, start in enumerate(starts)]
            rates.append(sum(wins) / max(1, len(wins)))
        return rates

    def usual_moves(self, side: int) -> Counter[Facts]:
        """How often a side of liars makes each move by default, before the Village learns more."""
        found: Counter[Facts] = Counter()
        for position in self._starts:
            habit, heard = _Habit(self._game, self._enemy, self._honest, self._dice), ()
            while not heard and position.phase != Phase.END:
                move = habit.move(position)
                found[move] += self._game.mover(position) == side
                position, (heard, *_) = self._game.play(position, move)  # type: ignore[assignment]
        return +found

    def _play(
        self, position: Position, side: int, first: Facts, at: Place | None, seed: int
    ) -> bool:
        game, dice = self._game, random.Random(seed)
        habit = _Habit(game, self._enemy, self._honest, dice).following(at)
        while position.phase != Phase.END:
            if first and game.mover(position) == side:
                move, first = _holding(game, position, first, dice), ()
            else:
                move = habit.move(position)
            position, seen = game.play(position, move)
            habit.observe(position, seen[VILLAGE])
        return game.wins(side, game.winner(position.roles))


def _holding(game: Mansion, position: Position, part: Facts, dice: random.Random) -> Facts:
    """The default move, but for the part that is given, if the rules allow that."""
    if game.mover(position) == VILLAGE:
        return part
    usual = quiet_move(game, position, dice)
    if position.phase in (Phase.CLAIM, Phase.REPORT):
        seats = {fact.seat for fact in part}
        return tuple(sorted((*part, *(fact for fact in usual if fact.seat not in seats))))
    return part if part in game.actions(position) else usual


class _Habit:
    """Every side's play in one game. The Village believes each Seer as far as it trusts them."""

    def __init__(
        self, game: Mansion, enemy: list[float], honest: list[float], dice: random.Random
    ) -> None:
        self._game, self._dice, self._honest = game, dice, list(honest)
        self._enemy = [chance + 1e-6 * dice.random() for chance in enemy]
        self._looks: dict[int, int] = {}
        self._seen: set[int] = set()
        self._place: Place | None = None

    def following(self, place: Place | None) -> Self:
        """Draw one place in the table, and one lettering."""
        if place is not None and (readings := place.state.readings):
            (reading,) = self._dice.choices(list(readings), list(map(float, readings.values())))
            pools = {pool: tuple(self._dice.sample(pool, len(pool))) for pool in reading.lettering}
            seats = seats_of(tuple([pools[pool] for pool in reading.lettering]))
            drawn = reading._replace(lettering=tuple([(seat,) for seat in seats]))
            place = place._replace(state=TableState({drawn: 1.0}))
        self._place = place
        return self

    def observe(self, position: Position, heard: Facts) -> None:
        if heard and self._place:
            follower, state = self._place
            self._place = Place(follower, follower.observe(state, heard))
        for kind, seat, other, word in heard:
            if kind == say.LOOKS:
                self._looks[seat] = other
            elif kind == say.CLAIMS and word != VILLAGER:
                self._honest[seat] = 1 / position.claims.count(word)
                self._enemy[seat] = 1 - self._honest[seat]
        for kind, seat, other, word in of_kind(heard, say.SAYS, say.SAW):
            if (target := self._looks.get(seat, -1) if kind == say.SAYS else other) >= 0:
                self._enemy[target] += self._honest[seat] * (
                    (word == WEREWOLF) - self._enemy[target]
                )
                self._seen.add(target)

    def move(self, position: Position) -> Facts:
        game, mover = self._game, self._game.mover(position)
        if mover == CHANCE:
            return self._dice.choice(game.actions(position))
        if mover != VILLAGE:
            return quiet_move(game, position, self._dice)
        if self._place:
            follower, state = self._place
            moves = follower.decide(state, (), tuple(position.living)).moves
            self._place = None
            if moves:
                (move,) = self._dice.choices(list(moves), [float(p) for p, _ in moves.values()])
                self._place = Place(follower, moves[move][1])
                return move
        suspects = sorted(position.living, key=self._enemy.__getitem__, reverse=True)
        if position.phase == Phase.ORDER:
            return self._orders(position, suspects)
        return next(move for move in game.actions(position) if move[0].seat == suspects[0])

    def _orders(self, position: Position, suspects: list[int]) -> Facts:
        rules, claims = self._game.rules, position.claims
        wards = sorted(
            suspects, key=lambda seat: (claims[seat] not in rules.report, self._enemy[seat])
        )
        targets = {say.LOOKS: sorted(suspects, key=self._seen.__contains__), say.GUARDS: wards}
        orders = [
            next(iter(night.open_orders(position, power, seat, targets[power])), None)
            for seat, claim in enumerate(claims)
            if (power := rules.night.get(claim))
        ]
        if rules.is_hidden(rules.holder.get(say.GUARDS), position.memory):
            orders.append(Fact(say.SHORTLISTED, wards[0]))
        return tuple(sorted(filter(None, orders)))
