"""What one move of a practice game cost, by what the user knew then."""

from werewolf_models.mansion.facts import Facts
from werewolf_solver.table.mansion.advice import Advice, Move
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.record import Record
from werewolf_solver.table.review import Mistake


def mistake(adviser: Adviser, record: Record, move: Facts) -> Mistake | None:
    """None for a move that the advice might have made, or that has no value."""
    advice, played = adviser.advise(record), adviser.move(record, move)
    made = _among(advice, played)
    if not advice.moves or (made and made.chance):
        return None
    worth = made.value if made else None
    if made is None and played.entry.step in ("orders", "execute"):
        worth = adviser.estimate(record, played.entry)
    if worth is None:
        return None
    best = max(advice.moves, key=lambda one: (one.chance > 0, one.value))
    when = f"{'night' if advice.phase in ('orders', 'dawn') else 'day'} {advice.day}"
    return Mistake(when, played.move, worth, best.move, advice.value, advice.exact and bool(made))


def _among(advice: Advice, made: Move) -> Move | None:
    """The advice's move that was made. It may leave out orders that change nothing."""
    facts = set(made.entry.facts)
    same = [move for move in advice.moves if set(move.entry.facts) == facts]
    parts = [
        move
        for move in advice.moves
        if made.entry.step == "orders" and facts >= {*move.entry.facts}
    ]
    return next(iter(same + parts), None)
