"""The Duel's chapter: its verdict, and what follows from result.json alone."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from werewolf_models.config import DuelConfig
from werewolf_solver.report import charts, commands, duel_play
from werewolf_solver.report.document import (
    Block,
    Chapter,
    Chart,
    Missing,
    Points,
    Section,
    Text,
    Verdict,
)
from werewolf_solver.report.figures import FAIR_WITHIN, Span, at_most, counted, percent
from werewolf_solver.report.flags import mark, marked
from werewolf_solver.report.library import Library
from werewolf_solver.report.results import DuelResult

_TRUSTED_GAP = 1e-3
"""Past this, a table is too far from an equilibrium for its chances to judge the rules."""


def chapter(library: Library, duel: DuelResult) -> Chapter:
    """All that the results say about one Duel."""
    config = duel.config
    match = config.objective == "match"
    subject = (
        f"{counted(config.days, 'day')}, {counted(config.footprints, 'footprint')}, "
        f"{counted(config.villager_cards, 'Villager card')}; "
        + (f"first to {counted(config.victories, 'round')}" if match else "one round alone")
    )
    scores = [_scores(duel), _first_round(duel)] if match else []
    near = [duel, *_other_settings(library, config)]
    library.shown.update(near)
    sections = [
        Section("duel-roles", "Which settings are fair?", list(_roles(duel, near))),
        *(marked(section, duel) for section in (*scores, *duel_play.sections(duel), _model(duel))),
    ]
    return Chapter("duel", "The Duel", subject, sections, _verdict(duel))


def _is_fair(chance: float) -> bool:
    return abs(chance - 0.5) <= FAIR_WITHIN


def _lead(duel: DuelResult) -> float:
    """The match chance of a player who has won the first round alone."""
    return duel.values.get((1, 0), 1.0)


def _verdict(duel: DuelResult) -> Verdict:
    villager = duel.first_round.villager_beats_werewolf
    figures = [(percent(villager), "of rounds against the Werewolf go to the Villager")]
    text = "That is when both players play their best."
    if duel.config.objective == "round":
        figures.append((percent(duel.values[0, 0]), "of all rounds go to each player"))
        text = "This is one round alone, and one way to play it well. There may be others."
    finding = "is not fair: it favours the " + ("Villager" if villager > 0.5 else "Werewolf")
    if duel.gap > _TRUSTED_GAP:
        finding = "was not solved closely enough for a verdict"
        text = f"The figures are those of a table that can still be beaten by {at_most(duel.gap)}."
    elif _is_fair(villager):
        finding = "is fair to both roles"
    return Verdict(f"The Duel {finding}{mark(duel)}.", text, figures)


def _scores(duel: DuelResult) -> Section:
    last = duel.config.victories - 1
    cells = {
        score: charts.Cell(percent(value), 2 * value - 1)
        for score, value in duel_play.shown_scores(duel.values).items()
    }
    lead = "One round decides the match."
    if last:
        lead = f"The leader wins {percent(duel.values[last, last - 1])} of matches"
        lead += f" at {last}-{last - 1}"
        lead += f", and {percent(duel.values[last, 0])} at {last}-0." if last > 1 else "."
    chart = Chart(
        "duel-scores",
        "Your chance of winning the match, before the next deal",
        charts.grid("Your wins", "Their wins", cells),
        f"Each figure is within {at_most(duel.gap)} of the true value, before rounding.",
    )
    text = Text("Every level score is even.", lead)
    return Section("duel-scores", "What is a lead worth?", [text, chart])


def _first_round(duel: DuelResult) -> Section:
    lead, config = _lead(duel), duel.config
    with_werewolf = 2 / (config.villager_cards + 1)
    text = f"A Werewolf is dealt in {percent(with_werewolf)} of rounds, and then one player wins."
    if config.villager_cards > 1:
        text += (
            " Two Villagers win or lose together, which leaves the score level. They succeed in "
            f"{percent(duel.first_round.two_villagers_succeed)} of such first rounds."
        )
    finding = f"Winning it alone lifts a player's chance from 50% to {percent(lead)}."
    rows = [("You win it alone", lead), ("The score stays level", 0.5), ("They win it", 1 - lead)]
    title = "Your chance of winning the match, after the first round"
    drawing = charts.bars([charts.Bar(label, Span(chance, chance)) for label, chance in rows])
    blocks: list[Block] = [Text(text, finding), Chart("duel-first-round", title, drawing)]
    return Section("duel-first-round", "How much does the first round matter?", blocks)


def _other_settings(library: Library, config: DuelConfig) -> Iterator[DuelResult]:
    for other in library.duels.values():
        alike = replace(other.config, days=config.days, footprints=config.footprints) == config
        if alike and other.config != config and other.gap <= _TRUSTED_GAP:
            yield other


def _roles(duel: DuelResult, near: Sequence[DuelResult]) -> Iterator[Block]:
    config, here = duel.config, (duel.config.days, duel.config.footprints)
    chances = {
        (one.config.days, one.config.footprints): one.first_round.villager_beats_werewolf
        for one in near
        if one.gap <= _TRUSTED_GAP
    }
    finding = (
        f"With {_setting(*here)}, a Villager beats the Werewolf in "
        f"{percent(duel.first_round.villager_beats_werewolf)} of their rounds{mark(duel)}."
    )
    if not chances.keys() - {here}:
        yield Text("", finding)
        plain = replace(config, days=DuelConfig().days, footprints=DuelConfig().footprints)
        command = commands.sweep(plain, "duel-grid", "--vary days=2..7 --vary footprints=1..4")
        yield Missing("other days and footprints", command)
        return
    fair = [setting for setting, chance in sorted(chances.items()) if _is_fair(chance)]
    text = f"Of the {len(chances)} settings solved, {len(fair) or 'none'} "
    text += "are fair" if len(fair) > 1 else "is fair"
    if fair and here not in fair:
        nearest = min(fair, key=lambda setting: math.dist(setting, here))
        text += f". The nearest has {_setting(*nearest)}"
    elif len(fair) > 1 and all(days == 2 * footprints - 1 for days, footprints in fair):
        text += ": each has one day fewer than twice its footprints"
    text += f"{mark(*near)}."
    yield Text(text, finding)
    cells = {
        setting: charts.Cell(percent(chance), 2 * chance - 1, "fair" * (setting in fair))
        for setting, chance in chances.items()
    }
    yield Chart(
        "duel-roles",
        f"How often a Villager beats the Werewolf, at a level score{mark(*near)}",
        charts.grid("Days", "Footprints", cells),
        f"Framed settings are fair: within {100 * FAIR_WITHIN:g} points of an even chance.",
    )


def _setting(days: int, footprints: int) -> str:
    return f"{counted(days, 'day')} and {counted(footprints, 'footprint')}"


def _model(duel: DuelResult) -> Section:
    config = duel.config
    rules = (
        "Each player draws a secret role. Each day both reveal a Shield or a Torch, and the "
        "Werewolf may Attack instead. An Attack beats a Torch and loses to a Shield. Otherwise "
        f"each Torch turns a footprint. Every Villager wins the round at {config.footprints} "
        f"footprints; failing that, the Werewolf wins after day {config.days}."
    )
    if config.objective == "round":
        points = [
            "Each player wants only to win this round. That is not a constant-sum game, so the "
            "result is an equilibrium and not a value.",
            f"By other play, the two players together could gain at most {at_most(duel.gap)}.",
        ]
    else:
        scoring = config.two_villagers == "score"
        points = [
            "Each player wants only to win the match, and remembers every card played.",
            "Assumed: two winning Villagers score one victory each."
            if scoring
            else "Assumed: a round between two Villagers never counts.",
            *["Assumed: reaching the target together is worth one half each."] * scoring,
            "When both lose a round, the score stands and they play again.",
            "Table talk binds nobody, so it is left out.",
            f"A perfect opponent gains at most {at_most(duel.gap)} against the solved table, "
            "over a whole match and from any score.",
        ]
    blocks: list[Block] = [
        Text("", "Two players who make no mistakes."),
        Text(rules),
        Points(points),
    ]
    return Section("duel-model", "What does the model assume?", blocks)
