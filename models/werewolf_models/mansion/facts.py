"""The Mansion's vocabulary: roles, and the facts that moves and observations are made of."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from string import ascii_uppercase
from typing import Final, NamedTuple

VILLAGER: Final = "Villager"
SEER: Final = "Seer"
MEDIUM: Final = "Medium"
KNIGHT: Final = "Knight"
WEREWOLF: Final = "Werewolf"
FOX: Final = "Fox"
HUNTER: Final = "Hunter"
MASON: Final = "Mason"
MADMAN: Final = "Madman"
VILLAGE_ROLES: Final = (VILLAGER, SEER, MEDIUM, KNIGHT)
ROLES: Final = (*VILLAGE_ROLES, WEREWOLF, FOX)
"""The roles of the printed deck."""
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

VOUCHES: Final = "{0} vouches for {1}"
PASSES: Final = "{0} passes"
CALL: Final = "call {2}"
CHALLENGE: Final = "challenge {0}"
ANSWERS: Final = "{0} answers {2}"
COMES_OUT: Final = "{2} comes out"
SHORTLISTED: Final = "shortlist {0}"
EVERYONE_SHORTLISTED: Final = "shortlist everyone"
ACCUSE: Final = "accuse {0}"
ACCUSE_NOBODY: Final = "accuse nobody"
VOTE: Final = "vote for {0}"
VOTE_NOBODY: Final = "vote for nobody"
DISSENTS: Final = "{0} dissents"
SKIP: Final = "execute nobody"
SHOOT: Final = "shoot {0}"

# These close an observation, so that no table can take it for a part of a longer one.
UNCHALLENGED: Final = "nobody is challenged"
DISSENTERS: Final = "{2} in dissent"
NO_CARD: Final = "{0} shows no card"
SHORTLIST_SIZE: Final = "{2} on the shortlist"

# In these, `numbered` puts a number in place of each #.
SAW: Final = "{0} saw {1} as {2} on night #"
SAW_VICTIM: Final = "{0} saw victim # as {2} on night #"
NAMES_VICTIM: Final = "{0} names victim #"
FOUND: Final = "{0} found {2} at execution #"
VICTIM: Final = "{0} is victim #"
NIGHT_BEGAN: Final = "night # began with {2} dead"

# These are only ever remembered.
OPENING: Final = "it is the opening night"
DAY: Final = "it is day {2}"
HIDDEN: Final = "{2} is yet to come out"
EXECUTIONS: Final = "{2} executions so far"
SKIPS_LEFT: Final = "{2} skips left"

KINDS: Final = (
    *(CHALLENGE, ANSWERS, CALL, COMES_OUT, ACCUSE, ACCUSE_NOBODY, DISSENTS, VOTE, VOTE_NOBODY),
    *(IS, CLAIMS, VOUCHES, NAMES, NAMES_VICTIM, SAW, SAW_VICTIM, FOUND, PASSES, EXECUTE, SKIP),
    *(SHOOT, LOOKS, GUARDS, SENT, SHORTLISTED, EVERYONE_SHORTLISTED, LOCKED, UNLOCKED, ATTACK),
    *(NOBODY_DIES, ONE_DIES, TWO_DIE, VICTIM, SAYS, OURS_LIVE, SEER_FOUND, MEDIUM_FOUND, LOOKED_AT),
    *(UNCHALLENGED, DISSENTERS, NO_CARD, SHORTLIST_SIZE),
    *(NIGHT_BEGAN, OPENING, DAY, HIDDEN, EXECUTIONS, SKIPS_LEFT),
)
"""In the order in which `to_text` tells them."""

DEATHS: Final = (EXECUTE, SHOOT, ONE_DIES, TWO_DIE)
"""Whoever an observed fact of these kinds names is dead."""

WORDS: Final = (*ROLES, HUNTER, MASON, MADMAN, NOT_WEREWOLF)
"""Any other word but a number is the name of a designer's card, and is written in quotes."""

_WORDS: Final = {word.lower(): word for word in WORDS}
_WORD: Final = f"(?P<word>{'|'.join(_WORDS)}|[0-9]+|'(?:[^']|'')+')"
_SENTENCE: Final = re.compile("(?:'[^']*'|[^;])+")
_NUMBER: Final = re.compile(r"(?<= )[0-9]+")
_PATTERNS: Final = {
    kind: re.compile(
        kind.format("(?P<seat>[a-z])", "(?P<other>[a-z])", _WORD).replace("#", "([0-9]{1,9})"),
        re.IGNORECASE | re.ASCII,
    )
    for kind in KINDS
}


def numbered(kind: str, *numbers: int) -> str:
    """A kind with these numbers in its gaps."""
    for number in numbers:
        kind = kind.replace("#", str(number), 1)
    return kind


@lru_cache(maxsize=1024)
def unnumbered(kind: str) -> str:
    """The one of KINDS that a fact's kind is, or was made from."""
    return _NUMBER.sub("#", kind)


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
        fact.kind.format(LETTERS[fact.seat], LETTERS[fact.other], _written(fact.word))
        for fact in sorted(facts, key=lambda fact: (KINDS.index(unnumbered(fact.kind)), fact))
    )


def _written(word: str) -> str:
    if word in WORDS or (word.isascii() and word.isdigit()):
        return word
    return "'" + word.replace("'", "''") + "'"


def from_text(text: str) -> Facts:
    """Read what `to_text` wrote, in any letter case and spacing. Raises ValueError."""
    sentences = (" ".join(part.split()) for part in _SENTENCE.findall(text))
    return tuple(sorted(_read(sentence) for sentence in sentences if sentence))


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
            named = pattern.groupindex.values()
            numbers = [int(gap) for at, gap in enumerate(match.groups(), 1) if at not in named]
            word = gaps.get("word", "")
            word = word[1:-1].replace("''", "'") if "'" in word else _WORDS.get(word.lower(), word)
            return Fact(numbered(kind, *numbers), seat, other, word)
    raise ValueError(f"{sentence!r} is not something that happens in the Mansion")
