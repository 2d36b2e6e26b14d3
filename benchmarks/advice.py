"""Advice on the full deck: how it plays against liars who blunder, its speed and its memory.

    python benchmarks/advice.py DIR [GAMES [TIMED_GAMES]]

DIR holds a guarantee. Each seeded game is played by the advice and by the saved table, with the
same deal and the same lots. Half of the liars' moves are drawn among all that are legal, and the
rest are their default ones. These games share one adviser, which solves each position once. The
timed games have a process each, so that no answer comes from another game's cache.
"""

import multiprocessing
import random
import resource
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.follower import Follower
from werewolf_solver.mansion.graph.lost import LostWorlds
from werewolf_solver.table.mansion.advice import Advice
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.hearing import entries_for
from werewolf_solver.table.mansion.practice import NAMES
from werewolf_solver.table.mansion.record import Record

_BLUNDERS = 0.5
_VISIBLE = 2e-3
_lost_worlds = cache(LostWorlds)


@dataclass
class Tally:
    """What some games showed."""

    wins: Counter[str] = field(default_factory=Counter)
    bases: Counter[str] = field(default_factory=Counter)
    dominated: list[str] = field(default_factory=list)
    dominated_in_table: int = 0
    """The positions of the table's own games in which it has a move that the cards condemn."""
    uncovered: int = 0


class Village(Protocol):
    """The Village in one game."""

    def mix(self, position: Position) -> dict[Facts, float]:
        """Its moves now, with their chances."""

    def observe(self, move: Facts, heard: Facts) -> None:
        """Take its own move, if it made one, and what it observes."""


def play(game: Mansion, seed: int, village: Village | None) -> Position:
    """The end of a game or, with no Village, the position of its first move."""
    deck, turn = game.rules.deck, 0
    roles = random.Random(seed).sample(deck, len(deck))
    deal = tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(roles))
    position, _ = game.play(game.start(), deal)
    while position.phase != Phase.END:
        mover, turn = game.mover(position), turn + 1
        dice = random.Random(f"{seed} {turn}")
        if mover == VILLAGE:
            if village is None:
                break
            mix = village.mix(position)
            (move,) = dice.choices(sorted(mix), [mix[move] for move in sorted(mix)])
        elif mover < VILLAGE or dice.random() < _BLUNDERS:
            move = dice.choice(game.actions(position))
        else:
            move = dice.choice(default_actions(game, position))
        position, seen = game.play(position, move)
        if village is not None:
            village.observe(move if mover == VILLAGE else (), seen[VILLAGE])
    return position


class Recorded:
    """A Village that enters its game."""

    def __init__(self, adviser: Adviser, game: Mansion) -> None:
        self.adviser, self.game = adviser, game
        self.record = adviser.start(NAMES[: len(adviser.cards)], seed=0)
        self.mixes: list[tuple[Record, dict[Facts, float]]] = []

    def observe(self, move: Facts, heard: Facts) -> None:
        """Enter what happened."""
        for entry in entries_for(self.adviser.story(self.record), move, heard):
            self.record = self.adviser.enter(self.record, entry)


class Advised(Recorded):
    """Follows the advice. An answer's time includes that of the entries before it."""

    def __init__(self, adviser: Adviser, game: Mansion) -> None:
        super().__init__(adviser, game)
        self.answers: list[Advice] = []
        self.seconds, self._spent = list[float](), 0.0

    def observe(self, move: Facts, heard: Facts) -> None:
        """Enter what happened."""
        started = time.process_time()
        super().observe(move, heard)
        self._spent += time.process_time() - started

    def mix(self, position: Position) -> dict[Facts, float]:
        """The advised mix."""
        started, adviser, record = time.process_time(), self.adviser, self.record
        self.answers.append(adviser.advise(record))
        self.seconds.append(self._spent + time.process_time() - started)
        self._spent = 0.0
        mix = {move.entry.facts: move.chance for move in self.answers[-1].moves if move.chance}
        if self.game.rules.counted:  # The advice names whom to execute, and not whom to accuse.
            moves = {adviser.move(record, m).entry.facts: m for m in self.game.actions(position)}
            mix = {moves[facts]: chance for facts, chance in mix.items()}
        self.mixes.append((record, mix))
        return self.mixes[-1][1]


class Tabled(Recorded):
    """Follows the saved table, and picks by lot where that is silent."""

    def __init__(self, adviser: Adviser, game: Mansion) -> None:
        super().__init__(adviser, game)
        self._follower = Follower(adviser.result.start(VILLAGE).follower.book)
        self._state = self._follower.blank

    def mix(self, position: Position) -> dict[Facts, float]:
        """The table's mix."""
        self._moves = self._follower.decide(self._state, (), tuple(position.living)).moves
        mix = {move: float(chance) for move, (chance, _) in self._moves.items()}
        self.mixes.append((self.record, mix))
        return mix or dict.fromkeys(self.game.actions(position), 1.0)

    def observe(self, move: Facts, heard: Facts) -> None:
        """Go on in the table."""
        super().observe(move, heard)
        if move:
            self._state = self._moves[move][1] if move in self._moves else self._follower.silent
        self._state = self._follower.observe(self._state, heard)


def condemned(village: Recorded) -> Iterator[str]:
    """The executions in its mixes that the cards alone show to be dominated, with no solver.

    One kills a sure village role, while a sure Werewolf lives and no Fox can. Or it loses in every
    world even to a Village that is then told every role, and another execution does not.
    """
    adviser, game = village.adviser, village.game
    for record, mix in village.mixes:
        kind = say.ACCUSE if game.rules.counted else say.EXECUTE
        if not any(move[0].kind == kind for move in mix):
            continue
        worlds = {
            world.position for world in adviser.analyst.standing(record.entries, False).worlds
        }
        living = adviser.story(record).living
        held = {at: [game.rules.cards[one.roles[at]] for one in worlds] for at in living}
        wolf = any(all(card.counts_as == "Werewolf" for card in held[at]) for at in living)
        fox = any(card.wins_with == "fox" for at in living for card in held[at])
        friends = {at for at in living if wolf and not fox and not any(c.lies for c in held[at])}
        is_lost, fatal = _lost_worlds(game), set()
        for at in living:
            if all(is_lost(game.play(one, (Fact(kind, at),))[0]) for one in worlds):
                fatal.add(at)
        bad = friends | (fatal if len(fatal) < len(living) else set())
        if names := [record.names[move[0].seat] for move in mix if move[0].seat in bad and worlds]:
            yield f"{'. '.join(adviser.tell(record))}: execute {' or '.join(names)}"


def outvalued(village: Advised) -> Iterator[str]:
    """The advised moves that another beats by its solved value."""
    for (record, _), advice in zip(village.mixes, village.answers, strict=True):
        best = max(move.value for move in advice.moves)
        for move in advice.moves if advice.exact else ():
            if move.chance * (best - move.value) > _VISIBLE:
                yield f"{'. '.join(village.adviser.tell(record))}: {move.move}, {move.value:.3f}"


def measure(adviser: Adviser, games: int) -> Tally:
    """Play so many seeded games both ways. Those that open alike go together, for the cache."""
    game, tally = Mansion(adviser.config), Tally()
    for seed in sorted(range(games), key=lambda seed: sorted(play(game, seed, None).claims)):
        advised, tabled = Advised(adviser, game), Tabled(adviser, game)
        for name, village in (("advice", advised), ("table", tabled)):
            tally.wins[name] += game.winner(play(game, seed, village).roles) == VILLAGE
        tally.bases.update(advice.basis for advice in advised.answers)
        tally.uncovered += sum(not advice.guaranteed for advice in advised.answers)
        tally.dominated += [*condemned(advised), *outvalued(advised)]
        tally.dominated_in_table += len(list(condemned(tabled)))
    return tally


@cache
def _prepared(folder: str) -> Adviser:
    adviser = Adviser.read(Path(folder))
    adviser.prepare()
    return adviser


def _timed(folder: str, seed: int) -> tuple[list[float], int]:
    adviser = _prepared(folder)
    advised = Advised(adviser, Mansion(adviser.config))
    play(advised.game, seed, advised)
    return advised.seconds, _peak()


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def main(folder: str, games: str = "1000", timed: str = "50") -> None:
    """Print the figures."""
    started, adviser = time.process_time(), _prepared(folder)
    print(f"Reading the table and loading the kernels: {time.process_time() - started:.1f} CPU s")
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        runs = pool.starmap(_timed, [(folder, seed) for seed in range(int(timed))], chunksize=1)
    if seconds := [one for times, _ in runs for one in times]:
        median, most, worst = np.percentile(seconds, [50, 95, 100])
        print(
            f"{len(seconds)} answers in {timed} games, in CPU s: median {median:.2f}, "
            f"95% within {most:.2f}, worst {worst:.2f}; {max(peak for _, peak in runs)} MiB",
            flush=True,
        )
    tally = measure(adviser, int(games))
    print(f"Won of {games}: {tally.wins['advice']} by advice, {tally.wins['table']} by the table")
    print(f"Answers: {dict(tally.bases)}; {tally.uncovered} not guaranteed; {_peak()} MiB")
    print(f"Positions with a dominated move: {tally.dominated_in_table} in the table's games,")
    print(f"and {len(tally.dominated)} in those of the advice", *tally.dominated, sep="\n  ")


if __name__ == "__main__":
    main(*sys.argv[1:])
