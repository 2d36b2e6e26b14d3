"""A Duel's result in words."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from werewolf_models.config import DuelConfig
from werewolf_models.duel import CARDS
from werewolf_solver.cli.rounding import LONGEST_FRACTION, between, rounded_up

_MOST_SCORES = 15
_LAST_DIGIT = 1e-6  # Of a percentage with four decimals.
_METHODS = {"cfr": "CFR", "lp": "linear programming"}


def lines(result: Mapping[str, Any]) -> list[str]:
    """The summary of a match or of a round alone."""
    config = DuelConfig(**{key: value for key, value in result["config"].items() if key != "game"})
    body = _match(config, result) if config.objective == "match" else _round(result)
    level = result["details"]["scores"][0]
    when = "At a level score, a" if config.objective == "match" else "A"
    villager = (
        f"{when} Villager beats the Werewolf in {level['villager_beats_werewolf']:.1%} of rounds."
    )
    return [title(config), "", *body, villager, *_assumed(config)]


def title(config: DuelConfig) -> str:
    """The rules in one line."""
    goal = f"first to {config.victories}" if config.objective == "match" else "one round alone"
    counts = (
        (config.days, "day"),
        (config.footprints, "footprint"),
        (config.villager_cards, "Villager card"),
    )
    keys = ", ".join(f"{count} {name}{'s' * (count != 1)}" for count, name in counts)
    return f"The Duel, {goal}: {keys}"


def mix_text(shares: Iterable[float]) -> str:
    """A mix of cards, without those that it never plays."""
    pairs = zip(CARDS, shares, strict=True)
    return ", ".join(f"{card.title()} {share:.1%}" for card, share in pairs if share > 0)


def _match(config: DuelConfig, result: Mapping[str, Any]) -> list[str]:
    pairs = zip(result["scores"], result["details"]["scores"], strict=True)
    leads = [(one, more) for one, more in pairs if one["own_wins"] > one["other_wins"]]
    shown = [(result["scores"][0], result["details"]["scores"][0]), *leads][:_MOST_SCORES]
    table = [f"  {_score(one, more)}" for one, more in shown]
    if len(leads) >= _MOST_SCORES:
        table.append(f"  and {len(leads) + 1 - _MOST_SCORES:,} more leads (see --json)")
    most = rounded_up(result["exploitability"])
    gain = f"A perfect opponent gains at most {most} over a whole match"
    if result["converged"]:
        verdict = f"Solved by {_METHODS.get(result['method'], result['method'])}. {gain}."
    else:
        verdict = f"Stopped before the tolerance of {result['details']['tolerance']:g}. {gain}."
    mirror = ["Every level score is even, and the trailer has the rest."] * (config.victories > 1)
    return [
        "Chance of winning the match with perfect play, by score:",
        *table,
        *mirror,
        "",
        verdict,
    ]


def _score(entry: Mapping[str, Any], detail: Mapping[str, Any]) -> str:
    line = f"{entry['own_wins']}-{entry['other_wins']}  "
    exact = entry["exact"]
    if exact is not None:
        name = exact if len(exact) <= LONGEST_FRACTION else "a long fraction (see --json)"
        return f"{line}{entry['value']:.4%}  proven: exactly {name}"
    if detail["upper"] - detail["lower"] < _LAST_DIGIT or entry["own_wins"] == entry["other_wins"]:
        line += f"{entry['value']:.4%}"
    else:
        line += between(detail)
    if detail["exact_upper"] is not None:
        width = Fraction(detail["exact_upper"]) - Fraction(detail["exact_lower"])
        line += f"  no exact value found; proven rational bounds {rounded_up(float(width))} apart"
    return line


def _round(result: Mapping[str, Any]) -> list[str]:
    exact = result["values_exact"][0]
    proven = "" if exact is None else f" (proven: exactly {exact})"
    together = result["details"]["scores"][0]["two_villagers_succeed"]
    return [
        f"In this equilibrium, each player wins {result['values'][0]:.4%} of rounds{proven}.",
        "A round alone has no single value: other equilibria may give other chances.",
        f"NashConv, what both could gain by deviating, is {result['nash_conv']:.1e}.",
        *[f"Two Villagers succeed in {together:.1%} of their rounds."]
        * (result["config"]["villager_cards"] > 1),
    ]


def _assumed(config: DuelConfig) -> list[str]:
    if config.objective == "round" or config.villager_cards == 1:
        return []
    if config.two_villagers == "replay":
        return ["Assumed: a round between two Villagers never counts."]
    return ["Assumed: two winning Villagers each score, and a tie at the target is worth one half."]
