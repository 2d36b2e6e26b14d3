"""The ways in which a night can have gone in one world, by the plain rules."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, Self

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import night, past
from werewolf_models.mansion.death import looks_matter
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import WEREWOLVES, Rules
from werewolf_solver.table.mansion.story import Event, Word


class Night(NamedTuple):
    """What is known of one night."""

    dead: tuple[int, ...]
    targets: Facts
    """The orders, the targets that were told later, and the shortlist."""
    answers: tuple[tuple[int, str], ...]
    """Each claimed Seer's report."""
    attacked: int

    @classmethod
    def of(cls, event: Event, words: Iterable[Word]) -> Self:
        """Later words replace earlier ones."""
        targets, answers, attacked = {}, {}, NOBODY
        for _, kind, seat, when, other, answer in words:
            if when != event.number:
                continue
            if kind in (say.LOOKS, say.GUARDS):
                targets[kind, seat] = Fact(kind, seat, other)
            elif kind == say.SHORTLISTED:
                targets[kind, other] = Fact(kind, other)
            elif kind == say.SEER_FOUND:
                answers[seat] = answer
            elif kind == say.ATTACK:
                attacked = other
        return cls(event.dead, tuple(sorted(targets.values())), tuple(answers.items()), attacked)

    @property
    def seats(self) -> set[int]:
        """The seats that it singles out."""
        named = {seat for fact in self.targets for seat in (fact.seat, fact.other)}
        return (named | {*self.dead, *dict(self.answers), self.attacked}) - {NOBODY}


class Way(NamedTuple):
    """A night that fits, up to its last move, and its chance if the attack is drawn by lot."""

    chance: float
    position: Position
    move: Facts
    secret: Facts
    """What only the Werewolves know of it."""


@lru_cache(maxsize=64)
def _unordered(config: MansionConfig) -> Rules:
    """The rules under which nobody gets orders, so that every power is used by lot."""
    return Rules(replace(config, talk="none"))


def ways(game: Mansion, position: Position, known: Night) -> Iterator[Way]:
    """Every way from dusk to what is known. A power with no known target is used by lot."""
    rules, roles, answers = game.rules, position.roles, dict(known.answers)
    given = tuple(
        fact
        for fact in known.targets
        if fact.other == NOBODY
        or roles[fact.seat] in rules.side
        or rules.night.get(roles[fact.seat]) == fact.kind
    )
    settled = {fact.seat for fact in given if fact.other != NOBODY}
    seer = rules.holder.get(say.LOOKS)
    looker = roles.index(seer) if seer in roles else NOBODY
    if looker not in answers and not looks_matter(rules, roles, position.memory):
        settled.add(looker)
    dusk = position._replace(phase=Phase.LOT, pending=given)
    free = tuple([VILLAGER if seat in settled else role for seat, role in enumerate(roles)])
    lots = night.lots(_unordered(game.config), dusk._replace(roles=free))
    for lot in lots:
        if looker in answers:
            target = next(f.other for f in given + lot if f[:2] == (say.LOOKS, looker))
            if past.seer_answer(rules, roles[target]) != answers[looker]:
                continue
        locked, seen = game.play(dusk, lot)
        if locked.phase != Phase.ATTACK:
            if set(position.living) - set(locked.living) == set(known.dead):
                yield Way(1 / len(lots), dusk, lot, ())
            continue
        attacks = game.actions(locked)
        for attack in attacks:
            seat = attack[0].seat
            fits = known.attacked in (NOBODY, seat)
            if fits and tuple(sorted(night.victims(rules, locked, seat))) == known.dead:
                yield Way(1 / len(lots) / len(attacks), locked, attack, seen[WEREWOLVES] + attack)
