"""Between entries and what the rules say is observed, which is what a table asks about."""

from collections.abc import Iterator

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_solver.table.mansion.record import Entry
from werewolf_solver.table.mansion.story import Story, of_kind

DECISIONS = ("execute", "orders", "shoot")
"""The steps in which the Village decides."""
_CHOICES = (
    say.EXECUTE,
    say.SKIP,
    say.SHOOT,
    say.ACCUSE,
    say.ACCUSE_NOBODY,
    say.CALL,
    say.CHALLENGE,
)
_SHORTLISTS = (say.SHORTLISTED, say.EVERYONE_SHORTLISTED)


def move_in(story: Story, entry: Entry) -> Facts | None:
    """The Village's move in the next step, if it has one."""
    if entry.step != story.step or story.step not in DECISIONS:
        return None
    if story.step != "orders":
        return of_kind(entry.facts, *_CHOICES)
    unlisted = story.has_shortlist and not of_kind(entry.facts, *_SHORTLISTS)
    return tuple(sorted((*entry.facts, *[Fact(say.EVERYONE_SHORTLISTED)] * unlisted)))


def observed(story: Story, entry: Entry, after: Story) -> Facts:
    """What the Village observes in one step that keeps to the config's model."""
    heard: list[Fact] = []
    if entry.step == "claims":
        heard += claims_made(story, entry.facts, story.living)
        heard += [Fact(say.COMES_OUT, word=role) for role in story.coming if story.day]
    elif entry.step == "reports":
        heard += of_kind(entry.facts, say.SAYS)
    elif len(after.events) > len(story.events):
        heard += _deaths(story, entry, after)
    elif entry.step == "answer":
        heard += after.pending
        if after.step == "vote" and story.rules.counted:
            heard.append(Fact(say.ACCUSE, entry.facts[0].seat))
    elif entry.step == "execute" and after.step != "answer":
        heard += entry.facts
    if story.step == "execute" and story.callable and after.step not in ("answer", "claims"):
        heard.append(Fact(say.UNCHALLENGED))
    return tuple(sorted(heard))


def claims_made(story: Story, facts: Facts, seats: list[int]) -> Facts:
    """What some seats say by the rules: each claims or passes, and the dead have numbers."""
    dead, claims = story.dead, story.claims
    said = [fact for fact in facts if fact.seat in seats and fact.word != VILLAGER]
    said += [fact for fact in of_kind(facts, say.FOUND) if fact.seat in seats and fact not in said]
    for seat in set(seats) - {fact.seat for fact in of_kind(said, say.CLAIMS)}:
        bound = not story.day or claims[seat] in story.coming
        said.append(Fact(say.CLAIMS, seat, word=claims[seat]) if bound else Fact(say.PASSES, seat))
    numbered = (past.of_victim(f, dead.index(f.other) + 1) if f.other in dead else f for f in said)
    return tuple(sorted(numbered))


def _deaths(story: Story, entry: Entry, after: Story) -> Iterator[Fact]:
    rules, event = story.rules, after.events[-1]
    yield from event.shown
    if rules.armed:
        shown = [fact.seat for fact in event.shown]
        yield from (Fact(say.NO_CARD, seat) for seat in event.dead if seat not in shown)
    if event.kind != say.ATTACK:
        yield event.move
        if story.step == "vote" and rules.counted:
            yield Fact(say.DISSENTERS, word=str(len(event.dissent)))
            if event.dissent:
                yield from of_kind(entry.facts, say.DISSENTS, say.VOTE, say.VOTE_NOBODY)
        return
    if event.dead or story.day or story.config.opening_night == "full":
        yield say.deaths(event.dead)
    if rules.open:
        yield from of_kind(story.pending, say.LOOKS, say.GUARDS)
    seer = rules.holder.get(say.LOOKS)
    if len(event.dead) == 2 and story.is_hidden(seer) and seer not in rules.never:
        yield Fact(say.numbered(say.VICTIM, len(story.dead) + 1), event.dead[0])


def seated(story: Story, facts: Facts) -> Facts:
    """The facts of a past with the dead by their seats again."""
    found = []
    for fact in facts:
        if say.unnumbered(fact.kind) in (say.SAW_VICTIM, say.NAMES_VICTIM):
            before, _, rest = fact.kind.partition("victim ")
            number, gap, after = rest.partition(" ")
            kind = before + "{1}" + gap + after
            found.append(fact._replace(kind=kind, other=story.dead[int(number) - 1]))
        else:
            found.append(fact)
    return tuple(sorted(found))


def entries_for(story: Story, move: Facts, heard: Facts) -> Iterator[Entry]:
    """The entries that tell one move of the rules: the Village's own, and what it observes."""
    if story.step == "orders" and move:
        yield Entry("orders", move)
    elif of_kind(move, say.CALL, say.CHALLENGE, say.ACCUSE, say.ACCUSE_NOBODY):
        yield Entry("execute", move)
    if answers := of_kind(heard, say.ANSWERS):
        yield Entry("answer", answers)
    shown = of_kind(heard, say.IS)
    if killing := of_kind(heard, say.EXECUTE, say.SKIP, say.SHOOT):
        votes = of_kind(heard, say.DISSENTS, say.VOTE, say.VOTE_NOBODY)
        yield Entry("vote" if answers else story.step, tuple(sorted(killing + shown + votes)))
    elif dawn := of_kind(heard, say.NOBODY_DIES, say.ONE_DIES, say.TWO_DIE):
        dead = [Fact(say.ONE_DIES, seat) for seat in dawn[0][1:3] if seat != NOBODY]
        yield Entry("dawn", tuple(sorted((*dead, *shown))))
    elif reports := of_kind(heard, say.SAYS):
        yield Entry("reports", reports)
    elif of_kind(heard, say.CLAIMS, say.PASSES):
        yield claims_entry(story, heard)


def claims_entry(story: Story, said: Facts) -> Entry:
    """The entry for some claims of the rules."""
    plain = (say.PASSES, say.COMES_OUT)
    told = [f for f in said if f.kind not in plain and (f.kind, f.word) != (say.CLAIMS, VILLAGER)]
    return Entry("claims", seated(story, tuple(told)))
