"""The solver's own moves in a practice game. No side uses what it could not know."""

import random

from msgspec.structs import replace

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Position
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.analyst import SOLVING
from werewolf_solver.table.mansion.estimate import quiet_move
from werewolf_solver.table.mansion.liars import Following, solved
from werewolf_solver.table.mansion.record import Record
from werewolf_solver.table.mansion.story import of_kind
from werewolf_solver.table.mansion.view import View, without_secrets


def _public(record: Record) -> Record:
    return replace(record, seat=None, card=None, entries=without_secrets(record.entries))


def village_move(
    adviser: Adviser, game: Mansion, position: Position, record: Record, dice: random.Random
) -> Facts:
    """A draw from the advice."""
    record = _public(record)
    moves = {adviser.move(record, move).entry: move for move in game.actions(position)}
    advised = [move for move in adviser.advise(record).moves if move.chance]
    return moves[dice.choices(advised, [move.chance for move in advised])[0].entry]


def opponent_move(
    adviser: Adviser,
    game: Mansion,
    position: Position,
    record: Record,
    deal: Facts,
    seen: Facts,
    dice: random.Random,
) -> Facts:
    """A liar's move: by the side's table, else from the rest of the game solved, else by default.

    The adversary of a guarantee takes only its first claims from its table, which is made for one
    profile of claims and for a Village that plays well.
    """
    record, side, mix = _public(record), game.mover(position), dict[Facts, float]()
    story = adviser.story(record)
    with SOLVING:
        if game.config == adviser.config and not (game.rules.merged and story.day):
            table = Following(adviser.result, side, tuple([fact.word for fact in deal]), story)
            mix = table.mix(adviser.analyst.steps(record.entries, None, None))
        if not mix and game.rules.open:
            mix = _solved_mix(adviser, game, position, record, seen)
    if mix and not of_kind(next(iter(mix)), say.CLAIMS, say.PASSES):
        legal = game.actions(position)
        mix = {move: chance for move, chance in mix.items() if move in legal}
    if not any(mix.values()):
        return quiet_move(game, position, dice)
    return dice.choices(list(mix), list(mix.values()))[0]


def _solved_mix(
    adviser: Adviser, game: Mansion, position: Position, record: Record, seen: Facts
) -> dict[Facts, float]:
    ordered = bool(record.entries) and record.entries[-1].step == "orders"
    view, side = View.of(record.undone() if ordered else record), game.mover(position)
    if game.rules.merged:
        solution = adviser.analyst.standing(view.entries).outlook.solution
    else:
        solution = solved(adviser.analyst.standing(view.entries, False))
    known = {*game.known(position, side), *seen}
    findings = {fact for fact in position.memory if fact.kind in (say.SEER_FOUND, say.MEDIUM_FOUND)}
    fitting = [
        option
        for option in (solution.options[side] if solution else [])
        if option.move and known | findings >= set(view.real(option.known))
    ]
    most = max((option.known for option in fitting), key=len, default=())
    return {view.real(option.move): option.chance for option in fitting if option.known == most}
