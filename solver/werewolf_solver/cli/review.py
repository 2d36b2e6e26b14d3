"""The review of a practice game, in words."""

from collections.abc import Iterator, Sequence

from werewolf_solver.table.review import Mistake


def review_lines(mistakes: Sequence[Mistake], stake: str) -> Iterator[str]:
    """What each mistake cost, given what the user could know."""
    yield ""
    if not mistakes:
        yield "No mistakes: each of your moves was as good as any against this opponent."
        return
    yield f"Your mistakes, in points of your chance to win {stake}:"
    for one in mistakes:
        yield (
            f"  {100 * one.cost:5.2f}  {one.when}: {one.move} was worth {one.value:.2%}, "
            f"{one.best} {one.best_value:.2%}{'' if one.exact else ' (estimates)'}"
        )
    yield f"  {100 * sum(one.cost for one in mistakes):5.2f}  in all"
