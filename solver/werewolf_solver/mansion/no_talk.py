"""The Mansion with no talk: a Markov chain over positions up to seat symmetry, in fractions."""

from collections import Counter, defaultdict
from fractions import Fraction
from math import comb, prod

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.cards import Card
from werewolf_models.mansion.deck import cards, dealt
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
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
    stand_ins = [_stand_ins(game, hunting) for hunting in (False, True)]
    layers: dict[tuple[int, bool, int], dict[Position, Fraction]] = defaultdict(dict)
    layers[_turn(first)][first] = Fraction(1)
    wins = [Fraction(0)] * 3
    while layers:
        turn = min(layers)
        control.report(f"no talk: {-turn[0]} players left")
        for position, chance in layers.pop(turn).items():
            for action, share in _distinct_actions(game, position):
                after, _ = game.play(position, action)
                if after.phase != Phase.END:
                    after = _canonical(game, after, stand_ins)
                    layer = layers[_turn(after)]
                    layer[after] = layer.get(after, 0) + chance * share
                elif (winner := game.winner(after.roles)) is not None:
                    wins[winner] += chance * share
    return wins[0], wins[1], wins[2]


def _turn(position: Position) -> tuple[int, bool, int]:
    """Every move kills or leads to a later turn, so a layer is complete when its turn comes."""
    return -len(position.roles), position.phase == Phase.EXECUTE, position.phase


def _unheard(card: Card, hunting: bool) -> Card:
    """The traits that matter when nobody speaks. A look only does if it can kill."""
    return Card(
        "",
        wins_with="fox" if card.wins_with == "fox" else "village",
        counts_as=card.counts_as,
        survives_attack=card.survives_attack,
        dies_if_looked_at=card.dies_if_looked_at,
        night=card.night if hunting or card.night != say.LOOKS else "",
        shoots=card.shoots,
    )


def _stand_ins(game: Mansion, hunting: bool) -> dict[str, str]:
    """For each role, the first that plays alike."""
    first: dict[Card, str] = {}
    roles = dict.fromkeys((VILLAGER, *game.rules.deck))
    return {r: first.setdefault(_unheard(game.rules.cards[r], hunting), r) for r in roles}


def _work(config: MansionConfig) -> int:
    """About how many positions there are, times the cost of listing the moves of each."""
    deck = dealt(config)
    players, powers = len(deck), {card.night for card in deck}
    looks = say.LOOKS in powers and any(card.dies_if_looked_at for card in deck)
    alike = Counter(_unheard(card, False) for card in deck if card.night != say.GUARDS)
    alike[next(card for card in alike if card.counts_as == "Werewolf")] -= 1  # One always lives.
    crowds = prod(
        comb(count + 2, 2) if looks and not card.dies_if_looked_at else count + 1
        for card, count in alike.items()
    )
    guards = (4 if config.repeat_guard else 12) if say.GUARDS in powers else 1
    moves = players * (players if say.GUARDS in powers else 4) if looks else players
    return crowds * guards * (moves + 40)


def _signatures(position: Position) -> list[tuple[str, ...]]:
    """All that sets each seat apart. One Seer and one Knight at most give orders."""
    signatures: list[tuple[str, ...]] = [(role,) for role in position.roles]
    for when, facts in (("now", position.pending), ("before", position.memory)):
        for kind, seat, other, _ in facts:
            if seat != NOBODY:
                signatures[seat if other == NOBODY else other] += (when, kind)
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


def _canonical(game: Mansion, position: Position, stand_ins: list[dict[str, str]]) -> Position:
    """The living in a fixed order, with one role for all that play alike."""
    if position.phase == Phase.EXECUTE:
        roles, rules = position.roles, game.rules
        hunting = rules.holder.get(say.LOOKS) in roles and not rules.frail.isdisjoint(roles)
        position = position._replace(
            roles=tuple([stand_ins[hunting].get(role, role) for role in roles]),
            memory=tuple([f for f in position.memory if hunting or f.kind != say.LOOKED_AT]),
        )
    return position.reseated(sorted(position.living, key=_signatures(position).__getitem__))
