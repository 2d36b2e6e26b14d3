"""Follow real games of the Mansion from a saved result: the one door for any user interface."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import Final, Self

import numpy as np
from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Fact, Facts
from werewolf_models.mansion.game import SIDES, VILLAGE
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.mansion import advice as words
from werewolf_solver.table.mansion.advice import Advice, Move
from werewolf_solver.table.mansion.checks import check
from werewolf_solver.table.mansion.deals import DISSENT, GOING, Deals, clash, explain
from werewolf_solver.table.mansion.entries import EntryReader, entry_of, in_words
from werewolf_solver.table.mansion.estimate import Rollouts
from werewolf_solver.table.mansion.forms import Form, Forms, ending
from werewolf_solver.table.mansion.hearing import claims_entry
from werewolf_solver.table.mansion.judgement import Judgement, for_village
from werewolf_solver.table.mansion.leading import Standing
from werewolf_solver.table.mansion.liars import Liar, Steps
from werewolf_solver.table.mansion.names import ACCEPT, Names, listed
from werewolf_solver.table.mansion.plans import Result
from werewolf_solver.table.mansion.record import VERDICTS, Entry, Record, Saved
from werewolf_solver.table.mansion.seats import names_of, start_record
from werewolf_solver.table.mansion.story import Story, game_of
from werewolf_solver.table.mansion.view import Entries, View, known_entries, without_secrets

MOST_ENTRIES: Final = 200
SOLVING: Final = RLock()
"""Advisers share their tables of the rules, so one thread solves at a time."""
_SMALL: Final = MansionConfig(villagers=4, werewolves=1, seers=0, mediums=0, knights=0, foxes=0)
_EXECUTIONS: Final = {say.ACCUSE: say.EXECUTE, say.ACCUSE_NOBODY: say.SKIP}


class Adviser:
    """Serves any number of games of one result. All that it keeps of them is a cache.

    Every method that takes an entry or a record raises InputError, with a message for the user.
    """

    def __init__(self, result: Result) -> None:
        self.result, self.config = result, result.config
        self._rules = game_of(result.config).rules
        self.steps = lru_cache(maxsize=2048)(self._take_steps)
        self._explained = lru_cache(maxsize=16)(explain)
        self.standing = lru_cache(maxsize=256)(self._stand)
        self._judged = lru_cache(maxsize=256)(self._judge)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The adviser for a folder that `solve --out` wrote."""
        return cls(Result.read(folder))

    def prepare(self) -> None:
        """Read the Village's table and load the kernels now, to spare the first answer that."""
        with SOLVING:
            self.result.start(VILLAGE)
            _ = Standing.adrift(Story.start(_SMALL).after(Entry("claims")), "").outlook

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
        return self._story(record.entries, record.seat, record.card)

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
            judgement, cause = self._judged(view.entries, view.seat, record.card)
        seen = self._story(view.entries, view.seat, record.card)
        deals = self._explained(seen)
        moves = [
            self.move(record, view.real(move), *figures)
            for move, figures in judgement.moves.items()
            if self._rules.open or seen.step == story.step or story.is_night
        ]
        moves.sort(
            key=lambda move: (-round(move.chance, 9), -round(move.value, 9), move.entry.facts)
        )
        ordered, drawn = sorted(moves, key=lambda move: move.entry.facts), None
        if moves:
            dice = Dice(record.seed).at(*without_secrets(known_entries(record)))
            (drawn,) = dice.choices(ordered, [move.chance for move in ordered])
        odds = dict(zip(view.order, judgement.odds.tolist(), strict=True))
        cards = {
            name: {card: _share(p) for card, p in zip(deals.names, odds[seat], strict=True) if p}
            for seat, name in enumerate(record.names)
        }
        lies = record.card in self._rules.side
        values = words.OWN_GAME if lies else words.BEST_PLAY if judgement.exact else words.ROUGH
        ended = np.unique(deals.winners).tolist()
        return Advice(
            day=max(1, story.day),
            phase="over" if deals.is_over else story.step,
            basis=judgement.basis,
            value=_share(judgement.value),
            cards=cards,
            moves=tuple(moves),
            drawn=drawn,
            side=self._rules.cards[record.card].wins_with if record.card else SIDES[0],
            guaranteed=not (cause or lies),
            exact=judgement.exact,
            assumes=f"{words.GUARDED if judgement.guarded else words.BY_LOT} {values}",
            notes=tuple(self._notes(record, cause if not lies else "", deals)),
            verdicts=tuple([VERDICTS[side] for side in ended if side != GOING]),
            dead=tuple([names[seat] for seat in story.dead]),
        )

    def estimate(self, record: Record, entry: Entry) -> float | None:
        """Roughly what a move of the Village is worth, if the advice has no value for it."""
        view = View.of(record)
        story = self._story(view.entries, view.seat, record.card)
        advice, own = self.advise(record), self._explained(story).current
        with SOLVING:
            standing = self.standing(without_secrets(view.entries))
            moves = {self.move(record, view.real(move)).entry: move for move in story.moves()}
            if entry not in moves or not advice.moves:
                return None
            rollouts = Rollouts(standing.story, own, own.weights, standing.config, standing.deals)
            tried = [(moves[one], None) for one in (entry, advice.moves[0].entry)]
            made, advised = rollouts.values(VILLAGE, tried)
        return advice.value * min(1.0, made / advised) if advised else advice.value

    def _notes(self, record: Record, cause: str, deals: Deals) -> Iterable[str]:
        if cause and self.result.is_guarantee:
            yield f"The guarantee no longer covers the advice: {cause}."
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

    def _take_steps(self, entries: Entries, seat: int | None, card: str | None) -> Steps:
        if not entries:
            return ()
        earlier, story = self.steps(entries[:-1], seat, card), self._story(entries[:-1], seat, card)
        steps = list(story.steps(entries[-1]))
        befores = [story, *(after for _, after in steps)]
        return (*earlier, *((before, *step) for before, step in zip(befores, steps, strict=False)))

    def _story(self, entries: Entries, seat: int | None = None, card: str | None = None) -> Story:
        steps = self.steps(entries, seat, card)
        return steps[-1][2] if steps else Story.start(self.config, seat, card)

    def _stand(self, entries: Entries, led: bool = True) -> Standing:
        """Where the Village stands after some public entries. Unless `led`, tables are ignored."""
        steps = self.steps(entries, None, None)
        causes = [after.departure for _, _, after in steps if after.departure]
        if not led:
            return Standing.adrift(self._story(entries), "")
        if not entries:
            return Standing.start(self.result)
        new = steps[len(self.steps(entries[:-1], None, None)) :]
        if new[-1][2].departure:
            return Standing.adrift(new[-1][2], causes[0])
        standing = self.standing(entries[:-1])
        for _, entry, story in new:
            standing = standing.after(entry, story)
        return standing

    def _judge(self, entries: Entries, seat: int | None, card: str | None) -> tuple[Judgement, str]:
        """The figures, and why the guarantee does not cover them."""
        story, public = self._story(entries, seat, card), without_secrets(entries)
        deals, lies = self._explained(story), card in self._rules.side
        side = self._rules.cards[card].wins_with if card else SIDES[0]
        if deals.is_over:
            value = float(np.average(deals.winners == SIDES.index(side), weights=deals.weights))
            return Judgement("resolved", deals.odds(deals.weights), value, {}, exact=True), ""
        ordered = bool(public) and public[-1].step == "orders"
        standing = self.standing(public[:-1] if ordered else public, *[False] * lies)
        cause, own = standing.uncovered, standing.deals if seat is None else deals.current
        if deals.silent != standing.deals.silent:
            cause = cause or "a village role has kept silent"
            standing = Standing.adrift(standing.story, cause, deals.silent)
        if lies:
            steps = self.steps(public, None, None)
            return Liar(story).judgement(standing, own, self.result, steps), cause
        if not story.day:
            value = self.result.wins[side]
            return Judgement("plan", own.odds(own.weights), value, {}, exact=seat is None), cause
        found = for_village(standing, own, seat)
        if ordered:
            given = set(public[-1].facts)
            made = [worth for move, (_, worth) in found.moves.items() if given.issuperset(move)]
            value = made[0] if made and seat is None else found.value
            cause = self.standing(public).uncovered if seat is None else cause
            basis = "resolved" if cause and found.basis == "plan" else found.basis
            found = found._replace(basis=basis, value=value, moves={})
        return found, cause


def _share(chance: float) -> float:
    """A chance without the noise of rounding."""
    return min(1.0, max(0.0, round(float(chance), 12)))
