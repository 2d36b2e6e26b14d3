"""A Mansion's result in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.mansion.deck import cards, has_side
from werewolf_models.mansion.facts import VILLAGER, WORDS
from werewolf_models.mansion.game import SIDES
from werewolf_solver import _words as words
from werewolf_solver._variants import HOUSE_RULES, TABLE_RULES
from werewolf_solver.cli.rounding import LONGEST_FRACTION, between
from werewolf_solver.formats.result import result_config


def lines(result: Mapping[str, Any]) -> list[str]:
    """The summary of any analysis of a Mansion."""
    config = result_config(result)
    assert isinstance(config, MansionConfig)
    if config.talk == "none":
        body = _no_talk(config, result)
    elif config.analysis == "guarantee":
        body = _guarantee(config, result)
    else:
        from werewolf_solver.cli import summary_three_sided

        body = summary_three_sided.lines(config, result)
    if baseline := result.get("details", {}).get("no_talk"):
        body.append(f"With no talk and random play: {_rates(config, baseline)}.")
    assumed = f"Assumed: {'; '.join(words.assumptions(config))}."
    if config.talk == "none":
        assumed = (
            "Assumed: attacks, looks and guards are compulsory, and the night is simultaneous."
        )
    return [title(config), "", *body, *words.extras(config), assumed]


def title(config: MansionConfig) -> str:
    """The deck, the talk and any house rules in one line."""
    deck = cards(config)
    roles = ", ".join(words.card_count(role, count) for role, count in Counter(deck).items())
    keys, printed = config_keys(config), config_keys(MansionConfig())
    changed = (key for key in (*HOUSE_RULES, *TABLE_RULES) if keys[key] != printed[key])
    house = [f"{key}={str(keys[key]).lower()}" for key in changed]
    talk = "no talk" if config.talk == "none" else f"{config.talk} talk"
    return "; ".join([f"The Mansion, {len(deck)} players: {roles}", talk, *house])


def _rates(config: MansionConfig, rates: Mapping[str, float]) -> str:
    sides = SIDES[: 2 + has_side(config, "fox")]
    return ", ".join(f"{side.title()} {rates[side]:.1%}" for side in sides)


def _no_talk(config: MansionConfig, result: Mapping[str, Any]) -> list[str]:
    table = []
    for side in SIDES[: 2 + has_side(config, "fox")]:
        exact = result["win_probability_exact"][side]
        shown = f"  = {exact}" if len(exact) <= LONGEST_FRACTION else ""
        table.append(f"  {side.title():<11}{result['win_probability'][side]:9.4%}{shown}")
    return ["Exact win rates when every execution, look, guard and attack is random:", *table, ""]


def _false_claims(claims: Sequence[str]) -> str:
    false = Counter(claim for claim in claims if claim != VILLAGER)
    counted = (
        f"{count} false {role}{'s' * (count > 1 and role in WORDS)}"
        for role, count in false.items()
    )
    return " and ".join(counted) or "every liar claiming Villager"


def _guarantee(config: MansionConfig, result: Mapping[str, Any]) -> list[str]:
    guarantee, details = result["village_guarantee"], result["details"]
    value = between(guarantee)
    if guarantee["exact"] is not None:
        value = f"proven to be exactly {guarantee['exact']}, about {guarantee['lower']:.4%}"
    elif "exact_bounds" in details:
        value += " (bounds proven in fractions; no exact value was proven)"
    text = [f"The Village's guarantee: {value}."]
    if not result["converged"]:
        text.append(
            f"Stopped before the tolerance of {details['tolerance']:g}. The bounds are still true."
        )
    if others := words.lone_liars(config):
        liars = words.joined([f"the {side}" for side in ("Werewolves", *others)])
        flags = "--set analysis=three_sided" + " --set vote=plan" * (config.vote != "plan")
        text += [
            f"One plan secures it, even if {liars} pool what they know.",
            f"It is a floor, not a predicted win rate: for those, {flags}.",
        ]
    else:
        text.append("With no Fox, the guarantee is how often the Village wins under perfect play.")
    advice = [*_claims(result), *_day_one(config, result)]
    return [*text, "", *advice, ""] if advice else [*text, ""]


def _worst(result: Mapping[str, Any]) -> list[str]:
    """The claims with the least upper bound if the bounds have met, and else the least lower."""
    end = "upper" if result["converged"] else "lower"
    return list(min(result["details"]["profiles"], key=lambda entry: entry[end])["claims"])


def _claims(result: Mapping[str, Any]) -> Iterator[str]:
    profiles, honest = result["details"]["profiles"], result["details"]["honest"]
    bounds, worst = result["village_guarantee"], _worst(result)
    if len(profiles) == 1 or bounds["upper"] >= 1 or not (result["converged"] or bounds["lower"]):
        return
    lead = "Most harmful claims" if result["converged"] else "This plan is weakest against"
    rest = VILLAGER in worst and len(set(worst)) > 1
    yield f"{lead}: {_false_claims(worst)}{'; any other liar claims Villager' * rest}."
    if set(worst) != {VILLAGER}:
        yield f"If every liar claims Villager, the guarantee is {between(honest)}."


def _day_one(config: MansionConfig, result: Mapping[str, Any]) -> Iterator[str]:
    main: tuple[list[str], ...] = ([], [claim for claim in _worst(result) if claim != VILLAGER])
    openings = [entry for entry in result["details"]["opening"] if entry["claims"] in main]
    if openings:
        names = config.first_night_look or config.opening_night != "none"
        example = ", for one way of naming players" if names else ""
        yield f"On day 1, execute (drawing lots among those who claim alike{example}):"
    for entry in sorted(openings, key=lambda entry: len(entry["claims"])):
        shares = sorted(entry["execute"].items(), key=lambda pair: -pair[1])
        mix = ", ".join(
            f"a claimed {role} {chance:.1%}" for role, chance in shares if chance >= 5e-4
        )
        instead = ", ".join(
            f"{move} {chance:.1%}"
            for move, chance in entry.get("instead", {}).items()
            if chance >= 5e-4
        )
        mix = "; ".join(filter(None, (mix, instead and f"instead, {instead}")))
        yield f"  with {_false_claims(entry['claims'])}: {mix}"
