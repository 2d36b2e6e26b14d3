"""Every way that the claims can reach the Village, up to seating."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from werewolf_models.game import CHANCE
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import IS, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion, Seen
from werewolf_models.mansion.position import Position
from werewolf_solver.formats.following.lettering import pattern

ADVERSARY = 1

Profile = tuple[str, ...]
Heard = tuple[Position, Facts]


def one_deal(game: Mansion) -> tuple[Position, Seen]:
    """The deck dealt in order. Tables draw their letters by lot, so all deals play alike."""
    deal = tuple(Fact(IS, seat, word=role) for seat, role in enumerate(cards(game.config)))
    return game.play(game.start(), deal)


def within(game: Mansion, profile: Profile) -> Callable[[Facts], bool]:
    """Whether the adversary's first move keeps to a profile. The empty one allows any."""
    return lambda action: not profile or game.profile(action) == profile


def claimings(game: Mansion, profile: Profile) -> Iterator[list[Heard]]:
    """For each way for the adversary to make these claims, the equally likely results.

    The adversary cannot yet tell the village roles apart, so it can only name them at random.
    """
    dealt, _ = one_deal(game)
    looks = [dealt]
    if game.mover(dealt) == CHANCE:
        looks = [game.play(dealt, look)[0] for look in game.actions(dealt)]
    kinds = [seat if seat in game.liars(dealt) else None for seat in dealt.living]
    alike: dict[Facts, list[Facts]] = defaultdict(list)
    for action in game.claims(looks[0], profile):
        alike[pattern(action, kinds)].append(action)
    for actions in alike.values():
        heard = (game.play(game.play(look, action)[0], ()) for look in looks for action in actions)
        yield [(position, seen[VILLAGE]) for position, seen in heard]
