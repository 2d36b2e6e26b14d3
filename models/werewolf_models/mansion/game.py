"""The Mansion with labelled seats, for every deck, kind of talk and house rule.

A solver may rely on the following. `tests/models/test_mansion_contract.py` holds it.

- Reseating a position reseats its actions, their results and what is observed, and nothing else.
  TWO_DIE is the only fact with an unordered pair of seats.
- Chance picks uniformly among `actions`. An action of a side is never empty.
- The game is over when the phase is END. A Hunter's shot comes before the end check, so
  `winner` alone does not tell that.
- With open talk, every other side sees each fact of a Village action verbatim, no later than the
  move in which the Village next observes something.
- Between two observations of the Village, each other side moves at most once. Just after each
  observation, whether the Village is to move follows from what it has observed.
- The set of facts that a side has observed since its last move tells what it observed when: no
  other observation that could have come at some point is a subset of it. A table's `if` needs that,
  and it is why liars sometimes have to pass.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.game import CHANCE, END, Move
from werewolf_models.mansion import day, night, past, talk
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import (
    MERGED_SIDES,
    SIDES,
    VILLAGE,
    WEREWOLVES,
    Rules,
    Seen,
    Step,
)

__all__ = ["MERGED_SIDES", "SIDES", "VILLAGE", "Mansion", "Seen"]

_PLAY: Final[dict[Phase, Callable[[Rules, Position, Facts], Step]]] = {
    Phase.DEAL: talk.deal,
    Phase.FIRST_LOOK: talk.first_look,
    Phase.CLAIM: talk.claim,
    Phase.HEAR: talk.hear,
    Phase.EXECUTE: day.choose,
    Phase.ANSWER: day.answer,
    Phase.VOTE: day.vote,
    Phase.TIE: day.settle_tie,
    Phase.SHOOT: day.shoot,
    Phase.ORDER: night.give_orders,
    Phase.WAIT: night.wait,
    Phase.LOT: night.draw_lots,
    Phase.ATTACK: night.attack,
    Phase.DAWN: night.number_victims,
    Phase.DAWN_SHOOT: day.shoot,
    Phase.REPORT: talk.report,
}
_ACTIONS: Final[dict[Phase, Callable[[Rules, Position], list[Facts]]]] = {
    Phase.DEAL: talk.deals,
    Phase.FIRST_LOOK: talk.first_looks,
    Phase.EXECUTE: day.choices,
    Phase.ANSWER: day.answers,
    Phase.VOTE: day.votes,
    Phase.TIE: day.tied,
    Phase.SHOOT: day.targets,
    Phase.ORDER: night.orders,
    Phase.LOT: night.lots,
    Phase.ATTACK: night.attacks,
    Phase.DAWN: night.numberings,
    Phase.DAWN_SHOOT: day.targets,
}
# The phases in which the liars' sides move one after another: who must, and what a side may do.
_IN_TURN: Final[
    dict[
        Phase,
        tuple[
            Callable[[Rules, Position], list[int]], Callable[[Rules, Position, int], list[Facts]]
        ],
    ]
] = {
    Phase.CLAIM: (Rules.liars, talk.claims),
    Phase.WAIT: (night.waiting, night.passes),
    Phase.REPORT: (talk.false_reporters, talk.reports),
}
_MOVER: Final = {
    **dict.fromkeys((Phase.EXECUTE, Phase.SHOOT, Phase.DAWN_SHOOT), VILLAGE),
    **dict.fromkeys((Phase.VOTE, Phase.ATTACK), WEREWOLVES),
}
# The Village cannot tell these phases from the ones that they map to.
_SEEMS: Final = {
    **dict.fromkeys((Phase.FIRST_LOOK, Phase.CLAIM, Phase.REPORT), Phase.HEAR),
    **dict.fromkeys((Phase.WAIT, Phase.LOT, Phase.DAWN), Phase.ATTACK),
    Phase.TIE: Phase.VOTE,
}
_ALOUD: Final = (say.COMES_OUT, say.CHALLENGE, say.ACCUSE, say.ACCUSE_NOBODY)


class Mansion:
    """The Mansion as a `Game`, and move by move in facts through `actions` and `play`.

    For the guarantee, all the liars are one player. With no talk, every move is chance's. Any
    `mute` cards play without their reports.
    """

    def __init__(self, config: MansionConfig, mute: frozenset[str] = frozenset()) -> None:
        self.config = config
        self.rules = rules = Rules(config, mute)
        self.players = rules.players
        self.winner = rules.winner
        self.members = rules.members
        self.liars = rules.liars
        hides = rules.never or rules.late or config.opening_night == "full"
        self.informed = rules.open and rules.merged and not hides
        """Whether there is one adversary, who moves only once before the claims are heard, and
        from then on can tell the whole position, but for tonight's orders, from `known` and the
        public history."""

    def start(self) -> Position:
        """The position before the deal."""
        return Position(Phase.DEAL)

    def mover(self, position: Position) -> int:
        """The side to move, or CHANCE, or END. A step that no side has a part in is chance's."""
        rules, phase = self.rules, position.phase
        if phase == Phase.END:
            return END
        if rules.silent:
            return CHANCE
        if phase == Phase.ORDER:
            return VILLAGE if night.has_orders(rules, position) else CHANCE
        if phase in _IN_TURN:
            if rules.merged:
                return WEREWOLVES
            return rules.next_side(position, _IN_TURN[phase][0](rules, position)) or CHANCE
        if phase == Phase.ANSWER:
            return rules.side.get(position.roles[position.pending[0].seat], CHANCE)
        return _MOVER.get(phase, CHANCE)

    def actions(self, position: Position) -> list[Facts]:
        """What the mover may do."""
        phase = position.phase
        if phase in _IN_TURN:
            return _IN_TURN[phase][1](self.rules, position, self.mover(position))
        return _ACTIONS[phase](self.rules, position) if phase in _ACTIONS else [()]

    def options(self, position: Position) -> list[list[Facts]]:
        """The `actions` in parts that share no fact: an action is one option from each part."""
        if position.phase == Phase.ORDER:
            return night.order_options(self.rules, position)
        return [self.actions(position)]

    def play(self, position: Position, action: Facts) -> Step:
        """The position after one of `actions`, and what each side observes of it."""
        return _PLAY[position.phase](self.rules, position, action)

    def moves(self, position: Position) -> list[Move[Position]]:
        """Every move, labelled in words."""
        actions = self.actions(position)
        probability = Fraction(1, len(actions)) if self.mover(position) == CHANCE else None
        moves = []
        for action in actions:
            after, seen = self.play(position, action)
            observed = tuple(facts or None for facts in seen)
            moves.append(Move(say.to_text(action) or "go on", after, observed, probability))
        return moves

    def wins(self, side: int, winner: int | None) -> bool:
        """Whether a side is the winner, or shares its win."""
        return self.rules.wins_with[side] == winner

    def payoffs(self, position: Position) -> tuple[Fraction, ...]:
        """One for each side that wins."""
        winner = self.winner(position.roles)
        return tuple(Fraction(self.wins(side, winner)) for side in range(len(self.players)))

    def is_first_claims(self, position: Position) -> bool:
        """Whether a side is about to make its claims of day 1."""
        return position.phase == Phase.CLAIM and not talk.coming(position)

    def profile(self, action: Facts) -> tuple[str, ...]:
        """The roles that a side claims on day 1, in the order of `deck.claim_profiles`."""
        roles = [fact.word for fact in action if fact.kind == say.CLAIMS]
        return tuple(sorted(roles, key=self.rules.claimable.index))

    def claims(self, position: Position, profile: tuple[str, ...] = ()) -> list[Facts]:
        """In the phase CLAIM, the `actions`; or those of day 1 that have a `profile`."""
        return talk.claims(self.rules, position, self.mover(position), profile)

    def most_claims(self, position: Position, profile: tuple[str, ...] = ()) -> int:
        """A bound on the number of `claims`, which may be too many to list."""
        return talk.most_claims(self.rules, position, self.mover(position), profile)

    def known(self, position: Position, side: int) -> Facts:
        """What a side is sure to know of a position, however it came about.

        A side knows its own living members. An `informed` adversary can tell every role from the
        claims, and so it knows what the true Seer and Medium will report.
        """
        if side == VILLAGE:
            return ()
        ours = self.members(position, side)
        facts = [Fact(say.IS, seat, word=position.roles[seat]) for seat in ours]
        facts.append(Fact(say.OURS_LIVE, word=str(len(ours))))
        if self.informed:
            facts += [fact for fact in position.memory if fact.kind in talk.FINDINGS]
        return tuple(sorted(facts))

    def public(self, position: Position) -> Position:
        """What the Village knows of a position: the claims for roles, and nothing hidden.

        Where the Village is to move, it has the same `actions` as the position itself.
        """
        phase, _, claims, pending, memory = position

        def given(fact: Fact) -> bool:
            return fact.kind in (say.LOOKS, say.GUARDS) and claims[fact.seat] != VILLAGER

        pending = tuple([fact for fact in pending if fact.kind in _ALOUD or given(fact)])
        memory = tuple(
            [f for f in memory if (f.kind not in talk.FINDINGS if f.seat == NOBODY else given(f))]
        )
        return Position(_SEEMS.get(phase, phase), claims, claims, pending, memory)

    def unclaimed(self, position: Position) -> Position:
        """As if no liar had claimed a role, and nobody had a finding or a past to tell.

        This is for positions in which the Village is to move.
        """
        phase, roles, claims, pending, memory = position
        liars = self.liars(position)
        claims = tuple([VILLAGER if seat in liars else claim for seat, claim in enumerate(claims)])
        reporter = self.rules.holder.get(say.MEDIUM_FOUND) in claims
        kept = [
            fact
            for fact in memory
            if not (fact.kind in talk.FINDINGS or past.is_past(fact))
            and not (fact.kind == say.GUARDS and fact.seat in liars)
            and (reporter or fact != talk.SKIPPED)
        ]
        return Position(phase, roles, claims, pending, tuple(kept))
