"""The claims of one profile in a fixed order, and whom they name under `first_night_look`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import NOBODY, SEER, VILLAGE_ROLES
from werewolf_solver.mansion.bits.worlds import FOX_AT
from werewolf_solver.mansion.bounds import Profile

Names = tuple[int, ...]
"""Whom each seat names, or NOBODY."""


def _reseated(names: Names, old_seats: Sequence[int]) -> Names:
    return tuple(NOBODY if names[s] == NOBODY else old_seats.index(names[s]) for s in old_seats)


class Namings:
    """The claims of one profile, and the ways to name players with them up to reseating."""

    def __init__(self, config: MansionConfig, profile: Profile) -> None:
        honest = [role for role in cards(config) if role in VILLAGE_ROLES]
        self.config, self.profile = config, profile
        self.claims = tuple(sorted([*honest, *profile], key=VILLAGE_ROLES.index))
        self.seats = range(len(self.claims))
        self.namers = [s for s in self.seats if self.claims[s] == SEER and config.first_night_look]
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

    def _plain(self, names: Names, namers: Sequence[int]) -> Names:
        """Seat the namers in this order, and the others of each claim in the order named."""
        order = dict.fromkeys([*namers, *(names[seat] for seat in namers), *self.seats])
        return _reseated(names, sorted(order, key=lambda s: VILLAGE_ROLES.index(self.claims[s])))

    def worlds(self, names: Names) -> Iterator[int]:
        """Each world that fits a naming."""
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
                yield sum(1 << s for s in werewolves) + sum(1 << FOX_AT + s for s in foxes)
