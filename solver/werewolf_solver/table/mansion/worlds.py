"""The present as positions of the plain rules: each deal, played through the story."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past
from werewolf_models.mansion.facts import DEAD, NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.table.mansion.deals import Deals
from werewolf_solver.table.mansion.nights import Night, ways
from werewolf_solver.table.mansion.story import Event, Story, game_of


class World(NamedTuple):
    """One way that things may stand."""

    deal: int
    """A row of the deals."""
    position: Position
    secrets: tuple[Facts, ...] = ()
    """What only the Werewolves know of each night."""


Worlds = dict[World, float]


def worlds_of(
    story: Story,
    deals: Deals,
    config: MansionConfig,
    rows: Iterable[int],
    most: int,
    dice: random.Random | None = None,
) -> Worlds | None:
    """The worlds of some deals under a config, with their weights. None if there are too many.

    They stand before tonight's orders, and before an execution that needs no count of votes.
    With `dice`, only one world of each deal is drawn.
    """
    replay, found = _Replay(story, deals, config), Worlds()
    for row in rows:
        found |= replay.worlds(row, dice)
        if len(found) > most:
            return None
    return found


def twins_in(story: Story, worlds: Iterable[World]) -> list[int]:
    """A number for each seat, which those share that nothing has singled out."""
    named = {seat for word in story.words for seat in (word.seat, word.other)}
    named.update(seat for event in story.events for seat in (*event.dead, *event.dissent))
    if story.step != "dawn":
        named.update(fact.seat for fact in story.pending)
    seats = range(len(story.rules.deck))
    secrets = {fact.seat for world in worlds for night in world.secrets for fact in night}
    if secrets - named - {NOBODY}:
        return list(seats)
    return [seat if seat in named else len(seats) for seat in seats]


class _Replay:
    """Claims that stand count as made on day 1, with the targets that were told as their orders."""

    def __init__(self, story: Story, deals: Deals, config: MansionConfig) -> None:
        self._story, self._deals = story, deals
        self._game, self._uncounted = game_of(config), game_of(replace(config, vote="plan"))
        rules = self._game.rules
        self._claims = [claim if claim in rules.claimable else VILLAGER for claim in story.claims]
        self._nights = {e: Night.of(e, story.words) for e in story.events if e.kind == say.ATTACK}
        last = max(story.nights, default=0)
        self._guards = {word[1:3] for word in story.words if word.when == last}

    def worlds(self, row: int, dice: random.Random | None) -> Worlds:
        game, roles = self._game, self._deals.roles(row)
        dealt = tuple([Fact(say.IS, seat, word=role) for seat, role in enumerate(roles)])
        position, _ = game.play(game.start(), dealt)
        starts = [position]
        if position.phase == Phase.FIRST_LOOK:
            starts = [game.play(position, look)[0] for look in self._first_looks(position)]
        worlds: Worlds = defaultdict(float)
        for start in starts:
            worlds[World(row, start)] += self._deals.by_day[row] / len(starts)
        for event in (*self._story.events, None):
            earlier, worlds = worlds, defaultdict(float)
            for (_, position, secrets), weight in earlier.items():
                for chance, after, secret in self._after(position, event):
                    if after.phase != Phase.END:
                        worlds[World(row, after, secrets + secret)] += weight * chance
            if dice and len(worlds) > 1:
                worlds = dict.fromkeys(dice.choices(list(worlds), list(worlds.values())), 1.0)
        return worlds

    def _first_looks(self, position: Position) -> list[Facts]:
        looks = self._game.actions(position)
        named = {(word.seat, word.other) for word in self._story.words if word.kind == say.NAMES}
        return [look for look in looks if look[0][1:3] in named] or looks

    def _after(
        self, position: Position, event: Event | None
    ) -> Iterator[tuple[float, Position, tuple[Facts, ...]]]:
        game = self._game
        if event is None:
            yield from ((1.0, present, ()) for present in self._present(position))
        elif event.kind != say.ATTACK:
            move = (event.move,)
            yield 1.0, self._uncounted.play(self._talked(position), move)[0], ()
        else:
            for way in ways(game, position, self._nights[event]):
                after, _ = game.play(way.position, way.move)
                if after.phase == Phase.DAWN:
                    after, _ = game.play(after, game.actions(after)[0])
                yield way.chance, after, (way.secret,)

    def _talked(self, position: Position) -> Position:
        """The position once the first claims, or this morning's reports, are heard."""
        game = self._game
        if position.phase in (Phase.REPORT, Phase.HEAR):
            return game.play(position._replace(phase=Phase.HEAR), ())[0]
        if not game.is_first_claims(position):
            return position
        for role in game.rules.claimable if position.memory else ():
            position = position._replace(memory=past.once_out(game.rules, position, role)[1])
        pairs = zip(position.roles, self._claims, strict=True)
        claims = tuple([DEAD if role == DEAD else claim for role, claim in pairs])
        return position._replace(phase=Phase.EXECUTE, claims=claims)

    def _present(self, position: Position) -> Iterator[Position]:
        game, story = self._game, self._story
        if story.day and story.step != "reports":
            position = self._talked(position)
        if story.step in ("answer", "claims") or (story.step == "vote" and game.rules.counted):
            for fact in story.pending:
                if (fact,) not in game.actions(position):
                    return
                position, _ = game.play(position, (fact,))
        hidden = game.rules.is_hidden(game.rules.holder.get(say.GUARDS), position.memory)
        memory = [
            f for f in position.memory if f.kind != say.GUARDS or hidden or f[:2] in self._guards
        ]
        yield position._replace(memory=tuple(memory))
