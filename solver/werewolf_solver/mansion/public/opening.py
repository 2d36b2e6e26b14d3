"""The claims: the move from a claim profile to the first day's states.

The claims are put in a fixed order, so the Village sees only who names whom under
`first_night_look`. The adversary picks a *stance*: which claim is the Fox's, and whether each
false Seer names an ally or a stranger. The deal makes all worlds of that stance equally likely.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import KNIGHT, NOBODY, SEER, VILLAGE_ROLES
from werewolf_solver.mansion.bits.worlds import FOX_AT
from werewolf_solver.mansion.bounds import Profile

Names = tuple[int, ...]
"""Whom each seat names, or NOBODY."""


class Stance(NamedTuple):
    """The adversary's claims and names. Its Werewolves come first, then the Fox, then strangers."""

    claims: tuple[str, ...]
    names: Names


def _reseated(names: Names, old_seats: Sequence[int]) -> Names:
    return tuple(NOBODY if names[s] == NOBODY else old_seats.index(names[s]) for s in old_seats)


class Opening:
    """The claims of one profile, and the ways to name players with them up to reseating."""

    def __init__(self, config: MansionConfig, profile: Profile) -> None:
        honest = [role for role in cards(config) if role in VILLAGE_ROLES]
        self.config, self.profile = config, profile
        self.claims = tuple(sorted([*honest, *profile], key=VILLAGE_ROLES.index))
        self.seats = range(len(self.claims))
        self.namers = [s for s in self.seats if self.claims[s] == SEER and config.first_night_look]
        sent = self.claims.count(SEER) + self.claims.count(KNIGHT)
        self.joint_orders = (len(self.claims) - 1) ** sent
        self._patterns: dict[Names, Names] = {}

    def namings(self) -> Iterator[Names]:
        """Every way for the claimed Seers to name others."""
        options = [
            [other for other in self.seats if other != seat] if seat in self.namers else [NOBODY]
            for seat in self.seats
        ]
        return product(*options)

    def patterns(self) -> Counter[Names]:
        """The namings up to reseating, and how many namings each stands for."""
        return Counter(map(self.pattern_of, self.namings()))

    def pattern_of(self, names: Names) -> Names:
        """The one naming that stands for all that differ from this one by seating alone."""
        plain = self._plain(names, self.namers)
        if plain not in self._patterns:
            images = [self._plain(plain, order) for order in permutations(self.namers)]
            self._patterns.update(dict.fromkeys(images, min(images)))
        return self._patterns[plain]

    def seatings(self, names: Names, pattern: Names) -> Iterator[tuple[int, ...]]:
        """Each order of the seats that turns a naming into its pattern, but for swaps of twins."""
        groups = [[s for s in self.seats if self.claims[s] == role] for role in VILLAGE_ROLES]
        twins = tuple(seat for seat in groups[0] if seat not in names)
        groups[0] = [seat for seat in groups[0] if seat in names]
        for named, *others in product(*map(permutations, groups)):
            old_seats = sum(others, named + twins)
            if _reseated(names, old_seats) == pattern:
                yield old_seats

    def _plain(self, names: Names, namers: Sequence[int]) -> Names:
        """Seat the namers in this order, and the others of each claim in the order named."""
        order = dict.fromkeys([*namers, *(names[seat] for seat in namers), *self.seats])
        return _reseated(names, sorted(order, key=lambda s: VILLAGE_ROLES.index(self.claims[s])))

    def worlds(self, names: Names) -> Iterator[tuple[int, Stance]]:
        """Each world that fits a naming, with the adversary's stance in it."""
        by_claim = [
            combinations(
                [s for s in self.seats if self.claims[s] == role], self.profile.count(role)
            )
            for role in VILLAGE_ROLES
        ]
        for groups in product(*by_claim):
            liars = [seat for group in groups for seat in group]
            if any(names[seat] in liars for seat in self.namers if seat not in liars):
                continue
            for foxes in combinations(liars, self.config.foxes):
                werewolves = [seat for seat in liars if seat not in foxes]
                world = sum(1 << s for s in werewolves) + sum(1 << FOX_AT + s for s in foxes)
                orders = permutations(werewolves) if self.namers else [tuple(werewolves)]
                yield world, min(self._stance(names, order + foxes) for order in orders)

    def _stance(self, names: Names, members: tuple[int, ...]) -> Stance:
        named = [names[seat] for seat in members]
        order = list(dict.fromkeys([*members, *(seat for seat in named if seat != NOBODY)]))
        return Stance(
            tuple(self.claims[seat] for seat in members),
            tuple(NOBODY if seat == NOBODY else order.index(seat) for seat in named),
        )
