"""A game of the Mansion against the solver.

With no card or a village role, the user leads the Village. With a liar's card, the user makes the
moves of that side, each side plays for itself, and the solver leads the Village.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Final, Self

import msgspec
from msgspec.structs import replace

from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import talk
from werewolf_models.mansion.facts import VILLAGER, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.checks import check
from werewolf_solver.table.mansion.entries import claim_example
from werewolf_solver.table.mansion.forms import Field, Form, Forms, Option
from werewolf_solver.table.mansion.hearing import claims_made, move_in
from werewolf_solver.table.mansion.mistakes import mistake
from werewolf_solver.table.mansion.moments import Moment, Replay
from werewolf_solver.table.mansion.names import ACCEPT, NONE, MisreadError
from werewolf_solver.table.mansion.opponents import opponent_move, village_move
from werewolf_solver.table.mansion.record import VERDICTS, WINNERS, WINS, Entry, Record, Saved
from werewolf_solver.table.mansion.seats import card_named
from werewolf_solver.table.mansion.story import game_of
from werewolf_solver.table.mansion.variants import three_sided
from werewolf_solver.table.review import Mistake, costliest

NAMES: Final = (
    *("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lu", "Max"),
    *("Ned", "Oz", "Pam", "Quin", "Ray", "Sue", "Tom", "Una", "Val", "Wes", "Xi", "Yan", "Zoe"),
)


class Practice(Saved, frozen=True, kw_only=True):
    """A practice game so far. It holds the deal, so show the user only its `Scene`."""

    moves: tuple[Facts, ...] = ()
    """Every move of the rules, chance's too."""
    turns: tuple[int, ...] = ()
    """The places of the user's own among them."""

    def undone(self) -> Self:
        """The game before the user's last move."""
        if not self.turns:
            return self
        return replace(self, moves=self.moves[: self.turns[-1]], turns=self.turns[:-1])


class Scene(msgspec.Struct, frozen=True):
    """What the user knows of a practice game."""

    record: Record
    """The game as entries, for `Adviser.advise`. Tonight's orders are in it, but not in `log`."""
    log: tuple[str, ...]
    """All that the user has observed, in words."""
    forms: tuple[Form, ...]
    """The user's possible moves: none once the game is over."""
    verdict: str = ""
    won: bool = False
    deal: tuple[str, ...] = ()
    """Each player's card, once the game is over."""


class Coach:
    """Plays practice games of one result. Methods raise InputError, with a message for the user."""

    def __init__(self, adviser: Adviser) -> None:
        self.adviser = adviser

    def start(
        self, card: str | None = None, names: str | Sequence[str] = (), seed: int | None = None
    ) -> Practice:
        """A new game, played up to the user's first move. With a card, the user is the first."""
        adviser, deck = self.adviser, list(self.adviser.cards)
        record = adviser.start(names or NAMES[: len(deck)], seed=seed)
        Dice(record.seed).at("deal").shuffle(deck)
        if card is not None:
            card = card_named(adviser.config, card)
            deck.insert(0, deck.pop(deck.index(card)))
        game = Practice(
            config=record.config,
            names=record.names,
            seed=record.seed,
            seat=None if card is None else 0,
            card=card,
            moves=(tuple([Fact(say.IS, seat, word=role) for seat, role in enumerate(deck)]),),
        )
        return self._played_on(game)

    def scene(self, game: Practice) -> Scene:
        """What to show."""
        replay, (position, record, log, _) = self._now(game)
        rules = replay.rules
        if position.phase != Phase.END:
            return Scene(record, log, tuple(self._forms(replay, position, record)))
        winner = game_of(three_sided(game.config)).winner(position.roles)
        assert winner is not None
        won = rules.wins(replay.side, rules.winner(position.roles))
        record = replace(record, entries=(*record.entries, _ending(winner)))
        return Scene(record, log, (), VERDICTS[winner], won, tuple([f.word for f in game.moves[0]]))

    def play(self, game: Practice, entry: Entry | str) -> Practice:
        """The game after the user's move, played up to the next one."""
        replay, (position, record, _, _) = self._now(game)
        if position.phase == Phase.END:
            raise InputError("The game is over.")
        move = self._move(replay, position, record, entry)
        turns = (*game.turns, len(game.moves))
        return self._played_on(replace(game, moves=(*game.moves, move), turns=turns))

    def review(self, game: Practice) -> list[Mistake]:
        """The user's moves that the advice would not make, the costliest first."""
        moments = list(Replay(self.adviser, game).moments(game.moves))
        found = (mistake(self.adviser, moments[at].record, game.moves[at]) for at in game.turns)
        return costliest(filter(None, found))

    def _now(self, game: Practice) -> tuple[Replay, Moment]:
        replay = Replay(self.adviser, game)
        *_, moment = replay.moments(game.moves)
        return replay, moment

    def _played_on(self, game: Practice) -> Practice:
        replay, moment = self._now(game)
        rules, side, dice = replay.rules, replay.side, Dice(game.seed)
        while moment.position.phase != Phase.END:
            position, mover = moment.position, rules.mover(moment.position)
            draw = dice.at("move", len(game.moves))
            if mover == side and _has_choice(rules, position):
                break
            move = self._solver_move(rules, moment, game, draw)
            game, moment = replace(game, moves=(*game.moves, move)), replay.after(moment, move)
        return game

    def _solver_move(
        self, rules: Mansion, moment: Moment, game: Practice, dice: random.Random
    ) -> Facts:
        position, mover = moment.position, rules.mover(moment.position)
        if mover == CHANCE or not _has_choice(rules, position):
            return dice.choice(rules.actions(position))
        if mover == VILLAGE:
            return village_move(self.adviser, rules, position, moment.record, dice)
        deal, seen = game.moves[0], moment.glimpses[mover]
        return opponent_move(self.adviser, rules, position, moment.record, deal, seen, dice)

    def _forms(self, replay: Replay, position: Position, record: Record) -> Iterator[Form]:
        rules, story = replay.rules, self.adviser.story(record)
        names = self.adviser.names(record)
        forms, ours = Forms(story, names), rules.members(position, replay.side)
        if position.phase == Phase.CLAIM:
            fields = forms.claims(ours, story.coming)
            yield Form("claims", "Your claims", tuple(map(_complete, fields)))
        elif position.phase == Phase.REPORT:
            fields = forms.reports(seat for seat in story.reporters if seat in ours)
            yield Form("reports", "Your reports", tuple(map(_complete, fields)))
        elif position.phase == Phase.ORDER:
            fields = iter(forms.all((), None)[0].fields)
            yield Form("orders", "Your orders", tuple(map(_complete, fields)))
        else:
            moves = [self.adviser.move(record, move) for move in rules.actions(position)]
            options = tuple([Option(move.move, move.entry.facts) for move in moves])
            yield Form(moves[0].entry.step, "Your move", (Field("Your move", options),))

    def _move(
        self, replay: Replay, position: Position, record: Record, entry: Entry | str
    ) -> Facts:
        """The move of the rules that an entry stands for."""
        adviser, rules = self.adviser, replay.rules
        story, names = adviser.story(record), adviser.names(record)
        if isinstance(entry, str):
            try:
                entry = adviser.parse(record, self._spelled(record, position, entry), whole=False)
            except MisreadError:
                raise InputError(self._hint(replay, position, record)) from None
        if position.phase == Phase.CLAIM and entry.step == "claims":
            check(story, entry, names, record.seat)
            ours = rules.members(position, replay.side)
            move = claims_made(story, entry.facts, ours)
            if {fact.seat for fact in entry.facts} <= {*ours} and _may_claim(rules, position, move):
                return move
        elif position.phase != Phase.CLAIM:
            facts = move_in(story, entry) if position.phase == Phase.ORDER else entry.facts
            for move in rules.actions(position):
                if facts in (move, adviser.move(record, move).entry.facts):
                    return move
        raise InputError(f"That is not one of your moves. {self._hint(replay, position, record)}")

    def _spelled(self, record: Record, position: Position, text: str) -> str:
        """A lone name is the attack, and words with no name are the user's own."""
        names = self.adviser.names(record)
        first, *rest = names.read(text) or [ACCEPT]
        if position.phase == Phase.ATTACK and isinstance(first, int) and not rest:
            return f"attack {text}"
        speaking = position.phase in (Phase.CLAIM, Phase.REPORT) and record.seat is not None
        nameless = not isinstance(first, int) and first not in (ACCEPT, NONE)
        return f"{names[record.seat or 0]} {text}" if speaking and nameless else text

    def hint(self, game: Practice) -> str:
        """How to type a move now."""
        replay, (position, record, _, _) = self._now(game)
        return self._hint(replay, position, record)

    def _hint(self, replay: Replay, position: Position, record: Record) -> str:
        story, names = self.adviser.story(record), self.adviser.names(record)
        if position.phase != Phase.CLAIM:
            like = self.adviser.move(record, replay.rules.actions(position)[0]).move
        else:
            ours = replay.rules.members(position, replay.side)
            seat = min(ours, key=lambda at: story.claims[at] != VILLAGER)
            like = claim_example(story, names, seat, (*story.coming, VILLAGER)[0]) + ", or: nobody"
        return f"Type it like this: {like}"


def _ending(winner: int) -> Entry:
    return Entry("over", (Fact(WINS, word=WINNERS[winner]),))


def _has_choice(rules: Mansion, position: Position) -> bool:
    if position.phase == Phase.CLAIM:
        return rules.most_claims(position) > 1
    return len(rules.actions(position)) > 1


def _may_claim(rules: Mansion, position: Position, move: Facts) -> bool:
    """Late claims are checked seat by seat, since together they are too many to list."""
    if not (roles := talk.coming(position)):
        return move in rules.actions(position)
    ours = rules.members(position, rules.mover(position))
    parts = {seat: {fact for fact in move if fact.seat == seat} for seat in ours}
    return all(
        parts[seat] in map(set, talk.late_claims(rules.rules, position, seat, roles))
        for seat in ours
    )


def _complete(field: Field) -> Field:
    """A field without the option of leaving its part out, which the rules do not allow."""
    first = field.options[0]
    optional = first.label in ("Not told", "Nothing", "No order") and not first.facts
    return replace(field, options=field.options[optional:])
