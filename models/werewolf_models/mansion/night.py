"""The night: the orders, the lots of those who get none, the attack, and the dawn."""

from itertools import combinations

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past, talk
from werewolf_models.mansion.death import kill, looks_matter
from werewolf_models.mansion.facts import DEAD, NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import OPENING, WEREWOLVES, Rules, Seen, Step, jointly


def has_orders(rules: Rules, position: Position) -> bool:
    """Whether the plan has anything to decide tonight."""
    return not rules.night.keys().isdisjoint(position.claims) or _has_shortlist(rules, position)


def _has_shortlist(rules: Rules, position: Position) -> bool:
    return rules.secrets and rules.is_hidden(rules.holder.get(say.GUARDS), position.memory)


def orders(rules: Rules, position: Position) -> list[Facts]:
    """A target for each claimant of a power, and a shortlist for a Knight who is hidden."""
    return jointly(order_options(rules, position))


def order_options(rules: Rules, position: Position) -> list[list[Facts]]:
    """The choices that make up the `orders`."""
    living = position.living
    options: list[list[Facts]] = [
        [(order,) for order in open_orders(position, rules.night[claim], seat, living)]
        for seat, claim in enumerate(position.claims)
        if claim in rules.night
    ]
    if _has_shortlist(rules, position):
        few = (seats for size in (1, 2) for seats in combinations(living, size))
        lists = [tuple([Fact(say.SHORTLISTED, seat) for seat in seats]) for seats in few]
        options.append([(Fact(say.EVERYONE_SHORTLISTED),), *lists])
    return options


def open_orders(position: Position, power: str, seat: int, living: list[int]) -> list[Fact]:
    """Any other living player, unless the memory bars that guard."""
    every = (Fact(power, seat, target) for target in living if target != seat)
    return [order for order in every if order not in position.memory]


def give_orders(rules: Rules, position: Position, action: Facts) -> Step:
    """A liar sees their own order. The other sides hear the shortlist, which the plan knows."""
    _, roles, claims, _, memory = position
    side = rules.side
    sent = [Fact(say.SENT, s, to) for _, s, to, _ in action if to != NOBODY and roles[s] in side]
    seen = rules.to_own_side(roles, sent) if sent else rules.nothing
    pending = action
    if _has_shortlist(rules, position):
        shortlist = tuple([fact for fact in action if fact.other == NOBODY])
        everyone = shortlist[0].seat == NOBODY
        if not everyone:
            shortlist += (Fact(say.SHORTLIST_SIZE, word=str(len(shortlist))),)
        seen = ((), *[tuple(sorted(own + shortlist)) for own in seen[1:]])
        if everyone or rules.holder[say.GUARDS] not in roles:
            pending = tuple([fact for fact in action if fact.other != NOBODY])
    if _has_lots(rules, memory):
        after = Position(Phase.LOT, roles, claims, pending, memory)
    else:
        after, seen = _lock(rules, position, pending, seen)
    if not rules.merged and waiting(rules, after):
        after = after._replace(phase=Phase.WAIT)
    return after, seen


def _has_lots(rules: Rules, memory: Facts) -> bool:
    """This is public, so that the steps of a night tell nobody whether a hidden role lives."""
    return rules.secrets and any(rules.is_hidden(role, memory) for role in rules.night)


def waiting(rules: Rules, position: Position) -> list[int]:
    """The liars who never attack, and who may be silent for a day and yet speak later.

    They pass each night. That changes nothing, but a side's table asks about all that it has
    observed since its last move, and could not tell one day's events from the next's.
    """
    if not (rules.late or rules.config.skips):
        return []
    to_come = any(fact.kind == say.HIDDEN for fact in position.memory)
    medium = rules.holder.get(say.MEDIUM_FOUND) if rules.config.skips else None
    return [
        seat
        for seat in rules.liars(position)
        if rules.side[position.roles[seat]] != WEREWOLVES
        and (to_come or position.claims[seat] == medium)
    ]


def passes(rules: Rules, position: Position, side: int) -> list[Facts]:
    """A waiting side's one move."""
    return [tuple([Fact(say.PASSES, seat) for seat in rules.members(position, side)])]


def wait(rules: Rules, position: Position, action: Facts) -> Step:
    """Once all have passed, the night goes on."""
    after = position._replace(pending=tuple(sorted(position.pending + action)))
    if rules.next_side(after, waiting(rules, after)) is None:
        phase = Phase.LOT if _has_lots(rules, position.memory) else Phase.ATTACK
        pending = tuple([fact for fact in position.pending if fact.kind != say.PASSES])
        after = position._replace(phase=phase, pending=pending)
    return after, rules.nothing


def lots(rules: Rules, position: Position) -> list[Facts]:
    """A hidden Seer looks at someone new, and a hidden Knight keeps to the shortlist, if able."""
    _, roles, _, pending, memory = position
    options: list[list[Facts]] = []
    for role, power in rules.night.items():
        if role not in roles or not rules.is_hidden(role, memory):
            continue
        allowed = open_orders(position, power, roles.index(role), position.living)
        if power == say.LOOKS and looks_matter(rules, roles, memory):
            first = [one for one in allowed if Fact(say.LOOKED_AT, one.other) not in memory]
        elif power == say.GUARDS and _is_full(rules, memory):
            first = [one for one in allowed if Fact(say.SHORTLISTED, one.other) in pending]
        else:
            continue
        options.append([(one,) for one in first or allowed])
    return jointly(options)


def _is_full(rules: Rules, memory: Facts) -> bool:
    """Whether tonight has a guard and an attack."""
    return rules.config.opening_night != "look" or OPENING not in memory


def draw_lots(rules: Rules, position: Position, drawn: Facts) -> Step:
    """Nobody is told the draw."""
    pending = tuple(sorted([fact for fact in position.pending + drawn if fact.other != NOBODY]))
    if _is_full(rules, position.memory):
        return _lock(rules, position, pending, rules.nothing)
    position = position._replace(pending=pending)
    dead = victims(rules, position, NOBODY)
    after, seen = _dawn(rules, position, dead, ())
    return after, seen if dead else rules.nothing


def _lock(rules: Rules, position: Position, pending: Facts, seen: Seen) -> Step:
    """Every target is set, so last night's guards bar nothing. The Werewolves may see the lock."""
    memory = position.memory
    if not rules.config.repeat_guard:
        memory = tuple([fact for fact in memory if fact.kind != say.GUARDS])
    after = Position(Phase.ATTACK, position.roles, position.claims, pending, memory)
    if rules.config.visible_guard:
        locked = _true_target(rules, after, say.GUARDS)
        lock = Fact(say.UNLOCKED) if locked == NOBODY else Fact(say.LOCKED, locked)
        seen = (seen[0], tuple(sorted((*seen[WEREWOLVES], lock))), *seen[2:])
    return after, seen


def _true_target(rules: Rules, position: Position, power: str) -> int:
    """Tonight's target of the true holder of a power, or NOBODY."""
    for kind, seat, target, _ in position.pending:
        if kind == power and position.roles[seat] not in rules.side:
            return target
    return NOBODY


def attacks(rules: Rules, position: Position) -> list[Facts]:
    """Any living player but a Werewolf, or one who is seen to be locked in."""
    locked = _true_target(rules, position, say.GUARDS) if rules.config.visible_guard else NOBODY
    return [
        (Fact(say.ATTACK, seat),)
        for seat, role in enumerate(position.roles)
        if role != DEAD and role not in rules.werewolves and seat != locked
    ]


def attack(rules: Rules, position: Position, action: Facts) -> Step:
    """The night resolves at once."""
    dead = victims(rules, position, action[0].seat)
    if len(dead) == 2 and rules.is_to_come(rules.holder[say.LOOKS], position.memory):
        pending = action + position.pending
        return position._replace(phase=Phase.DAWN, pending=pending), rules.nothing
    return _dawn(rules, position, dead, ())


def victims(rules: Rules, position: Position, attacked: int) -> list[int]:
    """Who dies tonight, once every target is set."""
    roles, dead = position.roles, []
    if attacked != NOBODY and not rules.cards[roles[attacked]].survives_attack:
        dead.append(attacked)
    for power, seat, target, _ in position.pending:  # Guards sort before looks.
        if roles[seat] in rules.side:
            continue
        if power == say.GUARDS and target in dead:
            dead.remove(target)
        elif power == say.LOOKS and roles[target] in rules.frail and target not in dead:
            dead.append(target)
    return dead


def numberings(rules: Rules, position: Position) -> list[Facts]:
    """Either of two who die may get the lower number, so that it does not tell how they died."""
    kind = say.numbered(say.VICTIM, past.dead_count(rules, position) + 1)
    dead = victims(rules, position, position.pending[0].seat)
    return [(Fact(kind, seat),) for seat in sorted(dead)]


def number_victims(rules: Rules, position: Position, action: Facts) -> Step:
    """The dawn of a night with two victims."""
    dead = victims(rules, position, position.pending[0].seat)
    dead.sort(key=lambda seat: seat != action[0].seat)
    return _dawn(rules, position._replace(pending=position.pending[1:]), dead, action)


def _dawn(rules: Rules, position: Position, dead: list[int], told: Facts) -> Step:
    """All learn who died, and not why. With open talk they also see the plan's orders."""
    _, roles, claims, pending, memory = position
    new, given, look = [], pending, None
    for order in pending:
        if order.kind == say.LOOKS and roles[order.seat] not in rules.side:
            look = order
        elif order.kind == say.GUARDS and not rules.config.repeat_guard and OPENING not in memory:
            new.append(order)
    if look is not None and claims[look.seat] == VILLAGER:
        new.append(Fact(say.LOOKED_AT, look.other))
    elif look is not None and say.SEER_FOUND in rules.holder:
        new.append(Fact(say.SEER_FOUND, NOBODY, NOBODY, past.seer_answer(rules, roles[look.other])))
    if rules.secrets:
        given = tuple([order for order in pending if claims[order.seat] != VILLAGER])
        if rules.is_to_come(rules.holder.get(say.LOOKS), memory):
            new += past.after_night(rules, position, look)
    if new:
        memory = tuple(sorted({*memory, *new}))
    after, shown = kill(rules, position, dead, memory, Phase.REPORT, Phase.DAWN_SHOOT)
    if after.phase == Phase.REPORT:
        after = talk.morning(rules, after)
    return after, rules.to_all((say.deaths(dead), *told, *shown, *(given if rules.open else ())))
