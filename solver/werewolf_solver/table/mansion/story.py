"""What the entries of a game add up to: who is dead, what stands claimed, and what comes next.

A story takes whatever happened, also where the config's model of talk does not allow it, and notes
each such departure. It knows nothing of the deal.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import msgspec

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import DEAD, NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import Rules, with_count
from werewolf_solver.table.mansion.record import Entry, Step

game_of = lru_cache(maxsize=64)(Mansion)


class Word(NamedTuple):
    """An order, a finding or a name, which counts in the deals where its seat is honest."""

    entry: int
    kind: str
    seat: int
    when: int = 0
    """The night or, for a Medium's finding, the execution."""
    other: int = NOBODY
    answer: str = ""


class Event(NamedTuple):
    """An execution, a day without one, a shot, or a night, whose kind is ATTACK."""

    entry: int
    kind: str
    number: int
    dead: tuple[int, ...]
    shown: Facts
    dissent: tuple[int, ...] = ()

    @property
    def move(self) -> Fact:
        """The move of the rules, unless it is a night."""
        return Fact(self.kind, self.dead[0] if self.dead else NOBODY)


class Out(NamedTuple):
    """A role whose holder has had to claim it, unless among the first so many dead."""

    entry: int
    role: str
    deaths: int


def of_kind(facts: Iterable[Fact], *kinds: str) -> Facts:
    """The facts of some kinds, whatever their numbers."""
    return tuple([fact for fact in facts if say.unnumbered(fact.kind) in kinds])


def number_in(fact: Fact) -> int:
    """The night or the execution that a fact of a past is about."""
    return int(fact.kind.rpartition(" ")[2])


@dataclass(frozen=True)
class Story:
    """A game after `told` entries. `step` is what comes next."""

    config: MansionConfig
    step: Step
    told: int = 0
    day: int = 0
    """0 until the first claims are made."""
    events: tuple[Event, ...] = ()
    words: tuple[Word, ...] = ()
    """Those of kind CLAIMS are the claims that stand, and those of kind ANSWERS deny a role."""
    secrets: tuple[Word, ...] = ()
    """What only the advised seat knows."""
    out: tuple[Out, ...] = ()
    coming: tuple[str, ...] = ()
    """The roles that are to be claimed now."""
    pending: Facts = ()
    """Today's call, challenge, answer or accusation, or tonight's orders."""
    winner: str = ""
    departure: str = ""
    """How the last step left the config's model, if it did."""

    @classmethod
    def start(cls, config: MansionConfig, seat: int | None = None, card: str | None = None) -> Self:
        """The game before anything has happened. A seat's first secret is its card."""
        rules = game_of(config).rules
        own = () if seat is None or card is None else (Word(-1, say.IS, seat, answer=card),)
        story = cls(config, "claims", secrets=own, coming=rules.claimable[1:])
        if rules.opening and (config.opening_night == "full" or rules.frail):
            return replace(story, step="dawn")
        return replace(story, events=(Event(-1, say.ATTACK, 0, (), ()),) * rules.opening)

    @property
    def rules(self) -> Rules:
        """The config's rules."""
        return game_of(self.config).rules

    @property
    def dead(self) -> list[int]:
        """In the order of their deaths."""
        return [seat for event in self.events for seat in event.dead]

    @property
    def living(self) -> list[int]:
        """The seats of the living."""
        dead = self.dead
        return [seat for seat in range(len(self.rules.deck)) if seat not in dead]

    @property
    def claims(self) -> tuple[str, ...]:
        """Each seat's claim as it stands, the dead's too."""
        made = {word.seat: word.answer for word in self.words if word.kind == say.CLAIMS}
        return tuple([made.get(seat, VILLAGER) for seat in range(len(self.rules.deck))])

    @property
    def nights(self) -> list[int]:
        """The numbers of the nights that are over."""
        return [event.number for event in self.events if event.kind == say.ATTACK]

    @property
    def executed(self) -> list[int]:
        """The executed, in order."""
        return [event.dead[0] for event in self.events if event.kind == say.EXECUTE]

    @property
    def skips(self) -> int:
        """How many days have had no execution."""
        return sum(event.kind == say.SKIP for event in self.events)

    @property
    def is_night(self) -> bool:
        """Whether the night's deaths are yet to be told."""
        return self.step in ("orders", "dawn")

    def is_hidden(self, role: str | None) -> bool:
        """Whether a role is in the deck and not out."""
        return role is not None and all(one.role != role for one in self.out)

    @property
    def callable(self) -> list[str]:
        """The roles that the plan may still call."""
        late = self.rules.late
        return [role for role in late if late[role] == "called" and self.is_hidden(role)]

    @property
    def ordered(self) -> list[int]:
        """The living who claim a power."""
        claims = self.claims
        return [seat for seat in self.living if claims[seat] in self.rules.night]

    @property
    def has_shortlist(self) -> bool:
        """Whether the night's orders end with a shortlist."""
        return self.is_hidden(self.rules.holder.get(say.GUARDS))

    def owed(self, seat: int) -> Word | None:
        """The report that a living player has yet to make this morning, without its answer."""
        kind = self.rules.report.get(self.claims[seat])
        days = [event for event in self.events if event.kind in (say.EXECUTE, say.SKIP)]
        if kind is None or not days or (kind == say.MEDIUM_FOUND and not days[-1].dead):
            return None
        when = self.day - 1 if kind == say.SEER_FOUND else days[-1].number
        made = any(word[1:4] == (kind, seat, when) for word in self.words)
        return None if made else Word(self.told, kind, seat, when)

    @property
    def reporters(self) -> list[int]:
        """Those who have yet to report this morning."""
        return [seat for seat in self.living if self.owed(seat)]

    @property
    def position(self) -> Position:
        """What the Village's choices depend on, in the steps in which it has some."""
        rules, living = self.rules, self.living
        claims = tuple([claim if at in living else DEAD for at, claim in enumerate(self.claims)])
        memory = [Fact(say.HIDDEN, word=role) for role in rules.late if self.is_hidden(role)]
        if not self.config.repeat_guard:
            last = [word for word in self.words if word.when == self.day - 1]
            memory += [Fact(w.kind, w.seat, w.other) for w in last if w.kind == say.GUARDS]
        left = max(0, self.config.skips - self.skips)
        phase = {"orders": Phase.ORDER, "shoot": Phase.SHOOT}.get(self.step, Phase.EXECUTE)
        return Position(phase, claims, claims, (), with_count(tuple(memory), say.SKIPS_LEFT, left))

    def moves(self) -> list[Facts]:
        """The Village's moves in the next step."""
        config = self.config
        if self.step == "orders":
            days = "never" if self.has_shortlist else 1
            config = msgspec.structs.replace(config, knight_claims_on=days, talk="open")
        return game_of(config).actions(self.position)

    def steps(self, entry: Entry) -> Iterator[tuple[Entry, Self]]:
        """The steps that an entry implies, ending with itself, each with the story after it."""
        story = self
        while (implied := story.implied(entry)) is not None:
            story = story._take(implied)
            yield implied, story
        yield entry, replace(story._take(entry), told=self.told + 1)

    def after(self, entry: Entry) -> Self:
        """The story with one more entry, which must have passed `checks`."""
        return [story for _, story in self.steps(entry)][-1]

    def implied(self, entry: Entry) -> Entry | None:
        """The step that must have passed, with nothing to tell, if this entry is to come now."""
        match self.step, entry.step:
            case ("orders", "dawn") | ("reports", "execute"):
                return Entry(self.step)
            case "claims", "execute" if self.day:
                return Entry("claims")
            case "dawn", "claims" if not self.day and self.config.opening_night == "look":
                return Entry("dawn")
            case "execute", "execute" if self.rules.counted:
                for fact in of_kind(entry.facts, say.EXECUTE, say.SKIP):
                    kind = say.ACCUSE if fact.kind == say.EXECUTE else say.ACCUSE_NOBODY
                    named = of_kind(entry.facts, say.ACCUSE, say.ACCUSE_NOBODY)
                    return Entry("execute", named or (Fact(kind, fact.seat),))
        return None

    def _take(self, entry: Entry) -> Self:
        story, facts = replace(self, departure=""), entry.facts
        if entry.step == "secret":
            return replace(story, secrets=(*self.secrets, *self._words(facts)))
        if entry.step == "over":
            return replace(story, step="over", winner=facts[0].word)
        if entry.step == "claims":
            return story._claimed(facts)
        if self.step == "orders":
            words = (*self.words, *self._words(facts))
            return replace(story, step="dawn", words=words, pending=facts)
        if self.step == "reports":
            return story._reported(facts)
        if self.step == "dawn" or of_kind(facts, say.EXECUTE, say.SKIP, say.SHOOT):
            return story._killed(facts)
        return story._named(facts[0])

    def _words(self, facts: Facts) -> Iterator[Word]:
        """Targets are tonight's until the dawn is told, and last night's from then on."""
        night = self.day if self.is_night else max(self.nights, default=0)
        for fact in facts:
            kind, seat, other, answer = fact
            if say.unnumbered(kind) == say.SAW:
                yield Word(self.told, say.LOOKS, seat, number_in(fact), other)
                yield Word(self.told, say.SEER_FOUND, seat, number_in(fact), answer=answer)
            elif say.unnumbered(kind) == say.FOUND:
                yield Word(self.told, say.MEDIUM_FOUND, seat, number_in(fact), answer=answer)
            elif kind in (say.SHORTLISTED, say.ATTACK, say.LOCKED, say.UNLOCKED):
                yield Word(self.told, kind, NOBODY, night, seat)
            elif kind != say.EVERYONE_SHORTLISTED:
                when = night if kind in (say.LOOKS, say.GUARDS) else 0
                yield Word(self.told, kind, seat, when, other, answer)

    def _claimed(self, facts: Facts) -> Self:
        before, due = self.claims, self.step == "claims"
        made = {fact.seat: fact.word for fact in of_kind(facts, say.CLAIMS)}
        changed = {seat for seat, role in made.items() if role != before[seat]}
        made |= {f.seat: f.word for f in of_kind(self.pending, say.ANSWERS) if f.seat not in made}
        new = [word for word in self._words(facts) if made[word.seat] != VILLAGER]
        retold = {word[1:4] for word in new}
        kept = [word for word in self.words if word.seat not in changed and word[1:4] not in retold]
        story = replace(self, words=(*kept, *new))
        claims, deaths = story.claims, len(self.dead)
        out = {one.role: one for one in self.out if one.role in claims or one.role not in before}
        unclaimed = [role for role in self.coming if role not in claims and not deaths]
        for role in (*self.coming, *(made[seat] for seat in sorted(changed))):
            if role != VILLAGER and role not in unclaimed:
                out[role] = Out(self.told, role, deaths)
        unasked = {made[seat] for seat in changed} - set(self.coming)
        cause = ""
        if any(before[seat] != VILLAGER for seat in changed):
            cause = "a claim was taken back"
        elif unasked or not due:
            cause = f"a claim of {min(unasked, default='a role')} came out of turn"
        elif unclaimed:
            cause = f"nobody claimed {unclaimed[0]}"
        elif not all(story.has_whole_past(seat) for seat in made if claims[seat] != VILLAGER):
            cause = "a claim came without its whole past"
        story = replace(story, out=tuple(out.values()), departure=cause)
        if due:
            return replace(story, step="execute", day=max(1, self.day), coming=(), pending=())
        if self.step in ("answer", "vote"):
            return replace(story, step="execute", pending=())
        if self.step == "orders" or (self.step == "dawn" and not self.pending):
            return story._dusk()
        return story

    def past_kinds(self, role: str) -> list[str]:
        """The kinds of the facts that come with a claim of a role now, in order."""
        card = self.rules.cards[role]
        if card.report == say.MEDIUM_FOUND:
            return [say.numbered(say.FOUND, at + 1) for at in range(len(self.executed))]
        if card.report == say.SEER_FOUND:
            looks = [say.numbered(say.SAW, night) for night in self.nights]
            return [say.NAMES] * self.config.first_night_look + looks
        return [say.VOUCHES] * card.in_pairs

    def has_whole_past(self, seat: int) -> bool:
        """Whether a claimant has told all that comes with the claim."""
        kinds = (say.NAMES, say.VOUCHES, say.SEER_FOUND, say.MEDIUM_FOUND)
        told = sum(word.seat == seat and word.kind in kinds for word in self.words)
        return told == len(self.past_kinds(self.claims[seat]))

    def _named(self, fact: Fact) -> Self:
        """A call, a challenge, its answer or an accusation."""
        story = replace(self, pending=(*self.pending, fact))
        if fact.kind == say.CHALLENGE:
            return replace(story, step="answer")
        if fact.word in ("", VILLAGER):
            roles = self.callable if fact.word else []
            denials = [Word(self.told, say.ANSWERS, fact.seat, answer=role) for role in roles]
            return replace(story, step="vote", words=(*self.words, *denials))
        bound = [Word(self.told, say.CLAIMS, fact.seat, answer=fact.word)] * (fact.seat != NOBODY)
        return replace(story, step="claims", coming=(fact.word,), words=(*self.words, *bound))

    def _killed(self, facts: Facts) -> Self:
        deaths = of_kind(facts, say.ONE_DIES, say.EXECUTE, say.SKIP, say.SHOOT)
        dead = tuple(sorted(fact.seat for fact in deaths if fact.seat != NOBODY))
        kind = say.ATTACK if self.step == "dawn" else deaths[0].kind
        number = self.day if kind == say.ATTACK else len(self.executed) + 1
        dissent, cause = tuple([fact.seat for fact in of_kind(facts, say.DISSENTS)]), ""
        if not self.rules.counted or 2 * len(dissent) < len(self.living):
            dissent = ()  # So few change nothing, and the plan ignores them.
        if self.step == "vote" and self.pending[-1].seat != deaths[0].seat and not dissent:
            cause = "the vote went against the plan"
        if kind == say.SKIP and self.skips >= self.config.skips:
            cause = "a day passed without an execution"
        event = Event(self.told, kind, number, dead, of_kind(facts, say.IS), dissent)
        story = replace(self, events=(*self.events, event), pending=(), departure=cause)
        if any(self.rules.cards[fact.word].shoots for fact in event.shown):
            return replace(story, step="shoot")
        last = next(one for one in reversed(story.events) if one.kind != say.SHOOT)
        return story._morning() if last.kind == say.ATTACK else story._dusk()

    def _dusk(self) -> Self:
        return replace(self, step="orders" if self.ordered or self.has_shortlist else "dawn")

    def _morning(self) -> Self:
        if not self.day:
            return replace(self, step="claims")
        story = replace(self, step="reports", day=self.day + 1)
        return story if story.reporters else story._day()

    def _reported(self, facts: Facts) -> Self:
        """A Seer may also say whom they really looked at."""
        new = list(self._words(of_kind(facts, say.LOOKS)))
        given = {(*word[1:4], word.other) for word in self.words}
        strayed = any((*word[1:4], word.other) not in given for word in new)
        kept = [word for word in self.words if all(word[1:4] != one[1:4] for one in new)]
        for fact in of_kind(facts, say.SAYS):
            if owed := self.owed(fact.seat):
                new.append(owed._replace(answer=fact.word))
        story = replace(self, words=(*kept, *new))
        cause = "a report is missing" if story.reporters else ""
        return replace(story, departure="a Seer chose a target" if strayed else cause)._day()

    def _day(self) -> Self:
        late = self.rules.late
        due = tuple([role for role in late if late[role] == self.day and self.is_hidden(role)])
        return replace(self, step="claims" if due else "execute", coming=due)
