"""Read what a person types about a game of the Mansion, and say facts by the players' names."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum
from typing import Final, NamedTuple

from werewolf_models.errors import InputError, nearest, quoted
from werewolf_models.mansion.facts import (
    KINDS,
    NOBODY,
    NOT_WEREWOLF,
    ROLES,
    WEREWOLF,
    Fact,
    unnumbered,
)

NONE: Final = "nobody"
ACCEPT: Final = "ok"
WINS: Final = "wins"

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
        *("a", "the", "and", "is", "was", "only", "says", "said", "at", "for", "as", "on", "i"),
        *("my", "me", "shoot", "shoots", "shot", "answers", "answered", "claim", "back", "shows"),
        *("in", "room", "of", "out", ","),
    )
)
_SEPARATORS: Final = re.compile(r"[\s:=.!()。]+|->|→")
_CLAUSES: Final = re.compile("[,;、，；]")  # noqa: RUF001
_LONGEST_NAME: Final = 60
_LONGEST_ENTRY: Final = 4000


class Cue(Enum):
    """A word that tells what kind of entry this is. A player's name goes before any of them."""

    CLAIMS = ("claims", "claimed")
    WITHDRAWS = ("withdraws", "withdrew", "retracts", "retracted", "takes", "took")
    PASSES = ("passes", "passed")
    NAMES = ("names", "vouches")
    SAW = ("saw", "looks", "looked")
    FOUND = ("found",)
    GUARDS = ("guards", "guarded")
    EXECUTE = ("execute", "executed")
    ACCUSE = ("accuse", "accused")
    CALL = ("call", "called")
    CHALLENGE = ("challenge", "challenged")
    DISSENT = ("dissent", "dissents", "dissented", "vote", "votes", "voted")
    DIES = ("dies", "die", "died")
    SHORTLIST = ("shortlist",)
    EVERYONE = ("everyone",)
    ATTACK = ("attack", "attacks", "attacked")
    LOCKED = ("locked",)
    PARTNER = ("partner", "partners")


class MisreadError(InputError):
    """An entry has no form that can be read. The message gives an example of one."""

    def __init__(self, example: str) -> None:
        super().__init__(f"Type it like this: {example}")


class When(NamedTuple):
    """The number of a night or an execution."""

    number: int


Token = int | str | Cue | When
"""A player's seat, a keyword, a cue or a time."""

_LATE_KEYWORDS: Final[dict[tuple[str, ...], Token]] = {
    **{(word,): cue for cue in Cue for word in cue.value},
    **{(word, str(at)): When(at) for word in ("night", "execution") for at in range(30)},
    ("skip",): NONE,
}


def _words(text: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    words = _SEPARATORS.split(_CLAUSES.sub(" , ", folded).strip(" ,"))
    return tuple(word for word in words if word)


def split_names(text: str) -> tuple[str, ...]:
    """The names in a list. Without commas, each word is one."""
    parts = _CLAUSES.split(text) if _CLAUSES.search(text) else text.split()
    return tuple(" ".join(part.split()) for part in parts if part.strip())


def listed(items: Iterable[str], last: str = "and") -> str:
    """``Ann, Bo and Cy``."""
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


class Names:
    """The players' names, by seat. `words` are the keywords that only some games have."""

    def __init__(self, names: Sequence[str], players: int, words: Collection[str] = ()) -> None:
        keywords = {**_KEYWORDS, **{_words(word): word for word in words}}
        self._roles = (*ROLES, *words)
        self._names = list(names)
        if len(self._names) != players:
            raise InputError(
                f"This deck has {players} players, but {len(self._names)} are named. "
                "Put commas between the names."
            )
        self._tokens: dict[tuple[str, ...], Token] = {}
        for seat, name in enumerate(self._names):
            if len(name) > _LONGEST_NAME:
                raise InputError(f"{quoted(name)} is over {_LONGEST_NAME} letters: shorten it.")
            if _words(name) in keywords or not _words(name) or _CLAUSES.search(name):
                raise InputError(
                    f"{quoted(name)} would be mistaken for an entry: use another name."
                )
            if self._tokens.setdefault(_words(name), seat) != seat:
                raise InputError(f"Two players are called {quoted(name)}: tell them apart.")
        self._tokens = _LATE_KEYWORDS | self._tokens | keywords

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
            for fact in sorted(facts, key=lambda fact: (KINDS.index(unnumbered(fact.kind)), fact))
        )

    def read(self, entry: str) -> list[Token]:
        """The players and the keywords in an entry. The longest name that fits is taken."""
        if len(entry) > _LONGEST_ENTRY:
            raise InputError(f"That is too long: an entry has at most {_LONGEST_ENTRY} letters.")
        return list(self._scan(_words(entry)))

    def _scan(self, words: tuple[str, ...]) -> Iterator[Token]:
        longest, at = max(map(len, self._tokens)), 0
        while at < len(words):
            phrases = (words[at : at + length] for length in range(longest, 0, -1))
            phrase = next((phrase for phrase in phrases if phrase in self._tokens), None)
            article = words[at] == "a" and at > 0 and words[at - 1] in ("is", "was", "says")
            if phrase is not None and not article:
                yield self._tokens[phrase]
            elif words[at] not in _FILLERS:
                known = dict.fromkeys(name.casefold() for name in (*self._names, *self._roles))
                hint = nearest(words[at], known)
                raise InputError(f"{quoted(words[at])} is not a player or a role; {hint}")
            at += len(phrase or words[at : at + 1])

    def clauses(self, tokens: Sequence[Token], shapes: Sequence[str], example: str) -> list[Fact]:
        """Cut an entry into clauses, as facts with no kind.

        A shape has a `p` for each player and a `w` for each keyword. The first that fits is taken.
        """
        tokens = [token for token in tokens if isinstance(token, int | str)]
        form = "".join("p" if isinstance(token, int) else "w" for token in tokens)
        pattern = "|".join(shapes)
        if not re.fullmatch(f"(?:{pattern})+", form):
            raise MisreadError(example)
        facts: list[Fact] = []
        for match in re.finditer(pattern, form):
            part = tokens[match.start() : match.end()]
            seat, other, *_ = *(token for token in part if isinstance(token, int)), NOBODY
            facts.append(Fact("", seat, other, "".join(t for t in part if isinstance(t, str))))
        return facts
