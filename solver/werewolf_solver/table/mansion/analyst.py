"""From entries to figures. Each position is worked out once, from the one before it."""

from functools import lru_cache
from threading import RLock
from typing import Final

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.game import SIDES, VILLAGE
from werewolf_solver.table.mansion.deals import explain
from werewolf_solver.table.mansion.judgement import Judgement, for_village
from werewolf_solver.table.mansion.leading import Standing
from werewolf_solver.table.mansion.liars import Liar, Steps
from werewolf_solver.table.mansion.plans import Result
from werewolf_solver.table.mansion.record import Entry
from werewolf_solver.table.mansion.story import Story
from werewolf_solver.table.mansion.view import Entries, without_secrets

SOLVING: Final = RLock()
"""Analysts share their tables of the rules, so one thread solves at a time."""
_SMALL: Final = MansionConfig(villagers=4, werewolves=1, seers=0, mediums=0, knights=0, foxes=0)


class Analyst:
    """The caches of one result. Hold `SOLVING` to use a `standing`, or to have one `judged`."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.steps = lru_cache(maxsize=2048)(self._take_steps)
        self.explained = lru_cache(maxsize=16)(explain)
        self.standing = lru_cache(maxsize=256)(self._stand)
        self.judged = lru_cache(maxsize=256)(self._judge)

    def prepare(self) -> None:
        """Read the Village's table, and load the kernels by solving a small game."""
        with SOLVING:
            self._result.start(VILLAGE)
            _ = Standing.adrift(Story.start(_SMALL).after(Entry("claims")), "").outlook

    def story(self, entries: Entries, seat: int | None = None, card: str | None = None) -> Story:
        """What some entries add up to."""
        steps = self.steps(entries, seat, card)
        return steps[-1][2] if steps else Story.start(self._result.config, seat, card)

    def _take_steps(self, entries: Entries, seat: int | None, card: str | None) -> Steps:
        if not entries:
            return ()
        earlier, story = self.steps(entries[:-1], seat, card), self.story(entries[:-1], seat, card)
        steps = list(story.steps(entries[-1]))
        befores = [story, *(after for _, after in steps)]
        return (*earlier, *((before, *step) for before, step in zip(befores, steps, strict=False)))

    def _stand(self, entries: Entries, led: bool = True) -> Standing:
        """Where the Village stands after some public entries. Unless `led`, tables are ignored."""
        if not led:
            return Standing.adrift(self.story(entries), "")
        if not entries:
            return Standing.start(self._result)
        steps = self.steps(entries, None, None)
        if steps[-1][2].departure:  # No earlier plan matters then, so none is solved for.
            cause = next(after.departure for _, _, after in steps if after.departure)
            return Standing.adrift(steps[-1][2], cause)
        standing = self.standing(entries[:-1])
        for _, entry, story in steps[len(self.steps(entries[:-1], None, None)) :]:
            standing = standing.after(entry, story)
        return standing

    def _judge(self, entries: Entries, seat: int | None, card: str | None) -> tuple[Judgement, str]:
        """The figures, and why the guarantee does not cover them."""
        story, public = self.story(entries, seat, card), without_secrets(entries)
        deals, lies = self.explained(story), card in story.rules.side
        side = story.rules.cards[card].wins_with if card else SIDES[VILLAGE]
        if deals.is_over:
            value = float(np.average(deals.winners == SIDES.index(side), weights=deals.weights))
            return Judgement("resolved", deals.odds(deals.weights), value, {}, exact=True), ""
        ordered = bool(public) and public[-1].step == "orders"
        dusk = public[:-1] if ordered else public
        standing = self.standing(dusk, False) if lies else self.standing(dusk)
        cause, own = standing.cause, standing.deals if seat is None else deals.current
        if deals.silent != standing.deals.silent:
            cause = cause or "a village role has kept silent"
            standing = Standing.adrift(standing.story, cause, deals.silent)
        if lies:
            steps = self.steps(public, None, None)
            return Liar(story).judgement(standing, own, self._result, steps), cause
        if not story.day and story.step != "shoot":
            value = self._result.wins[side]
            return Judgement("plan", own.odds(own.weights), value, {}, exact=seat is None), cause
        found = for_village(standing, own, seat)
        if ordered:
            given = set(public[-1].facts)
            made = [worth for move, (_, worth) in found.moves.items() if given.issuperset(move)]
            value = made[0] if made and seat is None else found.value
            cause = self.standing(public).uncovered if seat is None else cause
            basis = "resolved" if cause and found.basis == "plan" else found.basis
            found = found._replace(basis=basis, value=value, moves={})
        return found, cause
