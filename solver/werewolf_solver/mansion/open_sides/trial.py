"""A try at an equilibrium in which the liars keep to some of their choices of claims.

The profiles that those choices give are *on the path*, and are solved together. Every other profile
that one side can bring about is left to an `Answer`. Every bound comes from `Trial.standing`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.open_sides.claims import Claims, Joint, Support
from werewolf_solver.mansion.open_sides.effort import Effort, Rounds
from werewolf_solver.mansion.open_sides.subgame import Play, Subgame, Worth


class Standing(NamedTuple):
    """A trial as it stands, with true bounds."""

    plays: list[Play]
    mix: Floats
    """The chance of each choice."""
    rates: list[float]
    gains: list[float]
    """By side, like `rates`."""
    temptations: Floats
    """By choice: the most that its side gains with it."""
    threats: bool


@dataclass
class Part:
    """Some profiles, with their joint choices. Clear `worths` when its game or the mix changes."""

    joints: list[Joint]
    game: Subgame | None = None
    worths: dict[int, Worth] = field(default_factory=dict)
    threatens: bool = False


def parts_of(claims: Claims, support: Support) -> list[Part]:
    """The path, and then each profile off it."""
    parts = [Part([])]
    for joints in claims.by_profile(support).values():
        if any(map(support.issuperset, joints)):
            parts[0].joints += joints
        else:
            parts.append(Part(joints))
    return parts


class Trial:
    """The subgames of one support. `offer` is called with every standing that is worked out."""

    def __init__(
        self,
        claims: Claims,
        effort: Effort,
        support: Support,
        game: Subgame,
        offer: Callable[[Standing], None],
    ) -> None:
        self.claims, self.effort, self.support, self.game = claims, effort, support, game
        self._offer, self._rounds = offer, Rounds(effort)
        self.path, *self.off_path = parts_of(claims, support)
        self.path.game, self.mix = game, claims.uniform(support)
        played = {side: [c for c in claims.of(side) if c in support] for side in claims.liars}
        self._mixed = [
            (side, first := min(map(game.play.choices.index, own)), first + len(own))
            for side, own in played.items()
            if len(own) > 1
        ]

    def begin(self, scrambled: bool, favourite: int) -> None:
        """Train the path from uniform or random play. The Village breaks ties for `favourite`."""
        learner, payoffs = self.game.learner, self.game.payoffs.copy()
        payoffs[VILLAGE] += payoffs[favourite] * min(self.effort.tolerance, 1.0) / 4
        learner.aim(payoffs)
        if scrambled:
            learner.scramble(self.effort.random)
        learner.open_with(self.mix[self.game.play.choices], self._mixed)
        self.game.train_shared()
        self.changed()

    def begin_again(self) -> None:
        """Start the path afresh by lot, and keep the answers.

        A liar's strategy forgets some of its own past, and what that costs differs by equilibrium.
        """
        self.game = self.path.game = self.game.untrained()
        self.mix, self._rounds = self.claims.uniform(self.support), Rounds(self.effort)
        self.begin(scrambled=True, favourite=VILLAGE)

    def changed(self) -> None:
        """Take up the path's new strategies."""
        play, self.mix = self.game.play, np.zeros_like(self.mix)
        self.mix[play.choices] = play.strategies.reply[: len(play.choices)]
        for part in (self.path, *(self.off_path if self._mixed else ())):
            part.worths.clear()

    def settle(self, enough: float = 0.0) -> float:
        """Add histories and train. Returns what a side could still gain within the path."""
        self.effort.doing = f"solving {self.claims.in_words(self.support)}"
        while True:
            gaps = self._gaps()
            if max(gaps) <= enough or not self._rounds.go_on(max(gaps)):
                return max(gaps)
            least = max(max(gaps) / 50, self.effort.tolerance / 10)
            behind = [side for side, gap in enumerate(gaps) if gap >= least]
            self.game.remember(dict.fromkeys(behind, self.mix), self._rounds)
            self.game.train(self._rounds.iterations)
            self.changed()

    def _gaps(self) -> list[float]:
        """By side, the part of its gain that better play on the path should remove."""
        standing = self.standing()
        gaps, played = [standing.gains[VILLAGE]], np.isin(self.claims.every, list(self.support))
        for side in self.claims.liars:
            now, best = self.worth(self.path, side)
            by_choice = np.where(played, standing.temptations, best - now)
            gaps.append(
                float(np.minimum(by_choice, standing.temptations)[self.claims.of(side)].max())
            )
        return gaps

    def standing(self) -> Standing:
        """The rates, and by how much each side's best deviation could beat its rate."""
        parts, (now, best) = (self.path, *self.off_path), self.worth(self.path, VILLAGE)
        free = self.game.play.atlas.breadth == EVERY_ACTION
        rates, gains = [float(now[0])], [float((best[0] if free else 1.0) - now[0])]
        temptations = np.zeros_like(self.mix)
        for side in self.claims.liars:
            own = self.claims.of(side)
            rates.append(float(self.worth(self.path, side).now @ self.mix))
            temptations[own] = sum(self.worth(part, side).best[own] for part in parts) - rates[side]
            gains.append(float(temptations[own].max()))
        plays = [part.game.play for part in parts if part.game]
        threats = any(part.threatens for part in parts)
        standing = Standing(plays, self.mix, rates, gains, temptations, threats)
        self._offer(standing)
        return standing

    def worth(self, part: Part, side: int) -> Worth:
        """A side's wins in one part. One without strategies counts as won by the deviator."""
        if side not in part.worths:
            chances = np.zeros_like(self.mix)
            for joint in part.joints if side != VILLAGE else ():
                chances[joint[side - 1]] += self.mix[[*joint[: side - 1], *joint[side:]]].prod()
            if part.game and (side == VILLAGE or chances.any()):
                part.worths[side] = part.game.worth(side, self.mix)
            else:
                part.worths[side] = Worth(chances, chances)
        return part.worths[side]
