"""Follow real games of the Mansion from a saved result: the one door for any user interface."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Final, Self

import numpy as np
from msgspec.structs import replace

from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Fact, Facts
from werewolf_models.mansion.game import SIDES, VILLAGE
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.mansion import advice as words
from werewolf_solver.table.mansion.advice import Advice, Move
from werewolf_solver.table.mansion.analyst import SOLVING, Analyst
from werewolf_solver.table.mansion.checks import check
from werewolf_solver.table.mansion.deals import DISSENT, GOING, Deals, clash
from werewolf_solver.table.mansion.entries import EntryReader, entry_of, in_words
from werewolf_solver.table.mansion.estimate import Rollouts
from werewolf_solver.table.mansion.forms import Form, Forms, ending
from werewolf_solver.table.mansion.hearing import claims_entry
from werewolf_solver.table.mansion.judgement import Judgement
from werewolf_solver.table.mansion.names import ACCEPT, Names, listed
from werewolf_solver.table.mansion.plans import Result
from werewolf_solver.table.mansion.record import VERDICTS, Entry, Record, Saved
from werewolf_solver.table.mansion.seats import names_of, start_record
from werewolf_solver.table.mansion.story import Story, game_of
from werewolf_solver.table.mansion.view import View, known_entries, without_secrets

MOST_ENTRIES: Final = 200
_VISIBLE: Final = 0.01
_EXECUTIONS: Final = {say.ACCUSE: say.EXECUTE, say.ACCUSE_NOBODY: say.SKIP}


class Adviser:
    """Serves any number of games of one result. All that it keeps of them is a cache.

    Every method that takes an entry or a record raises InputError, with a message for the user.
    """

    def __init__(self, result: Result) -> None:
        self.result, self.config = result, result.config
        self._rules = game_of(result.config).rules
        self.analyst = Analyst(result)
        self._explained = self.analyst.explained

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The adviser for a folder that `solve --out` wrote."""
        return cls(Result.read(folder))

    def prepare(self) -> None:
        """Read the Village's table and load the kernels now, to spare the first answer that."""
        self.analyst.prepare()

    @property
    def cards(self) -> tuple[str, ...]:
        """The deck: one card for each player."""
        return self._rules.deck

    @property
    def liars(self) -> Collection[str | None]:
        """The cards that are no village role."""
        return self._rules.side.keys()

    def start(
        self,
        names: str | Sequence[str],
        player: str | None = None,
        card: str | None = None,
        seed: int | None = None,
    ) -> Record:
        """A new game, for the whole Village or for the player who holds a card."""
        return start_record(self.config, names, player, card, seed)

    def names(self, game: Saved) -> Names:
        """The players' names, checked."""
        return names_of(game)

    def resume(self, record: Record) -> Record:
        """A record from outside, once every entry has been checked as it was when first made."""
        if record.config != self.config:
            raise InputError("That game was saved under other rules than those of this result.")
        seated = record.seat in range(len(self.cards)) and record.card in self.cards
        if not seated and (record.seat, record.card) != (None, None):
            raise InputError("That game is damaged: its seat or its card is not in the deck.")
        checked = replace(record, entries=())
        self.names(checked)
        for entry in record.entries:
            checked = self.enter(checked, entry)
        return checked

    def story(self, record: Record) -> Story:
        """What the entries add up to."""
        return self.analyst.story(record.entries, record.seat, record.card)

    def parse(self, record: Record, text: str, *, whole: bool = True) -> Entry:
        """The entry that was typed. "ok" is the drawn move, if that need not be the `whole`."""
        names, story = self.names(record), self.story(record)
        tokens = names.read(text)
        if tokens[:1] == [ACCEPT]:
            drawn = self.advise(record).drawn
            if drawn is None or (whole and drawn.entry.step in ("claims", "reports")):
                raise InputError("There is no draw to take: enter all that was said or done.")
            tokens[:1] = names.read(drawn.move)
        return EntryReader(story, names, record.seat).read(tokens)

    def enter(self, record: Record, entry: Entry | str) -> Record:
        """The record with one more entry. It is refused only if no deal can explain it."""
        if len(record.entries) >= MOST_ENTRIES:
            raise InputError(f"A game has at most {MOST_ENTRIES} entries.")
        names, story = self.names(record), self.story(record)
        entry = self.parse(record, entry) if isinstance(entry, str) else entry
        if entry.step not in ("over", "secret") and self._explained(story).is_over:
            raise InputError("That cannot come now. The game is over.")
        check(story, entry, names, record.seat)
        after = replace(record, entries=(*record.entries, entry))
        if not len(self._explained(self.story(after))):
            raise InputError(f"That cannot be: no deal explains {self._clash(after, None)}.")
        return after

    def tell(self, record: Record) -> list[str]:
        """Each entry in words that can be typed back."""
        names = self.names(record)
        return [in_words(names, entry) for entry in record.entries]

    def _clash(self, record: Record, silent: Iterable[str] | None) -> str:
        told, entries = self.tell(record), clash(self.story(record), silent)
        parts = [f'entry {at + 1} ("{told[at]}")' for at in entries]
        if record.seat is not None:
            anyone = replace(record, seat=None, card=None)
            parts += ["your own card"] * bool(len(self._explained(self.story(anyone))))
        return listed(parts or ["the game"]) + " together" * (len(parts) > 1)

    def forms(self, record: Record) -> list[Form]:
        """The entries that can come next. The first is what the game waits for, if it goes on."""
        story = self.story(record)
        deals = self._explained(story)
        winners = sorted(set(np.unique(deals.winners).tolist()) - {GOING})
        if deals.is_over:
            return ending(winners) if len(winners) > 1 else []
        return Forms(story, self.names(record)).all(winners, record.seat)

    def advise(self, record: Record) -> Advice:
        """The odds, the values and the mix, from what the record's seat knows and nothing else."""
        view, names, story = View.of(record), self.names(record), self.story(record)
        with SOLVING:
            judgement, cause = self.analyst.judged(view.entries, view.seat, record.card)
        seen = self.analyst.story(view.entries, view.seat, record.card)
        deals = self._explained(seen)
        moves = [
            self.move(record, view.real(move), *figures)
            for move, figures in judgement.moves.items()
            if self._rules.open or seen.step == story.step or story.is_night
        ]
        moves.sort(
            key=lambda move: (-round(move.chance, 9), -round(move.value, 9), move.entry.facts)
        )
        odds = dict(zip(view.order, judgement.odds.tolist(), strict=True))
        cards = {
            name: {card: _share(p) for card, p in zip(deals.names, odds[seat], strict=True) if p}
            for seat, name in enumerate(record.names)
        }
        lies = record.card in self._rules.side
        values = words.OWN_GAME if lies else words.BEST_PLAY
        values = words.PLAYED_OUT if judgement.played_out else values
        ended = np.unique(deals.winners).tolist()
        return Advice(
            day=max(1, story.day),
            phase="over" if deals.is_over else story.step,
            basis=judgement.basis,
            value=_share(judgement.value),
            cards=cards,
            moves=tuple(moves),
            drawn=_drawn(record, moves),
            side=self._rules.cards[record.card].wins_with if record.card else SIDES[0],
            guaranteed=not (cause or lies),
            exact=judgement.exact,
            assumes=f"{words.GUARDED if judgement.guarded else words.BY_LOT} {values}",
            notes=tuple(self._notes(record, judgement, cause, deals)),
            verdicts=tuple([VERDICTS[side] for side in ended if side != GOING]),
            dead=tuple([names[seat] for seat in story.dead]),
        )

    def estimate(self, record: Record, entry: Entry) -> float | None:
        """Roughly what a move of the Village is worth, if the advice has no value for it."""
        view = View.of(record)
        story = self.analyst.story(view.entries, view.seat, record.card)
        advice, own = self.advise(record), self._explained(story).current
        with SOLVING:
            standing = self.analyst.standing(without_secrets(view.entries))
            moves = {self.move(record, view.real(move)).entry: move for move in story.moves()}
            if entry not in moves or not advice.moves:
                return None
            rollouts = Rollouts(standing.story, own, own.weights, standing.config, standing.deals)
            tried = [(moves[one], None) for one in (entry, advice.moves[0].entry)]
            made, advised = rollouts.values(VILLAGE, tried)
        return advice.value * min(1.0, made / advised) if advised else advice.value

    def _notes(self, record: Record, found: Judgement, cause: str, deals: Deals) -> Iterable[str]:
        lies, moves = record.card in self.liars, found.moves.values()
        if lies and found.basis == "estimate" and not (record.entries or self._rules.counted):
            yield "A result with analysis=three_sided has solved the first claims."
        elif cause and self.result.is_guarantee and not lies:
            yield f"The guarantee no longer covers the advice: {cause}."
        elif record.seat is None and not (cause or found.played_out):
            if any(chance and worth < found.value - _VISIBLE for chance, worth in moves):
                yield "Some of the mix is worth less at these odds, but keeps the guarantee."
        if deals.silent and (self._rules.open or record.seat is None):
            roles = [
                f"the true {role} has kept silent" for role in sorted(deals.silent - {DISSENT})
            ]
            roles += ["village roles voted against the plan"] * (DISSENT in deals.silent)
            yield (
                f"No deal explains {self._clash(record, ())}, unless {listed(roles, 'or')}. "
                "The advice assumes so: undo if an entry was wrong."
            )

    def move(self, record: Record, facts: Facts, chance: float = 0.0, value: float = 0.0) -> Move:
        """A move of the rules in words. Under a counted vote, the accused is taken as executed."""
        story, names = self.story(record), self.names(record)
        entry = entry_of(
            story.step, (f._replace(kind=_EXECUTIONS.get(f.kind, f.kind)) for f in facts)
        )
        text = names.tell(entry.facts)
        if facts[0].kind == say.ATTACK:
            entry = Entry("secret", facts)
        elif story.step == "claims":
            entry = claims_entry(story, facts)
            plain = [Fact(f.kind, f.seat, word=f.word) for f in facts if f.kind == say.PASSES]
            text = names.tell({*entry.facts, *plain, *(f for f in facts if f.kind == say.CLAIMS)})
        return Move(text, float(chance), _share(value), entry)


def _drawn(record: Record, moves: list[Move]) -> Move | None:
    """A draw that stays the same while only secrets and tonight's orders are entered."""
    if not moves:
        return None
    told = without_secrets(known_entries(record))
    dice = Dice(record.seed).at(*(told[:-1] if told and told[-1].step == "orders" else told))
    ordered = sorted(moves, key=lambda move: move.entry.facts)
    return dice.choices(ordered, [move.chance for move in ordered])[0]


def _share(chance: float) -> float:
    """A chance without the noise of rounding."""
    return min(1.0, max(0.0, round(float(chance), 12)))
