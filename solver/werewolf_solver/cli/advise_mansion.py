"""The words and prompts of `solve advise` for the Mansion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from werewolf_models.errors import InputError
from werewolf_models.mansion.facts import NOBODY, Facts
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.cli.prompt import COMMANDS, converse, replay
from werewolf_solver.formats.atomic import write_file
from werewolf_solver.formats.text import read_text
from werewolf_solver.table.mansion.advice import Advice
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.checks import QUESTIONS
from werewolf_solver.table.mansion.entries import claim_example, example
from werewolf_solver.table.mansion.names import Names, listed
from werewolf_solver.table.mansion.plans import Result
from werewolf_solver.table.mansion.record import Record

_SIDES = {"village": "the Village wins", "werewolves": "the Werewolves win", "fox": "the Fox wins"}
_BASES = {
    "plan": "the saved plan",
    "resolved": "the rest of the game, solved afresh",
    "estimate": "a rule of thumb, since the rest of the game is too large to solve in time",
}
_FOR_LIARS = "Each side is taken to play for its own win. This advice has no guarantee."
_MOST_VALUES = 6
_MOST_BYTES = 1 << 20


@dataclass(frozen=True)
class Advising:
    """The dialogue. There is no game until the players are named."""

    adviser: Adviser
    seats: Sequence[tuple[str, str]]
    """The advised player and card, then any partners."""
    seed: int | None
    file: Path | None

    def begin(self, players: str | None) -> list[Record | None]:
        """The states so far: those of a saved game, or of a new one."""
        if self.file is None or not self.file.exists():
            return [None if players is None else self._start(players)]
        record = self.adviser.resume(Record.from_json(read_text(self.file, _MOST_BYTES).encode()))
        fresh = self._start(players or ",".join(record.names))
        seated = (fresh.seat, fresh.card) == (record.seat, record.card)
        if fresh.names != record.names or (self.seats and not seated):
            raise InputError(f"{self.file} holds a game with other players, or for another card.")
        states: list[Record | None] = [record]
        while record.entries:
            states.insert(0, record := record.undone())
        return states

    def _start(self, players: str) -> Record:
        player, card = self.seats[0] if self.seats else (None, None)
        record = self.adviser.start(players, player, card, self.seed)
        for player, card in self.seats[1:]:
            record = self.adviser.enter(record, f"partner {player} {card}")
        return record

    def keep(self, record: Record | None) -> None:
        """Save the game, if a file is named."""
        if self.file is not None and record is not None:
            write_file(self.file, [record.to_json().decode()])

    def show(self, record: Record | None) -> Iterator[str]:
        self.keep(record)
        if record is None:
            return
        story, lies = self.adviser.story(record), record.card in self.adviser.liars
        waiting = [form for form in self.adviser.forms(record) if not form.aside]
        ends = [form for form in self.adviser.forms(record) if form.step == "over"]
        if waiting and ends:
            verdicts = listed([option.label for option in ends[0].fields[0].options], "or")
            yield f"If the game has ended, type: {verdicts}. Otherwise go on."
        if waiting and not lies and story.step not in ("execute", "orders", "shoot"):
            return
        advice = self.adviser.advise(record)
        if advice.phase == "over":
            yield from ("", f"The game is over: {listed(advice.verdicts, 'or')}.")
            yield from odds_lines(advice, record.names)
            return
        if advice.phase == "execute":
            yield from ("", f"Day {advice.day}. Possible roles:")
            yield from odds_lines(advice, [n for n in record.names if n not in advice.dead])
        elif advice.phase == "orders":
            secrecy = " until dawn" if self.adviser.config.talk == "open" else ""
            yield from ("", f"Night {advice.day}. Each order is secret{secrecy}.")
        if advice.moves or advice.phase == "execute":
            yield from advice_lines(advice, self.adviser.names(record))
        if not record.entries and record.card in story.rules.werewolves:
            if sum(map(story.rules.deck.count, story.rules.werewolves)) > 1:
                yield "For better advice, name each fellow Werewolf: partner NAME"

    def question(self, record: Record | None) -> str | None:
        if record is None:
            return f"The names of the {len(self.adviser.cards)} players, with commas"
        if all(form.aside for form in self.adviser.forms(record)):
            return None
        story = self.adviser.story(record)
        question, step = QUESTIONS[story.step], story.step
        if step == "claims" and story.day:
            return f"Who claims {listed(story.coming, 'or')}"
        if step in ("execute", "vote", "shoot", "dawn") and story.config.reveal_roles:
            return f"{question}, with the role shown"
        question += ", with any role shown" * (
            step not in ("claims", "orders", "reports") and story.rules.armed
        )
        drawn = step in ("execute", "orders", "shoot") and record.card not in self.adviser.liars
        return question + " (ok for the draw)" * drawn

    def help(self, record: Record | None) -> Iterator[str]:
        if record is None:
            yield "Type the names in any order, like this: Ann, Bo, Cy"
            return
        story, names = self.adviser.story(record), self.adviser.names(record)
        yield f"Type it like this: {example(story, names)}"
        if story.step == "claims":
            yield "Everyone left out claims Villager. If all do, type: nobody"
            return
        yield "Enter what was really done, even if it is not what was drawn."
        first, second, *_ = *story.living, NOBODY
        if story.step == "execute" and story.callable:
            yield f"Or type: call {story.callable[0]}, or: challenge {names[first]}"
        if story.step in ("execute", "vote") and story.rules.counted:
            split = f"accuse {names[first]}, " * (story.step == "execute")
            split += f"{names[first]} votes for {names[second]}, execute {names[second]}"
            yield f"For a split vote, name all who dissent: {split}"
        for role in [role for role in story.rules.deck if role in story.rules.night][:1]:
            late = claim_example(story, names, first, role).replace(" ", " claims ", 1)
            yield f"A late claim: {late}. To take one back: {names[first]} withdraws"
        if record.card in story.rules.werewolves:
            yield f"What only you know: partner {names[second]}, or: attack {names[second]}"
        if story.day:
            yield self.adviser.advise(record).assumes

    def enter(self, record: Record | None, entry: str) -> Record:
        return self._start(entry) if record is None else self.adviser.enter(record, entry)

    def report(self, record: Record | None) -> dict[str, Any]:
        """The object of `--json`."""
        if record is None:
            raise InputError("name the players with --players")
        self.keep(record)
        return self.adviser.advise(record).to_json()


def advise(dialogue: Advising, players: str | None, as_json: bool) -> None:
    """Run the dialogue to the end of the game, or of the input."""
    *earlier, start = states = dialogue.begin(players)
    if as_json:
        replay(dialogue, states, dialogue.report)
        return
    adviser, card = dialogue.adviser, start and start.card
    echo_lines([_FOR_LIARS if card in adviser.liars else promise(adviser.result), COMMANDS])
    if card not in adviser.liars:
        adviser.prepare()
    if start is not None and earlier:
        echo_lines([f"Resumed after: {'. '.join(dialogue.adviser.tell(start))}."])
    converse(dialogue, start, earlier=earlier, undo_at_end=True)


def promise(result: Result) -> str:
    """What the saved plan wins."""
    rate = result.wins["village"]
    if result.is_guarantee:
        lower = int(rate * 1000 + 1e-9) / 1000
        return f"Played by its draws, this plan wins at least {lower:.1%} against any opponents."
    return f"This plan wins {rate:.1%} against the saved Werewolves and Fox; it is no guarantee."


def odds_lines(advice: Advice, players: Sequence[str]) -> Iterator[str]:
    """Each player's possible cards, with their chances."""
    width = max(map(len, players))
    for name in players:
        cards = advice.cards[name]
        odds = [f"{card} {_percent(chance, 0)}" for card, chance in cards.items()]
        yield f"  {name:<{width}}  {', '.join(odds if len(odds) > 1 else cards)}"


def advice_lines(advice: Advice, names: Names) -> Iterator[str]:
    """What the advice rests on, its values, its mix and the draw."""
    yield from (f"  {note}" for note in advice.notes)
    about, basis = "" if advice.exact else "about ", _BASES[advice.basis]
    covered = "; the guarantee holds" * (advice.guaranteed and advice.basis == "resolved")
    yield f"  Chance that {_SIDES[advice.side]}: {about}{advice.value:.1%}."
    yield f"  Basis: {basis}{covered}."
    if advice.drawn is None:
        return
    if advice.phase in ("execute", "shoot") or advice.drawn.entry.step == "secret":
        yield f"  Worth: {_worths(advice)}."
    if advice.phase in ("claims", "reports", "answer"):
        for move in advice.moves[:_MOST_VALUES]:
            yield f"  {move.chance:6.1%}  {move.move} (worth {move.value:.1%})"
    else:
        yield from (f"  Mix: {_mix(names, shares)}." for shares in advice.parts())
    yield f"  Drawn for you: {advice.drawn.move}."


def _worths(advice: Advice) -> str:
    """Moves that are worth the same stand together."""
    groups: dict[tuple[str, str], list[str]] = {}
    for move in sorted(advice.moves, key=lambda move: (-round(move.value, 3), move.entry.facts)):
        verb, _, rest = move.move.partition(" ")
        groups.setdefault((f"{move.value:.1%}", verb), []).append(rest)
    return "; ".join(f"{verb} {listed(who, 'or')} {worth}" for (worth, verb), who in groups.items())


def _mix(names: Names, shares: dict[Facts, float]) -> str:
    parts, last = [], ""
    for choice in sorted(shares, key=lambda choice: (-round(shares[choice], 9), choice)):
        kind, seat, other, word = choice[0]
        if other != NOBODY:
            verb, target = kind.format(names[seat], "").strip(), names[other]
        else:
            verb, _, rest = kind.format("", "", word).partition(" ")
            target = rest or names.all(fact.seat for fact in choice)
        parts.append(f"{f'{verb} ' * (verb != last)}{target} {_percent(shares[choice], 1)}")
        last = verb
    return ", ".join(parts)


def _percent(share: float, places: int) -> str:
    least = 10.0 ** -(places + 2)
    if 1 - least < share < 1 - 1e-9:
        return f"over {1 - least:.{places}%}"
    return f"{share:.{places}%}" if share >= least else f"under {least:.{places}%}"
