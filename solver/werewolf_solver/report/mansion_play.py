"""What each side should do: the cribs, the first execution, and the lies that hurt most."""

from collections import Counter
from collections.abc import Iterator

from werewolf_models.config import MansionConfig
from werewolf_solver._words import joined, percent_down
from werewolf_solver.report import charts, commands
from werewolf_solver.report.document import (
    Block,
    Chart,
    Crib,
    Missing,
    Model,
    Section,
    Table,
    Text,
)
from werewolf_solver.report.figures import percent
from werewolf_solver.report.flags import NOT_CHECKED, mark
from werewolf_solver.report.library import Library, rules_of
from werewolf_solver.report.mansion_words import lie_words, lies, model_words, sure_of
from werewolf_solver.report.results import Bounds, GuaranteeResult, Opening
from werewolf_solver.report.saved_cribs import Cribs, Side

_MOST_DRAWN = 6
_RARE = 0.005


def section(library: Library, rules: MansionConfig) -> Section:
    """Of several sets of cribs, that with most sides is printed."""
    result = library.guarantee(rules, "open") or library.guarantee(rules, "private")
    saved = [cribs for cribs in library.cribs if rules_of(cribs.config) == rules]
    cribs = max(saved, key=lambda cribs: len(cribs.sides), default=None)
    blocks: list[Block] = [_worth(cribs, result)] if cribs else []
    if result:
        blocks += [*_opening(result, is_answer=not cribs), *_lying(result)]
    if cribs:
        blocks += map(_crib, cribs.sides.values())
    if blocks and (source := cribs or result):
        blocks.append(Model(model_words(rules, source.config.talk)))
    if not cribs:
        blocks.append(Missing("a crib for each side", commands.crib(rules)))
    return Section("mansion-play", "What should each side do?", blocks)


def _worth(cribs: Cribs, result: GuaranteeResult | None) -> Text:
    """The checker does not read cribs, so their figures are always flagged."""
    text = f"With the solver's full plan, {sure_of(result)}." if result else ""
    lead = "Follow a crib of one page."
    if secures := cribs.sides["village"].secures:
        lead += f" With it, the Village wins at least {percent_down(secures, 2)} ({NOT_CHECKED})."
    return Text(text, lead)


def _crib(side: Side) -> Crib:
    worth = side.worth + f" That figure is {NOT_CHECKED}." * bool(side.secures)
    return Crib(side.title, worth, [(part.title, part.rows) for part in side.sections], side.notes)


def _harmful_first(result: GuaranteeResult) -> list[Bounds]:
    """By upper bound: a low lower bound may only mean that the solver had no need to raise it."""
    return sorted(
        result.details.profiles, key=lambda bounds: (round(bounds.upper, 4), bounds.lower)
    )


def _lying(result: GuaranteeResult) -> Iterator[Block]:
    profiles = _harmful_first(result)
    if len(profiles) < 2 or result.details.honest is None:
        return
    honest = result.details.honest.span
    if honest.lower > result.bounds.upper + _RARE / 5:
        yield Text(
            f"The lie that was found to hurt most is {lie_words(profiles[0].claims)}. If the liars "
            f"only ever claimed Villager, the guarantee would be {honest} and not "
            f"{result.bounds.span}{mark(result)}."
        )
    cells = [[lie_words(bounds.claims), str(bounds.span)] for bounds in profiles]
    title = f"The guarantee against each set of lies (upper ends {NOT_CHECKED}){mark(result)}"
    yield Table(title, ["Lies", "Guarantee"], cells, folded=True)


def _heard(case: Opening) -> list[str]:
    """The claims as the Village hears them: each role's true holder claims it too."""
    counts = Counter(lies(case.claims))
    return [f"{count + 1} claim {role}" for role, count in counts.items()] or ["No rival claims"]


def _likely(moves: dict[str, float]) -> dict[str, float]:
    ranked = sorted(moves.items(), key=lambda move: -move[1])
    return {move: chance for move, chance in ranked if chance >= _RARE}


def _moves(case: Opening) -> dict[str, float]:
    executions = {f"execute a claimed {role}": chance for role, chance in case.execute.items()}
    return _likely(executions | case.instead)


def _opening(result: GuaranteeResult, is_answer: bool) -> Iterator[Block]:
    cases = sorted(filter(_moves, result.details.opening), key=lambda case: len(lies(case.claims)))
    if not cases:
        return
    worst = next((sorted(lies(bounds.claims)) for bounds in _harmful_first(result)), [])
    key_case = next((case for case in cases if sorted(lies(case.claims)) == worst), cases[0])
    if is_answer:
        move, chance = next(iter(_moves(key_case).items()))
        often = "" if chance > 1 - _RARE else f" {percent(chance, 0)} of the time"
        when = f", if {joined(_heard(key_case))}," if lies(key_case.claims) else ""
        yield Text("", f"On day 1{when} the Village should {move}{often}{mark(result)}.")
    drawn = [key_case, *(case for case in cases if case is not key_case)][:_MOST_DRAWN]
    if not any(case.instead for case in cases):
        drawing = charts.branches(
            ("The claims heard", "Execute a claimed"),
            [(_heard(case), _likely(case.execute)) for case in sorted(drawn, key=cases.index)],
        )
        note = "The plan secures the guarantee, so against mild lies a better opening may exist."
        yield Chart("mansion-opening", f"The full plan on day 1{mark(result)}", drawing, note)
    cells = [
        [joined(_heard(case)), ", ".join(f"{m} {percent(p, 0)}" for m, p in _moves(case).items())]
        for case in cases
    ]
    title = f"Every first move of the full plan{mark(result)}"
    yield Table(title, ["The claims heard", "Move"], cells, words=2, folded=True)
