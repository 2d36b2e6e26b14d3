"""The moves of a practice game, told as entries and as what its user observes."""

from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from msgspec.structs import replace

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Facts
from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.entries import entry_of, in_words
from werewolf_solver.table.mansion.hearing import entries_for, seated
from werewolf_solver.table.mansion.record import Entry, Record, Saved
from werewolf_solver.table.mansion.story import game_of, of_kind
from werewolf_solver.table.mansion.variants import three_sided

_UNTOLD: Final = (
    *(say.PASSES, say.UNCHALLENGED, say.NO_CARD, say.SHORTLIST_SIZE, say.DISSENTERS, say.VICTIM),
)


class Moment(NamedTuple):
    """A game between two moves."""

    position: Position
    record: Record
    log: tuple[str, ...] = ()
    glimpses: tuple[Facts, ...] = ()
    """What each side has observed since the Village last observed anything."""


class Replay:
    """The user's `side` of one game, under the `rules` that it is played by."""

    def __init__(self, adviser: Adviser, game: Saved) -> None:
        lies = game.card in adviser.liars
        self.rules = game_of(three_sided(game.config) if lies else game.config)
        self.side = self.rules.rules.side.get(str(game.card), VILLAGE)
        self._adviser, self._game = adviser, game

    def moments(self, moves: Iterable[Facts]) -> Iterator[Moment]:
        """The moment before each move, and the one after the last."""
        keys = {name: getattr(self._game, name) for name in Saved.__struct_fields__}
        moment = Moment(self.rules.start(), Record(**keys), (), self.rules.rules.nothing)
        yield moment
        for move in moves:
            yield (moment := self.after(moment, move))

    def after(self, moment: Moment, move: Facts) -> Moment:
        """The moment after one more move."""
        rules, side, record = self.rules, self.side, moment.record
        story, mover = self._adviser.story(record), rules.mover(moment.position)
        position, seen = rules.play(moment.position, move)
        entries = list(entries_for(story, move if mover == VILLAGE else (), seen[VILLAGE]))
        if story.step == "dawn" and not entries and position.phase in (Phase.CLAIM, Phase.HEAR):
            entries.append(Entry("dawn"))
        secrets = list(self._secrets(moment.position, move))
        entries = [*secrets, *entries] if mover == side else [*entries, *secrets]
        names = self._adviser.names(record)
        shown = [*(move if mover == side else ()), *seen[side]]
        if side == VILLAGE and rules.rules.open:
            shown = [fact for fact in shown if mover == side or fact not in story.pending]
        told = [
            f for f in seated(story, tuple(set(shown))) if say.unnumbered(f.kind) not in _UNTOLD
        ]
        plain = [f for f in told if (f.kind, f.word) == (say.CLAIMS, VILLAGER) and mover != side]
        lines = [
            names.tell(f for f in told if f not in plain) or "nobody claims a role" * bool(plain)
        ]
        lines += [f"you {in_words(names, one)}" for one in secrets if side == VILLAGE]
        glimpses = tuple([old + new for old, new in zip(moment.glimpses, seen, strict=True)])
        return Moment(
            position,
            replace(record, entries=(*record.entries, *entries)),
            (*moment.log, *filter(None, lines)),
            rules.rules.nothing if seen[VILLAGE] or position.phase == Phase.CLAIM else glimpses,
        )

    def _secrets(self, position: Position, move: Facts) -> Iterator[Entry]:
        """What the user learns from a move, and the others do not."""
        rules, side, seat = self.rules, self.side, self._game.seat
        after, seen = rules.play(position, move)
        if seat is None:
            return
        if side != VILLAGE:
            partners = [fact for fact in of_kind(seen[side], say.IS) if fact.seat != seat]
            own = [*partners] if position.phase == Phase.DEAL else []
            own += of_kind(seen[side], say.LOCKED, say.UNLOCKED)
            own += of_kind(move, say.ATTACK) if rules.mover(position) == side else ()
            if own:
                yield entry_of("secret", own)
            return
        fresh = set(after.memory) - set(position.memory)
        for fact in fresh:
            mine = fact.seat == seat and past.is_past(fact) and fact.word
            if mine and (fact.other != NOBODY or say.unnumbered(fact.kind) == say.FOUND):
                yield Entry("secret", (fact,))
