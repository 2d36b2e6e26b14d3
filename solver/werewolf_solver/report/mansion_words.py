"""A Mansion's deck, rules and claims in words, and what tells one Mansion from another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import VILLAGER, WORDS
from werewolf_solver._variants import HOUSE_RULES, TABLE_RULES, traits_of
from werewolf_solver._words import TRAITS, assumptions, card_count, extras, joined, lone_liars
from werewolf_solver.report.figures import DASH, counted, sentence_case
from werewolf_solver.report.flags import mark
from werewolf_solver.report.results import GuaranteeResult

PLAY_KEYS = (*CLAIM_KEYS.values(), "vote")
"""The keys that say how a table plays, rather than what the game is."""

TALKS = {
    "open": "Everyone hears every claim and report.",
    "private": "Private talk needs a trusted go-between, who alone hears the claims and reports, "
    "and tells each player what to do. No ordinary table has one.",
}

_RULES: dict[tuple[str, object], tuple[str, str]] = {
    ("fox_counts", True): (
        "The Fox counts with the Village",
        "A living Fox is one more head that the Werewolves must match to end the game.",
    ),
    ("fox_counts", False): (
        "The Fox does not count",
        "The Werewolves end the game by matching the village roles alone.",
    ),
    ("medium", "side"): (
        "The Medium learns only the side",
        "The Medium is told whether the executed player was a Werewolf, and no more.",
    ),
    ("medium", "role"): (
        "The Medium learns the role",
        "The Medium is told the executed player's very card.",
    ),
    ("reveal_roles", True): ("Roles are shown on death", "Whoever dies turns their card face up."),
    ("reveal_roles", False): ("Roles stay hidden on death", "The dead keep their cards face down."),
    ("repeat_guard", True): (
        "The Knight may repeat a guard",
        "The same player may be guarded night after night.",
    ),
    ("repeat_guard", False): (
        "The Knight never repeats a guard",
        "Nobody may be guarded on two nights running.",
    ),
    ("visible_guard", True): (
        "The Werewolves see the guard",
        "They see which room the Knight has locked, and must attack another.",
    ),
    ("visible_guard", False): (
        "The guard is hidden",
        "The Werewolves may waste their attack on the locked room.",
    ),
    ("first_night_look", True): (
        "The Seer starts with a friend",
        "Before day 1 the Seer is shown one innocent player, drawn by lot.",
    ),
    ("first_night_look", False): (
        "The Seer starts with no friend",
        "The Seer knows nothing on day 1.",
    ),
    ("vote", "counted"): (
        "Votes are counted",
        "The liars may vote together against the Village's choice, and a tie goes to a lot.",
    ),
    ("vote", "plan"): ("The Village decides each vote", "The liars cannot outvote it."),
    ("opening_night", "none"): ("No night before day 1", "The game opens with the claims."),
    ("opening_night", "look"): ("The Seer looks before day 1", "Nobody else acts on that night."),
    ("opening_night", "full"): (
        "A full night before day 1",
        "The Seer looks, the Knight guards and the Werewolves attack before anyone speaks.",
    ),
}
_DAYS = {
    "never": ("never comes out", "The holder passes for a Villager all game."),
    "called": (
        "comes out when called",
        "The holder passes for a Villager until the Village asks for the role, or accuses them.",
    ),
}


@dataclass(frozen=True)
class Change:
    """A difference between two Mansions. `key` is a rule's, "trait" or "deck"."""

    key: str
    label: str
    meaning: str = ""
    size: int = 1
    """How many cards it takes."""


def players(rules: MansionConfig) -> int:
    """How many sit at the table."""
    return len(cards(rules))


def deck_words(rules: MansionConfig) -> str:
    """A deck as a list of its roles."""
    return ", ".join(card_count(role, count) for role, count in Counter(cards(rules)).items())


def rule_change(key: str, value: object) -> Change:
    """A rule's setting."""
    if key == "skips":
        label = f"Up to {counted(int(str(value)), 'day')} with no execution"
        return Change(key, label if value else "An execution every day")
    for role, claim_key in CLAIM_KEYS.items():
        if key == claim_key:
            when, meaning = _DAYS.get(str(value), (f"comes out on day {value}", ""))
            return Change(key, f"The {role} {when}", meaning)
    return Change(key, *_RULES[key, value])


def changes(rules: MansionConfig, base: MansionConfig) -> list[Change]:
    """What turns `base` into `rules`."""
    found = list(_deck_change(rules, base))
    before = {card.name: card for card in base.cards}
    for card in rules.cards:
        old = before.get(card.name, card)
        if card.like != old.like:
            found.append(Change("trait", f"{card.name} plays like the {card.like}"))
            continue
        found += [
            Change("trait", f"{card.name} {TRAITS[trait][value]}")
            for trait, value in (traits_of(card.like) | card.traits).items()
            if card.traits.get(trait) != old.traits.get(trait)
        ]
    return found + [
        rule_change(key, getattr(rules, key))
        for key in (*HOUSE_RULES, *TABLE_RULES)
        if getattr(rules, key) != getattr(base, key)
    ]


def _deck_change(rules: MansionConfig, base: MansionConfig) -> Iterator[Change]:
    after, before = Counter(cards(rules)), Counter(cards(base))
    added, removed = after - before, before - after
    if not (added or removed):
        return
    size = max(added.total(), removed.total())
    new = "".join(_with_traits(rules, name) for name in added)
    old = "".join(f"{_article(name, before[name])} {name}" for name in removed)
    if size > 1:
        label = deck_words(rules)
    elif not removed:
        label = f"Add one {new}"
    elif not added:
        label = f"Take out {old}"
    else:
        label = f"{new} in place of {old}"
    known = set(extras(base))
    meaning = " ".join(line for line in extras(rules) if line not in known)
    yield Change("deck", label, meaning, size)


def _article(name: str, count: int) -> str:
    return "the" if count == 1 else "a" if name in WORDS else "one"


def _with_traits(rules: MansionConfig, name: str) -> str:
    """A designer's card may have other traits in each option, so its name is not enough."""
    traits = [
        TRAITS[trait][value]
        for card in rules.cards
        for trait, value in card.traits.items()
        if card.name == name
    ]
    return f"{name} that {joined(traits)}" if traits else name


def change_words(rules: MansionConfig, base: MansionConfig) -> str:
    """All the changes, as one label."""
    return "; ".join(change.label for change in changes(rules, base)) or "As it stands"


def rule_words(rules: MansionConfig) -> list[str]:
    """The rules that differ from the printed game's."""
    return [one.label for one in changes(rules, MansionConfig()) if one.key != "deck"]


def model_words(rules: MansionConfig, talk: str) -> str:
    """How the table is taken to play."""
    vote, claims = assumptions(replace(rules, talk="open" if talk == "open" else "private"))
    parts = (TALKS[talk][:-1], "The Village follows one agreed plan", vote, claims)
    return " ".join(f"{sentence_case(part)}." for part in parts)


def guarantee_meaning(*decks: MansionConfig) -> str:
    """How to read a guarantee for these decks."""
    text = "A guarantee is what the Village's best plan wins whatever the others do."
    others = list(dict.fromkeys(f"a {liar}" for deck in decks for liar in lone_liars(deck)))
    if not others:
        return f"{text} With only the Werewolves against it, that is its win rate under best play."
    return (
        f"{text} With {' or '.join(others)} it takes all the liars to conspire, so it is a floor "
        "and not a predicted win rate."
    )


def sure_of(result: GuaranteeResult) -> str:
    """A guarantee as a clause. Of two bounds, only the lower is sure."""
    span = str(result.bounds.span)
    if DASH in span:
        return f"the most that the Village can be sure to win is {span}{mark(result)}"
    return f"the Village can be sure to win {span}{mark(result)}"


def lies(claims: Sequence[str]) -> list[str]:
    """The false claims among those of the Werewolves and the Fox. Villager is mere cover."""
    return [claim for claim in claims if claim != VILLAGER]


def lie_words(claims: Sequence[str]) -> str:
    """The false claims, such as "1 false Seer and 2 false Mediums"."""
    counts = Counter(lies(claims))
    parts = [
        counted(count, f"false {role}", f"false {role}" * (role not in WORDS))
        for role, count in counts.items()
    ]
    return joined(parts) or "No false claim"
