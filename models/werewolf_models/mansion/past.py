"""The past that comes with a claim: a Seer's looks, and a Medium's findings.

A position forgets the seats of the dead, so a past calls them victims, and numbers them in the
order of their deaths. The true holder's past is in the memory as it will be told. Beside it is the
public record that a false one must fit: how many were dead as each night began, and how many have
been executed.
"""

from collections.abc import Iterator
from math import prod

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, NOT_WEREWOLF, WEREWOLF, Fact, Facts, numbered
from werewolf_models.mansion.position import Position
from werewolf_models.mansion.rules import Rules, count, jointly, with_count

_TOLD = (say.NAMES, say.NAMES_VICTIM, say.SAW, say.SAW_VICTIM, say.FOUND)
_KEPT_FOR = {
    say.LOOKS: (say.NIGHT_BEGAN, say.LOOKED_AT),
    say.GUARDS: (say.GUARDS,),
    say.MEDIUM_FOUND: (say.EXECUTIONS,),
}


def is_past(fact: Fact) -> bool:
    """Whether a remembered fact is one that its seat will tell on coming out."""
    return say.unnumbered(fact.kind) in _TOLD


def of_victim(fact: Fact, number: int) -> Fact:
    """A fact of a past, once the player whom it names has died."""
    return Fact(fact.kind.replace("{1}", f"victim {number}"), fact.seat, NOBODY, fact.word)


def dead_count(rules: Rules, position: Position) -> int:
    """How many have died."""
    return len(rules.deck) - len(position.living)


def after_night(rules: Rules, position: Position, look: Fact | None) -> list[Fact]:
    """What a night adds to the record, and to the past of a true Seer who lives."""
    night = len(_dead_by_night(position.memory)) + (not rules.opening)
    facts = [Fact(numbered(say.NIGHT_BEGAN, night), word=str(dead_count(rules, position)))]
    if look is not None:
        answer = seer_answer(rules, position.roles[look.other])
        facts.append(Fact(numbered(say.SAW, night), look.seat, look.other, answer))
    return facts


def after_execution(memory: Facts, medium: int, answer: str) -> Facts:
    """The memory with one more execution in the record, and in a living true Medium's past."""
    number = count(memory, say.EXECUTIONS) + 1
    found = [] if medium == NOBODY else [Fact(numbered(say.FOUND, number), medium, word=answer)]
    return with_count((*memory, *found), say.EXECUTIONS, number)


def seer_answer(rules: Rules, role: str) -> str:
    """What a look at a card finds."""
    return WEREWOLF if rules.cards[role].seen_as_werewolf else NOT_WEREWOLF


def medium_answer(rules: Rules, role: str) -> str:
    """What a Medium finds of an executed card."""
    if rules.config.medium == "role":
        return role
    return WEREWOLF if role in rules.werewolves else NOT_WEREWOLF


def once_out(rules: Rules, position: Position, role: str) -> tuple[Facts, Facts]:
    """The true holder's past, and the memory without all that was kept while the role hid."""
    card, memory = rules.cards[role], position.memory
    told = tuple([f for f in memory if is_past(f) and position.roles[f.seat] == role])
    spent = _KEPT_FOR.get(card.night or card.report, ())
    gone = (*told, Fact(say.HIDDEN, word=role))
    kept = [f for f in memory if f not in gone and say.unnumbered(f.kind) not in spent]
    return told, tuple(kept)


def false_pasts(rules: Rules, position: Position, seat: int, role: str) -> list[Facts]:
    """Every past that a false claimant of a role may tell."""
    card = rules.cards[role]
    if card.report == say.MEDIUM_FOUND:
        return jointly(
            [(Fact(numbered(say.FOUND, done + 1), seat, word=w),) for w in rules.medium_answers]
            for done in range(count(position.memory, say.EXECUTIONS))
        )
    if card.night != say.LOOKS:
        return [()]
    looks = _looks(rules, position.memory)
    others = [other for other in position.living if other != seat]
    victims = dead_count(rules, position)

    def tell(at: int, earlier: frozenset[int]) -> Iterator[Facts]:
        """Here victim n is the target -n."""
        if at == len(looks):
            yield ()
            return
        kind, dead, answers = looks[at]
        alive = [*others, *range(-victims, -dead)]
        for target in [one for one in alive if one not in earlier] or alive:
            for answer in answers:
                fact = Fact(kind, seat, target, answer)
                fact = of_victim(fact, -target) if target < 0 else fact
                yield from ((fact, *rest) for rest in tell(at + 1, earlier | {target}))

    return list(tell(0, frozenset()))


def most_pasts(rules: Rules, position: Position, role: str) -> int:
    """No fewer than there are `false_pasts`."""
    card, memory = rules.cards[role], position.memory
    if card.report == say.MEDIUM_FOUND:
        return int(len(rules.medium_answers) ** count(memory, say.EXECUTIONS))
    looks = _looks(rules, memory) if card.night == say.LOOKS else []
    return prod((len(rules.deck) - 1 - dead) * len(answers) for _, dead, answers in looks)


def _looks(rules: Rules, memory: Facts) -> list[tuple[str, int, tuple[str, ...]]]:
    """For each look of a past: its kind of fact, how many were dead by then, and the answers."""
    first = [(say.NAMES, 0, ("",))] if rules.config.first_night_look else []
    nights = enumerate(_dead_by_night(memory), int(not rules.opening))
    return [*first, *[(numbered(say.SAW, n), k, (NOT_WEREWOLF, WEREWOLF)) for n, k in nights]]


def _dead_by_night(memory: Facts) -> list[int]:
    return sorted(int(f.word) for f in memory if say.unnumbered(f.kind) == say.NIGHT_BEGAN)
