"""The compiled loops of counterfactual regret minimisation, on a block layout.

Indices are unsigned throughout: a signed one costs a wrap-around check that stops vectorisation.
"""

from typing import NamedTuple

from numba import uint64

from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import lean
from werewolf_solver.engine.layout import Blocks


class Rule(NamedTuple):
    """One member of the CFR family. At iteration `t`:"""

    alpha: float  # positive regrets shrink by t^alpha / (t^alpha + 1), unless alpha is 0;
    negative: float  # this share of negative regrets is kept;
    prediction: float  # the last regrets are expected to recur, with this weight;
    gamma: float  # and the plan enters the average with weight t^gamma.


class State(NamedTuple):
    """Arrays over all sequences, and scratch space for one block."""

    regret: Floats
    strategy: Floats
    plan: Floats
    average: Floats
    value: Floats
    live: Indices
    mean: Floats
    total: Floats


class Matrix(NamedTuple):
    """For each sequence, what it pays to the opponent's sequences."""

    start: Indices
    row: Indices
    weight: Floats


@lean
def _collect(blocks: Blocks, matrix: Matrix, state: State, plan: Floats, player: int) -> None:
    """Set the player's direct values against `plan`, skipping sequences that it never plays."""
    value, live = state.value, state.live
    start, row, weight = matrix
    for sequence in range(uint64(blocks.root[player]), uint64(blocks.root[player + 1])):
        value[sequence] = 0.0
    count = uint64(0)
    for column in range(uint64(blocks.root[1 - player]), uint64(blocks.root[2 - player])):
        live[count] = column
        count += uint64(plan[column] != 0.0)
    for index in range(count):
        column = uint64(live[index])
        reach = plan[column]
        for entry in range(uint64(start[column]), uint64(start[column + uint64(1)])):
            value[row[entry]] += weight[entry] * reach


@lean
def _learn(blocks: Blocks, state: State, rule: Rule, step: int, player: int) -> None:
    """Fold the values up, add the regrets, and match the next strategy to them."""
    regret, strategy, _, _, value, _, mean, total = state
    table, parent = blocks.table, blocks.parent
    keep = 1.0 / (1.0 + float(step) ** -rule.alpha) if rule.alpha else 1.0
    negative, prediction = rule.negative, rule.prediction
    for block in range(blocks.first_block[player + 1] - 1, blocks.first_block[player] - 1, -1):
        base, infoset = uint64(table[block, 0]), uint64(table[block, 1])
        count, width = uint64(table[block, 2]), uint64(table[block, 3])
        for j in range(count):
            mean[j] = 0.0
            total[j] = 0.0
        for action in range(width):
            at = base + action * count
            for j in range(count):
                mean[j] += strategy[at + j] * value[at + j]
        for action in range(width):
            at = base + action * count
            for j in range(count):
                gain = value[at + j] - mean[j]
                summed = regret[at + j] + gain
                summed *= keep if summed > 0.0 else negative
                regret[at + j] = summed
                hoped = summed + prediction * gain
                hoped = hoped if hoped > 1e-150 else 0.0
                strategy[at + j] = hoped
                total[j] += hoped
        even = 1.0 / width
        for j in range(count):
            value[parent[infoset + j]] += mean[j]
        for j in range(count):
            mean[j] = 0.0 if total[j] > 0.0 else even
            total[j] = 1.0 / total[j] if total[j] > 0.0 else 0.0
        for action in range(width):
            at = base + action * count
            for j in range(count):
                strategy[at + j] = strategy[at + j] * total[j] + mean[j]


@lean
def _play(blocks: Blocks, state: State, weight: float, player: int) -> None:
    """Multiply the strategy down into a plan, and add that to the average."""
    _, strategy, plan, average, _, _, reach, _ = state
    table, parent = blocks.table, blocks.parent
    average[blocks.root[player]] += weight
    for block in range(blocks.first_block[player], blocks.first_block[player + 1]):
        base, infoset = uint64(table[block, 0]), uint64(table[block, 1])
        count, width = uint64(table[block, 2]), uint64(table[block, 3])
        for j in range(count):
            reach[j] = plan[parent[infoset + j]]
        for action in range(width):
            at = base + action * count
            for j in range(count):
                played = reach[j] * strategy[at + j]
                plan[at + j] = played
                average[at + j] += weight * played


@lean
def _best_value(blocks: Blocks, state: State, player: int) -> float:
    """Fold the direct values up by a best response."""
    value, best = state.value, state.mean
    table, parent = blocks.table, blocks.parent
    for block in range(blocks.first_block[player + 1] - 1, blocks.first_block[player] - 1, -1):
        base, infoset = uint64(table[block, 0]), uint64(table[block, 1])
        count, width = uint64(table[block, 2]), uint64(table[block, 3])
        for j in range(count):
            best[j] = value[base + j]
        for action in range(uint64(1), width):
            at = base + action * count
            for j in range(count):
                best[j] = value[at + j] if value[at + j] > best[j] else best[j]
        for j in range(count):
            value[parent[infoset + j]] += best[j]
    return float(value[blocks.root[player]])


@lean
def iterate_zero_sum(
    blocks: Blocks,
    matrix: Matrix,
    state: State,
    rule: Rule,
    done: int,
    until: int,
    period: int,
    target: float,
    conceded: Floats,
) -> int:
    """Alternate updates until iteration `until`, or until the measured gap meets `target`.

    Every `period` iterations, and at the end, ``conceded[p]`` is set to what a best response
    wins against player `p`'s average (column 0) and last plan (column 1). Returns the iteration.
    """
    while done < until:
        done += 1
        for player in range(2):
            _collect(blocks, matrix, state, state.plan, player)
            _learn(blocks, state, rule, done, player)
            _play(blocks, state, float(done) ** rule.gamma, player)
        if done % period == 0 or done == until:
            gap = 0.0
            for player in range(2):
                for which in range(2):
                    plan = state.plan if which else state.average
                    _collect(blocks, matrix, state, plan, player)
                    mass = plan[blocks.root[1 - player]]
                    conceded[1 - player, which] = _best_value(blocks, state, player) / mass
                gap += min(conceded[1 - player, 0], conceded[1 - player, 1])
            if gap <= target:
                break
    return done


@lean
def iterate_general(
    blocks: Blocks,
    leaf_sequences: Indices,
    leaf_weights: Floats,
    state: State,
    rule: Rule,
    done: int,
    until: int,
) -> None:
    """Update any number of players in turn, each for their own payoffs."""
    players, leaves = leaf_sequences.shape
    for step in range(done + 1, until + 1):
        for player in range(players):
            for sequence in range(blocks.root[player], blocks.root[player + 1]):
                state.value[sequence] = 0.0
            for leaf in range(leaves):
                weight = leaf_weights[player, leaf]
                for other in range(players):
                    if other != player:
                        weight *= state.plan[leaf_sequences[other, leaf]]
                state.value[leaf_sequences[player, leaf]] += weight
            _learn(blocks, state, rule, step, player)
            _play(blocks, state, float(step) ** rule.gamma, player)
