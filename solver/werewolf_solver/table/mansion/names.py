"""Read what a person types about a game of the Mansion, and say facts by the players' names."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Final

from werewolf_models.errors import InputError, nearest, quoted
from werewolf_models.mansion.facts import KINDS, NOBODY, NOT_WEREWOLF, ROLES, WEREWOLF, Fact

NONE: Final = "nobody"
ACCEPT: Final = "ok"
WINS: Final = "wins"
SHORTLIST: Final = "shortlist"
EVERYONE: Final = "everyone"

_KEYWORDS: Final = {
    **{(role.casefold(),): role for role in ROLES},
    **dict.fromkeys([("wolf",), ("werewolves",), ("wolves",), ("yes",)], WEREWOLF),
    **dict.fromkeys([("no",), ("not",), ("human",)], NOT_WEREWOLF),
    **{("not", *a, wolf): NOT_WEREWOLF for a in ((), ("a",)) for wolf in ("werewolf", "wolf")},
    **dict.fromkeys([("nobody",), ("none",), ("no", "one")], NONE),
    **dict.fromkeys([("ok",), ("okay",)], ACCEPT),
    **dict.fromkeys([("wins",), ("win",), ("won",)], WINS),
    **dict.fromkeys([("village",), ("villagers",)], "Village"),
}
_FILLERS: Final = frozenset(
    (
        *("a", "the", "and", "is", "was", "only", "claims", "claimed", "names", "says", "said"),
        *("execute", "executed", "looks", "at", "guards", "dies", "die", "died"),
        *("shoot", "shoots", "shot", "vouches", "for"),
    )
)
_SEPARATORS: Final = re.compile(r"[\s,;:=.]+|->")

Token = int | str
"""A player's seat, or a keyword."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in _SEPARATORS.split(text.casefold()) if word)


def listed(items: Iterable[str], last: str = "and") -> str:
    """``Ann, Bo and Cy``."""
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


class Names:
    """The players' names, by seat. `words` are the keywords that only some games have."""

    def __init__(self, text: str, players: int, words: Collection[str] = ()) -> None:
        keywords = {**_KEYWORDS, **{_words(word): word for word in words}}
        self._roles = (*ROLES, *words)
        parts = re.split("[,;]", text) if re.search("[,;]", text) else text.split()
        self._names = [" ".join(part.split()) for part in parts if part.strip()]
        if len(self._names) != players:
            raise InputError(
                f"This deck has {players} players, but {len(self._names)} are named. "
                "Put commas between the names."
            )
        self._tokens: dict[tuple[str, ...], Token] = {}
        for seat, name in enumerate(self._names):
            if _words(name) in keywords or not _words(name):
                raise InputError(
                    f"{quoted(name)} would be mistaken for an entry: use another name."
                )
            if self._tokens.setdefault(_words(name), seat) != seat:
                raise InputError(f"Two players are called {quoted(name)}: tell them apart.")
        self._tokens.update(keywords)

    def __getitem__(self, seat: int) -> str:
        return self._names[seat]

    def __len__(self) -> int:
        return len(self._names)

    def all(self, seats: Iterable[int]) -> str:
        """Several players, in words."""
        return listed(self[seat] for seat in seats)

    def tell(self, facts: Iterable[Fact]) -> str:
        """The facts in words."""
        return "; ".join(
            fact.kind.format(self[fact.seat], self[fact.other], fact.word)
            for fact in sorted(facts, key=lambda fact: (KINDS.index(fact.kind), fact))
        )

    def read(self, entry: str) -> list[Token]:
        """The players and the keywords in an entry. The longest name that fits is taken."""
        return [token for clause in re.split("[,;]", entry) for token in self._scan(_words(clause))]

    def _scan(self, words: tuple[str, ...]) -> Iterator[Token]:
        longest, at = max(map(len, self._tokens)), 0
        while at < len(words):
            phrases = (words[at : at + length] for length in range(longest, 0, -1))
            phrase = next((phrase for phrase in phrases if phrase in self._tokens), None)
            article = words[at] == "a" and at > 0 and words[at - 1] in ("is", "was", "says")
            if phrase is not None and not article:
                yield self._tokens[phrase]
            elif words[at] not in _FILLERS:
                hint = nearest(
                    words[at], [name.casefold() for name in (*self._names, *self._roles)]
                )
                raise InputError(f"{quoted(words[at])} is not a player or a role; {hint}")
            at += len(phrase or words[at : at + 1])

    def clauses(self, tokens: Sequence[Token], shapes: Sequence[str], example: str) -> list[Fact]:
        """Cut an entry into clauses, each about another player, as facts with no kind.

        A shape has a `p` for each player and a `w` for each keyword. The first that fits is taken.
        """
        form = "".join("p" if isinstance(token, int) else "w" for token in tokens)
        pattern = "|".join(shapes)
        if not re.fullmatch(f"(?:{pattern})+", form):
            raise InputError(f"Type it like this: {example}")
        facts: list[Fact] = []
        for match in re.finditer(pattern, form):
            part = tokens[match.start() : match.end()]
            seat, other, *_ = *(token for token in part if isinstance(token, int)), NOBODY
            if any(fact.seat == seat for fact in facts):
                raise InputError(f"{self[seat]} is entered twice.")
            facts.append(Fact("", seat, other, "".join(t for t in part if isinstance(t, str))))
        return facts
