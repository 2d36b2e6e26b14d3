"""The Mansion's vocabulary: roles, and the facts that moves and observations are made of."""

import re
from collections.abc import Iterable, Mapping
from string import ascii_uppercase
from typing import Final, NamedTuple

VILLAGER: Final = "Villager"
SEER: Final = "Seer"
MEDIUM: Final = "Medium"
KNIGHT: Final = "Knight"
WEREWOLF: Final = "Werewolf"
FOX: Final = "Fox"
VILLAGE_ROLES: Final = (VILLAGER, SEER, MEDIUM, KNIGHT)
ROLES: Final = (*VILLAGE_ROLES, WEREWOLF, FOX)
NOT_WEREWOLF: Final = "not a Werewolf"

DEAD: Final = ""
"""The role and the claim of a dead player: neither matters to the rules any more."""
NOBODY: Final = -1
LETTERS: Final = ascii_uppercase


class Fact(NamedTuple):
    """Something done or observed. Its kind is its sentence, with gaps for seats and a word."""

    kind: str
    seat: int = NOBODY
    other: int = NOBODY
    word: str = ""


Facts = tuple[Fact, ...]
"""Always sorted, so that equal sets of facts are equal tuples."""

IS: Final = "{0} is {2}"
CLAIMS: Final = "{0} claims {2}"
NAMES: Final = "{0} names {1}"
EXECUTE: Final = "execute {0}"
LOOKS: Final = "{0} looks at {1}"
GUARDS: Final = "{0} guards {1}"
SENT: Final = "{0} is sent to {1}"
LOCKED: Final = "{0} is locked in"
UNLOCKED: Final = "no room is locked"
ATTACK: Final = "attack {0}"
NOBODY_DIES: Final = "nobody dies"
ONE_DIES: Final = "only {0} dies"
TWO_DIE: Final = "{0} and {1} die"
SAYS: Final = "{0} says {2}"
OURS_LIVE: Final = "{2} of us alive"
SEER_FOUND: Final = "the Seer found {2}"
MEDIUM_FOUND: Final = "the Medium found {2}"
LOOKED_AT: Final = "{0} was looked at"

KINDS: Final = (
    *(IS, CLAIMS, NAMES, EXECUTE, LOOKS, GUARDS, SENT, LOCKED, UNLOCKED, ATTACK),
    *(NOBODY_DIES, ONE_DIES, TWO_DIE, SAYS, OURS_LIVE, SEER_FOUND, MEDIUM_FOUND, LOOKED_AT),
)
_WORDS: Final = {word.lower(): word for word in (*ROLES, NOT_WEREWOLF)}
_PATTERNS: Final = {
    kind: re.compile(
        kind.format("(?P<seat>[a-z])", "(?P<other>[a-z])", f"(?P<word>{'|'.join(_WORDS)}|[0-9]+)"),
        re.IGNORECASE | re.ASCII,
    )
    for kind in KINDS
}


def deaths(dead: Iterable[int]) -> Fact:
    """What everyone learns at dawn."""
    seats = sorted(dead)
    return Fact((NOBODY_DIES, ONE_DIES, TWO_DIE)[len(seats)], *seats)  # type: ignore[arg-type]


def renamed(facts: Iterable[Fact], new_seat: Mapping[int, int]) -> Facts:
    """The facts under new seat numbers. A fact about a seat that has no new number is dropped."""
    result = []
    for kind, seat, other, word in facts:
        first = NOBODY if seat == NOBODY else new_seat.get(seat)
        second = NOBODY if other == NOBODY else new_seat.get(other)
        if first is None or second is None:
            continue
        if kind == TWO_DIE and first > second:
            first, second = second, first
        result.append(Fact(kind, first, second, word))
    return tuple(sorted(result))


def to_text(facts: Iterable[Fact]) -> str:
    """The facts in words, with a letter for each seat: ``B looks at A; C guards B``."""
    return "; ".join(
        fact.kind.format(LETTERS[fact.seat], LETTERS[fact.other], fact.word)
        for fact in sorted(facts, key=lambda fact: (KINDS.index(fact.kind), fact))
    )


def from_text(text: str) -> Facts:
    """Read what `to_text` wrote, in any letter case and spacing. Raises ValueError."""
    return tuple(sorted(_read(" ".join(part.split())) for part in text.split(";") if part.strip()))


def _read(sentence: str) -> Fact:
    for kind, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(sentence):
            gaps = match.groupdict()
            seat, other = (
                LETTERS.index(gaps[gap].upper()) if gap in gaps else NOBODY
                for gap in ("seat", "other")
            )
            if kind == TWO_DIE:
                return deaths((seat, other))
            word = gaps.get("word", "")
            return Fact(kind, seat, other, _WORDS.get(word.lower(), word))
    raise ValueError(f"{sentence!r} is not something that happens in the Mansion")
