"""Every way that the claims can reach the Village, up to seating."""

from collections import defaultdict
from collections.abc import Iterator

from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import CLAIMS, IS, VILLAGE_ROLES, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion, Seen
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.verify.mansion.lettering import pattern

ADVERSARY = 1

Profile = tuple[str, ...]
Heard = tuple[Position, Facts]


def one_deal(game: Mansion) -> tuple[Position, Seen]:
    """The deck dealt in order. Tables draw their letters by lot, so all deals play alike."""
    deal = tuple(Fact(IS, seat, word=role) for seat, role in enumerate(cards(game.config)))
    return game.play(game.start(), deal)


def profile_of(claims: Facts) -> Profile:
    """The roles claimed in a move of the adversary, in the order of `claim_profiles`."""
    roles = (fact.word for fact in claims if fact.kind == CLAIMS)
    return tuple(sorted(roles, key=VILLAGE_ROLES.index))


def claimings(game: Mansion, profile: Profile) -> Iterator[list[Heard]]:
    """For each way for the adversary to make these claims, the equally likely results.

    The adversary cannot yet tell the village roles apart, so it can only name them at random.
    """
    dealt, _ = one_deal(game)
    looks = [dealt]
    if dealt.phase == Phase.FIRST_LOOK:
        looks = [game.play(dealt, look)[0] for look in game.actions(dealt)]
    kinds = [None if role in VILLAGE_ROLES else seat for seat, role in enumerate(dealt.roles)]
    alike: dict[Facts, list[Facts]] = defaultdict(list)
    for action in game.actions(looks[0]):
        if profile_of(action) == profile:
            alike[pattern(action, kinds)].append(action)
    for actions in alike.values():
        heard = (game.play(game.play(look, action)[0], ()) for look in looks for action in actions)
        yield [(position, seen[VILLAGE]) for position, seen in heard]
