"""How a Mansion's wins divide among its sides, and the standard by which that is fair."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_models.mansion.deck import has_side
from werewolf_solver._words import joined, lone_liars
from werewolf_solver.report import charts
from werewolf_solver.report.document import Chart, Table
from werewolf_solver.report.figures import (
    DASH,
    FAIR_GAP,
    FAIR_WITHIN,
    Span,
    at_most,
    counted,
    extremes,
    percent,
)
from werewolf_solver.report.flags import NOT_CHECKED, NOT_CONVERGED, THREAT
from werewolf_solver.report.library import Library, Talk
from werewolf_solver.report.results import GuaranteeResult, RatesResult

STANDARD = (
    f"A game is called fair if no side wins over {100 * FAIR_GAP:g} more games in 100 than "
    "another, so that no card is a much worse draw than the rest."
)

_TRUSTED_GAIN = 0.01
"""Past this, strategies are too far from an equilibrium for their rates to judge a deck."""
_TIE = 0.005
_NOISE = 1e-9
_SIDES = ("Village", "Werewolves", "Fox")
_KEYS = {
    "equilibria": "Each dot is an equilibrium that was found. Others may lie outside their range.",
    "bounds": "A pale end runs from the lower bound to the upper one.",
}


@dataclass(frozen=True)
class Balance:
    """Each side's win rate in some `cases`: the equilibria found, or the ends of the bounds.

    With the basis "unsettled" the one case is no equilibrium: a side could still `gain` so much.
    """

    rules: MansionConfig
    basis: Literal["equilibria", "bounds", "random", "unsettled"]
    cases: Sequence[Mapping[str, float]]
    flags: Sequence[str] = ()
    gain: float = 0.0
    threats: int = 0

    @property
    def sides(self) -> list[str]:
        return list(self.cases[0])

    def span(self, side: str) -> Span:
        rates = [case[side] for case in self.cases]
        return Span(min(rates), max(rates))

    def share(self, side: str) -> str:
        """Bounds are joined by a dash, and the ends of a range over equilibria by "to"."""
        if self.basis == "bounds":
            return str(self.span(side))
        return extremes(case[side] for case in self.cases)

    @property
    def gap(self) -> Span:
        """By how much the side that wins most leads the one that wins least."""
        gaps = [max(case.values()) - min(case.values()) for case in self.cases]
        village = self.span("Village")
        may_be_even = self.basis == "bounds" and village.lower < 0.5 < village.upper
        return Span(0.0 if may_be_even else min(gaps), max(gaps))

    @property
    def gap_words(self) -> str:
        gap = self.gap
        return gap.points() if self.basis == "bounds" else extremes((gap.lower, gap.upper), "")

    @property
    def is_fair(self) -> bool:
        return self.basis != "unsettled" and self.gap.upper <= FAIR_GAP + _NOISE

    def covers(self, other: "Balance") -> bool:
        """Whether another game's wins are within the range of these equilibria, or tie with it."""
        return (self.basis, self.sides) == ("equilibria", other.sides) and all(
            self.span(side).lower - _TIE <= case[side] <= self.span(side).upper + _TIE
            for case in other.cases
            for side in self.sides
        )

    @property
    def finding(self) -> str:
        """To follow the game's name."""
        if self.basis == "unsettled":
            return "was not solved closely enough for a verdict"
        if self.is_fair:
            return "is fair to each side"
        if self.gap.lower <= FAIR_GAP + _NOISE:
            return "may or may not be fair"
        equal = 1 / len(self.sides)
        ahead = [side for side in self.sides if self.span(side).lower > equal + FAIR_WITHIN]
        behind = [side for side in self.sides if self.span(side).upper < equal - FAIR_WITHIN]
        if len(ahead) == 1 and len(behind) == len(self.sides) - 1:
            return f"is not fair: it favours the {ahead[0]}"
        if not (ahead or behind):
            return "is not fair"
        named = behind or ahead
        verb = "win" if len(named) > 1 or named == ["Werewolves"] else "wins"
        who = joined([f"the {side}" for side in named])
        return f"is not fair: {who} {verb} too {'rarely' if behind else 'often'}"

    @property
    def wins(self) -> str:
        """Such as "the Village 40.0% and the Werewolves 60.0%"."""
        return joined([f"the {side} {self.share(side)}" for side in self.sides])

    @property
    def source(self) -> str:
        """What the figures are."""
        return {
            "equilibria": f"{counted(len(self.cases), 'equilibrium', 'equilibria')} found",
            "bounds": "bounds under best play",
            "random": "no talk, and every move by lot",
            "unsettled": f"no equilibrium: a side may gain {at_most(self.gain)}",
        }[self.basis]

    @property
    def detail(self) -> str:
        some = f"{counted(self.threats, 'rests', 'rest')} on a threat"
        partly = self.threats < len(self.cases)
        flags = (some if flag == THREAT and partly else flag for flag in self.flags)
        return "; ".join([self.source, *flags])


def is_too_much(share: float, rules: MansionConfig) -> bool:
    """Whether a side that wins so often makes the game unfair, however the rest divides."""
    others = 1 + has_side(rules, "fox")
    return share - (1 - share) / others > FAIR_GAP + _NOISE


def with_talk(library: Library, rules: MansionConfig, talk: Talk | None = None) -> Balance | None:
    """The best evidence of who wins. A guarantee is one only in a game of two sides."""
    found = _equilibria(rules, library.three_sided(rules, talk))
    if not lone_liars(rules) and (result := library.guarantee(rules, talk)):
        if found is None or found.basis == "unsettled" or result.gap <= _TRUSTED_GAIN:
            return _value(rules, result)
    return found


def nearest(library: Library, rules: MansionConfig, talk: Talk | None = None) -> Balance | None:
    """The same, or else with the vote left to the plan, since three sides take no counted vote."""
    uncounted = replace(rules, vote="plan")
    on_day_1 = replace(uncounted, **dict.fromkeys(CLAIM_KEYS.values(), 1))
    models = (rules, uncounted, on_day_1) if lone_liars(rules) else (rules,)
    found = [one for model in models if (one := with_talk(library, model, talk))]
    return min(found, key=lambda one: one.basis == "unsettled", default=None)


def at_random(library: Library, rules: MansionConfig) -> Balance | None:
    """These rates are always recomputed by the check, and so carry no flag."""
    rates = library.no_talk(rules)
    return Balance(rules, "random", [rates]) if rates else None


def _value(rules: MansionConfig, result: GuaranteeResult) -> Balance:
    span = result.bounds.span
    cases = [{"Village": end, "Werewolves": 1 - end} for end in (span.lower, span.upper)]
    return Balance(rules, "bounds", cases, result.flags)


def _equilibria(rules: MansionConfig, results: Sequence[RatesResult]) -> Balance | None:
    """Those of every start of every result. Two that print alike count as one."""
    starts = [(start, result.proven) for result in results for start in result.starts]
    if not starts:
        return None
    close = [one for one in starts if one[0].deviation_gain.largest <= _TRUSTED_GAIN]
    if not close:
        start, proven = min(starts, key=lambda one: one[0].deviation_gain.largest)
        flags = [NOT_CONVERGED, *[NOT_CHECKED] * (not proven)]
        rates = start.win_probability.named(rules)
        return Balance(rules, "unsettled", [rates], flags, start.deviation_gain.largest)
    converged = [one for one in close if one[0].converged]
    worst_first = sorted(converged or close, key=lambda one: (not one[0].threats, one[1]))
    distinct = {
        tuple(map(percent, start.win_probability.named(rules).values())): (start, proven)
        for start, proven in worst_first
    }.values()
    threats = sum(start.threats for start, _ in distinct)
    flags = [NOT_CONVERGED] * (not converged) + [THREAT] * bool(threats)
    flags += [NOT_CHECKED] * (not all(proven for _, proven in distinct))
    cases = [start.win_probability.named(rules) for start, _ in distinct]
    gain = max(start.deviation_gain.largest for start, _ in distinct)
    return Balance(rules, "equilibria", cases, flags, gain, threats)


def fairest(balances: Iterable[Balance]) -> list[Balance]:
    """Those that tie for the least gap at its worst. One with fewer plain Villagers comes first."""
    settled = [balance for balance in balances if balance.basis != "unsettled"]
    least = min((balance.gap.upper for balance in settled), default=0.0)
    tied = [balance for balance in settled if balance.gap.upper <= least + _TIE]
    return sorted(tied, key=lambda one: (not one.is_fair, one.rules.villagers, len(one.flags)))


Labelled = Sequence[tuple[str, Balance]]


def chart(name: str, title: str, groups: Mapping[str, Labelled]) -> Chart:
    """Every side's wins, in rows under their groups' headings."""
    rows = {
        heading: [
            charts.Shares(
                label,
                "; ".join(["fair"] * one.is_fair + [one.detail]),
                {side: (one.share(side), [case[side] for case in one.cases]) for side in one.sides},
                dots=one.basis == "equilibria",
            )
            for label, one in group
        ]
        for heading, group in groups.items()
    }
    every = [one for group in groups.values() for _, one in group]
    bases = {one.basis for one in every if one.basis != "bounds" or DASH in one.share("Village")}
    notes = ["The dashed line is an equal share.", *(_KEYS[key] for key in _KEYS if key in bases)]
    return Chart(name, title, charts.shares(rows), " ".join(notes))


def table(title: str, heading: str, rows: Labelled) -> Table:
    """The same figures, folded away."""
    sides = _SIDES[: max(len(one.sides) for _, one in rows)]
    cells = [
        [label, one.detail, *(one.share(side) if side in one.sides else DASH for side in sides)]
        for label, one in rows
    ]
    return Table(title, [heading, "Basis", *sides], cells, words=2, folded=True)
