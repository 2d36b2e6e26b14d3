"""The Mansion with no talk: a Markov chain over positions up to seat symmetry, in fractions."""

from collections import Counter, defaultdict
from fractions import Fraction
from math import comb

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import FOX, MEDIUM, NOBODY, SEER, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver._run import Control

MAX_WORK = 5_000_000  # In the units of `_work`: about fifteen seconds.


def win_rates(config: MansionConfig, control: Control) -> tuple[Fraction, Fraction, Fraction]:
    """The exact chances of the Village, the Werewolves and the Fox, whatever `config.talk` is.

    The size limit keeps the run short, so it always goes on to the end.
    """
    if (work := _work(config)) > MAX_WORK:
        raise TooLargeError(
            f"with no talk, this deck of {len(cards(config))} players takes about {work:.1e} "
            f"steps; the limit is {MAX_WORK:.1e}"
        )
    game = Mansion(replace(config, talk="none"))
    deal = tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(cards(config)))
    first, _ = game.play(game.start(), deal)
    # Every move kills or leads to a later phase, so a layer is complete when its turn comes.
    layers: dict[tuple[int, int], dict[Position, Fraction]] = defaultdict(dict)
    layers[-len(first.roles), first.phase][first] = Fraction(1)
    wins = [Fraction(0)] * 3
    while layers:
        turn = min(layers)
        control.report(f"no talk: {-turn[0]} players left")
        for position, chance in layers.pop(turn).items():
            for action, share in _distinct_actions(game, position):
                after, _ = game.play(position, action)
                if (winner := game.winner(after.roles)) is not None:
                    wins[winner] += chance * share
                else:
                    after = _canonical(after)
                    layer = layers[-len(after.roles), after.phase]
                    layer[after] = layer.get(after, 0) + chance * share
    return wins[0], wins[1], wins[2]


def _work(config: MansionConfig) -> int:
    """About how many positions there are, times the cost of listing the moves of each."""
    plain, players = config.villagers + config.mediums + config.seers, len(cards(config))
    looks = config.seers and config.foxes
    sides = comb(plain + 2, 2) * comb(config.werewolves + 1, 2) * looks + plain * config.werewolves
    guards = (4 if config.repeat_guard else 12) if config.knights else 1
    moves = players * (players if config.knights else 4) if looks else players
    return sides * guards * (1 + config.foxes) * (moves + 40)


def _signatures(position: Position) -> list[tuple[str, ...]]:
    """All that sets each seat apart. One Seer and one Knight at most give orders."""
    signatures: list[tuple[str, ...]] = [(role,) for role in position.roles]
    for when, facts in (("now", position.pending), ("before", position.memory)):
        for fact in facts:
            signatures[fact.seat if fact.other == NOBODY else fact.other] += (when, fact.kind)
    return signatures


def _distinct_actions(game: Mansion, position: Position) -> list[tuple[Facts, Fraction]]:
    """One action of each kind up to symmetry, with the chance of the kind."""
    signatures, actions = _signatures(position), game.actions(position)
    example: dict[object, Facts] = {}
    counts: Counter[object] = Counter()
    for action in actions:
        seats = [fact.seat if fact.other == NOBODY else fact.other for fact in action]
        kind = (len(set(seats)), *[signatures[seat] for seat in seats])
        example[kind] = action
        counts[kind] += 1
    return [(example[kind], Fraction(count, len(actions))) for kind, count in counts.items()]


def _canonical(position: Position) -> Position:
    """The living in a fixed order. Unheard, a Medium is a Villager; so is a Seer with no Fox."""
    if position.phase == Phase.EXECUTE:
        hunting = SEER in position.roles and FOX in position.roles
        idle = (MEDIUM,) if hunting else (MEDIUM, SEER)
        position = position._replace(
            roles=tuple([VILLAGER if role in idle else role for role in position.roles]),
            claims=tuple([VILLAGER if role in idle else role for role in position.claims]),
            memory=tuple([f for f in position.memory if hunting or f.kind != say.LOOKED_AT]),
        )
    return position.reseated(sorted(position.living, key=_signatures(position).__getitem__))
