"""The figures of one position for a liar, from what that seat knows.

Each side plays for itself. A liar follows the side's table in a three-sided result while that has
a move, and otherwise the rest of the three-sided game is solved afresh.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Final

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import talk
from werewolf_models.mansion.facts import DEAD, NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import WEREWOLVES
from werewolf_solver._collector import paused
from werewolf_solver.formats.following.follower import TableState
from werewolf_solver.mansion.graph.root import Infoset
from werewolf_solver.mansion.resolve.building import atlas_of, root_of
from werewolf_solver.mansion.resolve.sides import play_out
from werewolf_solver.mansion.resolve.solution import Option, Solution
from werewolf_solver.table.mansion.deals import Deals, Roles
from werewolf_solver.table.mansion.estimate import Rollouts
from werewolf_solver.table.mansion.hearing import claims_made, observed
from werewolf_solver.table.mansion.judgement import (
    Basis,
    Judgement,
    by_deal,
    by_position,
    known_to,
    mean,
)
from werewolf_solver.table.mansion.leading import Standing
from werewolf_solver.table.mansion.plans import Result
from werewolf_solver.table.mansion.record import Entry
from werewolf_solver.table.mansion.story import Story, game_of, of_kind
from werewolf_solver.table.mansion.variants import three_sided
from werewolf_solver.table.mansion.worlds import twins_in

Steps = Sequence[tuple[Story, Entry, Story]]
"""Each step of a game, with the stories before and after it."""
Mix = dict[Facts, float]

_MOVES: Final = {
    "claims": (say.CLAIMS, say.PASSES),
    "answer": (say.ANSWERS,),
    "reports": (say.SAYS,),
    "orders": (say.ATTACK,),
    "dawn": (say.ATTACK,),
}
_MOST_FELLOWSHIPS: Final = 70
_POOR: Final = 0.03


@lru_cache(maxsize=16)
@paused()
def solved(standing: Standing) -> Solution | None:
    """All the liars' seats share this. It does not depend on what any of them knows."""
    if not standing.worlds:
        return None
    infosets = [Infoset(by_position(standing.worlds))]
    root = root_of(three_sided(standing.config), infosets, twins_in(standing.story, ()))
    atlas = root and atlas_of(root)
    return play_out(root, atlas) if root and atlas else None


class Liar:
    """A seat's side, with all that the seat knows in `story`."""

    def __init__(self, story: Story) -> None:
        self._story, self._game = story, game_of(three_sided(story.config))
        self._card = story.rules.cards[story.secrets[0].answer]
        self.side = self._game.rules.side[self._card.name]
        cards = [word for word in story.secrets if word.kind == say.IS]
        self._ours = {word.seat: word.answer for word in cards if word.seat in story.living}

    def judgement(self, standing: Standing, own: Deals, result: Result, steps: Steps) -> Judgement:
        """`standing` is that before tonight's orders. An attack that is told is no longer open."""
        found, story = self._judged(standing, own, result, steps), self._story
        tonight = (w for w in story.secrets if (w.kind, w.when) == (say.ATTACK, story.day))
        if story.is_night and (told := [(Fact(say.ATTACK, word.other),) for word in tonight]):
            _, value = found.moves.get(told[-1], (0.0, found.value))
            return found._replace(value=value, moves={})
        return found

    def _judged(self, standing: Standing, own: Deals, result: Result, steps: Steps) -> Judgement:
        planned = self._planned(own, result, steps) if not result.is_guarantee else {}
        weights = known_to(standing, own, standing.worlds) if standing.worlds else {}
        solution = solved(standing) if weights else None
        if solution is None:
            won = result.wins.get(self._card.wins_with) if planned and not steps else None
            return self._estimated(standing, own, planned, won)
        value = mean(solution.worths[self.side], weights)
        moves = self._moves(solution.options[self.side])
        if planned:
            values = {move: worth for move, (_, worth) in moves.items()}
            moves = {m: (planned.get(m, 0.0), values.get(m, value)) for m in {**values, **planned}}
        if moves:
            value = sum(chance * worth for chance, worth in moves.values())
        basis: Basis = "plan" if planned else "resolved"
        return Judgement(basis, by_deal(standing.deals, weights), value, moves)

    def _mine(self, move: Facts) -> Facts:
        """The part of a side's move that this seat can answer for, if the move is due now."""
        if not self._ours or not of_kind(move, *_MOVES.get(self._story.step, ())):
            return ()
        return tuple([f for f in move if f.seat in self._ours or f.kind == say.ATTACK])

    def _moves(self, options: Iterable[Option]) -> dict[Facts, tuple[float, float]]:
        """Add up the side's information sets that fit what the seat knows.

        A move that suits only some of them is left out of the mix, if it is poor on the whole.
        """
        known = {Fact(say.IS, seat, word=card) for seat, card in self._ours.items()}
        options = [one for one in options if known.issubset(one.known) and self._mine(one.move)]
        glimpse = set(glimpse_of(self._story, self._story, self._ours))
        options = [one for one in options if glimpse.issubset(one.known)] or options
        groups: dict[Facts, list[Option]] = defaultdict(list)
        for option in options:
            groups[self._mine(option.move)].append(option)
        chances = {m: sum(one.reach * one.chance for one in group) for m, group in groups.items()}
        values = {move: _worth(group) for move, group in groups.items()}
        least = max((values[move] for move in groups if chances[move]), default=0.0) - _POOR
        chances = {move: chance * (values[move] >= least) for move, chance in chances.items()}
        return {move: (chances[move] / sum(chances.values()), values[move]) for move in groups}

    def _planned(self, own: Deals, result: Result, steps: Steps) -> Mix:
        """The table's mix, over all the partners that the seat may have."""
        if self._story.step not in _MOVES:
            return {}
        ours = np.array([self._game.rules.side.get(name) == self.side for name in own.names])
        marks = np.where(ours[own.cards], own.cards, 255).astype(np.uint8)
        keys = np.ascontiguousarray(marks).view(f"V{marks.shape[1]}").ravel()
        _, rows, groups = np.unique(keys, return_index=True, return_inverse=True)
        weights, mix = np.bincount(groups, own.weights), Counter[Facts]()
        for at in np.argsort(-weights, kind="stable")[:_MOST_FELLOWSHIPS].tolist():
            table = Following(result, self.side, own.roles(rows[at]), self._story)
            for move, chance in table.mix(steps).items():
                mix[self._mine(move)] += weights[at] * chance
        del mix[()]
        return {move: weight / mix.total() for move, weight in mix.items()}

    def _estimated(
        self, standing: Standing, own: Deals, planned: Mix, won: float | None
    ) -> Judgement:
        """If it is known what the mix has `won`, the values are scaled to that."""
        config = three_sided(standing.config)
        rollouts = Rollouts(standing.story, own, own.weights, config, standing.deals)
        usual: Counter[Facts] = Counter()
        for move, count in rollouts.usual_moves(self.side).items():
            usual[self._mine(move)] += count
        del usual[()]
        mix = planned or {move: count / usual.total() for move, count in usual.items()}
        ranked = sorted(mix, key=lambda move: -mix[move])
        tried = list(dict.fromkeys([*ranked, *self._plain_moves()]))[:12] if mix else [()]
        values = dict(
            zip(tried, rollouts.values(self.side, [(m, None) for m in tried]), strict=True)
        )
        typical = sum(values.values()) / len(values)
        moves = {m: (mix.get(m, 0.0), values.get(m, typical)) for m in {**mix, **values} if m}
        value = sum(chance * worth for chance, worth in moves.values()) if moves else typical
        if won is not None and value:
            moves = {m: (chance, worth * won / value) for m, (chance, worth) in moves.items()}
            value = won
        basis: Basis = "plan" if planned else "estimate"
        return Judgement(basis, own.odds(own.weights), value, moves, played_out=True)

    def _plain_moves(self) -> Iterator[Facts]:
        """The seat's own moves, apart from claims with a past."""
        story, seat = self._story, self._story.secrets[0].seat
        if story.is_night:
            yield from ((Fact(say.ATTACK, at),) for at in story.living if at not in self._ours)
        elif story.step == "reports" and seat in story.reporters:
            words = talk.findings(story.rules, story.claims[seat])
            yield from ((Fact(say.SAYS, seat, word=word),) for word in words)
        elif story.step == "answer":
            yield from ((Fact(say.ANSWERS, seat, word=role),) for role in story.callable)
        elif story.step == "claims" and seat in self._ours and story.claims[seat] == VILLAGER:
            roles = [role for role in story.coming if not story.past_kinds(role)]
            yield from ((Fact(say.CLAIMS, seat, word=role),) for role in roles)


def _worth(options: Iterable[Option]) -> float:
    """The mean over the information sets. In each, the rest of the side's move is as it plays."""
    by_known: dict[Facts, list[Option]] = defaultdict(list)
    for option in options:
        by_known[option.known].append(option)
    values = [
        np.average([one.value for one in group], weights=[one.chance + 1e-9 for one in group])
        for group in by_known.values()
    ]
    return float(np.average(values, weights=[group[0].reach for group in by_known.values()]))


def glimpse_of(story: Story, knowing: Story, ours: Iterable[int]) -> Facts:
    """What some liars see before dawn: their own orders, the shortlist, and any lock."""
    if story.step != "dawn":
        return ()
    seats, orders = set(ours), of_kind(story.pending, say.LOOKS, say.GUARDS)
    seen = [Fact(say.SENT, fact.seat, fact.other) for fact in orders if fact.seat in seats]
    seen += of_kind(story.pending, say.SHORTLISTED, say.EVERYONE_SHORTLISTED)
    if size := len(of_kind(story.pending, say.SHORTLISTED)):
        seen.append(Fact(say.SHORTLIST_SIZE, word=str(size)))
    tonight = (word for word in knowing.secrets if word.when == story.day)
    seen += [Fact(w.kind, w.other) for w in tonight if w.kind in (say.LOCKED, say.UNLOCKED)]
    return tuple(sorted(seen))


class Following:
    """One side of liars in its saved table, in one deal. `knowing` has the attacks that it made."""

    def __init__(self, result: Result, side: int, roles: Roles, knowing: Story) -> None:
        self._game: Mansion = game_of(result.config)
        self._follower, self._state = result.start(side)
        self._side, self._roles, self._knowing = side, roles, knowing
        dealt = tuple([Fact(say.IS, seat, word=role) for seat, role in enumerate(roles)])
        self._observe(self._game.play(self._game.start(), dealt)[1][side])

    def mix(self, steps: Steps) -> Mix:
        """The side's next moves after these steps, or none if its table is silent."""
        rules = self._game.rules
        for story, entry, after in steps:
            if after.departure and rules.open:
                return {}
            self._look_around(story)
            if entry.step == story.step and entry.step != "orders":
                self._move(story, entry, after)
            if rules.open or entry.step not in ("claims", "reports"):
                self._observe(observed(story, entry, after))
        self._look_around(self._knowing)
        return {move: chance for move, (chance, _) in self._moves(self._knowing).items()}

    def _observe(self, facts: Facts) -> None:
        if facts:
            self._state = self._follower.observe(self._state, facts)

    def _position(self, story: Story) -> Position:
        living = story.living
        roles = tuple([role if at in living else DEAD for at, role in enumerate(self._roles)])
        return Position(Phase.EXECUTE, roles)

    def _ours(self, story: Story) -> list[int]:
        return self._game.members(self._position(story), self._side)

    def _moves(self, story: Story) -> dict[Facts, tuple[float, TableState]]:
        known = self._game.known(self._position(story), self._side)
        moves = self._follower.decide(self._state, known, tuple(story.living)).moves
        return {move: (float(chance), state) for move, (chance, state) in moves.items()}

    def _look_around(self, story: Story) -> None:
        self._observe(glimpse_of(story, self._knowing, self._ours(story)))
        if story.step == "answer" and story.pending[-1].seat in self._ours(story):
            self._observe(story.pending[-1:])

    def _move(self, story: Story, entry: Entry, after: Story) -> None:
        """Follow the side's move in a step. An attack that was not told is the likeliest one."""
        ours = self._ours(story)
        own = tuple([fact for fact in entry.facts if fact.seat in ours])
        made = [claims_made(story, own, ours) if entry.step == "claims" else own]
        if entry.step == "dawn":
            moves = self._moves(story)
            made = [move for move in moves if of_kind(move, say.PASSES)]
            if self._side == WEREWOLVES:
                words = (word for word in self._knowing.secrets if word.kind == say.ATTACK)
                told = [word.other for word in words if word.when == story.day]
                targets = told[-1:] or after.events[-1].dead or story.living
                made = [(Fact(say.ATTACK, seat),) for seat in targets if seat != NOBODY]
        if any(made) and entry.step in _MOVES:
            moves = self._moves(story)
            found = [moves[move] for move in made if move in moves]
            self._state = max(found, key=lambda one: one[0])[1] if found else self._follower.silent
