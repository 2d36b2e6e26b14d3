"""Why an entry cannot come next, whatever the deal."""

from collections import Counter
from typing import Final

from werewolf_models.errors import InputError, quoted
from werewolf_models.mansion import facts as say
from werewolf_models.mansion import talk
from werewolf_models.mansion.facts import NOBODY, NOT_WEREWOLF, VILLAGER, WEREWOLF, Fact, Facts
from werewolf_solver.table.mansion.names import Names, listed
from werewolf_solver.table.mansion.record import WINNERS, WINS, Entry, Step
from werewolf_solver.table.mansion.story import Story, number_in, of_kind

_VOTES: Final = (say.DISSENTS, say.VOTE, say.VOTE_NOBODY)
_KILLING: Final = (say.EXECUTE, say.SKIP, say.IS, *_VOTES)
_NAMING: Final = (say.ACCUSE, say.ACCUSE_NOBODY, say.CALL, say.CHALLENGE)
_KINDS: Final[dict[Step, tuple[str, ...]]] = {
    "claims": (say.CLAIMS, say.VOUCHES, say.NAMES, say.SAW, say.FOUND),
    "execute": (*_KILLING, *_NAMING),
    "answer": (say.ANSWERS,),
    "vote": _KILLING,
    "shoot": (say.SHOOT, say.IS),
    "orders": (say.LOOKS, say.GUARDS, say.SHORTLISTED, say.EVERYONE_SHORTLISTED),
    "dawn": (say.ONE_DIES, say.IS),
    "reports": (say.SAYS, say.LOOKS),
    "over": (WINS,),
    "secret": (say.IS, say.ATTACK, say.LOCKED, say.UNLOCKED, say.SAW, say.FOUND, say.GUARDS),
}
QUESTIONS: Final[dict[Step, str]] = {
    "claims": "The claims other than Villager",
    "execute": "Who is executed",
    "answer": "The answer to the challenge",
    "vote": "Who is executed",
    "shoot": "Who is shot",
    "orders": "The orders given",
    "dawn": "Who died in the night",
    "reports": "The reports",
    "over": "Who has won",
    "secret": "What only you know",
}


def check(story: Story, entry: Entry, names: Names, seat: int | None) -> None:
    """Raise InputError unless the entry has a form that can come next. `seat` is the advised."""
    for fact in entry.facts:
        _check_form(story, entry.step, fact)
    if entry.facts != tuple(sorted(set(entry.facts))):
        raise InputError("An entry's facts must be sorted, and each must come once.")
    while (implied := story.implied(entry)) is not None and implied.step != "execute":
        story = story.after(implied)
    aside = entry.step in ("secret", "over") or (entry.step == "claims" and story.day > 0)
    if story.step == "over" or (entry.step != story.step and not aside):
        asked = "The game is over." if story.step == "over" else f"First: {QUESTIONS[story.step]}."
        raise InputError(f"That cannot come now. {asked}")
    _Check(story, names, entry.facts, seat).of(entry.step)


def _check_form(story: Story, step: Step, fact: Fact) -> None:
    kind, seats = say.unnumbered(fact.kind), range(len(story.rules.deck))
    fits = kind in _KINDS[step] and "#" not in fact.kind and ("{2}" in kind) == bool(fact.word)
    for gap, seat in (("{0}", fact.seat), ("{1}", fact.other)):
        fits &= seat in seats if gap in kind else seat == NOBODY
    if not fits:
        raise InputError(f"{quoted(fact.kind)} with these players is no part of the step {step}.")


class _Check:
    def __init__(self, story: Story, names: Names, facts: Facts, seat: int | None) -> None:
        self._story, self._rules, self._names = story, story.rules, names
        self._facts, self._seat = facts, seat

    def of(self, step: Step) -> None:
        names, facts = self._names, self._facts
        for (kind, seat), count in Counter(fact[:2] for fact in facts).items():
            if count > 1:
                who = "That" if seat == NOBODY else names[seat]
                raise InputError(f"{who} is entered twice.")
            if seat in self._story.dead and step != "secret" and kind != say.ATTACK:
                raise InputError(f"{names[seat]} is already dead.")
        for fact in facts:
            if fact.seat == fact.other != NOBODY:
                raise InputError(f"The target of {names[fact.seat]} must be another player.")
            if fact.kind == say.IS and fact.word not in self._rules.deck:
                raise InputError(f"There is no {quoted(fact.word)} in this deck.")
        getattr(self, f"_{step}")()

    def _over(self) -> None:
        if len(self._facts) != 1 or self._facts[0].word not in WINNERS or not self._story.dead:
            raise InputError("That cannot be: by all that was entered, the game goes on.")

    def _claims(self) -> None:
        story, rules, names = self._story, self._rules, self._names
        roles = list(dict.fromkeys([VILLAGER, *(r for r in rules.deck if r not in rules.side)]))
        made = {fact.seat: fact.word for fact in of_kind(self._facts, say.CLAIMS)}
        if not made and story.step != "claims":
            raise InputError("Name a player and the role that they claim.")
        for seat, role in made.items():
            if role not in roles:
                every = listed(roles, "or")
                raise InputError(f"{names[seat]} cannot claim {role}: the claims are {every}.")
            links = {say.NAMES, say.VOUCHES}.intersection(story.past_kinds(role))
            if story.step == "claims" and links - {f.kind for f in self._facts if f.seat == seat}:
                raise InputError(f"Each claimed {role}, and nobody else, names another player.")
        for fact in self._facts:
            if fact.kind != say.CLAIMS:
                self._past(fact, made.get(fact.seat, VILLAGER))
        claims = Counter((dict(enumerate(story.claims)) | made).values())
        del claims[VILLAGER]
        liars = sum(role in rules.side for role in rules.deck)
        if (claims - Counter(rules.deck)).total() > liars:
            raise InputError(f"That is too many claims: at most {liars} can be false.")

    def _past(self, fact: Fact, role: str) -> None:
        story, name = self._story, self._names[fact.seat]
        if fact.kind not in story.past_kinds(role):
            raise InputError(f"A {role} has no such past to tell: {self._names.tell([fact])}.")
        if fact.word and fact.word not in (answers := talk.findings(self._rules, role)):
            raise InputError(f"{name} can say {listed(answers, 'or')}.")
        if fact.word in (WEREWOLF, NOT_WEREWOLF) and fact.other != NOBODY:
            self._alive_on(number_in(fact), fact.other)

    def _alive_on(self, night: int, seat: int) -> None:
        for event in self._story.events:
            if (event.kind, event.number) == (say.ATTACK, night):
                return
            if seat in event.dead:
                raise InputError(f"{self._names[seat]} is already dead on night {night}.")

    def _execute(self) -> None:
        story, naming = self._story, of_kind(self._facts, *_NAMING)
        accusing = of_kind(naming, say.ACCUSE, say.ACCUSE_NOBODY)
        if accusing and not self._rules.counted:
            raise InputError("These rules count no votes: enter who is executed.")
        if len(naming) > 1 or (naming and not accusing and len(self._facts) > 1):
            raise InputError("Enter one move at a time.")
        if naming != accusing and naming not in story.moves():
            if not story.callable:
                raise InputError("No role is waiting to be called. Enter any claim as it is made.")
            if naming[0].kind == say.CALL:
                raise InputError(f"The roles that can be called: {listed(story.callable)}.")
            raise InputError("Only a player who has claimed no role can be challenged.")
        if naming != self._facts or not naming:
            self._vote()

    def _vote(self) -> None:
        killing = of_kind(self._facts, say.EXECUTE, say.SKIP)
        if len(killing) != 1:
            raise InputError("One player is executed each day.")
        self._shown(of_kind(killing, say.EXECUTE))

    def _shoot(self) -> None:
        if len(shots := of_kind(self._facts, say.SHOOT)) != 1:
            raise InputError("One player is shot.")
        self._shown(shots)

    def _dawn(self) -> None:
        if len(deaths := of_kind(self._facts, say.ONE_DIES)) > 2:
            raise InputError("At most two die in a night: one attacked, and one by a look.")
        self._shown(deaths)

    def _shown(self, deaths: Facts) -> None:
        dead = {fact.seat for fact in deaths}
        shown = {fact.seat for fact in of_kind(self._facts, say.IS)}
        if shown - dead:
            raise InputError("Only the dead show their cards.")
        if self._story.config.reveal_roles and dead - shown:
            name = self._names[min(dead - shown)]
            raise InputError(f"Add the card that {name} shows, like this: {name} {VILLAGER}")

    def _answer(self) -> None:
        seat, answers = self._story.pending[-1].seat, [VILLAGER, *self._story.callable]
        if self._facts not in [(Fact(say.ANSWERS, seat, word=word),) for word in answers]:
            raise InputError(f"{self._names[seat]} can answer {listed(answers, 'or')}.")

    def _orders(self) -> None:
        story, names = self._story, self._names
        for fact in of_kind(self._facts, say.LOOKS, say.GUARDS):
            if self._rules.night.get(story.claims[fact.seat]) != fact.kind:
                raise InputError(f"{names[fact.seat]} has claimed no role that gets such an order.")
            if fact.other in story.dead:
                raise InputError(f"{names[fact.other]} is already dead.")
            if fact in story.position.memory:
                raise InputError(
                    f"{names.tell([fact])} was last night's order, and may not repeat."
                )
        shortlist = [fact.seat for fact in self._facts if fact.other == NOBODY]
        if shortlist and say.GUARDS not in self._rules.holder:
            raise InputError("A shortlist is for a hidden Knight, and this deck has no Knight.")
        if len(shortlist) > (1 if NOBODY in shortlist else 2):
            raise InputError("End with a shortlist of one player, two or everyone.")

    def _reports(self) -> None:
        story, names = self._story, self._names
        for fact in self._facts:
            role = story.claims[fact.seat]
            if fact.seat not in story.reporters:
                raise InputError(f"{names[fact.seat]} has no report to make.")
            if fact.kind == say.LOOKS and self._rules.night.get(role) != say.LOOKS:
                raise InputError(f"{names[fact.seat]} has claimed no role that looks.")
            if fact.kind == say.LOOKS:
                self._alive_on(story.day - 1, fact.other)
            elif fact.word not in (answers := talk.findings(self._rules, role)):
                raise InputError(f"{names[fact.seat]} can say {listed(answers, 'or')}.")

    def _secret(self) -> None:
        story, rules, seat = self._story, self._rules, self._seat
        if seat is None or not self._facts:
            raise InputError("Only a seat has secrets: name yours with --as NAME=CARD.")
        card = rules.cards[story.secrets[0].answer]
        wolf, night = card.counts_as == "Werewolf", story.day if story.is_night else story.day - 1
        for fact in self._facts:
            kind = say.unnumbered(fact.kind)
            if kind == say.IS:
                other = rules.cards[fact.word]
                fits = (card.lies and other.side == card.side) or (card.in_pairs and other == card)
            elif kind in (say.SAW, say.FOUND):
                fits = fact.seat == seat and not card.lies
                self._past(fact, card.name)
            else:
                fits = (fact.seat, card.night) == (seat, kind) if kind == say.GUARDS else wolf
                self._alive_on(night, fact.other if kind == say.GUARDS else fact.seat)
            if not fits:
                raise InputError(f"A {card.name} cannot know this: {self._names.tell([fact])}.")
