"""A game of the Mansion against the solver, and the review of its costliest moves.

With no card or a village role, the user leads the Village. With a liar's card, the user makes the
moves of that side, each side plays for itself, and the solver leads the Village.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past, talk
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.mansion.advice import Advice, Move
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.checks import check
from werewolf_solver.table.mansion.entries import entry_of, in_words
from werewolf_solver.table.mansion.forms import Field, Form, Forms, Option
from werewolf_solver.table.mansion.hearing import claims_made, entries_for, move_in, seated
from werewolf_solver.table.mansion.opponents import opponent_move, village_move
from werewolf_solver.table.mansion.record import VERDICTS, WINNERS, WINS, Entry, Record, Saved
from werewolf_solver.table.mansion.seats import card_named
from werewolf_solver.table.mansion.story import game_of, of_kind
from werewolf_solver.table.mansion.variants import three_sided
from werewolf_solver.table.review import Mistake, costliest

NAMES: Final = (
    *("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lu", "Max"),
    *("Ned", "Oz", "Pam", "Quin", "Ray", "Sue", "Tom", "Una", "Val", "Wes", "Xi", "Yan", "Zoe"),
)
_UNTOLD: Final = (
    *(say.PASSES, say.UNCHALLENGED, say.NO_CARD, say.SHORTLIST_SIZE, say.DISSENTERS, say.VICTIM),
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


class _Moment(NamedTuple):
    position: Position
    record: Record
    log: tuple[str, ...] = ()
    glimpses: tuple[Facts, ...] = ()
    """What each side has observed since the Village last observed anything."""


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
        *_, (position, record, log, _) = self._moments(game)
        rules = self._rules(game)
        if position.phase != Phase.END:
            return Scene(record, log, tuple(self._forms(game, position, record)))
        winner = game_of(three_sided(game.config)).winner(position.roles)
        assert winner is not None
        won = rules.wins(self._side(game), rules.winner(position.roles))
        record = replace(record, entries=(*record.entries, _ending(winner)))
        return Scene(record, log, (), VERDICTS[winner], won, tuple([f.word for f in game.moves[0]]))

    def play(self, game: Practice, entry: Entry | str) -> Practice:
        """The game after the user's move, played up to the next one."""
        *_, (position, record, _, _) = self._moments(game)
        if position.phase == Phase.END:
            raise InputError("The game is over.")
        move = self._move(game, position, record, entry)
        turns = (*game.turns, len(game.moves))
        return self._played_on(replace(game, moves=(*game.moves, move), turns=turns))

    def review(self, game: Practice) -> list[Mistake]:
        """The user's moves that the advice would not make, the costliest first."""
        moments, mistakes = list(self._moments(game)), []
        for turn in game.turns:
            record, move = moments[turn].record, game.moves[turn]
            advice = self.adviser.advise(record)
            entry = self.adviser.move(record, move)
            made = _among(advice, entry)
            if advice.moves and not (made and made.chance):
                worth = made.value if made else self._worth_after(record, entry)
                best = max(advice.moves, key=lambda one: (one.chance > 0, one.value))
                when = f"{'night' if advice.phase in ('orders', 'dawn') else 'day'} {advice.day}"
                exact = advice.exact and made is not None
                if worth is not None:
                    mistakes.append(
                        Mistake(when, entry.move, worth, best.move, advice.value, exact)
                    )
        return costliest(mistakes)

    def _worth_after(self, record: Record, move: Move) -> float | None:
        """The value of a move of the Village that the advice did not weigh."""
        if move.entry.step not in ("orders", "execute"):
            return None
        return self.adviser.estimate(record, move.entry)

    def _rules(self, game: Practice) -> Mansion:
        lies = game.card in game_of(game.config).rules.side
        return game_of(three_sided(game.config) if lies else game.config)

    def _side(self, game: Practice) -> int:
        return self._rules(game).rules.side.get(str(game.card), VILLAGE)

    def _played_on(self, game: Practice) -> Practice:
        rules, side, dice = self._rules(game), self._side(game), Dice(game.seed)
        *_, moment = self._moments(game)
        while moment.position.phase != Phase.END:
            position, mover = moment.position, rules.mover(moment.position)
            draw = dice.at("move", len(game.moves))
            if mover == side and _has_choice(rules, position):
                break
            move = self._solver_move(rules, moment, game, draw)
            game, moment = replace(game, moves=(*game.moves, move)), self._after(game, moment, move)
        return game

    def _solver_move(
        self, rules: Mansion, moment: _Moment, game: Practice, dice: random.Random
    ) -> Facts:
        position, mover = moment.position, rules.mover(moment.position)
        if mover == CHANCE or not _has_choice(rules, position):
            return dice.choice(rules.actions(position))
        if mover == VILLAGE:
            return village_move(self.adviser, rules, position, moment.record, dice)
        deal, seen = game.moves[0], moment.glimpses[mover]
        return opponent_move(self.adviser, rules, position, moment.record, deal, seen, dice)

    def _moments(self, game: Practice) -> Iterator[_Moment]:
        """The moment before each move, and the present."""
        rules = self._rules(game)
        keys = {name: getattr(game, name) for name in Saved.__struct_fields__}
        moment = _Moment(rules.start(), Record(**keys), (), rules.rules.nothing)
        yield moment
        for move in game.moves:
            moment = self._after(game, moment, move)
            yield moment

    def _after(self, game: Practice, moment: _Moment, move: Facts) -> _Moment:
        rules, side, record = self._rules(game), self._side(game), moment.record
        story, mover = self.adviser.story(record), rules.mover(moment.position)
        position, seen = rules.play(moment.position, move)
        entries = list(entries_for(story, move if mover == VILLAGE else (), seen[VILLAGE]))
        if story.step == "dawn" and not entries and position.phase in (Phase.CLAIM, Phase.HEAR):
            entries.append(Entry("dawn"))
        secrets = list(_secrets(game, rules, moment.position, move, side))
        entries = [*secrets, *entries] if mover == side else [*entries, *secrets]
        names = self.adviser.names(game)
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
        return _Moment(
            position,
            replace(record, entries=(*record.entries, *entries)),
            (*moment.log, *filter(None, lines)),
            rules.rules.nothing if seen[VILLAGE] or position.phase == Phase.CLAIM else glimpses,
        )

    def _forms(self, game: Practice, position: Position, record: Record) -> Iterator[Form]:
        rules, story = self._rules(game), self.adviser.story(record)
        names = self.adviser.names(game)
        forms, ours = Forms(story, names), rules.members(position, self._side(game))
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
        self, game: Practice, position: Position, record: Record, entry: Entry | str
    ) -> Facts:
        """The move of the rules that an entry stands for."""
        adviser, rules = self.adviser, self._rules(game)
        story, names = adviser.story(record), adviser.names(game)
        if isinstance(entry, str):
            if position.phase == Phase.ATTACK and len(names.read(entry)) == 1 and entry != "ok":
                entry = f"attack {entry}"
            entry = adviser.parse(record, entry, whole=False)
        if position.phase == Phase.CLAIM and entry.step == "claims":
            check(story, entry, names, game.seat)
            ours = rules.members(position, self._side(game))
            move = claims_made(story, entry.facts, ours)
            if {fact.seat for fact in entry.facts} <= {*ours} and _may_claim(rules, position, move):
                return move
        elif position.phase != Phase.CLAIM:
            facts = move_in(story, entry) if position.phase == Phase.ORDER else entry.facts
            for move in rules.actions(position):
                if facts in (move, adviser.move(record, move).entry.facts):
                    return move
        raise InputError("That is not one of your moves. Give each of your players' parts.")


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


def _among(advice: Advice, made: Move) -> Move | None:
    """The advice's move that was made. It may leave out orders that change nothing."""
    facts = set(made.entry.facts)
    same = [move for move in advice.moves if set(move.entry.facts) == facts]
    parts = [
        move
        for move in advice.moves
        if made.entry.step == "orders" and facts >= {*move.entry.facts}
    ]
    return next(iter(same + parts), None)


def _secrets(
    game: Practice, rules: Mansion, position: Position, move: Facts, side: int
) -> Iterator[Entry]:
    """What the user learns from a move, and the others do not."""
    seat, after = game.seat, rules.play(position, move)
    if seat is None:
        return
    if side != VILLAGE:
        partners = [fact for fact in of_kind(after[1][side], say.IS) if fact.seat != seat]
        own = [*partners] if position.phase == Phase.DEAL else []
        own += of_kind(after[1][side], say.LOCKED, say.UNLOCKED)
        own += of_kind(move, say.ATTACK) if rules.mover(position) == side else ()
        if own:
            yield entry_of("secret", own)
        return
    fresh = set(after[0].memory) - set(position.memory)
    for fact in fresh:
        mine = fact.seat == seat and past.is_past(fact) and fact.word
        if mine and (fact.other != NOBODY or say.unnumbered(fact.kind) == say.FOUND):
            yield Entry("secret", (fact,))
