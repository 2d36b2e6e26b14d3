"""A *stage* of the plain rules: the Village's move, if it has one, and all until it learns more.

Each other side moves at most once in a stage, on what it knows by then.
"""

from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple

from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import DEAD, IS, NOBODY, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.mansion.graph.patterns import Notes, World, noted

OWN: Final = "own "
"""Put before the kind of each fact of a move, where it stands among what its side knows."""
_MOST_CLAIMS: Final = 200_000


class TooWideError(Exception):
    """A stage has more outcomes than can be listed."""


@cache
def marked(move: Facts) -> Facts:
    """A move's facts, marked as the side's own."""
    return tuple([fact._replace(kind=OWN + fact.kind) for fact in move])


class Turn(NamedTuple):
    """One side's part in a stage."""

    known: Facts
    """What it knows as it moves: its members, its notes, and what the stage has shown it."""
    move: Facts
    by_default: bool = True
    """Whether the side might make this move where its table is silent."""

    def described(self) -> Facts:
        """Both as one set of facts."""
        return self.known + marked(self.move)

    @staticmethod
    def of(described: Facts) -> "Turn":
        """The turn that is described so."""
        move = [f._replace(kind=f.kind.removeprefix(OWN)) for f in described if OWN in f.kind]
        return Turn(tuple([fact for fact in described if OWN not in fact.kind]), tuple(move))


class Outcome(NamedTuple):
    """One way for a stage to go."""

    after: Position
    heard: Facts
    """What the Village observes, apart from its own move."""
    turns: tuple[Turn, ...]
    """For each side but the Village."""
    ways: int
    """Its chance, given the sides' moves, is one in so many."""
    seen: tuple[Facts, ...] = ()
    """With private talk, for each side but the Village: what it observes beyond its turn."""


def taking_note(notes: Notes, turn: Turn, action: Facts) -> Notes:
    """A side's notes once it has added the seats that its turn singled out in secret.

    With open talk, a fact that links two seats always comes out.
    """
    members = [fact.seat for fact in turn.known if fact.kind == IS]
    for fact in (*turn.known, *turn.move):
        secret = fact.seat != NOBODY and fact.other == NOBODY and fact not in action
        if secret and fact.seat not in members and fact.seat not in notes:
            notes += (fact.seat,)
    return notes


def _since(turn: Turn, knowing: Facts, last: Facts) -> Facts:
    return tuple(sorted(knowing[len(turn.known) :] + last))


def outcomes(
    game: Mansion,
    world: World,
    action: Facts | None,
    allowed: Callable[[int, Facts], bool] | None = None,
    profile: tuple[str, ...] = (),
) -> list[Outcome]:
    """Every way for the stage to go after the Village's action, or after none.

    `allowed` takes a side and a move, and keeps the sides to some of their moves. A `profile` keeps
    one adversary to some claims, and spares listing the others.
    """
    start, found, aloud = world.position, [], game.rules.open
    dead, sides = start.roles.count(DEAD), range(1, len(world.notes) + 1)
    known = [(*game.known(start, side), *noted(world.notes[side - 1])) for side in sides]
    idle, unseen = tuple([Turn(facts, ()) for facts in known]), ((),) * len(game.players)
    arrived = (start, unseen) if action is None else game.play(start, action)
    waiting = [(*arrived, known, idle, 1)]
    for position, seen, knowing, turns, ways in waiting:
        heard, mover = seen[VILLAGE], game.mover(position)
        if action and heard:
            heard = tuple([fact for fact in heard if fact not in action])
        # With private talk, the stages must not tell a side whether the night has any orders.
        dusk = not aloud and position.phase == Phase.ORDER != start.phase
        if heard or dusk or mover in (VILLAGE, END) or position.roles.count(DEAD) > dead:
            later = () if aloud else tuple(map(_since, turns, knowing, seen[1:]))
            found.append(Outcome(position, heard, turns, ways, later))
            continue
        knowing = [old + new for old, new in zip(knowing, seen[1:], strict=True)]
        if position.phase != Phase.CLAIM:
            moves = game.actions(position)
        elif game.most_claims(position, profile) > _MOST_CLAIMS:
            raise TooWideError
        else:
            moves = game.claims(position, profile)
        if mover == CHANCE:
            ways *= len(moves)
            waiting += [(*game.play(position, move), knowing, turns, ways) for move in moves]
            continue
        before, after = turns[: mover - 1], turns[mover:]
        assert not turns[mover - 1].move, "a side moves twice in one stage"
        usual = default_actions(game, position)
        for move in moves:
            if allowed is None or allowed(mover, move):
                taken = (*before, Turn(knowing[mover - 1], move, move in usual), *after)
                waiting.append((*game.play(position, move), knowing, taken, ways))
    return found
