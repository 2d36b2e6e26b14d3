"""The three-sided game on the reduced tree, with every claim open to every liar.

The gains are measured by best responses in the reduced game. They are the gains from any
deviation at all, symmetric or not: `game` says why.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import repeat

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards, has_side, splits_by_claims
from werewolf_models.mansion.facts import from_text
from werewolf_models.mansion.game import Mansion
from werewolf_solver._run import Control
from werewolf_solver._variants import real_table_keys
from werewolf_solver.engine.compiler import CompiledGame, compile_game
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.form import Floats, Profile, SequenceForm
from werewolf_solver.engine.general import GeneralSolution, solve_general
from werewolf_solver.engine.response import Evaluation, evaluate
from werewolf_solver.engine.solution import Solution
from werewolf_solver.formats.step_table import StepTable, table_name
from werewolf_solver.mansion.equilibrium import ClaimMix, Equilibrium
from werewolf_solver.mansion.tree.build import histories, too_large
from werewolf_solver.mansion.tree.game import Node, SymmetricMansion
from werewolf_solver.mansion.tree.tables import Strategy
from werewolf_solver.mansion.tree.thinning import thinned

# With open talk the public states are quicker on any larger tree. Private talk has no such way.
MAX_HISTORIES = {"open": 2e6, "private": 2e7}


def fits(config: MansionConfig) -> bool:
    """Whether the reduced tree is within the limit."""
    return histories(config, None, _limit(config)) <= _limit(config)


def _limit(config: MansionConfig) -> float:
    return max(MAX_HISTORIES.values()) if real_table_keys(config) else MAX_HISTORIES[config.talk]


def solve(config: MansionConfig, tolerance: float, control: Control, seed: int) -> Equilibrium:
    """Bring every side's gain within the tolerance if the search can, else as low as it can."""
    if not fits(config):
        raise too_large("three sides on the true tree", _limit(config))
    rules = SymmetricMansion(config)
    game = compile_game(rules)  # A few seconds at most, and there are no bounds without it.
    form = game.form
    found: GeneralSolution | Solution
    if has_side(config, "fox") or has_side(config, "madman"):
        found = solve_general(form, tolerance, control, seed=seed)
        profile = found.strategies
    else:
        found = solve_constant_sum(_without_fox(form), tolerance / 1000, control)
        profile = (*found.strategies, form.players[2].uniform())
    profile, measured = _thinnest(form, profile, tolerance)
    files = {}
    for side, name in enumerate(rules.players):
        table = StepTable()
        Strategy(game, side, len(cards(config)), profile[side]).write(table)
        files[table_name(name)] = table.lines
    rates = measured.values
    claims = [_claims(config, game, side, profile[side]) for side in range(1, len(profile))]
    return Equilibrium(
        (rates[0], rates[1], rates[2]),
        tuple(measured.gains),
        found.method,
        files,
        claims[0],
        claims[1],
        found.iterations,
        found.solve_seconds,
        madman_claims=claims[2] if claims[2:] else {},
    )


def _without_fox(form: SequenceForm) -> SequenceForm:
    """The two sides that play. Their game is constant-sum, so it has a value."""
    tree = replace(form.tree, players=form.players[:2], leaf_sequences=form.tree.leaf_sequences[:2])
    return SequenceForm(tree, form.float_payoffs[:, :2])


def _thinnest(form: SequenceForm, profile: Profile, tolerance: float) -> tuple[Profile, Evaluation]:
    """The thinnest version of the profile whose gains are about as small, and its measure."""
    gain = max(evaluate(form, profile).gains)
    goal = min(4 * gain + 1e-12, tolerance) if gain <= tolerance else 1.1 * gain
    hurry = repeat(gain > tolerance)
    for version in zip(*map(thinned, form.players, profile, hurry), strict=False):
        measured = evaluate(form, version)
        if max(measured.gains) <= goal:
            break
    return version, measured


def _claims(
    config: MansionConfig, game: CompiledGame[Node], side: int, strategy: Floats
) -> ClaimMix:
    """How often a side makes each set of claims on day 1, where that is its first choice."""
    player, rules = game.form.players[side], Mansion(config)
    mix: dict[tuple[str, ...], float] = defaultdict(float)
    if player.infosets and splits_by_claims(config):
        for label, chance in zip(game.labels(side, 0), strategy[player.actions(0)], strict=True):
            if chance:
                mix[rules.profile(from_text(label))] += float(chance)
    return dict(mix)
