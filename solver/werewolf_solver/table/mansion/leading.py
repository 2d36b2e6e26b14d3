"""Leading the Village: follow a table, and replace the rest of it wherever that is safe and pays.

Each move's plan secures, in every information set of the adversary, what the plan before it did.
So the saved guarantee holds until the game leaves the model, or the Village leaves the advice.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple, Self

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Fact, Facts
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._collector import paused
from werewolf_solver.formats.following.book import Book
from werewolf_solver.formats.following.follower import Follower
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.mansion.graph.root import Infoset
from werewolf_solver.mansion.resolve.building import atlas_of, root_of
from werewolf_solver.mansion.resolve.safe import SHORTFALL, resolve
from werewolf_solver.mansion.resolve.solution import Solution
from werewolf_solver.table.mansion.deals import Deals, explain, weigh
from werewolf_solver.table.mansion.hearing import DECISIONS, move_in, observed
from werewolf_solver.table.mansion.plans import Place, Result
from werewolf_solver.table.mansion.record import Entry
from werewolf_solver.table.mansion.rule_of_thumb import RuleOfThumb
from werewolf_solver.table.mansion.secured import rows_ahead, secured
from werewolf_solver.table.mansion.story import Story, game_of
from werewolf_solver.table.mansion.variants import nearest
from werewolf_solver.table.mansion.worlds import Worlds, twins_in, worlds_of

MOST_WORLDS: Final = 3000
_MOST_ROWS_BY_WORLDS: Final = 90_000
_ALIKE: Final = 1e-3

Moves = dict[Facts, tuple[float, Place]]
"""Each move of a table, with its chance and the place after it."""


class Outlook(NamedTuple):
    """The Village's play from a position. Without `moves`, it is by rule of thumb."""

    moves: Moves
    solution: Solution | None = None
    scale: float = 1.0
    """What the play wins, as a share of the solution's values. Other than 1, they are estimates."""
    exact: bool = False
    abandoned: bool = False
    """Whether the table was left, though no new plan could be shown to be safe."""


@dataclass(frozen=True, eq=False)
class Standing:
    """A public story, and where the Village stands in its tables."""

    story: Story
    saved: Place | None
    """In the saved table, while its moves have been played."""
    current: Place | None
    """In the table that the last advice came from, if that was played."""
    uncovered: str = ""
    """Why the saved guarantee no longer holds."""
    silent: frozenset[str] | None = None
    """The roles that have kept silent, if a seat knows better than the story tells."""
    result: Result | None = None
    """Until the first move, where the claims are all that has happened."""

    @classmethod
    def start(cls, result: Result) -> Self:
        """Before the game."""
        cause = "" if result.is_guarantee else "a three-sided result is no guarantee"
        first = result.start(VILLAGE)
        return cls(Story.start(result.config), first, first, cause, result=result)

    @classmethod
    def adrift(cls, story: Story, cause: str, silent: frozenset[str] | None = None) -> Self:
        """After a step that no table provides for."""
        return cls(story, None, None, cause, silent=silent)

    def after(self, entry: Entry, story: Story) -> Self:
        """After one step, which leads to this story."""
        if story.departure:
            return self.adrift(story, self.uncovered or story.departure)
        move, cause = move_in(self.story, entry), self.cause
        heard = observed(self.story, entry, story)
        if move is None:
            places = [self.saved, self.current]
        else:
            tables = self._moves(self.saved), self.moves
            places = [self._taken(moves, move) for moves in tables]
            if self.moves and places[1] is None:
                cause = cause or "a move was not one of those advised"
        saved, current = (
            place and place._replace(state=place.follower.observe(place.state, heard))
            for place in places
        )
        chanced = story.events or story.config.first_night_look or not story.rules.open
        result = None if move or chanced else self.result
        after = type(self)(story, saved, current, cause, result=result)
        if after.deals.silent != self.deals.silent:
            return self.adrift(story, cause or "a village role has kept silent or voted apart")
        return after

    def _taken(self, moves: Moves, move: Facts) -> Place | None:
        """A known liar's order changes nothing, so it may be any, or be left out."""
        if move in moves:
            return moves[move][1]
        alike = [one for one in moves if self.heeded(one) == self.heeded(move)]
        return moves[max(alike, key=lambda one: moves[one][0])][1] if alike else None

    def heeded(self, move: Facts) -> Facts:
        """A move without the orders that change nothing."""
        kinds = (say.LOOKS, say.GUARDS)[: 1 + self.story.config.repeat_guard]
        return tuple([f for f in move if f.kind not in kinds or f.seat not in self.thumb.liars])

    @cached_property
    def deals(self) -> Deals:
        """Those in which the game goes on, unless it is over."""
        story = self.story
        return (explain(story) if self.silent is None else weigh(story, self.silent)).current

    @cached_property
    def thumb(self) -> RuleOfThumb:
        """The rule of thumb here."""
        return RuleOfThumb(self.story, self.deals, self.deals.weights)

    @cached_property
    def config(self) -> MansionConfig:
        """The rules under which the rest of the game is solved."""
        return nearest(self.story, self.deals.silent)

    @cached_property
    def worlds(self) -> Worlds:
        """Every world, or none if there are too many."""
        if len(self.deals) > MOST_WORLDS or self.deals.is_over:
            return {}
        rows = range(len(self.deals))
        return worlds_of(self.story, self.deals, self.config, rows, MOST_WORLDS) or {}

    def _moves(self, place: Place | None) -> Moves:
        if place is None or self.story.step not in DECISIONS:
            return {}
        follower, legal = place.follower, set(self.story.moves())
        moves = follower.decide(place.state, (), tuple(self.story.living)).moves
        return {
            move: (float(chance), Place(follower, state))
            for move, (chance, state) in moves.items()
            if move in legal
        }

    @property
    def is_as_saved(self) -> bool:
        """Whether the mix is the saved table's."""
        mixes: list[dict[Facts, float]] = [defaultdict(float), defaultdict(float)]
        for mix, moves in zip(mixes, (self._moves(self.saved), self.moves), strict=True):
            for move, (chance, _) in moves.items():
                mix[self.heeded(move)] += chance
        saved, advised = mixes
        return bool(saved) and all(abs(saved[m] - advised[m]) < _ALIKE for m in {*saved, *advised})

    @property
    def cause(self) -> str:
        """Why the saved guarantee does not cover the advice here."""
        if not self.uncovered and self._is_wasteful and self.outlook.abandoned:
            return "the saved plan would have wasted an execution, and no safe repair was found"
        return self.uncovered

    @property
    def moves(self) -> Moves:
        """The advised moves. Without any, the Village plays by rule of thumb."""
        return self._moves(self.current) if self._is_settled else self.outlook.moves

    @cached_property
    def _is_long(self) -> bool:
        """Whether it is day 1, and a best response to the table would take too long.

        After a night, few of the rows ahead can be reached, so their count says little.
        """
        if self.current is None or self.story.day > 1:
            return False
        rows = rows_ahead(self.current.follower.book, self.current.state)
        return rows * len(self.worlds) > _MOST_ROWS_BY_WORLDS

    @property
    def _is_settled(self) -> bool:
        """Whether the table is followed as it is, since no new plan could be shown to be safe."""
        return self._is_long and self._promised is None and not self._is_wasteful

    @cached_property
    def _is_wasteful(self) -> bool:
        """A table for a large deck may ignore every report, which no player would put up with."""
        return any(map(self.thumb.is_wasteful, self._moves(self.current)))

    @cached_property
    def _promised(self) -> float | None:
        """What the result says that the table secures here, whoever made the claims."""
        if self.result is None or not self.worlds:
            return None
        game, some = game_of(self.story.config), next(iter(self.worlds)).position
        lies = [Fact(say.CLAIMS, word=some.claims[seat]) for seat in game.liars(some)]
        return self.result.by_profile.get(game.profile(tuple(lies)))

    @cached_property
    @paused()
    def outlook(self) -> Outlook:
        """The table's own moves, unless a new plan is safe and better."""
        old, infosets = self._moves(self.current), self.infosets(self.worlds)
        kinds = twins_in(self.story, () if game_of(self.config).informed else self.worlds)
        root = root_of(self.config, infosets, kinds) if infosets else None
        if root is not None and root.is_lost:
            aloud = self.story.rules.open  # Otherwise the table's secrets may still save the game.
            return Outlook({} if aloud else old, lost(infosets), exact=aloud)
        floors = None if root is None else self._secured(infosets)
        if root is not None and floors is not None:
            pairs = zip(infosets, floors, strict=True)
            root.infosets = [one._replace(secured=floor) for one, floor in pairs]
        if root is None or (atlas := atlas_of(root)) is None:
            return Outlook({}, abandoned=True) if self._is_wasteful else Outlook(old)
        found = resolve(root, atlas, self.thumb.merit)
        solution = found.solution
        unproven = floors is None and found.margin < 1 - SHORTFALL
        if self._is_settled or (unproven and not self._is_wasteful):
            return Outlook(old, solution)
        if not found.safe:
            value = sum(solution.odds[at] * worth for at, worth in solution.worths[VILLAGE].items())
            exact = found.solved and abs(found.gain) < _ALIKE
            return Outlook(old, solution, 1 - found.gain / (value or 1), exact)
        sound = all(any(map(set(move).issuperset, found.moves)) for move in old)
        whole = sum(chance for chance, _ in old.values()) > 1 - SHORTFALL
        needless = whole and sound and (unproven or found.gain < SHORTFALL)
        if self.story.step not in DECISIONS or needless:
            return Outlook(old, solution, exact=found.solved)
        table = StepTable()
        found.write(table)
        follower = Follower(Book(table, "the new plan", len(kinds)))
        place = Place(follower, follower.observe(follower.blank, root.labels))
        return Outlook(self._moves(place), solution, exact=found.solved, abandoned=unproven)

    def infosets(self, worlds: Worlds) -> list[Infoset]:
        """The worlds by what the adversary knows of them, with weights that add up to 1."""
        game, whole = game_of(self.config), sum(worlds.values())
        groups: dict[object, Infoset] = {}
        for (row, position, secrets), weight in worlds.items():
            liars = [role if role in game.rules.side else "" for role in self.deals.roles(row)]
            singled = dict.fromkeys(fact.seat for night in secrets for fact in night)
            notes = tuple([at for at in singled if at in position.living and not liars[at]])
            fresh = Infoset({}, notes=() if game.informed else notes)
            group = groups.setdefault(position if game.informed else (*liars, secrets), fresh)
            group.worlds[position] = group.worlds.get(position, 0.0) + weight / whole
        return list(groups.values())

    def _secured(self, infosets: Sequence[Infoset]) -> list[float] | None:
        """What the present table secures in each information set, if that can be told."""
        place = self.current
        if place is None or place.state is place.follower.silent:
            return [0.0] * len(infosets)
        if self._is_long:
            return None if self._promised is None else [self._promised] * len(infosets)
        if not self.story.rules.open and self.saved and place.follower is self.saved.follower:
            return None  # The table's secrets are worth something, and the graph keeps none.
        beliefs = [one.worlds for one in infosets]
        return secured(game_of(self.config), place.follower.book, place.state, beliefs)


def lost(infosets: Sequence[Infoset]) -> Solution:
    """The figures of worlds that the Village is sure to lose against best play."""
    odds = {at: weight for one in infosets for at, weight in one.worlds.items()}
    return Solution(odds, [dict.fromkeys(odds, 0.0)], [[], []])
