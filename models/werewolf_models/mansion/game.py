"""The rules of the Mansion, with labelled seats, for every deck, kind of talk and house rule."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, product
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.game import CHANCE, END, Move
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import arrangements, cards, claimable, medium_answers
from werewolf_models.mansion.facts import (
    DEAD,
    FOX,
    KNIGHT,
    MEDIUM,
    NOBODY,
    NOT_WEREWOLF,
    SEER,
    VILLAGE_ROLES,
    VILLAGER,
    WEREWOLF,
    Fact,
    Facts,
)
from werewolf_models.mansion.position import Phase, Position

VILLAGE: Final = 0
SIDES: Final = ("village", "werewolves", "fox")
MERGED_SIDES: Final = ("village", "adversary")

Seen = tuple[Facts, ...]
"""What each side observes."""


class Mansion:
    """The Mansion as a `Game`, and move by move in facts through `actions` and `play`.

    For the guarantee, the Werewolves and the Fox are one player. With no talk, every move is
    chance's. Chance always picks uniformly among `actions`.
    """

    def __init__(self, config: MansionConfig) -> None:
        self.config = config
        self._silent = config.talk == "none"
        self._open = config.talk == "open"
        merged = config.analysis == "guarantee" and not self._silent
        self.players: tuple[str, ...] = MERGED_SIDES if merged else SIDES
        self._side = {WEREWOLF: 1, FOX: 1 if merged else 2}
        self._medium_answers = medium_answers(config)
        self._nothing: Seen = ((),) * len(self.players)

    def start(self) -> Position:
        """The position before the deal."""
        return Position(Phase.DEAL)

    def mover(self, position: Position) -> int:
        """The side to move, or CHANCE, or END. A step with nothing to choose is chance's."""
        phase = position.phase
        if phase == Phase.END:
            return END
        if self._silent or phase in (Phase.DEAL, Phase.FIRST_LOOK, Phase.HEAR):
            return CHANCE
        if phase == Phase.ORDER:
            return VILLAGE if SEER in position.claims or KNIGHT in position.claims else CHANCE
        if phase == Phase.EXECUTE:
            return VILLAGE
        return self._side[FOX if phase in (Phase.FOX_CLAIM, Phase.FOX_REPORT) else WEREWOLF]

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

    def payoffs(self, position: Position) -> tuple[Fraction, ...]:
        """One for the winning side."""
        winner = self.winner(position.roles)
        return tuple(Fraction(side == winner) for side in range(len(self.players)))

    def winner(self, roles: tuple[str, ...]) -> int | None:
        """The end check: the side that has won, or None if the game goes on."""
        werewolves, foxes = roles.count(WEREWOLF), roles.count(FOX)
        others = len(roles) - roles.count(DEAD) - werewolves
        if 0 < werewolves < (others if self.config.fox_counts else others - foxes):
            return None
        if foxes:
            return self._side[FOX]
        return self._side[WEREWOLF] if werewolves else VILLAGE

    def members(self, position: Position, side: int) -> list[int]:
        """The living seats of the Werewolves, the Fox or the adversary. The Village has none."""
        return [seat for seat, role in enumerate(position.roles) if self._side.get(role) == side]

    def actions(self, position: Position) -> list[Facts]:
        """What the mover may do."""
        living, roles = position.living, position.roles
        match position.phase:
            case Phase.DEAL:
                return [
                    tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(deal))
                    for deal in arrangements(cards(self.config))
                ]
            case Phase.FIRST_LOOK:
                seer = roles.index(SEER)
                shown = (seat for seat in living if seat != seer and roles[seat] in VILLAGE_ROLES)
                return [(Fact(say.NAMES, seer, seat),) for seat in shown]
            case Phase.CLAIM | Phase.FOX_CLAIM:
                liars = self.members(position, self.mover(position))
                return _jointly(self._false_claims(seat, living) for seat in liars)
            case Phase.EXECUTE:
                return [(Fact(say.EXECUTE, seat),) for seat in living]
            case Phase.ORDER:
                sent = (seat for seat in living if position.claims[seat] in (SEER, KNIGHT))
                return _jointly(self._orders(position, seat, living) for seat in sent)
            case Phase.ATTACK:
                locked = _target(position, KNIGHT) if self.config.visible_guard else NOBODY
                prey = (seat for seat in living if roles[seat] != WEREWOLF and seat != locked)
                return [(Fact(say.ATTACK, seat),) for seat in prey]
            case Phase.REPORT | Phase.FOX_REPORT:
                liars = self._false_reporters(position, self.mover(position))
                return _jointly(self._false_reports(position, seat) for seat in liars)
        return [()]

    def play(self, position: Position, action: Facts) -> tuple[Position, Seen]:
        """The position after one of `actions`, and what each side observes of it."""
        match position.phase:
            case Phase.DEAL:
                return self._deal(action)
            case Phase.FIRST_LOOK if self._silent:
                looked = (Fact(say.LOOKED_AT, action[0].other),)
                return position._replace(phase=Phase.EXECUTE, memory=looked), self._nothing
            case Phase.EXECUTE:
                return self._execute(position, action[0].seat)
            case Phase.ORDER:
                return self._give_orders(position, action)
            case Phase.ATTACK:
                return self._dawn(position, action[0].seat)
            case Phase.HEAR:
                return self._hear(position)
        return self._speak(position, action), self._nothing

    def known(self, position: Position, side: int) -> Facts:
        """What a side is sure to know of a position, however it came about.

        A side knows its own living members. With open talk the merged adversary can tell every
        role from the claims, and so it knows what the true Seer and Medium will report.
        """
        if side == VILLAGE:
            return ()
        ours = self.members(position, side)
        facts = [Fact(say.IS, seat, word=position.roles[seat]) for seat in ours]
        facts.append(Fact(say.OURS_LIVE, word=str(len(ours))))
        if self._open and self.players == MERGED_SIDES:
            found = (say.SEER_FOUND, position.seer_found), (say.MEDIUM_FOUND, position.medium_found)
            facts += [Fact(kind, word=word) for kind, word in found if word]
        return tuple(sorted(facts))

    def _false_claims(self, seat: int, living: list[int]) -> list[Facts]:
        options: list[Facts] = []
        for role in claimable(self.config):
            claim = Fact(say.CLAIMS, seat, word=role)
            if role == SEER and self.config.first_night_look:
                options += [(claim, Fact(say.NAMES, seat, to)) for to in living if to != seat]
            else:
                options.append((claim,))
        return options

    def _orders(self, position: Position, seat: int, living: list[int]) -> list[Facts]:
        kind = say.LOOKS if position.claims[seat] == SEER else say.GUARDS
        orders = [Fact(kind, seat, target) for target in living if target != seat]
        if kind == say.GUARDS:
            return [(order,) for order in orders if order not in position.memory]
        new = [order for order in orders if Fact(say.LOOKED_AT, order.other) not in position.memory]
        return [(order,) for order in new or orders]

    def _false_reporters(self, position: Position, side: int) -> list[int]:
        ours = self.members(position, side)
        return [seat for seat in ours if position.claims[seat] in (SEER, MEDIUM)]

    def _false_reports(self, position: Position, seat: int) -> list[Facts]:
        words = (NOT_WEREWOLF, WEREWOLF) if position.claims[seat] == SEER else self._medium_answers
        return [(Fact(say.SAYS, seat, word=word),) for word in words]

    def _deal(self, dealt: Facts) -> tuple[Position, Seen]:
        roles = tuple(fact.word for fact in dealt)
        claims = tuple(role if role in VILLAGE_ROLES else VILLAGER for role in roles)
        if self.config.first_night_look and SEER in roles:
            phase = Phase.FIRST_LOOK
        else:
            phase = Phase.EXECUTE if self._silent else Phase.CLAIM
        return Position(phase, roles, claims), self._to_own_side(roles, dealt)

    def _speak(self, position: Position, said: Facts) -> Position:
        """Note what one side says, and pass to the next that has something to say."""
        phase = Phase.HEAR
        fox_apart = self._side[FOX] != self._side[WEREWOLF]
        if position.phase == Phase.FIRST_LOOK:
            phase = Phase.CLAIM
        elif position.phase == Phase.CLAIM and fox_apart and FOX in position.roles:
            phase = Phase.FOX_CLAIM
        elif position.phase == Phase.REPORT and fox_apart and self._false_reporters(position, 2):
            phase = Phase.FOX_REPORT
        return position._replace(phase=phase, pending=tuple(sorted(position.pending + said)))

    def _hear(self, position: Position) -> tuple[Position, Seen]:
        """Add the truthful words to the lies, and give them all out at once."""
        roles, claims, said = position.roles, position.claims, list(position.pending)
        if false_claims := {fact.seat: fact.word for fact in said if fact.kind == say.CLAIMS}:
            claims = tuple(false_claims.get(seat, role) for seat, role in enumerate(roles))
            honest = (seat for seat in range(len(roles)) if seat not in false_claims)
            said += [Fact(say.CLAIMS, seat, word=roles[seat]) for seat in honest]
        for role, word in ((SEER, position.seer_found), (MEDIUM, position.medium_found)):
            if word:
                said.append(Fact(say.SAYS, roles.index(role), word=word))
        heard = tuple(sorted(said))
        seen = (heard,) * len(self.players) if self._open else (heard, *self._nothing[1:])
        return Position(Phase.EXECUTE, roles, claims, (), position.memory), seen

    def _execute(self, position: Position, seat: int) -> tuple[Position, Seen]:
        role = position.roles[seat]
        after, revealed = self._kill(position, {seat}, Phase.ORDER, position.memory)
        if MEDIUM in after.roles and after.phase != Phase.END and not self._silent:
            after = after._replace(
                medium_found=role if self.config.medium == "role" else _side(role)
            )
        public = tuple(sorted((Fact(say.EXECUTE, seat), *revealed)))
        return after, (public,) * len(self.players)

    def _give_orders(self, position: Position, orders: Facts) -> tuple[Position, Seen]:
        after = position._replace(phase=Phase.ATTACK, pending=orders)
        sent = tuple(sorted([Fact(say.SENT, order.seat, order.other) for order in orders]))
        seen = self._to_own_side(position.roles, sent)
        if self.config.visible_guard:
            locked = _target(after, KNIGHT)
            lock = Fact(say.UNLOCKED) if locked == NOBODY else Fact(say.LOCKED, locked)
            seen = (seen[0], tuple(sorted((*seen[1], lock))), *seen[2:])
        return after, seen

    def _dawn(self, position: Position, attacked: int) -> tuple[Position, Seen]:
        roles, orders = position.roles, position.pending
        looked = _target(position, SEER)
        dead = set()
        if attacked != _target(position, KNIGHT) and roles[attacked] != FOX:
            dead.add(attacked)
        if looked != NOBODY and roles[looked] == FOX:
            dead.add(looked)

        memory = {fact for fact in position.memory if fact.kind == say.LOOKED_AT}
        if self._silent and looked != NOBODY:
            memory.add(Fact(say.LOOKED_AT, looked))
        if not self.config.repeat_guard:
            memory.update(order for order in orders if order.kind == say.GUARDS)
        phase = Phase.EXECUTE if self._silent else Phase.HEAR
        after, revealed = self._kill(position, dead, phase, sorted(memory))

        if after.phase == Phase.HEAR:
            if self._false_reporters(after, self._side[WEREWOLF]):
                phase = Phase.REPORT
            elif self._false_reporters(after, self._side[FOX]):
                phase = Phase.FOX_REPORT
            medium_found = position.medium_found if MEDIUM in after.roles else ""
            seer_found = _side(roles[looked]) if SEER in after.roles else ""
            after = Position(
                phase, after.roles, after.claims, (), after.memory, medium_found, seer_found
            )
        public = tuple(sorted((say.deaths(dead), *revealed, *(orders if self._open else ()))))
        return after, (public,) * len(self.players)

    def _kill(
        self, position: Position, dead: set[int], phase: Phase, memory: Iterable[Fact]
    ) -> tuple[Position, list[Fact]]:
        """Remove the dead and make the end check. Also gives the roles that become public."""
        roles, claims = list(position.roles), list(position.claims)
        revealed = []
        for seat in dead:
            if self.config.reveal_roles:
                revealed.append(Fact(say.IS, seat, word=roles[seat]))
            roles[seat] = claims[seat] = DEAD
        if self.winner(tuple(roles)) is not None:
            return Position(Phase.END, tuple(roles), tuple(claims)), revealed
        kept = tuple([fact for fact in memory if fact.seat not in dead and fact.other not in dead])
        return Position(phase, tuple(roles), tuple(claims), (), kept), revealed

    def _to_own_side(self, roles: tuple[str, ...], facts: Facts) -> Seen:
        """Show each fact to the Werewolves or the Fox if it is about one of their own."""
        return tuple(
            tuple([fact for fact in facts if self._side.get(roles[fact.seat]) == side])
            for side in range(len(self.players))
        )


def _side(role: str) -> str:
    return WEREWOLF if role == WEREWOLF else NOT_WEREWOLF


def _target(position: Position, role: str) -> int:
    """Tonight's target of the true holder of a role, or NOBODY if they are dead."""
    for order in position.pending:
        if position.roles[order.seat] == role:
            return order.other
    return NOBODY


def _jointly(options: Iterable[list[Facts]]) -> list[Facts]:
    """Every way for several players to choose at once."""
    return [tuple(sorted(chain.from_iterable(choice))) for choice in product(*options)]
