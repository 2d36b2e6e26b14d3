"""The day after the reports: calls and challenges, the vote, the execution, and a Hunter's shot."""

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past, talk
from werewolf_models.mansion.death import kill
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import Rules, Step, count, with_count


def _candidates(position: Position, player: str, nobody: str) -> list[Facts]:
    """Each living player, and nobody while a skip is left."""
    options: list[Facts] = [(Fact(player, seat),) for seat in position.living]
    return [*options, (Fact(nobody),)] if count(position.memory, say.SKIPS_LEFT) else options


def _callable(rules: Rules, position: Position) -> list[str]:
    hidden = (fact.word for fact in position.memory if fact.kind == say.HIDDEN)
    return [role for role in hidden if rules.late[role] == "called"]


def choices(rules: Rules, position: Position) -> list[Facts]:
    """The plan names a candidate. While a role can be called, it may call or challenge instead."""
    kinds = (say.ACCUSE, say.ACCUSE_NOBODY) if rules.counted else (say.EXECUTE, say.SKIP)
    options = _candidates(position, *kinds)
    if rules.late and (roles := _callable(rules, position)):
        options += [(Fact(say.CALL, word=role),) for role in roles]
        plain = (seat for seat, claim in enumerate(position.claims) if claim == VILLAGER)
        options += [(Fact(say.CHALLENGE, seat),) for seat in plain]
    return options


def choose(rules: Rules, position: Position, action: Facts) -> Step:
    """A challenge is put to the player's own side first. The rest hear it with the answer."""
    (choice,) = action
    if choice.kind == say.CALL:
        return talk.coming_out(position, [choice.word]), rules.to_all(action)
    if choice.kind == say.CHALLENGE:
        after = position._replace(phase=Phase.ANSWER, pending=action)
        return after, rules.to_own_side(position.roles, action)
    could = rules.late and _callable(rules, position)
    return _name(rules, position, choice.seat, (Fact(say.UNCHALLENGED),) if could else ())


def answers(rules: Rules, position: Position) -> list[Facts]:
    """A liar answers Villager or any role that can be called. Anyone else has no choice."""
    seat = position.pending[0].seat
    role, words = position.roles[seat], [VILLAGER, *_callable(rules, position)]
    if role not in rules.side:
        words = [role if role in words else VILLAGER]
    return [(Fact(say.ANSWERS, seat, word=word),) for word in words]


def answer(rules: Rules, position: Position, action: Facts) -> Step:
    """A Villager is named for execution. Any other role comes out, with this player bound to it."""
    (_, seat, _, role), heard = action[0], position.pending + action
    if role == VILLAGER:
        return _name(rules, position, seat, heard)
    claims = (*position.claims[:seat], role, *position.claims[seat + 1 :])
    return talk.coming_out(position._replace(claims=claims), [role]), rules.to_all(heard)


def _name(rules: Rules, position: Position, seat: int, heard: Facts) -> Step:
    if not rules.counted:
        return _execute(rules, position, seat, heard)
    accused = Fact(say.ACCUSE_NOBODY if seat == NOBODY else say.ACCUSE, seat)
    return position._replace(phase=Phase.VOTE, pending=(accused,)), rules.to_all((*heard, accused))


def votes(rules: Rules, position: Position) -> list[Facts]:
    """The liars all point at one candidate, who may be the accused.

    Liars too few to tie could only give themselves away, which a plan is free to ignore. So
    nothing is lost by having them point at the accused.
    """
    options = _candidates(position, say.VOTE, say.VOTE_NOBODY)
    if _lead(rules, position) < 0:
        return [option for option in options if option[0].seat == position.pending[0].seat]
    return options


def _lead(rules: Rules, position: Position) -> int:
    """How many more votes the liars have than the village roles."""
    return 2 * len(rules.liars(position)) - len(position.living)


def vote(rules: Rules, position: Position, action: Facts) -> Step:
    """Every village role points at the accused. Most votes win, and a tie goes to a lot."""
    accused, chosen = position.pending[0].seat, action[0].seat
    if chosen == accused:
        return _execute(rules, position, accused, (Fact(say.DISSENTERS, word="0"),))
    if not _lead(rules, position):
        return position._replace(phase=Phase.TIE, pending=position.pending + action), rules.nothing
    return _after_dissent(rules, position, action[0], chosen)


def tied(rules: Rules, position: Position) -> list[Facts]:
    """The two candidates."""
    seats = sorted(fact.seat for fact in position.pending)
    return [(Fact(say.SKIP if seat == NOBODY else say.EXECUTE, seat),) for seat in seats]


def settle_tie(rules: Rules, position: Position, action: Facts) -> Step:
    """The lot falls."""
    return _after_dissent(rules, position, position.pending[1], action[0].seat)


def _after_dissent(rules: Rules, position: Position, their_vote: Fact, seat: int) -> Step:
    """Everyone sees who pointed where, so liars who dissent are known."""
    dissent = [Fact(say.DISSENTS, liar) for liar in rules.liars(position)]
    number = Fact(say.DISSENTERS, word=str(len(dissent)))
    return _execute(rules, position, seat, (their_vote, *dissent, number))


def _execute(rules: Rules, position: Position, seat: int, heard: Facts) -> Step:
    _, roles, claims, _, memory = position
    medium = rules.holder.get(say.MEDIUM_FOUND)
    if seat == NOBODY:
        if medium in claims:
            memory += (talk.SKIPPED,)
        memory = with_count(memory, say.SKIPS_LEFT, count(memory, say.SKIPS_LEFT) - 1)
        after = Position(Phase.ORDER, roles, claims, (), memory)
        return after, rules.to_all((*heard, talk.SKIPPED))
    if medium is not None and medium not in rules.never:
        found = past.medium_answer(rules, roles[seat])
        if rules.late and rules.is_to_come(medium, memory):
            finder = roles.index(medium) if medium in roles else NOBODY
            memory = past.after_execution(memory, finder, found)
        elif medium in roles:
            memory = tuple(sorted((*memory, Fact(say.MEDIUM_FOUND, NOBODY, NOBODY, found))))
    after, shown = kill(rules, position, (seat,), memory, _dusk(rules), Phase.SHOOT)
    return after, rules.to_all((*heard, Fact(say.EXECUTE, seat), *shown))


def _dusk(rules: Rules) -> Phase:
    return Phase.LOT if rules.silent else Phase.ORDER


def targets(rules: Rules, position: Position) -> list[Facts]:
    """A shot may go to any living player."""
    return [(Fact(say.SHOOT, seat),) for seat in position.living]


def shoot(rules: Rules, position: Position, action: Facts) -> Step:
    """The player dies, whatever their card or guard. The end check has waited for this."""
    then = _dusk(rules) if position.phase == Phase.SHOOT else Phase.REPORT
    after, shown = kill(rules, position, (action[0].seat,), position.memory, then, position.phase)
    if after.phase == Phase.REPORT:
        after = talk.morning(rules, after)
    return after, rules.to_all((*action, *shown))
