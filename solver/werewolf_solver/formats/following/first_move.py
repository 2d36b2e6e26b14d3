"""The Village's first move, in the form that a result's `opening` has."""

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.position import Position
from werewolf_solver.formats.following.book import Number
from werewolf_solver.formats.following.follower import Follower


def first_move(plan: Follower, position: Position, heard: Facts) -> dict[str, dict[str, Number]]:
    """The chances of the plan's move once it has heard these claims.

    `execute` has them by the claim of the player named, and `instead` has any other move.
    """
    decision = plan.decide(plan.observe(plan.blank, heard), (), tuple(position.living))
    mix: dict[str, dict[str, Number]] = {"execute": {}}
    for (move, *_), (chance, _) in decision.moves.items():
        if move.kind in (say.EXECUTE, say.ACCUSE):
            shares, key = mix["execute"], position.claims[move.seat]
        else:
            shares = mix.setdefault("instead", {})
            key = move.kind.format("a claimed Villager", "", move.word)
        shares[key] = shares.get(key, 0) + chance
    return mix
