"""The deal, the claims and the reports: what may be said, and who hears it."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import factorial, prod

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past
from werewolf_models.mansion.death import looks_matter
from werewolf_models.mansion.deck import arrangements, seatings
from werewolf_models.mansion.facts import DEAD, NOT_WEREWOLF, VILLAGER, WEREWOLF, Fact, Facts
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import OPENING, Rules, Step, count, jointly, with_count

SKIPPED = Fact(say.SKIP)
"""Remembered until the morning, when a claimed Medium has nothing to report."""
FINDINGS = (say.SEER_FOUND, say.MEDIUM_FOUND)


def deals(rules: Rules, position: Position) -> list[Facts]:
    """Every way to deal the deck."""
    return [
        tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(order))
        for order in arrangements(rules.deck)
    ]


def deal(rules: Rules, position: Position, dealt: Facts) -> Step:
    """Each side of liars sees its own cards."""
    roles = tuple([fact.word for fact in dealt])
    memory = tuple(sorted(Fact(say.HIDDEN, word=role) for role in rules.late))
    if any(day != "called" for day in rules.late.values()):
        memory = with_count(memory, say.DAY, 1)
    if rules.config.skips and not rules.silent:
        memory = with_count(memory, say.SKIPS_LEFT, rules.config.skips)
    if rules.opening:
        phase, memory = Phase.LOT, tuple(sorted((*memory, OPENING)))
    elif rules.config.first_night_look and say.LOOKS in rules.holder:
        phase = Phase.FIRST_LOOK
    else:
        phase = _first_day(rules)
    after = Position(phase, roles, (VILLAGER,) * len(roles), (), memory)
    return after, rules.to_own_side(roles, dealt)


def _first_day(rules: Rules) -> Phase:
    return Phase.EXECUTE if rules.silent else Phase.CLAIM


def first_looks(rules: Rules, position: Position) -> list[Facts]:
    """The Seer may be shown any other card that a look would pass, and leave alive."""
    seer = position.roles.index(rules.holder[say.LOOKS])
    return [
        (Fact(say.NAMES, seer, seat),)
        for seat, card in enumerate(map(rules.cards.__getitem__, position.roles))
        if seat != seer and not (card.seen_as_werewolf or card.dies_if_looked_at)
    ]


def first_look(rules: Rules, position: Position, shown: Facts) -> Step:
    """The player is named with the Seer's claim, and until then counts as looked at."""
    seer, memory = rules.holder[say.LOOKS], position.memory
    if rules.is_hidden(seer, memory) and looks_matter(rules, position.roles, memory):
        memory += (Fact(say.LOOKED_AT, shown[0].other),)
    if seer not in rules.never:
        memory += shown
    return position._replace(phase=_first_day(rules), memory=tuple(sorted(memory))), rules.nothing


def morning(rules: Rules, position: Position) -> Position:
    """On from a night whose deaths are settled: to the first claims, or else to the reports."""
    _, roles, claims, _, memory = position
    if rules.opening and OPENING in memory:
        memory = tuple([fact for fact in memory if fact != OPENING])
        return Position(_first_day(rules), roles, claims, (), memory)
    if rules.silent:
        return Position(Phase.EXECUTE, roles, claims, (), memory)
    if false_reporters(rules, position):
        return position
    return Position(Phase.HEAR, roles, claims, (), memory)


def coming_out(position: Position, roles: Sequence[str]) -> Position:
    """The position in which the liars may claim these roles."""
    pending = tuple(sorted(Fact(say.COMES_OUT, word=role) for role in roles))
    return position._replace(phase=Phase.CLAIM, pending=pending)


def coming(position: Position) -> list[str]:
    """The roles that are coming out late. There are none at the claims of day 1."""
    return [fact.word for fact in position.pending if fact.kind == say.COMES_OUT]


def claims(rules: Rules, position: Position, side: int, profile: Sequence[str] = ()) -> list[Facts]:
    """What a side's members may claim together. Later than day 1, a member may pass instead.

    A `profile` keeps the claims of day 1 to those roles.
    """
    ours, late = rules.members(position, side), coming(position)
    if late:
        return jointly(late_claims(rules, position, seat, late) for seat in ours)
    single = [role for role in rules.claimable if not rules.cards[role].in_pairs]
    paired = [role for role in rules.claimable if rules.cards[role].in_pairs]
    alone = {(s, role): _claims_of(rules, position, s, [role]) for s in ours for role in single}
    return [
        action
        for pairs, rest in _pairings(ours, paired)
        for roles in product(single, repeat=len(rest))
        if not profile or sorted([*roles, *[f.word for f in pairs if f.word]]) == sorted(profile)
        for action in jointly([[pairs], *[alone[one] for one in zip(rest, roles, strict=True)]])
    ]


def most_claims(rules: Rules, position: Position, side: int, profile: Sequence[str] = ()) -> int:
    """About how many `claims` there are, and no fewer, without listing them."""
    ours, late = rules.members(position, side), coming(position)
    if profile:
        single = [role for role in profile if not rules.cards[role].in_pairs]
        pasts = prod(past.most_pasts(rules, position, role) for role in single)
        return seatings(single, len(ours)) * factorial(len(ours) - len(single)) * pasts
    each = sum(past.most_pasts(rules, position, role) for role in late or rules.claimable)
    if late:
        ours = [seat for seat in ours if position.claims[seat] in (VILLAGER, *late)]
    elif any(rules.cards[role].in_pairs for role in rules.claimable):
        each += len(ours) // 2
    return int((each + bool(late)) ** len(ours))


def _claims_of(rules: Rules, position: Position, seat: int, roles: Sequence[str]) -> list[Facts]:
    return [
        (Fact(say.CLAIMS, seat, word=role), *told)
        for role in roles
        for told in past.false_pasts(rules, position, seat, role)
    ]


def late_claims(rules: Rules, position: Position, seat: int, late: list[str]) -> list[Facts]:
    """Claims are for good, and one who has answered a challenge with the role is bound to it."""
    claim = position.claims[seat]
    if claim in late:
        return _claims_of(rules, position, seat, [claim])
    free = _claims_of(rules, position, seat, late) if claim == VILLAGER else []
    return [(Fact(say.PASSES, seat),), *free]


def _pairings(seats: list[int], roles: list[str]) -> Iterator[tuple[Facts, list[int]]]:
    """Every way for some of these seats to claim in pairs, with the seats that are left."""
    if len(seats) < 2 or not roles:
        yield (), seats
        return
    first, *others = seats
    for pairs, rest in _pairings(others, roles):
        yield pairs, [first, *rest]
    for partner in others:
        both = (first, partner), (partner, first)
        for pairs, rest in _pairings([seat for seat in others if seat != partner], roles):
            for role in roles:
                claimed = [Fact(say.CLAIMS, seat, word=role) for seat, _ in both]
                yield (*pairs, *claimed, *[Fact(say.VOUCHES, *pair) for pair in both]), rest


def claim(rules: Rules, position: Position, said: Facts) -> Step:
    """Note one side's claims. Nobody hears them until every side has made its own."""
    return _speak(rules, position, said, rules.liars(position))


def reporters(rules: Rules, position: Position) -> list[int]:
    """The claimants, true or false, who have a report to make this morning."""
    report = rules.report
    seats = [seat for seat, claim in enumerate(position.claims) if claim in report]
    if rules.config.skips and SKIPPED in position.memory:
        return [seat for seat in seats if report[position.claims[seat]] != say.MEDIUM_FOUND]
    return seats


def false_reporters(rules: Rules, position: Position) -> list[int]:
    """The liars among the `reporters`."""
    return [seat for seat in reporters(rules, position) if position.roles[seat] in rules.side]


def findings(rules: Rules, role: str) -> tuple[str, ...]:
    """What a claimant of a role may report."""
    looks = rules.report[role] == say.SEER_FOUND
    return (NOT_WEREWOLF, WEREWOLF) if looks else rules.medium_answers


def reports(rules: Rules, position: Position, side: int) -> list[Facts]:
    """What a side's false Seers and Mediums may say together."""
    return jointly(
        [(Fact(say.SAYS, seat, word=word),) for word in findings(rules, position.claims[seat])]
        for seat in false_reporters(rules, position)
        if rules.side[position.roles[seat]] == side
    )


def report(rules: Rules, position: Position, said: Facts) -> Step:
    """Note one side's reports. Nobody hears them until every side has made its own."""
    return _speak(rules, position, said, () if rules.merged else false_reporters(rules, position))


def _speak(rules: Rules, position: Position, said: Facts, speakers: Sequence[int]) -> Step:
    phase, roles, claimed, pending, memory = position
    pending = tuple(sorted(pending + said))
    if rules.merged or {fact.seat for fact in pending}.issuperset(speakers):
        phase = Phase.HEAR
    return Position(phase, roles, claimed, pending, memory), rules.nothing


def hear(rules: Rules, position: Position, action: Facts) -> Step:
    """Add the truthful words to the lies, and give them all out at once."""
    pending = position.pending
    reporting = not pending or pending[0].kind == say.SAYS
    after, said = (_hear_reports if reporting else _hear_claims)(rules, position)
    heard = tuple(sorted(said))
    return after, (heard,) * len(rules.players) if rules.open else (heard, *rules.nothing[1:])


def _hear_reports(rules: Rules, position: Position) -> tuple[Position, list[Fact]]:
    """After the reports, the roles whose day it is come out."""
    _, roles, claimed, pending, memory = position
    said, kept = list(pending), []
    for fact in memory:
        if fact.kind in FINDINGS:
            said.append(Fact(say.SAYS, roles.index(rules.holder[fact.kind]), word=fact.word))
        elif fact.kind != say.SKIP:
            kept.append(fact)
    after = Position(Phase.EXECUTE, roles, claimed, (), tuple(kept))
    if rules.late and (yesterday := count(memory, say.DAY)):
        today = yesterday + 1
        ahead = any(isinstance(day, int) and day > today for day in rules.late.values())
        after = after._replace(memory=with_count(after.memory, say.DAY, today if ahead else 0))
        if due := [role for role, day in rules.late.items() if day == today]:
            after = coming_out(after, due)
    return after, said


def _hear_claims(rules: Rules, position: Position) -> tuple[Position, list[Fact]]:
    """On day 1 everyone claims something. Later, those who do not claim the role pass."""
    roles, late = position.roles, coming(position)
    out = late or rules.claimable
    said = list(position.pending)
    for seat, role in enumerate(roles):
        if role in out:
            said.append(Fact(say.CLAIMS, seat, word=role))
            if rules.cards[role].in_pairs:
                partners = (to for to, held in enumerate(roles) if held == role and to != seat)
                said += [Fact(say.VOUCHES, seat, to) for to in partners]
        elif role != DEAD and role not in rules.side:
            said.append(Fact(say.PASSES, seat) if late else Fact(say.CLAIMS, seat, word=VILLAGER))
    for role in out if position.memory else ():
        told, memory = past.once_out(rules, position, role)
        position = position._replace(memory=memory)
        said += told
    claimed = list(position.claims)
    for fact in said:
        if fact.kind == say.CLAIMS:
            claimed[fact.seat] = fact.word
    return Position(Phase.EXECUTE, roles, tuple(claimed), (), position.memory), said
