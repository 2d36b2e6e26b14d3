"""The three sides' tables: the claims, and then the steps of the subgame that they lead to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import arrangements
from werewolf_models.mansion.facts import NOBODY, Fact, Facts
from werewolf_models.mansion.game import SIDES
from werewolf_solver.formats.step_table import Case, Choice, StepTable, table_name
from werewolf_solver.mansion.bits.worlds import FOX_AT, MEDIUM, SEER, WORDS, as_seat_list, moved
from werewolf_solver.mansion.sides.opening import Claims, Profile, Speech
from werewolf_solver.mansion.sides.rules import FOX, MEMORY_AT, VILLAGE, WEREWOLVES
from werewolf_solver.mansion.sides.steps import Steps, Way, filled, relettered
from werewolf_solver.mansion.sides.symmetry import moved_links
from werewolf_solver.mansion.sides.trial import Standing


def table_files(claims: Claims, standing: Standing) -> dict[str, Callable[[], Iterable[str]]]:
    """The files of a standing whose strategies were kept. Each is made when it is asked for."""
    return {
        table_name(name): partial(_lines, claims, standing, side) for side, name in enumerate(SIDES)
    }


def _lines(claims: Claims, standing: Standing, side: int) -> Iterator[str]:
    writer = _Writer(claims, standing, side)
    if side == VILLAGE:
        writer.start_village()
    elif side == WEREWOLVES:
        writer.start_liars(say.WEREWOLF, claims.werewolves)
    elif claims.config.foxes:
        named = [1 if claims.names and role == SEER else NOBODY for (role,) in claims.fox]
        speeches = [((role, to),) for (role,), to in zip(claims.fox, named, strict=True)]
        writer.start_liars(say.FOX, speeches)
    return writer.table.lines()


def _said(claims: Iterable[tuple[int, int]], names: int) -> Facts:
    """Claims by seat, and the names given, as facts."""
    facts = [Fact(say.CLAIMS, seat, word=WORDS[role]) for seat, role in claims]
    return tuple(sorted((*facts, *(Fact(say.NAMES, seat, to - 1) for seat, to in filled(names)))))


class _Writer:
    def __init__(self, claims: Claims, standing: Standing, side: int) -> None:
        self.table = StepTable()
        self._claims, self._standing, self._side = claims, standing, side
        self._steps = {
            profile: Steps(self.table, game, side, standing.mixes)
            for profile, game in standing.subgames.items()
        }
        self._first_days: dict[tuple[Profile, int, int], Way] = {}

    def start_village(self) -> None:
        """One row for each first day."""
        for profile, game in self._standing.subgames.items():
            for node, _ in game.roots.by_names.values():
                letters, step = self._steps[profile].way(node, 0)
                if step is not None:
                    said = _said(
                        enumerate(self._claims.heard(profile)), game.graph.state(node).links
                    )
                    self.table.start.append(Case(said, (Choice(1, (), letters, step),)))

    def start_liars(self, role: str, speeches: Sequence[Speech]) -> None:
        """The side sits in the first seats and draws its claims."""
        choices = []
        for choice, chance in enumerate(self._standing.mixes[self._side].tolist()):
            if chance > 0:
                roles = [claimed for claimed, _ in speeches[choice]]
                names = as_seat_list([to + 1 for _, to in speeches[choice]])
                moves_again = self._side == WEREWOLVES or roles[0] in (SEER, MEDIUM)
                step = self.table.add(self._hear(choice, roles, names)) if moves_again else None
                choices.append(Choice(chance, _said(enumerate(roles), names), (), step))
        ours = tuple(Fact(say.IS, seat, word=role) for seat in range(len(speeches[0])))
        self.table.start.append(Case(ours, tuple(choices)))

    def _hear(self, choice: int, roles: list[int], names: int) -> Iterator[Case]:
        """A case for each way in which the others may claim. It seats everyone by claim."""
        claims, seats = self._claims, range(self._claims.seats)
        ours = (1 << len(roles)) - 1
        known = ours << FOX_AT if self._side == FOX else ours | choice << MEMORY_AT
        for profile, game in self._standing.subgames.items():
            if all(pair[self._side - 1] != choice for pair in game.pairs):
                continue
            others = claims.heard(profile)
            for role in roles:
                others.remove(role)
            for words in arrangements(tuple(WORDS[role] for role in others)):
                arrangement = [WORDS.index(word) for word in words]
                heard = (*roles, *arrangement)
                order = sorted(seats, key=heard.__getitem__)
                new_seats = as_seat_list([order.index(seat) for seat in seats])
                key = profile, moved(known, new_seats), moved_links(names, new_seats)
                if key not in self._first_days:
                    self._first_days[key] = self._hear_names(*key)
                letters, step = relettered(new_seats, len(seats), self._first_days[key])
                if step is not None:
                    when = _said(enumerate(arrangement, len(roles)), 0)
                    yield Case(when, (Choice(1, (), letters, step),))

    def _hear_names(self, profile: Profile, known: int, own_names: int) -> Way:
        """The way to the first day, from the players in order of their claims."""
        claims, game = self._claims, self._standing.subgames[profile]
        heard = claims.heard(profile)
        ours = known >> FOX_AT if self._side == FOX else known
        seers = [seat for seat, role in enumerate(heard) if role == SEER and not ours >> seat & 1]
        cases = []
        for names in claims.namings(seers):
            first, seated = claims.seated(heard, names | own_names)
            if seated not in game.roots.by_names:
                continue
            node, second = game.roots.by_names[seated]
            way = self._steps[profile].way(node, moved(moved(known, first), second))
            way = relettered(first, claims.seats, relettered(second, claims.seats, way))
            if not names:
                return way
            if way[1] is not None:
                cases.append(Case(_said((), names), (Choice(1, (), *way),)))
        return (), self.table.add(cases)
