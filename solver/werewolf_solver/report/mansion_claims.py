"""What the claims do to the Village: the cost of lying, and the plan for day 1."""

from collections import Counter
from collections.abc import Iterator

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import claimable, splits_by_claims
from werewolf_models.mansion.rules import Rules
from werewolf_solver.report import charts, commands
from werewolf_solver.report.document import Block, Chart, Missing, Section, Table, Text
from werewolf_solver.report.figures import Span, listed, percent, sentence_case
from werewolf_solver.report.mansion_words import lie_words, lies
from werewolf_solver.report.results import Bounds, GuaranteeResult, Opening

_MOST_DRAWN = 8
_RARE = 0.005
_WHY_WIDE = (
    "Loose bounds are normal here: the solver leaves a set of claims once it is proven to be no "
    "worse than the worst."
)
_OWN_WORD = (
    "Against one set of claims, the tables back only the lower bound. The upper bound is the "
    "solver's own word, and so is the most that false claims can cost."
)
_NO_LIES = "This deck has no Seer, Medium or Knight who comes out, so everyone claims Villager."
_NO_PROFILES = (
    "Under these rules, play begins before any role is claimed. The saved tables have the plan and "
    "the lies that harm it most."
)


def lying(rules: MansionConfig, result: GuaranteeResult | None) -> Section:
    """The guarantee against each set of false claims."""
    return Section("mansion-lying", "What lying costs the Village", list(_lying(rules, result)))


def opening(rules: MansionConfig, result: GuaranteeResult | None) -> Section:
    """Whom the plan executes first, given the claims."""
    return Section("mansion-opening", "The Village's opening plan", list(_opening(rules, result)))


def _has_profiles(rules: MansionConfig) -> bool:
    """Whether the liars' first claims are the first choice of the game, or they never have one."""
    return splits_by_claims(rules) and (len(claimable(rules)) > 1 or not Rules(rules).late)


def _harmful_first(result: GuaranteeResult) -> list[Bounds]:
    """By upper bound: a low lower bound may only mean that the solver had no need to raise it."""
    return sorted(
        result.details.profiles, key=lambda bounds: (round(bounds.upper, 4), bounds.lower)
    )


def _lying(rules: MansionConfig, result: GuaranteeResult | None) -> Iterator[Block]:
    if not _has_profiles(rules):
        yield Text(_NO_PROFILES)
        return
    if len(claimable(rules)) == 1:
        yield Text(_NO_LIES, "Nothing.")
        return
    if result is None or result.details.honest is None:
        yield Missing(
            "the guarantee against each set of claims", commands.solve(rules, "open-talk")
        )
        return
    honest, guarantee = result.details.honest.span, result.bounds.span
    change = honest - guarantee
    cost = Span(max(0.0, change.lower), max(0.0, change.upper))
    profiles = _harmful_first(result)
    text = (
        f"If the other side only ever claimed Villager, the guarantee would be {honest}. Against "
        f"any claims it is {guarantee}."
    )
    if cost.rounded() == (0,):
        yield Text(text, "False claims make no visible difference to the guarantee.")
    else:
        if profiles and lies(profiles[0].claims):
            text += f" The most harmful found is {lie_words(profiles[0].claims)}."
        yield Text(text, f"False claims cost the Village {cost.points()} points of its guarantee.")
    yield Text(_OWN_WORD)
    drawn = [bounds for bounds in profiles if lies(bounds.claims)]
    drawn.sort(key=lambda bounds: bounds is not profiles[0] and len(lies(bounds.claims)))
    rows = [charts.Interval("No false claim", honest)]
    rows += [
        charts.Interval(lie_words(bounds.claims), bounds.span, strong=bounds is profiles[0])
        for bounds in drawn[: _MOST_DRAWN - 1]
        if bounds is profiles[0] or bounds.span.width < 0.5 or len(lies(bounds.claims)) == 1
    ]
    key = charts.Key(reference="Guarantee against any claims")
    yield Chart(
        "mansion-lying",
        f"The Village's guarantee against given claims, with {result.config.talk} talk",
        charts.intervals(rows, key, guarantee.lower),
        _WHY_WIDE if any(row.bounds and row.bounds.width > _RARE for row in rows) else "",
    )
    if len(profiles) > len(rows):
        cells = [[lie_words(bounds.claims), str(bounds.span)] for bounds in profiles]
        title = f"All {len(cells)} sets of claims"
        yield Table(title, ["Claims", "Guarantee"], cells, folded=True)


def _heard(case: Opening) -> list[str]:
    """The claims as the Village hears them: each role's true holder claims it too."""
    counts = Counter(lies(case.claims))
    return [f"{count + 1} claim {role}" for role, count in counts.items()] or ["No contested role"]


def _moves(case: Opening) -> dict[str, float]:
    ranked = sorted(case.execute.items(), key=lambda move: -move[1])
    return {role: chance for role, chance in ranked if chance >= _RARE}


def _mix(case: Opening) -> str:
    return ", ".join(f"{role} {percent(chance, 0)}" for role, chance in _moves(case).items())


def _first_moves(case: Opening) -> str:
    moves = {f"execute a claimed {role}": chance for role, chance in case.execute.items()}
    return _mix(Opening(case.claims, moves | case.instead))


def _opening(rules: MansionConfig, result: GuaranteeResult | None) -> Iterator[Block]:
    if not _has_profiles(rules):
        yield Text(_NO_PROFILES)
        return
    if result is not None and any(case.instead for case in result.details.opening):
        cells = [[listed(_heard(case)), _first_moves(case)] for case in result.details.opening]
        yield Table("The first move of day 1", ["The claims heard", "Move"], cells, words=2)
        return
    if len(claimable(rules)) == 1:
        yield Text(_NO_LIES, "Execute anyone, by lot.")
        return
    if result is None or not any(map(_moves, result.details.opening)):
        yield Missing("the Village's plan", commands.solve(rules, "open-talk"))
        return
    cases = sorted(filter(_moves, result.details.opening), key=lambda case: len(lies(case.claims)))
    worst = next((sorted(lies(bounds.claims)) for bounds in _harmful_first(result)), [])
    key_case = next((case for case in cases if sorted(lies(case.claims)) == worst), cases[0])
    role, chance = next(iter(_moves(key_case).items()))
    often = "" if chance > 1 - _RARE else f" {percent(chance, 0)} of the time"
    when = f"if {listed(_heard(key_case))}" if lies(key_case.claims) else "if no role is contested"
    yield Text(
        "Everyone claims a role, and the Village draws its first execution by lot. The plan is "
        "built to secure the guarantee, so against milder claims a better opening may exist.",
        sentence_case(f"{when}, execute a claimed {role}{often}."),
    )

    def dullness(case: Opening) -> tuple[bool, bool]:
        """The main cases come first, and then the exceptions to their rule."""
        main = case is key_case or len(lies(case.claims)) <= 1
        return not main, next(iter(_moves(case))) == role

    drawn = sorted(sorted(cases, key=dullness)[:_MOST_DRAWN], key=cases.index)
    drawing = charts.branches(
        ("The claims heard", "Execute a claimed"), [(_heard(case), _moves(case)) for case in drawn]
    )
    yield Chart("mansion-opening", f"Day 1, with {result.config.talk} talk", drawing)
    if len(drawn) < len(cases):
        cells = [[listed(_heard(case)), _mix(case)] for case in cases]
        header = ["The claims heard", "Execute a claimed"]
        yield Table(f"All {len(cases)} openings", header, cells, words=2, folded=True)
