"""The compiled loops of counterfactual regret minimisation, on a block layout.

Indices are unsigned throughout: a signed one costs a wrap-around check that stops vectorisation.
A pass that folds values up leaves zeros behind, ready for the next payments. It skips a block
that the opponent never lets the player reach, so such a block is not discounted meanwhile.
"""

from typing import NamedTuple

from numba import uint64

from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import inner, unrolled
from werewolf_solver.engine.layout import Blocks

# The entries of the array that carries a run from one call to the next.
DONE, AGE, RESTART_GAP, LAST_GAP = range(4)


class Rule(NamedTuple):
    """One member of the CFR family. At iteration `t`, counted from the last restart:"""

    alpha: float  # positive regrets shrink by t^alpha / (t^alpha + 1), unless alpha is 0;
    negative: float  # this share of negative regrets is kept;
    prediction: float  # the last regrets are expected to recur, with this weight;
    gamma: float  # and the plan enters the average with weight t^gamma.
    restart: float = 0.0  # Restart when the gap has shrunk by this factor. Never, if it is 0.


class CfrState(NamedTuple):
    """Arrays over all sequences, and scratch space for one block."""

    regret: Floats
    strategy: Floats
    plan: Floats
    average: Floats
    value: Floats
    mean: Floats
    total: Floats
    live: Indices
    idle: Indices  # By block: 1 while its plan is all zeros.


class Matrix(NamedTuple):
    """For each sequence, what it pays to the opponent's sequences."""

    start: Indices
    row: Indices
    weight: Floats


class Record(NamedTuple):
    """Each player's safest plan so far, up to scale, and what a best response wins against it."""

    plan: Floats
    conceded: Floats
    value: Floats  # Scratch space for the best responses.


@inner
def _all_zero(values: Floats, first: int, end: int) -> bool:
    """Looks at a stretch at a time, so that it both vectorises and stops early."""
    stretch = uint64(16)
    while first < end:
        found = uint64(0)
        for index in range(first, min(end, first + stretch)):
            found += uint64(values[index] != 0.0)
        if found:
            return False
        first += stretch
        stretch *= uint64(4)
    return True


@inner
def _pay(matrix: Matrix, plan: Floats, first: int, end: int, live: Indices, value: Floats) -> None:
    """Add what sequences `first` to `end` pay the opponent, skipping those never played."""
    start, row, weight = matrix
    room = uint64(len(live))
    while first < end:
        count = uint64(0)
        for column in range(first, min(end, first + room)):
            live[count] = column
            count += uint64(plan[column] != 0.0)
        first += room
        for index in range(count):
            column = uint64(live[index])
            reach = plan[column]
            for entry in range(uint64(start[column]), uint64(start[column + uint64(1)])):
                value[row[entry]] += weight[entry] * reach


@inner
def _learn(blocks: Blocks, state: CfrState, rule: Rule, step: float, player: int) -> None:
    """Fold the values up, add the regrets, and match the next strategy to them."""
    regret, strategy, _, _, value, mean, total, _, _ = state
    table, parent = blocks.upward, blocks.parent
    keep = 1.0 / (1.0 + step**-rule.alpha) if rule.alpha else 1.0
    negative, prediction = rule.negative, rule.prediction
    for block in range(blocks.first_block[player], blocks.first_block[player + 1]):
        base, infoset = uint64(table[block, 0]), uint64(table[block, 1])
        count, width = uint64(table[block, 2]), uint64(table[block, 3])
        if _all_zero(value, base, base + width * count):
            continue
        for j in range(count):
            mean[j] = strategy[base + j] * value[base + j]
            total[j] = 0.0
        for action in range(uint64(1), width):
            at = base + action * count
            for j in range(count):
                mean[j] += strategy[at + j] * value[at + j]
        for action in range(width):
            at = base + action * count
            for j in range(count):
                gain = value[at + j] - mean[j]
                value[at + j] = 0.0
                summed = regret[at + j] + gain
                summed *= keep if summed > 0.0 else negative
                summed = summed if abs(summed) > 1e-150 else 0.0  # Subnormal floats are slow.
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
    value[blocks.root[player]] = 0.0


@inner
def _play(blocks: Blocks, matrix: Matrix, state: CfrState, weight: float, player: int) -> None:
    """Multiply the strategy down into a plan, add that to the average, and pay the opponent.

    Paying block by block finds the plan still in the cache. An empty matrix pays nothing.
    """
    _, strategy, plan, average, value, reach, _, live, idle = state
    table, parent = blocks.table, blocks.parent
    root, pays = uint64(blocks.root[player]), len(matrix.row) > 0
    average[root] += weight
    if pays:
        _pay(matrix, plan, root, root + uint64(1), live, value)
    for block in range(blocks.first_block[player], blocks.first_block[player + 1]):
        base, infoset = uint64(table[block, 0]), uint64(table[block, 1])
        count, width = uint64(table[block, 2]), uint64(table[block, 3])
        asleep = idle[block]
        for at in range(uint64(blocks.first_feeder[block]), uint64(blocks.first_feeder[block + 1])):
            asleep &= idle[blocks.feeder[at]]
        if asleep:
            continue
        for j in range(count):
            reach[j] = plan[parent[infoset + j]]
        unreached = _all_zero(reach, uint64(0), count)
        if unreached and idle[block]:
            continue
        idle[block] = unreached
        for action in range(width):
            at = base + action * count
            for j in range(count):
                played = reach[j] * strategy[at + j]
                plan[at + j] = played
                average[at + j] += weight * played
        if pays:
            _pay(matrix, plan, base, base + width * count, live, value)


@inner
def _check(
    blocks: Blocks, matrix: Matrix, state: CfrState, record: Record, plan: Floats, player: int
) -> float:
    """What a best response wins against the player's plan, which is recorded if it is safest."""
    value, best = record.value, state.mean
    table, parent, other = blocks.upward, blocks.parent, 1 - player
    first, end = uint64(blocks.root[player]), uint64(blocks.root[player + 1])
    _pay(matrix, plan, first, end, state.live, value)
    for block in range(blocks.first_block[other], blocks.first_block[other + 1]):
        base, infoset = uint64(table[block, 0]), uint64(table[block, 1])
        count, width = uint64(table[block, 2]), uint64(table[block, 3])
        if _all_zero(value, base, base + width * count):
            continue
        for j in range(count):
            best[j] = value[base + j]
        for action in range(width):
            at = base + action * count
            for j in range(count):
                best[j] = value[at + j] if value[at + j] > best[j] else best[j]
                value[at + j] = 0.0
        for j in range(count):
            value[parent[infoset + j]] += best[j]
    conceded: float = value[blocks.root[other]] / plan[first]
    value[blocks.root[other]] = 0.0
    if conceded < record.conceded[player]:
        record.conceded[player] = conceded
        for sequence in range(first, end):
            record.plan[sequence] = plan[sequence]
    return conceded


@inner
def _restart(blocks: Blocks, state: CfrState) -> None:
    """Go on from the average: share out each information set's positive regret as it does."""
    regret, strategy, _, average, value, _, _, _, _ = state
    for block in range(len(blocks.table)):
        base, count = uint64(blocks.table[block, 0]), uint64(blocks.table[block, 2])
        end = base + count * uint64(blocks.table[block, 3])
        for head in range(base, base + count):
            mass, reach = 0.0, 0.0
            for sequence in range(head, end, count):
                mass += max(regret[sequence], 0.0)
                reach += average[sequence]
            if reach > 0.0:
                for sequence in range(head, end, count):
                    strategy[sequence] = average[sequence] / reach
                    regret[sequence] = mass * strategy[sequence]
    for sequence in range(len(average)):
        average[sequence] = 0.0
        value[sequence] = 0.0


@unrolled
def iterate_zero_sum(
    blocks: Blocks,
    matrix: Matrix,
    state: CfrState,
    rule: Rule,
    record: Record,
    run: Floats,
    until: float,
    target: float,
) -> None:
    """Alternate updates until iteration `until`, or until the measured gap meets `target`."""
    while run[DONE] < until:
        shrunk = run[LAST_GAP] < rule.restart * run[RESTART_GAP]
        if rule.restart and run[AGE] and (shrunk or run[AGE] > max(100.0, run[DONE] / 2)):
            _restart(blocks, state)
            run[AGE], run[RESTART_GAP] = 0.0, run[LAST_GAP]
        # Each callee is named once, since every copy of it would be compiled.
        steps = int(min(max(20.0, run[AGE] / 6), until - run[DONE]))
        for turn in range(0 if run[AGE] else -1, 2 * steps):  # Turn -1 only pays the first player.
            player = turn & 1
            run[DONE] += 1 - player
            run[AGE] += 1 - player
            if turn >= 0:
                _learn(blocks, state, rule, run[AGE], player)
            _play(blocks, matrix, state, run[AGE] ** rule.gamma if turn >= 0 else 0.0, player)
        run[LAST_GAP] = 0.0
        for turn in range(4 if rule.prediction and not rule.restart else 2):
            plan = state.average if turn < 2 else state.plan
            conceded = _check(blocks, matrix, state, record, plan, turn & 1)
            run[LAST_GAP] += conceded if turn < 2 else 0.0
        if record.conceded[0] + record.conceded[1] <= target:
            return


@unrolled
def iterate_general(
    blocks: Blocks,
    leaf_sequences: Indices,
    leaf_weights: Floats,
    no_matrix: Matrix,
    state: CfrState,
    rule: Rule,
    done: int,
    until: int,
) -> None:
    """Update any number of players in turn, each for their own payoffs."""
    players, leaves = leaf_sequences.shape
    for step in range(done + 1, until + 1):
        for player in range(players):
            for leaf in range(leaves):
                weight = leaf_weights[player, leaf]
                for other in range(players):
                    if other != player:
                        weight *= state.plan[leaf_sequences[other, leaf]]
                state.value[leaf_sequences[player, leaf]] += weight
            _learn(blocks, state, rule, float(step), player)
            _play(blocks, no_matrix, state, float(step) ** rule.gamma, player)
