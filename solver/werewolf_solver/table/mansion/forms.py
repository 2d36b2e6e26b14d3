"""The entries that can come next, as data that a page can turn into buttons.

A form is a list of fields, each with options of which one is picked. Not every combination is
possible: `Adviser.enter` says why one is not.
"""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import talk
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_solver.table.mansion.checks import QUESTIONS
from werewolf_solver.table.mansion.entries import entry_of
from werewolf_solver.table.mansion.names import Names
from werewolf_solver.table.mansion.record import VERDICTS, WINNERS, WINS, Entry, Step
from werewolf_solver.table.mansion.story import Story, of_kind


class Option(msgspec.Struct, frozen=True):
    """One button. An option without facts means that there is nothing to tell."""

    label: str
    facts: Facts = ()


class Field(msgspec.Struct, frozen=True):
    """A choice of one option. One that `needs` a fact applies only once that has been picked."""

    label: str
    options: tuple[Option, ...]
    needs: Fact | None = None


class Form(msgspec.Struct, frozen=True):
    """One kind of entry. An `aside` is not what the game is waiting for, but may happen now."""

    step: Step
    title: str
    fields: tuple[Field, ...]
    aside: bool = False

    def entry(self, picks: Sequence[int]) -> Entry:
        """The entry for the place of one option in each field."""
        if len(picks) != len(self.fields):
            raise InputError(f"This form has {len(self.fields)} fields, not {len(picks)}.")
        facts: set[Fact] = set()
        for field, pick in zip(self.fields, picks, strict=True):
            if field.needs is None or field.needs in facts:
                if not 0 <= pick < len(field.options):
                    raise InputError(f"Pick one of the options of {field.label}.")
                facts.update(field.options[pick].facts)
        return entry_of(self.step, facts)


class Forms:
    """The forms of one story."""

    def __init__(self, story: Story, names: Names) -> None:
        self._story, self._rules, self._names = story, story.rules, names

    def all(self, winners: Iterable[int], seat: int | None) -> list[Form]:
        """What the game waits for, first. `winners` are the sides that may just have won."""
        story, step = self._story, self._story.step
        if step == "over":
            return []
        forms = [Form(step, QUESTIONS[step], tuple(getattr(self, f"_{step}")()))]
        if step == "execute":
            forms += self._namings()
        if story.day and step != "claims":
            fields = tuple(self.claims(story.living, None))
            forms.append(Form("claims", "A late claim, or one taken back", fields, aside=True))
        if seat is not None:
            forms += [Form("secret", one.label, (one,), aside=True) for one in self._secrets(seat)]
        return [*forms, *ending(winners)]

    def players(self, fact: Fact, seats: Iterable[int], none: str = "") -> tuple[Option, ...]:
        """An option for each seat, which fills the fact's first gap; first, one for none."""
        gap = "seat" if fact.seat == NOBODY else "other"
        options = [Option(self._names[s], (fact._replace(**{gap: s}),)) for s in seats]  # type: ignore[arg-type]
        options = [one for one in options if one.facts[0].seat != one.facts[0].other]
        return (*[Option(none)] * bool(none), *options)

    def _claims(self) -> Iterator[Field]:
        return self.claims(self._story.living, self._story.coming if self._story.day else None)

    def claims(self, seats: Iterable[int], roles: Sequence[str] | None) -> Iterator[Field]:
        """A field for each of these seats, and those of the pasts of these roles, or of any."""
        story, rules = self._story, self._rules
        every = dict.fromkeys([VILLAGER, *(role for role in rules.deck if role not in rules.side)])
        for seat in seats:
            held = story.claims[seat]
            others = [role for role in every if role != held] if roles is None else roles
            claims = [Fact(say.CLAIMS, seat, word=role) for role in others if role != held]
            bound = held in story.coming and story.step == "claims"
            own = Fact(say.CLAIMS, seat, word=held)
            options = [Option(held, (own,) * bound), *(Option(f.word, (f,)) for f in claims)]
            yield Field(self._names[seat], tuple(options))
            for claim in [own] * bound + claims:
                for kind in story.past_kinds(claim.word):
                    yield self._past(Fact(kind, seat), claim.word, claim)

    def _past(self, fact: Fact, role: str, needs: Fact | None) -> Field:
        names, kind, seat = self._names, fact.kind, fact.seat
        words = talk.findings(self._rules, role) if "{2}" in kind else ("",)
        others = [at for at in range(len(names)) if at != seat] if "{1}" in kind else [NOBODY]
        options = [
            Option(": ".join([names[at]] * (at != NOBODY) + [word] * bool(word)), (told,))
            for at in others
            for word in words
            for told in [Fact(kind, seat, at, word)]
        ]
        label = kind.replace(" as {2}", "").format(names[seat], "whom", "what")
        return Field(label, (*[Option("Not told")] * ("{2}" in kind), *options), needs)

    def _killing(self, kind: str, label: str, more: Sequence[Option] = ()) -> Iterator[Field]:
        options = self.players(Fact(kind), self._story.living)
        yield Field(label, (*options, *more))
        yield from (field for option in options for field in self._shown(option.facts[0]))

    def _shown(self, death: Fact) -> Iterator[Field]:
        rules, reveal = self._rules, self._story.config.reveal_roles
        roles = [role for role in dict.fromkeys(rules.deck) if reveal or rules.cards[role].shoots]
        if roles:
            cards = [Option(role, (Fact(say.IS, death.seat, word=role),)) for role in roles]
            label = f"The card that {self._names[death.seat]} shows"
            yield Field(label, (*[Option("None")] * (not reveal), *cards), death)

    def _execute(self) -> Iterator[Field]:
        return self._killing(say.EXECUTE, "Executed", [Option("Nobody", (Fact(say.SKIP),))])

    def _namings(self) -> Iterator[Form]:
        moves, names = self._story.moves(), self._names
        for title, kinds in (
            ("Call a role", (say.CALL,)),
            ("Challenge a player", (say.CHALLENGE,)),
            ("Put a name to a split vote", (say.ACCUSE, say.ACCUSE_NOBODY)),
        ):
            if found := [move for move in moves if of_kind(move, *kinds)]:
                labels = [f.word or ("Nobody" if f.seat < 0 else names[f.seat]) for (f,) in found]
                yield Form("execute", title, (Field(title, tuple(map(Option, labels, found))),))

    def _vote(self) -> Iterator[Field]:
        yield from self._execute()
        if self._rules.counted:
            for seat in self._story.living:
                against = Option("Dissents", (Fact(say.DISSENTS, seat),))
                yield Field(self._names[seat], (Option("With the plan"), against))
            targets = self.players(Fact(say.VOTE), self._story.living, "No dissent")
            nobody = Option("Nobody", (Fact(say.VOTE_NOBODY),))
            yield Field("The dissenters point at", (*targets, nobody))

    def _answer(self) -> Iterator[Field]:
        seat, roles = self._story.pending[-1].seat, [VILLAGER, *self._story.callable]
        answers = [Option(role, (Fact(say.ANSWERS, seat, word=role),)) for role in roles]
        yield Field(f"{self._names[seat]} answers", tuple(answers))

    def _shoot(self) -> Iterator[Field]:
        return self._killing(say.SHOOT, "Shot")

    def _orders(self) -> Iterator[Field]:
        story, barred = self._story, self._story.position.memory
        for seat in story.ordered:
            order = Fact(self._rules.night[story.claims[seat]], seat)
            targets = [at for at in story.living if order._replace(other=at) not in barred]
            label = order.kind.format(self._names[seat], "").strip()
            yield Field(label, self.players(order, targets, "No order"))
        if story.has_shortlist:
            everyone = Option("Everyone", (Fact(say.EVERYONE_SHORTLISTED),))
            one = self.players(Fact(say.SHORTLISTED), story.living)
            yield Field("The Knight's shortlist", (everyone, *one))
            for first in one:
                rest = (other for other in one if other != first)
                yield Field("Also on it", (Option("Nobody else"), *rest), first.facts[0])

    def _dawn(self) -> Iterator[Field]:
        for seat in self._story.living:
            death = Fact(say.ONE_DIES, seat)
            yield Field(self._names[seat], (Option("Lives"), Option("Died", (death,))))
            yield from self._shown(death)

    def _reports(self) -> Iterator[Field]:
        return self.reports(self._story.reporters)

    def reports(self, seats: Iterable[int]) -> Iterator[Field]:
        """A field for each report, and one for each Seer's target that is not known."""
        story = self._story
        known = {w.seat for w in story.words if (w.kind, w.when) == (say.LOOKS, story.day - 1)}
        for seat in seats:
            role, name = story.claims[seat], self._names[seat]
            words = talk.findings(self._rules, role)
            said = [Option(word, (Fact(say.SAYS, seat, word=word),)) for word in words]
            yield Field(f"{name} says", (Option("Nothing"), *said))
            if self._rules.night.get(role) == say.LOOKS and seat not in known:
                targets = self.players(Fact(say.LOOKS, seat), range(len(self._names)), "Not told")
                yield Field(f"{name} looked at", targets)

    def _secrets(self, seat: int) -> Iterator[Field]:
        story, rules = self._story, self._rules
        card = rules.cards[story.secrets[0].answer]
        others = [at for at in range(len(self._names)) if at != seat]
        fellows = [role for role in rules.deck if rules.cards[role].side == card.side]
        fellows.remove(card.name)
        for role in dict.fromkeys(fellows if card.lies else [card.name] * card.in_pairs):
            yield Field(f"Your partner, the {role}", self.players(Fact(say.IS, word=role), others))
        if card.counts_as == "Werewolf" and story.is_night:
            yield Field("Your attack", self.players(Fact(say.ATTACK), story.living))
            if story.config.visible_guard:
                rooms = self.players(Fact(say.LOCKED), story.living)
                yield Field("The locked room", (Option("None", (Fact(say.UNLOCKED),)), *rooms))
        if card.lies or story.claims[seat] == card.name:
            return
        if card.night == say.GUARDS and story.is_night:
            yield Field("Your guard", self.players(Fact(say.GUARDS, seat), story.living))
        for kind in [kind for kind in story.past_kinds(card.name) if "{2}" in kind][-1:]:
            field = self._past(Fact(kind, seat), card.name, None)
            yield Field(field.label, field.options[1:])


def ending(winners: Iterable[int]) -> list[Form]:
    """The form that says who has won, if any of these sides may have."""
    options = [Option(VERDICTS[side], (Fact(WINS, word=WINNERS[side]),)) for side in winners]
    field = Field(QUESTIONS["over"], tuple(options))
    return [Form("over", "The game has ended", (field,), aside=True)] if options else []
