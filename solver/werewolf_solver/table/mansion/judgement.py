"""The figures of one position for the Village, or for a seat that holds a village role."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Final, Literal, NamedTuple

from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Position
from werewolf_solver.mansion.graph.root import summed
from werewolf_solver.mansion.resolve.building import atlas_of, root_of
from werewolf_solver.mansion.resolve.every_move import every_value
from werewolf_solver.mansion.resolve.solution import Option
from werewolf_solver.table.mansion.deals import Deals, Floats
from werewolf_solver.table.mansion.estimate import Rollouts
from werewolf_solver.table.mansion.hearing import DECISIONS
from werewolf_solver.table.mansion.leading import Standing
from werewolf_solver.table.mansion.story import game_of
from werewolf_solver.table.mansion.worlds import Worlds, twins_in

Basis = Literal["plan", "resolved", "estimate"]
_MOST_ESTIMATES: Final = 10


class Judgement(NamedTuple):
    """What advice is made of, before it is put in words."""

    basis: Basis
    odds: Floats
    """Of each card at each seat."""
    value: float
    moves: dict[Facts, tuple[float, float]]
    """The chance and the value of each."""
    exact: bool = False
    """Whether the values are solved for, and not estimated."""
    guarded: bool = False
    """Whether the odds lean towards the worlds that the plan has to guard against."""
    played_out: bool = False
    """Whether the values come from seeded games, since nothing could be solved."""


def known_to(standing: Standing, own: Deals, weights: Worlds) -> Worlds:
    """The weights of the worlds for a seat that can explain the story only by its `own` deals."""
    deals = standing.deals
    if own is deals:
        return weights
    mine = dict(zip(map(bytes, own.cards), own.weights.tolist(), strict=True))
    ratios = [mine.get(bytes(row), 0.0) for row in deals.cards] / deals.weights
    return {world: w * ratios[world.deal] for world, w in weights.items() if ratios[world.deal]}


def by_deal(deals: Deals, weights: Worlds) -> Floats:
    """The odds of each card at each seat."""
    rows = [world.deal for world in weights]
    return deals.odds(summed(rows, list(weights.values()), len(deals)))


def by_position(weights: Worlds) -> dict[Position, float]:
    """The chance of each position."""
    found: dict[Position, float] = defaultdict(float)
    whole = sum(weights.values())
    for world, weight in weights.items():
        found[world.position] += weight / whole
    return dict(found)


def mean(values: Mapping[Position, float], weights: Worlds) -> float:
    """The mean of some values over the worlds."""
    return sum(chance * values[position] for position, chance in by_position(weights).items())


def for_village(standing: Standing, own: Deals, seat: int | None) -> Judgement:
    """The plan is the same for every village role. The odds and the values are the seat's own."""
    outlook, story = standing.outlook, standing.story
    mix = {move: chance for move, (chance, _) in outlook.moves.items()}
    basis: Basis = "resolved" if mix or outlook.solution else "estimate"
    covered = not standing.cause or story.config.analysis == "three_sided"
    if covered and (standing.is_as_saved or not outlook.solution):
        basis = "plan" if standing.saved and (mix or story.step not in DECISIONS) else basis
    if story.step in DECISIONS and (left := 1 - sum(mix.values())) > 1e-9:
        basis = basis if outlook.solution else "estimate"
        sensible = standing.thumb.best(story.moves())
        mix |= {move: mix.get(move, 0.0) + left / len(sensible) for move in sensible}
    solution, prior = outlook.solution, by_position(standing.worlds)
    if solution is None:
        return _estimated(standing, own, basis, mix)
    lean = {position: solution.odds[position] / prior[position] for position in prior}
    public, guarded = standing.worlds, max(lean.values()) > 1.01 * min(lean.values())
    if guarded:
        public = {world: weight * lean[world.position] for world, weight in public.items()}
    if not (weights := known_to(standing, own, public)):
        return _estimated(standing, own, basis, mix)
    options, exact = solution.options[VILLAGE], outlook.exact and seat is None
    value = mean(solution.worths[VILLAGE], weights)
    if len(options) > 1 and (mix or story.step == "vote"):
        options = _every_option(standing, seat, public, weights, options)
    moves = _valued(mix, options, value, outlook.scale) if mix else {}
    if moves:
        value = sum(chance * worth for chance, worth in moves.values())
    elif story.step == "vote" and not story.rules.counted:
        named = story.pending[-1].seat
        value = max((one.value for one in options if one.move[0].seat == named), default=value)
    return Judgement(basis, by_deal(standing.deals, weights), value, moves, exact, guarded)


def _valued(
    mix: Mapping[Facts, float], options: Iterable[Option], value: float, scale: float
) -> dict[Facts, tuple[float, float]]:
    """The moves of a mix, and all others that have a value. An option may leave out some orders."""
    values = {option.move: option.value * scale for option in options}
    moves = {}
    for move, chance in mix.items():
        alike = [move] if move in values else [part for part in values if {*part} <= {*move}]
        moves[move] = (chance, values[alike[0]] if alike else value * scale)
    covered = [set(move) for move in mix]
    rest = (part for part in values if not any(move.issuperset(part) for move in covered))
    return moves | {move: (0.0, values[move]) for move in rest}


def _every_option(
    standing: Standing, seat: int | None, public: Worlds, own: Worlds, solved: list[Option]
) -> list[Option]:
    """Each move's value for a seat. The Village's own moves already have theirs."""
    if seat is None and all(option.chance for option in solved):
        return solved
    kinds = twins_in(standing.story, () if game_of(standing.config).informed else public)
    if seat is not None:
        kinds[seat] = seat
    root = root_of(standing.config, standing.infosets(public), kinds)
    if root is None or (atlas := atlas_of(root)) is None:
        return solved
    options = every_value(root, atlas, by_position(own))
    if seat is not None:
        return options
    best, values = max(one.value for one in solved), {one.move: one.value for one in options}
    return [
        one if one.chance else one._replace(value=min(best, values.get(one.move, one.value)))
        for one in solved
    ]


def _estimated(standing: Standing, own: Deals, basis: Basis, mix: dict[Facts, float]) -> Judgement:
    """Moves of equal chance and merit share one estimate."""
    story, thumb, planned = standing.story, standing.thumb, standing.outlook.moves
    rollouts = Rollouts(story, own, own.weights, standing.config, standing.deals)
    if not mix:
        (value,) = rollouts.values(VILLAGE, [((), standing.current)])
        return Judgement(basis, own.odds(own.weights), value, {}, played_out=True)
    groups: dict[tuple[float, float], list[Facts]] = defaultdict(list)
    for move in mix if planned or story.step == "orders" else story.moves():
        groups[round(mix.get(move, 0.0), 9), round(thumb.merit(move), 9)].append(move)
    ranked = sorted(groups.values(), key=lambda moves: -mix.get(moves[0], 0.0) * len(moves))
    firsts = [moves[0] for moves in ranked[:_MOST_ESTIMATES]]
    values = rollouts.values(
        VILLAGE, [(m, planned[m][1] if m in planned else None) for m in firsts]
    )
    values += [sum(values) / len(values)] * (len(ranked) - len(values))
    moves = {
        move: (mix.get(move, 0.0), worth)
        for group, worth in zip(ranked, values, strict=True)
        for move in group
    }
    value = sum(chance * worth for chance, worth in moves.values())
    return Judgement(basis, own.odds(own.weights), value, moves, played_out=True)
