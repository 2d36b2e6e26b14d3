"""What a player of the Duel enters: names, roles, cards and scores."""

import re

from werewolf_models.duel import ATTACK, CARDS, HAND, WEREWOLF, Pair, Score
from werewolf_models.errors import InputError, nearest, quoted

_SCORE = re.compile(r"(?:score\s*)?([0-9]{1,9})\s*[-,: ]\s*([0-9]{1,9})", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\s,;:=]+")


def two_names(players: str | None) -> Pair:
    """The user's name and the other's, from a list with a comma."""
    names = [name.strip() for name in ("me,them" if players is None else players).split(",")]
    if len(names) != 2 or not all(map(_words, names)) or _words(names[0]) == _words(names[1]):
        raise InputError("--players takes two different names for a Duel, yours first: Ann,Bo")
    return names[0], names[1]


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text.casefold()) if word]


def score_in(entry: str) -> Score | None:
    """The score that an entry gives, if it is one."""
    found = _SCORE.fullmatch(entry)
    return (int(found[1]), int(found[2])) if found else None


def word_among(word: str, names: tuple[str, ...], kind: str) -> str:
    """The card or role that a word, or its start, names."""
    for name in names:
        if word and name.startswith(word.casefold()):
            return name
    raise InputError(f"There is no {kind} {quoted(word)}; {nearest(word, names)}")


def own_card(word: str, role: str) -> str:
    """A card that the user says they play."""
    card = word_among(word, CARDS, "card")
    if card == ATTACK and card not in HAND[role]:
        raise InputError("You are a Villager, and only the Werewolf can attack.")
    return card


def both_cards(entry: str, role: str, names: Pair) -> Pair:
    """The user's card and the other's, from two cards in that order or from names and cards."""
    words = _words(entry)
    if len(words) == 1 and len(words[0]) == 2:
        words = list(words[0])
    named = [_words(name) for name in names]
    for first, second in ((0, 1), (1, 0)):
        split = len(named[first])
        if words[:split] == named[first] and words[split + 1 : -1] == named[second]:
            words = [words[split], words[-1]][:: second - first]
            break
    if len(words) != 2:
        own, other = names
        raise InputError(f"Type both cards, as in: shield torch, or: {own} shield, {other} torch")
    cards = own_card(words[0], role), word_among(words[1], CARDS, "card")
    if role == WEREWOLF and cards[1] == ATTACK:
        raise InputError("You are the only Werewolf, and a Villager cannot attack.")
    return cards
