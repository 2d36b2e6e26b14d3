"""Games of the Mansion, in the page's views."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import dealt
from werewolf_models.mansion.facts import VILLAGER, WORDS
from werewolf_solver.table.mansion.advice import Advice
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.forms import Field, Form
from werewolf_solver.table.mansion.plans import Result
from werewolf_solver.table.mansion.practice import Coach, Practice
from werewolf_solver.table.mansion.record import Entry, Record
from werewolf_solver.web import words
from werewolf_solver.web.games import Game, Picks, Sitting, Source
from werewolf_solver.web.views import Ask, Board, Choice, Counsel, Move, Player, Review

_ASKS = {
    "claims": ("Who claims what?", "Whoever says nothing counts as claiming Villager."),
    "execute": ("Who was executed?", "Enter what really happened, advised or not."),
    "vote": ("How did the vote go?", ""),
    "answer": ("What was the answer?", ""),
    "shoot": ("Who was shot?", ""),
    "orders": ("Who was sent where tonight?", "Leave out any order that you do not know."),
    "dawn": ("Who died in the night?", ""),
    "reports": ("What did they report?", ""),
}
_PHASES = {"execute": "the vote", "vote": "the vote", "answer": "a challenge", "shoot": "the shot"}
_GOALS = {"village": "The Village wins", "werewolves": "The Werewolves win", "fox": "The Fox wins"}
_BASES = {
    "plan": ("Saved plan", "The advice follows the plan that was worked out for this deck."),
    "resolved": ("Worked out afresh", "The rest of the game was solved from this very position."),
    "estimate": (
        "Rule of thumb",
        "The rest of the game is too large to solve in time, so the advice is a rule of thumb.",
    ),
}


@lru_cache(maxsize=6)
def _adviser(config: MansionConfig, source: Source | None) -> Adviser:
    return Adviser(Result.awaited(config)) if source is None else Adviser.read(source.folder)


def _choices(fields: Sequence[Field], defaults: bool) -> Iterator[Choice]:
    for at, field in enumerate(fields):
        givers = (
            (place, option)
            for place, earlier in enumerate(fields[:at])
            for option, one in enumerate(earlier.options)
            if field.needs in one.facts
        )
        labels = [option.label for option in field.options]
        default = 0 if len(labels) == 1 or (defaults and not field.options[0].facts) else None
        yield Choice(field.label, labels, default, next(givers, None))


def picks_for(forms: Sequence[Form], entry: Entry) -> tuple[int, list[int | None]] | None:
    """The first form that can hold an entry, with the options that are part of it."""
    facts = set(entry.facts)
    for at, form in enumerate(forms):
        picks: list[int | None] = []
        held = set[object]()
        for field in form.fields:
            fitting = [one for one in field.options if one.facts and facts >= set(one.facts)]
            best = max(fitting, key=lambda one: len(set(one.facts) - held), default=None)
            if best is None or held >= set(best.facts) or field.needs not in {None, *facts}:
                picks.append(None)
            else:
                picks.append(field.options.index(best))
                held.update(best.facts)
        if form.step == entry.step and facts and held == facts:
            return at, picks
    return None


def warm_up(config: MansionConfig, source: Source) -> None:
    """Read the tables, and load or compile the kernels."""
    _adviser(config, source).prepare()


class _Mansion(Sitting):
    def __init__(self, game: Game, source: Source | None) -> None:
        super().__init__(game, source)
        assert isinstance(game.config, MansionConfig)
        self.config = game.config
        self.adviser = _adviser(game.config, source)

    def _sentence(self, text: str) -> str:
        """With a capital, unless that would change a player's name."""
        named = any(text.startswith((f"{name} ", f"{name},")) for name in self.game.names)
        return text if named else text[:1].upper() + text[1:]

    def _heading(self, record: Record) -> str:
        story = self.adviser.story(record)
        if story.is_night:
            return f"Night {story.day}" if story.day else "The opening night"
        return f"Day {max(1, story.day)}: {_PHASES.get(story.step, story.step)}"

    def _you(self) -> str:
        game = self.game
        if game.seat is None:
            return "You lead the Village, and know only what everyone does."
        return f"You are {game.names[game.seat]}. Your card: {game.card}."

    def _counsel(self, record: Record, forms: Sequence[Form]) -> Counsel:
        advice = self.adviser.advise(record)
        basis, meaning = _BASES[advice.basis]
        model = [meaning, advice.assumes]
        if advice.guaranteed and self.adviser.result.is_guarantee:
            floor = words.span(self.adviser.result.wins["village"], 1)
            model.append(
                f"The guarantee still holds: a Village that always plays the draw wins {floor} of "
                "its games with this deck, whatever the liars do."
            )
        notes = [*map(words.labelled, advice.notes)]
        if not record.entries and any(form.title.startswith("Your partner") for form in forms):
            notes.append("If you know a partner, enter that below, for better advice.")
        moves = {
            move: Move(self._sentence(move.move), move.chance, move.value) for move in advice.moves
        }
        return Counsel(
            goal=_GOALS[advice.side],
            value=advice.value,
            exact=advice.exact,
            basis=basis,
            model=[*model, *words.assumptions(self.config)],
            notes=notes,
            players=list(self._players(record, advice)),
            moves=list(moves.values()),
            drawn=moves[advice.drawn] if advice.drawn else None,
            fill=picks_for(forms, advice.drawn.entry) if advice.drawn else None,
            shared=advice.side == "village" and record.seat is not None and not self.game.practice,
        )

    def _players(self, record: Record, advice: Advice) -> Iterator[Player]:
        claims = self.adviser.story(record).claims
        kinds = {c.name: c.name.lower() if c.name in WORDS else c.side for c in dealt(self.config)}
        for seat in sorted(range(len(claims)), key=lambda at: record.names[at] in advice.dead):
            name = record.names[seat]
            cards = [(card, chance, kinds[card]) for card, chance in advice.cards[name].items()]
            notes = ["you"] * (seat == record.seat) + ["dead"] * (name in advice.dead)
            notes += [f"claims {claims[seat]}"] * (claims[seat] != VILLAGER)
            yield Player(name, cards, ", ".join(notes), name in advice.dead)


class AtTheTable(_Mansion):
    """Each step is an entry."""

    def __init__(self, game: Game, source: Source | None) -> None:
        super().__init__(game, source)
        self._record = Record(
            config=self.config,
            names=game.names,
            seed=game.seed,
            seat=game.seat,
            card=game.card,
            entries=tuple([msgspec.json.decode(step, type=Entry) for step in game.steps]),
        )

    def board(self) -> Board:
        record, forms = self._record, self.adviser.forms(self._record)
        over = all(form.aside for form in forms)
        return Board(
            "The game is over" if over else self._heading(record),
            [self._ask(form, first=not at) for at, form in enumerate(forms)],
            [*map(self._sentence, self._told())],
            self._you(),
            over=over,
        )

    def _told(self) -> Iterator[str]:
        empty = {"claims": "nobody claims a role", "orders": "no orders", "reports": "no reports"}
        for entry, text in zip(self._record.entries, self.adviser.tell(self._record), strict=True):
            yield text if entry.facts else empty.get(entry.step, text)

    def _ask(self, form: Form, first: bool) -> Ask:
        title, hint = _ASKS.get(form.step, (form.title, "")) if first else (form.title, "")
        if form.step == "orders" and self.game.seat is not None and self.config.talk == "open":
            hint = f"Enter the orders once they are shown, at dawn. {hint}"
        spoken = self.config.talk == "open" or form.step not in ("claims", "reports")
        secret = form.step in ("secret", "orders", "over") or not spoken
        return Ask(title, list(_choices(form.fields, True)), hint, secret, aside=not first)

    def step(self, ask: int, picks: Picks) -> str:
        entry = self.adviser.forms(self._record)[ask].entry(picks)
        return msgspec.json.encode(self.adviser.enter(self._record, entry).entries[-1]).decode()

    def counsel(self) -> Counsel:
        return self._counsel(self._record, self.adviser.forms(self._record))


class ForPractice(_Mansion):
    """The opening and each step are the whole game so far, with the solver's moves."""

    def __init__(self, game: Game, source: Source | None) -> None:
        super().__init__(game, source)
        self._coach = Coach(self.adviser)
        if game.opening is not None:
            self.game = msgspec.structs.replace(game, names=self._played.names)

    @property
    def _played(self) -> Practice:
        return Practice.from_json((self.game.opening or "", *self.game.steps)[-1].encode())

    def opening(self) -> str:
        return self._coach.start(self.game.card, seed=self.game.seed).to_json().decode()

    def board(self) -> Board:
        played = self._played
        scene = self._coach.scene(played)
        log = [*map(self._sentence, scene.log)]
        news = log[len(self._coach.scene(played.undone()).log) if played.turns else 0 :]
        if scene.verdict:
            news.append(self._sentence(scene.verdict))
            deal = list(zip(played.names, scene.deal, strict=True))
            heading = "You win" if scene.won else "You lose"
            return Board(heading, [], log, self._you(), news=news, deal=deal, over=True)
        asks = [Ask(form.title, list(self._own(form))) for form in scene.forms]
        living = [played.names[seat] for seat in self.adviser.story(scene.record).living]
        part = "make your side's moves" if played.card in self.adviser.liars else "lead the Village"
        you = self._you() + f" You {part}." * (played.card is not None)
        return Board(
            self._heading(scene.record), asks, log, you, [("Alive", ", ".join(living))], news
        )

    def _own(self, form: Form) -> Iterator[Choice]:
        for choice in _choices(form.fields, form.step == "claims"):
            moves = choice.label == form.title
            options = [*map(self._sentence, choice.options)] if moves else choice.options
            yield msgspec.structs.replace(choice, options=options)

    def step(self, ask: int, picks: Picks) -> str:
        entry = self._coach.scene(self._played).forms[ask].entry(picks)
        return self._coach.play(self._played, entry).to_json().decode()

    def counsel(self) -> Counsel:
        scene = self._coach.scene(self._played)
        return self._counsel(scene.record, scene.forms)

    def review(self) -> Review:
        return Review(self._coach.review(self._played), "the game")
