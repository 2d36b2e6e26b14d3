"""Sampled games on a plan's linked graph, against a partner that knows what the real one does.

The sweeps leave a value for every pair, slot and outcome. Games keep those values running, and
use them in place of all that was not sampled, so few games are needed. Each state shifts toward
its better choices, ever more slowly.
"""

from math import sqrt
from typing import Final, NamedTuple

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.worlds import count, entry, liars, reseated
from werewolf_solver.mansion.graph.records import Ints, mix
from werewolf_solver.mansion.private.deals import MARKS, START, Deals, draw_deal
from werewolf_solver.mansion.private.ledger import roll
from werewolf_solver.mansion.private.marks import (
    marked,
    marks_among,
    see_deaths,
    see_orders,
    singled_out,
    way_by_seat,
)
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.partner import (
    MOST_BOOST,
    TRACE,
    Partner,
    decide,
    last_guess,
    next_guesses,
    reflect,
)
from werewolf_solver.mansion.private.plan import (
    FIRST_SLOT,
    MOVE,
    NEW_SEATS,
    NEXT,
    STATE,
    Plan,
    follow,
    heard_after,
    state_of,
)
from werewolf_solver.mansion.private.rules import (
    DAY,
    NO_SIDE,
    Board,
    Rules,
    dawn_deaths,
    false_reporters,
    heard_of_deaths,
    locked_in,
    nth_seat,
    prey,
    winner,
)
from werewolf_solver.mansion.private.states import HEADER, board_of
from werewolf_solver.mansion.private.sweeps import LEAST_CHANCE, WON, Graph, Singles

_PAIR, _CHOICE, _OUTCOME = range(3)
_LOST: Final = -1
"""The outcome of a move that loses the game."""
_EXPLORING: Final = 0.03
_PACE: Final = 5.0
_HEAD_START: Final = 20
"""The sweeps count as so many visits to each state."""
_FRESHNESS: Final = 0.15
"""The weight of a new sample in a running value."""


class Bout(NamedTuple):
    """The plan's side of the sparring."""

    chances: Floats
    """By choice."""
    visits: Ints
    """By state."""
    values: Singles
    """By pair."""
    worths: Singles
    """By slot."""
    results: Singles
    """By outcome."""
    first_pairs: Ints
    """By deal."""
    trail: Ints
    """For each move of the game in play: its pair, choice and outcome."""


@lean
def spar(
    rules: Rules, deals: Deals, plan: Plan, graph: Graph, bout: Bout, partner: Partner, games: int
) -> None:
    """Play so many games, and learn from each."""
    stances = len(deals.first) - 1
    for _ in range(games):
        for stance in range(stances):
            next_guesses(partner)[stance] = 0.5
        stance = decide(partner, 0, stances, False)
        deal = draw_deal(deals, stance, roll(partner.counters))
        moves = _play(rules, deals, plan, graph, bout, partner, deal, _after(1, stance))
        value = 0.0 if bout.trail[moves - 1, _OUTCOME] == _LOST else 1.0
        for move in range(moves - 1, -1, -1):
            pair, choice = bout.trail[move, _PAIR], bout.trail[move, _CHOICE]
            if move % 2:
                value = _recall_night(bout, partner, bout.trail[move, _OUTCOME], value)
            value = _learn(plan, bout, pair, choice, value)
        reflect(partner, value)


@inner
def _after(history: int, event: int) -> int:
    return mix(mix(history) ^ event + 1)


@inner
def _play(
    rules: Rules,
    deals: Deals,
    plan: Plan,
    graph: Graph,
    bout: Bout,
    partner: Partner,
    deal: int,
    history: int,
) -> int:
    """Play one game onto the trail, and count its moves."""
    start, pair, moves = deals.rows[deal, START], bout.first_pairs[deal], 0
    number, new_seats = plan.roots[start, NEXT], plan.roots[start, NEW_SEATS]
    marks, living = deals.rows[deal, MARKS], (1 << state_of(plan, number)[1]) - 1
    while True:
        state, world = state_of(plan, number), plan.data[pair]
        board, marks = board_of(state), reseated(marks, living, new_seats)
        choice = _draw(plan, bout.chances, number, roll(partner.counters))
        move, slot = plan.choices[choice, MOVE], _slot(plan, choice, pair)
        outcome = int(graph.first_outcome[slot])
        if state[0] == DAY:
            outcome, dead = outcome if outcome < graph.first_outcome[slot + 1] else _LOST, 1 << move
        else:
            recipients = (board.seers | board.knights) & liars(world)
            event, marks = see_orders(marks, recipients, move, locked_in(rules, board, world, move))
            history = _after(history, event)
            seat, outcome = _attack(
                rules, board, world, move, marks, outcome, bout, partner, history
            )
            history, dead = (
                _after(history, entry(marks, seat)),
                dawn_deaths(board, world, move, seat),
            )
            marks = singled_out(marks, seat)
        bout.trail[moves, _PAIR], bout.trail[moves, _CHOICE] = pair, choice
        bout.trail[moves, _OUTCOME], moves = outcome, moves + 1
        if outcome == _LOST or graph.links[graph.first_link[outcome]] == WON:
            return moves

        event, marks = see_deaths(marks, heard_of_deaths(rules, board, world, dead))
        history, first, way = _after(history, event), graph.first_link[outcome], 0
        if state[0] != DAY:
            reporters, ways = (
                false_reporters(board, world, dead),
                graph.first_link[outcome + 1] - first,
            )
            for way in range(ways):
                link = first + way_by_seat(rules, board, marks, reporters, way)
                next_guesses(partner)[way] = bout.values[graph.links[link]]
            way = decide(partner, history, ways, True)
            history, way = _after(history, way), way_by_seat(rules, board, marks, reporters, way)
        number, new_seats = follow(
            plan, choice, heard_after(rules, state[0], board, world, move, dead, way)
        )
        pair, living = graph.links[first + way], (1 << board.seats) - 1 & ~dead


@inner
def _slot(plan: Plan, choice: int, pair: int) -> int:
    first_pair = plan.starts[plan.choices[choice, STATE]] + HEADER
    return int(plan.choices[choice, FIRST_SLOT] + pair - first_pair)


@inner
def _draw(plan: Plan, chances: Floats, number: int, share: float) -> int:
    """One of a state's choices, now and then at random."""
    choice, last = plan.first_choice[number], plan.first_choice[number + 1] - 1
    even = _EXPLORING / (last + 1 - choice)
    while choice < last and share >= (1 - _EXPLORING) * chances[choice] + even:
        share -= (1 - _EXPLORING) * chances[choice] + even
        choice += 1
    return int(choice)


@inner
def _attack(
    rules: Rules,
    board: Board,
    world: int,
    orders: int,
    marks: int,
    first_outcome: int,
    bout: Bout,
    partner: Partner,
    history: int,
) -> tuple[int, int]:
    """The seat that the partner attacks, and the outcome. It picks a mark, and then draws lots."""
    victims, guesses, going_on = prey(rules, board, world, orders), next_guesses(partner), 0
    present = marks_among(marks, victims)
    for option in range(count(present)):
        guesses[option] = 0.0
    for seat in range(board.seats):
        dead = dawn_deaths(board, world, orders, seat)
        if victims >> seat & 1 and winner(rules, board, world, dead) == NO_SIDE:
            mark, result = entry(marks, seat), bout.results[first_outcome + count(going_on)]
            guesses[count(present & (1 << mark) - 1)] += result / count(
                marked(marks, mark, victims)
            )
            going_on |= 1 << seat
    mark = nth_seat(present, decide(partner, history, count(present), False))
    victims = marked(marks, mark, victims)
    seat = nth_seat(victims, int(roll(partner.counters) * count(victims)))
    if not going_on >> seat & 1:
        return seat, _LOST
    return seat, first_outcome + count(going_on & (1 << seat) - 1)


@inner
def _recall_night(bout: Bout, partner: Partner, outcome: int, value: float) -> float:
    """Hand a value back through the reports and the attack. No night wins the game."""
    surprise = 0.0
    if outcome != _LOST:
        surprise = reflect(partner, value) - bout.results[outcome]
        bout.results[outcome] += _FRESHNESS * surprise
    return reflect(partner, last_guess(partner) + TRACE * surprise)


@inner
def _learn(plan: Plan, bout: Bout, pair: int, choice: int, value: float) -> float:
    """Learn from what a choice led to. Gives the value before it."""
    chances, worths, number = bout.chances, bout.worths, plan.choices[choice, STATE]
    own = range(plan.first_choice[number], plan.first_choice[number + 1])
    slot, worlds = _slot(plan, choice, pair), len(state_of(plan, number)) - HEADER
    chance, surprise, expected, total = chances[choice], value - worths[slot], 0.0, 0.0
    sampled = (1 - _EXPLORING) * chance + _EXPLORING / (own.stop - own.start)
    for other in own:
        expected += chances[other] * worths[slot + (other - choice) * worlds]

    bout.visits[number] += 1
    pace = _PACE / sqrt(bout.visits[number] + _HEAD_START)
    boosted = surprise * min(1 / sampled, MOST_BOOST)
    for other in own:
        worth = worths[slot + (other - choice) * worlds] + (other == choice) * boosted
        gain = max(pace * (worth - expected - chance * boosted), -1.0)
        chances[other] = max(chances[other] * (1 + gain + gain * gain / 2), LEAST_CHANCE)
        total += chances[other]
    for other in own:
        chances[other] /= total
    worths[slot] += _FRESHNESS * surprise
    bout.values[pair] = expected + chance * _FRESHNESS * surprise
    return float(expected + TRACE * surprise * chance / sampled)
